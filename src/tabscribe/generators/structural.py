"""Writing with the structural model: the paper's beam search, with each copied word traced to its cell."""

import dataclasses
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import Any

import torch

from tabscribe.decoding.constraints import Forbid, MinLength
from tabscribe.decoding.search import SearchConfig, beam_search
from tabscribe.decoding.tensors import TensorStepper
from tabscribe.generators.base import Generator, WriteOptions
from tabscribe.generators.structural_batches import Cell, InputLimits, arrange, pad
from tabscribe.generators.structural_words import join
from tabscribe.grounding.check import Checker
from tabscribe.grounding.schema import Schema
from tabscribe.marks import Span
from tabscribe.models.folder import ModelFolder, ModelParts
from tabscribe.models.hardware import choose_device
from tabscribe.models.structural import Model, build
from tabscribe.models.structural_encoder import StructuralConfig, Tables
from tabscribe.models.vocabulary import PAD, START, UNKNOWN, Vocabulary
from tabscribe.result import Result
from tabscribe.settings import override
from tabscribe.table import Table

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Blueprint:
    """All of a model but its weights and its schema."""

    config: StructuralConfig
    limits: InputLimits
    search: SearchConfig
    fields: Vocabulary
    words: Vocabulary
    is_tokenised: bool  # whether cells come as a corpus's tokens ("-lrb-"), to be read as prose

    def to_dict(self) -> dict[str, Any]:
        settings = {name: dataclasses.asdict(getattr(self, name)) for name in ("config", "limits", "search")}
        return settings | {
            "is_tokenised": self.is_tokenised,
            "fields": self.fields.entries,
            "words": self.words.entries,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Blueprint:
        return cls(
            config=override(StructuralConfig(), data["config"]),
            limits=override(InputLimits(), data["limits"]),
            search=override(SearchConfig(), data["search"]),
            fields=Vocabulary(data["fields"]),
            words=Vocabulary(data["words"]),
            is_tokenised=data["is_tokenised"],
        )


class StructuralGenerator(Generator):
    batch_size = 128
    options = frozenset({"beam_size"})

    def __init__(self, blueprint: Blueprint, schema: Schema) -> None:
        self.blueprint = blueprint
        self.model: Model = build(blueprint.config, len(blueprint.fields), len(blueprint.words)).eval()
        self.checker = Checker(schema)

    @property
    def device(self) -> torch.device:
        return self.model.output.weight.device

    def parts(self) -> ModelParts:
        config, weights = self.blueprint.to_dict(), self.model.state_dict()
        return ModelParts(architecture="structural", config=config, weights=weights, schema=self.checker.schema)

    def write(self, tables: Sequence[Table], options: WriteOptions) -> list[Result]:
        limits = self.blueprint.limits
        if n_cut := sum(map(limits.cuts, tables)):
            message = "The model reads %d words of a cell and %d of a table, and so only part of %d of these tables."
            log.warning(message, limits.cell_words, limits.table_words, n_cut)
        return [self._checked(draft) for draft in self.drafts(tables, options.beam_size)]

    def drafts(self, tables: Sequence[Table], beam_size: int | None = None) -> Iterator[Result]:
        """Unchecked results, whose spans are the copied words. An empty table has an empty text."""
        search = replace(self.blueprint.search, beam_size=beam_size or self.blueprint.search.beam_size)
        for batch in batched(tables, self.batch_size, strict=False):
            cells = [self.cells(table) for table in batch]
            texts = iter(self._search([*filter(None, cells)], search) if any(cells) else ())
            for table, own in zip(batch, cells, strict=True):
                yield self._spell(next(texts) if own else [], own, table)

    def cells(self, table: Table) -> list[Cell]:
        return self.blueprint.limits.cells(table, self.blueprint.is_tokenised)

    def tensors(self, tables: Sequence[Sequence[Cell]]) -> Tables:
        arranged = arrange(pad(tables, self.blueprint.fields, self.blueprint.words))
        return Tables(*(part.to(self.device) for part in arranged))

    @torch.inference_mode()
    def _search(self, tables: Sequence[Sequence[Cell]], search: SearchConfig) -> list[list[int]]:
        stepper = TensorStepper(self.model.start(self.tensors(tables), search.beam_size), self.device, stays=True)
        rules = [Forbid([PAD, UNKNOWN, START]), MinLength(1)]
        found = beam_search(stepper, len(tables), search, rules)
        return [texts[0].symbols if texts else [] for texts in found]

    def _spell(self, symbols: Sequence[int], cells: Sequence[Cell], table: Table) -> Result:
        vocabulary = self.blueprint.words.strings
        sources = dict(enumerate(((word, cell.record) for cell in cells for word in cell.words), len(vocabulary)))
        text, offsets = join([sources[symbol][0] if symbol in sources else vocabulary[symbol] for symbol in symbols])
        spans: list[Span] = []
        for previous, symbol, (start, end) in zip([START, *symbols], symbols, offsets, strict=False):
            if symbol in sources:
                record = sources[symbol][1]
                if previous == symbol - 1 and previous in sources and sources[previous][1] is record:
                    start = spans.pop().start
                spans.append(Span(start, end, record.entity, record.field, record.value))
        # "Ada Quill (" may come from "Ada Quill (poet)", but that bracket opens something else.
        trimmed = (replace(span, end=span.start + len(text[span.start : span.end].rstrip(" (["))) for span in spans)
        return Result(text, tuple(span for span in trimmed if span.end > span.start), table=table)

    def _checked(self, draft: Result) -> Result:
        """Add the checker's findings, and its spans for what the model said in words of its own.

        Where the checker sees a longer phrase from the cell that a word was copied from, the phrase is the span.
        """
        checked = self.checker.check(draft.text, draft.table)
        copied_from = {at: span for span in draft.spans for at in range(span.start, span.end)}

        def agrees(span: Span) -> bool:
            copies = {copied_from[at] for at in range(span.start, span.end) if at in copied_from}
            return all(replace(c, start=min(c.start, span.start), end=max(c.end, span.end)) == span for c in copies)

        spans = list(filter(agrees, checked.spans))
        covered = {at for span in spans for at in range(span.start, span.end)}
        spans += [span for span in draft.spans if span.start not in covered]
        return replace(checked, spans=tuple(sorted(spans, key=lambda span: span.start)))


def load(folder: ModelFolder, device: str) -> StructuralGenerator:
    generator = StructuralGenerator(Blueprint.from_dict(folder.config), folder.schema)
    generator.model.load_state_dict(folder.weights())
    generator.model.to(choose_device(device))
    return generator
