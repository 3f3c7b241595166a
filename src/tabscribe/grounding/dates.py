"""Dates and weekdays in a passage, against the dates in a table's cells."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from tabscribe.grounding.english import WEEKDAYS
from tabscribe.grounding.passage import Passage
from tabscribe.grounding.scene import Scene
from tabscribe.table import Record
from tabscribe.values import MONTHS, parse_date

_MONTH_NUMBERS = {name[:size].lower(): n for n, name in enumerate(MONTHS, 1) for size in (3, 9)} | {"sept": 9}
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})\b"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?P<th>st|nd|rd|th)?\b(?![.,:]\d\d?\b)"
_YEAR = r"(?P<year>[12]\d{3})\b"
_FORMS = [
    re.compile(rf"\b{form}", re.IGNORECASE)
    for form in (
        rf"{_YEAR} ?(?P<mark>[-/.]) ?(?P<month>1[0-2]|0?[1-9]) ?(?P=mark) ?{_DAY}",
        rf"(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}",
        rf"{_DAY}(?: of |[ -]){_MONTH}(?:\.?(?: ?, |[ -]){_YEAR})?",
        rf"{_MONTH}\.? (?:the )?{_DAY}(?: ?,? {_YEAR})?",
        rf"{_MONTH}\.?(?: ?,| of)? {_YEAR}",
    )
]
_HAS_DATE = re.compile(r"\d{4}|[A-Za-z] \d|\d\D{0,5} [A-Za-z]")
_ALSO_WORDS = frozenset({"may", "march", "august"})
_WHEN = frozenset({"in", "of", "since", "until", "from"})
_DATE_WORDS = frozenset({*WEEKDAYS, *_MONTH_NUMBERS})
_DIGIT_DATE = re.compile(r"[-/.] ?\d\d? ?[-/.] ?\d")
_MAX_DAYS = 50
_MAX_CELL = 200  # the dates in a longer cell are found as parts of it


class Day(NamedTuple):
    """A date, of which any part may be left open."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None

    def wordings(self) -> set[Day]:
        """The ways to state this date, whole or in part."""
        year, month, day, weekday = self
        return {Day(year, month, day), Day(year, month), Day(None, month, day), Day(None, month), Day(weekday=weekday)}

    def shares(self, known: Day) -> int:
        return sum(part is not None and part == other for part, other in zip(self, known, strict=True))


@lru_cache(maxsize=4096)
def _cell_days(value: str) -> tuple[Day, ...]:
    if value.casefold() in WEEKDAYS:
        return (Day(weekday=WEEKDAYS.index(value.casefold())),)
    if day := parse_date(value):
        return (Day(day.year, day.month, day.day, day.weekday()),)
    return tuple(day for _, readings in _written_dates(value) for day in readings) if _HAS_DATE.search(value) else ()


def cell_days(value: str) -> tuple[Day, ...]:
    """The dates that a cell holds."""
    return _cell_days(value) if 5 < len(value) < _MAX_CELL else ()


def _written_dates(text: str) -> Iterator[tuple[re.Match[str], list[Day]]]:
    """Each date in a text, with both readings where day and month could be either way round."""
    taken = bytearray(len(text))
    for form in _FORMS:
        for match in form.finditer(text):
            if 1 in taken[match.start() : match.end()]:
                continue
            taken[match.start() : match.end()] = b"\1" * len(match[0])
            parts = match.groupdict()
            year, day = (int(part) if (part := parts.get(name)) else None for name in ("year", "day"))
            month = _MONTH_NUMBERS.get(parts["month"].lower()) or int(parts["month"])
            yield match, [Day(year, month, day), *([Day(year, day, month)] if form is _FORMS[1] else [])]


def _stated_days(passage: Passage) -> Iterator[tuple[int, int, list[Day]]]:
    """Written dates first, then the weekdays and months that stand alone."""
    words = passage.words
    if not _MONTH_NUMBERS.keys().isdisjoint(words) or _DIGIT_DATE.search(passage.text):
        for match, readings in _written_dates(passage.text):
            is_verb = match["month"] == "may" and passage.has_capitals
            if not is_verb:
                yield *passage.covering(*match.span()), readings
    for index, word in enumerate(() if _DATE_WORDS.isdisjoint(words) else words):
        if word in WEEKDAYS:
            yield index, index + 1, [Day(weekday=WEEKDAYS.index(word))]
        elif passage.typed_words[index] in MONTHS and (word not in _ALSO_WORDS or passage.word(index - 1) in _WHEN):
            yield index, index + 1, [Day(month=_MONTH_NUMBERS[word])]


class StatedDate(NamedTuple):
    first: int
    last: int
    readings: list[Day]


class Dates:
    """The dates in one table's cells."""

    def __init__(self, cells: Iterable[Record]) -> None:
        self._by_row: dict[str, list[tuple[Record, Day]]] = {}
        self._by_wording: dict[Day, dict[str, list[Record]]] = {}  # and then by row
        for cell in cells:
            for day in cell_days(cell.value):
                self._by_row.setdefault(cell.entity, []).append((cell, day))
                for wording in day.wordings():
                    self._by_wording.setdefault(wording, {}).setdefault(cell.entity, []).append(cell)

    def find(self, passage: Passage) -> list[StatedDate]:
        """Take the passage's dates. Where no cell holds a date, a year is left to be judged as a number."""
        found = []
        for first, last, readings in _stated_days(passage):
            if passage.is_free(first, last) and (readings[0].year is None or self._by_row):
                passage.skip(first, last)
                found.append(StatedDate(first, last, readings))
        return found

    def judge(self, scene: Scene, found: list[StatedDate]) -> None:
        """A date that fits no cell contradicts the nearest, unless the text gives that one rightly as well."""
        passage, wrong, right = scene.passage, [], set()
        for first, last, readings in found:
            context, rows = scene.contexts.get(first), scene.rows_near(first)
            is_later = context and context.onward and not context.fields
            if not is_later and (fitting := self._fitting(scene, readings, rows)):
                typed = passage.typed(first, last).casefold()
                whole = next((cell for cell in fitting if cell.value.casefold() == typed), None)
                passage.add(first, last, whole or fitting[0], "supported", "value" if whole else "date")
                right.update(fitting)
            else:
                wrong.append((first, last, readings[0], [] if scene.is_elsewhere(first) else rows))
        for first, last, stated, rows in wrong:
            part = "month" if stated.weekday is None else "weekday"
            days = [pair for row in rows for pair in self._by_row.get(row, ())[:_MAX_DAYS]]
            alike = [(cell, day) for cell, day in days if getattr(day, part) is not None and cell not in right]
            nearest, _ = max(alike, key=lambda pair: (stated.shares(pair[1]), not pair[1].year), default=(None, None))
            passage.add(first, last, nearest, "contradicted" if nearest else "unsupported", "date")

    def _fitting(self, scene: Scene, readings: list[Day], rows: list[str]) -> list[Record]:
        """The cells of the rows in reach that fit, or else another row's in a field that those lack."""
        holders = [self._by_wording.get(reading, {}) for reading in readings]
        near = [cell for by_row in holders for row in rows for cell in by_row.get(row, ())[:_MAX_DAYS]]
        far = (cells[0] for by_row in holders for cells in islice(by_row.values(), _MAX_DAYS))
        return near or [cell for cell in far if not any(cell.field in scene.rows.cells[row] for row in rows)]


def respell_date(value: str, example: str) -> str:
    """Spell a date as `example` spells another. What is no date, or has a time of day too, stays as it is."""
    day = parse_date(value)
    match = next((match for form in _FORMS[:4] if (match := form.fullmatch(example))), None)
    if day is None or ":" in value or match is None or not match["year"]:
        return value
    if match.re is _FORMS[1]:  # day and month in digits could be read the wrong way round
        return day.isoformat()
    pieces, end = [], 0
    for name in sorted(("year", "month", "day"), key=match.start):
        pieces += [example[end : match.start(name)], _spell_part(name, day, match)]
        end = match.end("th") if name == "day" and match["th"] else match.end(name)
    return "".join(pieces) + example[end:]


def _spell_part(name: str, day: date, example: re.Match[str]) -> str:
    model, number = example[name], getattr(day, name)
    if not model.isdigit():
        month = MONTHS[number - 1] if model.title() in MONTHS else MONTHS[number - 1][:3]
        return month.lower() if model.islower() else month
    if name == "day" and example["th"]:
        return f"{number}{'th' if 10 < number < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    return f"{number:02}" if example["month"].isdigit() or model.startswith("0") else str(number)
