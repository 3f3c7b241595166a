"""A row as the selection head sees it: the range of each value, and its rank in the table and in the row's group.

Ranks tell a row all that it needs of the others, so rows are scored apart, in time linear in the table, and never by
their names.
"""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

from tabscribe.models.report import Habits
from tabscribe.models.report_layout import Layout, Standing, as_number

_TOP_RANKS, _BOTTOM_RANKS = 8, 3  # that are told apart


def row_traits(layout: Layout, habits: Habits) -> dict[str, list[str]]:
    """For each row its own traits, and those of its group that bear on words."""
    traits = {row: [f"kind:{layout.kind_of(row)}", *_own_traits(layout, row, habits)] for row in layout.cells}
    for group, members in layout.members.items():
        kind = habits.kinds.get(layout.kind_of(group))
        starts = tuple(f"{name}:" for name in kind.context) if kind else ()
        shared = [f"group {trait}" for trait in traits[group] if trait.startswith(starts)]
        for member in members:
            traits[member] += shared
    return traits


def _own_traits(layout: Layout, row: str, habits: Habits) -> Iterator[str]:
    for name, cell in layout.cells[row].items():
        if name in habits.categories:
            yield f"{name}:{cell.value}"
        elif name in habits.levels and (number := as_number(cell.value)) is not None:
            yield f"{name}:range {bisect_right(habits.levels[name], number)}"
            if standing := layout.standing(cell, "table"):
                yield f"{name}:rank {_rank(standing)}"
            if standing := layout.standing(cell, "group"):
                yield f"{name}:group rank {_rank(standing)}"


@lru_cache(maxsize=4096)
def _rank(standing: Standing) -> str:
    if not standing.above:
        return "1 shared" if standing.level else "1"
    if standing.below < min(_BOTTOM_RANKS, standing.above) and not standing.level:
        return f"-{standing.below + 1}"
    return str(standing.above + 1) if standing.above < _TOP_RANKS else "low"
