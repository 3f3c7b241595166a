"""The n-grams of all texts and references, counted in arrays: NIST, CIDEr and PARENT are sums over them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabscribe.metrics.tokens import Tokens

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


class Bag(NamedTuple):
    """One entry for each distinct n-gram of each sentence, sorted by sentence and then by n-gram."""

    sentence: Integers
    ngram: Integers
    occurrences: Integers
    start: Integers  # of its first occurrence, among the tokens of all sentences
    n_sentences: int

    def select(self, entries: NDArray[Any]) -> Bag:
        columns = self.sentence, self.ngram, self.occurrences, self.start
        sentence, ngram, occurrences, start = (column[entries] for column in columns)
        return Bag(sentence, ngram, occurrences, start, self.n_sentences)

    def sum(self, values: NDArray[Any]) -> Floats:
        """Add up a value of each entry, by sentence."""
        return np.bincount(self.sentence, values, self.n_sentences).astype(np.float64)


class Order(NamedTuple):
    n: int
    n_distinct: int
    ngram_at: Integers  # the n-gram that starts at each token; meaningless where it would leave its sentence
    texts: Bag
    references: Bag
    shared: Bag  # the references' entries that their text has too, with the lower of the two counts
    shared_in_texts: Integers  # the same n-grams as entries of `texts`
    shared_in_references: Integers


class Corpus:
    """One text and its references for each example. Sentences are numbered within each of the two kinds."""

    def __init__(self, texts: Sequence[Tokens], groups: Sequence[Sequence[Tokens]]) -> None:
        sentences = [*texts, *chain.from_iterable(groups)]
        self.word_ids = {word: index for index, word in enumerate(dict.fromkeys(chain.from_iterable(sentences)))}
        self.words = np.fromiter(map(self.word_ids.__getitem__, chain.from_iterable(sentences)), np.int64)
        lengths = np.fromiter(map(len, sentences), np.int64)
        self.text_lengths, self.reference_lengths = lengths[: len(texts)], lengths[len(texts) :]
        self.n_references = np.fromiter(map(len, groups), np.int64)
        self.example_of_reference = np.repeat(np.arange(len(texts)), self.n_references)
        self._sentence_at = np.repeat(np.arange(len(sentences)), lengths)
        self.example_at = np.concatenate([np.arange(len(texts)), self.example_of_reference])[self._sentence_at]
        self._tokens_left = np.cumsum(lengths)[self._sentence_at] - np.arange(len(self.words))

    def orders(self, highest: int) -> Iterator[Order]:
        ngram_at = np.zeros_like(self.words)
        for n in range(1, highest + 1):
            keys = ngram_at * len(self.word_ids) + np.roll(self.words, 1 - n)
            distinct, ngram_at = np.unique(keys, return_inverse=True)
            yield self._count(n, len(distinct), ngram_at)

    def by_example(self, reduce: np.ufunc, values: NDArray[Any]) -> Floats:
        """Reduce a value of each reference to one for each example."""
        return reduce.reduceat(values, np.cumsum(self.n_references) - self.n_references).astype(np.float64)

    def _count(self, n: int, n_distinct: int, ngram_at: Integers) -> Order:
        starts, n_texts = np.flatnonzero(self._tokens_left >= n), len(self.text_lengths)
        keys = self._sentence_at[starts] * n_distinct + ngram_at[starts]
        _, first, occurrences = np.unique(keys, return_index=True, return_counts=True)
        starts = starts[first]
        everything = Bag(self._sentence_at[starts], ngram_at[starts], occurrences, starts, n_texts)
        texts, rest = (everything.select((everything.sentence < n_texts) == is_text) for is_text in (True, False))
        references = rest._replace(sentence=rest.sentence - n_texts, n_sentences=len(self.reference_lengths))
        ours, theirs = (self.example_at[bag.start] * n_distinct + bag.ngram for bag in (texts, references))
        places = np.searchsorted(ours, theirs)
        in_references = np.flatnonzero(np.append(ours, -1)[places] == theirs)
        in_texts = places[in_references]
        shared = references.select(in_references)
        shared = shared._replace(occurrences=np.minimum(shared.occurrences, texts.occurrences[in_texts]))
        return Order(n, n_distinct, ngram_at, texts, references, shared, in_texts, in_references)


def ratios(parts: NDArray[Any], wholes: NDArray[Any], default: float = 0.0) -> Floats:
    """Divide, with a default where the whole is 0."""
    quotients: Floats = np.divide(parts, wholes, out=np.full(len(parts), default), where=wholes != 0)
    return quotients
