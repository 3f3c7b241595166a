"""PARENT (Dhingra et al. 2019) with word-overlap entailment: n-grams are judged by the reference and the table."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from rapidfuzz.distance import LCSseq

from tabscribe.metrics.base import ratio
from tabscribe.metrics.ngrams import Bag, Corpus, Floats, Integers, Order, ratios
from tabscribe.metrics.references import References
from tabscribe.metrics.tokens import Tokens

_ORDERS = 4
_LAMBDA = 0.5  # the weight of the table, against the reference, in recall
_FLOOR = 1e-5


class Parent:
    def __init__(self, references: References) -> None:
        self._references = references
        self.signature = f"{references.signature}|entailment:overlap|lambda:{_LAMBDA}"
        split = cache(references.split)
        self._values = [[split(record.value) for record in example.table] for example in references.examples]

    def statistics(self, texts: Sequence[str]) -> Floats:
        tokens = [self._references.split(text) for text in texts]
        corpus = Corpus(tokens, self._references.tokens)
        in_table_before = self._count_table_words(corpus)
        by_order = [_precision_and_recall(corpus, order, in_table_before) for order in corpus.orders(_ORDERS)]
        precisions, recalls = np.stack(by_order, axis=1)
        precision = np.where(precisions[0] > 0, _geometric_mean(precisions), 0)
        reference_recall = np.where(recalls[0] > 0, _geometric_mean(recalls), _FLOOR)
        by_example = list(map(_table_recall, self._values, tokens, strict=True))
        table_recall = np.array(by_example)[corpus.example_of_reference]
        recall = reference_recall ** (1 - _LAMBDA) * table_recall**_LAMBDA
        f_scores = 2 * precision * recall / (precision + recall + 1e-8)
        return np.column_stack([np.ones(len(texts)), corpus.by_example(np.maximum, f_scores)])

    def scores(self, totals: Sequence[float]) -> dict[str, float]:
        return {"parent": 100 * totals[1] / totals[0]}

    def _count_table_words(self, corpus: Corpus) -> Integers:
        """How many of the tokens before each position are in their own example's table."""
        ids = corpus.word_ids
        table_words = [
            example * len(ids) + ids[word]
            for example, values in enumerate(self._values)
            for value in values
            for word in value
            if word in ids
        ]
        return np.append(0, np.isin(corpus.example_at * len(ids) + corpus.words, table_words).cumsum())


def _precision_and_recall(corpus: Corpus, order: Order, in_table_before: Integers) -> Floats:
    """Against each reference. An n-gram's weight is the share of its tokens that the table holds."""

    def weight(bag: Bag) -> Floats:
        return bag.sum(bag.occurrences * (in_table_before[bag.start + order.n] - in_table_before[bag.start])) / order.n

    texts, shared, example = order.texts, order.shared, corpus.example_of_reference
    entailed = shared.sum(shared.occurrences) + weight(texts)[example] - weight(shared)
    precision = ratios(entailed, texts.sum(texts.occurrences)[example])
    return np.stack([precision, ratios(weight(shared), weight(order.references), default=1.0)])


def _table_recall(values: Sequence[Tokens], tokens: Tokens) -> float:
    shares = [LCSseq.similarity(value, tokens) / len(value) for value in values if value]
    return ratio(sum(shares), len(shares)) or _FLOOR


def _geometric_mean(shares: Floats) -> Floats:
    mean: Floats = np.where(shares > 0, shares, _FLOOR).prod(axis=0) ** (1 / len(shares))
    return mean
