"""Time and memory of `tabscribe train --recipe structural` on a WikiBio split repeated up to the whole data set's size.

    python benchmarks/structural_scale.py data/wikibio/train [--articles 72832 728321] [--steps 20]

Each size trains the paper's model for a few steps in a process of its own. A step costs the same at every size, so
what grows is the reading and encoding.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tabscribe.readers import read

WIKIBIO_ARTICLES = 728_321


def repeat(split: Path, articles: int, folder: Path) -> Path:
    """Write `articles` articles in WikiBio's layout, one sentence each."""
    boxes = next(split.glob("*.box")).read_bytes().splitlines(keepends=True)
    sentences = [f"{example.texts[0]}\n".encode() for example in read(split)]
    folder.mkdir()
    for suffix, lines in ((".box", boxes), (".sent", sentences), (".nb", [b"1\n"])):
        with (folder / "train").with_suffix(suffix).open("wb") as file:
            file.writelines(itertools.islice(itertools.cycle(lines), articles))
    return folder


def measure(split: Path, articles: int, steps: int) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU time, and the peak resident memory in GB."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [sys.executable, "-m", "tabscribe", "train", repeat(split, articles, folder / "train")]
        command += ["--valid", repeat(split, 20, folder / "valid"), "--recipe", "structural", "-o", folder / "model"]
        command += ["--set", f"steps={steps}", "--set", "validations=1"]
        began = time.monotonic()
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            messages = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(messages)
        return time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("split", type=Path, help="the folder of a WikiBio split")
    parser.add_argument("--articles", type=int, nargs="+", default=[WIKIBIO_ARTICLES // n for n in (8, 4, 2, 1)])
    parser.add_argument("--steps", type=int, default=20)
    args = parser.parse_args()
    for articles in args.articles:
        seconds, cpu_seconds, memory = measure(args.split, articles, args.steps)
        print(f"{articles:>9,} articles  {seconds:5.0f} s  {cpu_seconds:5.0f} CPU s  {memory:5.2f} GB", flush=True)


if __name__ == "__main__":
    main()
