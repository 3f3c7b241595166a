"""A text with its evidence: what `write` and `check` return for each table."""

from dataclasses import dataclass, field
from typing import Any

from tabscribe.marks import Finding, Span
from tabscribe.render import html
from tabscribe.table import Table


@dataclass(frozen=True)
class Result:
    """A text, the cells that its phrases state, and its faults. Offsets count characters of `text`."""

    text: str
    spans: tuple[Span, ...] = ()
    findings: tuple[Finding, ...] = ()
    table: Table = field(default=Table(()), repr=False, compare=False)  # the cells that spans and findings name
    variants: tuple[Result, ...] = ()  # further texts for the same table, when several were asked for

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return html.notebook(self)

    def to_dict(self) -> dict[str, Any]:
        """The result as one line of JSONL holds it."""
        data: dict[str, Any] = {
            "text": self.text,
            "spans": [
                {"start": span.start, "end": span.end, "entity": span.entity, "field": span.field, "value": span.value}
                for span in self.spans
            ],
            "findings": [_finding_to_dict(finding) for finding in self.findings],
        }
        if self.variants:
            data["variants"] = [variant.to_dict() for variant in self.variants]
        return data


def _finding_to_dict(finding: Finding) -> dict[str, Any]:
    data: dict[str, Any] = {} if finding.start is None else {"start": finding.start, "end": finding.end}
    data |= {"kind": finding.kind, "message": finding.message}
    if cell := finding.cell:
        data |= {"entity": cell.entity, "field": cell.field, "value": cell.value}
    return data
