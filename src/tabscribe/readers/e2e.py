"""E2E's meaning representations (Novikova, Dušek and Rieser 2017): "name[Blue Heron], food[Thai]"."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from tabscribe.readers.cells import BadRowError, cell_text
from tabscribe.readers.columns import texts_in
from tabscribe.table import Example, Record, Table

_SLOT = r"([^\[\],]++)\[([^\[\]]*+)\]"
_MEANING = re.compile(rf"{_SLOT}(?:\s*+,{_SLOT})*+\s*+")
# The headers of the challenge's own files, and of the copies on the Hugging Face hub.
_MEANING_COLUMNS = ("mr", "MR", "Mr", "meaning_representation")
_TEXT_COLUMNS = ("ref", "REF", "Ref", "human_reference", "target")


def is_meaning(text: str) -> bool:
    return _MEANING.fullmatch(text) is not None


def is_input(row: Any) -> bool:
    return isinstance(row, str) or (isinstance(row, Mapping) and bool(_meaning(row)))


def is_reference_column(column: str | None) -> bool:
    return column is None or column in _TEXT_COLUMNS


def with_slots(row: Mapping[str, Any] | str) -> dict[str, Any]:
    """The row's columns and its slots."""
    meaning = _meaning(row)
    slots = {field.strip(): value for field, value in re.findall(_SLOT, meaning)} if is_meaning(meaning) else {}
    return slots if isinstance(row, str) else {**row, **slots}


def _meaning(row: Mapping[str, Any] | str) -> str:
    """The row's meaning representation, sound or not. A user's own column "mr" holds no brackets."""
    if isinstance(row, str):
        return row
    for column in _MEANING_COLUMNS:
        if isinstance(value := row.get(column), str) and "[" in value:
            return value
    return ""


def read_input(row: Mapping[str, Any] | str, origin: str) -> Example:
    meaning = _meaning(row)
    if not is_meaning(meaning):
        raise BadRowError(f"{meaning[:60]!r} is neither a row of cells nor of the form 'name[Blue Heron], food[Thai]'")
    slots = ((cell_text(field), cell_text(value)) for field, value in re.findall(_SLOT, meaning))
    table = Table(tuple(Record("", field, value) for field, value in slots if value))
    texts = () if isinstance(row, str) else texts_in(next((row[name] for name in _TEXT_COLUMNS if name in row), None))
    return Example(table, texts, origin, "e2e", ({"mr": meaning},))


def fold(examples: Iterable[Example]) -> Iterator[Example]:
    """One Example for each distinct input, with all its references: the files repeat an input for each."""
    folded: dict[Table | int, tuple[Example, list[str]]] = {}
    for number, example in enumerate(examples):
        _, texts = folded.setdefault(number if example.problem else example.table, (example, []))
        texts += example.texts
    return (replace(example, texts=tuple(texts)) for example, texts in folded.values())
