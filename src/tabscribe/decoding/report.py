"""Finding words for statements: one small search for each, all in one batch.

Left alone, a search gives like cells the same sentence every time. So the network opens each sentence with a silent
cue, the first word of substance that it will use, and a report asks for a different cue each time.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tabscribe.decoding.constraints import Coverage, ForbidPerTable, NoRepeat
from tabscribe.decoding.search import Constraint, Hypothesis, SearchConfig, beam_search
from tabscribe.grounding.schema import Schema
from tabscribe.models.grounded import Form, GroundedNetwork, GroundedStepper
from tabscribe.models.report import Habits
from tabscribe.models.report_codec import CUE, Brief, Entry, kind_of, wording_key
from tabscribe.models.report_guards import Guards
from tabscribe.models.vocabulary import START, Vocabulary

_SENTENCES_AT_ONCE = 128
_LONGEST_REPEAT = 3  # symbols, within a sentence
_CUES = 12  # offered for a statement
_UNLIKELY = math.log(30)  # a cue this much less likely than the best is not offered


class Cue(NamedTuple):
    symbol: int
    log_chance: float


class Prompt(NamedTuple):
    """A brief as the network has read it. All that a search needs, but for the choice of a cue."""

    memory: Tensor  # (cells, width)
    rules: Tensor  # (cells, forms + 1): the forms in which each cell may be said, then whether it must be
    is_forbidden: Tensor  # (words,)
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

    def __init__(self, requests: Sequence[Request], device: torch.device) -> None:
        self.cues = [request.cue for request in requests]
        self.floors = torch.tensor([request.floor for request in requests], device=device)[:, None, None]

    def restrict(self, log_probs: Tensor, history: Tensor) -> None:
        if history.shape[-1]:
            log_probs.masked_fill_(log_probs < self.floors, -math.inf)
        else:
            log_probs.fill_(-math.inf)[list(range(len(self.cues))), :, self.cues] = 0

    def keep(self, tables: Tensor) -> None:
        self.floors = self.floors[tables]


class Realiser:
    def __init__(
        self,
        network: GroundedNetwork,
        features: Vocabulary,
        words: Vocabulary,
        habits: Habits,
        schema: Schema,
    ) -> None:
        self.network, self.features, self.words, self.habits = network, features, words, habits
        self._cue_symbols = [symbol for symbol, word in enumerate(words.strings) if word.startswith(CUE)]
        self._guards = {name: Guards(kind.guards, words, schema) for name, kind in habits.kinds.items()}
        self._slot = lru_cache(maxsize=16384)(self._slot_of)

    @torch.inference_mode()
    def read(self, briefs: Sequence[Brief]) -> list[Prompt]:
        prompts: dict[int, Prompt] = {}
        for batch in _batches([_size(brief) for brief in briefs]):
            prompts.update(zip(batch, self._read([briefs[index] for index in batch]), strict=True))
        return [prompts[index] for index in range(len(briefs))]

    def _read(self, briefs: Sequence[Brief]) -> Iterator[Prompt]:
        device = self.network.positions.device
        slots = np.zeros((len(briefs), max(map(len, briefs)), 5 + len(Form)), dtype=np.int64)
        for padded, brief in zip(slots, briefs, strict=True):
            padded[: len(brief)] = list(map(self._slot, brief))
        features, rules = torch.from_numpy(slots).to(device).split([4, len(Form) + 1], dim=-1)
        is_forbidden = torch.from_numpy(self._guards[kind_of(briefs[0])].forbidden(briefs)).to(device)
        memory, is_cell = self.network.encode(features)
        start = torch.full((len(briefs), 1), START, device=device)
        chances = GroundedStepper(self.network, memory, is_cell, beams=1).step(start)[:, 0, : len(self.words)]
        chances = chances.masked_fill(is_forbidden, -math.inf)[:, self._cue_symbols]
        scores, numbers = (part.tolist() for part in chances.topk(min(_CUES, chances.shape[1])))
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

    @torch.inference_mode()
    def search(self, requests: Sequence[Request], config: SearchConfig) -> list[list[Hypothesis]]:
        """The finished sentences for each request, best first. Each begins with its cue."""
        found: dict[int, list[Hypothesis]] = {}
        for batch in _batches([request.prompt.size for request in requests]):
            texts = self._search([requests[index] for index in batch], config)
            found.update(zip(batch, texts, strict=True))
        return [[text for text in found[index] if text.is_complete] for index in range(len(requests))]

    def _search(self, requests: Sequence[Request], config: SearchConfig) -> list[list[Hypothesis]]:
        prompts = [request.prompt for request in requests]
        memory = torch.nn.utils.rnn.pad_sequence([prompt.memory for prompt in prompts], batch_first=True)
        rules = torch.nn.utils.rnn.pad_sequence([prompt.rules for prompt in prompts], batch_first=True)
        forms, least, device = rules[..., :-1], rules[..., -1], memory.device
        is_cell = torch.tensor([[n < len(p.rules) for n in range(rules.shape[1])] for p in prompts], device=device)
        words = torch.stack([prompt.is_forbidden for prompt in prompts])
        constraints = [
            ForbidPerTable(torch.cat([words, forms.flatten(1) == 0], dim=1)),
            Coverage(least, forms.amax(dim=-1), len(self.words), len(Form), config.beam_size),
            NoRepeat(_LONGEST_REPEAT + 1),
            _Obey(requests, device),
        ]
        stepper = GroundedStepper(self.network, memory, is_cell, config.beam_size)
        return beam_search(stepper, len(prompts), config, constraints, device=device)


def _size(brief: Brief) -> tuple[str, int]:
    return kind_of(brief), sum(entry.use == "say" for entry in brief)


def _batches(sizes: Sequence[tuple[str, int]]) -> Iterator[list[int]]:
    """Positions of sentences on one kind of row and of like length, so that a batch ends all at once."""
    order = sorted(range(len(sizes)), key=sizes.__getitem__)
    for _, run in itertools.groupby(order, key=lambda index: sizes[index][0]):
        while batch := list(itertools.islice(run, _SENTENCES_AT_ONCE)):
            yield batch
