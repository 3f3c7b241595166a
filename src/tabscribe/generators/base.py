"""What the writer asks of an architecture."""

from collections.abc import Sequence
from dataclasses import dataclass

from tabscribe.errors import SettingsError
from tabscribe.grounding.schema import Schema
from tabscribe.result import Result
from tabscribe.settings import require_positive
from tabscribe.table import Table
from tabscribe.values import field_key


@dataclass(frozen=True, kw_only=True)
class WriteOptions:
    beam_size: int | None = None  # None keeps the model's own
    variants: int = 1  # different texts for each table
    length: int | None = None  # about how many words a report should have
    require: tuple[str, ...] = ()  # entities or fields to speak of
    exclude: tuple[str, ...] = ()  # entities or fields to leave out

    def __post_init__(self) -> None:
        require_positive(self, "beam_size", "variants", "length")


class Generator:
    """Tables come to it through the model's `Schema.prepare`."""

    batch_size: int  # how many tables the writer hands to `write` at once
    options: frozenset[str]  # the `WriteOptions` that it honours; the writer refuses the others

    def write(self, tables: Sequence[Table], options: WriteOptions) -> list[Result]:
        """One result for each table, in order."""
        raise NotImplementedError

    def admit(self, table: Table) -> None:
        """Raise the `DataError` that this table would bring on its whole batch."""

    def reads_new_fields(self, table: Table) -> bool:
        """Whether it would speak of this table's fields even if no example had them."""
        return False


def named_fields(names: Sequence[str], schema: Schema) -> set[str]:
    """The fields that a user means, give or take letter case, spacing and punctuation."""
    known = {field_key(name): name for name in schema.fields}
    if unknown := [name for name in names if field_key(name) not in known]:
        raise SettingsError(f"The model has no field {unknown[0]!r}. Choose from: {', '.join(known.values())}.")
    return {known[field_key(name)] for name in names}
