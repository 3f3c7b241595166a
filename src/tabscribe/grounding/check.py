"""The fact checker: a text's mentions as spans and findings."""

from collections.abc import Iterator

from tabscribe.grounding.align import Aligner, Mention
from tabscribe.grounding.passage import words_of
from tabscribe.grounding.schema import Schema
from tabscribe.marks import Finding, Span
from tabscribe.result import Result
from tabscribe.table import Record, Table


class Checker:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.aligner = Aligner(schema)
        self._required = frozenset(name for name, spec in schema.fields.items() if spec.required)

    def check(self, text: str, table: Table) -> Result:
        """Check a text against a table that the schema has prepared."""
        spans, findings = [], []
        addressed: dict[tuple[str, str], Record] = {}
        for mention in self.aligner.align(text, table):
            if cell := mention.record:
                addressed[cell.entity, cell.field] = cell
            if mention.is_echo:
                continue
            if mention.verdict != "supported":
                findings.append(
                    Finding(mention.start, mention.end, mention.verdict, self._message(text, mention), cell)
                )
            elif cell:
                spans.append(Span(mention.start, mention.end, cell.entity, cell.field, cell.value))
        for cell in self._unsaid(table, addressed) if self._required else ():
            findings.append(Finding(None, None, "missing", f"The text does not say that {self._fact(cell)}.", cell))
        return Result(text, tuple(spans), tuple(findings), table)

    def _unsaid(self, table: Table, addressed: dict[tuple[str, str], Record]) -> Iterator[Record]:
        """The required cells that the text leaves out. "Jo Lee" is said by a fuller name, "Jo D. Lee"."""
        for cell in table.records:
            if cell.field in self._required and (cell.entity, cell.field) not in addressed:
                words = set(words_of(cell.value))
                is_name = self.schema.fields[cell.field].kind in ("name", "text") and len(words) > 1
                if not (is_name and any(words.issubset(words_of(said.value)) for said in addressed.values())):
                    yield cell

    def _message(self, text: str, mention: Mention) -> str:
        said = " ".join(text[mention.start : mention.end].split())
        if mention.record is None:
            return f"“{said}” is not supported: {mention.reason}." if mention.reason else f"“{said}” is in no cell."
        reason = mention.reason and f"; {mention.reason}"
        return f"“{said}” conflicts with the table, where {self._fact(mention.record)}{reason}."

    def _fact(self, cell: Record) -> str:
        if cell.value == cell.entity:
            return f"the row is {cell.entity}"
        spec = self.schema.fields.get(cell.field)
        return f"{spec.label if spec and spec.label else cell.field} is {cell.value}" + (
            cell.entity and f" for {cell.entity}"
        )
