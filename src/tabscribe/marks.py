"""What can be said about a stretch of text: the cell that it states, or what is wrong with it."""

from dataclasses import dataclass
from typing import Literal

from tabscribe.table import Record

FindingKind = Literal["contradicted", "unsupported", "missing"]


@dataclass(frozen=True, slots=True)
class Span:
    """`text[start:end]` states this cell, or a cell derived from others."""

    start: int
    end: int
    entity: str
    field: str
    value: str


@dataclass(frozen=True, slots=True)
class Finding:
    """A fault of a text. A `missing` one is about something that is not there, so it has no offsets."""

    start: int | None
    end: int | None
    kind: FindingKind
    message: str
    cell: Record | None = None  # the cell that it conflicts with, whose value is the right one, or that is not said
