"""The ways a text names a row: in full, by surname, with initials, by an alias, or by a phrase such as "the hosts"."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from tabscribe.grounding.cast import Actor
from tabscribe.grounding.english import (
    ARTICLES,
    FUNCTION_WORDS,
    NAME_PARTICLES,
    NAME_SUFFIXES,
    PERSONAL_PRONOUNS,
    TITLES,
)
from tabscribe.grounding.lexicon import Lexicon
from tabscribe.grounding.names import opens_sentence
from tabscribe.grounding.passage import Form, Passage, Words, words_of
from tabscribe.grounding.rows import Rows
from tabscribe.grounding.scene import Scene
from tabscribe.grounding.schema import Schema
from tabscribe.grounding.specs import RowSpec

_MAX_NAME_WORDS = 7
_FULL, _SHORT, _FIRST_NAME, _PHRASE = range(4)


class Name(NamedTuple):
    strength: int  # one row's surname comes before another's first name
    row: str
    form: Form


class Naming:
    """The names of one table's rows."""

    def __init__(self, schema: Schema, rows: Rows) -> None:
        self._schema, self._rows = schema, rows
        self._names: Lexicon[Name] = Lexicon()
        self._pronouns: dict[str, str] = {}
        for entity in filter(None, rows.cells):
            spec = schema.rows.get(rows.kind[entity])
            self._pronouns |= dict.fromkeys(spec.pronouns if spec else PERSONAL_PRONOUNS, rows.kind[entity])
            for words, name in self._names_of(entity, spec or RowSpec()):
                self._names.add(words, name)
        for reference in schema.references:
            for entity in rows.meeting(rows.of_kind.get(reference.row, []), reference.when):
                for phrase in reference.say:
                    self._names.add(words_of(phrase), Name(_PHRASE, entity, "alias"))

    def _names_of(self, entity: str, spec: RowSpec) -> Iterator[tuple[Words, Name]]:
        words, row = words_of(entity), self._rows.cells[entity]
        yield words, Name(_FULL, entity, "value")
        for name in spec.names:
            if name in row:
                yield words_of(row[name].value), Name(_SHORT, entity, "part")
        for alias in self._schema.names.of(entity):
            yield words_of(alias), Name(_SHORT, entity, "alias")
        if "(" in words[1:]:  # "Jo Lee (footballer)"
            words = words[: words.index("(", 1)]
            yield words, Name(_FULL, entity, "part")
        if len(words) > 1 and words[0] in ARTICLES:
            yield words[1:], Name(_FULL, entity, "part")
        elif len(spec.names) < 2 and 1 < len(words) < _MAX_NAME_WORDS:
            yield from _personal_names(entity)

    def find(self, passage: Passage, plain: set[int]) -> list[Actor]:
        """The places where a row may be named, each with the rows that have the best right to it."""
        found = []
        for first, last, names in self._names.find(passage.words):
            strength = min(name.strength for name in names)
            is_cased = not passage.has_capitals or passage.is_capitalised(last - 1) or passage.is_capitalised(first)
            if strength in (_FULL, _PHRASE) and (last - first > 1 or is_cased or names[0].row.islower()):
                found.append(self._actor(passage, first, last, [name for name in names if name.strength == strength]))
            elif (is_cased or passage.words[first][0].isdigit()) and first not in plain:
                short = self._short_name(passage, first, last, names, plain)
                found += [self._actor(passage, short[0], last, short[1])] if short else []
        return found

    def _short_name(
        self, passage: Passage, first: int, last: int, names: list[Name], plain: set[int]
    ) -> tuple[int, list[Name]] | None:
        """A short name beside another capitalised word is part of some other name, or has a nickname before it."""

        def is_name_word(index: int) -> bool:
            word = passage.word(index)
            is_beside = word.isalpha() and passage.sentence_at[index] == passage.sentence_at[first]
            return is_beside and passage.is_capitalised(index) and index not in plain and word not in FUNCTION_WORDS

        strength = min(name.strength for name in names)
        best = [name for name in names if name.strength == strength]
        if last - first == 1 and passage.words[first] in FUNCTION_WORDS:
            return None
        if self._schema.rows.get(self._rows.kind[best[0].row], RowSpec()).names[1:] or passage.is_shouted:
            return first, best
        if strength == _FIRST_NAME:
            after = last + (passage.word(last) in NAME_PARTICLES - {"of", "&"})
            return None if is_name_word(after) or is_name_word(first - 1) else (first, best)
        before = first - 1 - (passage.word(first - 1) in NAME_PARTICLES)
        if not is_name_word(before) or self._is_title(passage, before):
            return first, best
        alike = [name._replace(form="alias") for name in best if _is_nickname(passage.words[before], name.row)]
        return (before, alike) if alike else None

    def _is_title(self, passage: Passage, index: int) -> bool:
        """Whether a capitalised word before a surname is something other than a first name."""
        word = passage.words[index]
        if names := [name for _, _, found in self._names.find([word]) for name in found]:
            return all(name.strength == _SHORT for name in names)
        is_modifier = word.endswith(("ly", "ing", "ed")) and opens_sentence(passage, index)
        return is_modifier or word in TITLES or word in self._values

    @cached_property
    def _values(self) -> set[str]:
        """The words that could describe a row, as a job or a position does."""
        cells = (cell for row in self._rows.cells.values() for cell in row.values() if cell.value not in cell.entity)
        return {word for cell in cells for word in words_of(cell.value)} | set(self._schema.unwritten)

    def _actor(self, passage: Passage, first: int, last: int, names: list[Name]) -> Actor:
        suffix = last + (passage.word(last) == ",")
        if passage.word(suffix) in NAME_SUFFIXES:
            has_stop = passage.word(suffix + 1) == "." and passage.sentence_at[suffix].stop > suffix + 2
            last = suffix + 1 + has_stop
        kind = self._rows.kind[names[0].row]
        rows = list(dict.fromkeys(name.row for name in names if self._rows.kind[name.row] == kind))
        return Actor(first, last, rows, kind, names[0].form)

    def pronouns(self, passage: Passage) -> Iterator[Actor]:
        for index, word in enumerate(passage.words):
            if word in self._pronouns and not passage.taken[index]:
                yield Actor(index, index + 1, [], self._pronouns[word], "pronoun")
            elif word in ("former", "latter") and _stands_for_a_name(passage, index):
                yield Actor(index - 1, index + 1, [], "", "alias")

    def add_mentions(self, scene: Scene) -> None:
        """This comes last, when numbers have settled whom the pronouns and the shared surnames mean."""
        passage = scene.passage
        covered = {at for mention in passage.mentions for at in range(*passage.covering(mention.start, mention.end))}
        for actor in scene.cast.actors:
            if actor.rows and actor.first not in covered:
                cells, words = self._rows.name_cells(actor.rows[0]), tuple(passage.words[actor.first : actor.last])
                whole = next((cell for cell in cells if words_of(cell.value) == words), None)
                form = "value" if whole else "part" if actor.form == "value" else actor.form
                passage.add(actor.first, actor.last, whole or cells[0], "supported", form)


@lru_cache(maxsize=4096)
def _personal_names(entity: str) -> list[tuple[Words, Name]]:
    """For "J.R. van Dyke Jr.": "van Dyke", "Dyke", "JR van Dyke", "J. van Dyke" and so on, and the first name."""
    parts = entity.partition(" (")[0].replace(",", " , ").split()
    while len(parts) > 2 and (parts[-1] == "," or NAME_SUFFIXES.intersection(words_of(parts[-1]))):
        parts = parts[:-1]
    if parts[1:2] == [","] and parts[2:]:  # "Smith, Jo"
        parts = [*parts[2:], parts[0]]
    given, surname = words_of(parts[0]), words_of(" ".join(parts[1:]))
    letters = "".join(word for word in given if word.isalpha())
    if not letters or not surname:
        return []
    starts = {given, (letters,), (letters[0], "."), *([] if letters[0] in "ai" else [(letters[0],)])}
    ends = {surname, words_of(parts[-1])}
    names = [((*start, *end), Name(_FULL, entity, "alias")) for start in starts for end in ends]
    names += [(end, Name(_SHORT, entity, "part")) for end in ends]
    return [*names, (given, Name(_FIRST_NAME, entity, "part"))] if len(letters) > 2 else names


def _stands_for_a_name(passage: Passage, index: int) -> bool:
    """ "The former added" does, and "the former champion" does not."""
    after = passage.word(index + 1)
    has_no_noun = after.endswith(("ed", "ing", "ly")) or after in FUNCTION_WORDS
    return has_no_noun and passage.word(index - 1) == "the" and passage.is_free(index - 1, index + 1)


def _is_nickname(word: str, entity: str) -> bool:
    """Whether "Lou" or "Wes" could stand for the first name of `entity`: they begin alike."""
    return word[:2] == words_of(entity)[0][:2]
