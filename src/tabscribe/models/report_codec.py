"""A statement as the small table that the grounded network writes one sentence from.

It holds the cells to be said, the names of their rows, the cells that bear on the choice of words, and the sentence's
place in the report. The network sees a number's range and rank but not the number, and no name at all.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tabscribe.grounding.specs import Among
from tabscribe.models.report import Habits, Statement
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
            value = describe(cell, habits, use)
            entry = Entry(role, use, cell.field, value, _standing(cell, role, statement, layout))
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
        kind = habits.kinds.get(layout.kind_of(row))
        context = (layout.cells[row].get(name) for name in kind.context) if kind else ()
        yield from ((role, "context", cell) for cell in context if cell and cell not in said)


def describe(cell: Record, habits: Habits, use: Use = "say") -> str:
    """As much of a value as the words around it need."""
    if cell.value in habits.categories.get(cell.field, ()):
        return f"{cell.field}={cell.value}"
    number, usual = as_number(cell.value), habits.usual.get(cell.field)
    if number is None:
        return "article" if cell.value.lower().startswith("the ") else "text"
    size = "" if not usual else "low" if number < usual[0] else "high" if number > usual[1] else "usual"
    return size if use == "context" else f"{size} {_SMALL_NUMBERS.get(cell.value, 'number')}"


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


def traits(entry: Entry) -> Iterator[str]:
    """What an entry makes true of its statement, in the terms in which a word's conditions of use are learned."""
    role, use, field, value, standing = entry
    ranks = standing.split(",") if standing else []
    if use == "say":
        yield from (f"says {field}", f"says something of {role}")
        yield from (f"{role} says a cell that is {rank}" for rank in ranks)
    if use in ("say", "context"):
        yield f"{role} {field} is {value if '=' in value else value.partition(' ')[0]}"
        yield from (f"{role} {field} is {rank}" for rank in ranks)
