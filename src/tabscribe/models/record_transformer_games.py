"""A basketball game as the 629 records of Gong, Crego and Senellart (2019, section 5.1)."""

from typing import NamedTuple

from tabscribe.errors import DataError
from tabscribe.table import Record, Table
from tabscribe.values import parse_date, parse_number

ABSENT = "N/A"
PLAYERS_A_SIDE = 13
PLAYER_FIELDS = (
    "PLAYER_NAME", "FIRST_NAME", "SECOND_NAME", "START_POSITION", "MIN", "PTS", "FGM", "FGA", "FG_PCT", "FG3M", "FG3A",
    "FG3_PCT", "FTM", "FTA", "FT_PCT", "OREB", "DREB", "REB", "AST", "TO", "STL", "BLK", "PF",
)  # fmt: skip
TEAM_FIELDS = (
    "TEAM-NAME", "TEAM-CITY", "TEAM-PTS", "TEAM-WINS", "TEAM-LOSSES", "TEAM-PTS_QTR1", "TEAM-PTS_QTR2",
    "TEAM-PTS_QTR3", "TEAM-PTS_QTR4", "TEAM-FG_PCT", "TEAM-FG3_PCT", "TEAM-FT_PCT", "TEAM-REB", "TEAM-AST", "TEAM-TOV",
)  # fmt: skip
NAME_FIELDS = frozenset({"PLAYER_NAME", "FIRST_NAME", "SECOND_NAME", "TEAM-NAME", "TEAM-CITY"})
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Team(NamedTuple):
    name: str
    points: int
    players: list[str]  # in the table's order


def is_game(table: Table) -> bool:
    return _teams(table) is not None


def teams_of(table: Table) -> tuple[Team, Team]:
    """The home team and the visitor."""
    teams = _teams(table)
    if teams is None:
        raise DataError(
            "This model writes about basketball games, and the table is not one. It needs a row with TEAM-PTS for each "
            "team, whose TEAM-SIDE is home or visitor, as RotoWire's files give them."
        )
    return teams


def _teams(table: Table) -> tuple[Team, Team] | None:
    sides = {}
    for name, row in table.rows.items():
        if "TEAM-SIDE" in row and (points := parse_number(table.value("TEAM-PTS", name) or "")) is not None:
            players = [player for player in table.rows if table.value("TEAM", player) == name and player != name]
            sides[row["TEAM-SIDE"].value] = Team(name, int(points), players)
    return (sides["home"], sides["visitor"]) if sides.keys() == {"home", "visitor"} else None


def game_records(table: Table) -> list[Record]:
    """The weekday, then for each side 15 team records and 23 for each of 13 players, whose list is padded or cut."""
    home, visitor = teams_of(table)
    day = parse_date(table.value("day") or "")
    records = [Record("", "day", _WEEKDAYS[day.weekday()] if day else ABSENT, ABSENT)]
    for team, info in zip(
        (home, visitor), ("H/W", "V/L") if home.points > visitor.points else ("H/L", "V/W"), strict=True
    ):
        records += _row(table, team.name, TEAM_FIELDS, info)
        for player in (team.players + [ABSENT] * PLAYERS_A_SIDE)[:PLAYERS_A_SIDE]:
            records += _row(table, player, PLAYER_FIELDS, info)
    return records


def _row(table: Table, entity: str, fields: tuple[str, ...], info: str) -> list[Record]:
    row = table.rows.get(entity, {})
    return [
        cell if cell and cell.info == info else Record(entity, field, cell.value if cell else ABSENT, info)
        for field, cell in zip(fields, map(row.get, fields), strict=True)
    ]
