"""E2E's slot error rate (Dušek, Howcroft and Rieser 2019): slots that a text adds, leaves out or gets wrong."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tabscribe.errors import DataError
from tabscribe.metrics.slot_wordings import WORDINGS
from tabscribe.table import Example, Table


class SlotErrors(NamedTuple):
    """The names of the slots at fault in one text."""

    added: tuple[str, ...]
    missing: tuple[str, ...]
    wrong: tuple[str, ...]

    @property
    def total(self) -> int:
        return len(self.added) + len(self.missing) + len(self.wrong)


class _Meaning(NamedTuple):
    slot: str
    values: tuple[str, ...]  # those that say the same


_KNOWN = tuple(_Meaning(slot, values) for slot in WORDINGS for values in WORDINGS[slot])
_MEANINGS = {(meaning.slot, value.lower()): meaning for meaning in _KNOWN for value in meaning.values}
_NEVER_VERBATIM = frozenset({"priceRange", "customer rating", "familyFriendly"})  # "high" and "no" alone state nothing


def slot_errors(table: Table, text: str) -> SlotErrors:
    """Compare the values that a text states with those of an E2E table. A new value is looked for verbatim."""
    if strangers := [field for field in table.fields if field not in WORDINGS]:
        raise DataError(f"The slot error rate knows E2E's slots ({', '.join(WORDINGS)}), but not {strangers[0]!r}.")
    given = [_MEANINGS.get((cell.field, cell.value.lower()), _Meaning(cell.field, (cell.value,))) for cell in table]
    stated = _stated(text.lower().replace("’", "'"), given)
    added = [meaning.slot for meaning in stated if meaning not in given]
    missing, wrong = [], []
    for meaning in given:
        if meaning not in stated and meaning.slot in added:
            added.remove(meaning.slot)
            wrong.append(meaning.slot)
        elif meaning not in stated:
            missing.append(meaning.slot)
    return SlotErrors(tuple(added), tuple(missing), tuple(wrong))


def _stated(text: str, given: Sequence[_Meaning]) -> list[_Meaning]:
    """A hit inside a longer one does not count. Of hits with the same span, the table's own value does."""
    hits = sorted(_hits(text, given), key=lambda hit: (hit[0], -hit[1]))
    stated, covered = [], 0
    for _, end, meaning in hits:
        if end > covered:
            stated.append(meaning)
            covered = end
    return list(dict.fromkeys(stated))


def _hits(text: str, given: Sequence[_Meaning]) -> Iterator[tuple[int, int, _Meaning]]:
    for meaning in dict.fromkeys([*given, *_KNOWN]):
        for pattern in _patterns(meaning):
            for match in pattern.finditer(text):
                yield match.start(), match.end(), meaning


@lru_cache(maxsize=1024)
def _patterns(meaning: _Meaning) -> list[re.Pattern[str]]:
    wordings = WORDINGS[meaning.slot].get(meaning.values, ())
    if not wordings or meaning.slot not in _NEVER_VERBATIM:
        wordings += tuple(" ".join(map(re.escape, value.lower().split())) for value in meaning.values)
    spaced = (wording.replace(" ?", r"[\s-]*").replace(" ", r"[\s-]+") for wording in wordings)
    return [re.compile(rf"(?<!\w)(?:{wording})(?!\w)") for wording in spaced]


class SlotErrorRate:
    signature = "patterns:tabscribe|errors:added+missing+wrong"

    def __init__(self, examples: Sequence[Example]) -> None:
        self._tables = [example.table for example in examples]

    def statistics(self, texts: Sequence[str]) -> list[list[float]]:
        return [[len(table), slot_errors(table, text).total] for table, text in zip(self._tables, texts, strict=True)]

    def scores(self, totals: Sequence[float]) -> dict[str, float]:
        return {"slot_error": 100 * totals[1] / totals[0]}
