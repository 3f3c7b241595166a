"""How a set of records is laid out for reading: a box score becomes a grid of teams and a grid of players."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from tabscribe.table import Record

Rows = dict[str, dict[str, str]]  # entity -> field -> what the cell shows

_PREFIX = re.compile(r"^\w+[-.](?=[^\W\d])")
_MOST_SLOTS_A_CELL = 4  # a grid with more empty slots than this is unreadable, and grows faster than its table


@dataclass(frozen=True)
class Grid:
    """Rows with like fields. Rows that belong to another row, as players do to a team, stand under its name."""

    fields: tuple[str, ...]
    sections: dict[str, Rows]  # by heading; one section headed "" where rows belong to nothing

    @property
    def headings(self) -> list[str]:
        """The fields without a prefix that all of them share, such as "totals." from nested JSON."""
        prefixes = {"".join(_PREFIX.findall(field)) for field in self.fields}
        shared = prefixes.pop() if len(prefixes) == 1 < len(self.fields) else ""
        return [field.removeprefix(shared) for field in self.fields]


def cells_by_row(records: Iterable[Record]) -> Rows:
    """The values of a field that a row repeats share one cell, a line each."""
    rows: dict[str, dict[str, list[str]]] = {}
    for record in records:
        rows.setdefault(record.entity, {}).setdefault(record.field, []).append(record.value)
    return {entity: {field: "\n".join(values) for field, values in row.items()} for entity, row in rows.items()}


def grids(rows: Rows) -> list[Grid]:
    return [_grid(group, rows) for alike in _alike(rows) for group in _split_if_sparse(alike)]


def _alike(rows: Rows) -> list[Rows]:
    """A row joins the group that first had most of its fields. Cells about the whole table stay apart."""
    groups: list[Rows] = []
    homes: dict[str, int] = {}
    for entity, row in rows.items():
        if not entity:
            continue
        home = Counter(homes.get(field, len(groups)) for field in row).most_common(1)[0][0]
        if home == len(groups):
            groups.append({})
        groups[home][entity] = row
        for field in row:
            homes.setdefault(field, home)
    return [{"": rows[""]}, *groups] if "" in rows else groups


def _split_if_sparse(group: Rows) -> list[Rows]:
    slots = len(group) * len({field for row in group.values() for field in row})
    if slots <= _MOST_SLOTS_A_CELL * sum(map(len, group.values())):
        return [group]
    return [{entity: row} for entity, row in group.items()]


def _grid(group: Rows, everyone: Rows) -> Grid:
    fields = _field_order(group)
    if len(group) == 1:
        return Grid(tuple(fields), {"": group})
    # A column that only repeats each row's name is shown by the row's heading.
    fields = [field for field in fields if any(row.get(field) != entity for entity, row in group.items())]
    owners = everyone.keys() - group.keys()
    link = next((field for field in fields if all(row.get(field) in owners for row in group.values())), None)
    sections: dict[str, Rows] = {}
    for entity, row in group.items():
        sections.setdefault("" if link is None else row[link], {})[entity] = row
    return Grid(tuple(field for field in fields if field != link), sections)


def _field_order(group: Rows) -> list[str]:
    """The fullest row has the best claim to show the source's order, since empty cells leave no record."""
    return list(dict.fromkeys(field for row in (max(group.values(), key=len), *group.values()) for field in row))
