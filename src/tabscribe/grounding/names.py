"""What is left when whole values are taken: parts of long cells, and names that are in no cell."""

from collections.abc import Sequence
from functools import cached_property
from itertools import compress, count

from tabscribe.grounding.cells import header_words, is_bare_number
from tabscribe.grounding.english import FUNCTION_WORDS, NAME_PARTICLES, UNITS, stem
from tabscribe.grounding.numerals import is_number_word
from tabscribe.grounding.passage import Passage, Words, words_of
from tabscribe.grounding.schema import Schema
from tabscribe.table import Record, Table

_MAX_PLACES = 16  # of one word in the cells; more would make a long text against a long cell quadratic
_MIN_LETTERS = 4


class Parts:
    """The words of a table's longer cells, by where they stand."""

    def __init__(self, schema: Schema, cells: Sequence[Record]) -> None:
        self._schema, self._cells = schema, cells
        self._words = frozenset[str]().union(*(words_of(cell.value) for cell in cells)) - FUNCTION_WORDS

    @cached_property
    def _places(self) -> dict[str, list[tuple[Record, Words, int]]]:
        """Most texts quote cells whole, and never need this."""
        found: dict[str, list[tuple[Record, Words, int]]] = {}
        for cell in filter(self._has_parts, self._cells):
            words = words_of(cell.value)
            for position, word in enumerate(words if len(words) > 1 else ()):
                if word.isalnum() and word not in FUNCTION_WORDS:
                    places = found.setdefault(word, [])
                    places += [(cell, words, position)][: _MAX_PLACES - len(places)]
        return found

    def _has_parts(self, cell: Record) -> bool:
        spec = self._schema.fields.get(cell.field)
        if cell.value == cell.entity or is_bare_number(cell.value):
            return False
        is_row_name = spec and spec.row and spec.kind == "name"
        return spec is None or (spec.quoted and spec.kind not in ("flag", "date", "number") and not is_row_name)

    def _is_loose(self, cell: Record) -> bool:
        """Whether one ordinary word of the cell is a telling part of it."""
        spec = self._schema.fields.get(cell.field)
        return spec is None or spec.kind in ("text", "list")

    def find(self, passage: Passage) -> None:
        """Add each run of words that also stands in a cell. A number alone is left to be judged as a number."""
        for first in compress(count(), map(self._words.__contains__, passage.words)):
            if passage.taken[first] or (word := passage.words[first]) not in self._places:
                continue
            runs = [(_run_length(passage, first, words, at), record) for record, words, at in self._places[word]]
            length, record = max(runs, key=lambda run: run[0])
            if length > 1 or self._stands_alone(passage, first, record):
                passage.add(first, first + length, record, "supported", "part")

    def holding(self, passage: Passage, first: int, last: int) -> Record | None:
        """The description or list in which these words stand, even though they are also some other value."""
        wanted = tuple(passage.words[first:last])
        places = self._places.get(wanted[0], ())
        return next((c for c, words, at in places if self._is_loose(c) and words[at:][: len(wanted)] == wanted), None)

    def _stands_alone(self, passage: Passage, index: int, record: Record) -> bool:
        word = passage.words[index]
        is_name = passage.is_capitalised(index) or not passage.has_capitals
        return not is_number_word(word) and (is_name or (self._is_loose(record) and len(word) >= _MIN_LETTERS))


def _run_length(passage: Passage, first: int, words: Words, at: int) -> int:
    """How many words agree, up to the last that is more than punctuation or a function word."""
    length = 1
    for offset in range(1, min(len(words) - at, len(passage.words) - first)):
        word = words[at + offset]
        if passage.words[first + offset] != word or passage.taken[first + offset]:
            break
        if word.isalnum() and word not in FUNCTION_WORDS:
            length = offset + 1
    return length


def unknown_names(passage: Passage, table: Table, outsiders: set[int]) -> list[tuple[int, int]]:
    """The runs of capitalised words that no mention covers.

    One word that opens a sentence is not taken for a name, unless it is among `outsiders`, the words of known names.
    """
    cased = compress(count(), map(str.__ne__, passage.typed_words, passage.words))
    capitals = [
        index
        for index in (sorted({*cased, *outsiders}) if outsiders else cased)
        if not passage.taken[index]
        if index in outsiders or (passage.is_capitalised(index) and not _is_common(passage.typed_words[index]))
    ]
    if not capitals:
        return []
    runs: list[tuple[int, int]] = []
    for index in capitals:
        if runs and _continues(passage, runs[-1][1], index):
            runs[-1] = runs[-1][0], index + 1
        else:
            runs.append((index, index + 1))
    runs = [run for run in runs if run[1] - run[0] > 1 or run[0] in outsiders or not opens_sentence(passage, run[0])]
    headers = {stem(word) for field in table.fields for word in header_words(field)} if runs else set()
    return [
        run for run in runs if not all(stem(word) in headers or word in UNITS for word in passage.words[slice(*run)])
    ]


def _is_common(word: str) -> bool:
    """ "The" and "Five" are no names, but "US" is one."""
    is_acronym = word.isupper() and word not in ("I", "A", "OK")
    return not is_acronym and (word.lower() in FUNCTION_WORDS or is_number_word(word.lower()))


def _continues(passage: Passage, end: int, index: int) -> bool:
    if passage.sentence_at[index].start >= end:
        return False
    is_joined = passage.words[end] in NAME_PARTICLES or passage.words[end] in (".", "'")
    return index == end or (index == end + 1 and is_joined and not passage.taken[end])


def opens_sentence(passage: Passage, index: int) -> bool:
    """Whether the word would have a capital even if it were no name."""
    if passage.word(index - 1) in ("", ":", ".", '"', "*", "|"):
        return True
    start = passage.sentence_at[index].start
    return index - start < 5 and not any(map(str.isalpha, passage.words[start:index]))
