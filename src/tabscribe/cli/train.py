"""`tabscribe train`."""

import argparse

from tabscribe.cli.inputs import add_input_arguments, read_options
from tabscribe.recipes import RECIPES


def configure(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the folder for the model")
    parser.add_argument("--valid", metavar="TABLES", help="examples to validate on (default: a tenth is held out)")
    parser.add_argument("--recipe", choices=RECIPES, help="what to train (default: chosen by the data)")
    add_settings_argument(parser, "change one of the recipe's settings, such as epochs=20; repeat for more")
    parser.add_argument("--minutes", metavar="N", type=float, help="finish the whole run within this time")
    parser.add_argument("--schema", metavar="FILE", help="a schema file: aliases, derived cells and claims")
    parser.add_argument("--base", metavar="NAME|DIR", help="fine-tune this Tabscribe model")
    parser.add_argument("--overwrite", action="store_true", help="replace a model, or a different unfinished run")


def add_settings_argument(parser: argparse.ArgumentParser, description: str) -> None:
    parser.add_argument("--set", metavar="KEY=VALUE", type=_setting, action="append", default=[], help=description)


def _setting(argument: str) -> tuple[str, str]:
    key, equals, value = argument.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{argument!r} has no '='. Write it like epochs=20.")
    return key, value


def run(args: argparse.Namespace) -> int:
    from tabscribe.recipes.run import train

    train(
        args.tables,
        args.output,
        valid=args.valid,
        recipe=args.recipe,
        settings=dict(args.set),
        minutes=args.minutes,
        schema=args.schema,
        base=args.base,
        overwrite=args.overwrite,
        reading=read_options(args),
        started=args.started,
    )
    return 0
