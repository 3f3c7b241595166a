"""Finding words for statements: one small search for each, all in one batch.

Left alone, a search gives like cells the same sentence every time. So the network opens each sentence with a silent
cue, the first word of substance that it will use, and a report asks for a different cue each time.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tabscribe.decoding.constraints import Coverage, ForbidPerTable
from tabscribe.decoding.search import Constraint, Hypothesis, SearchConfig, beam_search
from tabscribe.models.grounded import Form, GroundedNetwork, GroundedStepper
from tabscribe.models.report import Habits
from tabscribe.models.report_codec import CUE, Brief, Entry, traits, wording_key
from tabscribe.models.vocabulary import END, START, Vocabulary

_BEAMS_AT_ONCE = 768
_REMEMBERED = 20_000  # searches, and as many lists of cues
_CUES = 12  # offered for a statement
_UNLIKELY = math.log(30)  # a cue this much less likely than the best is not offered


class Cue(NamedTuple):
    symbol: int
    log_chance: float


Request = tuple[Brief, int]  # what to say, and the cue to say it with


class _Open(Constraint):
    """Begin each text with its own symbol."""

    def __init__(self, symbols: Tensor) -> None:
        self.symbols = symbols

    def restrict(self, log_probs: Tensor, history: Tensor) -> None:
        if not history.shape[-1]:
            log_probs.fill_(-math.inf)[torch.arange(len(self.symbols)), :, self.symbols] = 0


class Realiser:
    def __init__(self, network: GroundedNetwork, features: Vocabulary, words: Vocabulary, habits: Habits) -> None:
        self.network, self.features, self.words, self.habits = network, features, words, habits
        self._cue_symbols = [symbol for symbol, word in enumerate(words.strings) if word.startswith(CUE)]
        self._guards = _Guards(habits, words)
        self._slots: dict[Entry, tuple[int, ...]] = {}
        self._cues: dict[Brief, list[Cue]] = {}
        self._searches: dict[tuple[Request, int], list[Hypothesis]] = {}

    @torch.inference_mode()
    def cues(self, briefs: Sequence[Brief]) -> list[list[Cue]]:
        """The cues that suit each brief, likeliest first."""
        if len(self._cues) > _REMEMBERED:
            self._cues.clear()
        new = sorted({brief for brief in briefs if brief not in self._cues}, key=_size)
        for start in range(0, len(new), _BEAMS_AT_ONCE // 4):
            batch = new[start : start + _BEAMS_AT_ONCE // 4]
            stepper = GroundedStepper(self.network, *self.network.encode(self._tensor(batch)[..., :4]), beams=1)
            chances = stepper.step(torch.full((len(batch), 1), START, device=self._device))[:, 0, : len(self.words)]
            chances = chances.cpu().masked_fill(self._guards.forbidden(batch), -math.inf)[:, self._cue_symbols]
            scores, choices = chances.topk(min(_CUES, chances.shape[1]))
            for brief, best, numbers in zip(batch, scores.tolist(), choices.tolist(), strict=True):
                cues = (Cue(self._cue_symbols[number], score) for number, score in zip(numbers, best, strict=True))
                self._cues[brief] = [cue for cue in cues if cue.log_chance > best[0] - _UNLIKELY]
        return [self._cues[brief] for brief in briefs]

    @torch.inference_mode()
    def search(self, requests: Sequence[Request], config: SearchConfig) -> list[list[Hypothesis]]:
        """The finished sentences for each request, best first. Each begins with its cue."""
        if len(self._searches) > _REMEMBERED:
            self._searches.clear()
        beams = config.beam_size
        new = {request for request in requests if (request, beams) not in self._searches}
        for batch in _batches(sorted(new, key=lambda request: (_size(request[0]), request[1])), beams):
            for request, found in zip(batch, self._search(batch, config), strict=True):
                self._searches[request, beams] = [hypothesis for hypothesis in found if hypothesis.is_complete]
        return [self._searches[request, beams] for request in requests]

    def _search(self, requests: Sequence[Request], config: SearchConfig) -> list[list[Hypothesis]]:
        briefs, device = [brief for brief, _ in requests], self._device
        features, forms, least = self._tensor(briefs).split([4, len(Form), 1], dim=-1)
        words = self._guards.forbidden(briefs)
        words[:, self._cue_symbols] = True
        constraints = [
            ForbidPerTable(torch.cat([words.to(device), forms.flatten(1) == 0], dim=1)),
            Coverage(least[..., 0], forms.amax(dim=-1), len(self.words), len(Form), config.beam_size),
            _Open(torch.tensor([cue for _, cue in requests], device=device)),
        ]
        stepper = GroundedStepper(self.network, *self.network.encode(features), config.beam_size)
        return beam_search(stepper, len(requests), config, constraints, device=device)

    def _tensor(self, briefs: Sequence[Brief]) -> Tensor:
        """(batch, cells, 8), padded with zeros: an entry's features, the forms that it may take, and if it must."""
        slots = np.zeros((len(briefs), max(map(len, briefs)), 5 + len(Form)), dtype=np.int64)
        for row, brief in zip(slots, briefs, strict=True):
            row[: len(brief)] = [self._slots.get(entry) or self._slot(entry) for entry in brief]
        return torch.from_numpy(slots).to(self._device)

    def _slot(self, entry: Entry) -> tuple[int, ...]:
        is_said = entry.use == "say"
        is_copied = entry.use == "name" or (is_said and entry.field in self.habits.copied)
        is_spelled = is_said and self.habits.english and entry.value.endswith((" zero", " one", " two", " small"))
        is_worded = is_said and wording_key(entry.value) in self.habits.worded
        self._slots[entry] = *self.features.ids(entry.features), is_copied, is_spelled, is_worded, is_said
        return self._slots[entry]

    @property
    def _device(self) -> torch.device:
        return self.network.positions.device


class _Guards:
    """Words that the example texts use only under some condition may be written only under it."""

    def __init__(self, habits: Habits, words: Vocabulary) -> None:
        needed = {trait for kind in habits.kinds.values() for needs in kind.guards.values() for trait in needs}
        self._columns = {trait: column for column, trait in enumerate(sorted(needed), 1)}  # no brief has trait 0
        self._needs: dict[str, Tensor] = {}  # for each kind of subject, (traits, words)
        for name, kind in habits.kinds.items():
            needs = np.zeros((len(needed) + 1, len(words)), dtype=np.float32)
            needs[0] = [word not in kind.guards for word in words.strings]
            needs[0, END] = 0
            for word, conditions in kind.guards.items():
                needs[[self._columns[trait] for trait in conditions], words.id(word)] = 1
            self._needs[name] = torch.from_numpy(needs)
        self._met: dict[Entry, list[int]] = {}

    def forbidden(self, briefs: Sequence[Brief]) -> Tensor:
        """(batch, words)."""
        unmet = np.ones((len(briefs), len(self._columns) + 1), dtype=np.float32)
        for row, brief in zip(unmet, briefs, strict=True):
            row[[column for entry in brief for column in self._met_by(entry)]] = 0
        runs = [(kind, len(list(run))) for kind, run in itertools.groupby(brief[-1].field for brief in briefs)]
        parts = torch.from_numpy(unmet).split([size for _, size in runs])
        return torch.cat([part @ self._needs[kind] > 0 for (kind, _), part in zip(runs, parts, strict=True)])

    def _met_by(self, entry: Entry) -> list[int]:
        if entry not in self._met:
            self._met[entry] = [self._columns[trait] for trait in traits(entry) if trait in self._columns]
        return self._met[entry]


def _size(brief: Brief) -> tuple[str, int, Brief]:
    """Sorts sentences of like length together, so that a batch ends all at once."""
    return brief[-1].field, sum(entry.use == "say" for entry in brief), brief


def _batches(requests: Sequence[Request], beams: int) -> Iterator[Sequence[Request]]:
    size = max(1, _BEAMS_AT_ONCE // beams)
    return (requests[start : start + size] for start in range(0, len(requests), size))
