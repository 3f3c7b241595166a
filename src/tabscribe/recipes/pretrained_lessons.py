"""Example texts as lessons: cut back to what their tables support, and spelled in their tables' phrases."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from tabscribe.grounding.align import Aligner
from tabscribe.grounding.guard_cuts import Cutter
from tabscribe.grounding.guard_words import Aligned, Sentence, Word, split_words
from tabscribe.grounding.passage import Passage, words_of
from tabscribe.models.pretrained import COMMON, END_SYMBOL, PAD_SYMBOL, T5
from tabscribe.models.pretrained_phrasebook import Phrasebook
from tabscribe.models.pretrained_phrases import Phrase, Run, contained
from tabscribe.recipes.pretrained_usage import is_wording
from tabscribe.table import Record, Table
from tabscribe.training.batches import Batch, Dataset, Indices, Ragged
from tabscribe.training.updates import Loss

MAX_SYMBOLS = 400  # of a text: the sentences after them are not learned from
_MOST_HINTS = 0.35  # as a share of a sentence's words
_ALWAYS, _EMPTIED_SHARE, _FEWEST_CELLS = 0.95, 0.2, 3


class Lesson(NamedTuple):
    table: Table
    cells: dict[Record, list[Phrase]]  # those that the model is shown
    runs: list[Run]
    hints: Sequence[Phrase] = ()  # its words that the table gives no reason for

    @property
    def target(self) -> list[int]:
        return [*(symbol for run in self.runs for symbol in run.phrase.symbols[run.start : run.stop]), END_SYMBOL]


def lessons_of(text: Aligned, book: Phrasebook, aligner: Aligner, cutter: Cutter) -> Iterator[Lesson]:
    """The text cut back to what the table supports, and the text whole, with the other words given as hints.

    The first teaches where to stop. The second keeps the sentences that a cut would lose, and teaches that every word
    comes from the input.
    """
    table, phrases = text.table, book.phrases(book.spoken_cells(text.table))
    allowed = book.guard.allowed(table, book.schema)

    def run_of(word: Word, is_first: bool = False) -> Run | None:
        if word.mention:
            return _find_run(word, _in_its_case(word, phrases.get(word.cell, ()), book)) if word.cell else None
        return (
            _whole(book.own_word(word.key, is_first and word.key in book.usage.openers))
            if word.key in allowed
            else None
        )

    def lesson(sentences: Sequence[Sentence], most_hints: float) -> Lesson:
        """A required cell that it leaves out is hidden too, so that the model learns to say all that it sees."""
        runs: list[Run] = []
        hints: list[Phrase] = []
        said: set[Record] = set()
        inside = contained(list(phrases))
        for sentence in sentences:
            found = [run_of(word, not place) or book.hint(word) for place, word in enumerate(sentence)]
            new = [phrase for phrase in found if isinstance(phrase, Phrase)]
            own = [_whole(run) if isinstance(run, Phrase) else run for run in found]
            if sum(run.stop - run.start for run in (*runs, *own)) >= MAX_SYMBOLS:
                break
            cells = {run.phrase.cell for run in own if run.phrase.cell}
            if len(new) <= most_hints * len(own) and not cells <= said:  # without a new cell it has lost its point
                runs += own if own[-1].text[-1] in ".!?" or "." not in allowed else [*own, _whole(book.own_word("."))]
                hints += new
                said = said.union(cells, *(inside.get(cell, ()) for cell in cells))
        shown = {c: ways for c, ways in phrases.items() if c in said or _is_name(c) or not book.is_required(c)}
        return Lesson(table, shown, runs, hints)

    rest = cutter.cut(text, allowed, lambda word: run_of(word) is not None)
    cut = lesson(split_words(rest, aligner.align(rest, table)), 0)
    whole = lesson(text.sentences, _MOST_HINTS)
    if cut.runs:
        yield cut
    if whole.hints:
        yield whole


def with_cells_emptied(texts: Sequence[Aligned], seed: int) -> list[Aligned]:
    """Some of the texts again, each without a cell that rows always have. Sooner or later a user's row lacks one."""
    filled = Counter(name for text in texts for name in text.table.fields)
    usual = {name for name, count in filled.items() if count >= _ALWAYS * len(texts)}
    chance, emptied = random.Random(seed), []
    for text in chance.sample(texts, round(_EMPTIED_SHARE * len(texts))):
        if len(cells := sorted(cell for cell in text.said if cell.field in usual)) >= _FEWEST_CELLS:
            gone = chance.choice(cells)
            mentions = [
                m._replace(record=None, verdict="unsupported") if m.record == gone else m for m in text.mentions
            ]
            emptied.append(Aligned(Table(tuple(cell for cell in text.table if cell != gone)), text.text, mentions))
    return emptied


def _is_name(cell: Record) -> bool:
    return cell.value == cell.entity


def _whole(phrase: Phrase) -> Run:
    return Run(phrase, 0, len(phrase.symbols))


def _in_its_case(word: Word, phrases: Sequence[Phrase], book: Phrasebook) -> Sequence[Phrase]:
    """Of two phrases with one text, put first the one whose symbols have the mention's letter case."""
    symbols = book.hint(word).symbols
    same = (p for p in phrases if p.symbols == symbols and p.word.text == phrases[0].word.text)
    return [*same, *phrases]


def _find_run(word: Word, phrases: Sequence[Phrase]) -> Run | None:
    """The run that is nearest to what a mention says. A value in a style of its own becomes the usual style."""
    said = words_of(word.text)
    if same := next((phrase for phrase in phrases if words_of(phrase.word.text) == said), None):
        return _whole(same)
    if not phrases or is_wording(word):
        return None
    phrase, cell = phrases[0], Passage(phrases[0].word.text)
    first = next((at for at in range(len(cell.words)) if tuple(cell.words[at : at + len(said)]) == said), None)
    if first is None or not said:
        return _whole(phrase) if len(cell.words) <= 2 * len(said) + 1 else None
    start = max(place for place, at in phrase.starts.items() if at <= cell.tokens[first].start)
    stop = min((place for place, at in phrase.stops.items() if at >= cell.tokens[first + len(said) - 1].end), default=0)
    run = Run(phrase, start, stop)
    most_words = len(said) if len(phrase.stops) > 1 else 2 * len(said) + 1
    return run if stop > start and len(words_of(run.text)) <= most_words else None


def encode(lessons: Sequence[Lesson], book: Phrasebook) -> Dataset:
    """A batch is scored on the common symbols and on those of its own tables."""
    menus = [book.menu(table, cells, set(filter(book.is_required, cells)), hints) for table, cells, _, hints in lessons]
    sources, targets = Ragged(menu.source for menu in menus), Ragged(lesson.target for lesson in lessons)
    choices = Ragged({symbol for phrase in menu.phrases for symbol in phrase.symbols} for menu in menus)
    common = np.arange(min(COMMON, book.speller.n_symbols))

    def collate(indices: Indices) -> Batch:
        target = targets.padded(indices, fill=PAD_SYMBOL)
        symbols = np.union1d(common, np.union1d(choices.padded(indices, fill=PAD_SYMBOL), target))
        return {"source": sources.padded(indices, fill=PAD_SYMBOL), "target": target, "symbols": torch.tensor(symbols)}

    return Dataset(np.zeros(len(lessons), dtype=np.int64), collate)  # padding costs little, so batches stay random


def _logits(network: T5, batch: Batch) -> tuple[Tensor, Tensor]:
    """The scores of the batch's symbols at each place of the texts, and which of them is right."""
    logits = network(batch["source"], batch["target"], batch["symbols"]).float()
    return logits, torch.searchsorted(batch["symbols"], batch["target"][batch["target"] != PAD_SYMBOL])


def loss(network: T5, batch: Batch) -> Loss:
    logits, right = _logits(network, batch)
    return Loss(F.cross_entropy(logits, right, reduction="sum"), torch.tensor(len(right), device=right.device))


def accuracy(network: T5, batch: Batch) -> Loss:
    """The held-out loss rises while texts still improve, as the model grows sure of itself. This does not."""
    logits, right = _logits(network, batch)
    return Loss((logits.argmax(dim=-1) == right).sum(), torch.tensor(len(right)))
