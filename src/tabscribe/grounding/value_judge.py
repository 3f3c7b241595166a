"""Judging a phrase that states a value: which cell it is about, and whether the text asserts or denies it."""

from tabscribe.grounding.cells import cue_stems, header_words, list_items
from tabscribe.grounding.english import AVAILABLE, CLAUSE_OPENERS, CURRENCIES, INTENSIFIERS, NEGATORS, stem
from tabscribe.grounding.parts import Parts
from tabscribe.grounding.passage import Passage, words_of
from tabscribe.grounding.phrases import Meaning, Place
from tabscribe.grounding.rows import cell_number
from tabscribe.grounding.scene import Scene
from tabscribe.grounding.schema import Schema
from tabscribe.table import Record
from tabscribe.values import parse_flag

_CUE_DISTANCES = (1, -1, 2, -2, -3, 3, -4)
_CUE_BARRIERS = frozenset({",", ".", "and", "but", "with"})
_NEGATION_REACH = 5


class ValueJudge:
    def __init__(self, schema: Schema) -> None:
        self._fields = schema.fields
        self._kinds = {name: spec.kind for name, spec in schema.fields.items()}

    def judge(self, scene: Scene, place: Place, parts: Parts) -> None:
        """Add the mention that a phrase makes of the rows in reach."""
        passage, meanings = scene.passage, place.meanings
        if len(meanings) > 1 and len({meaning.field for meaning in meanings}) > 1:
            meanings = self._cued(passage, place)
        denial = None if place.actor else self._denial(passage, place, meanings[0])
        cell = meanings[0].record
        if cell and passage.word(place.first - 1) in CURRENCIES and cell_number(cell.value) is not None:
            first = place.first - passage.is_free(place.first - 1, place.first)
            passage.add(first, place.last, cell, "contradicted", "value")  # "£25 kg": it has a unit of its own
        elif cell and not cell.entity and (other := self._introduced_as(scene, place)):
            passage.add(place.first, place.last, other, "contradicted", meanings[0].form)
        elif cell and not cell.entity and not denial and not (meanings[1:] and meanings[1].record):
            passage.add(place.first, place.last, cell, "supported", meanings[0].form)  # by far the commonest case
        else:
            self._compare(scene, place, meanings, denial, parts)

    def _compare(
        self, scene: Scene, place: Place, meanings: list[Meaning], denial: tuple[int, int] | None, parts: Parts
    ) -> None:
        passage, (first, last) = scene.passage, denial or (place.first, place.last)
        rows = [scene.rows.cells[row] for row in scene.rows_near(place.first)]
        cells = [(meaning, cell) for meaning in meanings if (cell := _cell(meaning, rows))]
        if agreeing := [pair for pair in cells if _agrees(*pair) != bool(denial)]:
            said = {mention.record for mention in passage.mentions[-8:]} if len(agreeing) > 1 else ()
            meaning, cell = min(agreeing, key=lambda pair: pair[1] in said)
            if not denial or parse_flag(meaning.value) is not None:  # "not cheap" is true, but states no value
                passage.add(first, last, cell, "supported", "wording" if denial else meaning.form)
        elif place.actor:
            return
        elif not denial and (whole := parts.holding(passage, first, last)):
            passage.add(first, last, whole, "supported", "part")
        elif conflicts := [pair for pair in cells if denial or self._kinds.get(pair[1].field) != "list"]:
            passage.add(first, last, conflicts[0][1], "contradicted", conflicts[0][0].form)
        else:  # a list does not rule out the items that it lacks
            reason = f"the table has no {'such ' if cells else ''}{meanings[0].field}"
            passage.add(first, last, None, "unsupported", meanings[0].form, reason)

    def _introduced_as(self, scene: Scene, place: Place) -> Record | None:
        """The other cell whose header leads up to a value, as in "a customer rating of £20-25"."""
        passage, end = scene.passage, place.first - 1
        if passage.word(end) not in ("of", "is", ":"):
            return None
        has_digits = any(word[0].isdecimal() for word in passage.words[place.first : place.last])
        if not has_digits and self._kinds.get(place.meanings[0].field) != "category":  # "the price range of Aromi"
            return None
        for name, cell in scene.rows.cells[""].items():
            header = header_words(name)
            # "The food is cheap" is no mistake, so a header of one word counts only among numbers.
            is_numeric = has_digits and any(map(str.isdecimal, cell.value))
            wanted = header[-1:] if is_numeric else header if len(header) > 1 else ()
            if wanted and tuple(passage.words[max(end - len(wanted), 0) : end]) == wanted:
                is_own = any(m.field == name or wanted[-1] in header_words(m.field) for m in place.meanings)
                return None if is_own else cell
        return None

    def _cued(self, passage: Passage, place: Place) -> list[Meaning]:
        """Of "high" as a price and "high" as a rating, the one whose field is named nearest."""
        for distance in _CUE_DISTANCES:
            index = place.last - 1 + distance if distance > 0 else place.first + distance
            between = passage.words[place.last : index] if distance > 0 else passage.words[max(index, 0) : place.first]
            word = stem(passage.word(index)) if _CUE_BARRIERS.isdisjoint(between) else ""
            if cued := [m for m in place.meanings if word in cue_stems(m.field, self._fields.get(m.field))]:
                return cued
        return place.meanings

    def _denial(self, passage: Passage, place: Place, meaning: Meaning) -> tuple[int, int] | None:
        """A phrase with the words that deny it: a few before or after a flag, or just before a category."""
        first, is_flag = place.first, meaning.record is None and parse_flag(meaning.value) is not None
        if is_flag and (end := _end_of_denial(passage, place.last)):
            return first, end
        before = passage.words[max(first - _NEGATION_REACH, 0) : first]
        if NEGATORS.isdisjoint(before) or passage.words[first] in NEGATORS:
            return None
        if not is_flag and self._kinds.get(meaning.field) not in ("category", "list"):
            return None
        for index, word in zip(range(first - 1, -1, -1), reversed(before), strict=False):
            if passage.taken[index] or not word.isalpha() or word in ("and", "only", "just", *CLAUSE_OPENERS):
                break
            if word in NEGATORS:
                return index, place.last
            if not is_flag and word not in INTENSIFIERS:
                break
        return None


def _end_of_denial(passage: Passage, end: int) -> int | None:
    """As in "pets are not allowed" and "wifi: no"."""
    start = end + (passage.word(end) in ("is", "are", "was", "were"))
    link, word = passage.word(start), passage.word(start + 1)
    is_denied = (link == "not" and word in AVAILABLE) or (link == ":" and parse_flag(word) is False)
    return start + 2 if is_denied and passage.is_free(end, start + 2) else None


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
