"""Writing a long input in several processes, since checking is Python's work and threads cannot share it."""

import logging
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import cache
from itertools import chain, islice
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from tabscribe import cores
from tabscribe.errors import SettingsError
from tabscribe.models.folder import bundled
from tabscribe.models.graphs import runs_on_graphs
from tabscribe.result import Result
from tabscribe.table import Example
from tabscribe.writer import Writer, batches

log = logging.getLogger(__name__)

_USUAL_JOBS = 4  # at most, which keeps a bundled model's writing within 1 GB
_CELLS_A_TASK = 4000  # about a second's work
_FEWEST_TASKS = 3  # that repay starting the processes
_FIRST_TASKS = 12  # that are read before any is written

_Answer = tuple[list[Result], list[str]]  # with its warnings


def stream(writer: Writer, examples: Iterable[Example], jobs: int | None = None, **options: Any) -> Iterator[Result]:
    """As `writer.stream`. By default only the small models get processes: the others use every core as they are."""
    if jobs is None:
        is_small = all(runs_on_graphs(one, writer.device) for one in ([writer.folder] if writer.folder else bundled()))
        jobs = min(cores.count(), _USUAL_JOBS) if is_small else 1
    if jobs < 1:
        raise SettingsError(f"--jobs is {jobs}, but must be above 0.")
    tasks = batches(examples, _CELLS_A_TASK, lambda example: len(example.table) + 5)
    first = list(islice(tasks, _FIRST_TASKS if jobs > 1 else 0))
    if len(first) < _FEWEST_TASKS:
        yield from writer.stream(chain(*first, chain.from_iterable(tasks)), **options)
        return
    writer.require_fit(chain(*first))
    warned: set[str] = set()
    for results, warnings in _answers(writer, chain(first, tasks), jobs, options):
        for warning in (warning for warning in warnings if warning not in warned):
            log.warning("%s", warning)
            warned.add(warning)
        yield from results


def _answers(writer: Writer, tasks: Iterable[list[Example]], jobs: int, options: dict[str, Any]) -> Iterator[_Answer]:
    """In order, with only a few tasks under way, so that memory stays flat."""
    model, threads = writer.folder.path if writer.folder else None, max(1, cores.count() // jobs)
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _begin, (threads,))
    under_way: deque[Future[_Answer]] = deque()
    try:
        for task in tasks:
            under_way.append(pool.submit(_write, model, writer.device, task, options))
            if len(under_way) > 2 * jobs:
                yield under_way.popleft().result()
        yield from (answer.result() for answer in under_way)
    except BrokenProcessPool as error:
        raise SettingsError("A writing process was killed, perhaps for lack of memory. Try --jobs 1.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _begin(threads: int) -> None:
    os.environ[cores.LIMIT] = str(threads)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@cache
def _worker(model: Path | None, device: str) -> tuple[Writer, BufferingHandler]:
    heard = BufferingHandler(capacity=10_000)
    logging.getLogger("tabscribe").addHandler(heard)
    return Writer.load(model, device=device), heard


def _write(model: Path | None, device: str, examples: list[Example], options: dict[str, Any]) -> _Answer:
    writer, heard = _worker(model, device)
    heard.flush()
    results = list(writer.stream(examples, strict=False, **options))
    return results, [record.getMessage() for record in heard.buffer]
