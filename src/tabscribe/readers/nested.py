"""A row, several rows or nested JSON, flattened to the records of one table.

Values belong to the nearest row around them, and to the entity "" outside any row. The objects of a list are rows.
A lone object is part of its parent ("address.city"), unless it has a name and stands among rows or holds some.
"""

from collections.abc import Mapping
from typing import Any

from tabscribe.readers import limits
from tabscribe.readers.cells import BadRowError, cell_text, native
from tabscribe.readers.columns import Columns
from tabscribe.table import Record, Table
from tabscribe.values import field_key

# The two fields that keep what the nesting said about a row.
LISTED_UNDER = "listed under"  # the key that held it: "players", "home"
BELONGS_TO = "belongs to"  # the row that held it
_NO_NAMES = ("total", "totals", "teamtotal", "teamtotals")
_NAME_HEADERS = ("name", "fullname", "title", "label")


def _is_row_list(value: Any) -> bool:
    return isinstance(value, list | tuple) and any(isinstance(item, Mapping) for item in value)


def _is_row_index(value: Any) -> bool:
    """An object of like objects, such as players by name."""
    if not isinstance(value, Mapping) or len(value) < 2 or not all(isinstance(row, Mapping) for row in value.values()):
        return False
    first, *others = value.values()
    return all(first.keys() & other.keys() for other in others)


def holds_rows(data: Any) -> bool:
    values = map(native, data.values()) if isinstance(data, Mapping) else [data]
    return any(_is_row_list(value) or _is_row_index(value) for value in values)


class Flattener:
    """Collects the records of one table."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._records: list[Record] = []
        self._entities: set[str] = set()

    def table(self) -> Table:
        if not self._records:
            raise BadRowError("has no filled cell. Fill it in or remove it")
        return Table(tuple(self._records))

    def add(self, data: Any) -> None:
        """Add a whole table: one row, an object that holds rows, or a list of rows."""
        if _is_row_list(data):
            for row in data:
                self.add_row(row)
        else:
            self._add_object(_checked(data), "", "", "", 1)

    def add_row(self, data: Any) -> None:
        """Add one of a table's rows. One whose --entity cell is empty, or only says "Totals", has no entity."""
        row, options = _checked(data), self._columns.options
        name = self._name(row) or ("" if options.entity else f"row {len(self._entities) + 1}")
        if field_key(name) in _NO_NAMES:
            name = ""
        if options.group and field_key(options.group) != field_key(options.entity or ""):
            group = next(key for key in row if field_key(str(key)) == field_key(options.group))
            if not self._records:
                self._add_object({group: row[group]}, "", "", "", 1)
            row = {key: value for key, value in row.items() if key != group}
        self._add_object(row, name and self._claim(name), "", "", 1)

    def _add_object(self, data: Mapping[Any, Any], entity: str, prefix: str, path: str, depth: int) -> None:
        """Add an object's values to an entity. `prefix` leads to it from its row, and `path` from the top."""
        if depth > limits.NESTING:
            raise BadRowError(f"is nested deeper than the limit of {limits.NESTING} levels. Flatten it")
        is_left_out = self._columns.is_left_out
        inner: list[tuple[str, Any]] = []
        for key, value in data.items():
            key = str(key).strip()
            if is_left_out(key) or (path and (is_left_out(path + key) or is_left_out(prefix + key))):
                continue
            if type(value) is str:
                self._add_cell(entity, prefix + key, value)
            elif _is_row_list(value := native(value)) or isinstance(value, Mapping):
                inner.append((key, value))
            else:
                self._add_list_or_cell(entity, prefix + key, value, depth)
        among_rows = bool(inner) and holds_rows(data)
        for key, value in inner:
            for row, fallback, under in (rows := self._rows_in(key, value, among_rows)):
                self._add_inner_row(row, fallback, under, entity, f"{path}{key}.", depth + 1)
            if not rows:
                self._add_object(value, entity, f"{prefix}{key}.", f"{path}{key}.", depth + 1)

    def _rows_in(self, key: str, value: Any, among_rows: bool) -> list[tuple[Mapping[Any, Any], str, str]]:
        """Each row in a list or an object, with a name in case it has none, and what it is listed under."""
        if not isinstance(value, Mapping):
            rows = (_checked(row) for row in value if row is not None)
            return [(row, f"{key} {number}", key) for number, row in enumerate(rows, 1)]
        if _is_row_index(value):
            named = ((str(name), row) for name, row in value.items() if not self._columns.is_left_out(str(name)))
            return [(row, name, name if self._name(row) else key) for name, row in named]
        return [(value, key, key)] if (among_rows or holds_rows(value)) and self._name(value) else []

    def _add_inner_row(
        self, row: Mapping[Any, Any], fallback: str, under: str, parent: str, path: str, depth: int
    ) -> None:
        name = self._name(row)
        if not name or name in self._entities:  # the same scorer twice, or a "set 1" in each match
            name = self._name_apart(name or self._text(fallback, under))
        entity = self._claim(name)
        self._add_cell(entity, LISTED_UNDER, under)
        self._add_cell(entity, BELONGS_TO, parent)
        self._add_object(row, entity, "", path, depth)

    def _add_list_or_cell(self, entity: str, field: str, value: Any, depth: int) -> None:
        inner = [value]
        while inner := [item for part in inner if isinstance(part, list | tuple) for item in part]:
            if (depth := depth + 1) > limits.NESTING:
                raise BadRowError(f"is nested deeper than the limit of {limits.NESTING} levels. Flatten it")
            if any(isinstance(item, Mapping) for item in inner):
                raise BadRowError(f"{field!r} is a list of lists of objects. Make it one list of objects")
        self._add_cell(entity, field, value)

    def _add_cell(self, entity: str, field: str, value: Any) -> None:
        if text := self._text(value, field):
            self._records.append(Record(entity, field if field.isprintable() else self._text(field, "a header"), text))
            if len(self._records) > limits.TABLE_CELLS:
                raise BadRowError(f"its table has more than the limit of {limits.TABLE_CELLS:,} cells. Split it")

    def _text(self, value: Any, field: str) -> str:
        try:
            return cell_text(value)
        except BadRowError as error:
            raise BadRowError(f"{field!r} {error}") from None

    def _name(self, row: Mapping[Any, Any]) -> str:
        """What a row is called: its --entity column, or else the first that is headed like a name."""
        column = self._columns.options.entity
        if column and (value := self._columns.pick(row, column)) is not None:
            return self._text(value, column)
        usable = {
            field_key(str(key)): value
            for key, value in row.items()
            if isinstance(value, str) and not self._columns.is_left_out(str(key))
        }
        usable.pop(field_key(self._columns.options.group or ""), None)
        keys = [*(key for key in _NAME_HEADERS if key in usable), *(key for key in usable if key.endswith("name"))]
        return self._text(usable[keys[0]], keys[0]) if keys else ""

    def _name_apart(self, name: str) -> str:
        return f"{name} ({len(self._entities) + 1})" if name in self._entities else name

    def _claim(self, name: str) -> str:
        if name in self._entities and self._columns.options.entity:
            raise BadRowError(
                f"a second row of its table is named {name!r}. Tell them apart, or split the tables with --group"
            )
        name = self._name_apart(name)
        self._entities.add(name)
        return name


def _checked(data: Any) -> Mapping[Any, Any]:
    if not isinstance(data, Mapping):
        kind = "null" if data is None else "a list" if isinstance(data, list | tuple) else repr(str(data)[:40])
        raise BadRowError(f'has {kind} where a row should be. Give an object, such as {{"name": "Blue Heron"}}')
    return data
