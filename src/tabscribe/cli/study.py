"""`tabscribe study`."""

import argparse
from pathlib import Path

from tabscribe.cli.train import add_settings_argument
from tabscribe.recipes.studies import STUDIES


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Models, texts and scores are kept in DIR as they come. Repeat the command to go on after a stop."
    parser.add_argument("study", choices=STUDIES, help="the paper, by its recipe")
    parser.add_argument("data", metavar="DATA", type=Path, help="the folder that holds the paper's data sets")
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, required=True, help="the folder for the study")
    parser.add_argument("--seeds", metavar="N", type=int, default=1, help="train each model N times, for deviations")
    parser.add_argument("--small", action="store_true", help="a size that a CPU can train, in place of the paper's")
    parser.add_argument("--jobs", metavar="N", type=int, default=1, help="train up to N models at once")
    add_settings_argument(parser, "change a setting of every model, such as batch_size=32; repeat for more")


def run(args: argparse.Namespace) -> int:
    from tabscribe.recipes.studies.base import Study, run_study

    study = Study(
        data=args.data,
        output=args.output,
        n_seeds=args.seeds,
        small=args.small,
        settings=dict(args.set),
        jobs=args.jobs,
    )
    print(run_study(args.study, study), end="")
    return 0
