"""The routes behind the web page. They serve that page alone, so the API's description leaves them out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool

from tabscribe.errors import DataError
from tabscribe.readers import csv_lines, json_lines, read_bytes
from tabscribe.render import html
from tabscribe.result import Result
from tabscribe.table import DERIVED, Example, Record, Table
from tabscribe.values import field_key
from tabscribe.web.messages import Export, PageTable, PageTables, Reply, Upload
from tabscribe.web.service import Service, Task

_MOST_PROBLEMS = 5  # listed on the page


def page_routes(service: Service, examples: list[PageTables]) -> APIRouter:
    router = APIRouter(prefix="/page", default_response_class=Reply)

    @router.get("/examples")
    async def list_examples() -> list[PageTables]:
        return examples

    @router.post("/read")
    def read(upload: Upload) -> PageTables:
        found = service.within_limits(read_bytes(upload.content, upload.name, upload.to_options()))
        tables = [_page_table(example, upload.text) for example in found if not example.problem]
        problems = [example.problem for example in found if example.problem]
        if not tables:
            raise DataError(problems[0] if problems else f"{upload.name}: has no rows. Add some under the header.")
        if len(problems) > _MOST_PROBLEMS:
            problems[_MOST_PROBLEMS:] = [f"In all, {len(problems):,} rows could not be read and are left out."]
        return PageTables(tables=tables, problems=problems)

    @router.post("/show")
    async def show(table: PageTable) -> Reply:
        [result] = await service.answer([Task(Example(table.filled(), origin="This table"), table.text)])
        shown = replace(result, table=_with_blanks(result.table, table))
        return Reply({"html": html.article(shown), "cells": _given(shown.table).records, "text": shown.text})

    @router.post("/export")
    async def export(request: Export) -> Response:
        tables = service.within_limits(Example(table.filled(), origin=table.label) for table in request.tables)
        results = await service.answer([Task(e, table.text) for e, table in zip(tables, request.tables, strict=True)])
        content = await run_in_threadpool(lambda: "".join(_exported(request, results)))
        return Response(content, media_type="application/octet-stream")

    return router


def _page_table(example: Example, text_column: str | None) -> PageTable:
    """A lone row brings its empty columns along."""
    table = example.table
    if len(example.source_rows) == 1 and list(table.rows) == [""]:
        empty = [name for name, value in example.source_rows[0].items() if not value]
        blanks = [Record("", name, "") for name in empty if field_key(name) not in ("", field_key(text_column or ""))]
        table = Table((*table, *blanks))
    return PageTable.of(table, example.texts[0] if example.texts and not example.dataset else None)


def _given(table: Table) -> Table:
    return Table(tuple(record for record in table if record.info != DERIVED))


def _with_blanks(prepared: Table, sent: PageTable) -> Table:
    """Put the empty cells back about where they stood, so that clearing a cell does not take it off the page."""
    records = list(prepared)
    filled = {(record.entity, record.field) for record in _given(prepared)}
    for position, (entity, field, value, info) in enumerate(sent.cells):
        if not value and (entity, field) not in filled:
            records.insert(position, Record(entity, field, "", info))
    return Table(tuple(records))


def _exported(request: Export, results: Sequence[Result]) -> Iterator[str]:
    labels = [table.label for table in request.tables]
    if request.format == "html":
        return html.page(zip(labels, results, strict=True))
    tables = [_given(_with_blanks(result.table, sent)) for result, sent in zip(results, request.tables, strict=True)]
    pairs = [
        (Example(table, origin=label, source_rows=_rows(table)), result)
        for table, label, result in zip(tables, labels, results, strict=True)
    ]
    # Excel takes a CSV file for UTF-8 only if it starts with a byte-order mark.
    return iter(["\ufeff", *csv_lines(pairs)]) if request.format == "csv" else json_lines(pairs)


def _rows(table: Table) -> tuple[dict[str, str], ...]:
    """A table of one row comes back as that row, edits and all. One of many rows is only named."""
    return ({record.field: record.value for record in table},) if list(table.rows) == [""] else ()
