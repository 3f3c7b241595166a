import csv
import gzip
import io
import os
import sys
import threading
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabscribe.errors import DataError
from tabscribe.readers import ReadOptions, limits, read, read_bytes

CLEAN = """name,price,opened,zip,id
Café Zoë,12.50,2021-03-14,02134,12345678901234567890
"Mill, The",1200.75,2019-11-02,00501,22345678901234567891
"""
CELLS = [
    {"name": "Café Zoë", "price": "12.50", "opened": "2021-03-14", "zip": "02134", "id": "12345678901234567890"},
    {"name": "Mill, The", "price": "1200.75", "opened": "2019-11-02", "zip": "00501", "id": "22345678901234567891"},
]
GERMAN = """name;price;opened;zip;id
Café Zoë;12,50;14.03.2021;02134;12345678901234567890
Mill, The;1.200,75;02.11.2019;00501;22345678901234567891
"""
AS_SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzipped": gzip.compress(CLEAN.encode()),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "no-break space": CLEAN.replace("é Z", "é\xa0Z"),
    "semicolons and decimal commas": GERMAN,
    "spaces between thousands": GERMAN.replace("1.200", "1\u202f200"),
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "quoted decimal commas": CLEAN.replace("12.50", '"12,50"').replace("1200.75", '"1200,75"'),
    "separator hint": "sep=;\n" + GERMAN,
    "space after commas": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "title": "Our shops, spring 2024\n\n" + CLEAN,
    "padded title": "Our shops,,,,\n,,,,\n" + CLEAN,
    "export details": "Exported by,Ann\nOn,2024-05-01\n" + CLEAN,
    "two header rows": "Shop,,Details,,Keys\n" + CLEAN,
    "row of units": CLEAN.replace("id\n", "id\n,(£),,,\n"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "empty first column": "".join("," + line for line in CLEAN.splitlines(keepends=True)),
    "totals": CLEAN + "Total,1213.25,,,\n",
    "notes below": CLEAN + "Total,1213.25,,,\n,,,,\nSource: the council\n",
    "two files joined": CLEAN.replace('"Mill', CLEAN.splitlines()[0] + '\n"Mill'),
    "zeros kept by a formula": CLEAN.replace("02134", '="02134"'),
    "month first": CLEAN.replace("2021-03-14", "3/14/2021").replace("2019-11-02", "11/2/2019"),
    "day first": CLEAN.replace("2021-03-14", "14/03/2021").replace("2019-11-02", "02/11/2019"),
    "short years": CLEAN.replace("2021-03-14", "14-Mar-21").replace("2019-11-02", "2-Nov-19"),
    "midnight": CLEAN.replace("-14", "-14 00:00:00").replace("-02", "-02T00:00:00Z"),
    "exponents": CLEAN.replace("12.50", "1.250E+01").replace("1200.75", "1.20075e+03"),
}


@pytest.mark.parametrize("how", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(cells, how):
    assert cells(AS_SAVED[how]) == CELLS


WORDS = st.text("abcé爸 ,;|\t\"'\n", min_size=1, max_size=12).map(lambda text: f"x{text}x")


@given(
    st.lists(st.tuples(WORDS, WORDS, st.integers(0, 10**25).map(str)), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatever_the_csv_module_writes_is_read_back(rows, separator, quoting, encoding):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([("name", "note", "id"), *rows])
    tables = [example.table for example in read_bytes(file.getvalue().encode(encoding), "shops.csv")]
    assert [[cell.value for cell in table] for table in tables] == [[" ".join(v.split()) for v in r] for r in rows]


@given(st.lists(st.dates(date(1900, 1, 1), date(2100, 1, 1))), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"]))
def test_one_plain_date_settles_its_column(days, form):
    days.append(date(2024, 1, 31))
    content = "name,day\n" + "".join(f"A,{day.strftime(form)}\n" for day in days)
    assert [example.table.value("day") for example in read_bytes(content.encode(), "a.csv")] == list(map(str, days))


@given(st.binary(max_size=60) | st.text('a1,;"\n\r{}[]:\0').map(str.encode), st.sampled_from(["a.csv", "a.json", "a"]))
def test_any_bytes_give_tables_or_a_message_with_the_name(content, name):
    try:
        examples = list(read_bytes(content, name))
    except DataError as error:
        assert str(error).startswith(name)
    else:
        assert all(bool(example.table) != example.problem.startswith(name) for example in examples)


def test_dates_that_could_be_either_are_refused_until_told(cells):
    content = "name,opened\nA,01/02/2024\n"
    with pytest.raises(DataError, match=r"row 2: '01/02/2024' in 'opened' could be 2024-01-02 or 2024-02-01.*--dates"):
        cells(content)
    assert cells(content, dates="day-first")[0]["opened"] == "2024-02-01"
    assert cells(content, ignore=["opened"]) == [{"name": "A"}]


def test_a_late_date_settles_the_early_ones(cells):
    assert cells("name,day\n" + "A,01/02/2024\n" * 4000 + "B,13/02/2024\n")[0]["day"] == "2024-02-01"


def test_thousands_that_could_be_decimals_are_refused_until_told(cells):
    with pytest.raises(DataError, match=r"'1\.234' in 'weight' could be 1\.234 or 1234.*--decimal"):
        cells("name;weight\nA;1.234\n")
    assert cells("name;weight\nA;1.234\n", decimal="point")[0]["weight"] == "1.234"
    assert cells("name;weight;price\nA;1.234;2,50 €\n") == [{"name": "A", "weight": "1234", "price": "2.50 €"}]


def test_what_only_looks_like_a_foreign_number_stays_as_typed(cells):
    row = {"sizes": "8,10", "price": "9.99", "area": "1,234", "engine": "2.0", "code": "12E3", "record": "10-5-12"}
    assert cells(",".join(row) + "\n" + ",".join(f'"{value}"' for value in row.values())) == [row]
    assert cells('floors,area\n"1,2","1,200"\n') == [{"floors": "1,2", "area": "1,200"}]
    row = {"price": "2,50", "host": "192.168.100.200", "version": "1.10", "floors": "1,2,3", "phone": "555 123 456"}
    assert cells(";".join(row) + "\n" + ";".join(row.values())) == [row | {"price": "2.50"}]


def test_programs_marks_for_nothing_are_empty_cells(cells):
    content = "name,year,near,region,parking\nA,1985.0,NA,NA,None\nB,NaN,the Mill,EU,#N/A\n"
    assert cells(content) == [
        {"name": "A", "year": "1985", "region": "NA", "parking": "None"},
        {"name": "B", "near": "the Mill", "region": "EU"},
    ]


def test_a_late_accent_still_decides_the_encoding(cells):
    assert cells(("name,note\n" + f"A,{'x' * 1000}\n" * 100 + "Café,b\n").encode("cp1252"))[-1]["name"] == "Café"


def test_a_few_symbols_are_not_taken_for_another_encoding(cells):
    assert cells("name,food,price\n✓,✓,12 €\nThe Mill,The Mill,The Mill\n")[0]["price"] == "12 €"


def test_another_encoding_can_be_named(cells):
    content = "name,food\nКафе Пушкин,русская кухня\n".encode("cp1251")
    with pytest.raises(DataError, match="--encoding"):
        cells(content)
    assert cells(content, encoding="cp1251") == [{"name": "Кафе Пушкин", "food": "русская кухня"}]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"B,Thai,cheap,extra", "has 4 cells, but the header has 3"),
        (b"B,Thai", "has only 2 of the header's 3 cells"),
        (b'"B,Thai,cheap', "quote that is not closed"),
        (b"B,Th\xffai,cheap", "'food' holds bytes that are not text"),
        (b"B,x," + b"x" * (limits.CELL_CHARACTERS + 1), "limit of 100,000"),
        (b"B,x," + b"x" * 500_000, "limit of 100,000"),
        (b"n/a,-,", "has no filled cell"),
    ],
    ids=range(7),
)
def test_a_bad_row_is_reported_by_its_number_and_the_rest_are_read(cells, row, cause):
    content = b"name,food,price\nA,Thai,cheap\n" + row + b'\nC,Thai,dear\n"D\nE",Thai,cheap\n'
    first, bad, *rest = cells(content, encoding="utf-8")
    assert "shops.csv, row 3: " in bad and cause in bad
    assert [table["name"] for table in (first, *rest)] == ["A", "C", "D E"]


def test_quotes_inside_a_cell_are_kept(cells):
    assert cells('name\tsize\n"Best" pizza\t12" wide\n', "a.tsv") == [{"name": '"Best" pizza', "size": '12" wide'}]


def test_rows_may_all_leave_out_their_last_separators(cells):
    assert [len(table) for table in cells("name,food,near\nA,Thai\nB,Thai,C\nD\n")] == [2, 3, 1]


def test_an_unnamed_column_does_not_cost_the_header_its_place(cells):
    assert cells("name,,food\nA,x,Thai\nB,y,Greek\n")[0] == {"name": "A", "column 2": "x", "food": "Thai"}
    assert cells(",name\n0,A\n1,B\n")[1] == {"column 1": "1", "name": "B"}


def test_a_title_with_a_comma_above_a_narrow_table(cells):
    assert cells("Shops, spring 2024\nname,food,area\nA,Thai,north\n") == [
        {"name": "A", "food": "Thai", "area": "north"}
    ]
    assert cells("Shops, spring 2024\nname;price\nA;1,5\nB;2,5\n")[0] == {"name": "A", "price": "1.5"}


def test_rows_that_are_too_long_are_not_taken_for_the_header(cells):
    first, *others = cells("name,food\nA,Thai\nB,Greek,cheap\nC,Greek,dear\n")
    assert first == {"name": "A", "food": "Thai"} and all("has 3 cells" in problem for problem in others)


def test_one_column(cells):
    assert cells('name\nBlue Heron\n"Mill, The"\n') == [{"name": "Blue Heron"}, {"name": "Mill, The"}]


def test_equal_rows_of_a_users_file_are_not_folded(read_file):
    examples = read_file("name,mr,Description\nA,x,One.\nA,x,Two.\n", text="description")
    assert [(example.table.fields, example.texts) for example in examples] == [
        (("name", "mr"), ("One.",)),
        (("name", "mr"), ("Two.",)),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n,,\n", "is empty"),
        (b"name,food\n", "a header but no rows"),
        (b"name,food,name\nA,B,C\n", "columns 1 and 3 are both named 'name'"),
        (b"\xd0\xcf\x11\xe0....", r"Save it as \.xlsx"),
        (b"<html><table>", "is a web page"),
        (gzip.compress(CLEAN.encode() * 50)[:-20], "damaged or cut short"),
        (b"name\n" + b"x" * (limits.LINE_CHARACTERS + 1), "line 2: is longer than the limit"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_used_says_why(cells, content, message):
    with pytest.raises(DataError, match=rf"shops\.csv.*{message}"):
        cells(content)


def test_a_missing_file_and_a_folder_say_so(tmp_path):
    with pytest.raises(DataError, match=r"nothing\.csv: cannot be opened \(No such file"):
        list(read(tmp_path / "nothing.csv"))
    (tmp_path / "shops.csv").write_text(CLEAN)
    with pytest.raises(DataError, match=r"Name one file, such as .*shops\.csv"):
        list(read(tmp_path))


def test_a_packed_file_past_the_limit_is_refused_before_its_first_row(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_UPLOAD_BYTES", 1_000_000)
    with pytest.raises(DataError, match="unpacks to more than the limit of 1 MB"):
        next(read_bytes(gzip.compress(b"name,food\n" + b"A,Thai\n" * 200_000), "shops.csv.gz"))


def test_standard_input_gives_tables_before_it_ends(monkeypatch):
    out, into = os.pipe()
    first_was_read = threading.Event()
    waited = []

    def feed():
        with os.fdopen(into, "wb") as pipe:
            pipe.write(("name,note\n" + f"Zoë,{'x' * 30}\n" * 8000).encode())
            pipe.flush()
            waited.append(first_was_read.wait(20))

    threading.Thread(target=feed, daemon=True).start()
    with os.fdopen(out) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        examples = read("-", ReadOptions(ignore="note"))
        first = next(examples)
        first_was_read.set()
        assert (first.origin, first.table.value("name")) == ("standard input, row 2", "Zoë")
        assert sum(1 for _ in examples) == 7999
    assert waited == [True]
