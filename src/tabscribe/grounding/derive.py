"""Derived cells: each operation that a schema may name, as a function from a kind's rows to their new values."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal

from tabscribe.grounding.english import WEEKDAYS
from tabscribe.grounding.rows import Rows
from tabscribe.grounding.specs import Derived, FieldSpec
from tabscribe.table import DERIVED, Record
from tabscribe.values import parse_date

Value = Decimal | int | str | None

_ARITHMETIC: dict[str, Callable[[list[Decimal]], Value]] = {
    "sum": sum,
    "difference": lambda terms: terms[0] - sum(terms[1:]),
    "gap": lambda terms: abs(terms[0] - terms[1]),
    "percent": lambda terms: (100 * terms[0] / terms[1]).to_integral_value(ROUND_HALF_UP) if terms[1] else None,
}

_NEEDS_ALL = frozenset({*_ARITHMETIC, "rank", "weekday", "number"})


def derive(rows: Rows, rules: Sequence[Derived], fields: Mapping[str, FieldSpec]) -> Iterator[Record]:
    """Apply the rules in order. Each new cell is also put into `rows`, where later rules see it."""
    present = set[str]().union(*rows.cells.values())
    for rule in rules:
        needed = [*(rule.of if rule.op in _NEEDS_ALL else ()), *(test.field for test in rule.when if test.filled)]
        if any(name not in present and name in fields for name in needed):
            continue
        present.add(rule.field)
        spec = fields[rule.field]
        entities = rows.of_kind.get(spec.row, [])
        lacking = rows.meeting((entity for entity in entities if rule.field not in rows.cells[entity]), rule.when)
        ranks = _ranks(rows, entities, rule) if rule.op == "rank" else {}
        for entity in lacking:
            value = ranks.get(entity) if rule.op == "rank" else _value(rows, entity, rule, spec)
            floor = None if rule.op == "count" and rule.of else rule.at_least
            if isinstance(value, Decimal | int) and floor is not None and value < floor:
                continue
            if value is not None and value != "":
                text = f"{value:f}" if isinstance(value, Decimal) else str(value)
                rows.cells[entity][rule.field] = record = Record(entity, rule.field, text, DERIVED)
                yield record


def _value(rows: Rows, entity: str, rule: Derived, spec: FieldSpec) -> Value:
    if rule.op in _ARITHMETIC:
        terms = _numbers(rows, [entity], rule.of)
        return _ARITHMETIC[rule.op](terms) if len(terms) == len(rule.of) else None
    if rule.op == "count" and rule.of:
        terms = _numbers(rows, [entity], rule.of)
        return sum(term >= (rule.at_least or 0) for term in terms) if terms else None
    if rule.op in ("total", "count"):
        members = rows.members.get(entity, []) if entity else [row for row in rows.cells if row]
        chosen = rows.meeting(members, rule.where)
        if rule.op == "count":
            return len(chosen) if members else None
        terms = _numbers(rows, chosen, rule.of)
        return sum(terms) if terms else None
    source = rows.cell(entity, rule.of[0]) if rule.of else None
    if rule.op.startswith("name"):
        return _name_part(entity, rule, source.value if source else "", spec.values)
    if rule.op == "label":
        return rule.value
    return _from_cell(source.value, rule) if source else None


def _numbers(rows: Rows, entities: Sequence[str], names: Sequence[str]) -> list[Decimal]:
    return [number for entity in entities for name in names if (number := rows.number(entity, name)) is not None]


def _from_cell(value: str, rule: Derived) -> Value:
    if rule.op == "weekday":
        day = parse_date(value)
        return WEEKDAYS[day.weekday()].title() if day else None
    numbers, place = re.findall(r"\d+(?:\.\d+)?", value), int(rule.value or 1)
    return str(numbers[place - 1]) if place <= len(numbers) else None


def _name_part(name: str, rule: Derived, rest: str, known: Sequence[str]) -> str:
    """The row's name, or its start or its end without `rest`. With no rest, the end is a known value or one word."""
    if rule.op == "name":
        return name
    if rest and rest in name:
        return (name.removesuffix(rest) if rule.op == "name_start" else name.removeprefix(rest)).strip()
    start, _, end = name.rpartition(" ")
    if rule.op == "name_start":
        return start
    return max((value for value in known if name.endswith(value)), key=len, default=end)


def _ranks(rows: Rows, entities: Sequence[str], rule: Derived) -> dict[str, int]:
    """1 for the greatest. Equal values share the better rank."""
    fields: dict[str | None, dict[str, Decimal]] = {}
    for entity in rows.meeting(entities, rule.where):
        if (number := rows.number(entity, rule.of[0])) is not None:
            fields.setdefault(rows.group.get(entity) if rule.among == "group" else None, {})[entity] = number
    ranks: dict[str, int] = {}
    for numbers in fields.values():
        ordered = sorted(numbers.values())
        ranks |= {entity: 1 + len(ordered) - bisect_right(ordered, number) for entity, number in numbers.items()}
    return ranks
