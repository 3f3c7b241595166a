"""Conditions of use for words, learned from the example texts: what keeps a domain with no schema file safe.

If every "won" stands with the higher score and every "frost" with a low below zero, and chance cannot explain that,
the word may be written only where the same holds.
"""

import itertools
import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tabscribe.grounding.cells import header_words
from tabscribe.grounding.schema import Schema
from tabscribe.models.grounded_codec import JOINER
from tabscribe.models.report import Guard
from tabscribe.models.report_codec import CUE, Brief, Entry
from tabscribe.models.vocabulary import END, Vocabulary

_NEARLY_ALWAYS = 0.95  # of a word's sentences have a trait that it needs; the aligner errs now and then
_SELDOM = 0.25  # a word avoids a trait that it has at most this often, beside other words
_RARE = 0.15  # of sentences, at least, must break a condition for it to be one
_SURPRISE = math.log(1e4)  # a word keeps to a condition by accident less than once in this many


def learn_guards(
    briefs: Sequence[Brief], sentences: Sequence[Sequence[str]], columns: Mapping[str, Sequence[float]]
) -> dict[str, Guard]:
    """For each word of more than one sentence. `columns` has each field's values, stated or not, in order."""
    pairs = [{pair for entry in brief for pair in _traits(entry)} for brief in briefs]
    traits = sorted({pair for held in pairs for pair in held})
    has = _incidence(pairs, traits)  # (sentences, traits)
    can_have = _incidence([{subject for subject, _ in held} for held in pairs], [subject for subject, _ in traits])
    words = sorted(word for word, n in Counter(word for own in sentences for word in set(own)).items() if n > 1)
    uses = _incidence(sentences, words).T  # (words, sentences)
    names = [" ".join(pair) for pair in traits]
    hits, n = uses @ has, uses.sum(axis=1, keepdims=True)
    is_needed = (hits >= _NEARLY_ALWAYS * n) & _is_no_accident(n - hits, n, 1 - has.mean(axis=0))
    chances, shares = uses @ can_have, has.sum(axis=0) / can_have.sum(axis=0)
    is_avoided = (hits <= _SELDOM * shares * chances) & _is_no_accident(hits, chances, shares)
    is_avoided[:, [subject == "says" for subject, _ in traits]] = False  # fields that seldom meet still may
    return {
        word: _guard(
            list(itertools.compress(names, is_needed[index])),
            list(itertools.compress(names, is_avoided[index])),
            _ranges(list(itertools.compress(briefs, uses[index])), columns),
        )
        for index, word in enumerate(words)
    }


def _guard(needs: list[str], avoids: list[str], ranges: dict[str, list[float | None]]) -> Guard:
    """A word that needs the top rank comes with high numbers only for that reason: "wettest" suits a dry day too."""
    ends = (need.rpartition(" is ") for need in needs)
    ranked = {cell for cell, _, rank in ends if rank in ("table top", "table bottom")}

    def is_own(trait: str) -> bool:
        cell, _, fact = trait.rpartition(" is ")
        return not (cell in ranked and " size " in fact)

    own_ranges = {cell: bounds for cell, bounds in ranges.items() if cell not in ranked}
    return Guard(list(filter(is_own, needs)), list(filter(is_own, avoids)), own_ranges)


def _incidence[T](rows: Sequence[Collection[T]], columns: Sequence[T]) -> NDArray[np.float32]:
    """1 where a row holds a column's item."""
    places = defaultdict(list)
    for place, item in enumerate(columns):
        places[item].append(place)
    matrix = np.zeros((len(rows), len(columns)), dtype=np.float32)
    for ones, items in zip(matrix, rows, strict=True):
        ones[[place for item in items for place in places[item]]] = 1
    return matrix


def _ranges(briefs: Sequence[Brief], columns: Mapping[str, Sequence[float]]) -> dict[str, list[float | None]]:
    """Of the numbers that always stand beside a word, the least and the most, where tables go far beyond them."""
    seen = defaultdict(list)
    for entry in (entry for brief in briefs for entry in brief):
        if entry.number is not None and entry.field in columns:
            seen[entry.role, entry.field].append(entry.number)
    ranges = {}
    for (role, field), numbers in sorted(seen.items()):
        if len(numbers) < _NEARLY_ALWAYS * len(briefs):
            continue
        column, least, most, n = columns[field], min(numbers), max(numbers), len(numbers)
        has_floor = _is_no_accident(0, n, bisect_left(column, least) / len(column))
        has_ceiling = _is_no_accident(0, n, 1 - bisect_right(column, most) / len(column))
        if has_floor or has_ceiling:
            ranges[f"{role} {field}"] = [least if has_floor else None, most if has_ceiling else None]
    return ranges


def _is_no_accident(hits: ArrayLike, n: ArrayLike, share: ArrayLike) -> NDArray[np.bool_]:
    """Whether chance could hardly give as few hits in `n` tries, each with this share. A Chernoff bound."""
    seen, share = np.divide(hits, np.maximum(n, 1)).clip(1e-6, 1 - 1e-6), np.clip(share, 1e-6, 1 - 1e-6)
    surprise = seen * np.log(seen / share) + (1 - seen) * np.log((1 - seen) / (1 - share))
    is_telling: NDArray[np.bool_] = (share >= _RARE) & (seen < share) & (np.multiply(n, surprise) > _SURPRISE)
    return is_telling


def _traits(entry: Entry) -> Iterator[tuple[str, str]]:
    """What an entry makes true of its statement, each as what it is about and what holds of that."""
    role, use, field, value, standing, _ = entry
    ranks = standing.split(",") if standing else []
    if use == "say":
        yield from (("says", field), ("says", f"something of {role}"))
        yield from ((f"{role} says a cell that", f"is {rank}") for rank in ranks)
    if use in ("say", "context"):
        facts = [f"is {rank}" for rank in ranks]
        if "=" in value:
            facts.append(f"is {value.partition('=')[2]}")
        elif entry.size is not None:
            facts += [f"is {'above' if entry.size > size else 'within'} size {size}" for size in range(4)]
        yield from ((f"{role} {field}", fact) for fact in facts)


def _under_schema(guards: Mapping[str, Guard], schema: Schema) -> Iterator[tuple[str, Guard]]:
    """Without the unwritten words. A field's own name keeps only its range: a number cannot be said without it."""
    phrases = (
        phrase for name, spec in schema.fields.items() for phrase in (name, spec.label, *spec.headers, *spec.cues)
    )
    names = {word.removesuffix("s") for phrase in phrases for word in header_words(phrase)}
    for entry, guard in guards.items():
        word = entry.removeprefix(CUE).strip(JOINER).lower()
        if word not in schema.unwritten:
            is_name = word.removesuffix("s") in names and not entry.startswith(CUE)
            yield entry, Guard((), (), guard.ranges) if is_name else guard


class Guards:
    """The words that a sentence about one kind of row may use."""

    def __init__(self, guards: Mapping[str, Guard], words: Vocabulary, schema: Schema) -> None:
        guards = dict(_under_schema(guards, schema))
        needed = sorted({trait for guard in guards.values() for trait in guard.needs})
        self._columns = {trait: column for column, trait in enumerate(needed, 1)}  # no statement has trait 0
        self._needs = np.zeros((len(needed) + 1, len(words)), dtype=np.float32)
        self._needs[0] = [word not in guards and symbol != END for symbol, word in enumerate(words.strings)]
        self._avoiding: dict[str, list[int]] = defaultdict(list)
        self._ranges: dict[str, list[tuple[int, float, float]]] = defaultdict(list)
        for word, guard in guards.items():
            self._needs[[self._columns[trait] for trait in guard.needs], words.id(word)] = 1
            for trait in guard.avoids:
                self._avoiding[trait].append(words.id(word))
            for cell, (least, most) in guard.ranges.items():
                bounds = -math.inf if least is None else least, math.inf if most is None else most
                self._ranges[cell].append((words.id(word), *bounds))
        self._effects = lru_cache(maxsize=16384)(self._effects_of)

    def forbidden(self, briefs: Sequence[Brief]) -> NDArray[np.bool_]:
        """(batch, words)."""
        effects = [[self._effects(entry) for entry in brief] for brief in briefs]
        unmet = np.ones((len(briefs), len(self._needs)), dtype=np.float32)
        for row, own in zip(unmet, effects, strict=True):
            row[[column for met, _ in own for column in met]] = 0
        is_forbidden: NDArray[np.bool_] = unmet @ self._needs > 0
        for flags, own in zip(is_forbidden, effects, strict=True):
            flags[np.concatenate([ruled_out for _, ruled_out in own])] = True
        return is_forbidden

    def _effects_of(self, entry: Entry) -> tuple[list[int], NDArray[np.int64]]:
        """The needs that an entry meets, and the words that it rules out."""
        traits = [" ".join(pair) for pair in _traits(entry)]
        met = [self._columns[trait] for trait in traits if trait in self._columns]
        ranges, number = self._ranges.get(f"{entry.role} {entry.field}", ()), entry.number
        ruled_out = [word for word, least, most in ranges if number is not None and not least <= number <= most]
        ruled_out += [word for trait in traits for word in self._avoiding.get(trait, ())]
        return met, np.array(ruled_out, dtype=np.int64)
