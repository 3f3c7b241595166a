"""Writing about one row with the grounded network.

A plan comes first: the required cells, and those that the selection head expects a text to mention. The decoder sees
only these, and cannot end before it has pointed at each. It never sees a name or a number, so rows that differ only
in those share one search.
"""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, chain
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from tabscribe import cores
from tabscribe.decoding.constraints import Coverage, EndAfter, ForbidPerTable, OnlyAfter
from tabscribe.decoding.grounded import GroundedStepper
from tabscribe.decoding.prose import Draft, compose, item_pieces
from tabscribe.decoding.search import Constraint, Hypothesis, SearchConfig, beam_search, sample
from tabscribe.generators.base import Generator, WriteOptions, named_fields
from tabscribe.generators.engines import load_passes
from tabscribe.generators.verify import Verifier, with_variants
from tabscribe.grounding.schema import Schema
from tabscribe.models.folder import ModelFolder
from tabscribe.models.graphs import Array, Passes
from tabscribe.models.grounded_codec import (
    Form,
    Pointer,
    after_article,
    can_spell,
    cell_features,
    from_symbols,
    is_stop,
)
from tabscribe.models.sizes import GroundedConfig
from tabscribe.models.vocabulary import PAD, START, UNKNOWN, Vocabulary
from tabscribe.result import Result
from tabscribe.settings import override
from tabscribe.table import Record, Table

if TYPE_CHECKING:
    from tabscribe.models.grounded import GroundedNetwork

_SAMPLES = 16  # drawn for a table when the beam holds too few texts that pass
_BEAMS_AT_ONCE = 192  # their keys and values then stay in the processor's cache
_FEWEST_A_CORE = 6
_REMEMBERED_SEARCHES = 4000


@dataclass(frozen=True, kw_only=True)
class Usage:
    """How the training texts use their cells."""

    english: bool = True
    ends_with_stop: bool = True  # nearly all texts do, so all must
    repeated: tuple[str, ...] = ()  # fields that a text may well say twice
    worded: tuple[str, ...] = ()  # the value features that were seen put in other words
    own_words: tuple[tuple[str, ...], ...] = ()  # a field, then words that no text without it has: "costs", "rated"
    lead_ins: tuple[tuple[str, ...], ...] = ()  # a field of figures, then the only words that may stand before it
    modifiers: tuple[str, ...] = ()  # words and fields that need a noun after them: not "is a cheap."


class Slot(NamedTuple):
    """All that the search knows of a cell."""

    features: tuple[int, ...]
    forms: tuple[bool, ...]  # for each `Form`, whether it may be said so
    most: int  # times that it may be said


Plan = tuple[Slot, ...]


class GroundedGenerator(Generator):
    batch_size = 2048
    options = frozenset({"beam_size", "variants", "require", "exclude"})

    def __init__(
        self, schema: Schema, features: Vocabulary, words: Vocabulary, search: SearchConfig, usage: Usage, run: Passes
    ) -> None:
        self.schema, self.features, self.words = schema, features, words
        self.search, self.usage, self.run = search, usage, run
        self.verifier = Verifier(schema)
        self._word_pieces = [item_pieces(word) for word in words.strings]
        self._own_words, lead_ins = self._words_by_field(usage.own_words), self._words_by_field(usage.lead_ins)
        self._needs_field = self._own_words.any(axis=0)
        self._may_lead_in = lead_ins | ~lead_ins.any(axis=1, keepdims=True)
        self._at_stop = EndAfter(words.ids(word for word in words.entries if is_stop(word)))
        stray_capitals = (word for word in words.entries if word.istitle() and word.lower() in words)  # "food It is"
        self._never = [PAD, UNKNOWN, START, *words.ids(stray_capitals if usage.english else ())]
        self._slots: dict[tuple[str, ...], Slot] = {}
        self._searches: dict[tuple[int, Plan], list[Hypothesis]] = {}

    @classmethod
    def from_folder(cls, folder: ModelFolder, run: Passes) -> Self:
        config = folder.config
        search, usage = override(SearchConfig(), config["search"]), override(Usage(), config["usage"])
        return cls(folder.schema, Vocabulary(config["features"]), Vocabulary(config["words"]), search, usage, run)

    def to_config(self) -> dict[str, object]:
        settings = {"search": dataclasses.asdict(self.search), "usage": dataclasses.asdict(self.usage)}
        return settings | {"features": self.features.entries, "words": self.words.entries}

    def write(self, tables: Sequence[Table], options: WriteOptions) -> list[Result]:
        required, excluded = named_fields(options.require, self.schema), named_fields(options.exclude, self.schema)
        cells = self.choose_cells(tables, required, excluded)
        plans = [tuple(map(self.slot, chosen)) for chosen in cells]
        tables = [Table(tuple(c for c in t if c.field not in excluded)) for t in tables] if excluded else tables
        found = self.find(plans, options.beam_size or self.search.beam_size)
        passed = [self.verifier.passing(self._fluent(found[i], cells[i]), table, 1) for i, table in enumerate(tables)]
        short = [i for i, plan in enumerate(plans) if plan and len(passed[i]) < options.variants]
        sampled = self.sample([plans[i] for i in short], _SAMPLES * options.variants)
        for i, samples in zip(short, sampled, strict=True):
            found[i] = samples + found[i]
            passed[i] = self.verifier.passing(self._fluent(found[i], cells[i]), tables[i], options.variants, passed[i])
        return [
            with_variants(passed[i]) if passed[i] else self.verifier.salvage(self.drafts(found[i], cells[i]), table)
            for i, table in enumerate(tables)
        ]

    def known_cells(self, table: Table) -> list[Record]:
        """In an order that the table's own does not affect."""
        return sorted(cell for cell in table if f"field:{cell.field}" in self.features)

    def choose_cells(self, tables: Sequence[Table], required: set[str], excluded: set[str]) -> list[list[Record]]:
        required = required | {name for name, spec in self.schema.fields.items() if spec.required}
        known = [self.known_cells(table) for table in tables]
        undecided = [i for i, cells in enumerate(known) if any(cell.field not in required for cell in cells)]
        for batch in _batches(undecided, 1):
            _, selection = self.run("read", _array([tuple(map(self.slot, known[i])) for i in batch], 0))
            for i, logits in zip(batch, selection.tolist(), strict=True):
                rated = list(zip(known[i], logits, strict=False))
                bar = min(0, max(logit for _, logit in rated))  # a text needs at least one cell
                known[i] = [cell for cell, logit in rated if logit >= bar or cell.field in required]
        return [[c for c in cells if c.field not in excluded and any(self.slot(c).forms)] for cells in known]

    def slot(self, cell: Record) -> Slot:
        field, value, kind, shape = cell_features(cell, self.schema)
        key = field, value if value in self.features else "", kind, shape
        if key not in self._slots:
            forms = kind != "kind:flag", self.usage.english and can_spell(cell.value), key[1] in self.usage.worded
            self._slots[key] = Slot(tuple(self.features.ids(key)), forms, 1 + (cell.field in self.usage.repeated))
        return self._slots[key]

    def drafts(self, hypotheses: Sequence[Hypothesis], cells: Sequence[Record]) -> Iterator[Draft]:
        return (self.draft(hypothesis, cells) for hypothesis in hypotheses if hypothesis.is_complete)

    def _fluent(self, hypotheses: Sequence[Hypothesis], cells: Sequence[Record]) -> Iterator[Draft]:
        for hypothesis in hypotheses:
            uses = after_article(from_symbols(hypothesis.symbols, cells, self.words))
            if hypothesis.is_complete and not any(ends and name in self.usage.modifiers for name, ends in uses):
                yield self.draft(hypothesis, cells)

    def draft(self, hypothesis: Hypothesis, cells: Sequence[Record]) -> Draft:
        pieces = []
        for symbol, item in zip(hypothesis.symbols, from_symbols(hypothesis.symbols, cells, self.words), strict=True):
            if isinstance(item, Pointer):
                pieces += item_pieces(item, self.schema.fields[item.cell.field].kind, self.usage.english)
            else:
                pieces += self._word_pieces[symbol]
        return compose(pieces, self.usage.english)

    def find(self, plans: Sequence[Plan], beams: int) -> list[list[Hypothesis]]:
        """The beam's texts for each plan, best first. They are remembered, and do not follow further training."""
        if len(self._searches) > _REMEMBERED_SEARCHES:
            self._searches.clear()
        new = sorted(
            {plan for plan in plans if plan and (beams, plan) not in self._searches}, key=lambda p: (len(p), p)
        )
        config = dataclasses.replace(self.search, beam_size=beams)

        def search(batch: Sequence[Plan]) -> list[list[Hypothesis]]:
            stepper, constraints = self._begin(batch, beams)
            return beam_search(stepper, len(batch), config, constraints)

        found = chain.from_iterable(cores.side_by_side(search, _batches(new, beams)))
        self._searches.update(((beams, plan), texts) for plan, texts in zip(new, found, strict=True))
        return [self._searches[beams, plan] if plan else [] for plan in plans]

    def sample(self, plans: Sequence[Plan], n: int, seed: int = 0) -> list[list[Hypothesis]]:
        """Up to `n` texts drawn for each plan, the likeliest first."""
        config = dataclasses.replace(self.search, beam_size=n)
        drawn = []
        for number, batch in enumerate(_batches(plans, n)):
            stepper, constraints = self._begin(batch, n)
            drawn += sample(stepper, len(batch), config, constraints, seed=seed * (number + 1))
        return drawn

    def _begin(self, plans: Sequence[Plan], beams: int) -> tuple[GroundedStepper, list[Constraint]]:
        features, forms, most = (_array(plans, part) for part in range(3))
        fields = features[..., 0]
        is_cell = fields != PAD
        is_unfounded = np.where(self._own_words[fields].any(axis=1), False, self._needs_field)
        is_unfounded[:, self._never] = True
        constraints = [
            ForbidPerTable(np.concatenate([is_unfounded, forms.reshape(len(plans), -1) == 0], axis=1)),
            Coverage(is_cell, most, len(self.words), len(Form), beams),
        ]
        if self.usage.ends_with_stop:
            constraints.append(self._at_stop)
        if self.usage.lead_ins:
            constraints.append(OnlyAfter(self._may_lead_in[fields], len(Form)))
        memory, _ = self.run("read", features)
        return GroundedStepper(self.run, memory, is_cell, beams), constraints

    def _words_by_field(self, listing: Sequence[Sequence[str]]) -> Array:
        marks = np.zeros((len(self.features), len(self.words)), dtype=bool)
        for field, *words in listing:
            marks[self.features.id(f"field:{field}"), self.words.ids(words)] = True
        return marks


def _array(plans: Sequence[Plan], part: int) -> Array:
    """One part of every slot, padded with zeros."""
    padding, width = Slot((PAD,) * 4, (False,) * len(Form), 0), max(map(len, plans))
    return np.array([[slot[part] for slot in plan + (padding,) * (width - len(plan))] for plan in plans], np.int64)


def _batches[T](tables: Sequence[T], beams: int) -> list[Sequence[T]]:
    share = max(_FEWEST_A_CORE, math.ceil(len(tables) / cores.count()))
    size = max(1, min(_BEAMS_AT_ONCE // beams, share))
    return list(batched(tables, size, strict=False))


def restore_network(folder: ModelFolder) -> GroundedNetwork:
    from tabscribe.models.grounded import GroundedNetwork

    sizes = (len(Vocabulary(folder.config[name])) for name in ("features", "words"))
    network = GroundedNetwork(override(GroundedConfig(), folder.config["network"]), *sizes)
    network.load_state_dict(folder.weights())
    return network


def load(folder: ModelFolder, device: str) -> GroundedGenerator:
    return GroundedGenerator.from_folder(folder, load_passes(folder, device, restore_network))
