"""The examples of a run: counted, fingerprinted and split in one pass over their source."""

import hashlib
import heapq
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tabscribe.errors import DataError
from tabscribe.readers import ReadOptions, read, read_for_training
from tabscribe.table import Example

log = logging.getLogger(__name__)

_MAX_KEPT = 30_000  # examples; a file with more is read again on each pass
_HELD_OUT_SHARE, _MAX_HELD_OUT = 0.1, 300


class Corpus:
    """The examples that have a text. Going through it leaves out those that `hold_out` took."""

    def __init__(self, source: Any, options: ReadOptions) -> None:
        examples, self.options = read_for_training(source, options)  # which now name the text column
        self._read: Callable[[], Iterable[Example]] = lambda: read(source, self.options)
        self._held_out: set[bytes] = set()
        self.name = Path(source).name if isinstance(source, str | Path) else "the given rows"
        can_read_again = isinstance(source, str | Path) and (Path(source).is_file() or Path(source).is_dir())
        kept: list[Example] | None = []
        self.n_examples = self.n_texts = n_skipped = 0
        digest = hashlib.sha256()
        for example in examples:
            if example.problem:
                log.warning("Left out: %s", example.problem)
            elif not (example.texts and example.table):
                n_skipped += 1
            else:
                self.n_examples += 1
                self.n_texts += len(example.texts)
                self.dataset = example.dataset
                digest.update(_key(example) + "\0".join(example.texts).encode(errors="replace"))
                if kept is not None:
                    kept.append(replace(example, source_rows=()))
                    kept = None if can_read_again and len(kept) > _MAX_KEPT else kept
        if not self.n_examples:
            raise DataError(f"{self.name}: no row has both cells and a text. Name the column of texts with --text.")
        if n_skipped:
            log.warning("%s: left out %d rows that have no text or no cells.", self.name, n_skipped)
        if kept is not None:
            self._read = lambda: kept
        self.fingerprint = digest.hexdigest()

    def __iter__(self) -> Iterator[Example]:
        for example in self._read():
            if example.texts and example.table and not (self._held_out and _key(example) in self._held_out):
                yield example

    def hold_out(self) -> list[Example]:
        """Take a tenth of the tables out, chosen by their content, so that equal tables stay on one side."""
        n_wanted = min(int(self.n_examples * _HELD_OUT_SHARE), _MAX_HELD_OUT)
        keys = set(heapq.nsmallest(n_wanted, map(_key, self)))
        taken = [example for example in self if _key(example) in keys]
        if 2 * len(taken) > self.n_examples:  # too few different tables to spare any
            return []
        self._held_out = keys
        self.n_examples -= len(taken)
        self.n_texts -= sum(len(example.texts) for example in taken)
        return taken


def _key(example: Example) -> bytes:
    cells = "\0".join(sorted(map("\1".join, example.table.records)))
    return hashlib.blake2b(cells.encode(errors="replace"), digest_size=12).digest()
