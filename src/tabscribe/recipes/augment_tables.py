"""Synthetic tables: real ones with other numbers (Gong, Crego and Senellart 2019, section 4.1).

The paper's rules are that only numbers change, each within its field's observed range, and that the winner stays the
winner. It does not say how the numbers are drawn. Here a row takes those of a random row with the same columns, so
that they still fit each other: nobody makes more shots than he takes, and a starter plays a starter's minutes.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from tabscribe.models.record_transformer_games import is_game, teams_of
from tabscribe.table import Record, Table
from tabscribe.values import parse_number

_NUMERIC_SHARE = 0.9  # of a field's cells. Among names, "76ers" is no number
_ENOUGH_ROWS = 10  # with fewer rows like it, a row draws each number on its own
_ATTEMPTS = 100  # at a game whose winner stays. Half of all draws succeed

Numbers = Mapping[str, str]  # a row's numbers by field


def vary_tables(tables: Sequence[Table], seed: int = 1) -> list[Table]:
    """One new table for each table."""
    donors = _Donors(tables, random.Random(seed))
    return [donors.vary_game(table) if is_game(table) else donors.vary(table) for table in tables]


class _Donors:
    def __init__(self, tables: Sequence[Table], chance: random.Random) -> None:
        self.chance = chance
        self.numeric = _numeric_cells(tables)
        self.rows: defaultdict[tuple[tuple[str, ...], ...], list[Numbers]] = defaultdict(list)
        self.values: defaultdict[str, list[str]] = defaultdict(list)
        for table in tables:
            for row in table.rows.values():
                numbers = self._numbers(row)
                self.rows[tuple(row), tuple(numbers)].append(numbers)
                for field, value in numbers.items():
                    self.values[field].append(value)

    def vary(self, table: Table) -> Table:
        return self._with_numbers(table, {entity: self._draw(row) for entity, row in table.rows.items()})

    def vary_game(self, table: Table) -> Table:
        drawn = {entity: self._draw(row) for entity, row in table.rows.items()}
        home, visitor = teams_of(table)
        for _ in range(_ATTEMPTS):
            points = [parse_number(drawn[team.name].get("TEAM-PTS", "")) or 0 for team in (home, visitor)]
            if (points[0] - points[1]) * (home.points - visitor.points) > 0:
                return self._with_numbers(table, drawn)
            drawn |= {team.name: self._draw(table.rows[team.name]) for team in (home, visitor)}
        return self._with_numbers(table, drawn | {home.name: {}, visitor.name: {}})

    def _numbers(self, row: Mapping[str, Record]) -> Numbers:
        """A number that names its row is a name."""
        return {
            field: value
            for entity, field, value, _ in row.values()
            if (field, value) in self.numeric and value != entity
        }

    def _draw(self, row: Mapping[str, Record]) -> Numbers:
        fields = tuple(self._numbers(row))
        alike = self.rows[tuple(row), fields]
        if len(alike) >= _ENOUGH_ROWS:
            return self.chance.choice(alike)
        return {field: self.chance.choice(self.values[field]) for field in fields}

    def _with_numbers(self, table: Table, drawn: Mapping[str, Numbers]) -> Table:
        """Of a field that a row repeats, only the first cell changes."""
        records, rows = [], table.rows
        for record in table:
            entity, field, _, info = record
            value = drawn[entity].get(field)
            records.append(Record(entity, field, value, info) if value and rows[entity][field] is record else record)
        return Table(tuple(records))


def _numeric_cells(tables: Sequence[Table]) -> set[tuple[str, str]]:
    """The fields and values of the cells that are numbers, in fields of numbers."""
    counts = Counter(record[1:3] for table in tables for record in table.records)
    numbers = {cell for cell in counts if parse_number(cell[1]) is not None}
    filled: Counter[str] = Counter()
    numeric: Counter[str] = Counter()
    for cell, count in counts.items():
        filled[cell[0]] += count
        numeric[cell[0]] += count * (cell in numbers)
    return {(field, value) for field, value in numbers if numeric[field] >= _NUMERIC_SHARE * filled[field]}
