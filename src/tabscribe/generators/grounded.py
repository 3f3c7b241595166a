"""Writing about one row with the grounded network.

A plan comes first: the required cells, and those that the selection head expects a text to mention. The decoder sees
only these, and cannot end before it has pointed at each. It never sees a name or a number, so rows that differ only
in those share one search.
"""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor

from tabscribe.decoding.constraints import Coverage, EndAfter, ForbidPerTable, OnlyAfter
from tabscribe.decoding.prose import Draft, compose, item_pieces
from tabscribe.decoding.search import Constraint, Hypothesis, SearchConfig, beam_search, sample
from tabscribe.generators.base import WriteOptions, named_fields
from tabscribe.generators.verify import Verifier, with_variants
from tabscribe.grounding.schema import Schema
from tabscribe.models.folder import ModelFolder, ModelParts
from tabscribe.models.grounded import Form, GroundedNetwork, GroundedStepper, NetworkConfig
from tabscribe.models.grounded_codec import Item, Pointer, can_spell, cell_features, is_stop
from tabscribe.models.vocabulary import PAD, START, UNKNOWN, Vocabulary
from tabscribe.result import Result
from tabscribe.settings import override
from tabscribe.table import Record, Table

_FORMS = tuple(Form)
_SAMPLES = 16  # drawn for a table when the beam holds too few texts that pass
_BEAMS_AT_ONCE = 1024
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


class Slot(NamedTuple):
    """All that the search knows of a cell."""

    features: tuple[int, ...]
    forms: tuple[bool, ...]  # for each `Form`, whether it may be said so
    most: int  # times that it may be said


Plan = tuple[Slot, ...]


class GroundedGenerator:
    batch_size = 2048
    options = frozenset({"beam_size", "variants", "require", "exclude"})

    def __init__(
        self,
        schema: Schema,
        features: Vocabulary,
        words: Vocabulary,
        sizes: NetworkConfig,
        search: SearchConfig,
        usage: Usage,
    ) -> None:
        self.schema, self.features, self.words = schema, features, words
        self.sizes, self.search, self.usage = sizes, search, usage
        self.network = GroundedNetwork(sizes, len(features), len(words))
        self.verifier = Verifier(schema)
        self._word_pieces = [item_pieces(word) for word in words.strings]
        self._own_words, self._lead_ins = self._words_by_field(usage.own_words), self._words_by_field(usage.lead_ins)
        self._stops = words.ids(word for word in words.entries if is_stop(word))
        stray_capitals = (word for word in words.entries if word.istitle() and word.lower() in words)  # "food It is"
        self._never = [PAD, UNKNOWN, START, *words.ids(stray_capitals if usage.english else ())]
        self._slots: dict[tuple[str, ...], Slot] = {}
        self._searches: dict[tuple[int, Plan], list[Hypothesis]] = {}

    @classmethod
    def from_config(cls, config: Mapping[str, Any], schema: Schema) -> Self:
        vocabularies = Vocabulary(config["features"]), Vocabulary(config["words"])
        sizes, search = override(NetworkConfig(), config["network"]), override(SearchConfig(), config["search"])
        return cls(schema, *vocabularies, sizes, search, override(Usage(), config["usage"]))

    def parts(self) -> ModelParts:
        settings: dict[str, Any] = {"network": self.sizes, "search": self.search, "usage": self.usage}
        config = {name: dataclasses.asdict(part) for name, part in settings.items()}
        vocabularies = {"features": self.features.entries, "words": self.words.entries}
        weights = self.network.state_dict()
        return ModelParts(architecture="grounded", config=config | vocabularies, weights=weights, schema=self.schema)

    def write(self, tables: Sequence[Table], options: WriteOptions) -> list[Result]:
        required, excluded = named_fields(options.require, self.schema), named_fields(options.exclude, self.schema)
        cells = self.choose_cells(tables, required, excluded)
        plans = [tuple(map(self.slot, chosen)) for chosen in cells]
        tables = [Table(tuple(c for c in t if c.field not in excluded)) for t in tables] if excluded else tables
        found = self.find(plans, options.beam_size or self.search.beam_size)
        passed = [self.verifier.passing(self.drafts(found[i], cells[i]), table, 1) for i, table in enumerate(tables)]
        short = [i for i, plan in enumerate(plans) if plan and len(passed[i]) < options.variants]
        sampled = self.sample([plans[i] for i in short], _SAMPLES * options.variants)
        for i, samples in zip(short, sampled, strict=True):
            found[i] = samples + found[i]
            passed[i] = self.verifier.passing(self.drafts(found[i], cells[i]), tables[i], options.variants, passed[i])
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
        if undecided:
            with torch.inference_mode():
                memory, _ = self.network.encode(self._tensor([tuple(map(self.slot, known[i])) for i in undecided], 0))
                for i, logits in zip(undecided, self.network.select(memory).tolist(), strict=True):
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

    def draft(self, hypothesis: Hypothesis, cells: Sequence[Record]) -> Draft:
        pieces = []
        for symbol, item in zip(hypothesis.symbols, self.items(hypothesis.symbols, cells), strict=True):
            if isinstance(item, Pointer):
                pieces += item_pieces(item, self.schema.fields[item.cell.field].kind, self.usage.english)
            else:
                pieces += self._word_pieces[symbol]
        return compose(pieces, self.usage.english)

    def items(self, symbols: Sequence[int], cells: Sequence[Record]) -> list[Item]:
        words = self.words.strings
        pointers = ((symbol, *divmod(symbol - len(words), len(_FORMS))) for symbol in symbols)
        return [words[symbol] if cell < 0 else Pointer(cells[cell], _FORMS[form]) for symbol, cell, form in pointers]

    def symbols(self, items: Sequence[Item], cells: Sequence[Record]) -> list[int]:
        pointer, word = self.network.pointer, self.words.id
        return [pointer(cells.index(i.cell), i.form) if isinstance(i, Pointer) else word(i) for i in items]

    def find(self, plans: Sequence[Plan], beams: int) -> list[list[Hypothesis]]:
        """The beam's texts for each plan, best first. They are remembered, and do not follow further training."""
        if len(self._searches) > _REMEMBERED_SEARCHES:
            self._searches.clear()
        new = sorted(
            {plan for plan in plans if plan and (beams, plan) not in self._searches}, key=lambda p: (len(p), p)
        )
        config = dataclasses.replace(self.search, beam_size=beams)
        for batch in _batches(new, beams):
            stepper, constraints = self._begin(batch, beams)
            found = beam_search(stepper, len(batch), config, constraints, device=self.device)
            self._searches.update(((beams, plan), texts) for plan, texts in zip(batch, found, strict=True))
        return [self._searches[beams, plan] if plan else [] for plan in plans]

    def sample(self, plans: Sequence[Plan], n: int, seed: int = 0) -> list[list[Hypothesis]]:
        """Up to `n` texts drawn for each plan, the likeliest first."""
        config = dataclasses.replace(self.search, beam_size=n)
        drawn = []
        for number, batch in enumerate(_batches(plans, n)):
            stepper, constraints = self._begin(batch, n)
            drawn += sample(stepper, len(batch), config, constraints, seed=seed * (number + 1), device=self.device)
        return drawn

    @torch.inference_mode()
    def _begin(self, plans: Sequence[Plan], beams: int) -> tuple[GroundedStepper, list[Constraint]]:
        features, first = self._tensor(plans, 0), self.network.n_words
        fields = features[..., 0]
        memory, is_cell = self.network.encode(features)
        constraints = [
            ForbidPerTable(torch.cat([self._unfounded_words(fields), self._tensor(plans, 1).flatten(1) == 0], dim=1)),
            Coverage(is_cell.long(), self._tensor(plans, 2), first, len(Form), beams),
        ]
        if self.usage.ends_with_stop:
            constraints.append(EndAfter(self._stops, self.device))
        if self.usage.lead_ins:
            allowed = self._lead_ins | ~self._lead_ins.any(dim=1, keepdim=True)
            constraints.append(OnlyAfter(allowed.to(self.device)[fields], len(Form)))
        return GroundedStepper(self.network, memory, is_cell, beams), constraints

    def _unfounded_words(self, fields: Tensor) -> Tensor:
        """(batch, words): True for what is never written, and for the words of fields that a plan lacks."""
        own = self._own_words.to(self.device)
        is_unfounded = own.any(dim=0) & ~own[fields].any(dim=1)
        is_unfounded[:, self._never] = True
        return is_unfounded

    def _words_by_field(self, listing: Sequence[Sequence[str]]) -> Tensor:
        marks = torch.zeros(len(self.features), len(self.words), dtype=torch.bool)
        for field, *words in listing:
            marks[self.features.id(f"field:{field}"), self.words.ids(words)] = True
        return marks

    def _tensor(self, plans: Sequence[Plan], part: int) -> Tensor:
        """One part of every slot, padded with zeros."""
        padding = Slot((PAD,) * 4, (False,) * len(Form), 0)
        width = max(map(len, plans))
        rows = [[slot[part] for slot in plan + (padding,) * (width - len(plan))] for plan in plans]
        return torch.tensor(rows, dtype=torch.long, device=self.device)

    @property
    def device(self) -> torch.device:
        return self.network.positions.device


def _batches(plans: Sequence[Plan], beams: int) -> list[Sequence[Plan]]:
    size = max(1, _BEAMS_AT_ONCE // beams)
    return [plans[start : start + size] for start in range(0, len(plans), size)]


def load(folder: ModelFolder, device: torch.device) -> GroundedGenerator:
    generator = GroundedGenerator.from_config(folder.config, folder.schema)
    generator.network.load_state_dict(folder.weights())
    generator.network.to(device).eval()
    return generator
