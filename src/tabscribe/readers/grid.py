"""A sheet of cells as people lay it out: a title above the header, empty rows, a row of units, totals below."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from tabscribe.errors import DataError
from tabscribe.readers.rows import Row
from tabscribe.values import split_amount

log = logging.getLogger(__name__)

HEAD_ROWS = 100  # the layout is worked out from this many filled rows
_TOTALS = frozenset({"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale"})
_NOTE = re.compile(r"(?:sources?|notes?|exported|generated|updated)\b[^:]*:|[*#] ", re.IGNORECASE)
_TITLE_SIGN = re.compile(r"\d{4}|:$|^#\s")
_UNIT = re.compile(r"[(\[].{1,15}[)\]]|\D{1,5}")


class Line(NamedTuple):
    number: int  # as a spreadsheet counts rows
    cells: Sequence[str]
    problem: str = ""


def read_rows(lines: Iterable[Line], name: str) -> Iterator[Row]:
    filled = (line for line in lines if line.problem or "".join(line.cells).strip())
    head = list(islice(filled, HEAD_ROWS))
    if not head:
        return
    start = _header_position(head)
    header, body = head[start], head[start + 1 :]
    if header.problem:
        raise DataError(f"{name}, row {header.number}: the header {header.problem}.")
    if not body:
        raise DataError(f"{name}: has a header but no rows below it. Add the rows, or export it again.")
    if start:
        log.warning("%s: row %d was taken for the header, and what is above it left out.", name, header.number)
    if _is_row_of_units(body):
        log.warning("%s, row %d: left out, as it holds the columns' units.", name, body.pop(0).number)
    columns = _column_names(header, name)
    # Some programs, and people who type a file, leave out a row's last separators. Elsewhere a short row has slipped.
    is_ragged = sum(len(line.cells) < len(columns) for line in body) > 1 and all(
        line.cells[-1] for line in body if line.cells
    )
    for line in _without_footer(chain(body, filled), name):
        if line.cells != header.cells or len(columns) == 1:  # files that were joined repeat their header
            yield _row(line, columns, name, is_ragged)


def _filled(line: Line) -> set[int]:
    return {position for position, cell in enumerate(line.cells) if cell.strip()}


def _header_position(head: Sequence[Line]) -> int:
    """The first row that is not much narrower than the table, and names the columns that most rows fill."""
    filled = [_filled(line) for line in head]
    width = sorted(map(len, filled))[-2 if len(head) > 2 else -1]  # one stray long row must not set the standard
    below = filled[len(filled) // 2 :]
    usual = {position for position in set().union(*below) if sum(position in row for row in below) * 2 > len(below)}
    # An index column has no header, so the first cell may be empty.
    wide = [number for number, row in enumerate(filled) if len(row | {0}) * 2 > width or head[number].problem]
    number = next((number for number in wide[:5] if usual - {0} <= filled[number]), wide[0])
    is_set_apart = number > 0 and head[number].number > head[number - 1].number + 1
    # A wide row that leaves a column unnamed may still be the header, so passing over it takes some evidence.
    passed_over = [head[earlier] for earlier in wide if earlier < number]
    is_preamble = is_set_apart or all(_is_above_header(line, filled[number]) for line in passed_over)
    return number if is_preamble and not any(split_amount(cell.strip()) for cell in head[number].cells) else wide[0]


def _is_above_header(line: Line, named: set[int]) -> bool:
    return len(named - _filled(line) - {0}) > 1 or any(map(_TITLE_SIGN.search, line.cells))


def _is_row_of_units(body: Sequence[Line]) -> bool:
    """Whether the first row has only short marks such as "kg" or "(£)", each above a column of numbers."""
    first, *others = body
    if first.problem or not others or not _filled(others[0]) - _filled(first):
        return False
    for position in _filled(first):
        below = [line.cells[position].strip() for line in others if position in _filled(line)]
        if not _UNIT.fullmatch(first.cells[position].strip()) or not below or not all(map(split_amount, below)):
            return False
    return True


def _without_footer(lines: Iterator[Line], name: str) -> Iterator[Line]:
    """Leave out the last rows if they hold only "Total" and numbers, or a note such as "Source: the council"."""
    yield next(lines)
    held: list[Line] = []
    for line in lines:
        held.append(line)
        if len(held) > HEAD_ROWS or not _is_footer(line):
            yield from held
            held.clear()
    for line in held:
        log.warning("%s, row %d: left out, as it holds totals or a note.", name, line.number)


def _is_footer(line: Line) -> bool:
    label, *others = [cell for cell in map(str.strip, line.cells) if cell] or [""]
    if others:
        return label.casefold().rstrip(":") in _TOTALS and all(map(split_amount, others))
    return _NOTE.match(label) is not None


def _column_names(header: Line, name: str) -> list[str]:
    """The headers, with "" for a column that has none."""
    columns = [" ".join(cell.split()) for cell in header.cells]
    positions: dict[str, int] = {}
    for position, column in enumerate(columns, 1):
        if column and positions.setdefault(column, position) != position:
            raise DataError(
                f"{name}, row {header.number}: columns {positions[column]} and {position} are both named "
                f"{column[:60]!r}. Rename one; if this row is not a header, add one above it."
            )
    while columns and not columns[-1]:
        columns.pop()
    return columns + [""] * (len(header.cells) - len(columns))


def _row(line: Line, columns: Sequence[str], name: str, is_ragged: bool) -> Row:
    cells, problem = line.cells, line.problem
    if len(cells) == len(columns) and all(columns):
        return Row(f"{name}, row {line.number}", dict(zip(columns, cells, strict=True)), problem)
    if not problem and "".join(cells[len(columns) :]).strip():
        problem = f"has {len(cells)} cells, but the header has {len(columns)}. Quote any cell that holds a separator"
    elif not problem and not is_ragged and any(columns[len(cells) :]):
        problem = f"has only {len(cells)} of the header's {len(columns)} cells. Add a separator for each empty one"
    named = enumerate(zip_longest(columns, cells, fillvalue=""), 1)
    data = {column or f"column {position}": cell for position, (column, cell) in named if column or cell.strip()}
    return Row(f"{name}, row {line.number}", data, problem)
