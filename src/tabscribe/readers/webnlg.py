"""WebNLG's XML (Gardent et al. 2017): each triple is a record whose entity is its subject."""

import tarfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO
from xml.etree import ElementTree  # it fetches no external entity, and Expat bounds the expansion of internal ones

from tabscribe.errors import DataError
from tabscribe.readers.cells import BadRowError, cell_text, clean_text
from tabscribe.readers.rows import Row
from tabscribe.readers.source import Source
from tabscribe.readers.splits import choose_files
from tabscribe.table import Example, Record, Table


def read_rows(xml: IO[bytes], name: str) -> Iterator[Row]:
    number = 0
    try:
        for _, element in ElementTree.iterparse(xml):
            if element.tag == "entry":
                number += 1
                yield _row(element, f"{name}, entry {number}")
                element.clear()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise DataError(f"{name}: is not well-formed XML ({error}). Mend it there.") from None
    if not number:
        raise DataError(f"{name}: has no <entry>, and WebNLG's is the only XML that can be read. Save it as CSV.")


def read_archive(source: Source, inside: str) -> Iterator[Row]:
    """The XML files of a tar archive, or of the folder `inside` it, in the order of their names."""
    try:
        with source.random_access() as file:
            file.seek(0)
            with tarfile.open(fileobj=file, mode="r:") as archive:
                members = {PurePosixPath(member.name): member for member in archive if member.isfile()}
                found = [path.relative_to(inside) for path in members if path.is_relative_to(inside)]
                folder = f"{source.name}/{inside}".rstrip("/")
                for path in choose_files(found, folder, (".xml",)):
                    if xml := archive.extractfile(members[inside / path]):
                        yield from read_rows(xml, f"{folder}/{path}")
    except tarfile.TarError as error:
        raise DataError(f"{source.name}: is not a sound tar archive ({error}). Copy it again.") from None


def _row(entry: ElementTree.Element, origin: str) -> Row:
    try:
        records = tuple(_record(triple.text or "") for triple in entry.iter("mtriple"))
        # Later releases wrap the text in <text>, and add translations.
        english = (lex for lex in entry.iter("lex") if lex.get("lang", "en") in ("en", ""))
        texts = tuple(filter(None, (clean_text(lex.findtext("text") or lex.text or "") for lex in english)))
    except BadRowError as error:
        return Row(origin, None, str(error))
    return Row(origin, Example(Table(records), texts, origin, "webnlg"), "" if records else "has no <mtriple>. Add one")


def _record(triple: str) -> Record:
    """`Aarhus_Airport | cityServed | "Aarhus, Denmark"`, with underscores and quotes undone."""
    parts = [part.replace("_", " ").replace('"', "").strip() for part in triple.split("|", 2)]
    if len(parts) != 3 or not all(parts):
        raise BadRowError(f"{triple[:60]!r} is not of the form 'subject | property | object'. Mend it")
    subject, field, value = (cell_text(part) or part for part in parts)
    return Record(subject, field, value)
