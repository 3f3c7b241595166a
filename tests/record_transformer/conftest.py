"""Invented games in RotoWire's format, and a toy model that has learned their summaries."""

import random

import pytest

from tabscribe import train
from tabscribe.models.record_transformer_games import PLAYER_FIELDS, TEAM_FIELDS
from tabscribe.readers import read

_TEAMS = (("Port Ellis", "Herons"), ("Ashby", "49ers"))
_FIRST_NAMES = ("Abe", "Bo", "Cal", "Dev", "Eli", "Fitz", "Gus", "Hal", "Ike", "Jo", "Kit", "Lev", "Moe", "Ned", "Oz")


def _game(seed, sizes=(7, 6)):
    chance = random.Random(seed)
    lines = [
        {field: str(chance.randrange(10, 60)) for field in TEAM_FIELDS}
        | {"TEAM-CITY": city, "TEAM-NAME": name, "TEAM-PTS": str(points)}
        for (city, name), points in zip(_TEAMS, chance.sample(range(90, 96), 2), strict=True)
    ]
    players = [
        {field: str(chance.randrange(20)) for field in PLAYER_FIELDS}
        | {"PLAYER_NAME": f"{first} {surname}", "FIRST_NAME": first, "SECOND_NAME": surname, "TEAM_CITY": city}
        | {"START_POSITION": "G" if place < 5 else "N/A"}
        for (city, _), size, surname in zip(_TEAMS[::-1], sizes[::-1], ("Reed", "Stone"), strict=True)
        for place, first in enumerate(_FIRST_NAMES[:size])
    ]
    winner = max(lines, key=lambda line: int(line["TEAM-PTS"]))
    return {
        "day": "01_03_31",
        "home_line": lines[0],
        "vis_line": lines[1],
        "box_score": {field: {str(row): cells[field] for row, cells in enumerate(players)} for field in players[0]},
        "summary": f"The {winner['TEAM-NAME']} won . Abe Stone had {players[sizes[1]]['PTS']} points .".split(),
    }


@pytest.fixture(scope="session")
def raw_game():
    return _game


@pytest.fixture(scope="session")
def game():
    """Makes the example of an invented game. `sizes` counts the home team's players and the visitor's."""
    return lambda *arguments, **options: next(iter(read([_game(*arguments, **options)])))


@pytest.fixture(scope="session")
def toy():
    sizes = {"width": 32, "heads": 2, "feed_forward": 32, "decoder_layers": 1, "max_tokens": 16}
    return sizes | {"dropout": 0, "attention_dropout": 0, "learning_rate": 0.01, "validations": 1, "device": "cpu"}


@pytest.fixture(scope="session")
def shops():
    """Invented shops. The texts give the town, the number of staff unless it is 3, and never the floor."""
    chance = random.Random(1)
    rows = []
    for index in range(60):
        town, staff = chance.choice(["Ashby", "Port Ellis", "Marlow"]), (3, 5, 8)[index % 3]
        text = f"This shop is in {town}." if staff == 3 else f"This shop is in {town}, and has {staff} staff."
        rows.append({"town": town, "staff": str(staff), "floor": str(100 + index), "text": text})
    return rows


@pytest.fixture(scope="session")
def shop_model(shops, toy, tmp_path_factory):
    settings = toy | {"steps": 120, "batch_size": 16}
    output = tmp_path_factory.mktemp("record-transformer") / "shops"
    return train(shops, output, text="text", recipe="record-transformer", settings=settings)
