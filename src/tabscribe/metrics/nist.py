"""NIST (Doddington 2002), as mteval-v13a computes it with a varying number of references."""

import math
from collections import Counter
from collections.abc import Sequence

from tabscribe.metrics.base import ratio
from tabscribe.metrics.references import References
from tabscribe.metrics.tokens import Ngrams, Tokens, ngrams

_ORDERS = range(1, 6)
_BETA = math.log(0.5) / math.log(1.5) ** 2  # two thirds of the references' length halves the score


class Nist:
    def __init__(self, references: References) -> None:
        self._references = references
        self.signature = references.signature
        self._counts: Ngrams = Counter()
        for group in references.tokens:
            for tokens in group:
                self._counts[()] += len(tokens)
                for order in _ORDERS:
                    self._counts.update(zip(*(tokens[start:] for start in range(order)), strict=False))

    def statistics(self, texts: Sequence[str]) -> list[list[float]]:
        rows = []
        for index, (text, group) in enumerate(zip(texts, self._references.tokens, strict=True)):
            tokens = self._references.split(text)
            information = [self._information(tokens, index, order) for order in _ORDERS]
            sizes = [max(0, len(tokens) - order + 1) for order in _ORDERS]
            rows.append([1, len(group), sum(map(len, group)), *information, *sizes])
        return rows

    def _information(self, tokens: Tokens, index: int, order: int) -> float:
        """The information in the text's n-grams, each clipped at its highest count in one reference."""
        group = self._references.ngrams(order)[index]
        total = 0.0
        for ngram, count in ngrams(tokens, order).items():
            if ngram in self._counts:
                matches = min(count, max([reference.get(ngram, 0) for reference in group]))
                total += matches * math.log2(self._counts[ngram[:-1]] / self._counts[ngram])
        return total

    def scores(self, totals: Sequence[float]) -> dict[str, float]:
        examples, references, reference_tokens, *rest = totals
        information, sizes = rest[: len(_ORDERS)], rest[len(_ORDERS) :]
        relative_length = ratio(sizes[0], reference_tokens * examples / references)
        penalty = math.exp(_BETA * math.log(min(1, relative_length)) ** 2) if relative_length else 0
        return {"nist": penalty * sum(map(ratio, information, sizes))}
