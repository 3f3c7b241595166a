"""`tabscribe download`."""

import argparse
import os
from pathlib import Path

from tabscribe.readers.download import DATA_SETS, GITHUB, download


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Prints the folder that holds the data set. Downloads are kept in $XDG_CACHE_HOME/tabscribe."
    parser.add_argument("name", choices=DATA_SETS, help="the data set")
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, help="where to put it (default: in the cache)")
    parser.add_argument(
        "--mirror",
        metavar="URL",
        default=os.environ.get("TABSCRIBE_MIRROR") or GITHUB,
        help="a server that has OWNER/REPOSITORY/COMMIT/FILE (default: $TABSCRIBE_MIRROR, or else GitHub)",
    )


def run(args: argparse.Namespace) -> int:
    print(download(args.name, args.output, args.mirror))
    return 0
