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
from datetime import date
from decimal import Decimal

from tabscribe.errors import DataError
from tabscribe.readers.cells import decimal_text
from tabscribe.readers.options import ReadOptions
from tabscribe.table import Example, Table
from tabscribe.values import TIME_OF_DAY, make_date, parse_date, split_amount

log = logging.getLogger(__name__)

_BLOCK_CELLS = 5_000
_LOOK_AHEAD_CELLS = 200_000  # how far to read on for a value that settles a doubt

# A value's possible meanings: each convention under which it makes sense, and its plain spelling under that one.
Readings = dict[str, str]
_Cell = tuple[str, str]  # field and value

_FIGURES = re.compile(rf"(\d\d?)([-/.])(\d\d?|[A-Za-z]{{3}})\2(\d{{4}}|\d\d)({TIME_OF_DAY})?")
_YEAR_FIRST = re.compile(rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?)({TIME_OF_DAY})?")
_MIDNIGHT = re.compile(r"[T ]0?0:00(?::00(?:\.0+)?)?Z?| 12:00(?::00)? AM")
_WITH_COMMA = re.compile(r"(?:[1-9]\d{0,2}(?:[. ]\d{3})+|\d+),\d+|[1-9]\d{0,2}(?:\.\d{3}){1,2}")
_WITH_POINT = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)\.\d+|[1-9]\d{0,2}(?:,\d{3})+")
_LIST_OF_NUMBERS = re.compile(r"\d+,\d+(?:,\d+)*,(?:\d\d?|\d{4,})")
_EXPONENT = re.compile(r"-?\d(?:\.\d+)?[eE](?:-\d\d?|\+0?\d)")  # larger ones stand for digits that were lost
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+[12]\d")
_WHOLE_FLOAT = re.compile(r"-?\d+\.0")
_DIGIT = re.compile(r"\d")


class _Convention:
    """Which of two conventions each column follows: as the user says, as it shows, or as the other columns show."""

    def __init__(self, chosen: str | None, advice: str) -> None:
        self.advice = advice
        self._chosen = chosen
        self._shown: dict[str, set[str]] = defaultdict(set)

    def learn(self, field: str, values: Iterable[Readings]) -> None:
        self._shown[field].update(next(iter(readings)) for readings in values if len(readings) == 1)

    def of(self, field: str) -> str | None:
        return self._only(self._shown[field]) if self._shown[field] else self.of_all()

    def of_all(self) -> str | None:
        return self._only(set().union(*self._shown.values()))

    def _only(self, shown: set[str]) -> str | None:
        return self._chosen or (next(iter(shown)) if len(shown) == 1 else None)


class Speller:
    """Respells the tables of one source. `separator` is given for CSV, where numbers are text like everything else."""

    def __init__(self, options: ReadOptions, *, is_file: bool, separator: str = "") -> None:
        self._is_file, self._separator = is_file, separator
        self._decimal = options.decimal
        self._dates = _Convention(options.dates, "Pass --dates day-first or --dates month-first, or write 2024-01-31")
        self._numbers = _Convention(options.decimal, "Pass --decimal comma or --decimal point")
        self._warned: set[str] = set()

    def respell(self, examples: Iterable[Example]) -> Iterator[Example]:
        examples, is_first = iter(examples), True
        while block := _take(examples, _BLOCK_CELLS):
            changes, doubts = self._study(block)
            while (
                doubts and is_first and (size := _size(block)) < _LOOK_AHEAD_CELLS and (more := _take(examples, size))
            ):
                block += more
                changes, doubts = self._study(block)
            for example in block if is_first and doubts and self._is_file else ():
                if doubt := _doubt(example, doubts):
                    raise DataError(f"{example.origin}: {doubt}")
            is_first = False
            yield from (self._rewrite(example, changes, doubts) for example in block) if changes or doubts else block

    def _rewrite(self, example: Example, changes: Mapping[_Cell, str], doubts: Mapping[_Cell, str]) -> Example:
        if example.dataset:
            return example
        if doubt := _doubt(example, doubts):
            if self._is_file:
                return replace(example, table=Table(()), problem=f"{example.origin}: {doubt}")
            # A lone dict has no column to explain it. Copied as typed, the value is still true.
            self._warn("doubt", f"{example.origin}: {doubt} It is kept as typed.")
        records = (
            record._replace(value=changes[cell]) if (cell := record[1:3]) in changes else record
            for record in example.table
        )
        return replace(example, table=Table(tuple(record for record in records if record.value)))

    def _study(self, block: Iterable[Example]) -> tuple[dict[_Cell, str], dict[_Cell, str]]:
        """The new spelling of each value that needs one, and the message for each that could mean two things."""
        columns: dict[str, list[str]] = defaultdict(list)
        for example in block:
            for _, field, value, _ in () if example.dataset else example.table.records:
                columns[field].append(value)
        longest = max(map(len, columns.values()), default=0)
        changes: dict[_Cell, str] = {}
        open_questions: list[tuple[_Convention, str, dict[str, Readings]]] = []
        for field, column in columns.items():
            values = set(column)
            if "NA" in values and not all(value.isalpha() and value.isupper() and len(value) < 6 for value in values):
                changes[field, "NA"] = ""  # R's mark for a missing value, unless it stands among codes such as EU
                values.remove("NA")
            figures = [value for value in values if len(value) < 40 and _DIGIT.search(value)]
            if len(figures) * 2 < len(values):
                continue
            if dates := self._date_readings(field, figures):
                open_questions.append((self._dates, field, dates))
            elif self._is_file or self._decimal:
                if self._separator:
                    if rounded := next(filter(_ROUNDED_ID.fullmatch, sorted(figures)), None):
                        self._warn(
                            field, f"{field!r} holds {rounded}. If that was a long id, a spreadsheet has rounded it."
                        )
                    has_gaps = len(column) < longest
                    changes |= {(field, value): plain for value, plain in _plain_floats(figures, has_gaps)}
                open_questions.append((self._numbers, field, _number_readings(figures)))
        for convention, field, readings in open_questions:
            convention.learn(field, readings.values())
        doubts: dict[_Cell, str] = {}
        for convention, field, readings in open_questions:
            self._settle(convention, field, readings, changes, doubts)
        return changes, doubts

    def _settle(
        self,
        convention: _Convention,
        field: str,
        values: Mapping[str, Readings],
        changes: dict[_Cell, str],
        doubts: dict[_Cell, str],
    ) -> None:
        followed = convention.of(field)
        # Without semicolons, commas must be the whole file's habit: "8,10" beside a price of 9.99 is a list.
        if convention is self._numbers and self._separator != ";":
            # Outside CSV, 1.234 may be a stored number, which no other column can make into a thousand.
            is_shown = self._separator or self._decimal or any(len(found) == 1 for found in values.values())
            if convention.of_all() != "comma" or not is_shown:
                return
        for value, readings in values.items():
            spellings = {readings[followed]} if followed in readings else set(readings.values())
            if len(spellings) > 1:
                meanings = " or ".join(sorted(spelling.replace(",", "") for spelling in spellings))
                doubts[field, value] = f"{value!r} in {field!r} could be {meanings}. {convention.advice}."
            elif spellings != {value}:
                changes[field, value] = spellings.pop()

    def _date_readings(self, field: str, values: Collection[str]) -> dict[str, Readings]:
        """The readings of a column of dates, and nothing for any other column."""
        readings = {value: found for value in values if (found := _read_date(value))}
        short = [value for value in readings if (match := _FIGURES.fullmatch(value)) and len(match[4]) == 2]
        if short and (len(readings) < len(values) or not self._is_file):
            return {}  # 20/10/10 is also a fertiliser
        if short:
            example = " or ".join(sorted(set(readings[min(short)].values())))
            self._warn(field, f"{field!r} has years of two digits: {min(short)} is read as {example}.")
        return readings if len(readings) * 2 >= len(values) else {}

    def _warn(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            log.warning("%s", message)


def _size(block: Iterable[Example]) -> int:
    return sum(len(example.table) + 1 for example in block)


def _take(examples: Iterator[Example], cells: int) -> list[Example]:
    block = []
    for example in examples:
        block.append(example)
        if (cells := cells - _size([example])) <= 0:
            break
    return block


def _doubt(example: Example, doubts: Mapping[_Cell, str]) -> str:
    return next((doubts[record[1:3]] for record in example.table if record[1:3] in doubts), "") if doubts else ""


def _read_date(value: str) -> Readings:
    if match := _YEAR_FIRST.fullmatch(value):
        days = dict.fromkeys(("day-first", "month-first"), parse_date(match[1]))
        clock = match[2]
    elif match := _FIGURES.fullmatch(value):
        first, mark, second, year, clock = match.groups()
        if second.isalpha():  # Excel's 14-Mar-21
            days = dict.fromkeys(("day-first", "month-first"), parse_date(f"{first} {second} {_full_year(year)}"))
        elif len(year) == 2 and (mark == "-" or (mark == "." and len(first + second) < 4)):
            return {}  # a record of 10-5-12, a version 1.2.10
        else:
            days = {"day-first": make_date(_full_year(year), int(second), int(first))}
            if mark != "." or not days["day-first"]:
                days["month-first"] = make_date(_full_year(year), int(first), int(second))
    else:
        return {}
    clock = "" if not clock or _MIDNIGHT.fullmatch(clock) else " " + clock.lstrip("T, ")
    return {order: day.isoformat() + clock for order, day in days.items() if day}


def _full_year(year: str) -> int:
    """Two digits name the last such year that is at most ten years ahead."""
    latest = date.today().year + 10
    return int(year) if len(year) == 4 else latest - (latest - int(year)) % 100


def _number_readings(values: Collection[str]) -> dict[str, Readings]:
    """The readings of the numbers in a column that have a point or a comma."""
    readings: dict[str, Readings] = {}
    others = 0
    for value in values:
        if value.isdigit():
            continue
        if _LIST_OF_NUMBERS.fullmatch(value):
            return {}
        if (amount := split_amount(value)) is None:
            others += 1
            continue
        found = {"point": value} if _WITH_POINT.fullmatch(amount.digits) else {}
        if _WITH_COMMA.fullmatch(amount.digits):
            plain = amount.digits.replace(".", "").replace(" ", "").replace(",", ".")
            found["comma"] = amount.before + plain + amount.after
        if found:
            readings[value] = found
    return readings if others * 2 <= len(values) else {}


def _plain_floats(values: Collection[str], has_gaps: bool) -> Iterator[tuple[str, str]]:
    """Undo a program's way with numbers: 1.25E+01, and the 1985.0 that pandas writes for a column with a gap."""
    is_whole = all(map(_WHOLE_FLOAT.fullmatch, values)) and (has_gaps or max(map(len, values), default=0) > 4)
    return ((value, decimal_text(Decimal(value))) for value in values if is_whole or _EXPONENT.fullmatch(value))
