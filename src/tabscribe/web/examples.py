"""The invented tables that the page opens with."""

import json
from importlib.resources import files
from typing import Any

from tabscribe.models.folder import ModelFolder, bundled
from tabscribe.table import Record, Table
from tabscribe.web.messages import PageTable, PageTables
from tabscribe.writer import Writer


def examples_for(writer: Writer) -> list[PageTables]:
    """The shipped examples that the writer's models fit. For any other model, a row of its own fields to fill in."""
    folders = [writer.folder] if writer.folder else bundled()
    found = sorted((files(__package__) / "examples").iterdir(), key=lambda file: file.name)
    shipped = [json.loads(file.read_bytes()) for file in found if file.name.endswith(".json")]
    fitting = [data for data in shipped if any(_fits(folder, _table(data["tables"][0])) for folder in folders)]
    to_write = [_example(data["title"], data["tables"], with_texts=False) for data in fitting]
    to_check = [
        _example(data["check_title"], [table for table in data["tables"] if "text" in table], with_texts=True)
        for data in fitting
    ]
    fields = writer.schema.fields
    cells = tuple(Record("", name, next(iter(spec.values), "")) for name, spec in fields.items() if not spec.row)
    own = [PageTables(title="A row to fill in", tables=[PageTable.of(Table(cells))])] if cells else []
    return to_write + to_check or own


def _table(data: dict[str, Any]) -> Table:
    return Table(tuple(Record(entity, *cell) for entity, row in data["rows"].items() for cell in row.items()))


def _fits(folder: ModelFolder, table: Table) -> bool:
    return set(folder.schema.prepare(table).fields) <= folder.schema.fields.keys()


def _example(title: str, tables: list[dict[str, Any]], *, with_texts: bool) -> PageTables:
    shown = [PageTable.of(_table(data), data["text"] if with_texts else None) for data in tables]
    return PageTables(title=title, tables=shown)
