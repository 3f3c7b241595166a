"""Excel workbooks. A cell is read as Excel shows it: 02134, 12% and £8.50 are stored as 2134, 0.12 and 8.5."""

import logging
import re
import warnings
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from itertools import islice
from typing import IO, Any, NamedTuple

from tabscribe.errors import DataError
from tabscribe.readers import grid
from tabscribe.readers.cells import as_typed
from tabscribe.readers.columns import listed
from tabscribe.readers.rows import Row
from tabscribe.readers.source import Source
from tabscribe.values import field_key

log = logging.getLogger(__name__)

# What openpyxl lets through from a damaged file. XML errors are SyntaxErrors.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, SyntaxError, TypeError, ValueError)
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')


def read_rows(source: Source, sheet: str | None) -> Iterator[Row]:
    try:
        with source.random_access() as file:
            with zipfile.ZipFile(file) as archive:
                source.check_unpacked(sum(member.file_size for member in archive.infolist()))
                if not any(name.startswith("xl/") and name.endswith(".xml") for name in archive.namelist()):
                    raise DataError(f"{source.name}: is a zip file, but no .xlsx. Unpack it, or save it as .xlsx.")
            sheets = _sheets(file, formulas=False)
            title = _choose(sheets, sheet, source.name)
            name = f"{source.name}, sheet {title!r}" if len(sheets) > 1 else source.name
            yield from grid.read_rows(_lines(file, sheets[title]), name)
    except _DAMAGE as error:
        raise DataError(f"{source.name}: is a damaged workbook ({error}). Open it and save it again.") from None


def _sheets(file: IO[bytes], *, formulas: bool) -> dict[str, Any]:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no cells
        sheets: list[Any] = load_workbook(file, read_only=True, data_only=not formulas, keep_links=False).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state the size wrongly, which would cut rows off
    return {sheet.title: sheet for sheet in sheets}


def _choose(sheets: dict[str, Any], wanted: str | None, name: str) -> str:
    if wanted is not None:
        titles = {str(number): title for number, title in enumerate(sheets, 1)}
        titles |= {field_key(title): title for title in sheets} | {title: title for title in sheets}
        if found := titles.get(str(wanted)) or titles.get(field_key(str(wanted))):
            return found
        raise DataError(f"{name}: has no sheet {wanted!r}, only {listed(list(sheets))}. Name one of those.")
    widths = {title: _width(sheet) for title, sheet in sheets.items() if sheet.sheet_state == "visible"}
    # A sheet of notes has one column, and is passed over if there is a table.
    used = [title for title, width in widths.items() if width > 1] or [title for title in widths if widths[title]]
    if len(used) > 1:
        log.warning("%s: reading the sheet %r. For %s, pass --sheet.", name, used[0], listed(used[1:]))
    return (used or list(sheets))[0]


def _width(sheet: Any) -> int:
    """The filled cells in the second fullest row: a table has a header and at least one row."""
    rows = sheet.iter_rows(max_row=1000, values_only=True)
    return sorted([0, 0, *(sum(value is not None for value in row) for row in rows)])[-2]


def _merged_down(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row, the column (from 0) and last row of each cell that is merged with those below it.

    openpyxl tells of merged cells only when it holds the whole sheet in memory, so they are looked up in the XML.
    """
    from openpyxl.utils import column_index_from_string

    merged: dict[int, list[tuple[int, int]]] = defaultdict(list)
    with sheet._get_source() as xml:
        tail = b""
        while block := xml.read(1 << 20):
            for column, first, last in _MERGE.findall(tail + block):
                merged[int(first)].append((column_index_from_string(column.decode()) - 1, int(last)))
            tail = block[-60:]
    return merged


def _lines(file: IO[bytes], sheet: Any) -> Iterator[grid.Line]:
    from openpyxl.cell.read_only import EMPTY_CELL

    formulas, formulas_read, width = None, 0, 0
    merged = _merged_down(sheet)
    carried: dict[int, tuple[int, str]] = {}  # column -> the last row and the text of a merged cell
    for number, cells in enumerate(sheet.iter_rows(), 1):
        problem = ""
        # A stored cell without a value is either only styled, or a formula that no spreadsheet has calculated yet.
        blanks = [at for at, cell in enumerate(cells) if cell is not EMPTY_CELL and cell.value is None]
        if blanks := [at for at in blanks if cells[at].data_type == "n"]:
            formulas = formulas or _sheets(file, formulas=True)[sheet.title].iter_rows(values_only=True)
            row, formulas_read = next(islice(formulas, number - formulas_read - 1, None)), number
            if uncalculated := [cells[at].coordinate for at in blanks if row[at] is not None]:
                problem = f"has a formula without a result in {uncalculated[0]}. Open the workbook and save it again"
        texts = [_shown(cell.value, cell.number_format) for cell in cells]
        width = max(width, len(texts))
        texts += [""] * (width - len(texts))
        if any(texts):
            carried |= {column: (last, texts[column]) for column, last in merged.get(number, ()) if column < width}
            for column, (last, text) in carried.items():
                texts[column] = text if number <= last else texts[column]
        yield grid.Line(number, texts, problem)


class _Format(NamedTuple):
    before: str
    whole: str  # such as "#,##0" or "00000-0000"
    fraction: str
    after: str


_LITERAL = r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].'
_DECORATION = rf"((?:{_LITERAL}|[^0#?\"\\\[_*@/a-zA-Z.,])*)"
_NUMBER_FORMAT = re.compile(
    rf"(?P<before>{_DECORATION})"
    r"(?P<whole>[#,0]*[#0]|0(?:0|\\?[- ])*0)(?:\.(?P<fraction>[0#]*))?"
    rf"(?P<after>{_DECORATION})"
)


@lru_cache(maxsize=256)
def _parse_format(code: str) -> _Format | None:
    """The common number formats. Under any other, such as a fraction or thousands cut off, the stored value is used."""
    match = _NUMBER_FORMAT.fullmatch(code.partition(";")[0])
    if not match:
        return None
    before, after = (re.sub(_LITERAL, r"\1\2\3", match[part]) for part in ("before", "after"))
    return _Format(before.lstrip(), match["whole"].replace("\\", ""), match["fraction"] or "", after.rstrip())


def _shown(value: Any, code: str | None) -> str:
    form = _parse_format(code) if code and type(value) in (int, float) and abs(value) < 1e15 else None
    if form is None:
        return as_typed(value)
    is_percentage = "%" in re.sub(_LITERAL, "", code or "")
    number = Decimal(as_typed(value)) * (100 if is_percentage else 1)
    number = number.quantize(Decimal(1).scaleb(-min(len(form.fraction), 10)), ROUND_HALF_UP)
    whole, _, fraction = format(abs(number), ",f" if "," in form.whole else "f").partition(".")
    if "," not in form.whole:
        digits = list(whole.zfill(form.whole.count("0")))
        places = [digits.pop() if mark == "0" else mark for mark in reversed(form.whole.replace("#", ""))]
        whole = "".join(digits + places[::-1])
    fraction = fraction.rstrip("0").ljust(form.fraction.count("0"), "0")
    return f"{'-' * (number < 0)}{form.before}{whole}{'.' * bool(fraction)}{fraction}{form.after}"
