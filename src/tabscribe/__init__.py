"""Tabscribe writes true, traceable text from tables, and checks any text against its table.

>>> from tabscribe import Writer
>>> Writer.load("restaurants").write({"name": "Blue Heron", "food": "Thai"}).text  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tabscribe.errors import TabscribeError as TabscribeError
    from tabscribe.marks import Finding as Finding
    from tabscribe.marks import Span as Span
    from tabscribe.metrics import evaluate as evaluate
    from tabscribe.readers import ReadOptions as ReadOptions
    from tabscribe.readers import read as read
    from tabscribe.recipes.run import train as train
    from tabscribe.result import Result as Result
    from tabscribe.table import Example as Example
    from tabscribe.table import Record as Record
    from tabscribe.table import Table as Table
    from tabscribe.writer import Writer as Writer

# Names load on first use, so that `tabscribe --help` does not wait for PyTorch.
_HOMES = {
    "Example": "table",
    "Finding": "marks",
    "ReadOptions": "readers",
    "Record": "table",
    "Result": "result",
    "Span": "marks",
    "Table": "table",
    "TabscribeError": "errors",
    "Writer": "writer",
    "evaluate": "metrics",
    "read": "readers",
    "train": "recipes.run",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'tabscribe' has no attribute {name!r}")
    return getattr(import_module(f"tabscribe.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
