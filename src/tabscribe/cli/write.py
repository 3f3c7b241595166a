"""`tabscribe write`."""

import argparse
import itertools

from tabscribe import workers
from tabscribe.cli.inputs import add_input_arguments, read_options
from tabscribe.cli.outputs import add_output_arguments, emit
from tabscribe.readers import read
from tabscribe.writer import Writer


def configure(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--model", metavar="NAME|DIR", help="a model folder, or a bundled model (default: what fits)")
    add_output_arguments(parser, ("text", "jsonl", "csv", "html"))
    wishes = parser.add_argument_group("steering the texts")
    wishes.add_argument("--variants", metavar="N", type=int, default=1, help="different texts for each table")
    wishes.add_argument("--length", metavar="WORDS", type=int, help="about how long a report on many rows should be")
    wishes.add_argument("--require", metavar="NAME", action="append", default=[], help="a field or entity to speak of")
    wishes.add_argument("--exclude", metavar="NAME", action="append", default=[], help="a field or entity to leave out")
    wishes.add_argument("--beam-size", metavar="N", type=int, help="the width of the search (default: the model's)")
    parser.add_argument("--device", default="auto", help="cpu, cuda or auto (default)")
    parser.add_argument(
        "--jobs", metavar="N", type=int, help="processes for a long input (default: a core each, up to 4)"
    )


def run(args: argparse.Namespace) -> int:
    examples, to_write = itertools.tee(read(args.tables, read_options(args)))
    options = {name: getattr(args, name) for name in ("variants", "length", "require", "exclude", "beam_size")}
    results = workers.stream(Writer.load(args.model, device=args.device), to_write, args.jobs, **options)
    return emit(zip(examples, results, strict=True), args)
