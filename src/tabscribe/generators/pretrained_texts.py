"""From what a pretrained model's search finds to texts worth checking."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tabscribe.decoding.pretrained import Speech
from tabscribe.decoding.prose import Piece
from tabscribe.decoding.relations import STOPS, judge, sound_part, split_sentences
from tabscribe.decoding.search import Hypothesis
from tabscribe.grounding.cells import header_words
from tabscribe.grounding.english import PREPOSITIONS
from tabscribe.grounding.guard_words import is_small
from tabscribe.models.pretrained_nouns import Nouns
from tabscribe.models.pretrained_phrasebook import Phrasebook
from tabscribe.models.pretrained_phrases import Menu, Run
from tabscribe.table import Record

_MARGIN = 0.35  # in log-probability a symbol: a text so much worse than the best is no rival, even if it says more
_JOINTS, _SHORT_TAIL = (",", ";", "and", "which", "where"), 4

Text = tuple[float, Sequence[Run]]  # with its score


def has_rows(menu: Menu) -> bool:
    return any(cell.entity for cell in menu.cells)


def ranked(texts: Sequence[Text], menu: Menu, only_sound: bool) -> list[Sequence[Run]]:
    """Those that are nearly as likely as the best: first the ones with the fewest unsound sentences."""
    best = max((score for score, runs in texts if runs), default=0.0)
    rivals = [runs for score, runs in texts if runs and score >= best - _MARGIN]
    if only_sound:
        return [runs for runs in rivals if sound_part(runs, menu) == (list(runs), [])]
    return sorted(rivals, key=lambda runs: sum(not sentence.is_sound for sentence in judge(runs, menu)))


def telling_sentences(runs: Sequence[Run], text: Hypothesis, nouns: Nouns | None) -> list[Run]:
    """As in training, a sentence must say something new. One that the limit on length cut short goes too."""
    kept: list[Run] = []
    said = set()
    for sentence in map(nouns.mend, split_sentences(runs)) if nouns else split_sentences(runs):
        last_new = None
        for place, run in enumerate(sentence):
            if run.phrase.cell and (run.phrase.cell, run.start) not in said:
                said.add((run.phrase.cell, run.start))
                last_new = place
        if (
            last_new is not None
            and not (kept and _is_stub(sentence))
            and (text.is_complete or sentence[-1].text in STOPS)
        ):
            kept += [*sentence[: last_new + 1], *_without_padding(sentence[last_new + 1 :])]
    return kept


def _is_stub(sentence: Sequence[Run]) -> bool:
    """Only a remark in brackets, or one word of a cell."""
    first = sentence[0]
    return first.text == "(" or (len(sentence) < 3 and not first.phrase.is_wording and " " not in first.text)


def _without_padding(tail: Sequence[Run]) -> Sequence[Run]:
    """Of what follows a sentence's last new cell, drop a further clause: it can only be talk."""
    words = [run.text for run in tail]
    first = next((place for place, word in enumerate(words) if word in _JOINTS and ")" not in words[place:]), len(tail))
    is_padding = len(tail) - first > _SHORT_TAIL and words[-1] in STOPS and not (first and is_small(words[first - 1]))
    return [*tail[:first], tail[-1]] if is_padding else tail


def pieces(runs: Sequence[Run], speech: Speech) -> Iterator[Piece]:
    """A wording is left for the checker to confirm, as is which of two equal numbers is meant."""
    values = Counter(cell.value for cell in speech.menu.cells)
    opens_sentence = True
    for run in runs:
        word, cell, text = run.phrase.word, run.phrase.cell, run.text
        if cell is None or run.phrase.is_wording:
            yield Piece(word.text, None, False, word.joins_left, word.joins_right)
        else:
            text = cell.value[0] + text[1:] if opens_sentence and cell.value[0] == text[0].upper() else text
            yield Piece(text, None if values[cell.value] > 1 and cell.value.isdecimal() else cell, True)
        opens_sentence = text in STOPS
    if runs and not opens_sentence and any(phrase.word.key == "." for phrase in speech.menu.phrases):
        yield Piece(".", joins_left=True)  # as every text that it learned from has


def plainly(cell: Record, menu: Menu, book: Phrasebook) -> list[Run]:
    """ "The capital of Peru is Lima.", for a cell that the model finds no sound sentence for."""
    name = next((own for own in menu.cells if own.value == own.entity == cell.entity), None)
    header = [word for word in header_words(cell.field) if word.isalnum()]
    if name is None or not header or not book.usage.english or menu.cells[cell][0].is_wording:
        return []
    parts: list[str | Record]
    if header[0] in ("is", "was", "has", "had"):
        parts = [name, *header, cell]
    elif header[-1] in PREPOSITIONS:
        parts = [name, "is", *header, cell]
    else:
        parts = ["the", *header, "of", name, "is", cell]
    phrases = (book.own_word(p) if isinstance(p, str) else menu.cells[p][0] for p in (*parts, "."))
    return [Run(phrase, 0, len(phrase.symbols)) for phrase in phrases]
