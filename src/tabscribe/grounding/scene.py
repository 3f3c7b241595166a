"""Everything that is known of one text against one table while its numbers and claims are judged."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from tabscribe.grounding.cast import Cast
from tabscribe.grounding.numerals import Numeral
from tabscribe.grounding.passage import Form, Passage
from tabscribe.grounding.rows import Rows
from tabscribe.grounding.specs import Context
from tabscribe.table import Record
from tabscribe.text import Token


class Statement(NamedTuple):
    """A number that a pattern or a cue has tied to a field of some kind of row."""

    numeral: Numeral
    kind: str
    field: str
    is_right: bool


@dataclass
class Scene:
    passage: Passage
    rows: Rows
    cast: Cast
    numerals: dict[int, Numeral] = field(default_factory=dict)  # by the position of the first word
    contexts: dict[int, Context] = field(default_factory=dict)  # the one that holds at each position
    offered: dict[int, list[Context]] = field(default_factory=dict)  # those anywhere in a sentence, by its start
    stated: dict[int, str] = field(default_factory=dict)  # the field that the number at a position is about
    statements: list[Statement] = field(default_factory=list)
    echoes: set[int] = field(default_factory=set)  # where a fault only follows from another
    vague: set[int] = field(default_factory=set)  # where a fault is worth a finding only if its sentence has no other
    misplaced: set[range] = field(default_factory=set)  # sentences in which a claim has found a wrong name
    claimed: set[int] = field(default_factory=set)  # the words of claims that have been judged
    spent: set[int] = field(default_factory=set)  # numbers that are part of a phrase, not statements of their own

    def rows_near(self, position: int) -> list[str]:
        """The rows of any kind that the word at `position` can be about, and last the table's own."""
        actors = self.cast.reach(position) if self.cast.actors else ()
        rows = [row for actor in actors for row in actor.rows]
        return list(dict.fromkeys([*rows, ""] if "" in self.rows.cells else rows))

    def spend(self, positions: Iterable[int]) -> None:
        for position in positions:
            if numeral := self.numerals.pop(position, None):
                self.spent.update(range(numeral.first, numeral.last))

    def is_elsewhere(self, position: int) -> bool:
        """Whether the text speaks here of something that no table holds, such as another day."""
        return position in self.contexts and not self.contexts[position].fields

    def nearby_contexts(self, position: int) -> list[Context]:
        return self.offered.get(self.passage.sentence_at[position].start, []) if self.offered else []

    def support(self, numeral: Numeral, cell: Record, is_exact: bool = True) -> None:
        form: Form = "number_word" if numeral.in_words else "part"
        self._take_sign(numeral)
        if self.passage.typed(numeral.first, numeral.last).replace("−", "-") == cell.value:
            form = "value"
        self.passage.add(numeral.first, numeral.last, cell, "supported", form if is_exact else "wording")
        self.stated[numeral.first] = cell.field
        self.statements.append(Statement(numeral, self.rows.kind.get(cell.entity, ""), cell.field, True))
        if cell.entity:
            self.cast.settle(numeral.first, cell.entity)

    def reject(
        self, numeral: Numeral, cell: Record | None, about: tuple[str, str] | None = None, reason: str = ""
    ) -> None:
        """`about` is the kind of row and the field that are meant, where there is no such cell."""
        form: Form = "number_word" if numeral.in_words else "value"
        self._take_sign(numeral)
        self.passage.add(numeral.first, numeral.last, cell, "contradicted" if cell else "unsupported", form, reason)
        if about := (self.rows.kind.get(cell.entity, ""), cell.field) if cell else about:
            self.stated[numeral.first] = about[1]
            self.statements.append(Statement(numeral, *about, False))

    def _take_sign(self, numeral: Numeral) -> None:
        """A passage has no hyphens, so a negative number's token is widened to hold its own."""
        text, start, end = self.passage.tokens[numeral.first]
        if numeral.value < 0 and self.passage.text[start - 1] in "-−":
            self.passage.tokens[numeral.first] = Token(text, start - 1, end)
