"""Other spellings of the headers and the values that a schema knows."""

from collections.abc import Mapping, Sequence

from tabscribe.grounding.dates import respell_date
from tabscribe.grounding.specs import FieldSpec
from tabscribe.table import Record
from tabscribe.values import field_key, parse_flag

_SIGNS = "%+#<>$£€¥"


def spelling_key(text: str) -> str:
    """As `field_key`, but "FG%" is not "FG", "A+" is not "A", and "2.5" is not "25"."""
    digits = "".join(char if char.isdigit() else " " for char in text).split()
    return field_key(text) + "".join(sign * text.count(sign) for sign in _SIGNS) + " ".join(digits)


class Headers:
    def __init__(self, fields: Mapping[str, FieldSpec]) -> None:
        self._fields = fields
        self._by_key: dict[str, dict[str, str]] = {}  # a header's key -> kind of row -> field
        for name, spec in fields.items():
            self._by_key.setdefault(spelling_key(name), {}).setdefault(spec.row, name)
        for name, spec in fields.items():
            for header in spec.headers:
                self._by_key.setdefault(spelling_key(header), {}).setdefault(spec.row, name)

    def meanings(self, header: str) -> dict[str, str]:
        """The field that a header stands for in each kind of row."""
        meanings = self._by_key.get(spelling_key(header), {})
        return meanings | {self._fields[header].row: header} if header in self._fields else meanings

    def field(self, header: str, kind: str) -> str | None:
        spec = self._fields.get(header)
        return header if spec and spec.row == kind else self.meanings(header).get(kind)

    def rename(self, records: Sequence[Record], kind: str) -> list[Record]:
        """Two columns never become one field: the one that already has the name keeps it, or else the first."""
        headers = dict.fromkeys(record.field for record in records)
        names: dict[str, str] = {}
        for header in headers:
            if (name := self.field(header, kind)) and name not in headers and name not in names.values():
                names[header] = name
        return [record._replace(field=names[record.field]) if record.field in names else record for record in records]


class Speller:
    """Gives one field's cells the spelling that training saw. It is false if it would never change one."""

    def __init__(self, spec: FieldSpec) -> None:
        self._spec = spec
        known = spec.values if spec.kind in ("flag", "category") else ()
        self._known = {self._key(value): value for value in reversed(known)}  # the commonest spelling wins
        self._known |= {
            self._key(other): value for value, others in spec.spellings.items() for other in (value, *others)
        }

    def __bool__(self) -> bool:
        return bool(self._known) or self._spec.kind == "date"

    def respell(self, value: str) -> str:
        if self._spec.kind == "date":
            return respell_date(value, self._spec.values[0]) if self._spec.values else value
        return self._known.get(self._key(value), value)

    def _key(self, value: str) -> str:
        flag = parse_flag(value)
        if flag is None and self._spec.kind == "flag":
            flag = {"1": True, "0": False}.get(value)
        if flag is not None:
            return f"flag {flag}"
        return spelling_key(value) + "-" * value.endswith("-") if field_key(value) else value
