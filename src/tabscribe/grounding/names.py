"""What is left when whole values are taken: parts of long cells, and names that are in no cell."""

from collections.abc import Iterable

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

    def __init__(self, schema: Schema, cells: Iterable[Record]) -> None:
        self._places: dict[str, list[tuple[Record, Words, int]]] = {}
        self._loose: set[str] = set()  # fields of which one ordinary word is a telling part
        for record in cells:
            spec = schema.fields.get(record.field)
            if is_bare_number(record.value) or (spec and (spec.kind in ("flag", "date", "number") or not spec.quoted)):
                continue
            if record.value == record.entity or (spec and spec.row and spec.kind == "name"):
                continue
            if spec is None or spec.kind in ("text", "list"):
                self._loose.add(record.field)
            words = words_of(record.value)
            for position, word in enumerate(words if len(words) > 1 else ()):
                if word.isalnum() and word not in FUNCTION_WORDS:
                    places = self._places.setdefault(word, [])
                    places += [(record, words, position)][: _MAX_PLACES - len(places)]

    def find(self, passage: Passage) -> None:
        """Add each run of words that also stands in a cell. A number alone is left to be judged as a number."""
        for first, word in enumerate(passage.words):
            if word not in self._places or passage.taken[first]:
                continue
            runs = [(_run_length(passage, first, words, at), record) for record, words, at in self._places[word]]
            length, record = max(runs, key=lambda run: run[0])
            if length > 1 or self._stands_alone(passage, first, record):
                passage.add(first, first + length, record, "supported", "part")

    def holding(self, passage: Passage, first: int, last: int) -> Record | None:
        """The description or list in which these words stand, even though they are also some other value."""
        wanted = tuple(passage.words[first:last])
        places = self._places.get(wanted[0], ())
        return next(
            (c for c, words, at in places if c.field in self._loose and words[at:][: len(wanted)] == wanted), None
        )

    def _stands_alone(self, passage: Passage, index: int, record: Record) -> bool:
        word = passage.words[index]
        is_name = passage.is_capitalised(index) or not passage.has_capitals
        return not is_number_word(word) and (is_name or (record.field in self._loose and len(word) >= _MIN_LETTERS))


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
    capitals = [
        index
        for index, token in enumerate(passage.tokens)
        if (token.text[0].isupper() or index in outsiders) and not passage.taken[index]
        if index in outsiders or not _is_common(token.text)
    ]
    if not capitals:
        return []
    headers = {stem(word) for field in table.fields for word in header_words(field)}
    runs: list[tuple[int, int]] = []
    for index in capitals:
        if runs and _continues(passage, runs[-1][1], index):
            runs[-1] = runs[-1][0], index + 1
        else:
            runs.append((index, index + 1))
    return [
        (first, last)
        for first, last in runs
        if (last - first > 1 or first in outsiders or not opens_sentence(passage, first))
        and not all(stem(word) in headers or word in UNITS for word in passage.words[first:last])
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
    start = passage.sentence_at[index].start
    before = passage.word(index - 1)
    return before in (":", ".", '"', "*", "|") or (
        index - start < 5 and not any(map(str.isalpha, passage.words[start:index]))
    )
