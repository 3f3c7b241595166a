"""The TEMPL baseline of Wiseman, Shieber and Rush (2017): the result, the six top scorers and a closing sentence.

The closing sentence names the same two opponents whatever the game, as the original does. The checker reports it.
"""

from collections.abc import Sequence

from tabscribe.generators.base import Generator, WriteOptions
from tabscribe.grounding.check import Checker
from tabscribe.models.folder import ModelFolder
from tabscribe.models.record_transformer_games import teams_of
from tabscribe.result import Result
from tabscribe.table import Table
from tabscribe.values import parse_number

ARCHITECTURE = "template"
_N_PLAYERS = 6
_RESULT = "The {winner} defeated the {loser} {0}-{1}."
_STANDING = " ({TEAM-WINS}-{TEAM-LOSSES})"
_SHOOTING = " ({FGM}-{FGA} FG, {FG3M}-{FG3A} 3PT, {FTM}-{FTA} FT)"
_REBOUNDS = " to go with {REB} rebounds"
_NEXT_GAMES = (
    "The {winner}' next game will be at home against the Dallas Mavericks, while the {loser} will travel to play the "
    "Bulls."
)


def summarise(table: Table) -> str:
    home, visitor = teams_of(table)
    winner, loser = (home, visitor) if home.points > visitor.points else (visitor, home)
    standings = [team.name + _fill(_STANDING, table, team.name) for team in (winner, loser)]
    sentences = [_RESULT.format(winner.points, loser.points, winner=standings[0], loser=standings[1])]
    points = {
        player: scored
        for player in visitor.players + home.players
        if (scored := parse_number(table.value("PTS", player) or "")) is not None
    }
    for player in sorted(points, key=lambda player: -points[player])[:_N_PLAYERS]:
        details = _fill(_SHOOTING, table, player) + _fill(_REBOUNDS, table, player)
        sentences.append(f"{player} scored {points[player]} points{details}.")
    return " ".join([*sentences, _NEXT_GAMES.format(winner=winner.name, loser=loser.name)])


def _fill(phrase: str, table: Table, entity: str) -> str:
    """The phrase with a row's cells in it, or nothing if one of them is empty."""
    try:
        return phrase.format_map({field: record.value for field, record in table.rows[entity].items()})
    except KeyError:
        return ""


class TemplateGenerator(Generator):
    batch_size = 64
    options: frozenset[str] = frozenset()

    def __init__(self, checker: Checker) -> None:
        self.checker = checker

    def admit(self, table: Table) -> None:
        teams_of(table)

    def write(self, tables: Sequence[Table], options: WriteOptions) -> list[Result]:
        return [self.checker.check(summarise(table), table) for table in tables]


def load(folder: ModelFolder, device: str) -> TemplateGenerator:
    return TemplateGenerator(Checker(folder.schema))
