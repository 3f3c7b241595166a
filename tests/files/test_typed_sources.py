"""Sources whose cells are not text: frames, Parquet and Excel."""

import gzip
import io
from collections import namedtuple
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tabscribe.errors import DataError
from tabscribe.readers import limits, read, read_bytes

COLUMNS = {
    "name": ["A", "B"],
    "stars": [5.0, float("nan")],
    "price": [0.1 + 0.2, None],
    "open": [True, False],
    "since": [datetime(2021, 3, 14), None],
    "seen": [datetime(2021, 3, 14, 18, 30), None],
    "colours": [["red", "green"], []],
    "id": [9007199254740993, 2],
}
TYPED = [
    {"name": "A", "stars": "5", "price": "0.3", "open": "yes", "since": "2021-03-14", "seen": "2021-03-14 18:30"}
    | {"colours": "red, green", "id": "9007199254740993"},
    {"name": "B", "open": "no", "id": "2"},
]


def cells_of(source):
    return [example.problem or {cell.field: cell.value for cell in example.table} for example in read(source)]


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns).convert_dtypes(),
        lambda columns: pd.DataFrame(columns).set_index("name"),
        lambda columns: pd.DataFrame(columns).to_dict("records"),
        lambda columns: [row for _, row in pd.DataFrame(columns).iterrows()],
        lambda columns: pd.DataFrame(columns).to_dict(),
        dict,
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
    ],
)
def test_frames_come_out_as_a_person_would_type_them(make):
    assert cells_of(make(COLUMNS)) == TYPED


def test_parquet_too(cells):
    assert cells(pd.DataFrame(COLUMNS, index=[7, 3]).to_parquet(), "shops.parquet") == TYPED
    assert cells(gzip.compress(pd.DataFrame(COLUMNS).to_parquet()), "shops.parquet.gz") == TYPED
    with pytest.raises(DataError, match="damaged Parquet"):
        cells(pd.DataFrame(COLUMNS).to_parquet()[:-30], "shops.parquet")


@pytest.mark.parametrize(
    ("value", "typed"),
    [
        (np.float32(4.2), "4.2"),
        (np.int8(3), "3"),
        (np.bool_(True), "yes"),
        (np.str_("x"), "x"),
        (np.array([1.0, 2.5]), "1, 2.5"),
        (np.datetime64("2021-03-14T00:00:00", "ns"), "2021-03-14"),
        (Decimal("8.50"), "8.50"),
        (0.00001, "0.00001"),
        (1234567.125, "1234567.125"),
        (1.2345678901234567e19, "1.2345678901234567e+19"),
        (0, "0"),
    ],
)
def test_single_values(value, typed):
    assert cells_of({"cell": value}) == [{"cell": typed}]


def test_a_named_tuple_is_one_row():
    assert cells_of(namedtuple("Shop", "name food")("A", "Thai")) == [{"name": "A", "food": "Thai"}]


def test_a_lone_dict_keeps_a_doubtful_date_as_typed(caplog):
    assert cells_of({"opened": "01/02/2024", "mix": "20/10/10"}) == [{"opened": "01/02/2024", "mix": "20/10/10"}]
    assert "could be 2024-01-02 or 2024-02-01" in caplog.text


def test_what_is_no_table_is_refused():
    with pytest.raises(DataError, match="Cannot read tables from NoneType"):
        cells_of(None)
    with pytest.raises(DataError, match="several columns named 'a'"):
        cells_of(pd.DataFrame([[1, 2]], columns=["a", "a"]))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_excel_cells_are_read_as_they_are_shown(cells):
    shown = [
        (2134, "00000", "02134"),
        (21340001, r"00000\-0000", "02134-0001"),
        (0.125, "0.0%", "12.5%"),
        (1200.5, '"£"#,##0.00', "£1,200.50"),
        (-8.5, "[$$-409]0.00;[Red]-0.00", "-$8.50"),
        (8.5, r"#,##0.00\ [$€-407]", "8.50 €"),
        (1200, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_);_(@_)', "$1,200"),
        (2.675, "0.00", "2.68"),
        (12, '0" kg"', "12 kg"),
        (12, '0"%"', "12%"),
        (1_250_000, '#,##0,"k"', "1250000"),
        (0.75, "# ?/?", "0.75"),
        (123456789012345, "General", "123456789012345"),
        (date(2021, 3, 4), "dd/mm/yy", "2021-03-04"),
        (True, "General", "yes"),
        ("12,50", "@", "12,50"),
    ]
    book = workbook(Shops=[[f"c{number}" for number in range(len(shown))], [value for value, _, _ in shown]])
    for cell, (_, code, _) in zip(book["Shops"][2], shown, strict=True):
        cell.number_format = code
    assert list(cells(saved(book), "shops.xlsx")[0].values()) == [text for _, _, text in shown]


def test_the_sheet_with_a_table_is_read_unless_another_is_named(cells, caplog):
    old, new = [["name", "food"], ["A", "Thai"]], [["Spring list"], [], [None, "name", "food"], [None, "B", "Greek"]]
    content = saved(workbook(Notes=[["Made by Ann"], ["Do not edit"]], Old=old, New=new))
    assert cells(content, "shops.xlsx") == [{"name": "A", "food": "Thai"}]
    assert "reading the sheet 'Old'. For 'New', pass --sheet" in caplog.text
    assert (
        cells(content, "a.xlsx", sheet="new") == cells(content, "a.xlsx", sheet="3") == [{"name": "B", "food": "Greek"}]
    )
    with pytest.raises(DataError, match="no sheet 'Newer', only 'Notes', 'Old', 'New'"):
        cells(content, "shops.xlsx", sheet="Newer")


def test_decimal_commas_typed_as_text_leave_stored_numbers_alone(cells):
    content = saved(workbook(Shops=[["price", "weight", "depth"], ["1.091,2", 1.234, 0.5]]))
    expected = [{"price": "1091.2", "weight": "1.234", "depth": "0.5"}]
    assert cells(content, "shops.xlsx") == cells(content, "shops.xlsx", decimal="comma") == expected


def test_a_merged_cell_counts_for_every_row_it_covers(cells):
    book = workbook(Shops=[["area", "name"], ["riverside", "A"], [None, "B"], [None, "C"]])
    book["Shops"].merge_cells("A2:A3")
    assert [table.get("area") for table in cells(saved(book), "shops.xlsx")] == ["riverside", "riverside", None]


def test_a_formula_that_was_never_calculated_is_reported(cells):
    book = workbook(Shops=[["name", "price"], ["A", None], ["B", "=2*3"], ["C", 4]])
    book["Shops"]["B2"].number_format = "0.00"
    first, bad, last = cells(saved(book), "shops.xlsx")
    assert (first, last) == ({"name": "A"}, {"name": "C", "price": "4"})
    assert "row 3: has a formula without a result in B3" in bad


def test_damaged_and_oversized_workbooks_are_refused(monkeypatch):
    content = saved(workbook(Shops=[["name"], ["A"]]))
    with pytest.raises(DataError, match="damaged workbook"):
        list(read_bytes(content[:-100], "shops.xlsx"))
    monkeypatch.setattr(limits, "UNPACKED_UPLOAD_BYTES", len(content))
    with pytest.raises(DataError, match="unpacks to more than the limit"):
        list(read_bytes(content, "shops.xlsx"))
