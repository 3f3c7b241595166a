"""How `write` and `check` hand over their results: as they come, and never at the cost of a file that exists."""

import argparse
import logging
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, TextIO

from tabscribe.errors import DataError, SettingsError
from tabscribe.readers import csv_lines, json_lines
from tabscribe.render import html, terminal
from tabscribe.render.marked import count
from tabscribe.result import Result
from tabscribe.table import Example

log = logging.getLogger(__name__)

_Pairs = Iterable[tuple[Example, Result]]
_SUFFIXES = {"text": (".txt",), "jsonl": (".jsonl", ".ndjson", ".json"), "csv": (".csv",), "html": (".html", ".htm")}
_NOT_WRITTEN = (".xlsx", ".xls", ".ods", ".parquet", ".gz", ".docx", ".pdf")
_MOST_REPORTED = 100  # tables whose findings are listed on standard error


def add_output_arguments(parser: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    parser.add_argument("--format", choices=formats, help="default: by the ending of FILE, or else text")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="default: standard output")
    parser.set_defaults(formats=formats)


def emit(pairs: _Pairs, args: argparse.Namespace, *, annotate: bool = False) -> int:
    """Write the results, and return the exit status: 2 if a row could not be read, 1 for findings, otherwise 0.

    With `annotate`, the texts are the user's own and the findings are the point, so the text format lists those.
    """
    path: Path | None = args.output
    form = args.format or next(
        (name for name in args.formats if path and path.suffix.lower() in _SUFFIXES[name]), "text"
    )
    if path:
        _check_destination(path, [args.tables, getattr(args, "texts", None)])
    tally = _Tally(lists_findings=form == "csv" or (form == "text" and not annotate))
    # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
    with _destination(path, "utf-8-sig" if form == "csv" else "utf-8") as file:
        pairs = iter(pairs)
        first = list(islice(pairs, 1))  # input that is refused outright should leave no half of a page behind
        pairs = tally.watch(_with_progress(chain(first, pairs), file))
        if form == "text":
            pieces = _annotated(pairs, file) if annotate else _texts(pairs, file)
        elif form == "html":
            pieces = html.page(((example.origin, result) for example, result in pairs), Path(args.tables).name)
        else:
            pieces = csv_lines(pairs) if form == "csv" else json_lines(pairs)
        file.writelines(pieces)
    if annotate or path or tally.with_findings or tally.unread:
        log.info("%s%s.", tally, f"; saved as {path}" if path else "")
    return 2 if tally.unread else int(tally.with_findings > 0)


@dataclass
class _Tally:
    """Counts what passes, and tells on standard error what the output's format has no place for."""

    lists_findings: bool
    texts: int = 0
    with_findings: int = 0
    unread: int = 0

    def watch(self, pairs: _Pairs) -> Iterator[tuple[Example, Result]]:
        for example, result in pairs:
            yield example, result
            if example.problem:
                self.unread += 1
                log.error("%s", example.problem)
                continue
            self.texts += 1
            faulty = [text for text in (result, *result.variants) if text.findings]
            self.with_findings += bool(faulty)
            if faulty and self.lists_findings and self.with_findings <= _MOST_REPORTED:
                sys.stderr.writelines(
                    terminal.findings(t, example.origin, color=_has_color(sys.stderr)) for t in faulty
                )
        if self.lists_findings and self.with_findings > _MOST_REPORTED:
            log.info("The findings of the first %d are listed. --format jsonl has them all.", _MOST_REPORTED)

    def __str__(self) -> str:
        unread = f"; {count(self.unread, 'table')} could not be read" if self.unread else ""
        return f"{count(self.texts, 'text')}, {self.with_findings or 'none'} with findings{unread}"


def _with_progress(pairs: _Pairs, file: IO[str]) -> _Pairs:
    """A running count on the terminal, unless the results themselves appear there."""
    if file.isatty() or not sys.stderr.isatty():
        return pairs
    from tqdm import tqdm

    return tqdm(pairs, unit=" texts", delay=1, leave=False)


def _has_color(file: IO[str]) -> bool:
    return file.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _shown(result: Result, file: IO[str]) -> str:
    return terminal.highlighted(result) if _has_color(file) else terminal.printable(result.text)


def _texts(pairs: _Pairs, file: IO[str]) -> Iterator[str]:
    """One line a table, with tabs between its variants. A terminal gets paragraphs instead."""
    is_terminal = file.isatty()
    for _, result in pairs:
        texts = (result, *result.variants)
        if is_terminal:
            is_block = len(texts) > 1 or "\n" in result.text
            yield "".join(_shown(text, file) + "\n" for text in texts) + "\n" * is_block
        else:
            yield "\t".join(terminal.one_line(text.text).replace("\t", " ") for text in texts) + "\n"


def _annotated(pairs: _Pairs, file: IO[str]) -> Iterator[str]:
    for example, result in pairs:
        if result.findings and not example.problem:
            yield terminal.findings(result, example.origin, color=_has_color(file))


def _check_destination(path: Path, inputs: Iterable[str | Path | None]) -> None:
    if path.suffix.lower() in _NOT_WRITTEN:
        raise SettingsError(f"{path}: {path.suffix} files cannot be written. Name a .csv, .txt, .jsonl or .html file.")
    for name in filter(None, inputs):
        try:
            is_input = os.path.samestat(os.fstat(0) if name == "-" else Path(name).stat(), path.stat())
        except OSError:
            continue
        if is_input and path.is_file():
            raise SettingsError(f"{path}: is the input, and would be lost. Give -o another name.")


@contextmanager
def _destination(path: Path | None, encoding: str) -> Iterator[IO[str]]:
    try:
        if path is None or str(path) == "-":
            yield _standard_output(sys.stdout)
            sys.stdout.flush()
            return
        with _replacing(path) as writable, writable.open("w", encoding=encoding, errors="replace", newline="") as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DataError(f"{path or 'Output'}: cannot be written ({error.strerror}). Give -o another place.") from None


def _standard_output(file: TextIO) -> TextIO:
    """Results are UTF-8 whatever the locale, so that no name is lost on the way into a file."""
    if hasattr(file, "reconfigure"):
        file.reconfigure(encoding="utf-8", errors="replace", newline="")
    return file


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Where to write so that `path` changes only once the new content is whole."""
    if path.exists() and not path.is_file():  # a pipe or a device; opening a folder gives the message
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".tabscribe-{secrets.token_hex(4)}.partial")
    try:
        partial.touch(exist_ok=False)
        if path.exists():
            shutil.copymode(path, partial)  # private stays private, and read-only is refused
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
