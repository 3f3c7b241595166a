"""CIDEr-D (Vedantam et al. 2015), as the COCO caption scorer computes it.

Document frequencies come from the set being scored, so scores of different sets cannot be compared.
"""

import math
from collections import Counter
from collections.abc import Sequence

from tabscribe.metrics.base import ratio
from tabscribe.metrics.references import References
from tabscribe.metrics.tokens import Ngrams, Tokens, ngrams

_ORDERS = range(1, 5)
_SIGMA = 6


class Cider:
    def __init__(self, references: References) -> None:
        self._references = references
        self.signature = f"{references.signature}|variant:d|sigma:{_SIGMA}"
        frequencies: Ngrams = Counter()
        for order in _ORDERS:
            for group in references.ngrams(order):
                frequencies.update(set().union(*group))
        self._rarest = math.log(len(references.examples))
        self._weights = {ngram: self._rarest - math.log(count) for ngram, count in frequencies.items()}

    def statistics(self, texts: Sequence[str]) -> list[list[float]]:
        return [[1, self._score(self._references.split(text), index)] for index, text in enumerate(texts)]

    def scores(self, totals: Sequence[float]) -> dict[str, float]:
        return {"cider": totals[1] / totals[0]}

    def _score(self, tokens: Tokens, index: int) -> float:
        penalties = [_length_penalty(tokens, reference) for reference in self._references.tokens[index]]
        total = 0.0
        for order in _ORDERS:
            counts = ngrams(tokens, order)
            norm = self._norm(counts)
            for reference, penalty in zip(self._references.ngrams(order)[index], penalties, strict=True):
                if product := self._clipped_product(counts, reference):
                    total += penalty * ratio(product, norm * self._norm(reference))
        return 10 * total / (len(_ORDERS) * len(penalties))

    def _norm(self, counts: Ngrams) -> float:
        return math.hypot(*[count * self._weights.get(ngram, self._rarest) for ngram, count in counts.items()])

    def _clipped_product(self, counts: Ngrams, reference: Ngrams) -> float:
        shared = [(count, reference[ngram], ngram) for ngram, count in counts.items() if ngram in reference]
        return sum([min(ours, theirs) * theirs * self._weights[ngram] ** 2 for ours, theirs, ngram in shared])


def _length_penalty(tokens: Tokens, reference: Tokens) -> float:
    difference = max(1, len(tokens)) - max(1, len(reference))  # the scorer counts bigrams
    return math.exp(-(difference**2) / (2 * _SIGMA**2))
