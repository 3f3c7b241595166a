"""The words that a row implies without holding them, as a batting average implies "cricketer".

A sign is something that a row may have: a field, a yes or a no, a word in a cell. One sign is seldom enough, since
cyclists have a full name just as footballers do. So each word gets a logistic regression on the signs that go with it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

import numpy as np

FIELD, FLAG, WORD = "field:", "flag:", "word:"
BASE = ""  # a sign that every row has
_MIN_COUNT = 3
_CHANCE = 1e-3  # that a word and a sign meet so often by luck
_SIGN_RATE = 0.2  # of a sign's rows, that must have the word
_AGAINST_RATE = 0.15
_LIKELY = 0.35  # texts have several words for one thing, so even a sure one is not in most of them
_WORDING_RATE, _WORDING_PRECISION = 0.08, 0.9
_RIDGE, _ROUNDS = 0.3, 12

Weights = Mapping[str, float]  # by sign. A word is implied if those of a row's signs add up to more than 0


class Row(NamedTuple):
    signs: Set[str]
    words: Set[str]  # of its text: those that have no other reason, and those that are some row's value


def learn_implications(rows: Sequence[Row], candidates: Set[str], rivals: Mapping[str, Set[str]]) -> dict[str, Weights]:
    """`rivals` gives, for a word that fills a field in some rows, that field's other values.

    A word in a cell implies only such a value, as "Ohio" implies "American". And most pitchers are American, but some
    are Cuban: a sign is none if its texts often have a rival in the word's place.
    """
    counts = Counter(word for row in rows for word in row.words & candidates)
    having = defaultdict(list)
    for row in rows:
        for sign in row.signs:
            having[sign].append(row.words)
    signs: defaultdict[str, list[str]] = defaultdict(list)
    found: dict[str, Weights] = {}
    for sign, own in sorted(item for item in having.items() if len(item[1]) >= _MIN_COUNT):
        for word, both in Counter(word for words in own for word in words & candidates).items():
            if both < _MIN_COUNT or not _is_beyond_chance(both, len(own), counts[word] / len(rows)):
                continue
            if sign.startswith(FLAG):  # "hand wash only" for a no
                if both >= max(_WORDING_RATE * len(own), _WORDING_PRECISION * counts[word]):
                    found[word] = {**found.get(word, {}), sign: 1.0}
            elif both >= _SIGN_RATE * len(own) and (sign.startswith(FIELD) or (word in rivals and sign != WORD + word)):
                n_against = sum(word not in words and not words.isdisjoint(rivals.get(word, ())) for words in own)
                signs[word] += [sign] if n_against <= _AGAINST_RATE * both else []
    fitted = {word: _fit(word, own, rows) for word, own in signs.items() if own}
    return dict(sorted((fitted | found).items()))


def _is_beyond_chance(hits: int, trials: int, usual_rate: float) -> bool:
    """By the Chernoff bound on the binomial tail."""
    rate = hits / trials
    if rate <= usual_rate:
        return False
    misses = (1 - rate) * math.log((1 - rate) / (1 - usual_rate)) if rate < 1 else 0.0
    return trials * (rate * math.log(rate / usual_rate) + misses) >= -math.log(_CHANCE)


def _fit(word: str, signs: Sequence[str], rows: Sequence[Row]) -> Weights:
    """By Newton's method. Without any of its signs a word is never implied, however common it is."""
    has = np.array([[True, *(sign in row.signs for sign in signs)] for row in rows], dtype=float)
    is_used = np.array([word in row.words for row in rows])
    ridge = np.diag([1e-3] + [_RIDGE] * len(signs))
    weights = np.zeros(has.shape[1])
    for _ in range(_ROUNDS):
        chance = (1 + np.tanh(has @ weights / 2)) / 2
        curvature = (has.T * chance * (1 - chance)) @ has + ridge
        weights += np.linalg.solve(curvature, has.T @ (is_used - chance) - ridge @ weights)
    weights[0] = min(weights[0] - math.log(_LIKELY / (1 - _LIKELY)), 0.0)
    return dict(zip([BASE, *signs], weights.round(2).tolist(), strict=True))
