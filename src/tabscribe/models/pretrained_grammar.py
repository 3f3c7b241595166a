"""Which phrases may follow which, as the example texts show it.

A model that is fine-tuned for minutes still strays: it puts a weight after "costs", or stammers when it has nothing
left to say. Such steps are ones that no example took, and the search makes them pay.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from tabscribe.grounding.guard_words import is_small
from tabscribe.models.pretrained_phrases import Phrase

_CELL, _WORD = "<cell>", "<word>"
_COMMON_FIELD, _COMMON_WORD = 10, 3  # uses, from which on what goes beside it is taken to be known
_WELL_KNOWN = 100  # uses; two such roles that met only once met by a slip
_NEVER_LAST, _CLOSERS = (
    frozenset({"the", "and", "or", "is", "was", "a", "an", "(", ","}),
    frozenset({"", ".", ",", ")"}),
)
_COSTS = 2.5, 8.0  # in log-probability: of a pair that is seen only broadly, and of one that is not seen at all
_OPEN_COSTS = 0.5, 4.0  # where tables bring new fields, examples cannot have shown all the pairs


class Role(NamedTuple):
    narrow: str  # a common field or word by name, or else the same as `broad`
    broad: str  # any cell, any content word, or a function word by name


EDGE = Role("", "")  # before and after a text


@dataclass(frozen=True, kw_only=True)
class Grammar:
    common: Sequence[str]
    pairs: Sequence[Sequence[str]]  # of roles that examples have side by side, narrow or broad

    @classmethod
    def learn(cls, texts: Sequence[Sequence[Phrase]]) -> Grammar:
        uses = Counter(_name(phrase) for text in texts for phrase in text)
        common = [name for name, n in uses.items() if n >= (_COMMON_FIELD if name.startswith("<") else _COMMON_WORD)]
        roles = cls(common=common, pairs=()).role
        steps = (step for text in texts for step in pairwise([EDGE, *map(roles, text), EDGE]))
        counts = Counter(pair for step in steps for pair in set(_pairs(*step)))
        firsts, seconds = Counter[str](), Counter[str]()
        for (first, second), count in counts.items():
            firsts[first] += count
            seconds[second] += count
        pairs = [p for p, count in counts.items() if count > 1 or min(firsts[p[0]], seconds[p[1]]) < _WELL_KNOWN]
        return cls(common=sorted(common), pairs=sorted(pairs))

    def role(self, phrase: Phrase) -> Role:
        name = _name(phrase)
        broad = _CELL if phrase.cell else name if is_small(name) else _WORD
        return Role(name if name in self._common else broad, broad)

    @cached_property
    def cost(self) -> Callable[[Role, Role, bool], float]:
        return cache(self._cost)

    def _cost(self, before: Role, after: Role, is_open: bool) -> float:
        if before.broad in _NEVER_LAST and after.broad in _CLOSERS:
            return math.inf
        narrow, broad = _pairs(before, after)
        unusual, unseen = _OPEN_COSTS if is_open else _COSTS
        return 0.0 if narrow in self._pairs else unusual if broad in self._pairs else unseen

    @cached_property
    def _common(self) -> frozenset[str]:
        return frozenset(self.common)

    @cached_property
    def _pairs(self) -> frozenset[tuple[str, ...]]:
        return frozenset(map(tuple, self.pairs))


def _name(phrase: Phrase) -> str:
    """A wording goes by its words, since "a garden" and "no garden" stand in different places."""
    return f"<{phrase.cell.field}>" if phrase.cell and not phrase.is_wording else phrase.word.key


def _pairs(before: Role, after: Role) -> Iterable[tuple[str, str]]:
    return zip(before, after, strict=True)
