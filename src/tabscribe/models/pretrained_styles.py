"""The ways in which a text may put a cell and still be a copy of it. The examples choose among them for each field."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial

from tabscribe.grounding.cells import list_items
from tabscribe.values import MONTHS, parse_date, split_amount

AS_TYPED, SPOKEN_DATE, LAST_WORD = "as typed", "31 May 2024", "last word"
DATE_STYLES = (SPOKEN_DATE, "May 31, 2024")


def _date(layout: str, value: str) -> str | None:
    day = parse_date(value)
    if day is None:
        return None
    spoken = layout.format(day=day.day, month=MONTHS[day.month - 1], year=day.year)
    return spoken.lower() if value.islower() else spoken


def _date_in_own_order(value: str) -> str | None:
    """ "4 May 1945" for "04 May 1945", and "May 4, 1945" for "May 04 1945"."""
    return _date("{month} {day}, {year}" if value[0].isalpha() else "{day} {month} {year}", value)


def _list(last_joint: str, value: str) -> str:
    *others, last = list_items(value)
    if others and last_joint.strip(", ") in f"{others[-1]} {last}".split():  # "salt and pepper, vinegar"
        return value
    joint = last_joint.removeprefix(",") if len(others) == 1 and last_joint != ", " else last_joint
    return ", ".join(others) + joint + last if others else value


def _number(separator: str, decimals: int, value: str) -> str | None:
    """Digits that a spreadsheet does not store: "1,250" for 1250, and "4.50" for 4.5."""
    amount = split_amount(value)
    whole, _, fraction = amount.digits.partition(".") if amount else ("", "", "")
    if amount is None or not whole.isdecimal() or (whole[0] == "0" and whole != "0"):
        return None
    point = "." + fraction.ljust(decimals, "0") if fraction or decimals else ""
    return f"{amount.before}{Decimal(whole):{separator}}{point}{amount.after}"


def _last_word(value: str) -> str | None:
    """The "kettle" of "Aria Kettle"."""
    *others, last = value.split()
    return last.lower() if others and last.isalpha() and last.istitle() else None


def _without_remark(value: str) -> str | None:
    head, bracket, remark = value.partition(" (")
    return head if bracket and remark.endswith(")") and not head[-1].isdecimal() else None


def _before_comma(value: str) -> str | None:
    """The "Salem" of "Salem, Oregon"."""
    head, *rest = value.split(", ")
    return head if len(rest) == 1 and head.istitle() and rest[0][:1].isupper() and "(" not in value else None


def _without_kind(value: str) -> str | None:
    """The "Welsh" of "Welsh language"."""
    head, _, kind = value.rpartition(" ")
    return head if head.istitle() and kind.isalpha() and kind.islower() else None


STYLES: dict[str, Callable[[str], str | None]] = {
    AS_TYPED: str,
    "1,250": partial(_number, ",", 0),
    "4.50": partial(_number, "", 2),
    "1,250.00": partial(_number, ",", 2),
    SPOKEN_DATE: partial(_date, "{day} {month} {year}"),
    "date in its own order": _date_in_own_order,
    "May 31, 2024": partial(_date, "{month} {day}, {year}"),
    "May 2024": partial(_date, "{month} {year}"),
    "2024": partial(_date, "{year}"),
    LAST_WORD: _last_word,
    "without remark": _without_remark,
    "before the comma": _before_comma,
    "without its kind": _without_kind,
}
LIST_STYLES = {
    f"a, b{joint}c": partial(_list, joint)
    for joint in (" and ", ", and ", " or ", ", or ", " und ", " et ", " și ", ", ")
}
STYLES |= LIST_STYLES
