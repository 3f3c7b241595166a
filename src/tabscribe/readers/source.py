"""Bytes from a file, a pipe or memory: unpacked, within the size limit, and decoded."""

import gzip
import io
import logging
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, Any, cast

from charset_normalizer import from_bytes

from tabscribe.errors import DataError
from tabscribe.readers import limits

log = logging.getLogger(__name__)

_BLOCK = 1 << 16
# Left to choose among all code pages, the detector takes most short Western files for Central European ones. These are
# in order of preference: it ranks by likeness to prose, by which ticks in UTF-8 can lose to their own mojibake.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "utf_16_le", "utf_16_be"]


class Source:
    """One input. It can be read once, or again and again unless it is a pipe."""

    def __init__(self, file: io.BufferedReader[Any], name: str, max_unpacked: int = limits.UNPACKED_BYTES) -> None:
        self.name = name
        self.suffix = PurePath(name.lower().removesuffix(".gz")).suffix
        self._file = file
        self._max_unpacked = max_unpacked
        self._is_gzipped = file.peek(2).startswith(b"\x1f\x8b")
        self._start = file.tell() if file.seekable() else None
        self._rest = self._read_blocks()
        self.head = next(self._rest, b"")

    def check_unpacked(self, size: int) -> None:
        if size > self._max_unpacked:
            raise DataError(
                f"{self.name}: unpacks to more than the limit of {self._max_unpacked // 1_000_000:,} MB. "
                "Split it, or give it as a plain CSV or JSON Lines file."
            )

    def stream(self) -> io.BufferedReader:
        return io.BufferedReader(_Joined(self._blocks()), _BLOCK)

    def text(self, encoding: str | None) -> IO[str]:
        """The text with its own line ends. A bad byte becomes a lone surrogate, for its row to report."""
        text = io.TextIOWrapper(self.stream(), encoding or self._encoding(), errors="surrogateescape", newline="")
        return cast(IO[str], text)

    @contextmanager
    def random_access(self) -> Iterator[IO[bytes]]:
        """The content as a file that can seek, which zip and Parquet need."""
        if self._start == 0 and not self._is_gzipped:
            yield self._file
            return
        with tempfile.TemporaryFile() as copy:
            copy.writelines(self._blocks())
            yield copy

    def _encoding(self) -> str:
        """Ask the detector about the first block that is not plain ASCII, however late it comes.

        Going through the whole file also refuses a damaged or oversized archive before any work is spent on it.
        """
        sample = self.head
        for block in () if self._start is None else self._blocks():
            if sample.isascii() and not block.isascii():
                sample = block
        plausible = from_bytes(sample, threshold=0.5, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
        found = min(plausible, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
        if found is None:
            raise DataError(
                f"{self.name}: is not text in UTF-8, UTF-16 or Windows-1252. "
                "Save it as UTF-8, or name its encoding, as in --encoding cp1251."
            )
        if found.encoding == "cp1252":
            log.warning("%s: read as Windows-1252. If its letters come out wrong, pass --encoding.", self.name)
        return found.encoding

    def _blocks(self) -> Iterator[bytes]:
        if self._start is None:
            yield from chain([self.head], self._rest)
        else:
            self._file.seek(self._start)
            yield from self._read_blocks()

    def _read_blocks(self) -> Iterator[bytes]:
        stream = gzip.GzipFile(fileobj=self._file) if self._is_gzipped else self._file
        size = 0
        try:
            while block := stream.read(_BLOCK):
                # End between characters, so that any block can be decoded alone.
                while block[-1] >= 0x80 and len(block) < 2 * _BLOCK and (more := stream.read(4)):
                    block += more
                size += len(block)
                if self._is_gzipped:
                    self.check_unpacked(size)
                yield block
        except (OSError, EOFError, zlib.error) as error:
            raise DataError(f"{self.name}: is damaged or cut short ({error}). Copy or export it again.") from None


class _Joined(io.RawIOBase):
    """Blocks of bytes as one stream."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._left = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._left or next(self._blocks, b"")
        size = min(len(block), len(buffer))
        buffer[:size], self._left = block[:size], block[size:]
        return size


@contextmanager
def open_source(path: str | Path) -> Iterator[Source]:
    """Open a file, or standard input for "-"."""
    if str(path) == "-":
        if sys.stdin.isatty():
            log.warning("Reading standard input. End it with Ctrl-D.")
        yield Source(cast(io.BufferedReader, sys.stdin.buffer), "standard input")
        return
    try:
        file = Path(path).open("rb")  # noqa: SIM115 (errors of the caller's own must not pass through this handler)
    except OSError as error:
        raise DataError(f"{path}: cannot be opened ({error.strerror}). Check the name and the folder.") from None
    with file:
        yield Source(file, str(path))


def lines(text: IO[str], name: str) -> Iterator[str]:
    """The lines with their ends, without a byte-order mark. A line past the limit is refused before it fills memory."""
    number = 0
    try:
        while line := text.readline(limits.LINE_CHARACTERS + 1):
            number += 1
            if len(line) > limits.LINE_CHARACTERS:
                raise DataError(
                    f"{name}, line {number}: is longer than the limit of {limits.LINE_CHARACTERS:,} characters. "
                    "Put each row or table on a line of its own."
                )
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise undecodable(name, error) from None


def undecodable(name: str, error: UnicodeError) -> DataError:
    return DataError(f"{name}: cannot be decoded ({error}). Save it as UTF-8, or name its encoding with --encoding.")
