"""`tabscribe check`."""

import argparse
import logging
from collections.abc import Iterator
from itertools import zip_longest

from tabscribe.cli.inputs import add_input_arguments, read_options
from tabscribe.cli.outputs import add_output_arguments, emit
from tabscribe.errors import DataError, SettingsError
from tabscribe.grounding.check import Checker
from tabscribe.grounding.schema import Schema
from tabscribe.models import folder as folders
from tabscribe.readers import read, read_for_training, stream_texts
from tabscribe.render.marked import count
from tabscribe.result import Result
from tabscribe.table import Example, Table

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument(
        "--texts", metavar="FILE", help="one text a line, or the JSONL of `write`, in the tables' order"
    )
    knowledge = parser.add_mutually_exclusive_group()
    knowledge.add_argument("--model", metavar="NAME|DIR", help="use what this model knows (default: what fits, if any)")
    knowledge.add_argument("--schema", metavar="FILE", help="use this schema file instead of a model's")
    add_output_arguments(parser, ("text", "jsonl", "html"))


def run(args: argparse.Namespace) -> int:
    if args.tables == args.texts == "-":
        raise SettingsError("The tables and the texts cannot both come from standard input. Name a file for one.")
    schema = Schema.load(args.schema) if args.schema else folders.find(args.model).schema if args.model else None
    checkers = _Checkers(schema, args.schema or args.model)
    if args.texts:
        pairs = _with_texts(read(args.tables, read_options(args)), args.texts)
    else:
        pairs = _with_own_texts(read_for_training(args.tables, read_options(args))[0])
    return emit(((example, checkers.check(example, text)) for example, text in pairs), args, annotate=True)


class _Checkers:
    """The checker that was asked for, or else for each table that of the bundled model that fits it."""

    def __init__(self, schema: Schema | None, name: str | None) -> None:
        self._name = name
        self._chosen = Checker(schema) if schema else None
        self._bundled: dict[folders.ModelFolder | None, Checker] = {}
        self._is_first = True

    def check(self, example: Example, text: str) -> Result:
        if example.problem:
            return Result(text, table=example.table)
        checker, table = self._fitting(example.table)
        if self._chosen and self._is_first and checker.schema.fields and not checker.schema.known_share(table):
            raise DataError(
                f"{example.origin}: {self._name} knows none of the columns {', '.join(table.fields[:12])}. "
                "Give them its fields' names with --rename, or check without it."
            )
        self._is_first = False
        return checker.check(text, table)

    def _fitting(self, table: Table) -> tuple[Checker, Table]:
        if self._chosen:
            return self._chosen, self._chosen.schema.prepare(table)
        folder, prepared = folders.bundled_for(table) or (None, table)
        if folder not in self._bundled:
            self._bundled[folder] = Checker(folder.schema if folder else Schema())
            if folder:
                log.info("Checking with what the %s model knows.", folder.path.name)
        return self._bundled[folder], prepared


def _with_own_texts(examples: Iterator[Example]) -> Iterator[tuple[Example, str]]:
    """One result a table, so of a data set's several references the first. An empty cell is an empty text."""
    for example in examples:
        yield example, example.texts[0] if example.texts else ""


def _with_texts(examples: Iterator[Example], path: str) -> Iterator[tuple[Example, str]]:
    pairs = zip_longest(examples, stream_texts(path))
    for done, (example, text) in enumerate(pairs):
        if example is None or text is None:
            more = done + 1 + sum(1 for _ in pairs)
            tables, texts = (done, more) if example is None else (more, done)
            raise DataError(f"{path} has {count(texts, 'text')}, but there are {tables} tables. Give one for each.")
        yield example, text
