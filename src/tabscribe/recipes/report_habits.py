"""What can be counted from example reports: the ranges of values and the frames of sentences."""

import dataclasses
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from tabscribe.decoding.prose import is_english
from tabscribe.grounding.schema import Schema
from tabscribe.grounding.trim import is_naming
from tabscribe.models.grounded_codec import Form, Pointer
from tabscribe.models.report import Frame, Habits, KindHabits, Part
from tabscribe.models.report_codec import Style, describe, wording_key
from tabscribe.models.report_layout import as_number
from tabscribe.recipes.report_lessons import Lesson, Reading
from tabscribe.table import Record

_SAMPLE = 500  # tables, for the ranges of values
_RANGES = 8
_MAX_CATEGORIES = 8  # values of a field that the networks tell apart
_CLAIMED = 0.02  # of a kind's sentences rest on a field that is part of its context


def count_habits(readings: Sequence[Reading], lessons: Sequence[Lesson], schema: Schema) -> Habits:
    """All but the conditions of words, which are counted over briefs and so need the rest."""
    said = [cell for lesson in lessons for cell in lesson.statement.cells]
    categories = _categories([cell for reading in readings[:_SAMPLE] for cell in reading.layout.table], schema)
    pointers = [item for lesson in lessons for item in lesson.items if isinstance(item, Pointer)]
    categories |= _worded_fields(pointers)
    by_kind = defaultdict(list)
    for lesson in lessons:
        by_kind[lesson.kind].append(lesson)
    kinds = {kind: _kind_habits(kind, own, readings, categories) for kind, own in sorted(by_kind.items())}
    fields = {name for kind in kinds.values() for frame in kind.frames for _, name in frame.parts}
    context = {name for kind in kinds.values() for name in kind.context}
    everywhere = columns(readings)
    stated = _numbers(said)
    sample = lessons[:: 1 + len(lessons) // (10 * _SAMPLE)]
    spoken_of = _numbers(
        c for one in sample for row in one.statement.cast.values() for c in one.layout.cells[row].values()
    )
    shares = np.linspace(0, 1, _RANGES + 1)[1:-1]
    habits = Habits(
        english=is_english(reading.text for reading in readings[:_SAMPLE]),
        length=round(statistics.median(len(reading.text.split()) for reading in readings)),
        words_per_cell=sum(lesson.n_words for lesson in lessons) / len(said),
        fields=sorted(fields),
        levels={
            name: sorted({*_quantiles(values, shares), *_quantiles(stated.get(name, values), shares)})
            for name, values in everywhere.items()
            if name in fields | context
        },
        sizes={name: _quantiles(values, (0.2, 0.4, 0.6, 0.8)) for name, values in spoken_of.items()},
        derived={
            rule.field: [name for name in rule.of if name in schema.fields]
            for rule in schema.derived
            if rule.op in ("percent", "gap") and schema.fields.keys() & rule.of
        },
        categories=categories,
        copied=(),
        worded=(),
        kinds=kinds,
    )
    copied = sorted({pointer.cell.field for pointer in pointers if pointer.form != Form.WORDED})
    worded = Counter(wording_key(describe(p.cell, habits)) for p in pointers if p.form == Form.WORDED)
    return dataclasses.replace(
        habits, copied=copied, worded=sorted(key for key, count in worded.items() if key and count > 2)
    )


def columns(readings: Sequence[Reading]) -> dict[str, list[float]]:
    """Each field's numbers, in order."""
    numbers = _numbers(cell for reading in readings[:_SAMPLE] for cell in reading.layout.table)
    return {name: sorted(values) for name, values in numbers.items()}


def _numbers(cells: Iterable[Record]) -> dict[str, list[float]]:
    numbers = defaultdict(list)
    for cell in cells:
        if (number := as_number(cell.value)) is not None:
            numbers[cell.field].append(number)
    return numbers


def _quantiles(values: Sequence[float], shares: Iterable[float]) -> list[float]:
    return [float(bound) for bound in np.quantile(values, list(shares), method="lower")]


def _categories(cells: Iterable[Record], schema: Schema) -> dict[str, list[str]]:
    values = defaultdict(set)
    for cell in cells:
        if (spec := schema.fields.get(cell.field)) and spec.kind in ("category", "flag"):
            values[cell.field].add(cell.value)
    groups = {spec.by for spec in schema.rows.values()}
    return {name: sorted(seen) for name, seen in values.items() if len(seen) <= _MAX_CATEGORIES and name not in groups}


def _worded_fields(pointers: Sequence[Pointer]) -> dict[str, list[str]]:
    """Fields that texts mostly put in words, as a place is "third". The network must see which value it is."""
    counts = Counter(pointer.cell.field for pointer in pointers)
    values = defaultdict(list)
    for cell in (pointer.cell for pointer in pointers if pointer.form == Form.WORDED):
        values[cell.field].append(cell.value)
    return {name: sorted(set(seen)) for name, seen in values.items() if len(seen) > 0.8 * counts[name]}


def _kind_habits(
    kind: str, lessons: Sequence[Lesson], readings: Sequence[Reading], categories: Mapping[str, Sequence[str]]
) -> KindHabits:
    measure, more_is_better = _measure(kind, readings)
    claimed = Counter(
        cell.field for lesson in lessons for cell in set(lesson.claimed) if lesson.layout.kind_of(cell.entity) == kind
    )
    own = {name for lesson in lessons[:_SAMPLE] for name in lesson.layout.cells[lesson.statement.subject]}
    context = {measure, *categories, *(name for name, count in claimed.items() if count > _CLAIMED * len(lessons))}
    return KindHabits(
        frames=_frames(lessons),
        measure=measure,
        more_is_better=more_is_better,
        context=sorted(context & own) if kind != "table" else (),
        uses_surnames=_uses_surnames(kind, readings[:_SAMPLE]),
    )


def _measure(kind: str, readings: Sequence[Reading]) -> tuple[str, bool]:
    """The number that texts most often give of such rows, and whether they tell of the highest before the lowest."""
    counts: Counter[str] = Counter()
    lead: Counter[str] = Counter()
    for reading in readings[:_SAMPLE]:
        first: dict[str, int] = {}
        for cell, _ in sorted(reading.stated.items(), key=lambda item: item[1]):
            if reading.layout.kind_of(cell.entity) == kind and (standing := reading.layout.standing(cell, "table")):
                counts[cell.field] += 1
                first.setdefault(cell.field, (not standing.above) - (not standing.below))
        lead.update(first)
    usual = [name for name, count in counts.items() if count > 0.7 * max(counts.values())]
    measure = max(usual, key=lambda name: abs(lead[name]), default="")
    return measure, lead[measure] >= 0


def _uses_surnames(kind: str, readings: Sequence[Reading]) -> bool:
    short = [
        reading.text[mention.start : mention.end] == reading.layout.surname(cell.entity)
        for reading in readings
        for mention in reading.mentions
        if (cell := mention.record) and is_naming(mention) and reading.layout.kind_of(cell.entity) == kind
        if len(reading.layout.names(cell.entity)) == 1
    ]
    return sum(short) > 0.03 * len(short)


def _frames(lessons: Sequence[Lesson]) -> list[Frame]:
    by_parts: dict[tuple[Part, ...], list[Lesson]] = defaultdict(list)
    for lesson in lessons:
        by_parts[lesson.statement.parts].append(lesson)
    frames = []
    for parts, alike in sorted(by_parts.items()):
        if len(alike) >= min(5, 1 + len(lessons) // 100):
            places = Counter(lesson.statement.place for lesson in alike)
            full = sorted(lesson.n_words for lesson in alike)[len(alike) * 2 // 3]
            frames.append(Frame(parts, places["opening"], places["group"] + places["new"], places["again"], full))
    return frames


def styles(lessons: Sequence[Lesson]) -> list[Style]:
    """How long each sentence is beside the others on the same cells, or failing those on as many cells."""
    lengths = defaultdict(list)
    keys = [(lesson.statement.parts, (lesson.kind, len(lesson.statement.cells))) for lesson in lessons]
    for lesson, both in zip(lessons, keys, strict=True):
        for key in both:
            lengths[key].append(len(lesson.items))
    bounds = {key: _quantiles(values, (0.35, 0.65)) for key, values in lengths.items()}
    found: list[Style] = []
    for lesson, (parts, size) in zip(lessons, keys, strict=True):
        low, high = bounds[parts if len(lengths[parts]) >= 10 else size]
        found.append("full" if len(lesson.items) >= high else "plain" if len(lesson.items) >= low else "terse")
    return found
