"""Seconds for all the other work, from Python and as a command, on few, usual and ten times as many invented rows.

python benchmarks/other_work.py [--rows 10 1000 10000]
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from commands import command
from invented_restaurants import rows, save

import tabscribe
from tabscribe.grounding.align import Aligner
from tabscribe.render import html

WORDINGS = {
    "eatType": "It is a {}.",
    "food": "It serves {} food.",
    "priceRange": "Its price range is {}.",
    "customer rating": "It has a customer rating of {}.",
    "area": "It is in the {} area.",
    "near": "You will find it near {}.",
}


def with_text(row: dict[str, str]) -> dict[str, str]:
    sentences = (wording.format(row[field]) for field, wording in WORDINGS.items() if row[field])
    return row | {"text": " ".join([f"Welcome to {row['name']}.", *sentences])}


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def measure(n_rows: int, folder: Path) -> Iterator[tuple[str, float]]:
    path = save(folder / "rows.csv", list(map(with_text, rows(n_rows, seed=n_rows))))
    reading, writer = tabscribe.ReadOptions(text="text"), tabscribe.Writer.load("restaurants")
    examples = list(tabscribe.read(path, reading))
    texts, tables = [one.texts[0] for one in examples], [writer.schema.prepare(one.table) for one in examples]
    (folder / "texts.txt").write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
    aligner, results = Aligner(writer.schema), []
    yield "Reading", seconds(lambda: list(tabscribe.read(path, reading)))
    yield "Aligning", seconds(lambda: list(map(aligner.align, texts, tables, strict=True)))
    yield "Checking", seconds(lambda: results.extend(map(writer.check, examples, texts, strict=True)))
    yield "Rendering as HTML", seconds(lambda: "".join(html.page((("", result) for result in results), "rows")))
    yield "Rendering as JSONL", seconds(lambda: [json.dumps(result.to_dict()) for result in results])
    yield "Evaluating", seconds(lambda: tabscribe.evaluate(examples, texts))
    one_step = {"recipe": "grounded", "settings": {"steps": 1}, "text": "text"}
    yield "Training for one step", seconds(lambda: tabscribe.train(path, folder / "a", **one_step))
    given = path, "--text", "text"
    yield "`check`", command("check", *given).seconds
    yield "`check --format html`", command("check", *given, "--format", "html").seconds
    yield "`evaluate`", command("evaluate", *given, "--texts", folder / "texts.txt").seconds
    yield (
        "`train`, one step",
        command("train", *given, "--recipe=grounded", "--set=steps=1", "-o", folder / "b").seconds,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[10, 1000, 10_000])
    sizes, times = parser.parse_args().rows, defaultdict(list)
    for n_rows in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for work, took in measure(n_rows, Path(folder)):
                times[work].append(f"{took:.2f}")
    for cells in (["Work", *(f"{n:,} rows" for n in sizes)], *([work, *took] for work, took in times.items())):
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
