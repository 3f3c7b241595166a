"""Timing `tabscribe` as a user calls it."""

import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the most that the command and its workers held together, looked at four times a second


def command(*arguments: object) -> Cost:
    began, peak = time.perf_counter(), 0
    line = [sys.executable, "-m", "tabscribe", *map(str, arguments)]
    process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    for tick in range(sys.maxsize):
        if (status := process.poll()) is not None:
            break
        with suppress(psutil.Error):
            family = (process, *process.children(recursive=True)) if tick % 50 == 49 else ()
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.005)
    if status not in (0, 1):  # 1: findings
        sys.exit(f"{' '.join(line)} failed")
    return Cost(time.perf_counter() - began, peak / 2**20)
