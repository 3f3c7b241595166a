"""The public API for writing and checking."""

import itertools
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from os import PathLike
from typing import Any

from tabscribe.errors import DataError, SettingsError
from tabscribe.generators import load_generator
from tabscribe.generators.base import Generator, WriteOptions
from tabscribe.grounding.check import Checker
from tabscribe.grounding.schema import Schema
from tabscribe.marks import Finding
from tabscribe.models import folder as folders
from tabscribe.models.folder import ModelFolder
from tabscribe.readers import ReadOptions, read
from tabscribe.result import Result
from tabscribe.settings import flatten, override
from tabscribe.table import DERIVED, Example, Table

log = logging.getLogger(__name__)
_CELLS_AT_ONCE = 50_000  # read before any is written; this bounds the memory that a stream needs
_MAX_WARNINGS = 1000  # unknown columns to remember having named


class Writer:
    """Writes texts for tables, and checks texts against them.

    Wherever tables are taken, they may be a path, a dict, an iterable of dicts, or a pandas or Polars frame.
    The options of the writing methods are `variants`, `length`, `require`, `exclude` and `beam_size`.
    """

    def __init__(self, folder: ModelFolder | None = None, device: str = "auto", warn: bool = True) -> None:
        self.folder = folder
        self._warn = warn  # of columns that the model does not know
        self.device = device
        self._models: dict[ModelFolder, _Model] = {}

    @classmethod
    def load(cls, model: str | PathLike[str] | None = None, *, device: str = "auto") -> Writer:
        """Open a model folder or a bundled model. With none, each table gets the bundled model that fits it."""
        writer = cls(None if model is None else folders.find(model), device)
        if writer.folder:
            writer._model(writer.folder).generator  # noqa: B018 (a damaged folder should fail here, not later)
        return writer

    @property
    def schema(self) -> Schema:
        return self.folder.schema if self.folder else Schema()

    @property
    def generator(self) -> Generator:
        """The architecture's own object, for what only it offers, such as selection scores."""
        if not self.folder:
            raise SettingsError("This writer has no one model. Name one in Writer.load.")
        return self._model(self.folder).generator

    def write(self, table: Any, **options: Any) -> Result:
        """The text for one table."""
        return next(self.stream([_only(table)], **options))

    def write_many(self, tables: Any, reading: ReadOptions | None = None, **options: Any) -> list[Result]:
        """One result for each table, in order."""
        return list(self.stream(read(tables, reading or ReadOptions()), **options))

    def stream(self, examples: Iterable[Example], *, strict: bool = True, **options: Any) -> Iterator[Result]:
        """Like `write_many`, but a batch at a time.

        A row that cannot be written gets an empty text and a finding that says why. If that is so of all the first
        rows, the input is of the wrong kind, and the reason is raised unless `strict` is off.
        """
        chosen = override(WriteOptions(), {name: _listed(name, value) for name, value in options.items()})
        for number, batch in enumerate(batches(examples, _CELLS_AT_ONCE, _weight)):
            fitted = [self._fit(example) for example in batch]
            if strict and number == 0 and all(isinstance(fit, str) for fit in fitted):
                raise DataError(fitted[0])
            results = {i: _refusal(fit, batch[i].table) for i, fit in enumerate(fitted) if isinstance(fit, str)}
            by_model: dict[_Model, dict[int, Table]] = {}
            for position, fit in enumerate(fitted):
                if not isinstance(fit, str):
                    by_model.setdefault(fit[0], {})[position] = fit[1]
            for model, tables in by_model.items():
                if self._warn:
                    model.warn_of_unknown_fields(tables.values())
                results.update(zip(tables, model.write(list(tables.values()), chosen), strict=True))
            yield from (results[position] for position in range(len(batch)))

    def check(self, table: Any, text: str) -> Result:
        """Check anybody's text against one table."""
        cells = _only(table).table
        if found := self._prepare(cells):
            return self._model(found[0]).checker.check(text, found[1])
        return self._plain_checker.check(text, cells)

    def require_fit(self, examples: Iterable[Example]) -> None:
        """Raise the reason why the first table cannot be written, if that is so of them all."""
        reasons = []
        for fit in map(self._fit, examples):
            if not isinstance(fit, str):
                return
            reasons.append(fit)
        raise DataError(reasons[0])

    def _prepare(self, table: Table) -> tuple[ModelFolder, Table] | None:
        return (self.folder, self.folder.schema.prepare(table)) if self.folder else folders.bundled_for(table)

    @cached_property
    def _plain_checker(self) -> Checker:
        return Checker(Schema())

    def _model(self, folder: ModelFolder) -> _Model:
        return self._models.get(folder) or self._models.setdefault(folder, _Model(folder, self.device))

    def _fit(self, example: Example) -> tuple[_Model, Table] | str:
        """The model for a table and the table as that model takes it, or the reason why there is none."""
        if example.problem:
            return example.problem
        where = example.origin or "The table"
        if not example.table:
            return f"{where}: every cell is empty. Fill some in, or remove the row."
        if not (found := self._prepare(example.table)):
            return (
                f"{where}: no bundled model fits the columns {_names(example.table.fields)}. Name a model with "
                "--model, or make one from your own examples with `tabscribe train`."
            )
        folder, table = found
        model = self._model(folder)
        unknown = [name for name in table.fields if name not in folder.schema.fields] if folder.schema.fields else []
        try:
            model.generator.admit(table)
        except DataError as error:
            return f"{where}: {error}"
        if model.generator.reads_new_fields(table):
            return model, table
        if len(unknown) == len(table.fields):
            return (
                f"{where}: the model {folder.path.name} knows none of the columns {_names(unknown)}. It knows "
                f"{_names(folder.schema.fields)}. Rename the columns, or choose another model."
            )
        return model, table


class _Model:
    """What has been loaded of a folder."""

    def __init__(self, folder: ModelFolder, device: str) -> None:
        self.folder, self._device = folder, device
        self._lock = threading.Lock()
        self._warned: set[str] = set()

    @cached_property
    def generator(self) -> Generator:
        return load_generator(self.folder, self._device)

    @cached_property
    def checker(self) -> Checker:
        return Checker(self.folder.schema)

    def write(self, tables: Sequence[Table], options: WriteOptions) -> list[Result]:
        generator, defaults = self.generator, flatten(WriteOptions())
        for name, value in flatten(options).items():
            if value != defaults[name] and name not in generator.options:
                raise SettingsError(f"The model {self.folder.path.name} cannot honour {name}. Leave that option out.")
        size = generator.batch_size
        with self._lock:
            return [r for i in range(0, len(tables), size) for r in generator.write(tables[i : i + size], options)]

    def warn_of_unknown_fields(self, tables: Iterable[Table]) -> None:
        known = self.folder.schema.fields
        odd = (t for t in tables if known and not known.keys() >= set(t.fields))
        cells = (cell for table in odd if not self.generator.reads_new_fields(table) for cell in table)
        new = dict.fromkeys(
            c.field for c in cells if c.info != DERIVED and not (c.field in known or c.field in self._warned)
        )
        if new and len(self._warned) < _MAX_WARNINGS:
            self._warned.update(new)
            log.warning("The model %s does not know these columns: %s.", self.folder.path.name, _names(new))


def _only(table: Any) -> Example:
    examples = list(itertools.islice(read(table), 2))
    if len(examples) != 1:
        raise DataError(f"Expected one table, but got {'several' if examples else 'none'}. For many, use write_many.")
    if examples[0].problem:
        raise DataError(examples[0].problem)
    return examples[0]


def _weight(example: Example) -> int:
    return min(len(example.table), 50) + 10  # large tables need company too, to fill a device


def batches(examples: Iterable[Example], size: int, weight: Callable[[Example], int]) -> Iterator[list[Example]]:
    batch, n_cells = [], 0
    for example in examples:
        batch.append(example)
        n_cells += weight(example)
        if n_cells >= size:
            yield batch
            batch, n_cells = [], 0
    if batch:
        yield batch


def _listed(name: str, value: Any) -> Any:
    """One entity or field may be given without a list around it."""
    return (value,) if name in ("require", "exclude") and isinstance(value, str) else value


def _refusal(reason: str, table: Table) -> Result:
    return Result("", findings=(Finding(None, None, "missing", reason),), table=table)


def _names(names: Iterable[str], limit: int = 12) -> str:
    listed = [repr(name) for name in names]
    return ", ".join(listed[:limit]) + (f" and {len(listed) - limit} more" if len(listed) > limit else "")
