"""The recipe from end to end, on invented shops."""

import random

import pytest

from tabscribe.errors import SettingsError
from tabscribe.recipes.run import train
from tabscribe.recipes.structural import Settings
from tabscribe.result import Result
from tabscribe.settings import flatten
from tabscribe.table import Table

TINY = {"embedding": 16, "width": 32, "layers": 1, "dropout": 0.0, "batch_size": 16, "validations": 1, "max_tokens": 20}
QUICK = {"learning_rate": 0.02, "schedule": "decay", "hidden_cells": 0.3}


def shops(count):
    draw = random.Random(0)
    parts = ["Amber", "Brook", "Cedar", "Dune", "Elm", "Fern", "Grove", "Heath"]
    for _ in range(count):
        name, goods = " ".join(draw.sample(parts, draw.randint(1, 3))), draw.choice(["maps", "kites", "tea"])
        yield {"name": name, "goods": goods, "text": f"{name}, a well-known shop, sells {goods}."}


@pytest.fixture(scope="module")
def writer(tmp_path_factory):
    output = tmp_path_factory.mktemp("structural") / "model"
    return train(list(shops(200)), output, text="text", recipe="structural", settings=TINY | QUICK | {"steps": 200})


def test_the_defaults_are_the_papers():
    paper = {"model.embedding": 200, "model.layers": 2, "model.dropout": 0.5, "search.beam_size": 4}
    paper |= {"training.learning_rate": 1e-4, "training.steps": 120_000, "training.batch_size": 64}
    assert paper.items() <= flatten(Settings()).items()


def test_unknown_words_are_copied_as_typed_and_traced(writer):
    result = writer.write({"name": "Zdeněk McQuoid", "goods": "lanterns"})
    assert result.text == "Zdeněk McQuoid, a well-known shop, sells lanterns."
    traced = [(result.text[span.start : span.end], span.field) for span in result.spans]
    assert traced == [("Zdeněk McQuoid", "name"), ("lanterns", "goods")]
    assert not result.findings


def test_a_text_does_not_depend_on_its_batch(writer):
    rows = [{"name": "Elm", "goods": "tea"}, {"name": "Ox Bow Lake Dune Yard", "goods": "old maps"}, {"name": "Fern"}]
    assert [result.text for result in writer.write_many(rows)] == [writer.write(row).text for row in rows]


def test_reading_only_part_of_a_table_is_said(writer, caplog):
    writer.write({"name": "Elm", "goods": "tea"})
    assert "only part" not in caplog.text
    writer.write({"name": "Elm", "goods": "tea " * 41})
    assert "only part of 1 of these tables" in caplog.text


def test_a_cell_that_is_left_out_is_reported(writer):
    row = {"name": "Elm", "goods": "tea"}
    table = writer.schema.prepare(Table.of(row))
    result = writer.generator._checked(Result("Elm, a well-known shop.", table=table))
    assert [(finding.kind, finding.cell.field) for finding in result.findings] == [("missing", "goods")]


def test_fine_tuning_starts_from_the_base(writer, tmp_path):
    settings = {"steps": 1, "learning_rate": 1e-6}
    tuned = train(list(shops(20)), tmp_path / "tuned", text="text", base=writer.folder.path, settings=settings)
    assert tuned.write({"name": "Elm Yard", "goods": "tea"}).text == "Elm Yard, a well-known shop, sells tea."


def test_a_run_ends_at_its_epochs_if_they_come_first(tmp_path):
    rows = list(shops(32))
    options = {"text": "text", "valid": rows[:2], "recipe": "structural", "settings": TINY | {"epochs": 2}}
    assert train(rows, tmp_path / "model", **options).folder.training["steps"] == 4


@pytest.mark.parametrize("change", [{"width": 30}, {"dropout": 1}, {"hidden_cells": -1}, {"cell_words": 0}], ids=str)
def test_a_bad_setting_is_named(change, tmp_path):
    with pytest.raises(SettingsError, match=next(iter(change))):
        train(list(shops(5)), tmp_path / "model", text="text", recipe="structural", settings=change)
