"""The one aligner. Training targets, selection labels, traces and the checker all come from its mentions."""

from tabscribe.grounding.names import Parts, unknown_names
from tabscribe.grounding.numerals import find_numerals
from tabscribe.grounding.passage import Mention, Passage, words_of
from tabscribe.grounding.phrases import PhraseFinder
from tabscribe.grounding.schema import Schema
from tabscribe.table import Table
from tabscribe.values import parse_number

__all__ = ["Aligner", "Mention"]


class Aligner:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._phrases = PhraseFinder(schema)

    def align(self, text: str, table: Table) -> list[Mention]:
        """What the text states about a prepared table, in the text's order and without overlaps."""
        passage = Passage(text)
        rows = list(table.rows.values())
        for first, last, meanings in self._phrases.find(passage, self._phrases.index(table)):
            self._phrases.judge(passage, first, last, meanings, rows)
        parts = Parts(self.schema, table)
        parts.find(passage, 2)
        for numeral in find_numerals(passage):
            if not numeral.is_weak:
                cell = next((cell for cell in table if parse_number(cell.value) == numeral.value), None)
                form = "number_word" if numeral.in_words else "value"
                if not cell:
                    cell, form = (
                        next((cell for cell in table if str(numeral.value) in words_of(cell.value)), None),
                        "part",
                    )
                passage.add(numeral.first, numeral.last, cell, "supported" if cell else "unsupported", form)
        parts.find(passage, 1)
        for first, last in unknown_names(passage, table):
            passage.add(first, last, None, "unsupported", "value")
        return sorted(passage.mentions, key=lambda mention: mention.start)
