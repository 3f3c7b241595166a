"""Telling a file's format, by its first bytes and then by its name, and handing it to that format's reader."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tabscribe.errors import DataError
from tabscribe.readers import delimited, excel, grid, json_files, parquet, webnlg, wikibio
from tabscribe.readers.options import ReadOptions
from tabscribe.readers.rows import Row
from tabscribe.readers.source import Source, lines, open_source
from tabscribe.readers.splits import choose_files

_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an Excel 97 workbook (.xls), or one with a password. Save it as .xlsx or CSV, without one",
    b"%PDF": "a PDF file. Export the table itself, as .xlsx or CSV",
    b"BZh91AY": "packed with bzip2. Unpack it first",
    b"\xfd7zXZ": "packed with xz. Unpack it first",
    b"\x28\xb5\x2f\xfd": "packed with Zstandard. Unpack it first",
    b"SQLite format": "a database. Export the table as CSV",
    b"\x89PNG": "a picture. Export the table itself, as .xlsx or CSV",
    b"\xff\xd8\xff": "a picture. Export the table itself, as .xlsx or CSV",
    b"```": "wrapped in a Markdown code fence (```). Remove the first and the last line",
}
_SPACE_AND_MARKS = b" \t\r\n\x00\xef\xbb\xbf\xff\xfe"  # with the byte-order marks, and the zero bytes of UTF-16


class Rows(NamedTuple):
    name: str
    rows: Iterator[Row]
    is_file: bool = True
    separator: str = ""  # of a CSV file


def open_rows(path: str | Path, options: ReadOptions, stack: ExitStack) -> Rows:
    """The rows of a file, a data set's folder, or a folder inside an archive. `stack` closes the file."""
    place = Path(path).expanduser() if str(path).startswith("~/") else Path(path)
    try:
        is_folder = str(path) not in ("-", "") and place.is_dir()
        archive = next((parent for parent in place.parents if parent.is_file()), None)
    except OSError, ValueError:  # no path at all: opening it gives the message
        is_folder, archive = False, None
    if is_folder:
        return Rows(str(path), _folder_rows(place, options))
    if archive and ".t" in archive.name:
        source = stack.enter_context(open_source(archive))
        return Rows(str(path), webnlg.read_archive(source, place.relative_to(archive).as_posix()))
    return source_rows(stack.enter_context(open_source(place)), options, place)


def source_rows(source: Source, options: ReadOptions, path: Path | None = None) -> Rows:
    """`path` is where the source lies, if the files beside it may be read too."""
    name, head = source.name, source.head
    if head.startswith(b"PK\x03\x04"):
        return Rows(name, excel.read_rows(source, options.sheet))
    for signature, what in _UNREADABLE.items():
        if head.startswith(signature):
            raise DataError(f"{name}: is {what}.")
    if head.startswith(b"PAR1") and b"\x00" in head:
        return Rows(name, parquet.read_rows(source))
    if head[257:262] == b"ustar" and b"\x00" in head:
        return Rows(name, webnlg.read_archive(source, ""))
    if source.suffix == ".box":
        return Rows(name, wikibio.read_rows(source, path, whole_paragraphs=options.paragraphs))
    if b"\x00" * 8 in head[:1024] and source.suffix not in (".csv", ".tsv"):
        raise DataError(f"{name}: is not a table in any format that can be read. Save it as CSV, .xlsx or JSON.")
    return _text_rows(source, options)


def _text_rows(source: Source, options: ReadOptions) -> Rows:
    name = source.name
    start = source.head[:4096].replace(b"\x00", b"").lstrip(_SPACE_AND_MARKS)
    is_json, is_lines = source.suffix == ".json", source.suffix in (".jsonl", ".ndjson")
    if start[:14].lower().startswith((b"<!doctype html", b"<html", b"<table")):
        raise DataError(f"{name}: is a web page. Open it in a spreadsheet and save it as .xlsx or CSV.")
    if not source.head:
        return Rows(name, iter(()))
    if source.suffix == ".xml" or start.startswith((b"<?xml", b"<benchmark")):
        return Rows(name, webnlg.read_rows(source.stream(), name))
    text = source.text(options.encoding)
    if start.startswith(b"[") and (is_json or is_lines or start[1:].lstrip().startswith((b"{", b"[", b'"', b"]"))):
        return Rows(name, json_files.read_list(text, name))
    if start and (is_json or is_lines or (start.startswith(b"{") and start[1:].lstrip().startswith((b'"', b"}")))):
        return Rows(name, json_files.read_objects(text, name, is_lines=is_lines))
    separator, cells = delimited.split_lines(lines(text, name))
    return Rows(name, grid.read_rows(cells, name), separator=separator)


def _folder_rows(folder: Path, options: ReadOptions) -> Iterator[Row]:
    found = (path for depth in range(1, 6) for path in folder.glob("/".join("*" * depth)) if path.is_file())
    relative = (PurePosixPath(path.relative_to(folder).as_posix()) for path in found)
    for path in choose_files(relative, str(folder), (".box", ".xml")):
        with open_source(folder / path) as source:
            yield from source_rows(source, options, folder / path).rows
