"""RotoWire's official split leaks: 222 of its 728 test games are also described in the training set."""

from collections.abc import Iterable

from tabscribe.errors import DataError
from tabscribe.table import Example, Table


def unseen(examples: Iterable[Example], training: Iterable[Example]) -> list[bool]:
    """For each example, whether no training example is about the same game: the same day, home team and visitor."""
    seen = {_game(example.table) for example in training}
    return [_game(example.table) not in seen for example in examples]


def _game(table: Table) -> tuple[str, ...]:
    game = tuple(record.value for record in table if record.field in ("day", "TEAM-NAME"))
    if len(game) != 3:
        raise DataError("Unseen games can be told only among RotoWire games, which have a day and two teams.")
    return game
