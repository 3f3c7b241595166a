"""Spellings that only a whole column can explain: 01/02/2024, 1.234,5, NA.

Dates in figures become 2024-02-01 and decimal commas become points, so that the same data gives the same tables however
it was saved. Everything else stays as typed. Tables are looked at a block at a time, and what a column has shown once
is remembered.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from tabscribe.errors import DataError
from tabscribe.readers.options import ReadOptions
from tabscribe.readers.readings import (
    ROUNDED_ID,
    Readings,
    could_be_list,
    date_readings,
    has_short_year,
    number_readings,
    plain_floats,
)
from tabscribe.readers.rows import take_cells
from tabscribe.table import Example, Table

log = logging.getLogger(__name__)

_BLOCK_CELLS = 5_000
_LOOK_AHEAD_CELLS = 160_000  # how far to read on for a value that settles a doubt
_DIGIT = re.compile(r"\d")


class _Verdicts:
    """By field and value: new spellings, and messages for the values that could mean two things."""

    def __init__(self) -> None:
        self.changes: dict[tuple[str, str], str] = {}
        self.doubts: dict[tuple[str, str], str] = {}

    def doubt(self, example: Example) -> str:
        cells = (record[1:3] for record in example.table) if self.doubts else ()
        return next((f"{example.origin}: {self.doubts[cell]}" for cell in cells if cell in self.doubts), "")

    def apply(self, table: Table) -> Table:
        changes = self.changes
        records = (cell._replace(value=changes[cell[1:3]]) if cell[1:3] in changes else cell for cell in table)
        return Table(tuple(record for record in records if record.value))


class _Convention:
    """Which of two conventions each column follows: as the user says, as it shows, or as the other columns show."""

    def __init__(self, chosen: str | None, advice: str) -> None:
        self._chosen, self._advice = chosen, advice
        self._shown: dict[str, set[str]] = defaultdict(set)

    def learn(self, field: str, values: Iterable[Readings]) -> None:
        self._shown[field].update(next(iter(readings)) for readings in values if len(readings) == 1)

    def shown_by(self, field: str) -> str | None:
        return self._only(self._shown[field])

    def shown_by_all(self) -> str | None:
        return self._only(set().union(*self._shown.values()))

    def settle(self, field: str, values: Mapping[str, Readings], verdicts: _Verdicts) -> None:
        followed = self.shown_by(field) if self._shown[field] else self.shown_by_all()
        for value, readings in values.items():
            spellings = {readings[followed]} if followed in readings else set(readings.values())
            if len(spellings) > 1:
                meanings = " or ".join(sorted(spelling.replace(",", "") for spelling in spellings))
                verdicts.doubts[field, value] = f"{value!r} in {field!r} could be {meanings}. {self._advice}."
            elif spellings != {value}:
                verdicts.changes[field, value] = spellings.pop()

    def _only(self, shown: set[str]) -> str | None:
        return self._chosen or (next(iter(shown)) if len(shown) == 1 else None)


class Respeller:
    """Respells the tables of one source. `separator` is given for CSV, where numbers are text like everything else."""

    def __init__(self, options: ReadOptions, *, is_file: bool, separator: str = "") -> None:
        self._is_file, self._separator = is_file, separator
        self._reads_numbers = is_file or options.decimal is not None
        self._dates = _Convention(options.dates, "Pass --dates day-first or --dates month-first, or write 2024-01-31")
        self._numbers = _Convention(options.decimal, "Pass --decimal comma or --decimal point")
        self._not_codes: set[str] = set()  # the fields in which NA is R's mark for a missing value
        self._warned: set[str] = set()

    def respell(self, examples: Iterable[Example]) -> Iterator[Example]:
        examples = iter(examples)
        block, verdicts = self._first_block(examples)
        while block:
            yield from (self._rewrite(example, verdicts) for example in block)
            block = _take(examples, _BLOCK_CELLS)
            verdicts = self._study(block)

    def _first_block(self, examples: Iterator[Example]) -> tuple[list[Example], _Verdicts]:
        """Read on until no doubt is left. One that stays is the whole file's; a later one costs only its row."""
        block, size = _take(examples, _BLOCK_CELLS), _BLOCK_CELLS
        while (verdicts := self._study(block)).doubts and size < _LOOK_AHEAD_CELLS and (more := _take(examples, size)):
            block, size = block + more, 2 * size
        if verdicts.doubts and self._is_file:
            raise DataError(next(filter(None, map(verdicts.doubt, block))))
        return block, verdicts

    def _rewrite(self, example: Example, verdicts: _Verdicts) -> Example:
        if example.dataset:
            return example
        if doubt := verdicts.doubt(example):
            if self._is_file:
                return replace(example, table=Table(()), problem=doubt)
            # A lone dict has no column to explain it. Copied as typed, the value is still true.
            self._warn("doubt", f"{doubt} It is kept as typed.")
        return replace(example, table=verdicts.apply(example.table)) if verdicts.changes else example

    def _study(self, block: Iterable[Example]) -> _Verdicts:
        columns = _columns(block)
        longest = max(map(len, columns.values()), default=0)
        verdicts = _Verdicts()
        dates: dict[str, dict[str, Readings]] = {}
        numbers: dict[str, dict[str, Readings]] = {}
        for field, column in columns.items():
            values = set(column)
            if self._has_missing_mark(field, values):
                verdicts.changes[field, "NA"] = ""
                values.remove("NA")
            figures = [value for value in values if len(value) < 40 and _DIGIT.search(value)]
            if len(figures) * 2 < len(values):
                continue
            if found := self._study_dates(field, figures):
                dates[field] = found
            elif self._reads_numbers:
                numbers[field] = self._study_numbers(field, figures)
                for value, plain in plain_floats(figures, has_gaps=len(column) < longest) if self._separator else ():
                    verdicts.changes[field, value] = plain
        for field, found in dates.items():
            self._dates.settle(field, found, verdicts)
        for field, found in numbers.items():
            if self._may_have_decimal_commas(field, found):
                self._numbers.settle(field, found, verdicts)
        return verdicts

    def _has_missing_mark(self, field: str, values: Collection[str]) -> bool:
        """Whether the column has an NA that does not stand among codes such as EU."""
        if "NA" not in values:
            return False
        if not all(value.isalpha() and value.isupper() and len(value) < 6 for value in values):
            self._not_codes.add(field)
        return field in self._not_codes

    def _study_dates(self, field: str, values: Collection[str]) -> dict[str, Readings]:
        """The readings of a column of dates, and nothing for any other column."""
        readings = {value: found for value in values if (found := date_readings(value))}
        short = min(filter(has_short_year, readings), default=None)
        needs_all = short is not None  # 20/10/10 is also a fertiliser
        if len(readings) < len(values) * (1 if needs_all else 0.5) or (needs_all and not self._is_file):
            return {}
        if short:
            year = min(readings[short].values())[:4]
            self._warn(field, f"{field!r} has years of two digits, and {short} is taken to be in {year}.")
        self._dates.learn(field, readings.values())
        return readings

    def _study_numbers(self, field: str, values: Collection[str]) -> dict[str, Readings]:
        if rounded := min(filter(ROUNDED_ID.fullmatch, values), default=None):
            self._warn(field, f"{field!r} holds {rounded}. If that was a long id, a spreadsheet has rounded it.")
        readings = number_readings(values)
        telling = (value for value in readings if self._separator == ";" or not could_be_list(value))
        self._numbers.learn(field, map(readings.__getitem__, telling))
        return readings

    def _may_have_decimal_commas(self, field: str, values: Iterable[str]) -> bool:
        """In CSV, semicolons are a sign of them; without that, they must be the whole file's habit.

        Elsewhere the column itself must show them: 1.234 may be a stored number, which nothing makes into a thousand.
        """
        if self._separator:
            return self._separator == ";" or self._numbers.shown_by_all() == "comma"
        return self._numbers.shown_by(field) == "comma" and any("," in value for value in values)

    def _warn(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            log.warning("%s", message)


def _columns(block: Iterable[Example]) -> dict[str, list[str]]:
    """The values by field. A data set's own spellings are left alone."""
    columns: dict[str, list[str]] = defaultdict(list)
    for example in block:
        for _, field, value, _ in () if example.dataset else example.table.records:
            columns[field].append(value)
    return columns


def _take(examples: Iterator[Example], cells: int) -> list[Example]:
    return take_cells(examples, cells, lambda example: example)
