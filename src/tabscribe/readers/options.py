"""What a user can say about the layout of their tables."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """Columns are named as in the file, give or take letter case, spacing and punctuation."""

    text: str | None = None  # the column of example texts, which is not read as a cell
    group: str | None = None  # rows that agree in this column make one table
    entity: str | None = None  # the column that names each row of such a table
    sheet: str | None = None  # a workbook's sheet, by name or by number from 1
    ignore: tuple[str, ...] = ()  # columns to keep out of the tables
