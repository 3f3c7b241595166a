"""An invented game and invented restaurants."""

import pytest

from tabscribe.readers.rotowire import read_game
from tabscribe.table import Example, Table

COLUMNS = ("PTS", "REB", "AST", "FGM", "FGA")
PLAYERS = {
    "Odell Varnish": ("Portland", 31, 7, 4, 12, 22),
    "Pim Quillfeather": ("Portland", 14, 11, 2, 6, 9),
    "Ansel Thrupp": ("Boston", 24, 5, 5, 9, 17),
    "Ansel Varnish": ("Boston", 8, 3, 10, 3, 8),
}


def _line(city, name, points, wins, losses):
    cells = {"CITY": city, "NAME": name, "PTS": points, "WINS": wins, "LOSSES": losses}
    return {f"TEAM-{column}": str(value) for column, value in cells.items()}


@pytest.fixture(scope="session")
def game_json():
    def make(summary="", players=PLAYERS, day="01_02_17"):
        rows = [
            {"PLAYER_NAME": name, "FIRST_NAME": name.split()[0], "SECOND_NAME": name.split()[1], "TEAM_CITY": city}
            | {"START_POSITION": "G", **dict(zip(COLUMNS, map(str, numbers), strict=True))}
            for name, (city, *numbers) in players.items()
        ]
        return {
            "day": day,
            "home_line": _line("Boston", "Celtics", 104, 20, 13),
            "vis_line": _line("Portland", "Trail Blazers", 97, 15, 19),
            "box_score": {column: {str(index): row[column] for index, row in enumerate(rows)} for column in rows[0]},
            "summary": summary.split(),
        }

    return make


@pytest.fixture(scope="session")
def game(game_json):
    return lambda *args, **kwargs: read_game(game_json(*args, **kwargs), "an invented game")


@pytest.fixture(scope="session")
def example():
    return lambda *texts, dataset="", **cells: Example(Table.of(cells or {"name": "Heron"}), texts, "row 1", dataset)
