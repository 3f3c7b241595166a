"""Using all of the processor."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

LIMIT = "OMP_NUM_THREADS"  # as PyTorch and NumPy take it, and as Ray sets it for its workers


def count() -> int:
    if (limit := os.environ.get(LIMIT, "")).isdecimal() and int(limit):
        return int(limit)
    return os.process_cpu_count() or 1


def side_by_side[T, R](work: Callable[[T], R], tasks: Sequence[T]) -> list[R]:
    """For work that spends most of its time outside Python."""
    if (threads := min(count(), len(tasks))) < 2:
        return list(map(work, tasks))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, tasks))
