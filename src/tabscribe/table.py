"""The table model: every input, from one spreadsheet row to a box score, is a set of records."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

DERIVED = "derived"  # the `info` of a cell that a schema computed from others


class Record(NamedTuple):
    """One filled cell."""

    entity: str  # the name of its row; "" in a table of one row, and for cells about the whole table
    field: str
    value: str  # as typed, and never empty: an empty cell has no record
    info: str = ""  # context that a data set adds, such as RotoWire's side and result


@dataclass(frozen=True)
class Table:
    """The records that one text is about, in the order of their source."""

    records: tuple[Record, ...]

    @classmethod
    def of(cls, cells: Mapping[str, str]) -> Table:
        """Make a table of one row from cells that are already text."""
        return cls(tuple(Record("", field, value) for field, value in cells.items() if value))

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def rows(self) -> dict[str, dict[str, Record]]:
        """The records by entity, then by field. Of a field that a row repeats, the first."""
        rows: dict[str, dict[str, Record]] = {}
        for record in self.records:
            rows.setdefault(record.entity, {}).setdefault(record.field, record)
        return rows

    @cached_property
    def fields(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(record.field for record in self.records))

    def value(self, field: str, entity: str = "") -> str | None:
        record = self.rows.get(entity, {}).get(field)
        return record.value if record else None


@dataclass(frozen=True)
class Example:
    """A table as it was read, with the texts that people wrote for it, if any."""

    table: Table
    texts: tuple[str, ...] = ()
    origin: str = ""  # where to look for it, for messages: "shops.csv, row 12"
    dataset: str = ""  # "e2e", "rotowire", "wikibio" or "webnlg" when it came in that layout
    source_rows: tuple[Mapping[str, str], ...] = ()  # the user's own rows, whole, to hand back beside the text
    problem: str = ""  # why this row could not be read; its table is then empty

    @property
    def is_tokenised(self) -> bool:
        """Whether its texts are tokens joined by spaces, not prose."""
        return self.dataset in ("rotowire", "wikibio")
