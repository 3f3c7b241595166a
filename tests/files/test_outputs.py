import argparse
import csv
import gzip
import io
import json
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabscribe.cli.outputs import add_output_arguments, emit
from tabscribe.errors import DataError, SettingsError
from tabscribe.marks import Finding
from tabscribe.readers import ReadOptions, csv_lines, read, read_bytes, read_texts
from tabscribe.result import Result

SHOPS = "name;cost;text\nZoë;3,10;old\nB;1;2;3\nC;-4;\n"
FAULTY = Result("C is big.", findings=(Finding(5, 8, "unsupported", "No cell says big."),))
RESULTS = [Result("Zoë is here.\n\nShe\u2028sells\ttea."), Result(""), FAULTY]


@pytest.fixture
def run(tmp_path):
    source = tmp_path / "shops.csv"
    source.write_text(SHOPS, encoding="utf-8")

    def run(*arguments, results=RESULTS, rows=slice(None), annotate=False):
        parser = argparse.ArgumentParser()
        add_output_arguments(parser, ("text", "jsonl", "csv", "html"))
        args = parser.parse_args(map(str, arguments), argparse.Namespace(tables=str(source)))
        examples = list(read(source, ReadOptions(ignore=["cost"])))[rows]
        return emit(zip(examples, results, strict=False), args, annotate=annotate)

    return run


def test_text_is_one_line_a_table_and_faults_go_to_standard_error(run, capsys, caplog):
    assert run() == 2
    printed = capsys.readouterr()
    assert printed.out == "Zoë is here. She sells tea.\n\nC is big.\n"
    assert "row 4: unsupported: No cell says big." in printed.err
    assert "row 3: has 4 cells" in caplog.text


def test_the_status_tells_of_findings(run, capsys):
    assert run(rows=slice(1)) == 0
    capsys.readouterr()
    assert run(rows=slice(1), results=[FAULTY], annotate=True) == 1
    assert "No cell says big." in capsys.readouterr().out


@pytest.mark.parametrize(("name", "first"), [("a.txt", "Zoë is here. She sells tea."), ("a.jsonl", RESULTS[0].text)])
def test_what_is_written_can_be_given_as_texts(run, tmp_path, name, first):
    run("-o", tmp_path / name)
    content = (tmp_path / name).read_bytes()
    assert len(content.decode().splitlines()) == 3
    (tmp_path / "packed").write_bytes(gzip.compress(content))
    assert read_texts(tmp_path / name) == read_texts(tmp_path / "packed") == [first, "", "C is big."]


def test_json_lines_without_a_text_are_refused(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "One."}) + "\n" + json.dumps({"output": "Two."}))
    with pytest.raises(DataError, match="line 2: is not of the form"):
        read_texts(tmp_path / "a.jsonl")


def test_csv_hands_back_every_row_as_typed_with_a_new_column(run, tmp_path):
    run("-o", tmp_path / "new" / "out.csv")
    content = (tmp_path / "new" / "out.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))) == [
        ["name", "cost", "text", "column 4", "text 2"],
        ["Zoë", "3,10", "old", "", RESULTS[0].text],
        ["B", "1", "2", "3", ""],
        ["C", "-4", "", "", "C is big."],
    ]


def test_csv_gives_each_variant_a_column_and_each_group_one_text():
    (example,) = read([{"g": 1, "name": "A"}, {"g": 1, "name": "B", "near": "A"}], ReadOptions(group="g"))
    lines = csv_lines([(example, Result("One.", variants=(Result("Two."),)))])
    assert "".join(lines).split() == ["g,name,near,text,text", "2", "1,A,,One.,Two.", "1,B,A,,"]


@given(st.text('=+-@ \t\r\n;,"A(').map(lambda text: text + "A1"))
def test_no_cell_can_run_as_a_formula_under_any_separator(cell):
    (example,) = read({cell: cell})
    content = "".join(csv_lines([(example, Result(cell))]))
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(content, newline=""), delimiter=separator):
            assert not any(found.lstrip().startswith(tuple("=+-@")) for found in row)


def test_the_guard_is_gone_when_the_file_is_read_again():
    (example,) = read({"name": "=A1", "phone": "+44 20 7946", "change": "-3.5%"})
    content = "".join(csv_lines([(example, Result("@A1 is here."))]))
    assert "'=A1,'+44 20 7946,-3.5%,'@A1" in content
    (again,) = read_bytes(content.encode(), "out.csv", ReadOptions(text="text"))
    assert (again.table, again.texts) == (example.table, ("@A1 is here.",))


def test_html_is_one_page(run, tmp_path):
    run("-o", tmp_path / "a.html", results=[Result("<b>Zoë</b>")])
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;Zoë" in page and page.rstrip().endswith("</html>")


def test_the_input_is_never_the_output(run, tmp_path):
    (tmp_path / "link.csv").symlink_to(tmp_path / "shops.csv")
    for name in ("shops.csv", "link.csv"):
        with pytest.raises(SettingsError, match="is the input"):
            run("-o", tmp_path / name)
    assert (tmp_path / "shops.csv").read_text(encoding="utf-8") == SHOPS


def test_an_output_that_exists_is_replaced_only_by_a_whole_one(run, tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("yesterday's")
    path.chmod(0o600)

    def interrupted():
        yield RESULTS[0]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run("-o", path, results=interrupted())
    assert path.read_text() == "yesterday's"
    assert sorted(file.name for file in tmp_path.iterdir()) == ["out.txt", "shops.csv"]
    run("-o", path)
    assert path.read_text(encoding="utf-8").startswith("Zoë") and stat.S_IMODE(path.stat().st_mode) == 0o600


def test_an_output_that_cannot_be_written_says_so(run, tmp_path):
    with pytest.raises(DataError, match=r"cannot be written \(Is a directory"):
        run("-o", tmp_path)
    with pytest.raises(SettingsError, match=r"\.xlsx files cannot be written"):
        run("-o", tmp_path / "out.xlsx")
