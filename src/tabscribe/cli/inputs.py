"""The arguments that every command with TABLES shares."""

import argparse
from dataclasses import fields

from tabscribe.readers.options import DATE_ORDERS, DECIMAL_MARKS, ReadOptions

_TABLES_HELP = (
    "a CSV, TSV, Excel, Parquet, JSON or JSON Lines file (also gzipped), "
    "a data set (E2E, RotoWire, WikiBio, WebNLG), or - for standard input"
)


def add_input_arguments(parser: argparse.ArgumentParser, tables_help: str = _TABLES_HELP) -> None:
    """Add TABLES (as `args.tables`) and the options that describe it."""
    parser.add_argument("tables", metavar="TABLES", help=tables_help)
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
    layout.add_argument(
        "--rename",
        metavar="HEADER=FIELD",
        action="append",
        type=_renaming,
        default=[],
        help="give a column the name that the model knows it by; repeat for more",
    )
    layout.add_argument("--paragraphs", action="store_true", help="WikiBio's whole paragraphs, not first sentences")
    layout.add_argument("--dates", choices=DATE_ORDERS, help="how to read 01/02/2024, if no other date shows it")
    layout.add_argument(
        "--decimal", choices=DECIMAL_MARKS, help="the decimal mark in 1,234, if no other number shows it"
    )
    layout.add_argument("--encoding", metavar="NAME", help="if it is not UTF-8, UTF-16 or Windows-1252")


def read_options(args: argparse.Namespace) -> ReadOptions:
    given = {option.name: getattr(args, option.name) for option in fields(ReadOptions)}
    given["rename"] = dict(args.rename)
    return ReadOptions(**given)


def _renaming(argument: str) -> tuple[str, str]:
    header, _, field = (part.strip() for part in argument.rpartition("="))
    if not header or not field:
        raise argparse.ArgumentTypeError(f"{argument!r} is not of the form HEADER=FIELD, as in Cuisine=food")
    return header, field
