"""Files, frames and dicts in, Examples out.

Each format's module yields Rows. `rows` makes tables of them, and `spellings` settles what only a whole column can
tell. All of it streams. A row that cannot be used comes as an Example with a `problem`, in its place; a file that
cannot be used raises DataError.
"""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tabscribe.errors import DataError
from tabscribe.readers import e2e, frames, limits
from tabscribe.readers.columns import Columns, find_text_column
from tabscribe.readers.formats import Rows, open_rows, source_rows
from tabscribe.readers.json_files import parse_json
from tabscribe.readers.options import ReadOptions
from tabscribe.readers.returned import csv_lines, json_lines
from tabscribe.readers.rows import is_data_set, is_flat, to_examples
from tabscribe.readers.source import Source
from tabscribe.readers.spellings import Respeller
from tabscribe.readers.texts import read_texts, stream_texts
from tabscribe.table import Example

__all__ = [
    "ReadOptions",
    "csv_lines",
    "json_lines",
    "parse_json",
    "read",
    "read_bytes",
    "read_data",
    "read_for_training",
    "read_texts",
    "stream_texts",
]

_DEFAULTS = ReadOptions()
_HEAD_ROWS = 200  # the options' columns must appear within this many rows


def read(source: Any, options: ReadOptions = _DEFAULTS) -> Iterator[Example]:
    """The tables of a source, in order.

    The source is a path, "-" for standard input, a dict, an iterable of dicts, Tables or Examples, a pandas, Polars
    or Arrow frame, or one meaning representation such as "name[Blue Heron], food[Thai]".
    """
    with ExitStack() as stack:
        yield from _examples(_open(source, options, stack), options)


def read_bytes(content: bytes, name: str, options: ReadOptions = _DEFAULTS) -> Iterator[Example]:
    """The tables of a file that is in memory. The name only hints at the format, and appears in messages."""
    file = io.BufferedReader(io.BytesIO(content))
    yield from _examples(source_rows(Source(file, name, limits.UNPACKED_UPLOAD_BYTES), options), options)


def read_data(data: Any, options: ReadOptions = _DEFAULTS) -> Iterator[Example]:
    """The tables of parsed JSON, one or a list of them. Safe for strangers' data: no string is taken for a path."""
    return _examples(_in_memory(data if isinstance(data, list) else [data]), options)


def read_for_training(source: Any, options: ReadOptions = _DEFAULTS) -> tuple[Iterator[Example], ReadOptions]:
    """Like `read`, but if no text column is named, the obvious one is taken, and set in the options returned."""
    with ExitStack() as stack:
        opened = _open(source, options, stack)
        head = list(islice(opened.rows, _HEAD_ROWS))
        sound = [row.data for row in head if not row.problem]
        if options.text is None and sound and not any(map(is_data_set, sound)):
            options = replace(options, text=find_text_column(sound, Columns(options), opened.name))
        examples = _examples(opened._replace(rows=chain(head, opened.rows)), options)
        return _closing(stack.pop_all(), examples), options


def _closing(stack: ExitStack, examples: Iterator[Example]) -> Iterator[Example]:
    with stack:
        yield from examples


def _open(source: Any, options: ReadOptions, stack: ExitStack) -> Rows:
    if isinstance(source, str) and e2e.is_meaning(source) and not os.path.exists(source):  # noqa: PTH110 (never raises)
        return _in_memory(source)
    if isinstance(source, str | os.PathLike):
        return open_rows(source if isinstance(source, str) else Path(source), options, stack)
    return _in_memory(source)


def _in_memory(data: Any) -> Rows:
    return Rows("The data", frames.read_rows(data), is_file=False)


def _examples(opened: Rows, options: ReadOptions) -> Iterator[Example]:
    head = list(islice(opened.rows, _HEAD_ROWS))
    if not head:
        if opened.is_file:
            raise DataError(f"{opened.name}: is empty. Check that it is the right file, and that its export finished.")
        return
    columns = Columns(options)
    sound = [row for row in head if not row.problem]
    is_e2e = bool(sound) and all(e2e.is_input(row.data) for row in sound[:3])
    if sound:
        columns.check(
            [e2e.with_slots(row.data) if is_e2e and e2e.is_input(row.data) else row.data for row in sound], opened.name
        )
    if options.group and any(is_data_set(row.data) for row in sound):
        raise DataError(f"{opened.name}: its tables are whole already. Leave out --group.")
    as_one_table = bool(options.entity) and is_flat(sound)
    examples = to_examples(chain(head, opened.rows), columns, opened.name, as_one_table=as_one_table)
    # With a text column of the user's own, each row is a text to check or to score, not one more reference.
    if is_e2e and opened.is_file and e2e.is_reference_column(options.text):
        examples = e2e.fold(examples)
    yield from Respeller(options, is_file=opened.is_file, separator=opened.separator).respell(examples)
