"""Other spellings of the headers and the values that a schema knows."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from decimal import ROUND_HALF_UP
from functools import lru_cache

from tabscribe.grounding.cells import is_bare_number
from tabscribe.grounding.dates import respell_date
from tabscribe.grounding.specs import FieldSpec
from tabscribe.table import Record
from tabscribe.values import field_key, parse_flag, parse_number, split_amount

_TICKS = {"1": True, "1.0": True, "x": True, "t": True, "0": False, "0.0": False, "f": False}
_CLOCK = re.compile(r"(\d+):[0-5]\d")  # minutes with their seconds
_SERIAL_DAY = re.compile(r"[1-7]\d{4}")  # a spreadsheet's count of days, for 1927 to 2119
_DAY_ZERO = date(1899, 12, 30)


class Speller:
    """Gives one field's cells the spelling that training saw."""

    def __init__(self, spec: FieldSpec, is_percentage: bool) -> None:
        self._spec, self._is_percentage = spec, is_percentage
        known = spec.values if spec.kind in ("flag", "category") else ()
        self._known = {self._key(value): value for value in reversed(known)}  # the commonest spelling wins
        for value, others in spec.spellings.items():
            self._known |= dict.fromkeys(map(self._key, (value, *others)), value)
        self._trained = frozenset(self._known.values())
        self.has_work = bool(self._known or spec.decimals is not None or spec.kind in ("date", "flag"))

    def respell(self, value: str) -> str:
        if value in self._trained:
            return value
        if (decimals := self._spec.decimals) is not None:
            return value if value.isdecimal() and not decimals else self._number(value, decimals)
        if self._spec.kind == "date":
            if _SERIAL_DAY.fullmatch(value):
                value = (_DAY_ZERO + timedelta(int(value))).isoformat()
            return respell_date(value, self._spec.values[0]) if self._spec.values else value
        key = self._key(value)
        return self._known.get(key, key if self._spec.kind == "flag" and key in ("yes", "no") else value)

    def accepts(self, value: str) -> bool:
        """A field whose spellings are listed takes no column that holds something else."""
        return not self._spec.spellings or self._key(value) in self._known

    def _number(self, value: str, decimals: int) -> str:
        """Zeros are added or dropped, and other digits kept. Only a percentage that the schema derives is rounded."""
        if self._is_percentage and (number := parse_number(value)) is not None:
            is_share = number <= 1 and "%" not in value and "." in value
            return str((number * (100 if is_share else 1)).to_integral_value(ROUND_HALF_UP))
        if not decimals and (clock := _CLOCK.fullmatch(value)):
            return clock[1]
        amount = split_amount(value)
        if amount is None or not is_bare_number(amount.digits):
            return value
        whole, _, fraction = amount.digits.partition(".")
        fraction = fraction.rstrip("0").ljust(decimals, "0")
        return amount.before + whole + (fraction and f".{fraction}") + amount.after

    def _key(self, value: str) -> str:
        flag = parse_flag(value)
        if flag is None and self._spec.kind == "flag":
            flag = _TICKS.get(value.casefold())
        return field_key(value) if flag is None else "yes" if flag else "no"


class Headers:
    def __init__(self, fields: Mapping[str, FieldSpec], spellers: Mapping[str, Speller]) -> None:
        self._fields, self._spellers = fields, spellers
        self._by_kind: dict[str, set[str]] = {}
        self._by_key: dict[str, dict[str, str]] = {}  # a header's key -> kind of row -> field
        for name, spec in fields.items():
            self._by_key.setdefault(field_key(name), {}).setdefault(spec.row, name)
            self._by_kind.setdefault(spec.row, set()).add(name)
        for name, spec in fields.items():
            for header in spec.headers:
                self._by_key.setdefault(field_key(header), {}).setdefault(spec.row, name)
        self._choosy = {key for key, names in self._by_key.items() if any(fields[n].spellings for n in names.values())}
        self._meanings = lru_cache(maxsize=1024)(self._meanings_of)

    def meanings(self, cell: Record) -> dict[str, str]:
        """The field that a cell's header stands for in each kind of row."""
        return self._meanings(cell.field, cell.value if field_key(cell.field) in self._choosy else "")

    def _meanings_of(self, header: str, value: str) -> dict[str, str]:
        known = self._by_key.get(field_key(header), {})
        meanings = {kind: name for kind, name in known.items() if self._spellers[name].accepts(value)}
        return meanings | {self._fields[header].row: header} if header in self._fields else meanings

    def field(self, cell: Record, kind: str) -> str | None:
        spec = self._fields.get(cell.field)
        return cell.field if spec and spec.row == kind else self.meanings(cell).get(kind)

    def rename(self, records: Sequence[Record], kind: str) -> list[Record]:
        """Two columns never become one field: the one that already has the name keeps it, or else the first."""
        headers = {record.field: record for record in records}
        if headers.keys() <= self._by_kind.get(kind, set()):
            return list(records)
        names: dict[str, str] = {}
        for header, cell in headers.items():
            if (name := self.field(cell, kind)) and name not in headers and name not in names.values():
                names[header] = name
        return [record._replace(field=names[record.field]) if record.field in names else record for record in records]
