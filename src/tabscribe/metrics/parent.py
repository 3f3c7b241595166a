"""PARENT (Dhingra et al. 2019) with word-overlap entailment: n-grams are judged by the reference and the table."""

import math
from collections.abc import Sequence
from functools import cache

from rapidfuzz.distance import LCSseq

from tabscribe.metrics.base import ratio
from tabscribe.metrics.references import References
from tabscribe.metrics.tokens import Ngrams, Tokens, ngrams

_ORDERS = range(1, 5)
_LAMBDA = 0.5  # the weight of the table, against the reference, in recall
_FLOOR = 1e-5


class Parent:
    def __init__(self, references: References) -> None:
        self._references = references
        self.signature = f"{references.signature}|entailment:overlap|lambda:{_LAMBDA}"
        split = cache(references.split)
        self._values = [[split(record.value) for record in example.table] for example in references.examples]

    def statistics(self, texts: Sequence[str]) -> list[list[float]]:
        return [[1, self._best_f_score(self._references.split(text), index)] for index, text in enumerate(texts)]

    def scores(self, totals: Sequence[float]) -> dict[str, float]:
        return {"parent": 100 * totals[1] / totals[0]}

    def _best_f_score(self, tokens: Tokens, index: int) -> float:
        values = [value for value in self._values[index] if value]
        in_table = frozenset(token for value in values for token in value)
        table_recall = ratio(sum(LCSseq.similarity(value, tokens) / len(value) for value in values), len(values))
        group = self._references.tokens[index]
        by_order = [
            _precisions_and_recalls(tokens, group, self._references.ngrams(order)[index], in_table, order)
            for order in _ORDERS
        ]
        return max(_f_score(orders, table_recall or _FLOOR) for orders in zip(*by_order, strict=True))


def _precisions_and_recalls(
    tokens: Tokens, group: Sequence[Tokens], group_counts: Sequence[Ngrams], in_table: frozenset[str], order: int
) -> list[tuple[float, float]]:
    """Against each reference, for one order. An n-gram's weight is the share of its tokens that the table holds."""
    counts = ngrams(tokens, order)
    weighted = [(ngram, count, sum(map(in_table.__contains__, ngram)) / order) for ngram, count in counts.items()]
    entailed, size = _total_weight(tokens, in_table, order), counts.total()
    results = []
    for reference, reference_counts in zip(group, group_counts, strict=True):
        matches, matched_weight = 0, 0.0
        for ngram, count, weight in weighted:
            if ngram in reference_counts:
                clipped = min(count, reference_counts[ngram])
                matches += clipped
                matched_weight += clipped * weight
        wanted = _total_weight(reference, in_table, order)
        results.append((ratio(matches + entailed - matched_weight, size), matched_weight / wanted if wanted else 1.0))
    return results


def _total_weight(tokens: Tokens, in_table: frozenset[str], order: int) -> float:
    flags = list(map(in_table.__contains__, tokens))
    size = max(0, len(tokens) - order + 1)
    return sum([sum(flags[start : start + size]) for start in range(order)]) / order


def _f_score(orders: Sequence[tuple[float, float]], table_recall: float) -> float:
    precisions, recalls = zip(*orders, strict=True)
    precision = _geometric_mean(precisions) if precisions[0] else 0.0
    reference_recall = _geometric_mean(recalls) if recalls[0] else _FLOOR
    recall: float = reference_recall ** (1 - _LAMBDA) * table_recall**_LAMBDA
    return 2 * precision * recall / (precision + recall + 1e-8)


def _geometric_mean(shares: Sequence[float]) -> float:
    return math.pow(math.prod([share or _FLOOR for share in shares]), 1 / len(shares))
