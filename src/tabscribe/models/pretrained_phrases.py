"""What a pretrained model's text is made of.

A text is a row of phrases, each a word that the guard allows or a stretch of a cell. The model writes a phrase's
symbols, as it learned to in pretraining, but what goes on the page is the phrase's own text. So a value keeps
characters that the tokeniser lacks, and a long one can go by a short form: the model writes "Adolfo Airport", and the
reader gets the airport's whole name.
"""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tabscribe.grounding.english import NEGATORS
from tabscribe.grounding.guard_words import Word, is_small
from tabscribe.grounding.passage import words_of
from tabscribe.models.pretrained_spelling import Symbols
from tabscribe.models.pretrained_styles import AS_TYPED
from tabscribe.table import Record
from tabscribe.values import parse_flag

MAX_CELLS = 48  # that a text can draw on: the ones whose fields are mentioned most
_NEGATION_REACH = 3
CHUNK = re.compile(r"[$£€¥#]?\w[\w\u0300-\u036f]*(?:[-'’.:&]\w+|,\d{3}\b)*|['’]s\b|-+|\S")
ITEM = re.compile(r"[^,;|\s](?:[^,;|]*[^,;|\s])?")
PAUSES = frozenset(",;:.!?()|/–—")

Grain = Literal["whole", "clauses", "words"]  # where a copy of a cell may begin and end


@dataclass(frozen=True, kw_only=True)
class FieldUsage:
    """How the example texts put one field."""

    grain: Grain = "whole"
    styles: Sequence[str] = (AS_TYPED,)
    lower_case: Sequence[str] = ()  # the values and items that texts write so; others keep their capitals
    stated: Sequence[str] = ()  # those values of a yes/no field that texts usually state
    is_usual: bool = False  # many texts mention it
    most: int = 1  # times that a text says it
    wordings: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by value, the commonest first


@dataclass(frozen=True, kw_only=True)
class Usage:
    fields: Mapping[str, FieldUsage]
    new_field: FieldUsage  # as the examples put their rare fields
    new_field_rate: float  # how often a text should mention a field that no example has
    spellings: Mapping[str, Word]  # of the model's own words, by key
    openers: Sequence[str]  # those of them that open sentences, where the model expects a capital
    english: bool
    is_tokenised: bool  # the cells are spaced as in a corpus: "paris , france"


@dataclass(frozen=True, eq=False)
class Phrase:
    word: Word  # its whole text, and its spacing
    symbols: Symbols
    starts: Mapping[int, int]  # where a copy may begin: a place in `symbols`, and the same place in the text
    stops: Mapping[int, int]
    cell: Record | None = None
    is_wording: bool = False  # it states the cell in the examples' words


class Run(NamedTuple):
    """`phrase.symbols[start:stop]`."""

    phrase: Phrase
    start: int
    stop: int

    @property
    def text(self) -> str:
        return self.phrase.word.text[self.phrase.starts[self.start] : self.phrase.stops[self.stop]]

    @property
    def may_stop(self) -> bool:
        """A part of a cell closes the brackets that it opens."""
        if self.stop not in self.phrase.stops:
            return False
        return (text := self.text) == self.phrase.word.text or text.count("(") == text.count(")")


class Menu(NamedTuple):
    """What a text about one table can be made of."""

    source: Symbols
    phrases: Sequence[Phrase]
    cells: Mapping[Record, Sequence[Phrase]]  # those of the phrases that state each cell
    required: frozenset[Record]
    usual: frozenset[Record]  # not required, but of fields that many examples show how to put
    most: Mapping[Record, int]  # times that each cell may be said
    inside: Mapping[Record, Set[Record]]  # the cells that saying one says too
    leads_to: Mapping[str, Set[str]]  # for a word that links some of the table's fields, which
    needs_cue: Mapping[str, Set[str]]  # for a field that a sentence must have a word for, those words


def contained(cells: Sequence[Record]) -> dict[Record, set[Record]]:
    """For each cell, those whose words are all among its own, as a name's are among a full name's."""
    words = {cell: set(words_of(cell.value)) for cell in cells[: 2 * MAX_CELLS] if cell.value[0].isalpha()}
    words = {cell: own for cell, own in words.items() if parse_flag(cell.value) is None}
    return {
        cell: {c for c in words if c != cell and (words[c] < own or (words[c] == own and len(own) > 1))}
        for cell, own in words.items()
    }


def cuts(chunks: Sequence[str], grain: Grain) -> tuple[set[int], set[int]]:
    """The chunks at which a copy may begin, and those before which it may end. It never sheds a "not"."""
    firsts, lasts = {0}, {len(chunks)}
    is_joint = [chunk in PAUSES or (chunk in ("and", "or") and len(chunks) <= 16) for chunk in chunks]
    for index, chunk in enumerate(chunks if grain != "whole" else ()):
        after_joint, before_joint = index == 0 or is_joint[index - 1], is_joint[index + 1 : index + 2] != [False]
        is_loose = grain == "words" and not is_small(chunk)
        if not is_joint[index]:
            is_denied = not NEGATORS.isdisjoint(chunks[max(index - _NEGATION_REACH, 0) : index])
            if (after_joint or is_loose) and not (is_denied and chunks[index - 1] not in PAUSES):
                firsts.add(index)
            if before_joint or (is_loose and chunk not in NEGATORS):
                lasts.add(index + 1)
    return firsts, lasts
