"""Judging the numbers that no pattern explains, by the header words, cues and units beside them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from tabscribe.grounding.amounts import Fit, fit
from tabscribe.grounding.cells import cue_stems, header_words, is_bare_number
from tabscribe.grounding.dates import cell_days
from tabscribe.grounding.english import COPULAS, CURRENCIES, FUNCTION_WORDS, UNITS, stem
from tabscribe.grounding.numerals import Numeral, find_numerals
from tabscribe.grounding.passage import Passage
from tabscribe.grounding.rows import cell_number
from tabscribe.grounding.scene import Scene
from tabscribe.grounding.schema import Schema
from tabscribe.table import DERIVED, Record, Table

_AFTER, _BEFORE = 2, 4  # how many words away a cue may stand
_CLAUSE_REACH = 8
_MAX_CELL = 2000
_MAX_AMOUNTS = 50
_SMALL = 20  # a number up to this equals some cell by chance too often
_EXTENTS = frozenset({"h", "min", "week", "month", "yr", "km", "mi"})
_AREAS = {"ft": "sqft", "m": "sqm"}


class Amount(NamedTuple):
    """A number in a cell."""

    cell: Record
    number: Decimal
    units: frozenset[str]
    cues: frozenset[str]
    is_whole: bool  # the cell holds nothing else but a unit


class Amounts:
    """A table's numbers. Those of fields that patterns speak for are left to the patterns."""

    def __init__(self, schema: Schema, table: Table, patterned: frozenset[str], cued: Mapping[str, str]) -> None:
        """`cued` maps the schema's cues to their fields, filled or not."""
        self._cued_fields = cued
        self._by_row: dict[str, list[Amount]] = defaultdict(list)
        self._by_field: dict[str, list[Amount]] = defaultdict(list)
        self._by_number: dict[Decimal, list[Amount]] = defaultdict(list)
        self._by_key: dict[tuple[str, object], list[Amount]] = defaultdict(list)
        self._totals: dict[str, Decimal] = defaultdict(Decimal)
        for cell in table.records:
            if cell.field in patterned or ((spec := schema.fields.get(cell.field)) and not spec.quoted):
                continue
            for number, units, is_whole in _numbers_in(cell.value):
                units = units or _header_units(cell.field)
                amount = Amount(cell, number, units, cue_stems(cell.field, spec), is_whole)
                self._by_row[cell.entity].append(amount)
                self._by_number[number].append(amount)
                for key in (number, *amount.cues):
                    self._by_key[cell.entity, key].append(amount)
                if is_whole:
                    self._by_field[cell.field].append(amount)
                    self._totals[cell.field] += number

    def of(self, row: str) -> list[Amount]:
        return self._by_row.get(row, [])

    def column(self, field: str) -> list[Amount]:
        return self._by_field.get(field, [])

    def judge(self, scene: Scene, numeral: Numeral) -> None:
        passage = scene.passage
        if scene.is_elsewhere(numeral.first):
            if not numeral.is_weak:
                scene.reject(numeral, None)
            return
        near = [amount for row in scene.rows_near(numeral.first) for amount in self._likely(row, passage, numeral)]
        units = _units_at(passage, numeral)
        cued, is_firm = _cued(passage, numeral, near, units)
        if numeral.is_weak and not (is_firm and _counts(passage, numeral, cued)):
            return
        fits = {amount: fit(passage, numeral, amount.number) for amount in near}
        equal = [amount for amount in near if fits[amount] == Fit.EXACT]
        if not cued and (absent := self._absent_field(passage, numeral, near)):
            scene.reject(numeral, None, reason=f"the table has no {absent}")
            return
        actors = scene.cast.reach(numeral.first) if scene.cast.actors else []
        far = self._far(numeral, near) if all(actor.rows for actor in actors) else []
        others = [] if is_firm else [*equal, *far, *(a for a in near if fits[a] and a.number > _SMALL)]
        for amount in (*sorted((a for a in cued if fits[a]), key=lambda a: -fits[a]), *others):
            if _units_agree(units, amount):
                scene.support(numeral, amount.cell, fits.get(amount, Fit.EXACT) == Fit.EXACT)
                return
        is_named = any(actor.first in passage.sentence_at[numeral.first] for actor in actors)
        if not is_named and (summary := self._summary(scene, numeral)):
            scene.support(numeral, summary, is_exact=False)
        else:
            wrong = next(iter(cued or [amount for amount in equal if amount.units]), None)
            scene.reject(numeral, wrong.cell if wrong and (is_named or not wrong.cell.entity) else None)

    def _likely(self, row: str, passage: Passage, numeral: Numeral) -> list[Amount]:
        """A row's amounts. Of a row with very many, the first few and those that are equal or cued."""
        amounts = self.of(row)
        if len(amounts) <= _MAX_AMOUNTS:
            return amounts
        keys = [numeral.value, *(stem(word) for word, _ in neighbours(passage, numeral))]
        return [*amounts[:_MAX_AMOUNTS], *(a for key in keys for a in self._by_key.get((row, key), ())[:_MAX_AMOUNTS])]

    def _absent_field(self, passage: Passage, numeral: Numeral, near: list[Amount]) -> str | None:
        """The field that a number's surest neighbour names, when its cell is empty: "£25" is not the weight."""
        word, is_firm = next(neighbours(passage, numeral), ("", False)) if self._cued_fields else ("", False)
        is_held = any(stem(word) in amount.cues or not amount.units.isdisjoint(UNITS.get(word, ())) for amount in near)
        return self._cued_fields.get(stem(word)) if is_firm and not is_held else None

    def _far(self, numeral: Numeral, near: list[Amount]) -> list[Amount]:
        """Another row's number may be meant only where the rows in reach have no such field."""
        fields = {amount.cell.field for amount in near}
        return [
            amount
            for amount in self._by_number.get(numeral.value, ())[:_MAX_AMOUNTS]
            if amount.cell.field not in fields
        ]

    def _summary(self, scene: Scene, numeral: Numeral) -> Record | None:
        """The total or the average of a column that the clause names, or the number of rows."""
        clause = scene.cast.clause_at[numeral.first]
        around = scene.passage.words[max(clause.start, numeral.first - _CLAUSE_REACH) : numeral.last + _AFTER]
        stems = set(map(stem, around))
        for field, column in islice(self._by_field.items(), _MAX_AMOUNTS):
            if len(column) > 1 and not stems.isdisjoint(column[0].cues):
                total = self._totals[field]
                name, number = ("average", total / len(column)) if "averag" in stems else ("total", total)
                if fit(scene.passage, numeral, number):
                    return Record("", f"{name} of {field}", f"{round(number, 2).normalize():f}", DERIVED)
        for kind, rows in scene.rows.of_kind.items():
            if rows[-1] and numeral.value == len(rows) - ("" in rows):
                name = scene.rows.name_cells(rows[-1])[0].field
                if stem(scene.passage.word(numeral.last)) in {stem(kind), *cue_stems(name, None)}:
                    return Record("", f"count of {name}", str(numeral.value), DERIVED)
        return None


def cued_fields(schema: Schema) -> dict[str, str]:
    """The stems that name a numeric field beyond doubt: its cues, and its header if that is one word."""
    found: dict[str, str] = {}
    for name, spec in schema.fields.items():
        if spec.kind == "number":
            header = cue_stems(spec.label or name, None)
            found |= dict.fromkeys(cue_stems(name, spec) - (header if len(header) > 1 else set()), spec.label or name)
    return found


def _units_agree(units: frozenset[str], amount: Amount) -> bool:
    """Two hours are not two kilograms, nor two of something that is counted, such as bathrooms."""
    if not units or amount.units:
        return not units or not units.isdisjoint(amount.units)
    return not (amount.is_whole and amount.number <= _SMALL and units <= _EXTENTS and amount.cell.field.endswith("s"))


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
    return frozenset().union(*(UNITS.get(word, ()) for word in header_words(header) if len(word) > 1 or word != header))


def _units_at(passage: Passage, numeral: Numeral) -> frozenset[str]:
    before = passage.word(numeral.first - 1)
    if passage.word(numeral.last) in ("sq", "square"):
        return frozenset(_AREAS.get(unit, unit) for unit in UNITS.get(passage.word(numeral.last + 1), ()))
    return UNITS.get(before if before in CURRENCIES else passage.word(numeral.last), frozenset())


def _cued(passage: Passage, numeral: Numeral, near: list[Amount], units: frozenset[str]) -> tuple[list[Amount], bool]:
    """The amounts whose field is named nearest to a number, and whether that leaves no doubt of what is meant."""
    whole = [amount for amount in near if amount.is_whole]
    for word, is_firm in neighbours(passage, numeral) if whole else ():
        is_after = word in passage.words[numeral.last : numeral.last + _AFTER]
        if cued := [a for a in whole if stem(word) in a.cues] or [a for a in whole if is_after and _shortens(word, a)]:
            if not is_after and word not in CURRENCIES:  # "costs 9" is not the "cost price"
                before = set(map(stem, passage.words[max(numeral.first - _BEFORE - 1, 0) : numeral.first]))
                headers = [cue_stems(amount.cell.field, None) for amount in cued]
                is_firm = is_firm and any(header <= before or stem(word) not in header for header in headers)
            return cued + [amount for amount in near if stem(word) in amount.cues and not amount.is_whole], is_firm
    return [amount for amount in whole if not units.isdisjoint(amount.units)], False


def _shortens(word: str, amount: Amount) -> bool:
    """As "beds" does "bedrooms"."""
    return len(stem(word)) > 2 and any(cue.startswith(stem(word)) for cue in amount.cues)


def neighbours(passage: Passage, numeral: Numeral) -> Iterator[tuple[str, bool]]:
    """The words that may say what a number is, likeliest first: "3 bedrooms", "3 large bedrooms", "price of 3"."""
    sentence, words = passage.sentence_at[numeral.first], passage.words
    if passage.word(numeral.first - 1) in CURRENCIES:
        yield words[numeral.first - 1], True
    has_noun = False
    for index in range(numeral.last, min(numeral.last + _AFTER, sentence.stop)):
        if not words[index].isalpha() or words[index] in FUNCTION_WORDS or passage.word(index + 1) == ":":
            break
        has_noun = True
        yield words[index], True
    is_firm = not has_noun
    for index in range(numeral.first - 1, max(numeral.first - _BEFORE, sentence.start) - 1, -1):
        word = words[index]
        counts_another = index > sentence.start and words[index - 1][0].isdigit() and words[index + 1] != ":"
        if word in (",", ";", "and") or word[0].isdigit() or counts_another:
            break
        if word.isalpha() and word not in FUNCTION_WORDS:
            yield word, is_firm
        is_firm = is_firm and (word in COPULAS or word in UNITS)


def _counts(passage: Passage, numeral: Numeral, cued: list[Amount]) -> bool:
    """Whether "a", "one", "no" or "third" is a number here. "A bedroom with a view" denies no second bedroom."""
    word, noun = passage.typed(numeral.first, numeral.last).lower(), passage.word(numeral.last)
    if word in ("a", "an", "first", "second"):
        return any(amount.number == numeral.value for amount in cued)
    return numeral.is_ordinal or stem(noun) in cued[0].cues or _shortens(noun, cued[0])
