"""Turning examples into lessons: texts that say only what their cells hold, paired with just the cells that they say.

People's texts and tables disagree. Where a text names another known value, the table is corrected to it. What is
still unsupported is cut from the text. A network that learns from the rest has never seen a value left out or made up.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from tabscribe.generators.grounded import GroundedGenerator
from tabscribe.grounding.align import Aligner, Mention
from tabscribe.grounding.guard_words import Aligned
from tabscribe.grounding.passage import Words, words_of
from tabscribe.grounding.schema import Schema
from tabscribe.grounding.trim import trim
from tabscribe.models.grounded_codec import MAX_SYMBOLS, Form, Item, Pointer, to_items, to_symbols
from tabscribe.models.vocabulary import END, PAD, UNKNOWN
from tabscribe.table import Example, Record, Table
from tabscribe.training.batches import Batch, Dataset, Indices, Ragged
from tabscribe.values import parse_flag

_TELLING_RATIO = 0.4  # a telling word occurs without its field less than this share of what chance would give
_MIN_EXPECTED = 5  # such occurrences by chance, for their absence to mean something
_NEARLY_ALL = 0.98
_THINNED_SHARE, _MOST_THINNED = 0.15, 150  # of the texts, for each field that is nearly always filled
_NAMELESS_STEP = 15


class Lesson(NamedTuple):
    table: Table
    items: list[Item]

    @property
    def pointers(self) -> list[Pointer]:
        return [item for item in self.items if isinstance(item, Pointer)]

    @property
    def fields(self) -> set[str]:
        return {item.cell.field for item in self.items if isinstance(item, Pointer)}


class Teacher:
    def __init__(self, schema: Schema) -> None:
        self.schema, self.aligner = schema, Aligner(schema)
        self._names = {field for field, spec in schema.fields.items() if spec.kind == "name" and spec.required}
        self._divisible = {field for field, spec in schema.fields.items() if spec.kind in ("name", "list")}
        self._known: dict[Words, list[Record]] = {}
        for field, spec in schema.fields.items():
            for value in spec.values if spec.kind == "category" else ():
                self._known.setdefault(words_of(value), []).append(Record("", field, value))

    def lessons(self, examples: Iterable[Example]) -> list[Lesson]:
        prepared = ((self.schema.prepare(example.table), example.texts) for example in examples)
        lessons = (self.lesson(" ".join(text.split()), table) for table, texts in prepared for text in texts)
        return _without_hidden_claims([lesson for lesson in lessons if lesson])

    def thinned(self, examples: Sequence[Example]) -> list[Lesson]:
        """For each field that the examples hardly ever leave empty, some lessons with it and its clause cut out."""
        step = max(round(1 / _THINNED_SHARE), len(examples) // _MOST_THINNED)
        filled = Counter(field for example in examples for field in self.schema.prepare(example.table).fields)
        usual = [field for field, count in sorted(filled.items()) if count > 0.9 * len(examples)]
        lessons = []
        for offset, field in enumerate(f for f in usual if f in self.schema.fields and f not in self._names):
            for example in examples[offset % step :: step]:
                table, text = self.schema.prepare(example.table), " ".join(example.texts[0].split())
                mentions = [
                    m._replace(verdict="unsupported") if m.record and m.record.field == field else m
                    for m in self._align(text, table)
                ]
                lesson = self.lesson(trim(text, mentions), Table(tuple(c for c in table if c.field != field)))
                if lesson and self._names & set(usual) <= lesson.fields:
                    lessons.append(lesson)
        return lessons

    def sample(self, examples: Sequence[Example], size: int = 500) -> list[Aligned]:
        """Some texts as they were given, with their mentions."""
        tables = [(example, self.schema.prepare(example.table)) for example in examples[:: 1 + len(examples) // size]]
        return [Aligned(table, e.texts[0], self.aligner.align(e.texts[0], table)) for e, table in tables]

    def lesson(self, text: str, table: Table) -> Lesson | None:
        mentions = self._align(text, table)
        if corrections := self._corrections(text, mentions):
            table = Table((*(cell for cell in table if cell.field not in corrections), *corrections.values()))
            mentions = self._align(text, table)
        if _has_faults(mentions):
            text = trim(text, mentions)
            mentions = self._align(text, table)
        lesson = Lesson(table, to_items(text, mentions))
        return lesson if lesson.pointers and not _has_faults(mentions) and len(lesson.items) < MAX_SYMBOLS else None

    def _align(self, text: str, table: Table) -> list[Mention]:
        """A pointer says a whole cell. It can stand for part of a name or a list, but not for "30" of "over £30"."""
        return [
            mention._replace(verdict="unsupported")
            if mention.form == "part" and mention.record and mention.record.field not in self._divisible
            else mention
            for mention in self.aligner.align(text, table)
        ]

    def _corrections(self, text: str, mentions: Sequence[Mention]) -> dict[str, Record]:
        agreed = {mention.record.field for mention in mentions if mention.record and mention.verdict == "supported"}
        corrections = {}
        for mention in (mention for mention in mentions if mention.verdict != "supported"):
            cell = mention.record
            if cell and (spec := self.schema.fields.get(cell.field)) and spec.kind == "flag":
                meant = [cell._replace(value=v) for v in spec.values if parse_flag(v) is (not parse_flag(cell.value))]
            else:
                meant = self._known.get(words_of(text[mention.start : mention.end]), [])
                meant = [known for known in meant if not cell or known.field == cell.field]
            if len(meant) == 1 and meant[0].field not in agreed:
                corrections[meant[0].field] = meant[0]
        return corrections


def _has_faults(mentions: Sequence[Mention]) -> bool:
    return any(mention.verdict != "supported" for mention in mentions)


def _without_hidden_claims(lessons: list[Lesson]) -> list[Lesson]:
    """Leave out the lessons that seem to speak of a field in words that the aligner does not know.

    A telling word gives such a lesson away. So does having no pointer to a field that nearly all others have.
    """
    telling = telling_words(lessons, _TELLING_RATIO)
    said = Counter(field for lesson in lessons for field in lesson.fields)
    usual = {field for field, count in said.items() if count > _NEARLY_ALL * len(lessons)}
    return [
        lesson
        for lesson in lessons
        if usual & set(lesson.table.fields) <= lesson.fields
        and all(telling[field].isdisjoint(lesson.items) for field in telling.keys() - lesson.fields)
    ]


def telling_words(lessons: Sequence[Lesson], ratio: float) -> dict[str, set[str]]:
    """For each field, the words such as "rated" that occur without it less than `ratio` times as often as by chance."""
    said = [lesson.fields for lesson in lessons]
    words = [{item for item in lesson.items if isinstance(item, str)} for lesson in lessons]
    counts = Counter(word for used in words for word in used)
    telling = {}
    for field in sorted(set().union(*said)):
        silent = [used for used, fields in zip(words, said, strict=True) if field not in fields]
        without, chance = Counter(word for used in silent for word in used), len(silent) / len(lessons)
        telling[field] = {word for word, n in counts.items() if _MIN_EXPECTED <= n * chance > without[word] / ratio}
    return telling


def nameless(lessons: Sequence[Lesson], schema: Schema) -> list[Lesson]:
    """Copies of some English lessons with "it" for the name that opens them, for rows whose name is empty."""
    copies = []
    for lesson in lessons[::_NAMELESS_STEP]:
        first, *rest = lesson.items
        is_name = isinstance(first, Pointer) and schema.fields[first.cell.field].kind == "name"
        if is_name and first not in rest and _goes_on_with_verb(rest):
            name = lesson.pointers[0].cell
            copies.append(Lesson(Table(tuple(cell for cell in lesson.table if cell != name)), ["it", *rest]))
    return copies


def _goes_on_with_verb(items: Sequence[Item]) -> bool:
    return any(isinstance(item, str) and item.isalpha() and item.endswith("s") for item in items[:1])


def encode(lessons: Iterable[Lesson], generator: GroundedGenerator, value_dropout: float = 0.0) -> Dataset:
    """Batches for both objectives: the whole table for the selection head, the said cells for the decoder.

    A value that its text only copies is hidden with probability `value_dropout`, which teaches the network to write
    around a value that it has never seen.
    """
    columns = {name: Ragged() for name in ("table", "is_said", "cells", "is_copied", "symbols")}
    for lesson in lessons:
        known = generator.known_cells(lesson.table)
        said = sorted({pointer.cell for pointer in lesson.pointers})
        if not set(said) <= set(known):
            continue
        worded = {pointer.cell for pointer in lesson.pointers if pointer.form == Form.WORDED}
        columns["table"].append(feature for cell in known for feature in generator.slot(cell).features)
        columns["is_said"].append(cell in said for cell in known)
        columns["cells"].append(feature for cell in said for feature in generator.slot(cell).features)
        columns["is_copied"].append(cell not in worded for cell in said)
        columns["symbols"].append([*to_symbols(lesson.items, said, generator.words), END])
    # A GPU replays one graph for each shape of batch, so there the shapes are few.
    cell_step, symbol_step = (8, 16) if torch.cuda.is_available() else (1, 1)

    def collate(indices: Indices) -> Batch:
        def features(name: str) -> Tensor:
            return columns[name].padded(indices, 4 * cell_step).view(len(indices), -1, 4)

        cells, is_copied = features("cells"), columns["is_copied"].padded(indices, cell_step, fill=0).bool()
        cells[..., 1].masked_fill_(is_copied & (torch.rand(is_copied.shape) < value_dropout), UNKNOWN)
        return {
            "table": features("table"),
            "is_said": columns["is_said"].padded(indices, cell_step, fill=0),
            "cells": cells,
            "symbols": columns["symbols"].padded(indices, symbol_step, fill=PAD),
        }

    return Dataset(columns["symbols"].lengths(), collate)
