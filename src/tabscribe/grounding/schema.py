"""What is known about a domain's fields: learned from examples, or written in a schema file."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from tabscribe.errors import DataError
from tabscribe.grounding.aliases import Aliases
from tabscribe.grounding.cells import is_bare_number
from tabscribe.grounding.prepare import Preparer
from tabscribe.grounding.rows import kind_of
from tabscribe.grounding.schema_file import from_data, to_data
from tabscribe.grounding.specs import Claim, Context, Derived, FieldSpec, Kind, Pattern, Reference, RowSpec
from tabscribe.grounding.validation import Validator
from tabscribe.table import DERIVED, Table

__all__ = ["FORMAT", "FieldSpec", "Kind", "Schema"]

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Schema:
    """Every part is optional: an empty schema works on any table."""

    about: str = ""
    rows: Mapping[str, RowSpec] = field(default_factory=dict)
    fields: Mapping[str, FieldSpec] = field(default_factory=dict)
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a name -> other names for the same thing
    derived: tuple[Derived, ...] = ()
    terms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # sets of phrases that others use as <term>
    references: tuple[Reference, ...] = ()
    background: tuple[Reference, ...] = ()  # names that no cell holds, but that are known to be right
    patterns: tuple[Pattern, ...] = ()
    contexts: tuple[Context, ...] = ()
    claims: tuple[Claim, ...] = ()
    unsupported: tuple[str, ...] = ()  # phrases that no table supports
    unwritten: tuple[str, ...] = ()  # words that the checker lets pass, but that a model must not learn to write
    plain: tuple[str, ...] = ()  # phrases that look like names or numbers, but state nothing

    def prepare(self, table: Table) -> Table:
        """Give the table this schema's field names and spellings, and add its derived cells."""
        return self._preparer.prepare(table)

    def known_share(self, prepared: Table) -> float:
        """The share of a table's own fields that this schema knows. An "area" of 120 is not a known category."""
        given = {cell.field: cell.value for cell in prepared.records if cell.info != DERIVED}
        known = sum(name in self.fields and _could_hold(self.fields[name], value) for name, value in given.items())
        return known / max(len(given), 1)

    def kind_of(self, row: Iterable[str]) -> str:
        """The kind of a prepared row that has these fields, or "" if it is of no known kind."""
        return kind_of(row, self.fields)

    @cached_property
    def names(self) -> Aliases:
        return Aliases(self.aliases)

    @cached_property
    def _preparer(self) -> Preparer:
        return Preparer(self.fields, self.rows, self.names, self.derived)

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, **to_data(self)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], origin: str) -> Schema:
        """Read and check a schema. `origin` names its file in messages."""
        if not isinstance(data, Mapping):
            raise DataError(f'{origin}: a schema is a JSON object, such as {{"format": {FORMAT}, "fields": {{}}}}.')
        if (version := data.get("format", 1)) != FORMAT:
            raise DataError(
                f"{origin}: the schema has format {version!r}, and this version of Tabscribe reads format {FORMAT}. "
                "Upgrade Tabscribe."
            )
        schema: Schema = from_data(cls, {key: data[key] for key in data if key != "format"}, f"{origin}: schema")
        Validator(schema, origin).run()
        return schema

    @classmethod
    def load(cls, path: str | Path) -> Schema:
        try:
            data = json.loads(Path(path).read_bytes())
        except OSError as error:
            raise DataError(f"{path}: the schema cannot be read ({error.strerror}). Check the path.") from error
        except (ValueError, RecursionError) as error:
            raise DataError(
                f"{path}: the schema is not valid JSON ({error}). Mend it, and save it as UTF-8."
            ) from error
        return cls.from_dict(data, str(path))


def _could_hold(spec: FieldSpec, value: str) -> bool:
    is_closed = spec.kind == "category" and bool(spec.values)
    return not (is_closed and is_bare_number(value)) or any(char.isdecimal() for known in spec.values for char in known)
