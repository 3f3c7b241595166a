"""Pairs of a name and a number in one sentence, and the columns of the box score that could join them.

This is the revised extraction of Puduppully, Dong and Lapata (2019). Its rules for finding names are kept even where
they are crude, as they decide the counts that papers publish.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from tabscribe.metrics.tokens import rotowire
from tabscribe.table import Record, Table

NONE = "NONE"
# A sentence has as many pairs as names times numbers, so a text without full stops is read in pieces.
LONGEST_SENTENCE = 120

_UNITS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {
    **{word: value for value, word in enumerate([*_UNITS.split(), "eighteen", "nineteen"], start=1)},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), start=2)},
    "hundred": 100,
    "thousand": 1000,
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,9}")
_KIND_OF_SHOT = re.compile(r"three (- )?(point|pointers?|pt)( |$)")
_SUFFIXES = frozenset({"II", "III", "Jr", "Jr."})

Row = Mapping[str, Record]


@dataclass(frozen=True)
class Names:
    """Whole names, and each word of them."""

    players: frozenset[str]
    teams: frozenset[str]  # cities too

    @classmethod
    def of(cls, tables: Iterable[Table]) -> Names:
        players, teams = set(), set()
        for table in tables:
            for record in table:
                if record.field == "PLAYER_NAME":
                    players.add(record.value)
                elif record.field in ("TEAM-CITY", "TEAM-NAME"):
                    teams |= {record.value, record.entity}
        return cls(_with_words(players), _with_words(teams))

    def __contains__(self, name: str) -> bool:
        return name in self.players or name in self.teams


def _with_words(names: set[str]) -> frozenset[str]:
    return frozenset(names | {word for name in names for word in name.split() if len(word) > 1} - _SUFFIXES)


class Phrase(NamedTuple):
    """`tokens[start:end]` of a sentence, joined by spaces."""

    start: int
    end: int
    text: str


class Candidate(NamedTuple):
    entity: Phrase
    number: Phrase
    labels: tuple[str, ...]  # every column of the entity's row that holds the number

    @property
    def spans(self) -> tuple[int, int, int, int]:
        return self.entity.start, self.entity.end, self.number.start, self.number.end


class Sentence(NamedTuple):
    tokens: Sequence[str]
    candidates: Sequence[Candidate]  # by entity, then by number


def find_candidates(table: Table, text: str, known: Names) -> list[Sentence]:
    """The sentences of a text that hold a name and a number. Names are those `known`, and those in the table."""
    own = Names.of([table])
    columns: dict[str, dict[str, tuple[str, ...]]] = {}
    sentences = []
    for tokens in _sentences(rotowire(text)):
        numbers = [(number, str(number_value(number.text))) for number in _numbers(tokens)]
        candidates = []
        for entity in _entities(tokens, lambda name: name in known or name in own) if numbers else ():
            if entity.text not in columns:
                is_team = entity.text in known.teams or entity.text in own.teams
                columns[entity.text] = _columns_by_value((_team_row if is_team else _player_row)(table, entity.text))
            candidates += [Candidate(entity, number, columns[entity.text].get(value, ())) for number, value in numbers]
        if candidates:
            sentences.append(Sentence(tokens, candidates))
    return sentences


def number_value(number: str) -> int:
    """The integer that digits or a run of number words stand for."""
    if _INTEGER.fullmatch(number):
        return int(number)
    total = 0
    for value in map(_NUMBER_WORDS.__getitem__, number.split()):
        total = max(total, 1) * value if value >= 100 else total + value
    return total


def _sentences(tokens: Sequence[str]) -> Iterator[Sequence[str]]:
    start = 0
    for end, token in enumerate(tokens, start=1):
        if token in (".", "!", "?") or end in (len(tokens), start + LONGEST_SENTENCE):
            yield tokens[start:end]
            start = end


def _entities(tokens: Sequence[str], is_name: Callable[[str], bool]) -> Iterator[Phrase]:
    """A name grows only while it stays a name, so "Portland Trail Blazers" is a city and then a team."""
    end = 0
    for start, token in enumerate(tokens):
        if start >= end and is_name(token):
            end = start + 1
            while end < len(tokens) and is_name(" ".join(tokens[start : end + 1])):
                end += 1
            yield Phrase(start, end, " ".join(tokens[start:end]))


def _numbers(tokens: Sequence[str]) -> Iterator[Phrase]:
    def is_number_word(index: int) -> bool:
        return tokens[index] in _NUMBER_WORDS and not _KIND_OF_SHOT.match(" ".join(tokens[index : index + 3]))

    end = 0
    for start, token in enumerate(tokens):
        if _INTEGER.fullmatch(token):
            yield Phrase(start, start + 1, token)
        elif start >= end and is_number_word(start):
            end = 1 + max(takewhile(is_number_word, range(start, len(tokens))))
            yield Phrase(start, end, " ".join(tokens[start:end]))


def _team_row(table: Table, name: str) -> Row:
    """The home team is tried first, by the name's first word in its city or the last word in its nickname."""
    words = name.split()
    for row in table.rows.values():
        if "TEAM-CITY" in row and (words[0] in row["TEAM-CITY"].value or words[-1] in row["TEAM-NAME"].value):
            return row
    return {}


def _player_row(table: Table, name: str) -> Row:
    """By full name, then by surname (the first such row), then by first name if only one player has it."""
    for field in ("PLAYER_NAME", "SECOND_NAME", "FIRST_NAME"):
        rows = [row for row in table.rows.values() if field in row and row[field].value == name]
        if len(rows) == 1 or (rows and field != "FIRST_NAME"):
            return rows[0]
    return {}


def _columns_by_value(row: Row) -> dict[str, tuple[str, ...]]:
    prefix = "PLAYER-" if "PLAYER_NAME" in row else ""
    columns: dict[str, tuple[str, ...]] = {}
    for field, record in row.items():
        columns[record.value] = (*columns.get(record.value, ()), prefix + field)
    return columns
