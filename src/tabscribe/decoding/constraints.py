"""Rules for the search. Each forbids symbols by giving them a log-probability of minus infinity."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from tabscribe.decoding.search import Constraint, follow
from tabscribe.models.vocabulary import END


class Forbid(Constraint):
    """Never write these symbols."""

    def __init__(self, symbols: Sequence[int], device: torch.device | None = None) -> None:
        self.symbols = torch.tensor(symbols, dtype=torch.long, device=device)

    def restrict(self, log_probs: Tensor, history: Tensor) -> None:
        log_probs.index_fill_(-1, self.symbols, -math.inf)


class ForbidPerTable(Constraint):
    """Never write what a table rules out. is_forbidden: (batch, n), for the `n` symbols from `first` on."""

    def __init__(self, is_forbidden: Tensor, first: int = 0) -> None:
        self.bias, self.first = torch.where(is_forbidden[:, None], -math.inf, 0.0), first

    def restrict(self, log_probs: Tensor, history: Tensor) -> None:
        log_probs.narrow(-1, self.first, self.bias.shape[-1]).add_(self.bias)

    def keep(self, tables: Tensor) -> None:
        self.bias = self.bias[tables]


class MinLength(Constraint):
    """Do not end before this many symbols."""

    def __init__(self, length: int, end: int = END) -> None:
        self.length, self.end = length, end

    def restrict(self, log_probs: Tensor, history: Tensor) -> None:
        if history.shape[-1] < self.length:
            log_probs[..., self.end] = -math.inf


class EndAfter(Constraint):
    """End only after one of these symbols, such as a full stop."""

    def __init__(self, symbols: Sequence[int], device: torch.device | None = None) -> None:
        self.symbols = torch.tensor(symbols, dtype=torch.long, device=device)

    def restrict(self, log_probs: Tensor, history: Tensor) -> None:
        may_end = (history[..., -1:] == self.symbols[:, None, None, None]).any(dim=0).any(dim=-1)
        log_probs[..., END].masked_fill_(~may_end, -math.inf)


class NoRepeat(Constraint):
    """Never write the same run of `length` symbols twice."""

    def __init__(self, length: int) -> None:
        self.length = length

    def restrict(self, log_probs: Tensor, history: Tensor) -> None:
        if history.shape[-1] < self.length:
            return
        runs = history.unfold(-1, self.length, 1)  # (batch, beams, runs, length)
        would_repeat = (runs[..., :-1] == history[..., None, history.shape[-1] - self.length + 1 :]).all(dim=-1)
        log_probs.scatter_add_(-1, runs[..., -1], torch.where(would_repeat, -math.inf, 0.0))


class OnlyAfter(Constraint):
    """After a word, point only at the cells that it may lead to. allowed: (batch, cells, words).

    Pointers are the symbols after the words: cell after cell, `forms` symbols each.
    """

    def __init__(self, allowed: Tensor, forms: int) -> None:
        self.n_words, self.forms = allowed.shape[-1], forms
        self.is_forbidden = F.pad(~allowed.mT, (0, 0, 0, 1))  # a last row, for after a pointer, forbids nothing

    def restrict(self, log_probs: Tensor, history: Tensor) -> None:
        if history.shape[-1]:
            is_forbidden = follow(self.is_forbidden, history[..., -1].clamp(max=self.n_words))
            pointers = log_probs[..., self.n_words :].unflatten(-1, (-1, self.forms))
            pointers.masked_fill_(is_forbidden[..., None], -math.inf)

    def keep(self, tables: Tensor) -> None:
        self.is_forbidden = self.is_forbidden[tables]


class Coverage(Constraint):
    """Point at each cell at least `least` and at most `most` times; both are (batch, cells).

    Pointers are the symbols from `first` on: cell after cell, `forms` symbols each.
    """

    def __init__(self, least: Tensor, most: Tensor, first: int, forms: int, beams: int) -> None:
        self.least, self.most = least[:, None], most[:, None]
        self.first, self.forms = first, forms
        self.counts = torch.zeros_like(self.least).expand(-1, beams, -1)  # (batch, beams, cells)
        self._cells = torch.arange(least.shape[1], device=least.device)

    def restrict(self, log_probs: Tensor, history: Tensor) -> None:
        pointers = log_probs[..., self.first :].unflatten(-1, (-1, self.forms))
        pointers.masked_fill_((self.counts >= self.most)[..., None], -math.inf)
        log_probs[..., END].masked_fill_((self.counts < self.least).any(dim=-1), -math.inf)

    def advance(self, parents: Tensor, symbols: Tensor) -> None:
        cells = (symbols - self.first) // self.forms  # negative for a word
        self.counts = follow(self.counts, parents) + (cells[..., None] == self._cells)

    def keep(self, tables: Tensor) -> None:
        self.least, self.most, self.counts = self.least[tables], self.most[tables], self.counts[tables]
