"""Rules for the search. Each forbids symbols by giving them a log-probability of minus infinity."""

import math
from collections.abc import Sequence

import numpy as np

from tabscribe.decoding.search import Constraint, follow
from tabscribe.models.graphs import Array
from tabscribe.models.vocabulary import END


class Forbid(Constraint):
    """Never write these symbols."""

    def __init__(self, symbols: Sequence[int]) -> None:
        self.symbols = list(symbols)

    def restrict(self, log_probs: Array, history: Array) -> None:
        log_probs[..., self.symbols] = -math.inf


class ForbidPerTable(Constraint):
    """Never write what a table rules out. is_forbidden: (batch, symbols)."""

    def __init__(self, is_forbidden: Array) -> None:
        self.bias = np.where(is_forbidden[:, None], np.float32(-math.inf), np.float32(0))

    def restrict(self, log_probs: Array, history: Array) -> None:
        log_probs += self.bias

    def keep(self, tables: Array) -> None:
        self.bias = self.bias[tables]


class MinLength(Constraint):
    """Do not end before this many symbols."""

    def __init__(self, length: int, end: int = END) -> None:
        self.length, self.end = length, end

    def restrict(self, log_probs: Array, history: Array) -> None:
        if history.shape[-1] < self.length:
            log_probs[..., self.end] = -math.inf


class EndAfter(Constraint):
    """End only after one of these symbols, such as a full stop."""

    def __init__(self, symbols: Sequence[int]) -> None:
        self.bias = np.full(max(symbols, default=0) + 2, -math.inf, dtype=np.float32)  # the last is for all beyond
        self.bias[list(symbols)] = 0

    def restrict(self, log_probs: Array, history: Array) -> None:
        log_probs[..., END] += self.bias.take(history[..., -1], mode="clip") if history.shape[-1] else -math.inf


class NoRepeat(Constraint):
    """Never write the same run of `length` symbols twice."""

    def __init__(self, length: int) -> None:
        self.length = length

    def restrict(self, log_probs: Array, history: Array) -> None:
        n_runs = history.shape[-1] - self.length + 1
        if n_runs > 0:
            would_repeat = np.ones((*history.shape[:2], n_runs), dtype=bool)
            for offset in range(self.length - 1):
                would_repeat &= history[..., offset : offset + n_runs] == history[..., n_runs + offset, None]
            tables, beams, runs = would_repeat.nonzero()
            log_probs[tables, beams, history[tables, beams, runs + self.length - 1]] = -math.inf


class OnlyAfter(Constraint):
    """After a word, point only at the cells that it may lead to. allowed: (batch, cells, words).

    Pointers are the symbols after the words: cell after cell, `forms` symbols each.
    """

    def __init__(self, allowed: Array, forms: int) -> None:
        batch, cells, self.n_words = allowed.shape
        self.forms = forms
        self.is_forbidden = np.zeros((batch, self.n_words + 1, cells), dtype=bool)  # the last row is after a pointer
        self.is_forbidden[:, :-1] = ~allowed.mT

    def restrict(self, log_probs: Array, history: Array) -> None:
        if history.shape[-1]:
            is_forbidden = follow(self.is_forbidden, np.minimum(history[..., -1], self.n_words))
            log_probs[..., self.n_words :][is_forbidden.repeat(self.forms, axis=-1)] = -math.inf

    def keep(self, tables: Array) -> None:
        self.is_forbidden = self.is_forbidden[tables]


class Coverage(Constraint):
    """Point at each cell at least `least` and at most `most` times; both are (batch, cells).

    Pointers are the symbols from `first` on: cell after cell, `forms` symbols each.
    """

    def __init__(self, least: Array, most: Array, first: int, forms: int, beams: int) -> None:
        self.least, self.most = least[:, None], most[:, None]
        self.first, self.forms = first, forms
        self.counts = np.zeros((len(least), beams, least.shape[1]), dtype=np.int64)
        self._cells = np.arange(least.shape[1])

    def restrict(self, log_probs: Array, history: Array) -> None:
        log_probs[..., self.first :][(self.counts >= self.most).repeat(self.forms, axis=-1)] = -math.inf
        log_probs[..., END][(self.counts < self.least).any(axis=-1)] = -math.inf

    def advance(self, parents: Array, symbols: Array) -> None:
        cells = (symbols - self.first) // self.forms  # negative for a word
        self.counts = follow(self.counts, parents) + (cells[..., None] == self._cells)

    def keep(self, tables: Array) -> None:
        self.least, self.most, self.counts = self.least[tables], self.most[tables], self.counts[tables]
