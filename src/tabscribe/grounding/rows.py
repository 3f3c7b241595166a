"""A table's rows with their kinds and groups, and the conditions that can be tested on them.

Wherever a schema names a field it may reach into a related row: `group.F` is F of the row that this one belongs to,
and `other.F` is F of the opposite row, where a kind has just two.
"""

import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from tabscribe.grounding.specs import Among, Condition, FieldSpec, RowSpec
from tabscribe.table import DERIVED, Record
from tabscribe.values import field_key, parse_number

_MAX_NUMBER = 60  # characters

Truth = bool | None  # None where a cell that would decide it is empty


@dataclass(frozen=True, kw_only=True)
class Setting:
    """What the text around a claim adds to its conditions."""

    fields: Mapping[str, str] = field(default_factory=dict)  # the field named -> the field meant
    rows: Mapping[str, str] = field(default_factory=dict)  # a prefix such as "previous" or "team" -> its row
    named: Mapping[str, int] = field(default_factory=dict)  # a row -> where the text first names it
    position: int = 0

    def has_named(self, row: str) -> bool:
        return self.named.get(row, self.position + 1) <= self.position


NO_SETTING = Setting()


class Rows:
    def __init__(
        self, cells: Mapping[str, dict[str, Record]], fields: Mapping[str, FieldSpec], kinds: Mapping[str, RowSpec]
    ) -> None:
        self.cells = cells
        self._fields, self._kinds = fields, kinds
        self._ranked: dict[tuple[str, Condition, str | None], list[Record]] = {}
        self.kind: dict[str, str] = {}
        self.of_kind: dict[str, list[str]] = {}
        self.group: dict[str, str] = {}
        self.members: dict[str, list[str]] = {}
        for entity, row in cells.items():
            kind = kind_of(row, fields) if kinds and entity else ""
            self.kind[entity] = kind
            self.of_kind.setdefault(kind, []).append(entity)
            if kind and (group := row.get(kinds[kind].by)) and group.value in cells:
                self.group[entity] = group.value
                self.members.setdefault(group.value, []).append(entity)

    def name_cells(self, entity: str) -> list[Record]:
        """The cells that name a row, its whole name first. One is made up if the table has none."""
        row, spec = self.cells[entity], self._kinds.get(self.kind[entity])
        cells = [row[name] for name in spec.names if name in row] if spec else []
        return (
            cells
            or [cell for cell in row.values() if cell.value == entity]
            or [Record(entity, "name", entity, DERIVED)]
        )

    def other(self, entity: str) -> str | None:
        pair = self.of_kind[self.kind[entity]]
        return pair[pair[0] == entity] if len(pair) == 2 else None

    def peers(self, entity: str, among: Among) -> list[str]:
        if among != "table":
            return self.members[self.group[entity]] if entity in self.group else []
        return self.of_kind[self.kind[entity]]

    def cell(self, entity: str, name: str, setting: Setting = NO_SETTING) -> Record | None:
        if name not in self._fields and "." in name:
            prefix, name = name.split(".", 1)
            row = self.other(entity) if prefix == "other" else setting.rows.get(prefix)
            row = self.group.get(entity) if prefix == "group" else row
            return None if row is None else self.cell(row, name, setting)
        name = setting.fields.get(name, name)
        return self.cells[entity].get(name) or self.cells.get("", {}).get(name)

    def number(self, entity: str, name: str, setting: Setting = NO_SETTING) -> Decimal | None:
        cell = self.cell(entity, name, setting)
        return cell_number(cell.value) if cell else None

    def meeting(self, entities: Iterable[str], conditions: tuple[Condition, ...]) -> list[str]:
        for condition in conditions:
            entities = [entity for entity in entities if self.test(entity, condition)]
        return list(entities)

    def test(self, entity: str, condition: Condition, setting: Setting = NO_SETTING) -> Truth:
        cell = self.cell(entity, condition.field, setting)
        if condition.filled is not None and condition.filled != bool(cell):
            return False
        if cell is None:
            return True if condition.filled is False else None
        if condition.equals is not None and not _same(cell.value, condition.equals):
            return False
        if condition.differs is not None and _same(cell.value, condition.differs):
            return False
        if condition.same_as:
            twin = self.cell(entity, condition.same_as, setting)
            if not (twin and _same(cell.value, twin.value)):
                return False if twin else None
        if condition.all_named:
            wanted = self.meeting(self.peers(entity, condition.all_named), condition.where)
            if not all(map(setting.has_named, wanted)):
                return False
        return self._compare(entity, cell_number(cell.value), condition, setting)

    def _compare(self, entity: str, number: Decimal | None, condition: Condition, setting: Setting) -> Truth:
        bounds: list[tuple[str, Decimal | None]] = []
        if condition.at_least is not None:
            bounds.append(("ge", Decimal(str(condition.at_least))))
        if condition.at_most is not None:
            bounds.append(("le", Decimal(str(condition.at_most))))
        if condition.above:
            bounds.append(("gt", self.number(entity, condition.above, setting)))
        if condition.below:
            bounds.append(("lt", self.number(entity, condition.below, setting)))
        if condition.highest:
            leader = self.leader(entity, condition, setting)
            bounds.append(("ge", cell_number(leader.value) if leader else None))
        for relation, bound in bounds:
            if number is None or bound is None:
                return None
            if not getattr(operator, relation)(number, bound):
                return False
        return True

    def leader(self, entity: str, condition: Condition, setting: Setting) -> Record | None:
        """The greatest of the cells that a `highest` condition compares with."""
        peers = self.peers(entity, condition.highest or "table")
        key = (peers[0] if peers else "", condition, setting.fields.get(condition.field))
        if key not in self._ranked:
            cells = [
                c for row in self.meeting(peers, condition.where) if (c := self.cell(row, condition.field, setting))
            ]
            self._ranked[key] = sorted(cells, key=lambda cell: -(cell_number(cell.value) or 0))
        is_rest = condition.highest == "rest"
        return next(
            (c for c in self._ranked[key] if not (is_rest and c.entity != entity and setting.has_named(c.entity))), None
        )


def kind_of(row: Iterable[str], fields: Mapping[str, FieldSpec]) -> str:
    return next((fields[name].row for name in row if name in fields and fields[name].row), "")


def cell_number(value: str) -> Decimal | None:
    return _short_number(value) if len(value) < _MAX_NUMBER else None


@lru_cache(maxsize=4096)
def _short_number(value: str) -> Decimal | None:
    return Decimal(value) if value.isdecimal() else parse_number(value)


def _same(value: str, wanted: str) -> bool:
    if value == wanted:
        return True
    number = cell_number(wanted)
    return field_key(value) == field_key(wanted) if number is None else cell_number(value) == number
