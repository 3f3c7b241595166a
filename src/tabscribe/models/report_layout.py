"""A table of many rows as a report sees it: how its rows are related, what they are called and how they rank."""

from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from tabscribe.grounding.english import NAME_SUFFIXES
from tabscribe.grounding.rows import Rows, cell_number
from tabscribe.grounding.schema import Schema
from tabscribe.grounding.specs import Among
from tabscribe.table import DERIVED, Record, Table

# What a row is to the subject of a sentence. A rival is the other row of a kind that has just two, an opponent is the
# rival of the subject's group, and a peer is any other row of the subject's kind and group.
Role = Literal["self", "group", "rival", "opponent", "peer", "table"]
Cast = dict[Role, str]


class Standing(NamedTuple):
    """How many rows have more, as much (besides this one) and less."""

    above: int
    level: int
    below: int


@lru_cache(maxsize=8192)
def as_number(value: str) -> float | None:
    number = cell_number(value)
    return None if number is None else float(number)


class Layout(Rows):
    def __init__(self, table: Table, schema: Schema) -> None:
        super().__init__(table.rows, schema.fields, schema.rows)
        self.table, self._schema = table, schema
        self.of_kind[""] = [row for row in self.of_kind.get("", ()) if row]  # the table's own cells are no row's peer
        self._columns: dict[tuple[str, str | None, str], list[float]] = {}

    def kind_of(self, row: str) -> str:
        """The schema's name for its kind; "row" where it has none, and "table" for the table's own cells."""
        return (self.kind[row] or "row") if row else "table"

    def cast(self, subject: str, peer: str | None = None) -> Cast:
        """The rows that a sentence about `subject` may speak of."""
        group = self.group.get(subject)
        rival = self.other(subject) if subject and not group else None
        related: dict[Role, str | None] = {
            "self": subject,
            "group": group,
            "rival": rival,
            "opponent": group and self.other(group),
            "peer": None if rival else peer,
            "table": "" if subject and "" in self.cells else None,
        }
        return {role: row for role, row in related.items() if row is not None}

    def are_peers(self, row: str, other: str) -> bool:
        return row != other and (self.kind_of(row), self.group.get(row)) == (self.kind_of(other), self.group.get(other))

    def full_name(self, row: str) -> Record:
        cells = (cell for cell in self.cells[row].values() if cell.value == row)
        return next(cells, Record(row, "name", row, DERIVED))

    def names(self, row: str) -> list[Record]:
        """The cells by which a text can call a row, its full name first. One that another row shares would mislead."""
        if not row:
            return []
        short = (cell for cell in self._short_names(row) if cell.value != row and self._name_counts[cell.value] == 1)
        return [self.full_name(row), *short]

    def surname(self, row: str) -> str | None:
        """The second of a name's two words, if it tells the row from all others."""
        words = row.split()
        is_plain = len(words) == 2 or (len(words) == 3 and words[2].lower().strip(".") in NAME_SUFFIXES)
        return words[1] if is_plain and "," not in row and self._word_counts[words[1]] == 1 else None

    def all_names(self, row: str) -> list[str]:
        return [*(cell.value for cell in self.names(row)), *filter(None, [self.surname(row)])]

    def _short_names(self, row: str) -> list[Record]:
        spec = self._schema.rows.get(self.kind[row])
        return [self.cells[row][name] for name in spec.names if name in self.cells[row]] if spec else []

    @cached_property
    def _name_counts(self) -> Counter[str]:
        return Counter(cell.value for row in self.cells for cell in self._short_names(row))

    @cached_property
    def _word_counts(self) -> Counter[str]:
        return Counter(word for row in self.cells for word in row.split())

    def standing(self, cell: Record, among: Among) -> Standing | None:
        """None for a cell that is no number, or has nothing to be compared with."""
        number, row = as_number(cell.value), cell.entity
        if number is None or not row:
            return None
        key = self.kind[row], self.group.get(row) if among == "group" else "", cell.field
        if (column := self._columns.get(key)) is None:
            cells = (self.cells[peer].get(cell.field) for peer in self.peers(row, among))
            numbers = (as_number(other.value) for other in cells if other)
            column = self._columns[key] = sorted(number for number in numbers if number is not None)
        if len(column) < 2:
            return None
        below, not_above = bisect_left(column, number), bisect_right(column, number)
        return Standing(len(column) - not_above, not_above - below - 1, below)
