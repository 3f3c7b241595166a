"""Any value from a file or a frame, as the text that a person would type into a cell."""

import math
import re
import struct
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from tabscribe.readers import limits


class BadRowError(Exception):
    """One row cannot be used. The others still can, so this becomes an Example's `problem`."""


# "None" and "NA" are not here: they are also real values (no parking, Namibia).
_NOTHING = frozenset(
    {"", "-", "--", "–", "—", "n/a", "N/A", "N/a", "n.a.", "N.A.", "NaN", "nan", "NaT", "<NA>", "null", "NULL", r"\N"}
    | {"inf", "-inf", "Inf", "-Inf"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"}
)
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff\u202a-\u202e]")
_UNDECODED = re.compile(r"[\ud800-\udfff]")
_FULL_WIDTH_DIGITS = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")


def clean_text(text: str) -> str:
    """A text with its line breaks, but with accents composed and without what cannot be seen."""
    if len(text) > limits.CELL_CHARACTERS:
        raise BadRowError(f"has {len(text):,} characters, over the limit of {limits.CELL_CHARACTERS:,}. Shorten it")
    if text.isascii() and text.isprintable():
        return text.strip()
    if _UNDECODED.search(text):
        raise BadRowError("holds bytes that are not text in the file's encoding. Save as UTF-8, or pass --encoding")
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\r\n", "\n").replace("\xa0", " ").strip()


def cell_text(value: Any) -> str:
    """The value on one line; "" for an empty cell, and for what programs write in place of one."""
    text = value if type(value) is str else as_typed(value)
    return _cached_one_line(text) if len(text) < 50 else _one_line(text)


def _one_line(text: str) -> str:
    text = " ".join(clean_text(text).split())
    if text and "０" <= text[-1] <= "９" and (digits := text.translate(_FULL_WIDTH_DIGITS)).isascii():
        return digits
    return "" if text in _NOTHING else text


# Tables repeat their short values, a season of box scores two million times: clean and store each once.
_cached_one_line = lru_cache(maxsize=4096)(_one_line)


def native(value: Any) -> Any:
    """Python's own counterpart of a NumPy scalar or array."""
    if type(value).__module__ != "numpy":
        return value
    return (value.astype("datetime64[us]") if value.dtype.kind == "M" else value).tolist()


def as_typed(value: Any) -> str:
    """5.0 is "5", True is "yes", midnight is only a date, a list has commas, and None or NaN is nothing."""
    match value := native(value):
        case str():
            return str(value)
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return _float_text(value)
        case Decimal():
            return decimal_text(value)
        case datetime() | time():
            return _moment_text(value)
        case date():
            return value.isoformat()
        case timedelta():
            return str(timedelta(seconds=value.total_seconds()))
        case bytes():
            return value.decode(errors="surrogateescape")
        case list() | tuple():
            return ", ".join(filter(None, map(as_typed, value)))
        case set() | frozenset():
            return ", ".join(sorted(map(as_typed, value)))
        case Mapping():
            return "; ".join(f"{key}: {as_typed(item)}" for key, item in value.items())
        case _:
            return "" if type(value).__name__ == "NAType" else str(value)


def decimal_text(value: Decimal) -> str:
    """The digits as given (12.50), unless they are a program's way to write a float (12.0, 0.30000000000000004)."""
    if not value.is_finite():
        return ""
    if abs(value.adjusted()) > 30:
        return str(value)
    text = format(value, "f")
    if "." in text and len(value.as_tuple().digits) in (16, 17) and repr(float(value)) == text:
        return _float_text(float(value))
    return text.removesuffix(".0")


def _float_text(value: float) -> str:
    if not math.isfinite(value):
        return ""
    if abs(value) > 2**53:
        return repr(value)  # its last digits are lost, so spelling them out would invent them
    if value.is_integer():
        return str(int(value))
    text = f"{value:.15g}"  # as spreadsheets show it, without the noise of binary fractions
    if len(text) > 13 and _as_float32(value) == value:  # 4.2 in a float32 column arrives as 4.199999809265137
        text = next(short for digits in range(1, 10) if _as_float32(float(short := f"{value:.{digits}g}")) == value)
    return format(Decimal(text), "f") if abs(value) > 1e-30 else text


def _as_float32(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def _moment_text(value: datetime | time) -> str:
    if value != value:  # pandas' NaT
        return ""
    clock = f"{value.hour:02}:{value.minute:02}" + (f":{value.second:02}" if value.second else "")
    return clock if isinstance(value, time) else f"{value.date().isoformat()} {clock}".removesuffix(" 00:00")
