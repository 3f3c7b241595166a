from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabscribe.errors import DataError
from tabscribe.grounding.schema import Schema
from tabscribe.models.record_transformer_codec import MAX_RECORDS, join_words, lay_out, split_text
from tabscribe.models.record_transformer_games import game_records
from tabscribe.recipes.record_transformer_lessons import selection_labels
from tabscribe.table import Record, Table


@pytest.mark.parametrize("sizes", [(7, 6), (13, 13), (15, 9)])
def test_a_game_is_629_records_however_many_played(game, sizes):
    records = game_records(game(1, sizes).table)
    assert Counter(record.field.startswith("TEAM-") for record in records[1:]) == {False: 598, True: 30}
    assert records[0][1:3] == ("day", "Friday")
    names = [record.value for record in records if record.field == "PLAYER_NAME"]
    assert 26 - names.count("N/A") == sum(min(size, 13) for size in sizes)
    assert "TEAM_CITY" not in {record.field for record in records}


@pytest.mark.parametrize("seed", range(4))
def test_info_is_the_side_and_the_result(game, seed):
    table = game(seed).table
    home_won = int(table.value("TEAM-PTS", "Port Ellis Herons")) > int(table.value("TEAM-PTS", "Ashby 49ers"))
    infos = {record.entity: record.info for record in game_records(Table(tuple(r._replace(info="") for r in table)))}
    assert infos["Port Ellis Herons"] == infos["Abe Stone"] == ("H/W" if home_won else "H/L")
    assert infos["Ashby 49ers"] == infos["Abe Reed"] == ("V/L" if home_won else "V/W")


def test_a_table_that_is_no_game_is_refused():
    with pytest.raises(DataError, match="basketball"):
        game_records(Table.of({"name": "Blue Heron"}))


def test_labels_of_a_summary_worked_out_here():
    rows = {
        "": {"day": "Friday"},
        "Ashby 49ers": {"TEAM-NAME": "49ers", "TEAM-CITY": "Ashby", "TEAM-PTS": "95", "TEAM-REB": "49"},
        "Port Ellis Herons": {"TEAM-NAME": "Herons", "TEAM-CITY": "Port Ellis", "TEAM-PTS": "90"},
        "Abe Reed": {"PLAYER_NAME": "Abe Reed", "SECOND_NAME": "Reed", "PTS": "21", "REB": "4", "TO": "4", "AST": "9"},
        "Bo Stone": {"PLAYER_NAME": "Bo Stone", "SECOND_NAME": "Stone", "PTS": "9", "REB": "21", "AST": "N/A"},
        "Cal Fry": {"PLAYER_NAME": "Cal Fry", "SECOND_NAME": "Fry", "PTS": "21"},
    }
    records = [Record(entity, field, value) for entity, row in rows.items() for field, value in row.items()]
    text = "The 49ers won 95-90 on Friday. Abe Reed had 21 points and four rebounds. Stone added 9 (N/A)."
    labelled = {record[:2] for record, label in zip(records, selection_labels(text, records), strict=True) if label}
    assert labelled == {
        ("", "day"),
        ("Ashby 49ers", "TEAM-NAME"),
        ("Ashby 49ers", "TEAM-PTS"),  # but not the Herons' 90, since they are not named
        ("Abe Reed", "PLAYER_NAME"),
        ("Abe Reed", "SECOND_NAME"),
        ("Abe Reed", "PTS"),
        ("Abe Reed", "REB"),
        ("Abe Reed", "TO"),  # the rule cannot tell one four from another. His 9 is in another sentence
        ("Bo Stone", "SECOND_NAME"),
        ("Bo Stone", "PTS"),
    }


def test_a_name_of_several_words_is_one_word_and_a_number_is_the_same_word_everywhere():
    records = [Record("", "name", "Abe Reed"), Record("", "other", "Abe Reed Jr.")]
    words = split_text("Abe Reed Jr. went 8-for-14, Abe Reed 8 and Abe Reeder 14", records)
    assert {"Abe Reed Jr.", "Abe Reed", "Reeder"} <= set(words)
    assert (words.count("8"), words.count("14")) == (2, 2)


@given(st.lists(st.sampled_from([*"aZé7 -.,'(£ \n", "Abe Reed", "1,000"])).map("".join))
def test_a_text_comes_back_from_its_words(text):
    assert join_words(split_text(text, [Record("", "name", "Abe Reed")])) == " ".join(text.split())


def test_a_long_cell_is_read_word_by_word_up_to_a_limit():
    table = Table.of({"town": "Port Ellis", "note": "open late on most days"})
    assert [record.value for record in lay_out(table, "cells", Schema())][:3] == ["Port Ellis", "open", "late"]
    with pytest.raises(DataError, match="at most"):
        lay_out(Table.of({"note": "word " * (MAX_RECORDS + 1)}), "cells", Schema())
