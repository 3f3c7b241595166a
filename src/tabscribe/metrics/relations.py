"""Relation generation, content selection and content ordering (Wiseman, Shieber and Rush 2017), as revised in 2019."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from tabscribe.metrics.base import ratio
from tabscribe.metrics.candidates import number_value

_TEAMS = (
    ("Atlanta", "Hawks"), ("Boston", "Celtics"), ("Brooklyn", "Nets"), ("Charlotte", "Hornets"), ("Chicago", "Bulls"),
    ("Cleveland", "Cavaliers"), ("Dallas", "Mavericks"), ("Denver", "Nuggets"), ("Detroit", "Pistons"),
    ("Golden State", "Warriors"), ("Houston", "Rockets"), ("Indiana", "Pacers"), ("Los Angeles", "Clippers"),
    ("Los Angeles", "Lakers"), ("Memphis", "Grizzlies"), ("Miami", "Heat"), ("Milwaukee", "Bucks"),
    ("Minnesota", "Timberwolves"), ("New Orleans", "Pelicans"), ("New York", "Knicks"), ("Oklahoma City", "Thunder"),
    ("Orlando", "Magic"), ("Philadelphia", "76ers"), ("Phoenix", "Suns"), ("Portland", "Trail Blazers"),
    ("Sacramento", "Kings"), ("San Antonio", "Spurs"), ("Toronto", "Raptors"), ("Utah", "Jazz"),
    ("Washington", "Wizards"),
)  # fmt: skip
_CITIES_AND_NICKNAMES = frozenset(name for team in _TEAMS for name in team)


class Relation(NamedTuple):
    """What a text states, in its own spelling: ("Horford", "four", "PLAYER-AST")."""

    entity: str
    number: str
    label: str
    correct: bool  # the box score agrees


Extract = Callable[[Sequence[str]], Sequence[Sequence[Relation]]]  # one text for each table of the test set


def count_correct(relations: Sequence[Relation]) -> tuple[int, int]:
    """How many of a text's relations are correct, and how many there are. Exact repeats count once."""
    distinct = set(relations)
    return sum(relation.correct for relation in distinct), len(distinct)


class RelationGeneration:
    def __init__(self, extract: Extract, signature: str) -> None:
        self._extract = extract
        self.signature = f"{signature}|repeats:no"

    def statistics(self, texts: Sequence[str]) -> list[list[float]]:
        return [[1, *count_correct(relations)] for relations in self._extract(texts)]

    def scores(self, totals: Sequence[float]) -> dict[str, float]:
        games, correct, stated = totals
        return {"rg_count": correct / games, "rg_precision": 100 * ratio(correct, stated)}


class ContentSelection:
    """CS and CO, which compare a text's relations with those of the game's first reference."""

    def __init__(self, extract: Extract, signature: str, references: Sequence[str]) -> None:
        self._extract = extract
        self._gold = [_without_repeats(relations) for relations in extract(references)]
        self.signature = f"{signature}|distance:osa"

    def statistics(self, texts: Sequence[str]) -> list[list[float]]:
        rows: list[list[float]] = []
        for relations, gold in zip(map(_without_repeats, self._extract(texts)), self._gold, strict=True):
            matched = sum(place is not None for place in _first_matches(relations, gold))
            gold_order = [-1 if place is None else place for place in _first_matches(gold, relations)]
            ordering = OSA.normalized_similarity(range(len(relations)), gold_order)
            rows.append([1, matched, len(relations), len(gold), ordering])
        return rows

    def scores(self, totals: Sequence[float]) -> dict[str, float]:
        games, matched, stated, gold, ordering = totals
        return {
            "cs_precision": 100 * ratio(matched, stated),
            "cs_recall": 100 * ratio(matched, gold),
            "co": 100 * ordering / games,
        }


def _without_repeats(relations: Sequence[Relation]) -> list[Relation]:
    return [relations[place] for place, first in enumerate(_first_matches(relations, relations)) if first == place]


def _first_matches(relations: Sequence[Relation], others: Sequence[Relation]) -> list[int | None]:
    """For each relation, the place of the first of the others with the same label, number and entity."""
    places: defaultdict[tuple[str, int], dict[str, int]] = defaultdict(dict)
    for place, other in enumerate(others):
        places[other.label, number_value(other.number)].setdefault(other.entity, place)
    matches = []
    for relation in relations:
        entities = places[relation.label, number_value(relation.number)]
        matches.append(next((place for name, place in entities.items() if _same_entity(relation.entity, name)), None))
    return matches


@lru_cache(maxsize=4096)
def _same_entity(one: str, other: str) -> bool:
    if one in _CITIES_AND_NICKNAMES or other in _CITIES_AND_NICKNAMES:
        return any(one in name and other in name for name in map(" ".join, _TEAMS))
    return one in other or other in one
