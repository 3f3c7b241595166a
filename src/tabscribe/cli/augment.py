"""`tabscribe augment`."""

import argparse

from tabscribe.cli.inputs import add_input_arguments, read_options
from tabscribe.cli.train import add_settings_argument


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "TABLES are the examples that the model was trained on. The model itself is left as it is."
    add_input_arguments(parser)
    parser.add_argument("--base", metavar="NAME|DIR", required=True, help="the model to fine-tune")
    parser.add_argument(
        "--method",
        choices=("synthetic", "select", "both"),
        required=True,
        help="synthetic adds tables with other numbers, for more precise texts; select keeps the texts with the most "
        "facts, for fuller ones; both does one after the other",
    )
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the folder for the new model")
    parser.add_argument(
        "--min-relations", metavar="N", type=int, help="select texts with N facts or more (default: about two thirds)"
    )
    parser.add_argument("--valid", metavar="TABLES", help="examples to validate on (default: a tenth is held out)")
    add_settings_argument(
        parser, "change a setting, such as steps=500 (default: a tenth of the model's); repeat for more"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace a model, or a different unfinished run")


def run(args: argparse.Namespace) -> int:
    from tabscribe.recipes.augment import augment

    augment(
        args.tables,
        args.output,
        base=args.base,
        method=args.method,
        min_relations=args.min_relations,
        valid=args.valid,
        settings=dict(args.set),
        overwrite=args.overwrite,
        reading=read_options(args),
    )
    return 0
