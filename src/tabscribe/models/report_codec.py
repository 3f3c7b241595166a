"""A statement as the small table that the grounded network writes one sentence from.

It holds the cells to be said, the names of their rows, the cells that bear on the choice of words, and the sentence's
place in the report. The network sees a number's range and rank but not the number, and no name at all.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tabscribe.grounding.specs import Among
from tabscribe.models.report import Habits, KindHabits, Statement
from tabscribe.models.report_layout import Layout, Role, Standing, as_number
from tabscribe.table import Record

Use = Literal["say", "name", "context"]
Style = Literal["terse", "plain", "full"]  # a sentence's length beside others with the same cells

CUE = "cue:"  # opens the vocabulary entry of a cue, which no word of a text could
_SMALL_NUMBERS = {"0": "zero", "1": "one", "2": "two"} | dict.fromkeys("3456789", "small")


class Entry(NamedTuple):
    """One cell of a statement's small table, as far as the network knows it."""

    role: str
    use: str
    field: str
    value: str
    standing: str
    number: float | None = None  # for the conditions of words, and no feature

    @property
    def size(self) -> int | None:
        """Which fifth of its field's values a number is in, from 0."""
        return int(self.value[0]) if self.number is not None and "=" not in self.value else None

    @property
    def features(self) -> tuple[str, str, str, str]:
        return f"field:{self.field}", f"role:{self.role} {self.use}", f"value:{self.value}", f"rank:{self.standing}"


Brief = tuple[Entry, ...]


def brief(statement: Statement, layout: Layout, habits: Habits, style: Style = "full") -> tuple[Brief, list[Record]]:
    """The entries and their cells. The last entry, for the sentence as a whole, has no cell."""
    entries, cells = [], []
    for role, use, cell in _cells(statement, layout, habits):
        if use == "name":
            entry = Entry(role, use, "" if cell.value == cell.entity else cell.field, "", "")
        else:
            value = describe(cell, habits)
            entry = Entry(role, use, cell.field, value, _standing(cell, role, statement, layout), as_number(cell.value))
        entries.append(entry)
        cells.append(cell)
    return (*entries, Entry("sentence", statement.place, layout.kind_of(statement.subject), style, "")), cells


def _cells(statement: Statement, layout: Layout, habits: Habits) -> Iterator[tuple[Role, Use, Record]]:
    for role, row in statement.cast.items():
        said = sorted(cell for cell in statement.cells if cell.entity == row)
        if role == "opponent" and not said:
            continue
        yield from ((role, "name", cell) for cell in layout.names(row))
        yield from ((role, "say", cell) for cell in said)
        context = (layout.cells[row].get(name) for name in _context(role, layout.kind_of(row), said, habits))
        yield from ((role, "context", cell) for cell in context if cell and cell not in said)


def _context(role: Role, kind: str, said: Sequence[Record], habits: Habits) -> list[str]:
    """The kind's own, and the fields that are worked out from what is said, as a rate is from hits and tries."""
    own, fields = habits.kinds.get(kind, KindHabits()), {cell.field for cell in said}
    if role == "group" and not said:
        return [name for name in own.context if name in habits.categories or name == own.measure]
    following = (name for name, inputs in habits.derived.items() if fields.issuperset(inputs))
    return list(dict.fromkeys((*own.context, *following)))


def describe(cell: Record, habits: Habits) -> str:
    """As much of a value as the words around it need."""
    if cell.value in habits.categories.get(cell.field, ()):
        return f"{cell.field}={cell.value}"
    if (number := as_number(cell.value)) is None:
        return "article" if cell.value.lower().startswith("the ") else "text"
    return f"{bisect_left(habits.sizes.get(cell.field, ()), number)} {_SMALL_NUMBERS.get(cell.value, 'number')}"


def _standing(cell: Record, role: Role, statement: Statement, layout: Layout) -> str:
    scopes: tuple[Among, ...] = ("table", "group")
    ranks = [f"{among} {_rank(standing)}" for among in scopes if (standing := layout.standing(cell, among))]
    if role == "peer":
        number, own = layout.number(cell.entity, cell.field), layout.number(statement.subject, cell.field)
        if number is not None and own is not None:
            ranks.append("more" if number > own else "less" if number < own else "as much")
    return ",".join(ranks)


def _rank(standing: Standing) -> str:
    if not standing.above:
        return "top" if standing.below else "even"
    if not standing.below and not standing.level:
        return "bottom"
    return "second" if standing.above == 1 else "other"


def wording_key(value: str) -> str:
    """Of an entry's value, what words that stand for it depend on: "a pair of" suits any field's two."""
    number = value.rpartition(" ")[2]
    return value if "=" in value else number if number in ("zero", "one", "two") else ""


def kind_of(entries: Brief) -> str:
    """The kind of row that a brief's subject is."""
    return entries[-1].field
