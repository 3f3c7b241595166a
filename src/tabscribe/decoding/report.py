"""Finding words for statements: one small search for each, all in one batch.

Left alone, a search gives like cells the same sentence every time. So the network opens each sentence with a silent
cue, the first word of substance that it will use, and a report asks for a different cue each time.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from tabscribe.cores import side_by_side
from tabscribe.decoding.constraints import Coverage, ForbidPerTable, NoRepeat
from tabscribe.decoding.grounded import GroundedStepper
from tabscribe.decoding.search import Constraint, Hypothesis, SearchConfig, beam_search, follow
from tabscribe.grounding.schema import Schema
from tabscribe.models.graphs import Array, Passes
from tabscribe.models.grounded_codec import Form
from tabscribe.models.report import Habits
from tabscribe.models.report_codec import CUE, Brief, Entry, kind_of, wording_key
from tabscribe.models.report_guards import Guards
from tabscribe.models.vocabulary import PAD, START, Vocabulary

_SENTENCES_AT_ONCE = 64
_LONGEST_REPEAT = 3  # symbols, within a sentence
_CUES = 12  # offered for a statement
_UNLIKELY = math.log(30)  # a cue this much less likely than the best is not offered


class Cue(NamedTuple):
    symbol: int
    log_chance: float


class Prompt(NamedTuple):
    """A brief as the network has read it. All that a search needs, but for the choice of a cue."""

    memory: Array  # (cells, width)
    rules: Array  # (cells, forms + 1): the forms in which each cell may be said, then whether it must be
    is_forbidden: Array  # (words,)
    cues: list[Cue]  # those that suit it, likeliest first
    size: tuple[str, int]  # sentences that agree in this are about as long


class Request(NamedTuple):
    prompt: Prompt
    cue: int
    floor: float  # no symbol may have a lower log-probability


class _Obey(Constraint):
    """Begin each text with its cue, and keep it above its floor.

    Where the rules forbid all that the network would say next, it says nonsense. Under a floor it says nothing.
    """

    def __init__(self, requests: Sequence[Request]) -> None:
        self.cues = [request.cue for request in requests]
        self.floors = np.array([request.floor for request in requests], dtype=np.float32)[:, None, None]

    def restrict(self, log_probs: Array, history: Array) -> None:
        if history.shape[-1]:
            np.putmask(log_probs, log_probs < self.floors, -math.inf)
        else:
            log_probs.fill(-math.inf)
            log_probs[np.arange(len(self.cues)), :, self.cues] = 0

    def keep(self, tables: Array) -> None:
        self.floors = self.floors[tables]


class Realiser:
    def __init__(self, run: Passes, features: Vocabulary, words: Vocabulary, habits: Habits, schema: Schema) -> None:
        self.run, self.features, self.words, self.habits = run, features, words, habits
        self._cue_symbols = [symbol for symbol, word in enumerate(words.strings) if word.startswith(CUE)]
        self._guards = {name: Guards(kind.guards, words, schema) for name, kind in habits.kinds.items()}
        self._slot = lru_cache(maxsize=16384)(self._slot_of)

    def read(self, briefs: Sequence[Brief]) -> list[Prompt]:
        return _in_batches(lambda batch: list(self._read(batch)), briefs, _size)

    def _read(self, briefs: Sequence[Brief]) -> Iterator[Prompt]:
        slots = np.zeros((len(briefs), max(map(len, briefs)), 5 + len(Form)), dtype=np.int64)
        for padded, brief in zip(slots, briefs, strict=True):
            padded[: len(brief)] = list(map(self._slot, brief))
        features, rules = slots[..., :4], slots[..., 4:]
        is_forbidden = self._guards[kind_of(briefs[0])].forbidden(briefs)
        memory, _ = self.run("read", features)
        chances = GroundedStepper(self.run, memory, features[..., 0] != PAD, 1).step(np.full((len(briefs), 1), START))
        chances = np.where(is_forbidden[:, self._cue_symbols], -math.inf, chances[:, 0, self._cue_symbols])
        best = (-chances).argsort(axis=1, kind="stable")[:, :_CUES]
        scores, numbers = follow(chances, best).tolist(), best.tolist()
        is_forbidden[:, self._cue_symbols] = True
        for row, brief in enumerate(briefs):
            cues = (Cue(self._cue_symbols[n], score) for n, score in zip(numbers[row], scores[row], strict=True))
            likely = [cue for cue in cues if cue.log_chance > scores[row][0] - _UNLIKELY]
            yield Prompt(memory[row, : len(brief)], rules[row, : len(brief)], is_forbidden[row], likely, _size(brief))

    def _slot_of(self, entry: Entry) -> tuple[int, ...]:
        """Its features, then its rules."""
        is_said = entry.use == "say"
        is_copied = entry.use == "name" or (is_said and entry.field in self.habits.copied)
        is_spelled = is_said and self.habits.english and entry.value.endswith((" zero", " one", " two", " small"))
        is_worded = is_said and wording_key(entry.value) in self.habits.worded
        return *self.features.ids(entry.features), is_copied, is_spelled, is_worded, is_said

    def search(self, requests: Sequence[Request], config: SearchConfig) -> list[list[Hypothesis]]:
        """The finished sentences for each request, best first. Each begins with its cue."""
        found = _in_batches(partial(self._search, config=config), requests, lambda request: request.prompt.size)
        return [[text for text in texts if text.is_complete] for texts in found]

    def _search(self, requests: Sequence[Request], config: SearchConfig) -> list[list[Hypothesis]]:
        prompts = [request.prompt for request in requests]
        lengths = np.array([len(prompt.rules) for prompt in prompts])
        is_cell = np.arange(lengths.max()) < lengths[:, None]
        memory, rules = _padded([p.memory for p in prompts], is_cell), _padded([p.rules for p in prompts], is_cell)
        forms, least, words = rules[..., :-1], rules[..., -1], np.stack([prompt.is_forbidden for prompt in prompts])
        constraints = [
            ForbidPerTable(np.concatenate([words, forms.reshape(len(prompts), -1) == 0], axis=1)),
            Coverage(least, forms.max(axis=-1), len(self.words), len(Form), config.beam_size),
            NoRepeat(_LONGEST_REPEAT + 1),
            _Obey(requests),
        ]
        stepper = GroundedStepper(self.run, memory, is_cell, config.beam_size)
        return beam_search(stepper, len(prompts), config, constraints)


def _padded(tables: Sequence[Array], is_cell: Array) -> Array:
    cells = np.concatenate(tables)
    padded = np.zeros((*is_cell.shape, cells.shape[1]), dtype=cells.dtype)
    padded[is_cell] = cells
    return padded


def _size(brief: Brief) -> tuple[str, int]:
    return kind_of(brief), sum(entry.use == "say" for entry in brief)


def _in_batches[T, R](
    work: Callable[[list[T]], list[R]], sentences: Sequence[T], size: Callable[[T], tuple[str, int]]
) -> list[R]:
    """A batch has sentences on one kind of row and of like length, so that it ends all at once."""
    sizes = list(map(size, sentences))
    order, batches = sorted(range(len(sizes)), key=sizes.__getitem__), []
    for _, run in itertools.groupby(order, key=lambda index: sizes[index][0]):
        for indices in itertools.batched(run, _SENTENCES_AT_ONCE, strict=False):
            batches.append([sentences[index] for index in indices])
    done = dict(zip(order, itertools.chain(*side_by_side(work, batches)), strict=True))
    return [done[index] for index in range(len(sentences))]
