"""Learning a schema from examples: each field's kind and values, and how often texts mention it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import mean

from tabscribe.grounding.align import Aligner
from tabscribe.grounding.cells import list_items
from tabscribe.grounding.schema import FieldSpec, Kind, Schema
from tabscribe.table import Example, Table
from tabscribe.values import parse_date, parse_flag, parse_number

_MAX_VALUES = 200
_MAX_TEXTS = 3000  # enough to measure a rate to a percent or two
_MAX_CHARACTERS = 1_000_000
_MOST = 0.9  # the share of cells that settles a kind, so that a stray "n/a" does not
_MAX_NAME_WORDS = 6
_REQUIRED_RATE = 0.5

Pair = tuple[str, Table]


def learn_schema(examples: Iterable[Example], base: Schema | None = None) -> Schema:
    """Infer what `base`, a schema that the user wrote, leaves open."""
    examples = list(examples)
    base = base or Schema()
    cells: dict[str, Counter[str]] = {}
    for example in examples:
        for record in base.prepare(example.table):
            cells.setdefault(record.field, Counter())[record.value] += 1
    pairs = _sample(examples, base)
    fields = dict(base.fields)
    for name, values in cells.items():
        given = base.fields.get(name)
        spec = given or FieldSpec(kind=_kind(name, values, pairs))
        fields[name] = spec if spec.values or spec.row else replace(spec, values=_known_values(spec.kind, values))
    return measure_mentions(examples, replace(base, fields=fields))


def measure_mentions(examples: Iterable[Example], schema: Schema) -> Schema:
    """Set each field's mention rate, and require those that most texts mention when they are filled.

    A schema that describes kinds of row keeps its own choice of required fields.
    """
    aligner = Aligner(schema)
    filled: Counter[str] = Counter()
    said: Counter[str] = Counter()
    for text, table in _sample(list(examples), schema):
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

    if share(value for value in values if parse_flag(value) is not None) >= _MOST:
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
    copied = [
        record.value.casefold() in text.casefold() for text, table in pairs for record in table if record.field == name
    ]
    return any(" " in value for value in values) and (not copied or mean(copied) > _REQUIRED_RATE)


def _known_values(kind: Kind, values: Counter[str]) -> tuple[str, ...]:
    """The commonest first, so that it is the spelling that others are made equal to."""
    if kind == "list":
        items: Counter[str] = Counter()
        for value, count in values.items():
            items.update(dict.fromkeys(list_items(value), count))
        values = items
    if kind in ("number", "date", "text") or len(values) > _MAX_VALUES:
        return ()
    return tuple(value for value, count in values.most_common() if count > 1 or kind in ("flag", "category"))
