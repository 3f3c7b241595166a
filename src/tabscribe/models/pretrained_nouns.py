"""Which fields can say what something is.

After "is a", a model that finds no fit noun in the row takes any cell: "is a Lisbon", "is an Ann Lee". The examples
show which fields stand in such phrases, and which of those can end one.
"""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass

from tabscribe.grounding.guard_words import is_small
from tabscribe.grounding.passage import words_of
from tabscribe.models.pretrained_phrases import Run

_FEWEST, _SHARE = 2, 0.2
_WITHIN = frozenset({"-", "/", "&", "and", ","})


@dataclass(frozen=True, kw_only=True)
class Nouns:
    parts: Sequence[str]  # the fields that may stand in a phrase that "a" opens
    heads: Sequence[str]  # those of them that may end it
    modifiers: Sequence[str]  # the words that may not

    @classmethod
    def learn(cls, texts: Sequence[Sequence[Run]], required: Set[str]) -> Nouns:
        phrases = [text[start + 1 : end] for text in texts for start, end in _phrases(text)]
        everywhere = Counter(_field(run) for text in texts for run in text)
        inside = Counter(_field(run) for phrase in phrases for run in phrase)
        last = Counter(_field(phrase[-1]) for phrase in phrases)
        parts = [
            name
            for name, count in sorted(inside.items())
            if name and count >= _FEWEST and (name in required or count >= _SHARE * everywhere[name])
        ]
        words = Counter(run.phrase.word.key for phrase in phrases for run in phrase if not _field(run))
        last_words = Counter(phrase[-1].phrase.word.key for phrase in phrases)
        return cls(
            parts=parts,
            heads=[name for name in parts if last[name] >= _SHARE * inside[name]],
            modifiers=sorted(w for w, n in words.items() if n > _FEWEST and last_words[w] < _SHARE / 2 * n),
        )

    def mend(self, sentence: Sequence[Run]) -> Sequence[Run]:
        """Drop an unfit cell from before a fit noun. Without such a noun, end the sentence before the phrase."""
        for start, end in _phrases(sentence):
            if not self._can_end(sentence[end - 1], sentence[:start]):
                return _ended(sentence[:start], sentence[-1:])
            if unfit := [at for at in range(start + 1, end) if _field(sentence[at]) not in ("", *self.parts)]:
                after = unfit[0] + 1 + (sentence[unfit[0] + 1].text in _WITHIN)
                return self.mend([*sentence[: unfit[0]], *sentence[after:]])
        return sentence

    def _can_end(self, run: Run, before: Sequence[Run]) -> bool:
        """A cell that only repeats the sentence's words, as a second form of a name does, is no noun for it."""
        if not _field(run):
            return run.phrase.word.key not in self.modifiers
        said = {word for earlier in before if earlier.phrase.cell for word in words_of(earlier.text)}
        own = {word for word in words_of(run.text) if word.isalnum()}
        return _field(run) in self.heads and not (" " in run.text and own <= said)


def _field(run: Run) -> str:
    """Of a copy. A wording counts as words."""
    return run.phrase.cell.field if run.phrase.cell and not run.phrase.is_wording else ""


def _is_function_word(run: Run) -> bool:
    return not run.phrase.cell and is_small(run.phrase.word.key)


def _phrases(runs: Sequence[Run]) -> Iterator[tuple[int, int]]:
    """From each "a" to the end of the words and cells that follow it."""
    for start in (at for at, run in enumerate(runs) if _is_function_word(run) and run.phrase.word.key in ("a", "an")):
        end = start + 1
        for at, run in enumerate(runs[end:], end):
            if not _is_function_word(run):
                end = at + 1
            elif run.text not in _WITHIN or (run.text in ("and", ",") and not _is_listed(runs, at)):
                break
        if end > start + 1:
            yield start, end


def _is_listed(runs: Sequence[Run], joint: int) -> bool:
    """As in "a cheap, friendly pub". In "a pub and costs", the phrase has ended."""
    return joint + 1 < len(runs) and runs[joint + 1].phrase.cell is not None


def _ended(beginning: Sequence[Run], stop: Sequence[Run]) -> Sequence[Run]:
    """Back to the last cell or closing bracket, since the words after it led up to what is gone."""
    while beginning and not beginning[-1].phrase.cell and beginning[-1].text != ")":
        beginning = beginning[:-1]
    texts = [run.text for run in beginning]
    if texts.count("(") > texts.count(")"):
        return _ended(beginning[: len(texts) - 1 - texts[::-1].index("(")], stop)
    return [*beginning, *(run for run in stop if run.text in ".!?")]
