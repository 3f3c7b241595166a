"""CIDEr-D (Vedantam et al. 2015), as the COCO caption scorer computes it.

Document frequencies come from the set being scored, so scores of different sets cannot be compared.
"""

from collections.abc import Sequence

import numpy as np

from tabscribe.metrics.ngrams import Corpus, Floats, Order, ratios
from tabscribe.metrics.references import References

_ORDERS = 4
_SIGMA = 6


class Cider:
    def __init__(self, references: References) -> None:
        self._references = references
        self.signature = f"{references.signature}|variant:d|sigma:{_SIGMA}"

    def statistics(self, texts: Sequence[str]) -> Floats:
        corpus = self._references.corpus_with(texts)
        similarities = np.mean([_similarities(corpus, order) for order in corpus.orders(_ORDERS)], axis=0)
        differences = corpus.text_lengths[corpus.example_of_reference] - corpus.reference_lengths
        totals = corpus.by_example(np.add, similarities * np.exp(-(differences**2) / (2 * _SIGMA**2)))
        return np.column_stack([np.ones(len(texts)), 10 * totals / corpus.n_references])

    def scores(self, totals: Sequence[float]) -> dict[str, float]:
        return {"cider": totals[1] / totals[0]}


def _similarities(corpus: Corpus, order: Order) -> Floats:
    """The clipped cosine between each reference and its text."""
    references, shared = order.references, order.shared
    in_examples = np.unique(corpus.example_at[references.start] * order.n_distinct + references.ngram)
    frequencies = np.bincount(in_examples % order.n_distinct, minlength=order.n_distinct)
    weights = np.log(len(corpus.text_lengths) / np.maximum(1, frequencies))
    text_norms, reference_norms = (
        np.sqrt(bag.sum((bag.occurrences * weights[bag.ngram]) ** 2)) for bag in (order.texts, references)
    )
    products = shared.occurrences * references.occurrences[order.shared_in_references] * weights[shared.ngram] ** 2
    return ratios(shared.sum(products), text_norms[corpus.example_of_reference] * reference_norms)
