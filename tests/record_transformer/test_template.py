import gzip

import pytest

from tabscribe import train
from tabscribe.errors import DataError
from tabscribe.generators.template import summarise
from tabscribe.readers import read
from tabscribe.text import to_prose


def test_the_winner_six_top_scorers_and_a_closing_sentence_that_is_reported(raw_game, tmp_path):
    game = raw_game(1)
    game["home_line"] |= {"TEAM-PTS": "88", "TEAM-WINS": "3", "TEAM-LOSSES": "9"}
    game["vis_line"] |= {"TEAM-PTS": "99", "TEAM-WINS": "7", "TEAM-LOSSES": "5"}
    game["box_score"]["PTS"] = {row: row for row in game["box_score"]["PTS"]}
    game["box_score"]["FTA"]["12"] = "N/A"
    result = train([game], tmp_path / "template", recipe="template").write(game)
    first, *players, last = result.text.split(". ")
    assert first == "The Ashby 49ers (7-5) defeated the Port Ellis Herons (3-9) 99-88"
    assert [sentence.split(" points")[0] for sentence in players] == [
        f"{name} Stone scored {12 - place}" for place, name in enumerate(["Gus", "Fitz", "Eli", "Dev", "Cal", "Bo"])
    ]
    assert ["FT)" in sentence for sentence in players] == [False] + [True] * 5
    assert result.findings and all(finding.start >= result.text.index(last) for finding in result.findings)


def test_other_tables_are_refused(shops, tmp_path):
    with pytest.raises(DataError, match="basketball"):
        train(shops, tmp_path / "template", text="text", recipe="template")


def test_it_is_the_published_text_wherever_no_scorers_tie(data_dir):
    published = gzip.decompress((data_dir / "rotowire/outputs/template.txt.gz").read_bytes()).decode().splitlines()
    compared = 0
    for example, text in zip(read(data_dir / "rotowire/test.json.gz"), published, strict=True):
        if len(set(sorted(int(record.value) for record in example.table if record.field == "PTS")[-7:])) == 7:
            assert summarise(example.table) == to_prose(text).replace(" ' ", "' ")
            compared += 1
    assert compared > 100
