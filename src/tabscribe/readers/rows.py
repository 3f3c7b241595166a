"""Rows, which every format yields, and the way from them to Examples."""

import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice
from typing import Any, NamedTuple

from tabscribe.errors import DataError
from tabscribe.readers import e2e, limits, rotowire
from tabscribe.readers.cells import BadRowError, as_typed, cell_text
from tabscribe.readers.columns import Columns, texts_in
from tabscribe.readers.nested import Flattener, holds_rows
from tabscribe.table import Example, Table


class Row(NamedTuple):
    origin: str
    data: Any  # a mapping from column to value, a list of them, or an Example that a data set's reader finished
    problem: str = ""


def is_data_set(data: Any) -> bool:
    """Whether the row is in a layout that knows its own texts and entities."""
    return isinstance(data, Example | Table) or rotowire.is_game(data) or e2e.is_input(data)


def to_examples(rows: Iterable[Row], columns: Columns, name: str, *, as_one_table: bool) -> Iterator[Example]:
    """One Example a row, a group of rows, or all rows."""
    if columns.options.group:
        return (_example(group, columns) for group in _groups(rows, columns))
    if as_one_table:
        return iter([replace(_example(_up_to_the_limit(rows), columns), origin=name)])
    return (_example([row], columns, is_row=True) for row in rows)


def _example(rows: Sequence[Row], columns: Columns, *, is_row: bool = False) -> Example:
    """The Example for rows that belong together. One bad row spoils it: a report on the others could be false."""
    first = rows[0]
    flattener = Flattener(columns)
    add, row = flattener.add if is_row else flattener.add_row, first
    try:
        if is_row and not first.problem and is_data_set(first.data):
            example = _data_set_example(first, columns)
        else:
            texts: list[str] = []
            for row in rows:
                if row.problem:
                    raise BadRowError(row.problem)
                add(row.data)
                texts += texts_in(columns.pick(row.data, columns.options.text))
            example = Example(flattener.table(), tuple(dict.fromkeys(texts)), first.origin, "", _as_given(rows))
        if len(example.table) > limits.TABLE_CELLS:
            raise BadRowError(f"has more than the limit of {limits.TABLE_CELLS:,} cells. Split it into several tables")
    except BadRowError as error:
        return Example(Table(()), origin=row.origin, source_rows=_as_given(rows), problem=f"{row.origin}: {error}.")
    if columns.options.rename:
        records = (record._replace(field=columns.renamed(record.field)) for record in example.table)
        example = replace(example, table=Table(tuple(records)))
    return example


def _data_set_example(row: Row, columns: Columns) -> Example:
    data = row.data
    if isinstance(data, Example):
        example = data
    elif isinstance(data, Table):
        example = Example(data, origin=row.origin)
    elif rotowire.is_game(data):
        example = rotowire.read_game(data, row.origin)
    else:
        example = e2e.read_input(data, row.origin)
    if isinstance(data, Mapping) and columns.options.text:
        example = replace(example, texts=texts_in(columns.pick(data, columns.options.text)))
    if columns.options.ignore or columns.options.text:
        kept = (record for record in example.table if not columns.is_left_out(record.field))
        example = replace(example, table=Table(tuple(kept)))
    return example


def _as_given(rows: Sequence[Row]) -> tuple[Mapping[str, str], ...]:
    """The user's rows to hand back: every column, with nothing respelled."""
    try:
        return tuple(
            {str(key): value if type(value) is str else as_typed(value) for key, value in row.data.items()}
            for row in rows
            if isinstance(row.data, Mapping)
        )
    except RecursionError:  # the row is reported for its nesting
        return ()


def _up_to_the_limit(rows: Iterable[Row]) -> list[Row]:
    """The rows of one table, or enough of them to show that it is too large."""
    kept = list(islice(rows, limits.TABLE_CELLS + 1))
    if len(kept) > limits.TABLE_CELLS:
        problem = f"makes a table of more than the limit of {limits.TABLE_CELLS:,} cells. Split it with --group"
        kept[0] = kept[0]._replace(problem=problem)
    return kept


def _groups(rows: Iterable[Row], columns: Columns) -> Iterator[list[Row]]:
    """The rows by group, in order of first appearance, wherever in the file they stand.

    They are sorted in a private temporary database, which spills to disk, so that memory stays flat.
    """
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.execute("CREATE TABLE rows (name TEXT, row BLOB)")
            database.executemany(
                "INSERT INTO rows VALUES (?, ?)",
                ((name, pickle.dumps(row)) for name, row in _with_groups(rows, columns)),
            )
            in_order = database.execute("SELECT MIN(rowid) OVER (PARTITION BY name), row FROM rows ORDER BY 1, rowid")
            for _, group in groupby(in_order, key=lambda found: found[0]):
                yield _up_to_the_limit(pickle.loads(row) for _, row in group)
    except sqlite3.OperationalError as error:
        raise DataError(f"The rows cannot be grouped ({error}). Make room in the temporary folder.") from None


def _with_groups(rows: Iterable[Row], columns: Columns) -> Iterator[tuple[str, Row]]:
    """Each row with its group's name. A row that names none counts against the group above it, or else below it."""
    column, name = columns.options.group, ""
    waiting: list[Row] = []
    for row in rows:
        try:
            named = cell_text(columns.pick(row.data, column)).casefold()
        except BadRowError as error:
            named, row = "", row._replace(problem=f"{column!r} {error}")
        if not named and not row.problem:
            row = row._replace(problem=f"{column!r} is empty, so its table is unknown. Fill it in on every row")
        # In a row whose cells have slipped, the group's name may stand in another column.
        cells = row.data.values() if row.problem and name and isinstance(row.data, dict) else ()
        has_slipped = any(str(cell).casefold() == name for cell in cells)
        name = name if has_slipped or not named else named
        waiting.append(row)
        if name or len(waiting) > limits.TABLE_CELLS:
            yield from ((name, row) for row in waiting)
            waiting.clear()
    yield from ((name, row) for row in waiting)


def is_flat(rows: Iterable[Row]) -> bool:
    """Whether these are a spreadsheet's kind of rows, and not tables in their own right."""
    return not any(is_data_set(row.data) or holds_rows(row.data) for row in rows)


def take_cells[Item](items: Iterator[Item], cells: int, example_of: Callable[[Item], Example]) -> list[Item]:
    """The next items, until their tables have about so many cells. Counting tables would not bound memory."""
    taken = []
    for item in items:
        taken.append(item)
        if (cells := cells - len(example_of(item).table) - 1) <= 0:
            break
    return taken
