"""Judging the numbers that a schema's patterns tie to fields."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from tabscribe.grounding.amounts import Fit, fit
from tabscribe.grounding.numerals import Numeral
from tabscribe.grounding.rows import Setting, cell_number
from tabscribe.grounding.rules import Match
from tabscribe.grounding.scene import Scene
from tabscribe.grounding.schema import Schema
from tabscribe.grounding.specs import STATED, Pattern
from tabscribe.table import DERIVED, Record

_EACH = frozenset({"each", "apiece"})
_SHARING = _EACH | {"combined", "combining", "combine"}
_FAR = 15  # a group's number that is off by more than this, and by more than itself, is about something else
_MAX_CLAUSE = 40


class Reading(NamedTuple):
    """One way to take a pattern's numbers: a cell for each."""

    cells: list[Record | None]
    fits: list[Fit]

    @property
    def agreed(self) -> int:
        return sum(map(bool, self.fits))


def judge_pattern(scene: Scene, schema: Schema, pattern: Pattern, match: Match) -> None:
    slots = [(name, at) for name, at in match.slots if name.removesuffix(" 2") not in schema.rows]
    numerals = [numeral for _, at in slots if (numeral := scene.numerals.get(at)) and not scene.passage.taken[at]]
    if len(numerals) < len(slots) or _is_mere_article(scene, numerals, match) or _are_apart(scene, numerals):
        return
    if not slots:
        scene.spend(range(match.first, match.last))
        return
    options = [name.split("|") for name, _ in slots]
    variants = [[names[min(n, len(names) - 1)] for names in options] for n in range(max(map(len, options)))]
    named = {name: scene.cast.at[at].rows for name, at in match.slots if name in schema.rows and at in scene.cast.at}
    if [STATED] in variants:
        variants = [names for names in variants if names != [STATED]] + _stated_before(scene, schema, numerals[0])
    if not variants:
        return
    earlier = _listed_before(scene, numerals[0]) if len(numerals) == 1 else None
    owners = _respective_rows(scene, numerals[0]) if earlier else []
    for place, listed in enumerate([[earlier], numerals] if earlier else [numerals]):
        _Judge(scene, schema, pattern, variants, named | (owners[place] if owners else {})).numbers(listed)
    # The pattern's own numbers, as in "3-point range", state nothing.
    scene.spend(at for at in range(match.first, match.last) if at in scene.numerals and not scene.numerals[at].is_weak)


def _is_mere_article(scene: Scene, numerals: list[Numeral], match: Match) -> bool:
    """ "A" and "one" count something only alone and before its name, as in "a block"."""
    for numeral in numerals:
        if numeral.is_weak and not numeral.is_ordinal:
            is_article = scene.passage.words[numeral.first] != "one" and numeral.last - numeral.first == 1
            if (is_article and len(numerals) > 1) or (len(numerals) == 1 and numeral.last == match.last):
                return True
    return False


def _are_apart(scene: Scene, numerals: list[Numeral]) -> bool:
    """Two numbers side by side are a pair only with a dash between: "10 three-pointers" is not 10-3."""
    tokens, text = scene.passage.tokens, scene.passage.text
    gaps = (text[tokens[a.last - 1].end : tokens[b.first].start] for a, b in pairwise(numerals) if a.last == b.first)
    return any(gap.isspace() for gap in gaps)


def _listed_before(scene: Scene, numeral: Numeral) -> Numeral | None:
    """The 20 of "A and B had 20 and 15 points"."""
    earlier = scene.numerals.get(numeral.first - 2)
    if earlier is None or scene.passage.taken[earlier.first] or scene.passage.words[earlier.last] != "and":
        return None
    return earlier if any(actor.joins for actor in scene.cast.reach(earlier.first)) else None


def _respective_rows(scene: Scene, numeral: Numeral) -> list[dict[str, list[str]]]:
    """Whose the two numbers are in "A and B had 20 and 15 points, respectively"."""
    subjects = [actor for actor in scene.cast.reach(numeral.first) if actor.is_subject]
    is_ordered = len(subjects) == 2 and "respectively" in scene.passage.words[numeral.last : numeral.last + 5]
    return [{actor.kind: actor.rows} for actor in reversed(subjects)] if is_ordered else []


def _stated_before(scene: Scene, schema: Schema, numeral: Numeral) -> list[list[str]]:
    """The field of the sentence's last number, which the 23 of "27 assists to their 23" takes over."""
    start = max(scene.passage.sentence_at[numeral.first].start, numeral.first - _MAX_CLAUSE)
    fields = (scene.stated.get(at) for at in range(numeral.first - 1, start - 1, -1))
    return next(([[field]] for field in fields if field and field in schema.fields), [])


class _Judge:
    def __init__(
        self, scene: Scene, schema: Schema, pattern: Pattern, variants: list[list[str]], named: Mapping[str, list[str]]
    ) -> None:
        self._scene, self._pattern, self._named, self._fields = scene, pattern, named, schema.fields
        self._variants = [(schema.fields[names[0].removeprefix("other.")].row, names) for names in variants]

    def numbers(self, numerals: list[Numeral]) -> None:
        scene = self._scene
        readings = []
        for reading in self._readings(numerals):
            readings.append(reading)
            if min(reading.fits) == Fit.EXACT:
                break
        best = self._best(readings, numerals)
        is_shared = not _SHARING.isdisjoint(self._clause_words(numerals[0]))
        shared = self._shared(numerals, best) if is_shared else None
        best = shared or best
        is_sure = bool(shared) or (not is_shared and self._is_sure(numerals, best))
        kind, names = next(iter(self._likely_variants(numerals[0].first)), self._variants[0])
        for numeral, cell, fitting, name in zip(numerals, best.cells, best.fits, names, strict=True):
            if cell and fitting:
                scene.support(numeral, cell, fitting == Fit.EXACT)
            else:
                scene.reject(numeral, cell if is_sure else None, (kind, name))

    def _best(self, readings: list[Reading], numerals: Sequence[Numeral]) -> Reading:
        """The reading that agrees most. Of those that agree equally, the likeliest row's, or the nearest score."""

        def merit(reading: Reading) -> tuple[int, int, bool, Decimal]:
            pairs = zip(reading.cells, numerals, strict=True)
            gap = sum((abs((cell_number(c.value) or 0) - n.value) for c, n in pairs if c), Decimal())
            return reading.agreed, sum(reading.fits), all(reading.cells), -gap * self._pattern.either_order

        return max(readings, key=merit, default=Reading([None] * len(numerals), [Fit.NONE] * len(numerals)))

    def _readings(self, numerals: list[Numeral]) -> Iterator[Reading]:
        scene, position = self._scene, numerals[0].first
        context = None if self._pattern.fixed else scene.contexts.get(position)
        nearby = [] if self._pattern.fixed or context else scene.nearby_contexts(position)
        for kind, names in self._likely_variants(position):
            field = names[0].removeprefix("other.")
            meant = [other.fields for other in ([context] if context else nearby) if field in other.fields]
            for row in self._rows(position, kind):
                for fields in meant:
                    yield self._read(numerals, row, names, Setting(fields=fields))
                usual = self._read(numerals, row, names, Setting())
                # A whole score that is right is no accident, whatever clause it stands in.
                if not context or (self._pattern.either_order and usual.agreed == len(numerals) > 1):
                    yield usual

    def _likely_variants(self, position: int) -> list[tuple[str, list[str]]]:
        """Of fields for several kinds of row, those of the kinds in reach, in the order of the actors."""
        if len({kind for kind, _ in self._variants}) == 1:
            return self._variants
        actors = self._scene.cast.reach(position)
        if actors and not actors[0].rows and actors[0].form != "pronoun":
            return []
        start = self._scene.passage.sentence_at[position].start
        is_open = not any(actor.is_subject and start <= actor.first < position for actor in actors)
        order = [actor.kind for actor in actors] + [kind for kind, _ in self._variants if is_open or not kind]
        return sorted((v for v in self._variants if v[0] in order), key=lambda variant: order.index(variant[0]))

    def _rows(self, position: int, kind: str) -> list[str]:
        if not kind:
            return [row for row in self._scene.rows.cells if not row] + self._scene.cast.rows(position, kind)
        rows = self._named.get(kind) or self._scene.cast.rows(position, kind)
        other = self._scene.rows.other(rows[0]) if rows and self._pattern.either_order else None
        return rows if other is None or other in rows else [*rows, other]

    def _read(self, numerals: list[Numeral], row: str, names: list[str], setting: Setting) -> Reading:
        cells = [self._scene.rows.cell(row, name, setting) for name in names]
        numbers = [cell_number(cell.value) if cell else None for cell in cells]
        return Reading(cells, [fit(self._scene.passage, *pair) for pair in zip(numerals, numbers, strict=True)])

    def _clause_words(self, numeral: Numeral) -> list[str]:
        clause = self._scene.cast.clause_at[numeral.first]
        return self._scene.passage.words[
            max(clause.start, numeral.first - _MAX_CLAUSE) : min(clause.stop, numeral.last + 4)
        ]

    def _shared(self, numerals: list[Numeral], reading: Reading) -> Reading | None:
        """What "A and B combined for 40" or "A and B each had 20" says of all who are listed."""
        scene, names = self._scene, [cell.field for cell in reading.cells if cell]
        if len(names) < len(numerals):
            return None
        actors = scene.cast.reach(numerals[0].first, self._fields[names[0]].row)
        rows = [actor.rows[0] for actor in reversed(actors) if actor.is_subject and actor.rows]
        readings = [self._read(numerals, row, names, Setting()) for row in dict.fromkeys(rows)]
        if len(readings) < 2 or not all(all(reading.cells) for reading in readings):
            return None
        is_each = not _EACH.isdisjoint(self._clause_words(numerals[0]))
        if is_each and scene.passage.word(numerals[0].first - 1) != "combined":
            return min(readings, key=lambda reading: reading.agreed)
        totals = [sum((scene.rows.number(row, name) or Decimal() for row in rows), Decimal()) for name in names]
        cells = [Record(" + ".join(rows), name, str(total), DERIVED) for name, total in zip(names, totals, strict=True)]
        return Reading([*cells], [fit(scene.passage, *pair) for pair in zip(numerals, totals, strict=True)])

    def _is_sure(self, numerals: list[Numeral], reading: Reading) -> bool:
        """A number contradicts a cell only in a sentence that says whose it is, and only if it could be that cell."""
        pairs = [(n.value, cell_number(c.value) or 0) for n, c in zip(numerals, reading.cells, strict=True) if c]
        is_far = all(abs(said - held) > max(_FAR, min(said, held)) for said, held in pairs)
        if reading.agreed or not (reading.cells[0] and reading.cells[0].entity):
            return True
        if is_far and not self._named and reading.cells[0].entity in self._scene.rows.members:
            return False
        sentence = self._scene.passage.sentence_at[numerals[0].first]
        return any(actor.first in sentence for actor in self._scene.cast.reach(numerals[0].first))
