"""Parts of long cells, and names that begin or end as a cell does but then go their own way."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import compress, count
from typing import NamedTuple

from tabscribe.grounding.cells import is_bare_number
from tabscribe.grounding.english import FUNCTION_WORDS, NAME_PARTICLES
from tabscribe.grounding.names import opens_sentence
from tabscribe.grounding.numerals import is_number_word
from tabscribe.grounding.passage import Passage, Words, words_of
from tabscribe.grounding.schema import Schema
from tabscribe.table import Record

_MAX_PLACES = 16  # of one word in the cells; more would make a long text against a long cell quadratic
_MAX_SOURCES = 100
_ENDINGS = frozenset({"s", "n", "an", "ian", "ese", "ish"})
_MIN_LETTERS = 4
_MAX_NAME_WORDS = 7
_FILE = re.compile(r"^https?://\S+$|\. ?(?:jpe?g|png|gif|svg|tiff?|webp|pdf)$", re.IGNORECASE)


class _Place(NamedTuple):
    cell: Record
    words: Words
    at: int


class Parts:
    """The words of a table's longer cells, by where they stand."""

    def __init__(self, schema: Schema, cells: Sequence[Record]) -> None:
        self._schema, self._cells = schema, cells
        self._words = frozenset[str]().union(*(words_of(cell.value) for cell in cells)) - FUNCTION_WORDS

    @cached_property
    def _places(self) -> dict[str, list[_Place]]:
        """Most texts quote cells whole, and never need this."""
        found: dict[str, list[_Place]] = {}
        for cell in filter(self._has_parts, self._cells):
            words = words_of(cell.value)
            for at, word in enumerate(words if len(words) > 1 else ()):
                if word.isalnum() and word not in FUNCTION_WORDS and len(found.setdefault(word, [])) < _MAX_PLACES:
                    found[word].append(_Place(cell, words, at))
        return found

    def _has_parts(self, cell: Record) -> bool:
        spec = self._schema.fields.get(cell.field)
        if (
            (cell.value == cell.entity and not is_long_name(cell.value))
            or is_bare_number(cell.value)
            or cell.value[0] in "-−"
            or _FILE.search(cell.value)
        ):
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
            runs = [(_run_length(passage, first, place), place) for place in self._places[word]]
            length, place = max(runs, key=lambda run: run[0])
            if length == 1 and not self._stands_alone(passage, first, place.cell):
                continue
            start, end = _altered_name(passage, first, first + length, place)
            passage.add(start, end, place.cell, "supported" if end - start == length else "contradicted", "part")

    def derive(self, passage: Passage, first: int, last: int) -> bool:
        """Add a name that is made from a cell, as "Brazilian" is from Brazil and "US" from United States."""
        word = passage.words[first]
        for cell in self._cells[:_MAX_SOURCES] if last - first == 1 else ():
            words = [own for own in words_of(cell.value) if own not in FUNCTION_WORDS]
            is_acronym = passage.typed_words[first].isupper() and len(word) > 1 and word == "".join(w[0] for w in words)
            if is_acronym or (len(words) == 1 and _are_akin(word, words[0])):
                passage.add(first, last, cell, "supported", "alias")
                return True
        return False

    def holding(self, passage: Passage, first: int, last: int) -> Record | None:
        """The description or list in which these words stand, even though they are also some other value."""
        wanted = tuple(passage.words[first:last])
        places = self._places.get(wanted[0], ())
        return next(
            (c for c, words, at in places if self._is_loose(c) and words[at : at + len(wanted)] == wanted), None
        )

    def _stands_alone(self, passage: Passage, index: int, cell: Record) -> bool:
        word = passage.words[index]
        is_name = passage.is_capitalised(index) or not passage.has_capitals
        return not is_number_word(word) and (is_name or (self._is_loose(cell) and len(word) >= _MIN_LETTERS))


def is_long_name(name: str) -> bool:
    return name.count(" ") > 2 or "(" in name


def _are_akin(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return len(short) > _MIN_LETTERS and long.startswith(short) and long[len(short) :] in _ENDINGS


def _run_length(passage: Passage, first: int, place: _Place) -> int:
    """How many words agree, up to the last that is more than punctuation or a function word."""
    length = 1
    for offset in range(1, min(len(place.words) - place.at, len(passage.words) - first)):
        word = place.words[place.at + offset]
        said = passage.words[first + offset]
        if passage.taken[first + offset] or not (said == word or _are_akin(said, word)):
            break
        if word.isalnum() and word not in FUNCTION_WORDS:
            length = offset + 1
    return length


def _altered_name(passage: Passage, first: int, last: int, place: _Place) -> tuple[int, int]:
    """Widen a part over a neighbour that replaces the cell's own: "Ada Whitmore", "15 Elm Street"."""
    if len(place.words) > _MAX_NAME_WORDS or not passage.is_capitalised(first):
        return first, last
    cell, end = Passage(place.cell.value), place.at + last - first

    def replaces(index: int, at: int) -> bool:
        word, own = passage.word(index), cell.word(at)
        if not (word and own) or word in place.words or word in FUNCTION_WORDS or passage.taken[index]:
            return False
        if word[0].isdecimal() or own[0].isdecimal():
            return word[0].isdecimal() and own[0].isdecimal()
        is_named = passage.is_capitalised(index) and cell.is_capitalised(at) and own not in FUNCTION_WORDS
        return is_named and not opens_sentence(passage, index)

    particle = int(cell.word(end) in NAME_PARTICLES and cell.word(end) == passage.word(last))
    if replaces(last + particle, end + particle) and passage.is_free(last, last + particle):
        last += particle + 1
    elif particle and passage.word(last + 1) not in ("", *place.words) and passage.is_capitalised(last + 1):
        last += passage.is_free(last, last + 1)  # "University of" before a place that another cell holds
    return first - replaces(first - 1, place.at - 1), last
