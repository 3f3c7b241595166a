import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabscribe import Writer
from tabscribe.cli.main import main
from tabscribe.errors import DataError
from tabscribe.models.record_transformer_games import teams_of
from tabscribe.readers import ReadOptions, read
from tabscribe.recipes.augment import augment, count_relations, select, synthesize
from tabscribe.recipes.augment_tables import vary_tables
from tabscribe.table import Example, Table


@pytest.fixture(scope="module")
def tables(game):
    return [game(seed).table for seed in range(8)]


@settings(max_examples=15)
@given(seed=st.integers(0, 10**6), size=st.integers(1, 8))
def test_the_three_rules_of_synthetic_tables(tables, seed, size):
    real = tables[:size]
    observed = {}
    for table in real:
        for record in table:
            observed.setdefault(record.field, []).append(record.value)
    for old, new in zip(real, vary_tables(real, seed), strict=True):
        assert new != old
        for before, after in zip(old, new, strict=True):
            assert after._replace(value=before.value) == before
            if after != before:
                assert before.value.isdigit()
                numbers = list(map(int, observed[before.field]))
                assert min(numbers) <= int(after.value) <= max(numbers)
        (home, visitor), (new_home, new_visitor) = teams_of(old), teams_of(new)
        assert (home.points - visitor.points) * (new_home.points - new_visitor.points) > 0


def test_a_seed_gives_the_same_tables_again(tables):
    assert vary_tables(tables, 1) == vary_tables(tables, 1) != vary_tables(tables, 2)


def test_the_numbers_of_a_row_still_fit_each_other():
    real = [Table.of({"name": f"Shop {n}", "low": str(n), "high": str(n + 1)}) for n in range(30)]
    assert all(int(table.value("high")) == int(table.value("low")) + 1 for table in vary_tables(real))


def test_synthetic_texts_are_about_the_new_numbers(shops, shop_model):
    synthetic = synthesize(list(read(shops, ReadOptions(text="text"))), shop_model)
    assert len(synthetic) == len(shops)
    for example in synthetic:
        staff = example.table.value("staff")
        assert re.findall(r"\d+", example.texts[0]) == ([] if staff == "3" else [staff])


def test_tables_without_numbers_are_refused(shop_model):
    with pytest.raises(DataError, match="changing numbers"):
        synthesize([Example(Table.of({"town": "Ashby"}), ("In Ashby.",))], shop_model)


def test_selection_keeps_the_texts_with_enough_facts(shops, shop_model):
    examples = list(read(shops, ReadOptions(text="text")))
    counts = count_relations(examples, shop_model)
    assert select(examples, counts, 2) == [example for example in examples if "staff" in example.texts[0]]
    with pytest.raises(DataError, match="the most is 2"):
        select(examples, counts, 3)


def test_synthetic_data_doubles_the_training_set_and_leaves_the_held_out_tables_out(shops, shop_model, tmp_path):
    reading = ReadOptions(text="text")
    writer = augment(shops, tmp_path / "more", base=shop_model.folder.path, method="synthetic", reading=reading)
    before, after = shop_model.folder.training, writer.folder.training
    assert (after["tables"], after["steps"]) == (2 * before["tables"], before["steps"] // 10)


def test_both_from_the_command_line(shops, shop_model, tmp_path):
    source, output = tmp_path / "shops.json", tmp_path / "both"
    source.write_text(json.dumps(shops))
    arguments = [source, "--base", shop_model.folder.path, "--method", "both", "--min-relations", 2, "-o", output]
    assert main(["augment", *map(str, arguments)]) == 0
    assert 34 <= Writer.load(output).folder.training["tables"] <= 40
    assert (output / "relations.png").read_bytes().startswith(b"\x89PNG")
