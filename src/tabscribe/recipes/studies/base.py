"""A study's folder, which keeps every model and score as it comes, so that a stopped study goes on where it was."""

import importlib
import json
import logging
import multiprocessing
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from tabscribe.errors import DataError, ModelError, SettingsError
from tabscribe.metrics import Evaluator
from tabscribe.models.folder import CONFIG
from tabscribe.recipes.run import train
from tabscribe.recipes.studies import STUDIES
from tabscribe.recipes.studies.tables import Section, markdown
from tabscribe.render.terminal import one_line
from tabscribe.settings import require_positive
from tabscribe.writer import Writer

log = logging.getLogger(__name__)
_RECORD, _REPORT = "study.json", "results.md"


@dataclass(frozen=True, kw_only=True)
class Study:
    data: Path  # holds the data sets' folders, or is one of them
    output: Path
    n_seeds: int = 1
    small: bool = False  # a size for CPUs
    settings: Mapping[str, Any] = field(default_factory=dict)  # the user's changes, for every model
    jobs: int = 1  # processes

    def __post_init__(self) -> None:
        require_positive(self, "n_seeds", "jobs")
        if any(key.rpartition(".")[2] == "seed" for key in self.settings):
            raise SettingsError("A study sets each model's seed itself. Use --seeds N for more than one.")

    @property
    def seeds(self) -> range:
        return range(1, self.n_seeds + 1)

    def find(self, dataset: str, name: str) -> Path | None:
        """A data set's file, which may be gzipped, or the folder of one of its splits."""
        paths = (folder / f"{name}{suffix}" for folder in (self.data / dataset, self.data) for suffix in ("", ".gz"))
        return next((path for path in paths if path.exists()), None)

    def file(self, dataset: str, name: str) -> Path:
        if path := self.find(dataset, name):
            return path
        raise DataError(f"{self.data} holds no {dataset}/{name}. Fetch it with `tabscribe download {dataset}`.")

    def keep[T](self, name: str, compute: Callable[[], T]) -> T:
        """Compute something once. It is kept as `name`.json, and comes back as JSON gives it."""
        path = self.output / f"{name}.json"
        if not path.exists():
            _write_whole(path, json.dumps(compute(), ensure_ascii=False, indent=1))
        try:
            kept: T = json.loads(path.read_bytes())
        except ValueError as error:
            raise ModelError(f"{path} is damaged ({error}). Delete it, and it will be computed again.") from error
        return kept

    def model(self, name: str, tables: Any, *, settings: Mapping[str, Any], **options: Any) -> Writer:
        """Train a model once, in models/`name`. The user's settings win over these. The options are `train`'s."""
        path = self.output / "models" / name
        if (path / CONFIG).exists():
            return Writer.load(path)
        log.info("Training %s.", name)
        return train(tables, path, settings={**settings, **self.settings}, **options)

    def texts(self, name: str, write: Callable[[], Iterable[str]]) -> list[str]:
        """Write texts once. They are kept as `name`.txt, one a line, as `evaluate --texts` takes them."""
        path = self.output / f"{name}.txt"
        if not path.exists():
            _write_whole(path, "".join(f"{one_line(text)}\n" for text in write()))
        return path.read_text(encoding="utf-8").split("\n")[:-1]

    def each[T](self, task: Callable[..., T], arguments: Sequence[Sequence[Any]]) -> list[T]:
        """`task(self, *some)` for each of `arguments`, `jobs` at a time. The task is a module's own function."""
        if self.jobs == 1:
            return [task(self, *some) for some in arguments]
        threads = max(1, torch.get_num_threads() // self.jobs)
        spawn = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
        with ProcessPoolExecutor(self.jobs, spawn, torch.set_num_threads, (threads,)) as pool:
            futures = [pool.submit(task, self, *some) for some in arguments]
            try:
                results = []
                for future in futures:
                    results.append(future.result())
                    log.info("Finished %d of %d.", len(results), len(futures))
            except BrokenProcessPool as error:
                raise SettingsError(
                    "One of the study's processes was killed, perhaps for lack of memory. Repeat with fewer --jobs."
                ) from error
            finally:
                pool.shutdown(cancel_futures=True)
        return results


def scores_of(evaluator: Evaluator, texts: Sequence[str]) -> dict[str, float]:
    return {name: score.score for name, score in evaluator.score(texts).items()}


def run_study(name: str, study: Study) -> str:
    """Run or resume a study. Returns its report in Markdown, which is also left in its folder."""
    if name not in STUDIES:
        raise SettingsError(f"There is no study {name!r}. Choose from: {', '.join(STUDIES)}.")
    if not study.data.is_dir():
        raise DataError(f"{study.data} is not a folder. Name the one that `tabscribe download` filled.")
    _claim_folder(name, study)
    sections: list[Section] = importlib.import_module(f"{__package__}.{STUDIES[name]}").run(study)
    report = markdown(sections)
    _write_whole(study.output / _REPORT, report)
    return report


def _claim_folder(name: str, study: Study) -> None:
    """Refuse to mix results with those of other settings. More seeds may be added at any time."""
    record = study.output / _RECORD
    if study.output.is_file() or (not record.exists() and any(study.output.glob("*"))):
        raise ModelError(f"{study.output} exists, and was not made by `tabscribe study`. Choose another -o.")
    wanted = {"study": name, "data": str(study.data.resolve()), "small": study.small}
    wanted["settings"] = {key: str(value) for key, value in study.settings.items()}
    if not any(path.is_file() and path != record for path in study.output.rglob("*.json")):
        _write_whole(record, json.dumps(wanted, indent=1))  # an attempt that was refused holds nothing to mix with
    if (found := study.keep(record.stem, lambda: wanted)) != wanted:
        changed = ", ".join(f"{key} was {found.get(key)}" for key in wanted if found.get(key) != wanted[key])
        raise SettingsError(
            f"{study.output} holds another study ({changed}). Repeat its command, or choose another -o."
        )


def _write_whole(path: Path, text: str) -> None:
    unfinished = path.with_name(f"{path.name}.writing")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished.write_text(text, encoding="utf-8")
        unfinished.replace(path)
    except OSError as error:
        raise ModelError(f"{path} cannot be written ({error.strerror}). Choose another -o.") from error
