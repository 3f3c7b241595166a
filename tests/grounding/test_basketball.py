"""The bundled basketball schema, on an invented game."""

import pytest

from tabscribe.table import DERIVED

TRUE = [
    "The Kestrel Bay Mariners (34-19) defeated the visiting Dunmore Foxes (21-31) 96-88 on Friday.",
    "The Foxes ( 21 - 31 ) fell to the host Mariners , 96 - 88 .",
    "Tobias Wren led the Mariners with 32 points (12-21 FG, 3-7 3Pt, 5-6 FT), nine assists and a pair of steals.",
    "Wren went 12-for-21 from the field and 3 of 7 from beyond the arc. He played 37 minutes.",
    "Wren hit three three-pointers, and Okoro made 4 3-pointers.",
    "Emeka Stroud posted a 19-point, 14-rebound double-double that also included a steal.",
    "Stroud Jr. grabbed a game-high 14 boards.",
    "C.J. Ferreby had eight points, while Lou Young led the bench with 22.",
    "R. Okoro had a triple-double in the loss, with a game-high 35 points.",
    "Van Dorn scored 27 points off the bench for Dunmore.",
    "Anton Vale had 15 points. Milo Vale had 26 points. Vale had seven rebounds.",
    "The hosts outscored the visitors 30-18 in the third quarter, and won by eight.",
    "Dunmore led 48-44 at halftime, but the Mariners battled back for an eight-point win.",
    "The Mariners held the Foxes to 52 percent from the field, and shot over 50 percent themselves.",
    "The Mariners had 20 assists to Dunmore's 16, and out-rebounded the Foxes 34-24.",
    "Wren and Stroud combined for 51 points. Wren and Young scored 32 and 22 points, respectively.",
    "Wren and Okoro traded baskets, with the former scoring 32 points and the latter scoring 35.",
    "Four Mariners scored in double figures. The bench scored 37 points.",
    "It was not enough, as the Foxes were unable to get the win.",
    "A young team learned a lot.",
]
FALSE = [
    ("The Foxes defeated the Mariners 96-88.", "defeated", "lost"),
    ("The Mariners defeated the Foxes 96-87.", "87", "88"),
    ("The Mariners defeated the Mariners.", "Mariners", "Dunmore Foxes"),
    ("The Mariners (34-18) won.", "18", "19"),
    ("The Mariners won on Saturday.", "Saturday", "Friday"),
    ("The Mariners won in overtime.", "overtime", "unsupported"),
    ("The Mariners beat the host Foxes.", "host", "visitor"),
    ("Wren had nine rebounds.", "nine", "6"),
    ("Wren had 32 points, while Young had 32 points.", "32", "22"),
    ("Wren starred. He went 12-for-20 from the floor.", "20", "21"),
    ("Wren added a block.", "a", "0"),
    ("Wren scored a game-high 32 points.", "game-high", "35"),
    ("Wren recorded a double-double.", "double-double", "1"),
    ("Wren scored 32 points off the bench.", "off the bench", "starter"),
    ("Wren scored 32 points for the Foxes.", "Foxes", "Kestrel Bay Mariners"),
    ("Stroud led the way with 19 points.", "led", "32"),
    ("Anton Vale led the bench with 15 points.", "led the bench", "22"),
    ("Wren starred. Young was the only other Mariners player in double figures.", "only other", "19"),
    ("Wren and Stroud combined for 50 points.", "50", "51"),
    ("Wren and Stroud each scored 32 points.", "32", "19"),
    ("The Mariners outscored the Foxes 25-20 in the first quarter.", "outscored", "20"),
    ("The Mariners held the Foxes to 53 percent from the field.", "53", "52"),
    ("Wren had 19 points, 14 rebounds and three blocks.", "Wren", "Emeka Stroud Jr."),
    ("Hugo Lind had 10 points and four rebounds.", "Hugo Lind", "unsupported"),
    ("Basil Wren had 32 points and six rebounds.", "Basil Wren", "unsupported"),
    ("Wren is averaging 32 points.", "32", "unsupported"),
    ("Wren scored 32 points in the first half.", "32", "unsupported"),
    ("Wren scored a season-high 32 points.", "season-high", "unsupported"),
    ("Okoro left with an injury.", "injury", "unsupported"),
    ("The Mariners have won five of their last six games.", "five of", "unsupported"),
    ("The Mariners won at TD Garden.", "TD Garden", "unsupported"),
    ("The Mariners will face the Celtics.", "Celtics", "unsupported"),
    ("The Mariners will play on Friday.", "Friday", "unsupported"),
]


@pytest.mark.parametrize("text", TRUE)
def test_true_sentences_pass(text, referee, game, faults):
    assert faults(referee, text, game) == []


@pytest.mark.parametrize(("text", "said", "right"), FALSE)
def test_each_error_gets_one_finding(text, said, right, referee, game, faults):
    assert faults(referee, text, game) == [(said, right)]


def test_every_way_of_naming_a_row_is_traced_to_it(referee, game):
    text = "The hosts won. Kestrel Bay had Lou Young. He scored 22 points, and they shot 53 percent."
    named = [
        (text[m.start : m.end], m.record.entity, m.form)
        for m in referee.aligner.align(text, game)
        if m.record.field.endswith(("NAME", "CITY"))
    ]
    assert named == [
        ("The hosts", "Kestrel Bay Mariners", "alias"),
        ("Kestrel Bay", "Kestrel Bay Mariners", "value"),
        ("Lou Young", "Louis Young", "alias"),
        ("He", "Louis Young", "pronoun"),
        ("they", "Kestrel Bay Mariners", "pronoun"),
    ]


def test_echoes_are_left_in_the_alignment_for_training(referee, game):
    mentions = referee.aligner.align("Basil Thorn had 30 points and six rebounds.", game)
    assert [(m.verdict, m.is_echo) for m in mentions] == [("unsupported", False), *[("unsupported", True)] * 2]


def test_nicknames_and_the_home_arena_of_a_known_team(referee, as_game, box_rows, faults):
    renamed = [
        {k: v.replace("Kestrel Bay Mariners", "Cleveland Cavaliers") for k, v in row.items()} for row in box_rows
    ]
    game = as_game(renamed)
    text = "The Cavs won 96-88 at Quicken Loans Arena."
    assert faults(referee, text, game) == []
    assert "unsupported" in [mention.verdict for mention in referee.aligner.align(text, game)]
    assert faults(referee, "The Cavs won at TD Garden.", game) == [("TD Garden", "unsupported")]


def test_overtime_is_worked_out_from_the_quarters(referee, as_game, box_rows, faults):
    box_rows[0] |= {"Q4": "7"}
    box_rows[6] |= {"Q4": "15"}
    game = as_game(box_rows)
    assert game.rows["Kestrel Bay Mariners"]["TEAM-PTS_OT"][2:] == ("15", DERIVED)
    assert faults(referee, "The Mariners won 96-88 in overtime. They outscored Dunmore 15-7 in overtime.", game) == []
    assert faults(referee, "The Mariners outscored Dunmore 37-33 in the second half.", game) == []
    assert faults(referee, "The Mariners outscored Dunmore 15-8 in overtime.", game) == [("8", "7")]
