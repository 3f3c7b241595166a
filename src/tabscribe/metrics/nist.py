"""NIST (Doddington 2002), as mteval-v13a computes it with a varying number of references."""

import math
from collections.abc import Sequence

import numpy as np

from tabscribe.metrics.base import ratio
from tabscribe.metrics.ngrams import Floats
from tabscribe.metrics.references import References

_ORDERS = 5
_BETA = math.log(0.5) / math.log(1.5) ** 2  # two thirds of the references' length halves the score


class Nist:
    def __init__(self, references: References) -> None:
        self._references = references
        self.signature = references.signature

    def statistics(self, texts: Sequence[str]) -> Floats:
        corpus = self._references.corpus_with(texts)
        information, sizes = [], []
        # How often the references have the n-gram before this order's last word, for each token that starts one.
        context_counts = np.full(len(corpus.words), float(corpus.reference_lengths.sum()))
        for order in corpus.orders(_ORDERS):
            counts = np.bincount(order.references.ngram, order.references.occurrences, order.n_distinct)
            matches = np.zeros_like(order.texts.occurrences)
            np.maximum.at(matches, order.shared_in_texts, order.shared.occurrences)
            matched = order.texts._replace(occurrences=matches).select(matches > 0)
            bits = np.log2(context_counts[matched.start] / counts[matched.ngram])
            information.append(matched.sum(matched.occurrences * bits))
            sizes.append(order.texts.sum(order.texts.occurrences))
            context_counts = counts[order.ngram_at].astype(np.float64)
        reference_tokens = corpus.by_example(np.add, corpus.reference_lengths)
        return np.column_stack([np.ones(len(texts)), corpus.n_references, reference_tokens, *information, *sizes])

    def scores(self, totals: Sequence[float]) -> dict[str, float]:
        examples, references, reference_tokens, *rest = totals
        information, sizes = rest[:_ORDERS], rest[_ORDERS:]
        relative_length = ratio(sizes[0], reference_tokens * examples / references)
        penalty = math.exp(_BETA * math.log(min(1, relative_length)) ** 2) if relative_length else 0
        return {"nist": penalty * sum(map(ratio, information, sizes, strict=True))}
