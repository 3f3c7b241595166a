"""Running a job's shards on Ray Data.

The data set holds the shards' names and not their rows. Each worker reads its shard with Tabscribe's own readers, so
cells mean what they mean to `tabscribe write`, and no row passes through Ray's object store.
"""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

from tabscribe.cluster.job import Job
from tabscribe.errors import SettingsError, TabscribeError
from tabscribe.writer import Writer

# Ray reads these on import. The second, despite its name, is the switch that keeps it to loopback on every system.
_PRIVATE = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


class ShardWriter:
    """One worker, which loads the model once."""

    def __init__(self, job: Job) -> None:
        self._job = job

    @cached_property
    def _writer(self) -> Writer:
        return Writer.load(self._job.model)

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[str]]:
        return {"problem": [self._write(str(shard)) for shard in batch["item"]]}

    def _write(self, shard: str) -> str:
        try:
            self._job.write(shard, self._writer)
        except TabscribeError as error:
            return str(error)
        except OSError as error:
            return f"{shard}: {error}. Every worker must be able to read the shards and write the results."
        return ""


def run(job: Job, shards: Sequence[str], *, workers: int | None, address: str | None) -> Iterator[str]:
    """Write the shards on the cluster at `address`, or on this machine. Yields each one's problem, or "", as it ends.

    Ray starts a worker that died again, and gives it the same shard.
    """
    if not find_spec("ray"):
        raise SettingsError("Ray is not installed. In Tabscribe's folder, run: pip install '.[ray]'")
    with _joined(address) if address else _started(workers):
        import ray

        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        size = min(workers or max(1, int(ray.cluster_resources().get("CPU", 1))), len(shards))
        written = ray.data.from_items(list(shards), override_num_blocks=len(shards)).map_batches(
            ShardWriter,
            fn_constructor_args=(job,),
            batch_size=None,
            # One shard at a time, or a worker would hoard shards while another idles.
            compute=ray.data.ActorPoolStrategy(size=size, max_tasks_in_flight_per_actor=1),
            num_cpus=1,
        )
        for batch in written.iter_batches(batch_size=None, prefetch_batches=0):
            yield from map(str, batch["problem"])


@contextmanager
def _joined(address: str) -> Iterator[None]:
    import ray

    try:
        connection = ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, ValueError) as error:
        raise SettingsError(f"There is no Ray cluster at {address!r}. Start one, or leave out --address.") from error
    with connection:
        yield


@contextmanager
def _started(workers: int | None) -> Iterator[None]:
    """A Ray of this run's own, which listens on loopback and calls nobody."""
    with patch.dict(os.environ, _PRIVATE):
        import ray

        # Even with the dashboard and usage statistics off, Ray starts an API server that asks the metadata addresses
        # of three clouds where it is running. No setting stops that, and Ray Data does not need the server.
        with patch("ray._private.node.Node.start_api_server"):
            connection = ray.init("local", num_cpus=workers, include_dashboard=False, logging_level=logging.ERROR)
        with connection:
            yield
