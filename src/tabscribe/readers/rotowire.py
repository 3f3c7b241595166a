"""RotoWire games (Wiseman, Shieber and Rush 2017): two team lines, a box score and a summary.

The entity "" has the `day`. Each team ("Boston Celtics", home first) has its line and `TEAM-SIDE`. Each player has
the box score's columns and `TEAM`, the entity of their team. `info` is the side and the result: H/W, H/L, V/W or V/L.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from tabscribe.readers.cells import BadRowError, cell_text
from tabscribe.readers.columns import texts_in
from tabscribe.table import Example, Record, Table
from tabscribe.values import parse_date

_Row = dict[str, str]
_STARTERS = 5


def is_game(data: Any) -> bool:
    return isinstance(data, Mapping) and "box_score" in data and ("home_line" in data or "vis_line" in data)


def read_game(game: Mapping[str, Any], origin: str) -> Example:
    try:
        records = tuple(_records(game))
    except KeyError as error:
        raise BadRowError(f"looks like a RotoWire game, but lacks {error}. Add it") from None
    except (AttributeError, TypeError, ValueError) as error:
        raise BadRowError(f"looks like a RotoWire game, but is not laid out as one ({error}). Mend it") from None
    return Example(Table(records), texts_in(game.get("summary")), origin, "rotowire")


def _records(game: Mapping[str, Any]) -> Iterator[Record]:
    lines = [_team_line(game, side) for side in ("home", "vis")]
    teams = [f"{line['TEAM-CITY']} {line['TEAM-NAME']}" for line in lines]
    infos = ("H/W", "V/L") if int(lines[0]["TEAM-PTS"]) > int(lines[1]["TEAM-PTS"]) else ("H/L", "V/W")
    if day := cell_text(game.get("day")):
        yield Record("", "day", (parse_date(day) or datetime.strptime(day, "%m_%d_%y").date()).isoformat())
    for team, line, side, info in zip(teams, lines, ("home", "visitor"), infos, strict=True):
        yield from (Record(team, field, value, info) for field, value in (line | {"TEAM-SIDE": side}).items())
    players = _players(game["box_score"])
    for player, is_visitor in zip(players, _are_visitors(players, lines), strict=True):
        name, info = player["PLAYER_NAME"], infos[is_visitor]
        yield from (Record(name, field, value, info) for field, value in (player | {"TEAM": teams[is_visitor]}).items())


def _filled(row: Mapping[str, Any]) -> _Row:
    return {field: text for field, value in row.items() if (text := cell_text(value))}


def _team_line(game: Mapping[str, Any], side: str) -> _Row:
    line = _filled(game[f"{side}_line"])
    names = _filled({"TEAM-CITY": game.get(f"{side}_city"), "TEAM-NAME": game.get(f"{side}_name")})
    return line | {field: name for field, name in names.items() if field not in line}


def _players(box_score: Mapping[str, Mapping[str, Any]]) -> list[_Row]:
    """The box score by rows. The file has it by columns, with row numbers as text and in any order."""
    numbers = sorted(box_score["PLAYER_NAME"], key=int)
    return [_filled({field: column.get(number) for field, column in box_score.items()}) for number in numbers]


def _are_visitors(players: Sequence[_Row], lines: Sequence[_Row]) -> list[bool]:
    """By city; where that cannot tell (Lakers and Clippers), by order: visitors first, starters first."""
    home, visitor = (line["TEAM-CITY"] for line in lines)
    cities = [player.get("TEAM_CITY") for player in players]
    if home != visitor and set(cities) <= {home, visitor}:
        return [city == visitor for city in cities]
    starters = [number for number, player in enumerate(players) if "START_POSITION" in player]
    if len(starters) != 2 * _STARTERS:
        raise BadRowError(f"its players' sides are unclear. Give each a TEAM_CITY of {home!r} or {visitor!r}")
    return [number < starters[_STARTERS] for number in range(len(players))]
