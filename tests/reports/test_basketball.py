"""The bundled model on the invented game."""

import csv
import re
from pathlib import Path

import pytest

from tabscribe import Writer
from tabscribe.readers import ReadOptions, read

GAME = Path(__file__).parents[2] / "examples" / "basketball.csv"
READING = ReadOptions(group="Game", entity="Name")


@pytest.fixture(scope="module")
def writer():
    return Writer.load("basketball")


def game(changes=None, without=()):
    """The invented game, with cells changed by the name of their row."""
    with GAME.open() as file:
        rows = [row | (changes or {}).get(row["Name"], {}) for row in csv.DictReader(file)]
    (example,) = read([{key: row[key] for key in row if key not in without} for row in rows], READING)
    return example


def said(result):
    return {(span.entity, span.field) for span in result.spans}


def test_a_report_gives_the_result_and_the_best_players_in_paragraphs(writer):
    result = writer.write(game())
    assert re.match(r"The Kestrel Bay Mariners \(34-19\) defeated the Ironvale Foxes \(27-26\),? 113-104", result.text)
    assert {("Tobias Wrenfield", "PTS"), ("Silas Thornquist", "PTS"), ("Emeka Stroud", "REB")} <= said(result)
    assert result.text.count("\n\n") >= 2
    assert not result.findings
    assert not writer.check(game(), result.text).findings


def test_nothing_is_said_twice_and_no_two_sentences_are_alike(writer):
    result = writer.write(game())
    numbers = [span for span in result.spans if span.value.isdecimal() and result.text[span.start].isdecimal()]
    assert len({(span.entity, span.field) for span in numbers}) == len(numbers) > 25
    shapes = re.sub(r"\d+|[A-Z][\w-]+", "", result.text).split(".")
    assert len({shape.strip() for shape in shapes}) == len(shapes)


def test_no_gender_is_guessed_and_a_full_name_is_given_once(writer):
    text = writer.write(game(), length=450).text
    assert not re.search(r"\b(he|his|him|she|her)\b", text, re.IGNORECASE)
    assert text.count("Tobias Wrenfield") == 1


@pytest.mark.parametrize("length", [60, 150, 300])
def test_a_length_can_be_asked_for(writer, length):
    result = writer.write(game(), length=length)
    assert 0.7 * length < len(result.text.split()) < 1.3 * length
    assert ("Tobias Wrenfield", "PTS") in said(result)


def test_rows_and_fields_can_be_required(writer):
    result = writer.write(game(), length=80, require=["Marlowby", "blocks"])
    assert "Kit Marlowby" in result.text
    assert any(field.endswith("BLK") for _, field in said(result))
    assert not result.findings


def test_what_is_required_and_absent_is_reported(writer):
    (finding,) = writer.write(game(), require="Nobody Here").findings
    assert finding.kind == "missing"
    assert "Nobody Here" in finding.message


def test_rows_and_fields_can_be_left_out(writer):
    result = writer.write(game(), exclude=["Tobias Wrenfield", "rebounds"])
    assert not re.search("Wrenfield|rebound|boards", result.text)
    assert "113-104" in result.text
    assert not result.findings


def test_a_text_does_not_depend_on_its_batch(writer):
    other = game({"Tobias Wrenfield": {"AST": "14"}, "Oren Vasko": {"REB": "12"}})
    assert [result.text for result in writer.write_many([other, game()])] == [
        writer.write(one).text for one in (other, game())
    ]


def test_variants_differ_and_are_true(writer):
    result = writer.write(game(), variants=3)
    assert len({one.text for one in (result, *result.variants)}) == 3
    assert not any(one.findings for one in result.variants)


def test_the_visitors_can_win_in_overtime(writer):
    foxes = {"Q4": "36", "PTS": "125"}
    result = writer.write(game({"Ironvale Foxes": foxes, "Kestrel Bay Mariners": {"PTS": "119"}}))
    assert re.match(r"The Ironvale Foxes .* the Kestrel Bay Mariners .*125-119.*overtime", result.text.split(".")[0])
    assert not result.findings


def test_a_bare_score_sheet_still_gets_a_report(writer):
    kept = {"Game", "Name", "Team", "PTS"}
    result = writer.write(game(without=set(GAME.read_text().splitlines()[0].split(",")) - kept))
    assert "113-104" in result.text.split(".")[0]
    assert ("Tobias Wrenfield", "PTS") in said(result)
    assert not result.findings
