"""Learning a schema from examples: each field's kind and values, and how often texts mention it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import mean

from tabscribe.grounding.align import Aligner
from tabscribe.grounding.cells import is_bare_number, list_items
from tabscribe.grounding.english import WEEKDAYS
from tabscribe.grounding.learn_cues import learn_cues
from tabscribe.grounding.learn_rows import learn_rows
from tabscribe.grounding.schema import FieldSpec, Kind, Schema
from tabscribe.grounding.specs import Derived
from tabscribe.table import Example, Table
from tabscribe.text import words
from tabscribe.values import parse_date, parse_flag, parse_number, split_amount

_MAX_VALUES = 200
_MAX_TEXTS = 3000  # enough to measure a rate to a percent or two
_MAX_CHARACTERS = 500_000
_MAX_CELLS = 300_000  # to derive cells for
_MOST = 0.9  # the share of cells that settles a kind, so that a stray "n/a" does not
_MIN_TICKS = 20  # cells of 0 and 1 that show a column to be yes/no, and not a count
_MAX_NAME_WORDS = 6
_REQUIRED_RATE = 0.5
_WEEKDAY_RATE = 0.25
_GERMAN = frozenset({"und", "ist", "ein", "eine", "mit", "der", "das", "für"})
_NOUN_RATE = 0.02

Pair = tuple[str, Table]


def learn_schema(examples: Iterable[Example], base: Schema | None = None) -> Schema:
    """Infer what `base`, a schema that the user wrote, leaves open."""
    examples = list(examples)
    given = base = base or Schema()
    if not (base.rows or base.derived or base.patterns or base.claims):
        base = _with_rows(base, [base.prepare(example.table) for example in examples])
    cells: dict[str, Counter[str]] = defaultdict(Counter)
    step = 1 + sum(len(example.table) for example in examples) // _MAX_CELLS if base.patterns else 1
    for example in examples[::step]:
        for record in base.prepare(example.table):
            cells[record.field][record.value] += 1
    pairs, fields = _sample(examples, base), dict(base.fields)
    row_names = {name for kind in base.rows.values() for name in (kind.by, *kind.names)}
    for name, values in cells.items():
        spec = fields.get(name, FieldSpec(kind="text"))
        if name not in given.fields:
            kind = "name" if name in row_names else _kind(name, values, pairs)
            spec = replace(spec, kind=kind, decimals=_decimals(values) if kind == "number" else None)
        is_open = spec.quoted and not spec.values and not (spec.row and spec.kind == "name")
        fields[name] = replace(spec, values=_known_values(spec.kind, values)) if is_open else spec
    schema = _with_weekdays(pairs, replace(base, fields=fields))
    pairs = _sample(examples, schema)
    return _measured(pairs, _with_nouns(pairs, learn_cues(pairs, schema)))


def _with_rows(base: Schema, tables: Sequence[Table]) -> Schema:
    """A new field is "text" until its cells have been sorted by kind of row and its kind can be learned."""
    kinds, columns = learn_rows(tables)
    fields, derived = dict(base.fields), []
    for name, (header, row) in columns.items():
        spec = replace(base.fields.get(header, FieldSpec(kind="text")), row=row)
        fields[name] = spec if name == header else replace(spec, headers=(header,), label=header)
    for kind, rows in kinds.items():
        if not rows.names[0]:  # a model can copy a row's name only from a cell
            name = f"name of {kind}"
            fields[name] = FieldSpec(kind="name", row=kind, label="name")
            kinds[kind] = replace(rows, names=(name, *rows.names[1:]))
            derived.append(Derived(field=name, op="name"))
    return replace(base, rows=kinds, fields=fields, derived=tuple(derived))


def _with_weekdays(pairs: Sequence[Pair], schema: Schema) -> Schema:
    """Where texts give a date as its weekday, that becomes a cell of its own, for a model to copy."""
    fields, derived = dict(schema.fields), list(schema.derived)
    dated = {name for name, spec in fields.items() if spec.kind == "date"} - {n for rule in derived for n in rule.of}
    for name in sorted(dated):
        days = [(parse_date(cell.value), text) for text, table in pairs for cell in table if cell.field == name]
        said = [WEEKDAYS[day.weekday()] in text.lower() for day, text in days if day]
        if said and mean(said) >= _WEEKDAY_RATE and (weekday := f"weekday of {name}") not in fields:
            fields[weekday] = FieldSpec(kind="category", row=fields[name].row)
            derived.append(Derived(field=weekday, op="weekday", of=(name,)))
    return replace(schema, fields=fields, derived=tuple(derived))


def _with_nouns(pairs: Sequence[Pair], schema: Schema) -> Schema:
    """In German every noun has a capital. Those that many texts use and no cell holds are plain."""
    if sum(not _GERMAN.isdisjoint(text.split()) for text, _ in pairs) <= len(pairs) / 2:
        return schema
    aligner, uses = Aligner(schema), Counter[str]()
    for text, table in pairs:
        unknown = [text[m.start : m.end] for m in aligner.align(text, table) if m.verdict == "unsupported"]
        uses.update({word for name in unknown for word in name.split() if word.istitle() and word.isalpha()})
    held = {word for _, table in pairs for record in table for word in record.value.split()}
    nouns = [word for word, count in uses.items() if count >= max(3, _NOUN_RATE * len(pairs)) and word not in held]
    return replace(schema, plain=(*schema.plain, *sorted(nouns)))


def measure_mentions(examples: Iterable[Example], schema: Schema) -> Schema:
    """Set each field's mention rate, and require those that most texts mention when they are filled.

    A schema that describes kinds of row keeps its own choice of required fields.
    """
    return _measured(_sample(list(examples), schema), schema)


def _measured(pairs: Sequence[Pair], schema: Schema) -> Schema:
    aligner = Aligner(schema)
    filled: Counter[str] = Counter()
    said: Counter[str] = Counter()
    for text, table in pairs:
        filled.update(field for row in table.rows.values() for field in row)
        cells = {
            mention.record[:2]
            for mention in aligner.align(text, table)
            if mention.record and mention.verdict == "supported"
        }
        said.update(field for _, field in cells)
    fields = dict(schema.fields)
    for name in fields.keys() & filled.keys():
        rate = min(said[name] / filled[name], 1.0)
        required = fields[name].required or (rate > _REQUIRED_RATE and not schema.rows)
        fields[name] = replace(fields[name], mention_rate=round(rate, 3), required=required)
    return replace(schema, fields=fields)


def _sample(examples: Sequence[Example], schema: Schema) -> list[Pair]:
    """Texts with their prepared tables, evenly spread over the examples."""
    pairs = [(text, example.table) for example in examples for text in example.texts]
    step = 1 + max(len(pairs) // _MAX_TEXTS, sum(len(text) for text, _ in pairs) // _MAX_CHARACTERS)
    return [(text, schema.prepare(table)) for text, table in pairs[::step]]


def _kind(name: str, values: Counter[str], pairs: Sequence[Pair]) -> Kind:
    def share(chosen: Iterable[str]) -> float:
        return sum(values[value] for value in chosen) / values.total()

    is_ticked = values.keys() == {"0", "1"} and values.total() >= _MIN_TICKS and not _is_copied(name, pairs)
    if is_ticked or share(value for value in values if parse_flag(value) is not None) >= _MOST:
        return "flag"
    if share(value for value in values if parse_number(value) is not None) >= _MOST:
        return "number"
    if share(value for value in values if parse_date(value) is not None) >= _MOST:
        return "date"
    if share(value for value in values if len(list_items(value)) > 1) >= 0.3:
        return "list"
    if mean(len(value.split()) for value in values) > _MAX_NAME_WORDS:
        return "text"
    is_closed = len(values) <= _MAX_VALUES and share(value for value in values if values[value] == 1) <= 0.1
    if is_closed and not _are_names(name, values, pairs):
        return "category"
    return "name" if share(value for value in values if not value.islower()) >= 0.5 else "text"


def _are_names(name: str, values: Counter[str], pairs: Sequence[Pair]) -> bool:
    """Names have capitals, are many, and are copied where a category would be put in other words."""
    if len(values) < 10 or sum(value[0].isupper() for value in values) < _MOST * len(values):
        return False
    return any(" " in value for value in values) and (not pairs or _is_copied(name, pairs))


def _is_copied(name: str, pairs: Sequence[Pair]) -> bool:
    """Whether most texts hold the field's value word for word."""
    cells = [(cell.value, text) for text, table in pairs for cell in table if cell.field == name][:_MAX_TEXTS]
    copies = sum(set(words(value)).issubset(words(text)) for value, text in cells)
    return copies > _REQUIRED_RATE * len(cells)


def _decimals(values: Iterable[str]) -> int | None:
    """How many decimals the numbers have, if they all agree."""
    amounts = [amount for value in values if (amount := split_amount(value))]
    places = {len(amount.digits.partition(".")[2]) if is_bare_number(amount.digits) else None for amount in amounts}
    return places.pop() if len(places) == 1 and len(amounts) > 2 and places <= set(range(10)) else None


def _known_values(kind: Kind, values: Counter[str]) -> tuple[str, ...]:
    """The commonest first, so that it is the spelling that others are made equal to."""
    if kind == "list":
        items: Counter[str] = Counter()
        for value, count in values.items():
            items.update(dict.fromkeys(list_items(value), count))
        values = items
    if kind == "flag" and values.keys() <= {"0", "1"}:
        return "yes", "no"
    if kind == "date":  # one example of the spelling, if possible one that shows whether days are padded and months cut
        days = {value: day for value in values if (day := parse_date(value))}
        return tuple(sorted(days, key=lambda value: (days[value].month == 5, days[value].day > 9))[:1])
    if kind in ("number", "text") or len(values) > _MAX_VALUES:
        return ()
    return tuple(value for value, count in values.most_common() if count > 1 or kind in ("flag", "category"))
