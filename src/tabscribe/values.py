"""What a cell means, however a person or a spreadsheet spelled it.

These functions see one value at a time, so they never guess: "01/02/2024" is no date to them. The readers, which see
whole columns, rewrite such values first.
"""

import re
import unicodedata
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)

_DASHES = str.maketrans("‐‑‒–—−", "------")
# Signs that tell two headers or categories apart: FG and FG%, $ and $$, 4.5 and 45, A and A-.
_TELLING_SIGN = r"[%#+<>=*$£€¥₹★]|(?<=\d)[.,/:-](?=\d)|^-(?=\d)|(?<=\w)-$"
_SILENT_SIGN = re.compile(rf"({_TELLING_SIGN})|[\W_]")


@lru_cache(maxsize=8192)
def field_key(name: str) -> str:
    """A header or a category without letter case, spacing and the punctuation that carries no meaning."""
    tight = "".join(unicodedata.normalize("NFKC", name).casefold().translate(_DASHES).split())
    # To `re`, the vowel signs of Indic scripts are not letters.
    return _SILENT_SIGN.sub(lambda sign: sign[1] or sign[0] * (unicodedata.category(sign[0])[0] == "M"), tight) or tight


_FLAGS = dict.fromkeys(("yes", "y", "true", "✓", "✔", "☑", "✅", "ja", "oui", "sí", "wahr", "vrai", "verdadero"), True)
_FLAGS |= dict.fromkeys(("no", "n", "false", "✗", "✘", "☐", "❌", "nein", "non", "falsch", "faux", "falso"), False)


def parse_flag(value: str) -> bool | None:
    """Yes or no. 1 and 0 are left out: only a field's other values can tell whether they are counts."""
    return _FLAGS.get(value.strip().casefold())


class Amount(NamedTuple):
    """A number as typed, in three parts that join to give it back."""

    before: str  # sign and currency
    digits: str  # with their separators
    after: str  # currency or unit


_CODE = r"USD|EUR|GBP|JPY|CNY|INR|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|BRL|MXN|ZAR"
_CURRENCY = rf"(?:[A-Z]{{0,2}}\$|[£€¥₹₩₽₺₪฿¢]|{_CODE}|kr\.?|Rs\.?)"
_SYMBOL = (
    r"[%‰°℃℉\"″′]|°[CF]|[kcmµn]?m[²³23]?|[kmµ]?g|[mcd]?[lL]|[kKMGT]i?[bB]|[kMG]?(?:Wh?|Hz)|m?Ah|V|MP|hp|cc|t"
    r"|lbs?|oz|ft[²2]?|in|yd|mi|sqm|sqft|ha|mph|kph|rpm|kcal|ms|sec|min|hrs?|h"
)
# Words after a number that make it something other than that many of a unit.
_NO_UNIT = "|".join(("hundred|thousand|million|billion|trillion|dozen|am|pm", *(month.lower() for month in MONTHS)))
_WORD = rf"(?!(?:{_NO_UNIT})\b)(?:(?:sq\.?|square|cubic|fl\.?) )?[a-zäöüéè]{{2,}}\.?"
_AMOUNT = re.compile(
    rf"((?:[-+−]?{_CURRENCY} ?)?[-+−]?)"
    r"([0-9](?:[0-9]|[.,'’][0-9]|[ \xa0\u202f][0-9]{3})*+|\.[0-9]+)"
    rf"((?: ?(?:{_CURRENCY}|{_SYMBOL})| {_WORD})?(?:(?:/| per )[a-z]+[²³]?)?)"
)
_POINT_DECIMAL = re.compile(r"(?:[1-9]\d{0,2}(?:[,'’ \xa0\u202f]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}|\d*)(?:\.\d+)?")
_COMMA_DECIMAL = re.compile(r"(?:[1-9]\d{0,2}(?:[. \xa0\u202f]\d{3})+|\d+),\d+")


def split_amount(value: str) -> Amount | None:
    """Take "£1,200.50" or "12,5 kg" apart, without deciding what its separators mean."""
    match = _AMOUNT.fullmatch(value)
    return Amount(*match.groups()) if match else None


def parse_number(value: str) -> Decimal | None:
    """The number in "42", "-3.5", "£1,200.50", "12,5 kg" or "45%". A code such as "02134" is not one."""
    amount = split_amount(value.strip())
    if amount is None or re.match(r"0\d\d", amount.digits):
        return None
    if _POINT_DECIMAL.fullmatch(amount.digits):
        digits = re.sub(r"[^\d.]", "", amount.digits)
    elif _COMMA_DECIMAL.fullmatch(amount.digits):
        digits = re.sub(r"[^\d,]", "", amount.digits).replace(",", ".")
    else:
        return None
    return Decimal("-" + digits if "-" in amount.before or "−" in amount.before else digits)


_MONTH_NUMBERS = {name.lower()[:length]: number for number, name in enumerate(MONTHS, 1) for length in (3, 4, 9)}
TIME_OF_DAY = r"(?:[T ]|, | at )\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AaPp][Mm]|Z|UTC|[-+]\d\d:?\d\d)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_DATES = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?{form}(?:{TIME_OF_DAY})?", re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        rf"{_DAY}(?: of |[-/ ]){_MONTH}(?: ?, ?|[-/ ])(?P<year>\d{{4}})",
        rf"{_MONTH}[-/ ]{_DAY}(?: ?, ?|[-/ ])(?P<year>\d{{4}})",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月(?P<day>\d\d?)日",
    )
]
_EITHER_ORDER = re.compile(rf"(\d\d?)([-/])(\d\d?)\2(\d{{4}})(?:{TIME_OF_DAY})?")


def make_date(year: int, month: int, day: int) -> date | None:
    """That day, if the calendar has it."""
    try:
        return date(year, month, day)
    except ValueError:
        return None


def parse_date(value: str) -> date | None:
    """The day that "2024-01-31", "31 Jan 2024", "January 31st, 2024", "31.01.2024" or "1/31/2024" names."""
    value = value.strip()
    if not re.search(r"\d{4}", value):
        return None
    for form in _DATES:
        if match := form.fullmatch(value):
            month = int(match["month"]) if match["month"].isdigit() else _MONTH_NUMBERS.get(match["month"].lower(), 0)
            return make_date(int(match["year"]), month, int(match["day"]))
    if match := _EITHER_ORDER.fullmatch(value):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        readings = {make_date(year, first, second), make_date(year, second, first)} - {None}
        return readings.pop() if len(readings) == 1 else None
    return None
