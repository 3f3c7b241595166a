"""The three small training sets of docs/few-examples.md, with fixed parts of their development and test sets."""

import argparse
import random
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tabscribe.readers import read
from tabscribe.table import Example

SETS = ("e2e", "wikibio", "webnlg")


class Split(NamedTuple):
    train: list[Example]
    dev: list[Example]
    test: list[Example]


def argument_parser(description: str | None, seconds_of: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("--seconds", type=float, default=300, help=f"processor time for {seconds_of}")
    return parser


def load(name: str, data: Path, e2e_rows: int = 200) -> Split:
    """`data` holds e2e/, wikibio/ and webnlg/ (the XML of 2017), each in its official layout."""
    if name == "wikibio":
        train, dev, test = (list(read(data / "wikibio" / part)) for part in ("train", "valid", "test"))
        return Split(train, dev, dev + test)  # the sample is so small that both are scored, and the second also alone
    if name == "e2e":
        train, dev, test = (
            list(read(data / "e2e" / f"{part}.csv")) for part in ("trainset", "devset", "testset_w_refs")
        )
        rows = [replace(example, texts=(text,)) for example in train for text in example.texts]
        return Split(_some(rows, e2e_rows), _some(dev, 100), _some(test, 200))
    train, dev, test = (
        [example for path in sorted((data / "webnlg" / part).rglob("*.xml")) for example in read(path)]
        for part in ("train", "dev", "test")
    )
    return Split(_some(train, 1000), _some(dev, 100), _some(test, 100))


def _some(examples: list[Example], count: int) -> list[Example]:
    return random.Random(0).sample(examples, count)
