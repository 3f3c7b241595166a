"""Batched beam search and sampling, over symbol ids.

The search knows a model only as a `Stepper`, and rules only as `Constraint`s. Every table stops on its own evidence,
so its texts do not depend on the rest of the batch.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from tabscribe.models.graphs import Array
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

    def step(self, previous: Array) -> Array:
        """previous: (batch, beams) symbols. Returns float32 log-probabilities, (batch, beams, symbols)."""

    def reorder(self, parents: Array) -> None:
        """Beam j of table i now continues its beam `parents[i, j]`."""

    def keep(self, tables: Array) -> None:
        """Go on with only the tables at these positions of the batch."""


class Constraint:
    """A rule about what may come next. One that has a state of its own also overrides `advance` and `keep`."""

    def restrict(self, log_probs: Array, history: Array) -> None:
        """Lower `log_probs` (batch, beams, symbols) in place. history: (batch, beams, time), the symbols so far."""
        raise NotImplementedError

    def advance(self, parents: Array, symbols: Array) -> None:
        """Beam j of table i is now its beam `parents[i, j]` followed by `symbols[i, j]`."""

    def keep(self, tables: Array) -> None:
        """Go on with only the tables at these positions of the batch."""


class Hypothesis(NamedTuple):
    symbols: list[int]  # without the start and end symbols
    score: float
    is_complete: bool = True  # False if it was stopped at `max_tokens`


class _Beams:
    """The unfinished texts of the tables that are still in the batch."""

    def __init__(self, stepper: Stepper, constraints: Sequence[Constraint], first: Array) -> None:
        self.stepper, self.constraints = stepper, constraints
        self.previous = first  # (batch, beams)
        self.history = np.empty((*first.shape, 0), dtype=first.dtype)
        self.scores = np.zeros(first.shape, dtype=np.float32)
        self.tables = list(range(len(first)))  # where each stood in the original batch

    def next_log_probs(self) -> Array:
        log_probs = self.stepper.step(self.previous)
        for constraint in self.constraints:
            constraint.restrict(log_probs, self.history)
        return log_probs

    def advance(self, parents: Array, symbols: Array, scores: Array) -> None:
        self.stepper.reorder(parents)
        for constraint in self.constraints:
            constraint.advance(parents, symbols)
        self.history = np.concatenate([follow(self.history, parents), symbols[..., None]], axis=-1)
        self.previous, self.scores = symbols, scores

    def drop(self, is_done: Array) -> bool:
        """Take finished tables out, once they are enough to repay copying the cache. Returns whether any are left."""
        n_done = np.count_nonzero(is_done)
        if n_done == len(self.tables):
            return False
        if n_done:
            self.scores[is_done] = -math.inf
        if 6 * n_done >= len(self.tables):
            kept = np.flatnonzero(~is_done)
            self.stepper.keep(kept)
            for constraint in self.constraints:
                constraint.keep(kept)
            self.previous, self.history, self.scores = self.previous[kept], self.history[kept], self.scores[kept]
            self.tables = [self.tables[position] for position in kept.tolist()]
        return True

    def collect(self, found: list[list[Hypothesis]], scores: Array, is_complete: bool = True) -> None:
        """Record as finished each beam whose score (batch, beams) is finite."""
        rows, beams = (scores > -math.inf).nonzero()
        if not len(rows):
            return
        texts = self.history[rows, beams].tolist()
        for row, symbols, score in zip(rows.tolist(), texts, scores[rows, beams].tolist(), strict=True):
            found[self.tables[row]].append(Hypothesis(symbols, score, is_complete))


def follow(state: Array, parents: Array) -> Array:
    """Give each beam the state of its parent. state: (batch, beams, ...). parents: (batch, beams)."""
    return state[np.arange(len(parents))[:, None], parents]


def _likeliest(log_probs: Any, n: int) -> tuple[Array, Array]:
    """Each beam's `n` best log-probabilities and their symbols, as (batch, beams * n). It spoils `log_probs`."""
    if not isinstance(log_probs, np.ndarray):  # on a GPU
        values, symbols = (part.flatten(1).cpu().numpy() for part in log_probs.topk(n))
        return values, symbols
    rows = log_probs.reshape(-1, log_probs.shape[-1])
    each = np.arange(len(rows))
    values, symbols = np.empty((len(rows), n), dtype=np.float32), np.empty((len(rows), n), dtype=np.int64)
    for rank in range(n):  # for a beam's few, far quicker than a partial sort
        best = symbols[:, rank] = rows.argmax(axis=1)
        values[:, rank] = rows[each, best]
        rows[each, best] = -math.inf
    return values.reshape(len(log_probs), -1), symbols.reshape(len(log_probs), -1)


def beam_search(
    stepper: Stepper,
    n_tables: int,
    config: SearchConfig,
    constraints: Sequence[Constraint] = (),
    *,
    start: int = START,
    end: int = END,
) -> list[list[Hypothesis]]:
    """For each table, up to `beam_size` texts, best first. The list is empty only if the constraints allow none.

    A table is done when its best beam, were it to end here at no cost, would not beat its best finished text.
    """
    size = config.beam_size
    beams = _Beams(stepper, constraints, np.full((n_tables, size), start))
    beams.scores[:, 1:] = -math.inf
    best = np.full(n_tables, -math.inf, dtype=np.float32)
    found: list[list[Hypothesis]] = [[] for _ in range(n_tables)]
    for length in range(1, config.max_tokens + 1):
        log_probs = beams.next_log_probs()
        n = min(size + 1, log_probs.shape[-1])  # enough for one beam to fill all places, even if its best is to end
        totals, symbols = _likeliest(log_probs, n)
        totals += beams.scores.repeat(n, axis=1)
        is_end = symbols == end
        going_on = np.where(is_end, -math.inf, totals)
        choices = (-going_on).argsort(axis=1, kind="stable")[:, :size]
        scores, penalty = follow(going_on, choices), length**config.length_penalty
        if (is_end := is_end & (totals >= scores[:, -1:])).any():  # ending competes for the beam
            ending = np.where(is_end, totals, -math.inf).reshape(-1, size, n).max(axis=-1) / penalty
            beams.collect(found, ending)
            best = np.maximum(best, ending.max(axis=1))
        beams.advance(choices // n, follow(symbols, choices), scores)
        is_done = scores[:, 0] / penalty <= best
        if not beams.drop(is_done):
            break
        if len(beams.tables) < len(best):
            best = best[~is_done]
    else:
        beams.collect(found, beams.scores / penalty, is_complete=False)
    return [sorted(texts, key=lambda text: (not text.is_complete, -text.score))[:size] for texts in found]


def sample(
    stepper: Stepper,
    n_tables: int,
    config: SearchConfig,
    constraints: Sequence[Constraint] = (),
    *,
    seed: int = 0,
    start: int = START,
    end: int = END,
) -> list[list[Hypothesis]]:
    """Draw `beam_size` texts for each table, and return those that ended, best first.

    All tables use the same random numbers, which keeps a table's texts independent of its batch.
    """
    size = config.beam_size
    beams = _Beams(stepper, constraints, np.full((n_tables, size), start))
    draws = np.random.default_rng(seed).random((config.max_tokens, size, 1), dtype=np.float32)
    found: list[list[Hypothesis]] = [[] for _ in range(n_tables)]
    for length, draw in enumerate(draws, 1):
        log_probs = beams.next_log_probs()
        shares = np.exp(log_probs - log_probs.max(axis=-1, keepdims=True, initial=-1e30)).cumsum(axis=-1)
        symbols = (shares > draw * shares[..., -1:]).argmax(axis=-1)
        scores = beams.scores + np.take_along_axis(log_probs, symbols[..., None], axis=-1)[..., 0]
        has_ended = symbols == end
        beams.collect(found, np.where(has_ended, scores, -math.inf) / length**config.length_penalty)
        beams.advance(np.tile(np.arange(size), (len(scores), 1)), symbols, np.where(has_ended, -math.inf, scores))
        if not beams.drop(beams.scores.max(axis=1) == -math.inf):
            break
    return [sorted(texts, key=lambda text: -text.score) for texts in found]
