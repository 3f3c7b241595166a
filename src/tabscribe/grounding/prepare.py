"""Giving a user's table the field names and spellings that a schema knows."""

from collections.abc import Mapping, Sequence

from tabscribe.grounding.specs import Derived, FieldSpec, RowSpec
from tabscribe.table import Record, Table
from tabscribe.values import field_key, parse_flag


class Preparer:
    def __init__(
        self,
        fields: Mapping[str, FieldSpec],
        rows: Mapping[str, RowSpec],
        aliases: Mapping[str, tuple[str, ...]],
        derived: Sequence[Derived],
    ) -> None:
        self._fields = fields
        self._by_header = {field_key(header): name for name, spec in fields.items() for header in (*spec.headers, name)}

    def prepare(self, table: Table) -> Table:
        records = []
        for record in table:
            name = record.field if record.field in self._fields else self._by_header.get(field_key(record.field))
            if name:
                record = Record(record.entity, name, _respell(record.value, self._fields[name]), record.info)
            records.append(record)
        return Table(tuple(records))


def _respell(value: str, spec: FieldSpec) -> str:
    if value in spec.values:
        return value
    if spec.kind == "flag" and (flag := parse_flag(value)) is not None:
        return next((known for known in spec.values if parse_flag(known) is flag), value)
    if spec.kind == "category":
        return next((known for known in spec.values if field_key(known) == field_key(value)), value)
    return value
