"""Learning the kinds of row in tables of many rows, and which rows belong to which."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tabscribe.grounding.english import PERSONAL_PRONOUNS
from tabscribe.grounding.specs import RowSpec
from tabscribe.table import Record, Table

_MOST = 0.9
_MAX_KINDS = 4
_MAX_TABLES = 500
_MEMBER = "member"

Row = dict[str, Record]


class Column(NamedTuple):
    """Where one header's cells belong."""

    header: str
    row: str


def learn_rows(tables: Sequence[Table]) -> tuple[dict[str, RowSpec], dict[str, Column]]:
    """The kinds of row, and each field's header and kind. Both are empty if the rows fall into no few kinds."""
    tables = tables[:: 1 + len(tables) // _MAX_TABLES]
    if not tables or sum(len(table.rows) - ("" in table.rows) > 1 for table in tables) < _MOST * len(tables):
        return {}, {}
    link = _link(tables)
    group = "group" if link is None or link == _MEMBER or not link.replace(" ", "_").isidentifier() else link
    rows = _by_link(tables, link, group) if link else _by_fields(tables)
    if not (rows and all(rows.values())):
        return {}, {}
    columns = _columns(tables, rows, link, group)
    kinds = {}
    for kind, members in rows.items():
        is_group = bool(link) and kind == group
        kinds[kind] = RowSpec(
            within=group if link and not is_group else "",
            by=link if link and not is_group else "",
            names=_name_fields(members, {c.header: name for name, c in columns.items() if c.row == kind}, is_group),
            pronouns=("they", "their", "them") if is_group else PERSONAL_PRONOUNS,
        )
    return kinds, columns


def _name_fields(rows: list[Row], fields: dict[str, str], takes_parts: bool) -> tuple[str, ...]:
    """The field that holds each row's name, or "" if none does, and for a group those that hold parts of it."""

    def fields_where(test: Callable[[Record], bool]) -> list[str]:
        counts = Counter(cell.field for row in rows for cell in row.values() if cell.field in fields and test(cell))
        return [fields[header] for header, count in counts.items() if count >= _MOST * len(rows)]

    whole = fields_where(lambda cell: cell.value == cell.entity)
    parts = fields_where(lambda cell: takes_parts and cell.value != cell.entity and cell.value in cell.entity)
    return (whole[0] if whole else "", *parts)


def _link(tables: Sequence[Table]) -> str | None:
    """The field whose values are the names of other rows, which do not point on in their turn."""
    filled: Counter[str] = Counter()
    linking: Counter[str] = Counter()
    for table in tables:
        for entity, field, value, _ in table:
            if entity and value != entity:
                filled[field] += 1
                linking[field] += value in table.rows and table.value(field, value) in (None, value)
    fields = [field for field, count in linking.most_common() if count >= max(_MOST * filled[field], len(tables))]
    return fields[0] if fields else None


def _by_link(tables: Sequence[Table], link: str, group: str) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {group: [], _MEMBER: []}
    for table in tables:
        for entity, row in table.rows.items():
            if entity:
                rows[_MEMBER if link in row and row[link].value != entity else group].append(row)
    return rows


def _by_fields(tables: Sequence[Table]) -> dict[str, list[Row]]:
    """Rows that share most of their fields are of one kind. The fullest rows found the kinds."""
    kinds: list[tuple[set[str], list[Row]]] = []
    named = [row for table in tables for entity, row in table.rows.items() if entity]
    for row in sorted(named, key=len, reverse=True):
        kind = max(kinds, key=lambda kind: len(kind[0] & row.keys()), default=None)
        if kind and len(kind[0] & row.keys()) > len(row) / 2:
            kind[1].append(row)
        elif len(kinds) == _MAX_KINDS:
            return {}
        else:
            kinds.append((set(row), [row]))
    return {"row" if n == 1 else f"row{n}": rows for n, (_, rows) in enumerate(kinds, 1)}


def _columns(tables: Sequence[Table], rows: dict[str, list[Row]], link: str | None, group: str) -> dict[str, Column]:
    """A header that several kinds of row fill becomes one field for each, unless it repeats one fact."""
    columns = {header: Column(header, "") for table in tables for header in table.rows.get("", ())}
    for kind, members in sorted(rows.items(), key=lambda item: -len(item[1])):
        for header in dict.fromkeys(header for row in members for header in row):
            if header == link:
                columns[header] = Column(header, _MEMBER)
            elif _is_repeated(tables, header, None):
                columns[header] = Column(header, "")
            else:
                owner = group if link and _is_repeated(tables, header, link) else kind
                if columns.setdefault(header, Column(header, owner)).row != owner:
                    columns[f"{owner} {header}"] = Column(header, owner)
    return columns


def _is_repeated(tables: Sequence[Table], header: str, link: str | None) -> bool:
    """Whether all the rows of each table, or of each group, agree in this column, though tables differ."""
    seen: dict[tuple[int, str], list[str]] = defaultdict(list)
    for number, table in enumerate(tables):
        for entity, row in table.rows.items():
            if entity and header in row:
                seen[number, "" if link is None else row[link].value if link in row else entity].append(
                    row[header].value
                )
    is_shared = sum(len(values) > 1 for values in seen.values()) >= _MOST * len(seen)
    distinct = {value for values in seen.values() for value in values}
    return is_shared and len(distinct) > 1 and all(len(set(values)) == 1 for values in seen.values())
