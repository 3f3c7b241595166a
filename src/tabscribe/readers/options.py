"""What a user can say about the layout of their tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from tabscribe.errors import SettingsError
from tabscribe.values import field_key

DATE_ORDERS = ("day-first", "month-first")
DECIMAL_MARKS = ("point", "comma")


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Columns are named as in the file, give or take letter case, spacing and punctuation."""

    text: str | None = None  # the column of example texts, which is not read as a cell
    group: str | None = None  # rows that agree in this column make one table
    entity: str | None = None  # the column that names each row; without `group`, all rows make one table
    sheet: str | None = None  # a workbook's sheet, by name or by number from 1
    ignore: tuple[str, ...] = ()  # columns to keep out of the tables
    rename: Mapping[str, str] = field(default_factory=dict)  # a column's header -> the model's name for it
    paragraphs: bool = False  # WikiBio's whole paragraphs; the benchmark has only their first sentences
    # The last three are needed only where the file itself does not show them.
    encoding: str | None = None
    dates: Literal["day-first", "month-first"] | None = None  # how to read 01/02/2024
    decimal: Literal["point", "comma"] | None = None  # how to read 1,234 and 1.234

    def __post_init__(self) -> None:
        ignore: tuple[str, ...] | str = self.ignore  # one name is an easy slip, and must not count as its letters
        object.__setattr__(self, "ignore", (ignore,) if isinstance(ignore, str) else tuple(ignore))
        for name, choices in (("dates", DATE_ORDERS), ("decimal", DECIMAL_MARKS)):
            if getattr(self, name) not in (None, *choices):
                raise SettingsError(f"{name} cannot be {getattr(self, name)!r}. Choose {' or '.join(choices)}.")
        if self.entity and field_key(self.entity) in map(field_key, self.ignore):
            raise SettingsError(f"{self.entity!r} names the rows, so it cannot be ignored. Choose another --entity.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise SettingsError(f"There is no encoding {self.encoding!r}. Use a name such as cp1251.") from None
