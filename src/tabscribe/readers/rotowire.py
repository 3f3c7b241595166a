"""RotoWire games (Wiseman, Shieber and Rush 2017): two team lines, a box score and a summary.

The entity "" has the `day`. Each team ("Boston Celtics", home first) has its line and `TEAM-SIDE`. Each player has
the box score's columns and `TEAM`, the entity of their team. `info` is the side and the result: H/W, H/L, V/W or V/L.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from tabscribe.table import Example, Record, Table


def is_game(data: Mapping[str, Any]) -> bool:
    return "box_score" in data and "home_line" in data and "vis_line" in data


def read_game(game: Mapping[str, Any], origin: str) -> Example:
    home, visitor = game["home_line"], game["vis_line"]
    home_won = int(home["TEAM-PTS"]) > int(visitor["TEAM-PTS"])
    infos = ["H/W", "V/L"] if home_won else ["H/L", "V/W"]
    teams = [f"{line['TEAM-CITY']} {line['TEAM-NAME']}" for line in (home, visitor)]
    records = [Record("", "day", datetime.strptime(game["day"], "%m_%d_%y").date().isoformat())]
    for team, line, side, info in zip(teams, (home, visitor), ("home", "visitor"), infos, strict=True):
        records += [Record(team, field, value, info) for field, value in line.items() if value != "N/A"]
        records.append(Record(team, "TEAM-SIDE", side, info))
    box = game["box_score"]
    numbers = sorted(box["PLAYER_NAME"], key=int)
    starters = [index for index, number in enumerate(numbers) if box["START_POSITION"][number] != "N/A"]
    for index, number in enumerate(numbers):
        if home["TEAM-CITY"] == visitor["TEAM-CITY"]:
            side = int(index < starters[5])
        else:
            side = int(box["TEAM_CITY"][number] != home["TEAM-CITY"])
        name, info = box["PLAYER_NAME"][number], infos[side]
        records += [Record(name, field, cells[number], info) for field, cells in box.items() if cells[number] != "N/A"]
        records.append(Record(name, "TEAM", teams[side], info))
    summary = game.get("summary")
    return Example(Table(tuple(records)), (" ".join(summary),) if summary else (), origin, "rotowire")
