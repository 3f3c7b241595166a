import json
import subprocess
import sys

import pytest

from tabscribe.cli.main import main

HOUSES = "address,bedrooms,blurb\n14 Elm Street,3,14 Elm Street has three bedrooms.\n2 Ash Row,4,It has 5 bedrooms.\n"


@pytest.fixture
def houses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "houses.csv").write_text(HOUSES)
    return tmp_path


def results(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_a_text_column_is_checked_and_not_read_as_a_cell(houses, capsys):
    assert main(["check", "houses.csv", "--text", "blurb", "--format", "jsonl"]) == 1
    first, second = results(capsys)
    assert ([span["field"] for span in first["spans"]], first["findings"]) == (["address", "bedrooms"], [])
    assert [(f["start"], f["end"], f["kind"], f["value"]) for f in second["findings"]] == [(7, 8, "contradicted", "4")]


def test_true_texts_from_a_file_give_status_0(houses):
    (houses / "texts.txt").write_text("It has 3 bedrooms.\nIt has four bedrooms.\n")
    assert main(["check", "houses.csv", "--texts", "texts.txt", "--ignore", "blurb"]) == 0


def test_a_schema_file_adds_its_knowledge(houses, capsys):
    (houses / "schema.json").write_text('{"unsupported": ["has"]}')
    main(["check", "houses.csv", "--text", "blurb", "--schema", "schema.json", "--format", "jsonl"])
    assert [finding["kind"] for finding in results(capsys)[0]["findings"]] == ["unsupported"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--texts", "one.txt"], "one.txt has 1 text, but there are 2 tables"),
        (["--text", "blurb", "--schema", "other.json"], "other.json knows none of the columns"),
        (["--text", "blurb", "--schema", "absent.json"], "absent.json: the schema cannot be read"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(houses, capsys, arguments, message):
    (houses / "one.txt").write_text("One text.\n")
    (houses / "other.json").write_text('{"fields": {"goals": {"kind": "number"}}}')
    assert main(["check", "houses.csv", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_the_command_imports_no_heavy_library(houses):
    code = (
        "import sys; from tabscribe.cli.main import main; main(['check', 'houses.csv', '--text', 'blurb']);"
        "print({'torch', 'numpy', 'pyarrow'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "bedrooms is 4" in output
    assert output.endswith("set()\n")
