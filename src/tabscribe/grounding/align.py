"""The one aligner. Training targets, selection labels, traces and the checker all come from its mentions.

It takes the words of a text in passes, surest first: whole cells and names, dates, parts of cells, names that are in
no cell, the numbers and claims that the schema's phrases explain, and last the other numbers.
"""

from functools import cached_property

from tabscribe.grounding.blame import blame_names, mark_echoes
from tabscribe.grounding.cast import Actor, Cast
from tabscribe.grounding.cues import Amounts
from tabscribe.grounding.dates import Dates
from tabscribe.grounding.domain import Domain
from tabscribe.grounding.names import unknown_names
from tabscribe.grounding.naming import Naming
from tabscribe.grounding.numerals import find_numerals
from tabscribe.grounding.parts import Parts, is_long_name
from tabscribe.grounding.passage import Mention, Passage
from tabscribe.grounding.phrases import PhraseFinder, Place
from tabscribe.grounding.rows import Rows
from tabscribe.grounding.scene import Scene
from tabscribe.grounding.schema import Schema
from tabscribe.grounding.superlatives import SIGNS, judge_superlatives
from tabscribe.grounding.value_judge import ValueJudge
from tabscribe.table import Record, Table

__all__ = ["Aligner", "Mention"]


class _Index:
    """What is worked out once for a table, whatever the text."""

    def __init__(self, schema: Schema, table: Table, phrases: PhraseFinder, domain: Domain) -> None:
        self._schema, self.table, self._domain = schema, table, domain
        self.rows = Rows(table.rows, schema.fields, schema.rows)
        self.naming = Naming(schema, self.rows) if any(table.rows) else None
        worded = [cell for cell in table.records if not cell.value.isdecimal()]
        self.has_counts = len(worded) < len(table.records)  # "a" or "no" can state only a plain whole number
        self.phrases = phrases.index(worded)
        self.parts = Parts(schema, worded + self._long_names())
        self.dates = Dates(worded)

    def _long_names(self) -> list[Record]:
        """A row of no known kind may be named by any part of a long name, such as a title or an institution's."""
        long = (row for row in self.rows.of_kind.get("", ()) if is_long_name(row))
        return [self.rows.name_cells(row)[0] for row in long] if self.naming else []

    @cached_property
    def amounts(self) -> Amounts:
        return Amounts(self._schema, self.table, self._domain.patterned, self._domain.cued)


class Aligner:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._phrases = PhraseFinder(schema)
        self._values = ValueJudge(schema)
        self._domain = Domain(schema)
        self.patterned = self._domain.patterned  # the fields that the schema's patterns speak for
        self._last: _Index | None = None  # several texts for one table usually come one after another

    def align(self, text: str, table: Table) -> list[Mention]:
        """What the text states about a prepared table, in the text's order and without overlaps."""
        index = self._last
        if index is None or index.table is not table:
            index = self._last = _Index(self.schema, table, self._phrases, self._domain)
        passage = Passage(text)
        places, outsiders = self._phrases.find(passage, index.phrases, index.naming)
        dates = index.dates.find(passage)
        index.parts.find(passage)
        strangers = [run for run in unknown_names(passage, table, outsiders) if not index.parts.derive(passage, *run)]
        for first, last in strangers:
            passage.add(first, last, None, "unsupported", "value")
        scene = Scene(passage, index.rows, Cast(passage, index.rows, _actors(passage, index.naming, places, strangers)))
        for place in places:
            if place.meanings:
                self._values.judge(scene, place, index.parts)
        self._domain.judge(scene)
        index.dates.judge(scene, dates)
        for numeral in find_numerals(passage, weak=index.has_counts):
            if numeral.first not in scene.spent:
                index.amounts.judge(scene, numeral)
        self._domain.excuse(scene)
        if index.naming:
            if not SIGNS.keys().isdisjoint(passage.words):
                judge_superlatives(scene, index.amounts)
            blame_names(scene)
            index.naming.add_mentions(scene)
        mark_echoes(scene)
        return sorted(passage.mentions, key=lambda mention: mention.start)


def _actors(
    passage: Passage, naming: Naming | None, places: list[Place], strangers: list[tuple[int, int]]
) -> list[Actor]:
    if naming is None:
        return []
    named = [place.actor for place in places if place.actor]
    return [*named, *naming.pronouns(passage), *(Actor(first, last, [], "", "value") for first, last in strangers)]
