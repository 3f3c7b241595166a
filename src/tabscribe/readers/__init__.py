"""Files, frames and dicts in, Examples out."""

import csv
import gzip
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tabscribe.readers import rotowire
from tabscribe.readers.options import ReadOptions
from tabscribe.table import Example, Table

__all__ = ["ReadOptions", "read", "read_texts"]


def _open(path: Path) -> Any:
    return (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="")


def _row(row: Any, options: ReadOptions, origin: str) -> Example:
    if isinstance(row, Example):
        return row
    if isinstance(row, Table):
        return Example(row, origin=origin)
    if rotowire.is_game(row):
        return rotowire.read_game(row, origin)
    cells = {key: "" if value is None else str(value).strip() for key, value in row.items()}
    table = Table.of({key: value for key, value in cells.items() if key != options.text and key not in options.ignore})
    text = cells.get(options.text or "")
    return Example(table, (text,) if text else (), origin, source_rows=(cells,))


def _wikibio(path: Path) -> Iterator[Example]:
    with _open(path) as boxes, _open(path.with_suffix(".sent")) as sents, _open(path.with_suffix(".nb")) as counts:
        for number, (box, count) in enumerate(zip(boxes, counts, strict=True), 1):
            cells: dict[str, list[str]] = {}
            for item in box.rstrip("\n").split("\t"):
                key, _, word = item.partition(":")
                if word and word != "<none>":
                    cells.setdefault(re.sub(r"_\d+$", "", key), []).append(word)
            text = " ".join(next(sents).strip() for _ in range(int(count)))
            yield Example(Table.of({k: " ".join(v) for k, v in cells.items()}), (text,), f"{path}:{number}", "wikibio")


def read(source: Any, options: ReadOptions = ReadOptions()) -> Iterator[Example]:
    if not isinstance(source, str | Path):
        rows = [source] if isinstance(source, Mapping | Table | Example) else source
        yield from (_row(row, options, f"row {number}") for number, row in enumerate(rows, 1))
        return
    path = Path(source)
    if path.is_dir() or path.suffix == ".box":
        yield from _wikibio(next(path.glob("*.box")) if path.is_dir() else path)
        return
    with _open(path) as file:
        if ".json" in path.name:
            rows = map(json.loads, file) if ".jsonl" in path.name else json.load(file)
            yield from read(rows, options)
            return
        reader = csv.DictReader(file)
        if [name.lower() for name in reader.fieldnames or ()] not in (["mr"], ["mr", "ref"]):
            yield from read(reader, options)
            return
        folded: dict[str, list[str]] = {}
        for row in reader:
            folded.setdefault(row.get("mr") or row["MR"], []).extend([row["ref"]] if "ref" in row else [])
        for number, (mr, texts) in enumerate(folded.items(), 1):
            table = Table.of(dict(re.findall(r"(\w[\w ]*)\[(.*?)\]", mr)))
            yield Example(table, tuple(texts), f"{path}, input {number}", "e2e")


def read_texts(path: str | Path) -> list[str]:
    with _open(Path(path)) as file:
        return [json.loads(line)["text"] if line.startswith('{"') else line.rstrip("\r\n") for line in file]
