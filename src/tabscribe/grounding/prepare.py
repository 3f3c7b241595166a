"""Giving a user's table the field names, spellings and rows that a schema knows, and its derived cells.

A value that the schema does not know, and any name, stays exactly as typed.
"""

from collections.abc import Mapping, Sequence

from tabscribe.grounding.aliases import Aliases
from tabscribe.grounding.derive import derive
from tabscribe.grounding.regroup import Regrouper
from tabscribe.grounding.rows import Rows
from tabscribe.grounding.specs import Derived, FieldSpec, RowSpec
from tabscribe.grounding.spelling import Headers, Speller
from tabscribe.table import DERIVED, Record, Table


class Preparer:
    def __init__(
        self,
        fields: Mapping[str, FieldSpec],
        kinds: Mapping[str, RowSpec],
        aliases: Aliases,
        derived: Sequence[Derived],
    ) -> None:
        self._fields, self._kinds, self._derived = fields, kinds, derived
        percentages = {rule.field for rule in derived if rule.op == "percent"}
        spellers = {name: Speller(spec, name in percentages) for name, spec in fields.items()}
        self._headers = Headers(fields, spellers)
        self._spellers = {name: speller for name, speller in spellers.items() if speller.has_work}
        self._regrouper = Regrouper(fields, kinds, self._headers, aliases) if kinds else None

    def prepare(self, table: Table) -> Table:
        if not self._fields:
            return table
        given = [record for record in table.records if record.info != DERIVED]
        renamed = self._regrouper.arrange(given) if self._regrouper else self._headers.rename(given, "")
        records = [self._respell(cell) if cell.field in self._spellers else cell for cell in renamed]
        if self._derived:
            records += derive(Rows(Table(tuple(records)).rows, self._fields, self._kinds), self._derived, self._fields)
        return Table(tuple(records))

    def _respell(self, record: Record) -> Record:
        value = self._spellers[record.field].respell(record.value)
        return record if value == record.value else record._replace(value=value)
