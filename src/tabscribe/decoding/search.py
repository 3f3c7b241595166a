"""Batched beam search and sampling, over symbol ids.

The search knows a model only as a `Stepper`, and rules only as `Constraint`s. Every table stops on its own evidence,
so its texts do not depend on the rest of the batch.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from tabscribe.models.vocabulary import END, START
from tabscribe.settings import require_positive


@dataclass(frozen=True, kw_only=True)
class SearchConfig:
    beam_size: int = 4  # 1 decodes greedily
    max_tokens: int = 120  # per text, counting the end symbol
    length_penalty: float = 1.0  # texts are ranked by log-probability / length ** length_penalty

    def __post_init__(self) -> None:
        require_positive(self, "beam_size", "max_tokens")


class Stepper(Protocol):
    """A model in the middle of writing `beams` texts for each table of a batch."""

    def step(self, previous: Tensor) -> Tensor:
        """previous: (batch, beams) symbols. Returns float32 log-probabilities, (batch, beams, symbols)."""

    def reorder(self, parents: Tensor) -> None:
        """Beam j of table i now continues its beam `parents[i, j]`."""

    def keep(self, tables: Tensor) -> None:
        """Go on with only the tables at these positions of the batch."""


class Constraint:
    """A rule about what may come next. One that has a state of its own also overrides `advance` and `keep`."""

    def restrict(self, log_probs: Tensor, history: Tensor) -> None:
        """Lower `log_probs` (batch, beams, symbols) in place. history: (batch, beams, time), the symbols so far."""
        raise NotImplementedError

    def advance(self, parents: Tensor, symbols: Tensor) -> None:
        """Beam j of table i is now its beam `parents[i, j]` followed by `symbols[i, j]`."""

    def keep(self, tables: Tensor) -> None:
        """Go on with only the tables at these positions of the batch."""


class Hypothesis(NamedTuple):
    symbols: list[int]  # without the start and end symbols
    score: float
    is_complete: bool = True  # False if it was stopped at `max_tokens`


class _Beams:
    """The unfinished texts of the tables that are still in the batch."""

    def __init__(self, stepper: Stepper, constraints: Sequence[Constraint], first: Tensor) -> None:
        self.stepper, self.constraints = stepper, constraints
        self.previous = first  # (batch, beams)
        self.history = first.new_empty(*first.shape, 0)
        self.scores = torch.zeros(first.shape, device=first.device)
        self.tables = list(range(len(first)))  # where each stood in the original batch

    def next_log_probs(self) -> Tensor:
        log_probs = self.stepper.step(self.previous)
        for constraint in self.constraints:
            constraint.restrict(log_probs, self.history)
        return log_probs

    def advance(self, parents: Tensor, symbols: Tensor, scores: Tensor) -> None:
        self.stepper.reorder(parents)
        for constraint in self.constraints:
            constraint.advance(parents, symbols)
        self.history = torch.cat([follow(self.history, parents), symbols[..., None]], dim=-1)
        self.previous, self.scores = symbols, scores

    def drop(self, is_done: Tensor) -> bool:
        """Take finished tables out, once they are enough to repay copying the cache. Returns whether any are left."""
        n_done = int(is_done.sum())
        if n_done == len(self.tables):
            return False
        if n_done:
            self.scores = self.scores.masked_fill(is_done[:, None], -math.inf)
        if 3 * n_done >= len(self.tables):
            kept = (~is_done).nonzero()[:, 0]
            self.stepper.keep(kept)
            for constraint in self.constraints:
                constraint.keep(kept)
            self.previous, self.history, self.scores = self.previous[kept], self.history[kept], self.scores[kept]
            self.tables = [self.tables[position] for position in kept.tolist()]
        return True

    def collect(self, found: list[list[Hypothesis]], scores: Tensor, is_complete: bool = True) -> None:
        """Record as finished each beam whose score (batch, beams) is finite."""
        rows, beams = (scores > -math.inf).nonzero(as_tuple=True)
        if not len(rows):
            return
        texts = self.history[rows, beams].tolist()
        for row, symbols, score in zip(rows.tolist(), texts, scores[rows, beams].tolist(), strict=True):
            found[self.tables[row]].append(Hypothesis(symbols, score, is_complete))


def follow(state: Tensor, parents: Tensor) -> Tensor:
    """Give each beam the state of its parent. state: (batch, beams, ...). parents: (batch, beams)."""
    return state[torch.arange(len(parents), device=parents.device)[:, None], parents]


@torch.inference_mode()
def beam_search(
    stepper: Stepper,
    n_tables: int,
    config: SearchConfig,
    constraints: Sequence[Constraint] = (),
    *,
    device: torch.device | None = None,
    start: int = START,
    end: int = END,
) -> list[list[Hypothesis]]:
    """For each table, up to `beam_size` texts, best first. The list is empty only if the constraints allow none.

    A table is done when its best beam, were it to end here at no cost, would not beat its best finished text.
    """
    size = config.beam_size
    beams = _Beams(stepper, constraints, torch.full((n_tables, size), start, device=device))
    beams.scores[:, 1:] = -math.inf
    best = torch.full((n_tables,), -math.inf, device=device)
    found: list[list[Hypothesis]] = [[] for _ in range(n_tables)]
    for length in range(1, config.max_tokens + 1):
        log_probs = beams.next_log_probs()
        ending = beams.scores + log_probs[..., end]
        log_probs[..., end] = -math.inf
        scores, choices = log_probs.add_(beams.scores[..., None]).flatten(1).topk(size)
        penalty = length**config.length_penalty
        ending = ending.masked_fill(ending < scores[:, -1:], -math.inf) / penalty  # ending competes for the beam
        beams.collect(found, ending)
        best = torch.maximum(best, ending.amax(dim=1))
        beams.advance(choices // log_probs.shape[-1], choices % log_probs.shape[-1], scores)
        is_done = scores[:, 0] / penalty <= best
        if not beams.drop(is_done):
            break
        if len(beams.tables) < len(best):
            best = best[~is_done]
    else:
        beams.collect(found, beams.scores / penalty, is_complete=False)
    return [sorted(texts, key=lambda text: (not text.is_complete, -text.score))[:size] for texts in found]


@torch.inference_mode()
def sample(
    stepper: Stepper,
    n_tables: int,
    config: SearchConfig,
    constraints: Sequence[Constraint] = (),
    *,
    temperature: float = 1.0,
    seed: int = 0,
    device: torch.device | None = None,
    start: int = START,
    end: int = END,
) -> list[list[Hypothesis]]:
    """Draw `beam_size` texts for each table, and return those that ended, best first.

    All tables use the same random numbers, which keeps a table's texts independent of its batch.
    """
    size = config.beam_size
    beams = _Beams(stepper, constraints, torch.full((n_tables, size), start, device=device))
    draws = torch.rand(config.max_tokens, size, 1, generator=torch.Generator().manual_seed(seed)).to(device)
    found: list[list[Hypothesis]] = [[] for _ in range(n_tables)]
    for length, draw in enumerate(draws, 1):
        log_probs = beams.next_log_probs()
        shares = (log_probs / temperature).softmax(dim=-1).nan_to_num().cumsum(dim=-1)
        symbols = torch.searchsorted(shares, draw * shares[..., -1:], right=True).clamp(max=shares.shape[-1] - 1)
        scores = beams.scores + log_probs.gather(-1, symbols)[..., 0]
        has_ended = symbols[..., 0] == end
        beams.collect(found, scores.masked_fill(~has_ended, -math.inf) / length**config.length_penalty)
        themselves = torch.arange(size, device=device).expand_as(scores)
        beams.advance(themselves, symbols[..., 0], scores.masked_fill(has_ended, -math.inf))
        if not beams.drop(beams.scores.isinf().all(dim=1)):
            break
    return [sorted(texts, key=lambda text: -text.score) for texts in found]
