import asyncio
import threading

import pytest

from tabscribe.web import batching
from tabscribe.web.batching import Batcher, BusyError


def run(requests, *, batch_size=8, queue_size=100):
    """Submit all requests at once to a worker that doubles numbers and refuses 13. Returns answers and batches."""
    batches = []

    def work(numbers):
        batches.append(numbers)
        if 13 in numbers:
            raise ValueError("unlucky")
        return [2 * number for number in numbers]

    async def submit_all():
        batcher = Batcher(work, batch_size=batch_size, queue_size=queue_size)
        answers = await asyncio.gather(*map(batcher.submit, requests), return_exceptions=True)
        assert batcher.queued == 0
        return answers

    return asyncio.run(submit_all()), batches


def test_requests_that_wait_together_share_a_batch():
    assert run([[1], [2, 3], [], [4]]) == ([[2], [4, 6], [], [8]], [[1, 2, 3, 4]])


def test_clients_that_began_apart_come_to_share_one_batch(monkeypatch):
    monkeypatch.setattr(batching, "_PATIENCE", 1e9)
    monkeypatch.setattr(batching, "_MOST_PATIENCE_SECONDS", 30)
    batches, both_asked = [], threading.Event()

    def work(names):
        batches.append(sorted(names))
        both_asked.wait(30)
        return names

    async def ask():
        batcher = Batcher(work, batch_size=8, queue_size=8)
        early = asyncio.create_task(batcher.submit(["early"]))
        while not batches:
            await asyncio.sleep(0)
        late = asyncio.create_task(batcher.submit(["late"]))
        await asyncio.sleep(0)
        both_asked.set()
        await early
        await asyncio.gather(batcher.submit(["early again"]), late)

    asyncio.run(ask())
    assert batches == [["early"], ["early again", "late"]]


def test_a_small_request_does_not_wait_for_a_large_one():
    large = list(range(20, 50))
    answers, batches = run([large, [1]], batch_size=4)
    assert answers == [[2 * number for number in large], [2]]
    assert 1 in batches[0]
    assert max(map(len, batches)) == 4


@pytest.mark.parametrize("batch_size", [1, 3, 8])
def test_a_failure_reaches_only_the_request_that_caused_it(batch_size):
    (before, failed, after), _ = run([[1, 2], [12, 13, 14], [3]], batch_size=batch_size)
    assert (before, after) == ([2, 4], [6])
    assert isinstance(failed, ValueError)


def test_a_full_queue_refuses_what_does_not_fit():
    (first, refused, last), _ = run([[1, 2], [3, 4], [5]], queue_size=3)
    assert (first, last) == ([2, 4], [10])
    assert isinstance(refused, BusyError)
