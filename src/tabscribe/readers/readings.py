"""What a date or a number in figures could mean, under each convention that a file might follow."""

import re
from collections.abc import Collection, Iterator
from datetime import date
from decimal import Decimal

from tabscribe.readers.cells import decimal_text
from tabscribe.values import TIME_OF_DAY, make_date, parse_date, split_amount

# Each convention under which a value makes sense, and the value's plain spelling under it.
Readings = dict[str, str]

_FIGURES = re.compile(rf"(\d\d?)([-/.])(\d\d?|[A-Za-z]{{3}})\2(\d{{4}}|\d\d)({TIME_OF_DAY})?")
_YEAR_FIRST = re.compile(rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?)({TIME_OF_DAY})?")
_MIDNIGHT = re.compile(r"[T ]0?0:00(?::00(?:\.0+)?)?Z?| 12:00(?::00)? AM")
_WITH_COMMA = re.compile(r"(?:[1-9]\d{0,2}(?:[. ]\d{3})+|\d+),\d+|[1-9]\d{0,2}(?:\.\d{3}){1,2}")
_WITH_POINT = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)\.\d+|[1-9]\d{0,2}(?:,\d{3})+")
_LIST_OF_NUMBERS = re.compile(r"\d+,\d+(?:,\d+)*,(?:\d\d?|\d{4,})")
_EXPONENT = re.compile(r"-?\d(?:\.\d+)?[eE](?:-\d\d?|\+0?\d)")  # larger ones stand for digits that were lost
ROUNDED_ID = re.compile(r"\d[.,]\d+E\+[12]\d")
_WHOLE_FLOAT = re.compile(r"-?\d+\.0")
_PAIR = re.compile(r"([1-9]\d*),([1-9]\d*)")


def date_readings(value: str) -> Readings:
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


def has_short_year(value: str) -> bool:
    return (match := _FIGURES.fullmatch(value)) is not None and len(match[4]) == 2


def _full_year(year: str) -> int:
    """Two digits name the last such year that is at most ten years ahead."""
    latest = date.today().year + 10
    return int(year) if len(year) == 4 else latest - (latest - int(year)) % 100


def number_readings(values: Collection[str]) -> dict[str, Readings]:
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


def could_be_list(value: str) -> bool:
    """Whether "8,10" may be two sizes. People list numbers in rising order, and without leading zeros."""
    return (match := _PAIR.fullmatch(value)) is not None and int(match[1]) < int(match[2])


def plain_floats(values: Collection[str], has_gaps: bool) -> Iterator[tuple[str, str]]:
    """Undo a program's way with numbers: 1.25E+01, and the 1985.0 that pandas writes for a column with a gap."""
    is_whole = all(map(_WHOLE_FLOAT.fullmatch, values)) and (has_gaps or max(map(len, values), default=0) > 4)
    return ((value, decimal_text(Decimal(value))) for value in values if is_whole or _EXPONENT.fullmatch(value))
