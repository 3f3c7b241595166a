"""Choosing metrics, comparing systems, and the command."""

import dataclasses
import json

import pytest

from tabscribe.cli.main import main
from tabscribe.errors import DataError, SettingsError
from tabscribe.metrics import Evaluator, evaluate

OVERLAP = ["bleu", "nist", "meteor", "rouge_l", "cider", "parent"]
TEXTS = ["Heron sells good Thai food.", "Pike sells fine Greek food."]


def test_the_interval_of_a_mean_is_the_one_that_theory_gives(example):
    first, _ = Evaluator([example("a")] * 400, ["rouge_l"]).compare([["a", "b"] * 200, ["a"] * 400])
    assert first["rouge_l"].interval == pytest.approx((50 - 1.96 * 2.5, 50 + 1.96 * 2.5), abs=0.6)


def test_pairing_finds_a_small_steady_gain_and_no_other(example):
    baseline = ["a", "b"] * 200
    systems = [baseline, ["a"] * 20 + baseline[20:], baseline[::-1], baseline]
    first, better, shuffled, same = (
        s["rouge_l"] for s in Evaluator([example("a")] * 400, ["rouge_l"]).compare(systems)
    )
    assert better.interval[0] < first.score < better.score
    assert 0 < better.difference_interval[0] < 2.5 < better.difference_interval[1]
    assert better.p_value < 0.01
    assert shuffled.difference_interval[0] < 0 < shuffled.difference_interval[1]
    assert (first.p_value, same.p_value, same.difference_interval) == (None, 1, (0, 0))


def test_nothing_is_scored_on_part_of_a_test_set(example):
    with pytest.raises(DataError, match="1 texts for 2 tables"):
        evaluate([example("a"), example("b")], ["a"])
    with pytest.raises(DataError, match=r"row 1: no reference text \(1 of 2"):
        evaluate([example("a"), example()], ["a", "b"])
    with pytest.raises(DataError, match="too many cells"):
        evaluate([dataclasses.replace(example("a"), problem="It has too many cells.")], ["a"])
    with pytest.raises(DataError, match="no tables"):
        evaluate([], [])
    with pytest.raises(SettingsError, match="no metric 'blue'"):
        evaluate([example("a")], ["a"], ["blue"])


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shops.csv").write_text(f"name,food,blurb\nHeron,Thai,{TEXTS[0]}\nPike,Greek,{TEXTS[1]}\n")
    (tmp_path / "same.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    (tmp_path / "short.txt").write_text("Heron sells Thai food.\n\n")
    (tmp_path / "three.txt").write_text("a\nb\nc\n")
    return lambda arguments: (main(["evaluate", *arguments.split()]), *capsys.readouterr())


def test_json_maps_each_metric_to_its_score_and_signature(command):
    status, out, _ = command("shops.csv --text blurb --texts same.jsonl --format json")
    scores = json.loads(out)
    assert (status, list(scores)) == (0, OVERLAP)
    signature = "refs:1|tok:13a|case:lower|smooth:exp|tables:2|version:1"
    assert scores["bleu"] == {"score": pytest.approx(100), "signature": signature}


def test_several_systems_stand_side_by_side(command):
    arguments = "shops.csv --text blurb --texts same.jsonl --texts short.txt --metrics meteor,rouge_l"
    lines = [" ".join(line.split()) for line in command(arguments)[1].splitlines()]
    assert lines[0] == "same.jsonl short.txt"
    assert lines[3] == "rouge_l 100.00 [100.00, 100.00] 43.57 [0.00, 87.14]"
    assert lines[4].startswith("-56.43 [-100.00, -12.86] p=")
    scores = json.loads(command(f"{arguments} --format json")[1])
    assert scores["short.txt"]["rouge_l"]["interval"] == pytest.approx([0, 87.14], abs=0.01)


def test_function_words_change_meteor_and_its_signature(command, tmp_path):
    (tmp_path / "words.txt").write_text("Good\n")
    arguments = "shops.csv --text blurb --texts short.txt --metrics meteor --format json"
    ours, theirs = (json.loads(command(arguments + more)[1])["meteor"] for more in ("", " --function-words words.txt"))
    assert theirs["score"] > ours["score"]
    assert theirs["signature"] != ours["signature"]


def test_unseen_games_are_scored_with_their_own_texts(command, game_json, tmp_path):
    games = [game_json("The Celtics won again .", day=day) for day in ("01_02_17", "01_03_17")]
    (tmp_path / "test.json").write_text(json.dumps(games))
    (tmp_path / "train.json").write_text(json.dumps(games[:1]))
    (tmp_path / "texts.txt").write_text("Nothing happened.\nThe Celtics won again.\n")
    out = command("test.json --texts texts.txt --metrics bleu --unseen-in train.json")[1]
    assert out.split()[:2] == ["bleu", "100.00"]
    assert "tables:1|" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--text blurb --texts three.txt", "three.txt has 3 texts, but shops.csv has 2 tables"),
        ("--texts short.txt", "Name their column with --text"),
        ("--text blurb", "Give --texts FILE or --model NAME"),
        ("--text blurb --texts short.txt short.txt", "short.txt is given twice"),
        ("--text blurb --texts absent.txt", "absent.txt"),
    ],
)
def test_bad_usage_is_explained(command, arguments, message):
    status, out, error = command(f"shops.csv {arguments}")
    assert (status, out) == (2, "")
    assert message in error
