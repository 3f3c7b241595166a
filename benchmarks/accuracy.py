"""The checker on the 2021 accuracy shared task (Thomson and Reiter), and its false alarms and speed.

    python benchmarks/accuracy.py DATA

DATA holds accuracy/, rotowire/ and e2e/. The schema is developed on the texts whose number is not divisible by three.
"""

import csv
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tabscribe.grounding.check import Checker
from tabscribe.grounding.schema import Schema
from tabscribe.models.folder import BUNDLED
from tabscribe.readers import read, read_texts
from tabscribe.table import Table
from tabscribe.text import sentences, to_prose, tokenize

KINDS = ("contradicted", "unsupported")


class Error(NamedTuple):
    start: int
    end: int
    type: str


class Recap(NamedTuple):
    number: int
    text: str
    table: Table
    errors: list[Error]


def read_recaps(folder: Path) -> list[Recap]:
    marked = defaultdict(list)
    with (folder / "gsml.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            marked[row["TEXT_ID"].removesuffix(".txt")].append(row)
    recaps = []
    with (folder / "games.csv").open(encoding="utf-8") as file:
        for game, example in zip(csv.DictReader(file), read(folder / "shared_task.jsonl"), strict=True):
            tokens = [match.span() for match in re.finditer(r"\S+", game["GENERATED_TEXT"])]
            errors = [
                Error(tokens[int(row["DOC_TOKEN_START"]) - 1][0], tokens[int(row["DOC_TOKEN_END"]) - 1][1], row["TYPE"])
                for row in marked[game["TEXT_ID"]]
            ]
            recaps.append(Recap(int(game["TEXT_ID"][1:]), game["GENERATED_TEXT"], example.table, errors))
    return recaps


def score(schema: Schema, recaps: Sequence[Recap], kinds: Sequence[str]) -> str:
    """The task's matching: each marked error, in order, takes the first unused finding that overlaps it."""
    checker, marked, matched, n_findings = Checker(schema), Counter(), Counter(), 0
    for recap in recaps:
        unused = [f for f in checker.check(recap.text, schema.prepare(recap.table)).findings if f.kind in kinds]
        n_findings += len(unused)
        for error in recap.errors:
            marked[error.type] += 1
            if found := next((f for f in unused if f.start < error.end and error.start < f.end), None):
                unused.remove(found)
                matched[error.type] += 1
    recall, precision = matched.total() / marked.total(), matched.total() / n_findings
    by_type = ", ".join(f"{name.lower()} {matched[name]}/{count}" for name, count in marked.most_common())
    return f"recall {recall:.3f}  precision {precision:.3f}  ({n_findings} findings; {by_type})"


def contradicted_share(schema: Schema, pairs: Sequence[tuple[str, Table]]) -> str:
    checker, n_sentences, n_faulty = Checker(schema), 0, 0
    for text, table in pairs:
        starts = [f.start for f in checker.check(text, schema.prepare(table)).findings if f.kind == "contradicted"]
        tokens = tokenize(text)
        for sentence in sentences(tokens):
            n_sentences += 1
            n_faulty += any(tokens[sentence[0]].start <= start < tokens[sentence[-1]].end for start in starts)
    return f"{1 - n_faulty / n_sentences:.2%} of {n_sentences} sentences have nothing contradicted"


def milliseconds(schema: Schema, pairs: Sequence[tuple[str, Table]]) -> str:
    checker, start = Checker(schema), time.process_time()
    tables = [schema.prepare(table) for _, table in pairs]
    middle = time.process_time()
    for (text, _), table in zip(pairs, tables, strict=True):
        checker.check(text, table)
    preparing, checking = (1000 * seconds / len(pairs) for seconds in (middle - start, time.process_time() - middle))
    return f"{preparing:.2f} ms to prepare a table, {checking:.2f} ms to check a text"


def main(data: Path) -> None:
    schema, recaps = Schema.load(BUNDLED / "basketball" / "schema.json"), read_recaps(data / "accuracy")
    for name, is_held_out in (("Development", False), ("Held out", True)):
        chosen = [recap for recap in recaps if (recap.number % 3 == 0) == is_held_out]
        print(f"{name}, {len(chosen)} texts\n  all findings     {score(schema, chosen, KINDS)}")
        for kind in KINDS:
            print(f"  {kind:<16} {score(schema, chosen, [kind])}")
        print(f"  without arenas   {score(replace(schema, background=()), chosen, KINDS)}")
        print(f"  with no schema   {score(Schema(), chosen, KINDS)}")
    tables = [example.table for example in read(data / "rotowire" / "test.json.gz")]
    templates = list(zip(read_texts(data / "rotowire" / "outputs" / "template.txt.gz"), tables, strict=True))
    summaries = [(to_prose(example.texts[0]), example.table) for example in read(data / "rotowire" / "valid.json.gz")]
    print("Template output:", contradicted_share(schema, templates))
    print("People's summaries:", contradicted_share(schema, summaries))
    print("A game:", milliseconds(schema, summaries))
    restaurants = [(text, example.table) for example in read(data / "e2e" / "devset.csv") for text in example.texts]
    print("A restaurant:", milliseconds(Schema.load(BUNDLED / "restaurants" / "schema.json"), restaurants))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
