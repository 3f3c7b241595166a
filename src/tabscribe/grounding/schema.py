"""What is known about a domain's fields: learned from examples, or written in a schema file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from tabscribe.table import Table

Kind = Literal["name", "category", "flag", "number", "date", "list", "text"]


@dataclass(frozen=True, kw_only=True)
class FieldSpec:
    kind: Kind
    mention_rate: float = 0.0  # the share of example texts that mention the field when it is filled
    required: bool = False  # a text that leaves it out gets a `missing` finding
    values: tuple[str, ...] = ()  # those seen in training, for kinds with few enough of them
    wordings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # value -> other phrases that state it


@dataclass(frozen=True, kw_only=True)
class Schema:
    fields: Mapping[str, FieldSpec] = field(default_factory=dict)

    def prepare(self, table: Table) -> Table:
        """Give the table this schema's field names and spellings, and add its derived cells."""
        return table

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], origin: str) -> "Schema":
        raise NotImplementedError
