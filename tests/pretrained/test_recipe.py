"""The promise, kept by a model that has learned a little and by one that has learned nothing."""

import logging
import re
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tabscribe
from tabscribe import Writer
from tabscribe.errors import DataError, ModelError

ROW = {
    "name": "Dvůr 茶 {No.7}",
    "kind": "OoLong",
    "sizes": "small, 2×tin, large",
    "price": "1234.5",
    "supplier code": "Q0042",
    "organic": "no",
    "picked": "2031-01-03",
}


@pytest.fixture(scope="module")
def writer(train_tea):
    return train_tea(steps=250, learning_rate=0.02)


@pytest.fixture(scope="module")
def untaught(train_tea):
    return train_tea(steps=1, learning_rate=1e-9)


def test_few_rows_need_no_flag(writer):
    assert writer.folder.architecture == "pretrained"


def test_new_values_are_copied_as_typed_and_traced(writer):
    result = writer.write(ROW)
    assert not result.findings
    said = {span.field: result.text[span.start : span.end] for span in result.spans}
    assert said == {
        "name": "Dvůr 茶 {No.7}",
        "kind": "OoLong",
        "sizes": "small, 2×tin and large",
        "price": "1234.50",
        "organic": "not organic",
        "picked": "3 January 2031",
    }


def test_a_known_category_is_put_as_the_examples_put_it(writer):
    assert re.search(r" green\b", writer.write(ROW | {"kind": "Green"}).text)


def test_what_the_examples_invent_is_never_written(writer, untaught, tea_rows):
    rows = [{name: value for name, value in row.items() if name != "text"} for row in tea_rows[:4]]
    results = [*writer.write_many(rows, variants=3), *untaught.write_many(rows)]
    texts = " ".join(text.text for result in results for text in (result, *result.variants))
    assert "tea" in texts
    assert not re.search(r"soothing|prizewinning|rare|Queen|Anne|cups|[Mm]onks|recipe|Q\d", texts)


@settings(max_examples=5)
@given(st.text(st.characters(categories=["L", "N", "S", "Zs"]), min_size=1, max_size=30).filter(str.strip))
def test_any_name_is_copied_whole_or_reported(untaught, name):
    result = untaught.write(ROW | {"name": name})
    spans = [span for span in result.spans if span.field == "name"]
    assert {finding.kind for finding in result.findings} <= {"missing"}
    assert all(result.text[span.start : span.end] == " ".join(span.value.split()) for span in spans)
    assert spans or any(finding.cell.field == "name" for finding in result.findings)


def test_variants_differ_and_each_passes(writer):
    result = writer.write(ROW, variants=3)
    texts = [result, *result.variants]
    assert len({text.text for text in texts}) == len(texts) > 1
    assert not any(text.findings for text in texts)


def test_a_field_that_is_asked_for_is_said_or_reported_and_one_left_out_is_neither(writer):
    result = writer.write(ROW, require="supplier code", exclude="price")
    fields = {span.field for span in result.spans} | {finding.cell.field for finding in result.findings}
    assert "supplier code" in fields
    assert "price" not in fields


def test_a_text_does_not_depend_on_its_batch_or_on_the_order_of_columns(writer, tea_rows):
    rows = [{name: row[name] for name in ROW} for row in tea_rows[:5]]
    alone = [writer.write(dict(reversed(row.items()))).text for row in rows]
    assert [result.text for result in writer.write_many(rows)] == alone


def test_a_row_with_nothing_to_say_gets_no_text(writer):
    assert writer.write({"supplier code": "Q1"}).text == ""


def test_the_folder_writes_without_transformers(writer, tmp_path):
    shutil.copytree(writer.folder.path, tmp_path / "copy")
    code = (
        "import sys; sys.modules['transformers'] = sys.modules['huggingface_hub'] = None; import tabscribe;"
        f"print(ascii(tabscribe.Writer.load(sys.argv[1]).write({ROW!a}).text))"
    )
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "copy"], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == ascii(writer.write(ROW).text)


def test_a_model_can_be_trained_further_and_the_run_reports(writer, tea_rows, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "tabscribe"):
        changes = {"steps": 2, "learning_rate": 1e-6}
        tabscribe.train(tea_rows, tmp_path / "more", text="text", base=writer.folder.path, settings=changes)
    assert not Writer.load(tmp_path / "more").write({name: tea_rows[0][name] for name in ROW}).findings
    assert re.search(r"organic +yes/no +100% +100% +required", caplog.text)
    assert re.search(r"supplier code .* 0% +left out", caplog.text)
    assert "“Monks guard the recipe”" in caplog.text


def test_a_base_model_of_another_family_is_refused(train_tea, tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(ModelError, match="not of the T5 family"):
        train_tea(base_model=str(tmp_path))


def test_a_folder_without_a_model_is_named(train_tea, tmp_path):
    with pytest.raises(ModelError, match=r"cannot be loaded.*--recipe grounded"):
        train_tea(base_model=str(tmp_path))


def test_texts_about_something_else_are_refused(tiny_base, tea_rows, tmp_path):
    rows = [row | {"text": "Monks guard the recipe."} for row in tea_rows]
    with pytest.raises(DataError, match="No text states a cell"):
        tabscribe.train(rows, tmp_path / "model", text="text", settings={"base_model": str(tiny_base)})
