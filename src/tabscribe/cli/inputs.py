"""The arguments that every command with TABLES shares."""

import argparse

from tabscribe.readers import ReadOptions


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    """Add TABLES (as `args.tables`) and the options that describe it."""
    parser.add_argument(
        "tables",
        metavar="TABLES",
        help="a CSV, TSV, Excel, Parquet, JSON or JSON Lines file (also gzipped), "
        "a data set (E2E, RotoWire, WikiBio, WebNLG), or - for standard input",
    )
    layout = parser.add_argument_group("reading TABLES")
    layout.add_argument("--text", metavar="COLUMN", help="the column that holds texts; it is not read as a cell")
    layout.add_argument("--group", metavar="COLUMN", help="join the rows that agree in this column into one table")
    layout.add_argument("--entity", metavar="COLUMN", help="the column that names each row of a table of many rows")
    layout.add_argument("--sheet", metavar="SHEET", help="the workbook's sheet, by name or by number from 1")
    layout.add_argument(
        "--ignore",
        metavar="COLUMN",
        action="append",
        default=[],
        help="keep this column out of the model and the texts; repeat for more",
    )


def read_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions(text=args.text, group=args.group, entity=args.entity, sheet=args.sheet, ignore=tuple(args.ignore))
