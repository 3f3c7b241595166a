"""Finding cells' values in a passage, and the values and wordings that a schema knows. The longest phrase wins."""

from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from tabscribe.grounding.cells import cue_stems, header_words, is_bare_number, list_items
from tabscribe.grounding.english import ARTICLES, CLAUSE_OPENERS, FUNCTION_WORDS, INTENSIFIERS, NEGATORS, stem
from tabscribe.grounding.passage import Form, Passage, Words, words_of
from tabscribe.grounding.schema import Schema
from tabscribe.grounding.specs import FieldSpec
from tabscribe.table import Record, Table
from tabscribe.values import parse_flag

T = TypeVar("T")

_CUE_DISTANCES = (1, -1, 2, -2, -3, 3, -4)
_NEGATION_REACH = 5
_FLAG_PREFIXES = frozenset({"is", "has", "have", "with", "allows", "offers", "includes"})


class Lexicon(Generic[T]):
    """Phrases, each with what it may mean."""

    def __init__(self) -> None:
        self._meanings: dict[Words, list[T]] = {}
        self._lengths: dict[str, set[int]] = {}

    def add(self, words: Words, meaning: T) -> None:
        if words and meaning not in (meanings := self._meanings.setdefault(words, []))[-1:]:
            meanings.append(meaning)
            self._lengths.setdefault(words[0], set()).add(len(words))

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int, list[T]]]:
        """Every occurrence, overlapping ones too."""
        for first, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                if first + length <= len(words) and (
                    meanings := self._meanings.get(tuple(words[first : first + length]))
                ):
                    yield first, first + length, meanings


class Meaning(NamedTuple):
    """A phrase says that `field` holds `value`."""

    field: str
    value: str
    form: Form
    record: Record | None = None  # the cell that the phrase was taken from, if it is the table's own


class PhraseFinder:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._known: Lexicon[Meaning] = Lexicon()
        for field, spec in schema.fields.items():
            if spec.quoted and not schema.rows.get(spec.row):
                self._add_known(field, spec)

    def _add_known(self, field: str, spec: FieldSpec) -> None:
        for value in spec.values if spec.kind != "flag" else ():
            if _is_telling(value):
                self._known.add(words_of(value), Meaning(field, value, "value"))
        for value, phrases in spec.wordings.items():
            for phrase in phrases:
                if parse_flag(phrase) is None:
                    self._known.add(words_of(phrase), Meaning(field, value, "wording"))
        if spec.kind == "flag":
            self._known.add(_flag_phrase(field), Meaning(field, "yes", "wording"))

    def index(self, table: Table) -> Lexicon[Meaning]:
        """The phrases that the table's own cells give."""
        own: Lexicon[Meaning] = Lexicon()
        for record in table.records:
            _, field, value, _ = record
            spec = self._schema.fields.get(field)
            if is_bare_number(value) or (spec and not spec.quoted):
                continue
            if (spec is None or spec.kind == "flag") and parse_flag(value) is not None:
                if spec is None:
                    own.add(_flag_phrase(field), Meaning(field, "yes", "wording"))
                continue
            words = words_of(value)
            own.add(words, Meaning(field, value, "value", record))
            if len(words) > 1 and words[0] in ARTICLES:
                own.add(words[1:], Meaning(field, value, "part", record))
            if len(words) > 2 and (spec is None or spec.kind == "list") and len(items := list_items(value)) > 1:
                for item in filter(_is_telling, items):
                    own.add(words_of(item), Meaning(field, value, "part", record))
            for alias in self._schema.aliases.get(value, ()):
                own.add(words_of(alias), Meaning(field, value, "alias", record))
        return own

    def find(self, passage: Passage, own: Lexicon[Meaning]) -> list[tuple[int, int, list[Meaning]]]:
        """The phrases that win their places in the passage, which are then taken."""
        found: dict[tuple[int, int], list[Meaning]] = {}
        for lexicon in (own, self._known):
            for first, last, meanings in lexicon.find(passage.words):
                found[first, last] = found.get((first, last), []) + meanings
        winners = []
        for (first, last), meanings in sorted(found.items(), key=lambda item: self._rank(passage, *item)):
            if passage.is_free(first, last) and (meanings := [m for m in meanings if _fits(passage, first, last, m)]):
                passage.skip(first, last)
                winners.append((first, last, meanings))
        return sorted(winners, key=lambda winner: winner[0])

    def _rank(self, passage: Passage, place: tuple[int, int], meanings: list[Meaning]) -> tuple[bool, int, bool]:
        """A name that stands as the table typed it comes before any longer phrase that runs into it."""
        first, last = place
        best = meanings[0]
        spec = self._schema.fields.get(best.field)
        is_own_name = bool(best.record and spec and spec.kind == "name") and passage.typed(first, last) == best.value
        return not is_own_name, first - last, best.record is None

    def judge(
        self, passage: Passage, first: int, last: int, meanings: list[Meaning], rows: list[dict[str, Record]]
    ) -> None:
        """Add the mention that a phrase makes of one of `rows`, nearest first."""
        if len({meaning.field for meaning in meanings}) > 1:
            meanings = self._cued(passage, first, last, meanings)
        cells = [(meaning, _cell(meaning, rows)) for meaning in meanings]
        negator = self._negator(passage, first, meanings[0])
        agreeing = [(meaning, cell) for meaning, cell in cells if cell and _agrees(meaning, cell) == (negator is None)]
        start = first if negator is None else negator
        if agreeing:
            said = {mention.record for mention in passage.mentions[-8:]} if len(agreeing) > 1 else ()
            meaning, cell = min(agreeing, key=lambda pair: pair[1] in said)
            if negator is None or parse_flag(meaning.value) is not None:  # "not cheap" is true, but states no value
                passage.add(start, last, cell, "supported", meaning.form if negator is None else "wording")
        elif conflict := next((pair for pair in cells if pair[1]), None):
            passage.add(start, last, conflict[1], "contradicted", conflict[0].form)
        else:
            passage.add(start, last, None, "unsupported", meanings[0].form, f"the table has no {meanings[0].field}")

    def _cued(self, passage: Passage, first: int, last: int, meanings: list[Meaning]) -> list[Meaning]:
        """Of "high" as a price and "high" as a rating, the one whose field is named nearest."""
        for distance in _CUE_DISTANCES:
            index = last - 1 + distance if distance > 0 else first + distance
            between = passage.words[last:index] if distance > 0 else passage.words[max(index, 0) : first]
            if not {",", ".", "and", "but", "with"}.isdisjoint(between) or not (word := passage.word(index)):
                continue
            cued = [m for m in meanings if stem(word) in cue_stems(m.field, self._schema.fields.get(m.field))]
            if cued:
                return cued
        return meanings

    def _negator(self, passage: Passage, first: int, meaning: Meaning) -> int | None:
        """The word that denies the phrase at `first`: a few words before a flag, or just before a category."""
        spec = self._schema.fields.get(meaning.field)
        is_flag = parse_flag(meaning.value) is not None
        if passage.words[first] in NEGATORS or not (is_flag or (spec and spec.kind in ("category", "list"))):
            return None
        for index in range(first - 1, max(first - _NEGATION_REACH, 0) - 1, -1):
            word = passage.words[index]
            if passage.taken[index] or not word.isalpha() or word in ("and", "only", "just") or word in CLAUSE_OPENERS:
                return None
            if word in NEGATORS:
                return index
            if not is_flag and word not in INTENSIFIERS:
                return None
        return None


def _flag_phrase(header: str) -> Words:
    """What a yes/no column says when it is yes: "wifi" for has_wifi."""
    words = tuple(word for word in header_words(header) if word.isalnum())
    return words[1:] if len(words) > 1 and words[0] in _FLAG_PREFIXES else words


def _is_telling(value: str) -> bool:
    """Whether meeting these words in a text shows that the value is meant."""
    return not is_bare_number(value) and any(word not in FUNCTION_WORDS and word.isalnum() for word in words_of(value))


def _fits(passage: Passage, first: int, last: int, meaning: Meaning) -> bool:
    """A value such as "A", "IN" or "No" counts only as it was typed, and a name without its article needs a capital."""
    if last - first > 1 or meaning.form == "wording":
        return True
    token, word = passage.tokens[first], passage.words[first]
    if word in FUNCTION_WORDS or len(word) == 1:
        return token.text == meaning.value and word.isalnum() and (not token.text.islower() or len(word) > 3)
    return (
        meaning.form != "part"
        or not passage.has_capitals
        or token.text in meaning.value
        or token.text.istitle()
        or "," in meaning.value
    )


def _cell(meaning: Meaning, rows: list[dict[str, Record]]) -> Record | None:
    """The cell that a phrase is about: one that agrees with it if a row in reach has one, or else the nearest."""
    cells = [row[meaning.field] for row in rows if meaning.field in row]
    if meaning.record and (not cells or any(cell.entity == meaning.record.entity for cell in cells)):
        return meaning.record
    return next((cell for cell in cells if _agrees(meaning, cell)), cells[0] if cells else None)


def _agrees(meaning: Meaning, cell: Record) -> bool:
    if meaning.value == cell.value:
        return True
    if (flag := parse_flag(meaning.value)) is not None:
        return flag is parse_flag(cell.value)
    return words_of(meaning.value) in map(words_of, {cell.value, *list_items(cell.value)})
