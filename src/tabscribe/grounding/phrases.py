"""Finding cells' values and rows' names in a passage, and the values and wordings that a schema knows.

The longest phrase wins its place, and of equal ones the table's own.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from tabscribe.grounding.cast import Actor
from tabscribe.grounding.cells import cue_stems, header_words, is_bare_number, list_items, remembering
from tabscribe.grounding.english import (
    ARTICLES,
    AVAILABLE,
    FUNCTION_WORDS,
    inflections,
    stem,
)
from tabscribe.grounding.lexicon import Lexicon
from tabscribe.grounding.naming import Naming
from tabscribe.grounding.passage import Form, Passage, Words, words_of
from tabscribe.grounding.rows import cell_number
from tabscribe.grounding.schema import Schema
from tabscribe.grounding.specs import FieldSpec
from tabscribe.table import Record
from tabscribe.values import parse_flag

_ROW, _OWN, _PLAIN, _KNOWN, _OUTSIDER = range(5)  # the order of phrases of equal length
_MAX_WORDS = 200  # a longer cell is found as a part of itself
_FLAG_PREFIXES = frozenset({"is", "has", "have", "with", "allows", "offers", "includes"})


class Meaning(NamedTuple):
    """A phrase says that `field` holds `value`."""

    field: str
    value: str
    form: Form
    record: Record | None = None  # the cell that the phrase was taken from, if it is the table's own


@dataclass(slots=True)
class Place:
    """Words that state a value, name a row, name something that is not in the table, or are plain."""

    first: int
    last: int
    rank: tuple[int, int]  # the lowest wins
    meanings: list[Meaning] = field(default_factory=list)
    actor: Actor | None = None
    is_outsider: bool = False


class PhraseFinder:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._known: Lexicon[Meaning] = Lexicon()
        self._plain: Lexicon[bool] = Lexicon()
        self._outsiders: Lexicon[bool] = Lexicon()
        self._phrases_of = remembering(self._cell_phrases)
        self._name_fields = {name for name, spec in schema.fields.items() if spec.kind == "name"}
        self._row_names = {name for kind in schema.rows.values() for name in (*kind.names, kind.by)}
        for name, spec in schema.fields.items():
            if spec.quoted and name not in self._row_names:
                self._add_known(name, spec)
        for phrase in schema.plain:
            self._plain.add(words_of(phrase), True)
        for names in (schema.aliases, *schema.aliases.values(), *(known.say for known in schema.background)):
            for name in filter(_is_telling, names):
                self._outsiders.add(words_of(name), True)

    def _add_known(self, name: str, spec: FieldSpec) -> None:
        for value in filter(_is_telling, spec.values if spec.kind in ("name", "category", "list") else ()):
            for phrase in (value, *self._schema.names.of(value)):
                self._known.add(words_of(phrase), Meaning(name, value, "value" if phrase == value else "alias"))
        for value, phrases in spec.wordings.items():
            given = (words_of(phrase) for phrase in phrases if parse_flag(phrase) is None)
            for words in dict.fromkeys(form for wording in given for form in _forms(wording, name, spec)):
                self._known.add(words, Meaning(name, value, "wording"))
        if spec.kind == "flag":
            self._known.add(_flag_phrase(name), Meaning(name, "yes", "wording"))

    def index(self, cells: Iterable[Record]) -> Lexicon[Meaning]:
        """The phrases that the table's own cells give."""
        own: Lexicon[Meaning] = Lexicon()
        for cell in cells:
            for words, meaning in self._phrases_of(cell):
                own.add(words, meaning)
        return own

    def _cell_phrases(self, cell: Record) -> Iterator[tuple[Words, Meaning]]:
        entity, name, value, _ = cell
        spec = self._schema.fields.get(name)
        if (spec and not spec.quoted) or name in self._row_names or value == entity or is_bare_number(value):
            return
        if (spec is None or spec.kind == "flag") and parse_flag(value) is not None:
            if spec is None:
                yield _flag_phrase(name), Meaning(name, "yes", "wording")
            return
        words = words_of(value)
        if value[0] in "-−" and cell_number(value) is not None:  # words leave out its sign
            return
        if len(words) > _MAX_WORDS:
            return
        yield words, Meaning(name, value, "value", cell)
        if len(words) > 1 and words[0] in ARTICLES:
            yield words[1:], Meaning(name, value, "part", cell)
        if len(words) > 2 and (spec is None or spec.kind == "list") and len(items := list_items(value)) > 1:
            for item in filter(_is_telling, items):
                yield words_of(item), Meaning(name, value, "part", cell)
        for alias in self._schema.names.of(value):
            if alias != value:
                yield words_of(alias), Meaning(name, value, "alias", cell)

    def find(self, passage: Passage, own: Lexicon[Meaning], naming: Naming | None) -> tuple[list[Place], set[int]]:
        """The phrases that win their places, which are then taken, and the words of known names from elsewhere."""
        winners, outsiders = [], set[int]()
        candidates = self._candidates(passage, own, naming)
        for place in sorted(candidates, key=attrgetter("rank")):
            first, last = place.first, place.last
            if passage.is_free(first, last) and not (outsiders and outsiders.intersection(range(first, last))):
                if place.is_outsider:
                    outsiders.update(range(first, last))
                else:
                    passage.skip(first, last)
                    winners.append(place)
        return sorted(winners, key=attrgetter("first")), outsiders

    def _candidates(self, passage: Passage, own: Lexicon[Meaning], naming: Naming | None) -> list[Place]:
        words = passage.words
        values: dict[tuple[int, int], Place] = {}
        for lexicon in (own, self._known):
            for first, last, meanings in lexicon.find(words):
                fitting = meanings if last - first > 1 else [m for m in meanings if _fits(passage, first, m)]
                if place := values.get((first, last)):
                    place.meanings = place.meanings + fitting
                elif fitting:
                    values[first, last] = Place(first, last, self._rank(passage, first, last, fitting[0]), fitting)
        plain = [Place(first, last, (first - last, _PLAIN)) for first, last, _ in self._plain.find(words)]
        found = [*values.values(), *plain]
        for first, last, _ in self._outsiders.find(words):
            if not (passage.has_capitals and passage.typed(first, last).islower() and words[first].isalpha()):
                found.append(Place(first, last, (first - last, _OUTSIDER), is_outsider=True))
        for actor in naming.find(passage, {at for p in plain for at in range(p.first, p.last)}) if naming else ():
            twin = None if self._schema.rows else values.get((actor.first, actor.last))  # a value in another row
            meanings = [meaning for meaning in twin.meanings if meaning.record] if twin else []
            found.append(Place(actor.first, actor.last, (actor.first - actor.last, _ROW), meanings, actor))
        return found

    def _rank(self, passage: Passage, first: int, last: int, meaning: Meaning) -> tuple[int, int]:
        """A name that stands as the table typed it comes before any longer phrase that runs into it."""
        cell = meaning.record
        if cell and cell.field in self._name_fields and not cell.entity and passage.typed(first, last) == cell.value:
            return first - last - len(passage.words), _OWN
        return first - last, _OWN if cell else _KNOWN


def _forms(wording: Words, header: str, spec: FieldSpec) -> list[Words]:
    """A wording that ends by naming its field does so in any form: "low priced" also gives "low prices".

    One that begins with a value needs no more: "high rating" is the value itself, beside its field's name.
    """
    if (
        len(wording) < 2
        or stem(wording[-1]) not in cue_stems(header, spec)
        or wording[:-1] in map(words_of, spec.values)
    ):
        return [wording]
    return [wording, *((*wording[:-1], word) for word in inflections(wording[-1]))]


def _flag_phrase(header: str) -> Words:
    """What a yes/no column says when it is yes: "wifi" for has_wifi, "pets" for pets_allowed."""
    words = tuple(word for word in header_words(header) if word.isalnum())
    words = words[1:] if len(words) > 1 and words[0] in _FLAG_PREFIXES else words
    return words[:-1] if len(words) > 1 and words[-1] in AVAILABLE else words


def _is_telling(value: str) -> bool:
    """Whether meeting these words in a text shows that the value is meant."""
    return not is_bare_number(value) and any(word not in FUNCTION_WORDS and word.isalnum() for word in words_of(value))


def _fits(passage: Passage, first: int, meaning: Meaning) -> bool:
    """A value such as "A" or "IN" counts only as it was typed, and a name without its article needs a capital."""
    if meaning.form == "wording":
        return True
    token, word = passage.tokens[first], passage.words[first]
    if word in FUNCTION_WORDS or (len(word) == 1 and word.isascii()):
        return (
            token.text == meaning.value.replace(".", "")
            and word.isalnum()
            and (not token.text.islower() or len(word) > 3)
        )
    is_bare_name = meaning.form == "part" and words_of(meaning.value)[1:] == (word,) and meaning.value.istitle()
    return not (is_bare_name and passage.has_capitals and token.text.islower())
