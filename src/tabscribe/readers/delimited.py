"""CSV and TSV, with commas, semicolons, tabs or bars between the cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from tabscribe.readers import limits
from tabscribe.readers.grid import HEAD_ROWS, Line

_SEPARATORS = "\t;|,"  # of two that fit equally, the one that is rarer inside cells
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
# What keeps a spreadsheet from running a cell or dropping its zeros is no part of it: '=A1, ="02134".
_GUARD = re.compile(r"""^'(?=[-=+@])|^="([^"]*)"$""")


def split_lines(lines: Iterator[str]) -> tuple[str, Iterator[Line]]:
    """The separator, and the cells of each row."""
    head = list(islice(lines, HEAD_ROWS))
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        separator, head = hint[1], head[1:]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _evenness(head, candidate))
    return separator, _numbered(chain(head, lines), separator)


def _evenness(head: Sequence[str], separator: str) -> tuple[int, int]:
    """How many rows this separator cuts into equally many cells, and into how many.

    csv.Sniffer is no use here: a title row or decimal commas mislead it.
    """
    rows = [cells for cells, problem in _records(iter(head), separator) if not problem and cells]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(((count, width) for width, count in widths.items() if count * 4 > len(rows)), default=(0, 0))


def _numbered(lines: Iterator[str], separator: str) -> Iterator[Line]:
    for number, (cells, problem) in enumerate(_records(lines, separator), 1):
        yield Line(number, [_GUARD.sub(r"\1", cell) if cell[:1] in ("'", "=") else cell for cell in cells], problem)


def _records(lines: Iterator[str], separator: str) -> Iterator[tuple[list[str], str]]:
    """The cells of each row, or its problem. A quote that is never closed costs its own row, not those after it."""
    taken: list[str] = []  # the lines of the row being read
    again: list[str] = []

    def feed() -> Iterator[str]:
        size = 0
        for line in chain([again.pop()] if again else [], lines):
            size = size + len(line) if taken else len(line)
            taken.append(line)
            if size > limits.LINE_CHARACTERS:
                raise csv.Error("field larger than field limit")
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                yield cells, ""
                taken.clear()
            return
        except csv.Error:
            if len(taken) > 1:
                again.append(taken.pop())  # it may open a sound row of several lines
            yield from (_single_line(line, separator) for line in taken)
            taken.clear()


def _single_line(line: str, separator: str) -> tuple[list[str], str]:
    """Read a line on its own. Quotes that do not enclose a whole cell are part of it, as in `"Best" pizza`."""
    mark = re.escape(separator)
    cell = re.compile(rf' *+"((?:[^"]|"")*+)" *+(?:{mark}|$)|([^{mark}]*+)(?:{mark}|$)')
    line = line.rstrip("\r\n")
    found = [match for match in cell.finditer(line) if match[0] or line.endswith(separator)]
    cells = [match[2] if match[1] is None else match[1].replace('""', '"') for match in found]
    if any(len(text) > limits.CELL_CHARACTERS for text in cells):
        return cells, f"has a cell over the limit of {limits.CELL_CHARACTERS:,} characters. Shorten it"
    if any(match[2] and match[2].lstrip().startswith('"') and match[2].count('"') % 2 for match in found):
        return cells, "has a quote that is not closed within the limit of one cell. Close it, or remove it"
    return cells, ""
