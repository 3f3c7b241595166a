"""Judging the numbers that no pattern explains, by the header words, cues and units beside them."""

from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from tabscribe.grounding.amounts import Fit, fit
from tabscribe.grounding.cells import cue_stems, header_words, is_bare_number
from tabscribe.grounding.dates import cell_days
from tabscribe.grounding.english import COPULAS, FUNCTION_WORDS, UNITS, stem
from tabscribe.grounding.numerals import Numeral, find_numerals
from tabscribe.grounding.passage import Passage
from tabscribe.grounding.rows import cell_number
from tabscribe.grounding.scene import Scene
from tabscribe.grounding.schema import Schema
from tabscribe.table import Record, Table

_AFTER, _BEFORE = 2, 4  # how many words away a cue may stand
_MAX_CELL = 2000


class Amount(NamedTuple):
    """A number in a cell."""

    cell: Record
    number: Decimal
    units: frozenset[str]
    cues: frozenset[str]
    is_whole: bool  # the cell holds nothing else but a unit


class Amounts:
    """A table's numbers. Those of fields that patterns speak for are left to the patterns."""

    def __init__(self, schema: Schema, table: Table, patterned: frozenset[str]) -> None:
        self._by_row: dict[str, list[Amount]] = {}
        self._by_number: dict[Decimal, list[Amount]] = {}
        for cell in table.records:
            spec = schema.fields.get(cell.field)
            if cell.field in patterned or (spec and not spec.quoted):
                continue
            for number, units, is_whole in _numbers_in(cell.value):
                units = units or _header_units(cell.field)
                amount = Amount(cell, number, units, cue_stems(cell.field, spec), is_whole)
                self._by_row.setdefault(cell.entity, []).append(amount)
                self._by_number.setdefault(number, []).append(amount)

    def judge(self, scene: Scene, numeral: Numeral) -> None:
        if scene.is_elsewhere(numeral.first):
            if not numeral.is_weak:
                scene.reject(numeral, None)
            return
        near = [amount for row in scene.rows_near(numeral.first) for amount in self._by_row.get(row, ())]
        units = _units_at(scene.passage, numeral)
        cued, is_firm = _cued(scene.passage, numeral, near, units)
        if numeral.is_weak and not (is_firm and _counts(scene.passage, numeral, cued)):
            return
        fits = {amount: fit(scene.passage, numeral, amount.number) for amount in near}
        others = [] if is_firm else [amount for amount in near if fits[amount] == Fit.EXACT] + self._far(numeral, near)
        for amount in (*sorted((a for a in cued if fits[a]), key=lambda a: -fits[a]), *others):
            if not (units and amount.units and units.isdisjoint(amount.units)):
                scene.support(numeral, amount.cell, fits.get(amount, Fit.EXACT) == Fit.EXACT)
                return
        wrong = cued or [amount for amount in near if fits[amount] == Fit.EXACT]
        scene.reject(numeral, wrong[0].cell if wrong else None)

    def _far(self, numeral: Numeral, near: list[Amount]) -> list[Amount]:
        """Another row's number may be meant only where the rows in reach have no such field."""
        fields = {amount.cell.field for amount in near}
        return [amount for amount in self._by_number.get(numeral.value, ())[:50] if amount.cell.field not in fields]


def _numbers_in(value: str) -> tuple[tuple[Decimal, frozenset[str], bool], ...]:
    if is_bare_number(value):
        return ((Decimal(value.replace(",", "").replace("−", "-")), frozenset(), True),)
    return _numbers_in_phrase(value) if len(value) < _MAX_CELL else _numbers_in_phrase.__wrapped__(value)


@lru_cache(maxsize=2048)
def _numbers_in_phrase(value: str) -> tuple[tuple[Decimal, frozenset[str], bool], ...]:
    passage = Passage(value)
    numerals = [numeral for numeral in find_numerals(passage) if not numeral.is_weak]
    if (number := cell_number(value)) is not None:
        return ((number, _units_at(passage, numerals[0]) if numerals else frozenset(), True),)
    if days := cell_days(value):  # the 3 of "3 May 1950" supports no count of anything
        years = {day.year for day in days}
        numerals = [numeral for numeral in numerals if numeral.value in years or numeral.value > 31]
    return tuple((numeral.value, _units_at(passage, numeral), False) for numeral in numerals)


@lru_cache(maxsize=4096)
def _header_units(header: str) -> frozenset[str]:
    return frozenset().union(*(UNITS.get(word, ()) for word in header_words(header)[1:]))


def _units_at(passage: Passage, numeral: Numeral) -> frozenset[str]:
    before = passage.word(numeral.first - 1)
    return UNITS.get(before if before in ("$", "£", "€", "¥") else passage.word(numeral.last), frozenset())


def _cued(passage: Passage, numeral: Numeral, near: list[Amount], units: frozenset[str]) -> tuple[list[Amount], bool]:
    """The amounts whose field is named nearest to a number, and whether that leaves no doubt of what is meant."""
    for word, is_firm in neighbours(passage, numeral):
        if cued := [amount for amount in near if stem(word) in amount.cues and amount.is_whole]:
            if word not in passage.words[numeral.last : numeral.last + _AFTER]:  # "costs 9" is not the "cost price"
                before = set(map(stem, passage.words[max(numeral.first - _BEFORE - 1, 0) : numeral.first]))
                is_firm = is_firm and any(cue_stems(amount.cell.field, None) <= before for amount in cued)
            return cued + [a for a in near if stem(word) in a.cues and not a.is_whole], is_firm
    return [amount for amount in near if amount.is_whole and not units.isdisjoint(amount.units)], False


def neighbours(passage: Passage, numeral: Numeral) -> Iterator[tuple[str, bool]]:
    """The words that may say what a number is, likeliest first: "3 bedrooms", "price of 3", "3 large bedrooms"."""
    after = []
    for index in range(numeral.last, numeral.last + _AFTER):
        word = passage.word(index)
        if not word.isalpha() or word in FUNCTION_WORDS:
            break
        after.append(word)
    before, is_firm = [], True
    for index in range(numeral.first - 1, numeral.first - 1 - _BEFORE, -1):
        word = passage.word(index)
        if word in (",", ".", ";", "and", "") or word[0].isdigit() or passage.word(index - 1)[:1].isdigit():
            break
        if word.isalpha() and word not in FUNCTION_WORDS:
            before.append((word, is_firm and not after))
        is_firm = is_firm and (word in COPULAS or word in UNITS)
    yield from ((word, True) for word in after)
    yield from before


def _counts(passage: Passage, numeral: Numeral, cued: list[Amount]) -> bool:
    """Whether "a", "one", "no" or "third" is a number here. "A price of 9" and "a bedroom with a view" count nothing."""
    word = passage.words[numeral.first]
    if word in ("a", "an") and numeral.last - numeral.first == 1 or numeral.is_ordinal:
        return any(amount.number == numeral.value for amount in cued) or (
            numeral.is_ordinal and word not in ("first", "second")
        )
    return stem(passage.word(numeral.last)) in cued[0].cues
