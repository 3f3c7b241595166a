"""Example texts as lessons: cut back to what their tables support, and spelled in their tables' phrases."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from tabscribe.decoding.pretrained import Speech
from tabscribe.grounding.align import Aligner
from tabscribe.grounding.guard_cuts import Cutter
from tabscribe.grounding.guard_words import Aligned, Word, split_words
from tabscribe.grounding.passage import Passage, words_of
from tabscribe.models.pretrained import END_SYMBOL, PAD_SYMBOL, T5
from tabscribe.models.pretrained_grammar import Grammar
from tabscribe.models.pretrained_phrases import Menu, Phrase, Phrasebook, Run, contained
from tabscribe.recipes.pretrained_usage import is_wording
from tabscribe.table import Record, Table
from tabscribe.training.batches import Batch, Dataset, Indices, Ragged
from tabscribe.training.updates import Loss

MAX_SYMBOLS = 400  # of a text: the sentences after them are not learned from
_ALWAYS, _EMPTIED_SHARE, _FEWEST_CELLS = 0.95, 0.2, 3


class Lesson(NamedTuple):
    table: Table
    cells: dict[Record, list[Phrase]]  # those that the model is shown
    runs: list[Run]

    @property
    def target(self) -> list[int]:
        return [*(symbol for run in self.runs for symbol in run.phrase.symbols[run.start : run.stop]), END_SYMBOL]


def make_lesson(text: Aligned, book: Phrasebook, aligner: Aligner, cutter: Cutter) -> Lesson | None:
    """None if nothing is left of the text.

    A required cell that the text leaves out is hidden too, so that the model learns to say every one that it sees.
    """
    table, phrases = text.table, book.phrases(book.spoken_cells(text.table))
    allowed = book.guard.allowed(table, book.schema)

    def run_of(word: Word) -> Run | None:
        if word.mention:
            return _find_run(word, phrases.get(word.cell, ())) if word.cell else None
        return _whole(book.own_word(word.key)) if word.key in allowed else None

    rest = cutter.cut(text, allowed, lambda word: run_of(word) is not None)
    runs: list[Run] = []
    said: set[Record] = set()
    inside = contained(list(phrases))
    for sentence in split_words(rest, aligner.align(rest, table)):
        found = [run for word in sentence if (run := run_of(word))]
        if sum(run.stop - run.start for run in (*runs, *found)) >= MAX_SYMBOLS:
            break
        cells = {run.phrase.cell for run in found if run.phrase.cell}
        if len(found) == len(sentence) and not cells <= said:  # a sentence that says no new cell has lost its point
            runs += found if found[-1].text[-1] in ".!?" or "." not in allowed else [*found, _whole(book.own_word("."))]
            said = said.union(cells, *(inside.get(cell, ()) for cell in cells))
    shown = {cell: own for cell, own in phrases.items() if cell in said or _is_name(cell) or not book.is_required(cell)}
    return Lesson(table, shown, runs) if runs else None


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
    """Each batch has the symbols that its texts choose among, and for each place those that may stand there."""
    menus = [book.menu(table, cells, set(filter(book.is_required, cells))) for table, cells, _ in lessons]
    sources, targets = Ragged(menu.source for menu in menus), Ragged(lesson.target for lesson in lessons)
    choices = [_choices(menu, lesson.target) for menu, lesson in zip(menus, lessons, strict=True)]

    def collate(indices: Indices) -> Batch:
        own = [choices[index] for index in indices]
        symbols = np.unique(np.concatenate([used for used, _ in own]))
        is_legal = np.zeros((sum(len(mask) for _, mask in own), len(symbols)), dtype=bool)
        row = 0
        for used, mask in own:
            is_legal[row : row + len(mask), np.searchsorted(symbols, used)] = mask
            row += len(mask)
        padded = {
            "source": sources.padded(indices, fill=PAD_SYMBOL),
            "target": targets.padded(indices, fill=PAD_SYMBOL),
        }
        return padded | {"symbols": torch.from_numpy(symbols), "is_legal": torch.from_numpy(is_legal)}

    return Dataset(np.zeros(len(lessons), dtype=np.int64), collate)  # padding costs little, so batches stay random


def _choices(menu: Menu, target: Sequence[int]) -> tuple[Indices, np.typing.NDArray[np.bool_]]:
    """The symbols of a lesson's phrases, and a (places, symbols) mask."""
    prefix, mask = Speech(menu, Grammar(common=(), pairs=())).begin(), []
    for symbol in target:
        mask.append(prefix.is_legal())
        prefix = prefix.then(symbol, is_limited=False)
    return np.array(prefix.speech.symbols), np.array(mask)


def _logits(network: T5, batch: Batch) -> tuple[Tensor, Tensor]:
    """The scores of the legal symbols at each place of the texts, and which symbol is right."""
    logits = network(batch["source"], batch["target"], batch["symbols"]).float()
    right = torch.searchsorted(batch["symbols"], batch["target"][batch["target"] != PAD_SYMBOL])
    return logits.masked_fill(~batch["is_legal"], -torch.inf), right


def loss(network: T5, batch: Batch) -> Loss:
    logits, right = _logits(network, batch)
    return Loss(F.cross_entropy(logits, right, reduction="sum"), torch.tensor(len(right), device=right.device))


def accuracy(network: T5, batch: Batch) -> Loss:
    """The held-out loss rises while texts still improve, as the model grows sure of itself. This does not."""
    logits, right = _logits(network, batch)
    return Loss((logits.argmax(dim=-1) == right).sum(), torch.tensor(len(right)))
