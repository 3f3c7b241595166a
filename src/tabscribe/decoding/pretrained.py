"""Holding a subword model to a table's phrases.

The same symbols can spell different phrases, so a text is followed along every reading at once. Training uses the
same rule as the search: the model only ever chooses among the symbols that may come next.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor

from tabscribe.decoding.search import Constraint
from tabscribe.models.pretrained import END_SYMBOL
from tabscribe.models.pretrained_phrases import Menu, Phrase, Run
from tabscribe.table import Record

_OMISSION_COST = 8.0  # in log-probability, for each required cell that a text ends without


class Reading(NamedTuple):
    """A text so far, taken as whole runs and a last one that may go on."""

    before: tuple[Run, ...]
    last: Run


class Speech:
    """The rules for one table."""

    def __init__(self, menu: Menu, longest_gap: int) -> None:
        self.menu, self.longest_gap = menu, longest_gap
        self.openings: dict[int, list[tuple[Phrase, int]]] = {}
        for phrase in menu.phrases:
            for start in phrase.starts:
                self.openings.setdefault(phrase.symbols[start], []).append((phrase, start))
        self.of_cells = {
            symbol: places for symbol, places in self.openings.items() if all(phrase.cell for phrase, _ in places)
        }

    def begin(self) -> "Prefix":
        return Prefix(self, (), [])

    def read(self, symbols: Sequence[int]) -> tuple[Run, ...]:
        """The whole phrases that these symbols spell."""
        prefix = self.begin()
        runs: tuple[Run, ...] = ()
        for symbol in symbols:
            prefix = prefix.then(symbol)
            runs = prefix.runs or runs
        return runs


class Prefix:
    """The beginning of a text."""

    def __init__(self, speech: Speech, runs: tuple[Run, ...] | None, readings: list[Reading]) -> None:
        self.speech = speech
        self.runs = runs  # its best reading as whole phrases; None in the middle of one
        self._readings = readings

    def continuations(self) -> list[int]:
        """The symbols that go on with a phrase."""
        return [run.phrase.symbols[run.stop] for _, run in self._readings]

    def then(self, symbol: int, is_limited: bool = True) -> "Prefix":
        readings = [
            Reading(before, run._replace(stop=run.stop + 1))
            for before, run in self._readings
            if run.phrase.symbols[run.stop] == symbol
        ]
        if self.runs is not None:
            places = self.speech.openings.get(symbol, ())
            opened = (Run(*place, place[1] + 1) for place in places if not (is_limited and self._is_spent(*place)))
            readings += [Reading(self.runs, run) for run in opened]
        best = min((r for r in readings if r.last.stop in r.last.phrase.stops), key=self._preference, default=None)
        unfinished = [reading for reading in readings if reading.last.stop < len(reading.last.phrase.symbols)]
        return Prefix(self.speech, (*best.before, best.last) if best else None, unfinished)

    def _preference(self, reading: Reading) -> tuple[int, bool, bool, bool]:
        """Few phrases; a cell before a word of the model's own; one that is yet to be said; a required one."""
        cell = reading.last.phrase.cell
        is_said = any(run.phrase.cell == cell for run in reading.before)
        return len(reading.before), cell is None, is_said, cell not in self.speech.menu.required

    @cached_property
    def _uses(self) -> Counter[tuple[Record, int]]:
        """How often each place of a cell has been said. Saying it in another style says its first place."""
        return Counter(
            (run.phrase.cell, place)
            for run in self.runs or ()
            if run.phrase.cell
            for place in run.phrase.starts
            if run.start <= place < run.stop
        )

    def _is_spent(self, phrase: Phrase, start: int) -> bool:
        if phrase.cell:
            return self._uses[phrase.cell, start] >= self.speech.menu.most[phrase.cell]
        return self._is_rambling

    @cached_property
    def _is_rambling(self) -> bool:
        gap = self.speech.longest_gap
        last = (self.runs or ())[-gap:]
        return len(last) == gap and not any(run.phrase.cell for run in last)

    def spent(self) -> list[int]:
        """The symbols that could only open a phrase that has been used up."""
        openings = self.speech.openings if self._is_rambling else self.speech.of_cells if self._uses else {}
        going_on = self.continuations()
        return [
            symbol
            for symbol, places in openings.items()
            if all(self._is_spent(*place) for place in places) and symbol not in going_on
        ]

    def omissions(self) -> int:
        menu, said = self.speech.menu, {cell for cell, _ in self._uses}
        return len(menu.required.difference(said, *(menu.inside.get(cell, ()) for cell in said)))


class Phrases(Constraint):
    """Write only a table's phrases, none too often, and end only at a cost while a required cell is unsaid.

    The search's symbols are places in `symbols`, which holds those of every table of the batch.
    """

    def __init__(self, speeches: Sequence[Speech], symbols: Sequence[int], beams: int, device: torch.device) -> None:
        self.symbols, self.places = symbols, {symbol: place for place, symbol in enumerate(symbols)}
        self.prefixes = [[speech.begin()] * beams for speech in speeches]
        self.is_opening = torch.zeros(len(speeches), 1, len(symbols), dtype=torch.bool, device=device)
        for row, speech in enumerate(speeches):
            self.is_opening[row, 0, [self.places[symbol] for symbol in (END_SYMBOL, *speech.openings)]] = True

    def restrict(self, log_probs: Tensor, history: Tensor) -> None:
        prefixes, width = [prefix for row in self.prefixes for prefix in row], len(self.symbols)
        is_whole = torch.tensor([prefix.runs is not None for prefix in prefixes], device=log_probs.device)
        is_legal = self.is_opening & is_whole.view(len(self.prefixes), -1, 1)
        going_on = [row * width + self.places[s] for row, p in enumerate(prefixes) for s in p.continuations()]
        is_legal.view(-1)[going_on] = True
        log_probs.masked_fill_(~is_legal, -math.inf)
        log_probs -= log_probs.logsumexp(dim=-1, keepdim=True).nan_to_num(neginf=0.0)
        whole = [(row, prefix) for row, prefix in enumerate(prefixes) if prefix.runs is not None]
        log_probs.view(-1)[[row * width + self.places[s] for row, p in whole for s in p.spent()]] = -math.inf
        costs = log_probs.new_tensor([_OMISSION_COST * prefix.omissions() for prefix in prefixes])
        log_probs[..., self.places[END_SYMBOL]] -= costs.view(len(self.prefixes), -1)

    def advance(self, parents: Tensor, symbols: Tensor) -> None:
        self.prefixes = [
            [row[parent].then(self.symbols[place]) for parent, place in zip(*choices, strict=True)]
            for row, *choices in zip(self.prefixes, parents.tolist(), symbols.tolist(), strict=True)
        ]

    def keep(self, tables: Tensor) -> None:
        self.prefixes = [self.prefixes[table] for table in tables.tolist()]
        self.is_opening = self.is_opening[tables]
