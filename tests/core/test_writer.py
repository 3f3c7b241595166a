import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas
import polars
import pytest

from tabscribe import TabscribeError, Writer, evaluate, read
from tabscribe.decoding.prose import Draft
from tabscribe.generators.verify import Verifier
from tabscribe.marks import Span
from tabscribe.table import Table

EXAMPLES = Path(__file__).parents[2] / "examples" / "restaurants.csv"
NAMES = ["Blue Heron", "月の庭", "Дом Книги", "the cheap place", "An Apple", "Pub 5 out of 5", "St. Ives & Co.", "eBar"]
NAMES += [
    "<b>=1+1</b>",
    "Not Family Friendly Bar",
    "The The",
    "Riverside Indian",
    "1984",
    "مطعم النخيل",
    "Yes",
    "O'Neill's",
]
CHOICES = {
    "eatType": ["pub", "restaurant", "coffee shop", "inn", ""],
    "food": ["Thai", "Ethiopian", "street food", "Ukrainian", "Italian", ""],
    "priceRange": ["cheap", "high", "£20-25", "less than £20", "under €15", ""],
    "customer rating": ["low", "high", "5 out of 5", "4 out of 5", ""],
    "area": ["riverside", "city centre", "old town", ""],
    "familyFriendly": ["yes", "no", ""],
}


@pytest.mark.parametrize("price", ["cheap", "high", "moderate"])
def test_a_lone_modifier_is_not_left_without_its_noun(price):
    result = Writer.load("restaurants").write({"name": "Xo", "priceRange": price})
    assert not result.findings
    assert not re.search(r" an? (cheap|expensive|(high|moderately) priced)\.", result.text)


def random_rows(n, seed=0):
    chance = random.Random(seed)
    return [
        dict(zip(("name", "near"), chance.sample(NAMES, 2), strict=True))
        | {field: chance.choice(values) for field, values in CHOICES.items()}
        for _ in range(n)
    ]


def test_every_value_is_said_and_traced(restaurants):
    rows = random_rows(200)
    for row, result in zip(rows, restaurants.write_many(rows), strict=True):
        assert not result.findings, result.text
        assert result.text.endswith(".")
        assert {span.field for span in result.spans} == {field for field, value in row.items() if value}
        assert all(span.value == row[span.field] for span in result.spans)
        quoted = {(span.field, result.text[span.start : span.end]) for span in result.spans}
        assert {(field, row[field]) for field in ("name", "near", "food") if row[field]} <= quoted


def test_batches_and_column_order_do_not_change_a_text():
    rows = random_rows(25, seed=1)
    alone = [Writer.load("restaurants").write(dict(reversed(row.items()))) for row in rows]
    assert Writer.load("restaurants").write_many(rows) == alone


def test_frames_give_the_texts_of_the_file(restaurants):
    expected = restaurants.write_many(EXAMPLES)
    assert restaurants.write_many(pandas.read_csv(EXAMPLES)) == expected
    assert Writer.load().write_many(polars.read_csv(EXAMPLES)) == expected


def test_variants_differ_and_pass(restaurants):
    result = restaurants.write(
        {"name": "Blue Heron", "food": "Thai", "area": "riverside", "eatType": "pub"}, variants=3
    )
    assert len({text.text for text in (result, *result.variants) if not text.findings}) == 3


def test_a_field_can_be_excluded(restaurants):
    result = restaurants.write({"name": "Blue Heron", "food": "Thai", "area": "riverside"}, exclude="Area")
    assert ({span.field for span in result.spans}, result.findings) == ({"name", "food"}, ())


def test_a_row_without_a_name_is_not_given_one(restaurants):
    text = restaurants.write({"food": "Thai", "eatType": "pub", "area": "riverside", "near": "Old Customs House"}).text
    assert text.startswith("It ")
    assert "called" not in text


def test_a_false_sentence_is_lost_and_what_it_leaves_unsaid_is_reported(restaurants):
    table = Table.of({"name": "Blue Heron", "food": "Thai", "near": "Elm Park"})
    text = "Blue Heron is nice. It serves Italian food. It is near Elm Park."
    draft = Draft(text, (Span(0, 10, "", "name", "Blue Heron"), Span(55, 63, "", "near", "Elm Park")))
    result = Verifier(restaurants.schema).salvage([draft], table)
    assert result.text == "Blue Heron is nice. It is near Elm Park."
    assert [result.text[span.start : span.end] for span in result.spans] == ["Blue Heron", "Elm Park"]
    assert [(finding.kind, finding.cell.field) for finding in result.findings] == [("missing", "food")]


def test_the_command_writes_jsonl_and_names_unknown_columns(command, tmp_path):
    (tmp_path / "new.csv").write_text("name,food,owner\nBlue Heron,Thai,Kim\n")
    status, output, messages = command("write", tmp_path / "new.csv", "--format", "jsonl")
    result = json.loads(output)
    assert (status, result["findings"], "Kim" in result["text"]) == (0, [], False)
    assert result["spans"][0].keys() == {"start", "end", "entity", "field", "value"}
    assert "warning" in messages and "'owner'" in messages


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("", ["write"], "empty"),
        ("colour,size\nred,3\n", ["write", "--model", "restaurants"], "knows none of the columns 'colour', 'size'"),
        ("colour,size\nred,3\n", ["write"], "no bundled model fits"),
        ("name\nBlue Heron\n", ["write", "--model", "nowhere"], "There is no model nowhere"),
        ("name\nBlue Heron\n", ["write", "--length", "9"], "cannot honour length"),
        ("name,text\nA,B\n", ["train", "--text", "blurb", "-o", "out"], "blurb"),
    ],
)
def test_bad_input_gets_one_message(command, tmp_path, monkeypatch, content, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(content)
    status, output, messages = command(arguments[0], "in.csv", *arguments[1:])
    assert (status, output, len(messages.splitlines())) == (2, "", 1)
    assert message in messages


@pytest.mark.parametrize("name", ["config.json", "schema.json", "model.safetensors"])
@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: b"[]", lambda data: data[:-9] + bytes(9)]
)
def test_a_damaged_folder_is_named(restaurants, tmp_path, name, damage):
    path = shutil.copytree(restaurants.folder.path, tmp_path / "model") / name
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(TabscribeError, match=name):
        Writer.load(path.parent)


def test_help_and_check_do_not_load_pytorch():
    script = (
        "import sys; from tabscribe.cli.main import main;"
        f"main(['check', {str(EXAMPLES)!r}, '--text', 'near']); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_the_bundled_model_holds_its_figures_on_the_development_set(restaurants, data_dir):
    examples = list(read(data_dir / "e2e" / "devset.csv"))
    scores = evaluate(examples, [result.text for result in restaurants.write_many(examples)], ["bleu", "slot_error"])
    assert scores["bleu"].score >= 67
    assert scores["slot_error"].score <= 0.5
