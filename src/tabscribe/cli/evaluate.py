"""Score texts with the field's metrics, or compare several systems side by side."""

import argparse
import dataclasses
import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from pathlib import Path

from tabscribe.cli.inputs import add_input_arguments, read_options
from tabscribe.errors import DataError, SettingsError
from tabscribe.metrics import METRICS, Evaluator, MetricOptions, Score
from tabscribe.metrics.games import unseen
from tabscribe.readers import read, read_texts
from tabscribe.render.terminal import printable
from tabscribe.table import Example

Scores = Mapping[str, Score]


def configure(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    systems = parser.add_argument_group("what to score (give several to compare each with the first)")
    systems.add_argument(
        "--texts",
        metavar="FILE",
        action="extend",
        nargs="+",
        default=[],
        help="one text a line, or the JSONL of `write`, in the order of the tables",
    )
    systems.add_argument(
        "--model", metavar="NAME|DIR", action="append", default=[], help="write the texts with this model"
    )
    parser.add_argument("--format", choices=("table", "json"), default="table", help="default: table")
    scoring = parser.add_argument_group("how to score")
    scoring.add_argument(
        "--metrics",
        metavar="NAMES",
        type=lambda names: names.replace(",", " ").split(),
        help=f"separated by commas, from: {', '.join(METRICS)} (default: those that apply)",
    )
    scoring.add_argument("--wordnet", metavar="DIR", type=Path, help="a WordNet 3.0 database, for METEOR's synonyms")
    scoring.add_argument("--function-words", metavar="FILE", help="METEOR's function words, one a line")
    scoring.add_argument("--extractor", metavar="DIR", type=Path, help="an extractor of your own for RG, CS and CO")
    scoring.add_argument(
        "--unseen-in", metavar="TRAIN", help="score only the RotoWire games that this training set does not describe"
    )


def run(args: argparse.Namespace) -> int:
    names = [*args.texts, *args.model]
    if not names:
        raise SettingsError("There is nothing to score. Give --texts FILE or --model NAME.")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise SettingsError(f"{repeated[0]} is given twice. Name each system once.")
    examples = list(read(args.tables, read_options(args)))
    systems = [_read_system(path, args.tables, len(examples)) for path in args.texts]
    if args.unseen_in:
        is_kept = unseen(examples, read(args.unseen_in))
        examples, systems = list(compress(examples, is_kept)), [list(compress(texts, is_kept)) for texts in systems]
    evaluator = Evaluator(examples, args.metrics or None, _options(args))
    systems += [_write(model, examples) for model in args.model]
    results = evaluator.compare(systems) if len(systems) > 1 else [evaluator.score(systems[0])]
    by_name = dict(zip(names, results, strict=True))
    print(_json(by_name) if args.format == "json" else "\n".join(_table(by_name)))
    return 0


def _read_system(path: str, tables: str, n_tables: int) -> list[str]:
    texts = read_texts(path)
    if len(texts) != n_tables:
        raise DataError(
            f"{path} has {len(texts)} texts, but {tables} has {n_tables} tables. "
            "Give one line for each table, in the same order; an empty line stands for no text."
        )
    return texts


def _options(args: argparse.Namespace) -> MetricOptions:
    options = MetricOptions(wordnet=args.wordnet, extractor=args.extractor)
    if not args.function_words:
        return options
    words = frozenset(" ".join(read_texts(args.function_words)).lower().split())
    return dataclasses.replace(options, function_words=words)


def _write(model: str, examples: Sequence[Example]) -> list[str]:
    from tabscribe.writer import Writer  # imports PyTorch

    return [result.text for result in Writer.load(model).stream(examples)]


def _json(results: Mapping[str, Scores]) -> str:
    """One system's scores by metric; of several systems, by system and then by metric."""
    data = {system: {name: score.to_dict() for name, score in scores.items()} for system, scores in results.items()}
    return json.dumps(data if len(data) > 1 else next(iter(data.values())), indent=2)


def _table(results: Mapping[str, Scores]) -> Iterator[str]:
    first, *others = results.values()
    if not others:
        yield from _aligned(
            [[name, f"{score.score:6.{_decimals(name)}f}", score.signature] for name, score in first.items()]
        )
        return
    rows = [["", *map(printable, results)]]
    for name in first:
        rows.append([name, *(_estimate(scores[name], _decimals(name)) for scores in results.values())])
        rows.append(["", "", *(_difference(scores[name], first[name], _decimals(name)) for scores in others)])
    yield from _aligned(rows)
    yield "\nIn brackets: 95% bootstrap intervals. Under a score: its paired difference from the first system.\n"
    yield from _aligned([[name, score.signature] for name, score in first.items()])


def _decimals(metric: str) -> int:
    return 3 if metric in ("nist", "cider") else 2


def _estimate(score: Score, decimals: int) -> str:
    assert score.interval
    low, high = score.interval
    return f"{score.score:.{decimals}f} [{low:.{decimals}f}, {high:.{decimals}f}]"


def _difference(score: Score, baseline: Score, decimals: int) -> str:
    assert score.difference_interval
    low, high = score.difference_interval
    difference = score.score - baseline.score
    return f"{difference:+.{decimals}f} [{low:+.{decimals}f}, {high:+.{decimals}f}] p={score.p_value:.3f}"


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
