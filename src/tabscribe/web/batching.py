"""One model for many requests: whatever arrives while a batch runs makes the next batch."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

_PATIENCE = 0.3  # the share of a batch's time to wait after it for more requests
_MOST_PATIENCE_SECONDS = 0.03


class BusyError(Exception):
    """The queue has no room for this request now."""


class _Request[Task, Answer]:
    def __init__(self, tasks: Sequence[Task]) -> None:
        self.waiting = deque(tasks)
        self.answers: list[Answer] = []
        self.done: asyncio.Future[list[Answer]] = asyncio.get_running_loop().create_future()


class Batcher[Task, Answer]:
    """Runs `work` on one thread of its own, so the model need not be thread-safe and the server stays responsive."""

    def __init__(self, work: Callable[[list[Task]], list[Answer]], *, batch_size: int, queue_size: int) -> None:
        self._work = work
        self._batch_size = batch_size
        self._queue_size = queue_size
        self._queue: deque[_Request[Task, Answer]] = deque()
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="tabscribe-model")
        self._running: asyncio.Task[None] | None = None
        self._arrival = asyncio.Event()
        self.queued = 0  # tasks of the requests that have no answer yet

    async def submit(self, tasks: Sequence[Task]) -> list[Answer]:
        """One answer a task, in order. Raises what `work` raises for these tasks, and never for another request's."""
        if not tasks:
            return []
        if self.queued + len(tasks) > self._queue_size:
            raise BusyError
        request = _Request[Task, Answer](tasks)
        self._queue.append(request)
        self._arrival.set()
        if self._running is None or self._running.done():
            self._running = asyncio.create_task(self._drain())
        self.queued += len(tasks)
        try:
            return await request.done
        finally:
            self.queued -= len(tasks)

    async def _drain(self) -> None:
        while self._queue:
            batch, began = self._next_batch(), time.monotonic()
            await self._run(batch)
            n_clients = len({*batch, *self._queue})
            for request in batch:
                if not request.done.done() and not request.waiting:
                    request.done.set_result(request.answers)
            self._queue = deque(request for request in self._queue if not request.done.done())
            await self._wait_for(n_clients, min(_PATIENCE * (time.monotonic() - began), _MOST_PATIENCE_SECONDS))

    async def _wait_for(self, n_requests: int, seconds: float) -> None:
        """Clients that were just answered tend to ask again at once, and one batch costs much less than two halves."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while len(self._queue) < min(n_requests, self._batch_size):
                    self._arrival = asyncio.Event()  # an event is bound to the loop that first awaits it
                    await self._arrival.wait()

    def _next_batch(self) -> dict[_Request[Task, Answer], list[Task]]:
        """Requests take turns, a task each, so that one row does not wait behind a thousand."""
        batch: dict[_Request[Task, Answer], list[Task]] = {}
        for _ in range(self._batch_size):
            if not self._queue:
                break
            request = self._queue.popleft()
            batch.setdefault(request, []).append(request.waiting.popleft())
            if request.waiting:
                self._queue.append(request)
        return batch

    async def _run(self, batch: dict[_Request[Task, Answer], list[Task]]) -> None:
        tasks = [task for share in batch.values() for task in share]
        try:
            answers = deque(await asyncio.get_running_loop().run_in_executor(self._thread, self._work, tasks))
        except Exception as error:
            for request, share in batch.items():
                if len(batch) > 1:
                    await self._run({request: share})
                elif not request.done.done():
                    request.done.set_exception(error)
            return
        for request, share in batch.items():
            request.answers += [answers.popleft() for _ in share]
