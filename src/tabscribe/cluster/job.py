"""A job on disk: its shards, their results, and the receipts that say which are finished.

A shard's results appear by one rename, and its receipt after that. Writing a shard twice therefore replaces its
results and never adds to them, whichever process dies and whenever.
"""

import itertools
import json
import os
import secrets
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet

from tabscribe.errors import DataError, SettingsError
from tabscribe.models import folder as folders
from tabscribe.readers import ReadOptions, json_lines, read
from tabscribe.result import Result
from tabscribe.table import Example
from tabscribe.writer import Writer

_SHARD_ENDINGS = (".parquet", ".jsonl", ".jsonl.gz", ".csv", ".csv.gz")


@dataclass
class Receipt:
    stamp: str  # of the shard as it was read
    texts: int = 0
    with_findings: int = 0
    unread: int = 0


@dataclass(frozen=True, kw_only=True)
class Job:
    """Paths are absolute, and the same on every machine. A shard is named by its path inside `source`."""

    source: Path
    output: Path
    model: str | None
    reading: ReadOptions

    @property
    def _records(self) -> Path:
        return self.output / "_job"  # Spark, Arrow and Ray all pass over names that start with an underscore

    def begin(self) -> list[str]:
        """The shards, in order. Refuses an output folder whose results would not belong with the new ones."""
        shards = self._shards()
        if self.output.is_relative_to(self.source):
            raise SettingsError(f"{self.output}: results there would be taken for shards. Give -o another folder.")
        settings, recorded = self._settings(), self._records / "settings.json"
        if recorded.exists() and recorded.read_text(encoding="utf-8") != settings:
            raise SettingsError(f"{self.output}: was begun with another model or options. Give -o a new folder.")
        present = set(_visible_files(self.output))
        if strangers := present - (set(map(self.results_of, shards)) if recorded.exists() else set()):
            raise SettingsError(f"{min(strangers)}: is not a result of these shards. Move it, or give -o a new folder.")
        try:
            self._publish(recorded, [settings])
        except OSError as error:
            raise SettingsError(f"{self.output}: cannot be written ({error.strerror}). Give -o another.") from None
        return shards

    def results_of(self, shard: str) -> Path:
        return self.output / f"{shard}.jsonl"

    def receipt(self, shard: str) -> Receipt | None:
        """None unless the shard's results are there, and the shard has not changed since."""
        if not (self._receipt_of(shard).exists() and self.results_of(shard).exists()):
            return None
        receipt = Receipt(**json.loads(self._receipt_of(shard).read_bytes()))
        return receipt if receipt.stamp == self._stamp(shard) else None

    def write(self, shard: str, writer: Writer) -> None:
        """Do what `tabscribe write SHARD --format jsonl` does."""
        receipt, path = Receipt(self._stamp(shard)), self.source / shard
        self.results_of(shard).unlink(missing_ok=True)
        examples, to_write = itertools.tee(() if _is_empty(path) else read(path, self.reading))
        pairs = zip(examples, writer.stream(to_write), strict=True)
        self._publish(self.results_of(shard), json_lines(_counted(pairs, receipt)))
        self._publish(self._receipt_of(shard), [json.dumps(asdict(receipt))])

    def tidy(self) -> None:
        """Remove what killed workers left half written."""
        for partial in self._records.glob("*.partial"):
            partial.unlink(missing_ok=True)

    def _shards(self) -> list[str]:
        found = [path for path in _visible_files(self.source) if path.name.lower().endswith(_SHARD_ENDINGS)]
        if not found:
            raise DataError(f"{self.source}: is not a folder with {', '.join(_SHARD_ENDINGS)} files. Check the name.")
        return sorted(path.relative_to(self.source).as_posix() for path in found)

    def _settings(self) -> str:
        models = folders.bundled() if self.model is None else [folders.find(self.model)]
        # The configuration holds the weights' checksum.
        sums = [zlib.crc32((m.path / name).read_bytes()) for m in models for name in (folders.CONFIG, folders.SCHEMA)]
        settings: dict[str, Any] = {"models": sums, "reading": asdict(self.reading)}
        return json.dumps(settings, sort_keys=True)

    def _receipt_of(self, shard: str) -> Path:
        return self._records / f"{shard}.receipt"

    def _stamp(self, shard: str) -> str:
        status = (self.source / shard).stat()
        return f"{status.st_size} bytes, changed at {status.st_mtime_ns}"

    def _publish(self, path: Path, lines: Iterable[str]) -> None:
        """Make a file appear whole or not at all, also if the machine loses power."""
        self._records.mkdir(parents=True, exist_ok=True)
        partial = self._records / f"{os.getpid()}-{secrets.token_hex(4)}.partial"
        with partial.open("w", encoding="utf-8", newline="") as file:
            file.writelines(lines)
            file.flush()
            os.fsync(file.fileno())
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.replace(path)


def _visible_files(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*"):
        if path.is_file() and not any(part.startswith((".", "_")) for part in path.relative_to(folder).parts):
            yield path


def _is_empty(shard: Path) -> bool:
    """A lone empty file is a mistake, but engines that write shards often leave some with no rows."""
    if shard.stat().st_size == 0:
        return shard.suffix != ".parquet"
    try:
        return shard.suffix == ".parquet" and not pyarrow.parquet.read_metadata(shard).num_rows
    except pyarrow.ArrowException, OSError:
        return False  # the reader says what is wrong with it


def _counted(pairs: Iterable[tuple[Example, Result]], receipt: Receipt) -> Iterator[tuple[Example, Result]]:
    for example, result in pairs:
        if example.problem:
            receipt.unread += 1
        else:
            receipt.texts += 1
            receipt.with_findings += bool(result.findings)
        yield example, result
