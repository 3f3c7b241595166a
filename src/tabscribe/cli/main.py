"""The `tabscribe` command. Only the chosen subcommand's module is imported."""

import argparse
import importlib
import logging
import os
import sys
import time
from collections.abc import Sequence

from tabscribe.errors import TabscribeError
from tabscribe.render.terminal import printable

COMMANDS = {
    "write": "write a text for each table",
    "train": "learn from tables paired with texts",
    "check": "check texts against their tables",
    "evaluate": "score texts with the field's metrics",
    "serve": "serve the web page and the HTTP API",
    "cluster": "write for a folder of shards on a Ray cluster",
    "download": "fetch an official data set",
    "augment": "improve a model with synthetic or selected data",
    "study": "repeat a paper's experiments",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit status: 2 for bad input or usage, 1 for findings, otherwise 0."""
    started = time.monotonic()
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="tabscribe",
        description="Write true, traceable text from tables, and check any text against its table.",
        suggest_on_error=True,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if argv and argv[0] == name:
            module = importlib.import_module(f"tabscribe.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run, started=started)
    args = parser.parse_args(argv or ["--help"])
    log, handler = logging.getLogger("tabscribe"), logging.StreamHandler()
    handler.setFormatter(_Formatter())
    log.addHandler(handler)
    log.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)  # one voice under torchrun
    try:
        status: int = args.run(args)
        sys.stdout.flush()
    except TabscribeError as error:
        log.error("%s", error)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    finally:
        log.removeHandler(handler)
    return status


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        return prefix + "\n".join(map(printable, super().format(record).split("\n")))


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"tabscribe {version('tabscribe')}")
        parser.exit()
