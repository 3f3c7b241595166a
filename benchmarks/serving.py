"""Load `tabscribe serve` on loopback: requests a second, latency, memory, and whether its texts are the command's.

    python benchmarks/serving.py [--requests 5000] [--clients 16]

Each client sends one invented restaurant and waits for the answer. No row is sent twice, but the model remembers its
search for rows that differ only in their names, so the first requests are the slowest. The clients share the cores.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import chain

import psutil

TABSCRIBE = [sys.executable, "-m", "tabscribe"]
CHOICES = {
    "eatType": ["pub", "coffee shop", "restaurant"],
    "food": ["Thai", "Italian", "French", "Indian", "Peruvian", "Japanese"],
    "priceRange": ["cheap", "moderate", "high", "less than £20", "£20-25", "more than £30"],
    "customer rating": ["low", "average", "high", "1 out of 5", "3 out of 5", "5 out of 5"],
    "area": ["riverside", "city centre"],
    "familyFriendly": ["yes", "no"],
    "near": ["Alder Bridge", "Millrace Lock", "Juniper Square"],
}
SYLLABLES = ["ba", "ko", "ri", "mu", "te", "la", "no", "vi", "sa", "de"]
ROUNDS = 10  # memory is read after each
WARM_UP = 32
MOST_COMPARED = 5000


def restaurant(number: int) -> dict[str, str]:
    """A name of its own and three to seven other cells."""
    rng = random.Random(number)
    name = "".join(SYLLABLES[int(digit)] for digit in f"{number:03}").title()
    return {"name": name} | {
        field: rng.choice(CHOICES[field]) for field in rng.sample(list(CHOICES), rng.randint(3, 7))
    }


@contextmanager
def server() -> Iterator[tuple[psutil.Process, int]]:
    command = [*TABSCRIBE, "serve", "--model", "restaurants", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            banner = process.stderr.readline()
            port = re.search(r"http://127\.0\.0\.1:(\d+)", banner) or sys.exit(banner)
            yield psutil.Process(process.pid), int(port[1])
        finally:
            process.terminate()


def client(port: int, numbers: range) -> list[tuple[int, float, str]]:
    """Each request's number, seconds and text."""
    answers = []
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        for number in numbers:
            body, began = json.dumps({"tables": [restaurant(number)]}).encode(), time.perf_counter()
            connection.request("POST", "/write", body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            content, seconds = reply.read(), time.perf_counter() - began
            if reply.status != 200:
                raise RuntimeError(f"Request {number} got {reply.status}: {content!r}")
            answers.append((number, seconds, json.loads(content)["results"][0]["text"]))
    return answers


def load(port: int, numbers: range, clients: int) -> list[tuple[int, float, str]]:
    with ThreadPoolExecutor(clients) as pool:
        return sorted(chain(*pool.map(partial(client, port), (numbers[i::clients] for i in range(clients)))))


def texts_of_the_command(n_rows: int) -> list[str]:
    rows = "".join(json.dumps(restaurant(number)) + "\n" for number in range(n_rows))
    command = [*TABSCRIBE, "write", "-", "--model", "restaurants", "--format", "jsonl"]
    written = subprocess.run(command, input=rows, stdout=subprocess.PIPE, encoding="utf-8")
    return [json.loads(line)["text"] for line in written.stdout.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--requests", type=int, default=5000)
    parser.add_argument("--clients", type=int, default=16)
    args = parser.parse_args()
    size, answers, megabytes, ends = args.requests // ROUNDS, [], [], []
    with server() as (process, port):
        load(port, range(args.requests, args.requests + WARM_UP), args.clients)
        began, cpu_before = time.perf_counter(), sum(process.cpu_times()[:2])
        for start in range(0, size * ROUNDS, size):
            answers += load(port, range(start, start + size), args.clients)
            ends.append(time.perf_counter() - began)
            megabytes.append(process.memory_info().rss / 1e6)
        cpu = sum(process.cpu_times()[:2]) - cpu_before
    percentiles = statistics.quantiles((1000 * latency for _, latency, _ in answers), n=100)
    print(f"{len(answers):,} requests from {args.clients} clients: {len(answers) / ends[-1]:.0f} a second")
    print(f"The first {size:,}: {size / ends[0]:.0f} a second")
    print(f"Latency: median {percentiles[49]:.0f} ms, p99 {percentiles[98]:.0f} ms")
    print(f"Server's CPU time: {1000 * cpu / len(answers):.1f} ms a request")
    print(f"Server's memory after every {size:,}:", *(f"{value:.0f}" for value in megabytes), "MB")
    served = [text for _, _, text in answers[:MOST_COMPARED]]
    same = sum(one == other for one, other in zip(served, texts_of_the_command(len(served)), strict=True))
    print(f"Same text as `tabscribe write`: {same:,} of {len(served):,}")


if __name__ == "__main__":
    main()
