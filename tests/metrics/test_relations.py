"""Candidates, labels, and the arithmetic of RG, CS and CO."""

import numpy as np
import pytest

from tabscribe.errors import DataError
from tabscribe.metrics.candidates import LONGEST_SENTENCE, Names, find_candidates
from tabscribe.metrics.games import unseen
from tabscribe.metrics.relations import ContentSelection, Relation, RelationGeneration

KNOWN = Names(frozenset({"Ike Absent", "Ike", "Absent"}), frozenset({"Suns"}))


def pairs(game, text):
    sentences = find_candidates(game().table, text, KNOWN)
    return [(pair.entity.text, pair.number.text, *pair.labels) for one in sentences for pair in one.candidates]


def test_a_pair_has_every_column_that_holds_its_number(game):
    assert pairs(game, "Ansel Thrupp had 24 points and five assists. He made 9. The Celtics won 104-97.") == [
        ("Ansel Thrupp", "24", "PLAYER-PTS"),
        ("Ansel Thrupp", "five", "PLAYER-REB", "PLAYER-AST"),
        ("Celtics", "104", "TEAM-PTS"),
        ("Celtics", "97"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Varnish had 31", [("Varnish", "31", "PLAYER-PTS")]),  # the first row with the surname
        ("Pim had 14", [("Pim", "14", "PLAYER-PTS")]),
        ("Ansel had 24", [("Ansel", "24")]),  # two players have this first name
        ("Ike Absent and the Suns had 24", [("Ike Absent", "24"), ("Suns", "24")]),
        ("Portland Trail Blazers 97", [("Portland", "97", "TEAM-PTS"), ("Trail Blazers", "97", "TEAM-PTS")]),
        ("Thrupp had twenty four", [("Thrupp", "twenty four", "PLAYER-PTS")]),
        ("Boston had one hundred four", [("Boston", "one hundred four", "TEAM-PTS")]),
        ("Pim hit two three-pointers", [("Pim", "two", "PLAYER-AST")]),
        ("Pim averages 14.5, thrupp 24.5 and Nobody ²", []),
    ],
)
def test_names_and_numbers(game, text, expected):
    assert pairs(game, text) == expected


def test_pairs_grow_no_faster_than_a_text_without_full_stops(game):
    assert len(pairs(game, "Pim 1 " * 5 * LONGEST_SENTENCE)) == 10 * (LONGEST_SENTENCE // 2) ** 2


def relations(*triples):
    """A label that ends in ! is wrong."""
    return [Relation(*triple.rstrip("!").split("|"), correct=not triple.endswith("!")) for triple in triples]


def scores(metric, games):
    return metric.scores(np.sum(metric.statistics(games), axis=0))


def test_rg_drops_only_exact_repeats():
    games = [relations("Pim Q|4|AST", "Pim Q|4|AST", "Pim|4|AST", "Pim|9|PTS!", "Pim|9|PTS!"), []]
    assert scores(RelationGeneration(list, ""), games) == {"rg_count": 1, "rg_precision": pytest.approx(200 / 3)}


def test_cs_and_co_match_names_and_numbers_loosely():
    gold = relations("Boston Celtics|104|PTS", "Pim Q|four|AST", "Pim Q|14|PTS", "Lakers|9|WINS")
    text = relations("Pim|4|AST", "Celtics|104|PTS", "Boston|104|PTS", "Pim|14|PTS", "Clippers|9|WINS", "Pim|1|REB")
    # Of the five distinct relations three match; one swap, one change and one deletion give the gold order.
    assert scores(ContentSelection(list, "", [gold]), [text]) == {"cs_precision": 60, "cs_recall": 75, "co": 40}
    assert scores(ContentSelection(list, "", [[], gold]), [[], []])["co"] == 50


def test_a_game_is_seen_if_training_has_its_day_and_teams(game, example):
    assert unseen([game("Another text ."), game(day="01_03_17")], [game("A text .")]) == [False, True]
    with pytest.raises(DataError, match="only among RotoWire games"):
        unseen([example()], [game()])
