"""What requests and replies hold. The OpenAPI description is made from these."""

import json
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Base64Bytes, BaseModel, ConfigDict, Field
from starlette.responses import JSONResponse

from tabscribe.marks import FindingKind
from tabscribe.readers import ReadOptions, limits
from tabscribe.readers.cells import cell_text
from tabscribe.table import Record, Table

Text = Annotated[str, Field(max_length=limits.CELL_CHARACTERS)]
Value = Annotated[Text, AfterValidator(cell_text)]  # typed into the page, "n/a" is empty, as in a file
Name = Annotated[str, Field(max_length=1000)]
Tables = Annotated[
    list[dict[str, Any] | list[dict[str, Any]]],
    Field(description="Each is a row, a list of rows or nested JSON, as in a JSON file. None is ever a file's name."),
]
_ROW: dict[str, Any] = {"name": "Blue Heron", "eatType": "pub", "food": "Thai", "area": "riverside"}


class Reply(JSONResponse):
    """JSON in ASCII, which can also quote half a surrogate pair back to the client that sent it."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Reading(_Strict):
    """How to read the tables. These are the command's options of the same names."""

    text: Name | None = Field(default=None, description="A column of texts, which is not read as a cell.")
    group: Name | None = Field(default=None, description="Rows that agree in this column make one table.")
    entity: Name | None = Field(default=None, description="The column that names each row of a table of many rows.")
    ignore: tuple[Name, ...] = Field(default=(), description="Columns to keep out of the texts.", max_length=1000)
    rename: dict[Name, Name] = Field(
        default={}, description="The model's name for a column, by its header.", max_length=1000
    )
    dates: Literal["day-first", "month-first"] | None = Field(default=None, description="How to read 01/02/2024.")
    decimal: Literal["point", "comma"] | None = Field(default=None, description="The decimal mark in 1,234.")

    def to_options(self) -> ReadOptions:
        return ReadOptions(**self.model_dump())


class Wishes(_Strict):
    """How to steer the texts. A model refuses those that it cannot honour."""

    variants: int = Field(default=1, ge=1, le=10, description="Different texts for each table.")
    length: int | None = Field(default=None, ge=1, le=2000, description="About how many words a report should have.")
    require: tuple[Name, ...] = Field(default=(), description="Fields or entities to speak of.", max_length=100)
    exclude: tuple[Name, ...] = Field(default=(), description="Fields or entities to leave out.", max_length=100)


class WriteRequest(_Strict):
    model_config = ConfigDict(json_schema_extra={"examples": [{"tables": [_ROW]}]})

    tables: Tables
    reading: Reading = Reading()
    options: Wishes = Wishes()


class CheckRequest(_Strict):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"tables": [_ROW], "texts": ["Blue Heron is an Italian pub by the river."]}]}
    )

    tables: Tables
    texts: list[Text] = Field(description="One for each table, in order.")
    reading: Reading = Reading()


class Span(BaseModel):
    """A phrase that states a cell. Offsets count the text's Unicode code points."""

    start: int
    end: int
    entity: str = Field(description="The name of the cell's row. Empty in a table of one row.")
    field: str
    value: str


class Finding(BaseModel):
    """A fault of a text. A missing one has no offsets. Where it concerns a cell, `value` is the right value."""

    start: int | None = None
    end: int | None = None
    kind: FindingKind
    message: str
    entity: str | None = None
    field: str | None = None
    value: str | None = None


class Result(BaseModel):
    """A text with its evidence, as in a line of the command's JSONL."""

    text: str = Field(description="Empty if the table could not be used. A finding then says why.")
    spans: list[Span]
    findings: list[Finding]
    variants: list[Result] = Field(default=[], description="Further texts, when several were asked for.")


class Results(BaseModel):
    results: list[Result] = Field(description="One for each table, in order.")


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Refusal(BaseModel):
    detail: str = Field(description="What is wrong, and what to do next.")


class PageTable(_Strict):
    """A table as the page holds it. Unlike a Table, it keeps empty cells, for the user to fill."""

    cells: list[tuple[Text, Text, Value, Name]] = Field(max_length=2 * limits.TABLE_CELLS)  # each a Record
    text: Text | None = None  # to check; with none, one is written
    label: Text = ""

    @classmethod
    def of(cls, table: Table, text: str | None = None) -> PageTable:
        label = next(filter(None, table.rows), "") or next((record.value for record in table if record.value), "")
        return cls(cells=list(table), text=text, label=label)

    def filled(self) -> Table:
        return Table(tuple(Record(*cell) for cell in self.cells if cell[2]))


class PageTables(_Strict):
    tables: list[PageTable]
    title: str = ""
    problems: list[str] = []  # with rows that could not be read


class Upload(Reading):
    name: Name  # only to hint at the format, and for messages
    content: Base64Bytes
    sheet: Name | None = None
    encoding: Annotated[str, Field(pattern=r"^[\w-]{1,40}$")] | None = None

    def to_options(self) -> ReadOptions:
        return ReadOptions(**self.model_dump(exclude={"name", "content"}))


class Export(_Strict):
    tables: list[PageTable]
    format: Literal["csv", "jsonl", "html"]
