"""The basketball model on the RotoWire games that its training set does not describe.

python benchmarks/report_quality.py rotowire/train.json rotowire/test.json [--model DIR] [--invented-names]
"""

import argparse
import dataclasses
import itertools
import random
import re

from reports import invented_word

from tabscribe import Writer
from tabscribe.metrics import Evaluator
from tabscribe.metrics.candidates import number_value
from tabscribe.metrics.extractor import Extractor
from tabscribe.metrics.games import unseen
from tabscribe.readers import read
from tabscribe.result import Result
from tabscribe.table import DERIVED, Example, Record, Table
from tabscribe.text import sentences, tokenize

NAME_FIELDS = {"PLAYER_NAME", "FIRST_NAME", "SECOND_NAME", "TEAM", "TEAM_CITY", "TEAM-CITY", "TEAM-NAME"}
# Written apart from the schema, so that it does not share the checker's blind spots.
OFF_TABLE = re.compile(
    r"streak|straight|in a row|season|career|injur|sidelined|arena|center\b|garden|next|will |travel|playoff", re.I
)
WINS = re.compile(r"defeated|beat|took down|topped|edged|win|victory|won|fell to|lost")


def renamed(example: Example, chance: random.Random) -> tuple[Example, dict[str, str]]:
    """Every word of every name replaced, and the way back."""
    words = sorted({word for cell in example.table if cell.field in NAME_FIELDS for word in cell.value.split()})
    fresh = (word for word, _ in itertools.groupby(sorted(invented_word(chance) for _ in range(3 * len(words)))))
    new = dict(zip(words, chance.sample(list(fresh), len(words)), strict=True))

    def rename(name: str) -> str:
        return " ".join(new[word] for word in name.split())

    cells = (
        Record(rename(cell.entity), cell.field, rename(cell.value) if cell.field in NAME_FIELDS else cell.value)
        for cell in example.table
    )
    return dataclasses.replace(example, table=Table(tuple(cells))), {word: old for old, word in new.items()}


def restored(text: str, back: dict[str, str]) -> str:
    return re.sub(r"\w+", lambda word: back.get(word[0], word[0]), text)


def covers_game(result: Result) -> bool:
    """Whether it opens with the winner and the score, and gives the points of every top scorer."""
    said = {(span.entity, span.field): span.start for span in reversed(result.spans)}
    scores = sorted((cell for cell in result.table if cell.field == "TEAM-PTS"), key=lambda cell: -int(cell.value))
    points = [cell for cell in result.table if cell.field == "PTS"]
    best = [cell for cell in points if int(cell.value) == max(int(other.value) for other in points)]
    opening = sentences_of(result.text)[0]
    names_winner = result.table.value("TEAM-NAME", scores[0].entity) in opening and bool(WINS.search(opening))
    return names_winner and all(cell[:2] in said for cell in scores + best)


def strays(result: Result) -> bool:
    """Whether it speaks of what no box score holds. A player may be called Will."""
    names = [range(span.start, span.end) for span in result.spans if span.field in NAME_FIELDS]
    return any(all(found.start() not in name for name in names) for found in OFF_TABLE.finditer(result.text))


def sentences_of(text: str) -> list[str]:
    tokens = tokenize(text)
    return [text[tokens[part.start].start : tokens[part.stop - 1].end] for part in sentences(tokens)]


def print_reading(results: list[Result]) -> None:
    texts = [result.text for result in results]
    split = [sentences_of(text) for text in texts]
    print(f"{sum(len(text.split()) for text in texts) / len(texts):.0f} words a text. Of {len(texts)} texts:")
    print(f"  {sum(map(covers_game, results))} give the winner, the score and the top scorer")
    print(f"  {sum(len(set(own)) < len(own) for own in split)} repeat a sentence")
    print(f"  {sum(map(strays, results))} speak of streaks, injuries, venues or schedules")
    print(f"  {sum(bool(result.findings) for result in results)} have findings")


def print_false_relations(examples: list[Example], results: list[Result], texts: list[str]) -> None:
    relations = Extractor.load().extract([example.table for example in examples], texts)
    false = derived = 0
    for result, own in zip(results, map(set, relations), strict=True):
        cells = (result.table.rows[span.entity].get(span.field) for span in result.spans)
        numbers = {cell.value for cell in cells if cell and cell.info == DERIVED}
        false += sum(not relation.correct for relation in own)
        derived += sum(not relation.correct and str(number_value(relation.number)) in numbers for relation in own)
    print(f"RG counts {false} of {sum(map(len, map(set, relations)))} relations false; {derived} are derived numbers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--model", default="basketball")
    parser.add_argument("--invented-names", action="store_true", help="rename everyone, and score with names put back")
    args = parser.parse_args()
    games = list(read(args.test))
    games = list(itertools.compress(games, unseen(games, read(args.train))))
    writer, chance = Writer.load(args.model), random.Random(1)
    inputs = [renamed(game, chance) if args.invented_names else (game, {}) for game in games]
    results = list(writer.stream(game for game, _ in inputs))
    texts = [restored(result.text, back) for result, (_, back) in zip(results, inputs, strict=True)]
    scores = {name: score.score for name, score in Evaluator(games).score(texts).items()}
    scores["cs_f1"] = 2 / (1 / scores["cs_precision"] + 1 / scores["cs_recall"])
    print(", ".join(f"{name} {score:.2f}" for name, score in scores.items()), flush=True)
    print_reading(results)
    print_false_relations(games, results, texts)


if __name__ == "__main__":
    main()
