"""Results as lines of a file: JSON Lines, or the user's rows handed back as CSV with the texts as a new column."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, islice

from tabscribe.readers.rows import take_cells
from tabscribe.result import Result
from tabscribe.table import Example
from tabscribe.values import field_key

log = logging.getLogger(__name__)

_HEADER_CELLS = 20_000  # JSON rows need not share their keys, so the header is gathered from this many
# A spreadsheet that expects semicolons or tabs starts a new cell at each of those and at a line break, quoted or not.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[ "]*[-=+@＝＋－＠])""")
_SIGNED_NUMBER = re.compile(r"[-+][$£€]?[\d.,]*(?:[eE][-+]?\d+)?%?")


def json_lines(pairs: Iterable[tuple[Example, Result]]) -> Iterator[str]:
    for _, result in pairs:
        line = json.dumps(result.to_dict(), ensure_ascii=False)
        # Some readers end a line at U+2028, and a terminal obeys C1 controls. JSON leaves both unescaped.
        yield (line if line.isprintable() else json.dumps(result.to_dict())) + "\n"


def defuse(cell: str) -> str:
    """Put an apostrophe before anything that a spreadsheet would run as a formula. Numbers keep their signs."""
    return _FORMULA.sub(r"\1'", cell) if _FORMULA.search(cell) and not _SIGNED_NUMBER.fullmatch(cell) else cell


def csv_lines(pairs: Iterable[tuple[Example, Result]]) -> Iterator[str]:
    """The header, then every row as it was given. A table of many rows has its text beside the first."""
    pairs = iter(pairs)
    head = take_cells(pairs, _HEADER_CELLS, lambda pair: pair[0])
    columns = dict.fromkeys(column for example, _ in head for row in _rows(example) for column in row)
    added = _new_names(columns, 1 + max((len(result.variants) for _, result in head), default=0))
    yield _line([*columns, *added])
    known = set(columns)
    for example, result in chain(head, pairs):
        texts = [variant.text for variant in (result, *result.variants)]
        for row in _rows(example):
            for column in () if example.problem else row.keys() - known:
                log.warning("%s: the column %r comes too late to be in the header.", example.origin, column)
                known.add(column)
            yield _line([*(row.get(column, "") for column in columns), *texts, *[""] * (len(added) - len(texts))])
            texts = []


def _rows(example: Example) -> Sequence[Mapping[str, str]]:
    """A data set's table has no row of the user's, so it is named instead."""
    return example.source_rows or [{} if example.problem else {"table": example.origin}]


def _new_names(columns: Iterable[str], how_many: int) -> list[str]:
    taken = set(map(field_key, columns))
    names = chain(["text"], (f"text {number}" for number in count(2)))
    return list(islice((name for name in names if field_key(name) not in taken), how_many))


def _line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(defuse, cells))
    return line.getvalue()
