"""Holding a subword model to a table's phrases.

The same symbols can spell different phrases, so a text is followed along every reading at once. The model
chooses among the symbols that may come next, and the search adds costs.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabscribe.decoding.search import Constraint
from tabscribe.grounding.guard_words import CLAUSE_BREAKS, is_small
from tabscribe.models.graphs import Array
from tabscribe.models.pretrained import COMMON, END_SYMBOL
from tabscribe.models.pretrained_grammar import EDGE, Grammar, Role
from tabscribe.models.pretrained_phrases import Menu, Phrase, Run
from tabscribe.table import Record

# In log-probability.
_OMISSION_COST = 6.0  # for each required cell that a text ends without
_USUAL_COST, _MOST_USUAL = 2.5, 2  # for a usual one. A higher sum would keep a text from ending at all
_REPEAT_COST = 1.5  # for each time that a word or a cell has been used before
_WRONG_LINK_COST = 4.0  # for a cell after another field's word, such as a weight after "priced at"
_IDLE_COST, _IDLE_WORDS = 1.0, 7  # for each word of the model's own after so many in a row
_REGRET = 0.5  # the share that a text pays of what the model would have spent on words that it may not use

Opening = tuple[Phrase, int]  # a phrase, and a place in its symbols at which a run may start


class Reading(NamedTuple):
    """A text so far, taken as whole runs and a last one that may go on."""

    before: tuple[Run, ...]
    last: Run


class Context(NamedTuple):
    """What the last words ask of the next phrase."""

    role: Role = EDGE
    link: str = ""  # the last content word of the clause, if it is some field's and no cell has followed it


def _is_idle(opening: Opening) -> bool:
    return opening[0].cell is None and opening[0].word.key not in ".)"


class Speech:
    """The rules for one table."""

    def __init__(self, menu: Menu, grammar: Grammar, is_open: bool = False) -> None:
        self.menu, self._grammar_cost, self._is_open = menu, grammar.cost, is_open
        self.symbols = sorted({END_SYMBOL, *(symbol for phrase in menu.phrases for symbol in phrase.symbols)})
        self.places = {symbol: place for place, symbol in enumerate(self.symbols)}
        self.roles = {phrase: grammar.role(phrase) for phrase in menu.phrases}
        self.openings: dict[int, list[Opening]] = {}
        for phrase in menu.phrases:
            for start in phrase.starts:
                self.openings.setdefault(phrase.symbols[start], []).append((phrase, start))
        self.brackets = [phrase for phrase in menu.phrases if not phrase.cell and phrase.word.text in "()"]
        self.is_idle = np.isin(self.symbols, [s for s, own in self.openings.items() if all(map(_is_idle, own))])
        self.may_follow_phrase = np.isin(self.symbols, [END_SYMBOL, *self.openings])
        self._costs_after: dict[Context, NDArray[np.float32]] = {}
        kinds: dict[tuple[Role, Record | None], Phrase] = {}  # one phrase for all those that cost the same
        opened = [(self.places[symbol], phrase) for symbol, own in self.openings.items() for phrase, _ in own]
        alike = [kinds.setdefault((self.roles[phrase], phrase.cell), phrase) for _, phrase in opened]
        self._kinds = {phrase: number for number, phrase in enumerate(kinds.values())}
        self._opened_at, self._opened_kind = (
            np.array([at for at, _ in opened]),
            np.array([self._kinds[p] for p in alike]),
        )

    def begin(self) -> Prefix:
        return Prefix(self, (), [])

    def read(self, symbols: Sequence[int]) -> tuple[Run, ...]:
        """The whole phrases that these symbols spell."""
        prefix = self.begin()
        runs: tuple[Run, ...] = ()
        for symbol in symbols:
            prefix = prefix.then(symbol)
            runs = prefix.runs or runs
        return runs

    def context(self, runs: Sequence[Run]) -> Context:
        role = self.roles[runs[-1].phrase] if runs else EDGE
        for run in reversed(runs[-_IDLE_WORDS:]):
            key = run.phrase.word.key
            if run.phrase.cell or key in CLAUSE_BREAKS:
                break
            if not is_small(key):
                return Context(role, key if key in self.menu.leads_to else "")
        return Context(role)

    def cost(self, context: Context, phrase: Phrase) -> float:
        cell, fields = phrase.cell, self.menu.leads_to.get(context.link)
        is_misled = bool(cell and fields and cell.field not in fields and cell.value != cell.entity)
        return self._grammar_cost(context.role, self.roles[phrase], self._is_open) + _WRONG_LINK_COST * is_misled

    def costs_after(self, context: Context) -> NDArray[np.float32]:
        """For each of `symbols`, the cost of opening a phrase with it. Infinite if it opens none."""
        if context not in self._costs_after:
            costs = self._costs_after[context] = np.full(len(self.symbols), math.inf, dtype=np.float32)
            costs[self.places[END_SYMBOL]] = self._grammar_cost(context.role, EDGE, self._is_open)
            by_kind = np.array([self.cost(context, phrase) for phrase in self._kinds], dtype=np.float32)
            np.minimum.at(costs, self._opened_at, by_kind[self._opened_kind])
        return self._costs_after[context]


class Prefix:
    """The beginning of a text."""

    def __init__(self, speech: Speech, runs: tuple[Run, ...] | None, readings: list[Reading]) -> None:
        self.speech = speech
        self.runs = runs  # its best reading as whole phrases; None in the middle of one
        self._readings = readings

    def then(self, symbol: int) -> Prefix:
        readings = [
            Reading(before, run._replace(stop=run.stop + 1))
            for before, run in self._readings
            if run.phrase.symbols[run.stop] == symbol
        ]
        if self.runs is not None:
            for phrase, start in self.speech.openings.get(symbol, ()):
                if self._repeat_cost(phrase, start) < math.inf:
                    readings.append(Reading(self.runs, Run(phrase, start, start + 1)))
        best = min((r for r in readings if r.last.may_stop), key=self._preference, default=None)
        unfinished = [reading for reading in readings if reading.last.stop < len(reading.last.phrase.symbols)]
        return Prefix(self.speech, (*best.before, best.last) if best else None, unfinished)

    def _preference(self, reading: Reading) -> tuple[int, bool, bool, float, bool]:
        """Few phrases; a cell before a word of the model's own; one yet to be said, that fits, that is required."""
        speech, phrase = self.speech, reading.last.phrase
        is_said = any(run.phrase.cell == phrase.cell for run in reading.before)
        cost = speech.cost(speech.context(reading.before), phrase)
        return len(reading.before), phrase.cell is None, is_said, cost, phrase.cell not in speech.menu.required

    def _continuations(self) -> list[int]:
        return [self.speech.places[run.phrase.symbols[run.stop]] for _, run in self._readings]

    def is_legal(self) -> NDArray[np.bool_]:
        """For each of the speech's symbols, whether it goes on with a phrase, opens one or ends the text."""
        is_legal = self.speech.may_follow_phrase & (self.runs is not None)
        is_legal[self._continuations()] = True
        return is_legal

    def costs(self) -> NDArray[np.float32]:
        """What the search charges for each of the speech's symbols."""
        speech = self.speech
        if self.runs is None:
            return np.zeros(len(speech.symbols), dtype=np.float32)
        context = speech.context(self.runs)
        costs = speech.costs_after(context).copy()
        for symbol in set(self._used_symbols()) & speech.openings.keys():
            costs[speech.places[symbol]] = min(
                speech.cost(context, phrase) + self._repeat_cost(phrase, start)
                for phrase, start in speech.openings[symbol]
            )
        if len(self.runs) >= _IDLE_WORDS and not any(run.phrase.cell for run in self.runs[-_IDLE_WORDS:]):
            costs[speech.is_idle] += _IDLE_COST
        costs[speech.places[END_SYMBOL]] += math.inf if self._is_in_brackets else self._omission_cost()
        costs[self._continuations()] = 0.0
        return costs

    def _used_symbols(self) -> Iterator[int]:
        """All those whose cost the text so far may have changed."""
        yield from self._said_symbols
        yield from (phrase.symbols[0] for phrase in self.speech.brackets)
        for cell in {cell for cell, _ in self._uses}:
            yield from (phrase.symbols[0] for phrase in self.speech.menu.cells[cell])

    def _repeat_cost(self, phrase: Phrase, start: int) -> float:
        if phrase.cell is None:
            if phrase in self.speech.brackets:
                return math.inf if self._is_in_brackets == (phrase.word.text == "(") else 0.0
            if is_small(phrase.word.key) or phrase not in self._own_words:
                return 0.0
            since_cell = takewhile(lambda run: run.phrase.cell is None, reversed(self.runs or ()))
            return (
                math.inf if any(run.phrase is phrase for run in since_cell) else _REPEAT_COST * self._own_words[phrase]
            )
        if self._uses[phrase.cell, start] >= self.speech.menu.most[phrase.cell]:
            return math.inf
        if " " in phrase.word.text and not start and phrase.word.text in self._copies_in_sentence:
            return math.inf
        if phrase.cell.value == phrase.cell.entity:
            return _REPEAT_COST * self._uses[phrase.cell, start]
        first_unit = phrase.symbols[start : min(stop for stop in phrase.stops if stop > start)]
        is_echo = self._said_symbols.issuperset(first_unit)
        if is_echo and start and self.runs and self.runs[-1].text != ".":  # such as a surname in place of a noun
            return math.inf
        is_echo = is_echo and phrase.cell not in self.speech.menu.required
        return _REPEAT_COST * (2 * is_echo + self._uses[phrase.cell, start])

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

    @cached_property
    def _copies_in_sentence(self) -> set[str]:
        runs = takewhile(lambda run: run.text != ".", reversed(self.runs or ()))
        return {run.text for run in runs if run.phrase.cell and run.text[0].isalpha()}

    @cached_property
    def _own_words(self) -> Counter[Phrase]:
        return Counter(run.phrase for run in self.runs or () if not run.phrase.cell)

    @cached_property
    def _said_symbols(self) -> set[int]:
        runs = (run for run in self.runs or () if run.phrase.cell or not is_small(run.phrase.word.key))
        return {symbol for run in runs for symbol in run.phrase.symbols[run.start : run.stop]}

    @cached_property
    def _is_in_brackets(self) -> bool:
        return sum(self._own_words[phrase] for phrase in self.speech.brackets) % 2 == 1

    def _omission_cost(self) -> float:
        menu, said = self.speech.menu, {cell for cell, _ in self._uses}
        said = said.union(*(menu.inside.get(cell, ()) for cell in said))
        return _OMISSION_COST * len(menu.required - said) + _USUAL_COST * min(len(menu.usual - said), _MOST_USUAL)


class Phrases(Constraint):
    """Write only a table's phrases, at the costs that its `Speech` sets.

    The search's symbols are places in `symbols`, which holds those of every table of the batch, in order.
    """

    def __init__(self, speeches: Sequence[Speech], symbols: Sequence[int], beams: int) -> None:
        self.symbols = symbols
        self.prefixes = [[speech.begin()] * beams for speech in speeches]
        self.columns = [np.searchsorted(symbols, speech.symbols) for speech in speeches]
        is_rare = np.array(symbols) >= COMMON
        self.is_rare = np.array([np.isin(symbols, speech.symbols) for speech in speeches]) & is_rare

    def restrict(self, log_probs: Array, history: Array) -> None:
        is_legal, costs = np.zeros(log_probs.shape, dtype=bool), np.zeros(log_probs.shape, dtype=np.float32)
        for table, (prefixes, columns) in enumerate(zip(self.prefixes, self.columns, strict=True)):
            is_legal[table][:, columns] = [prefix.is_legal() for prefix in prefixes]
            costs[table][:, columns] = [prefix.costs() for prefix in prefixes]
        # The scores are log-odds against the common symbols. Within a phrase, only what may go on with it counts.
        is_between = np.array([[prefix.runs is not None for prefix in row] for row in self.prefixes])[..., None]
        odds = np.exp(log_probs.astype(np.float64))
        legal = np.log((odds * is_legal).sum(axis=-1, keepdims=True).clip(min=1e-300))
        anything = np.log1p((odds * self.is_rare[:, None]).sum(axis=-1, keepdims=True))
        log_probs -= legal + _REGRET * is_between * (anything - legal) + costs
        log_probs[~is_legal] = -math.inf

    def advance(self, parents: Array, symbols: Array) -> None:
        self.prefixes = [
            [row[parent].then(self.symbols[place]) for parent, place in zip(*choices, strict=True)]
            for row, *choices in zip(self.prefixes, parents.tolist(), symbols.tolist(), strict=True)
        ]

    def keep(self, tables: Array) -> None:
        self.prefixes = [self.prefixes[table] for table in tables.tolist()]
        self.columns = [self.columns[table] for table in tables.tolist()]
        self.is_rare = self.is_rare[tables]
