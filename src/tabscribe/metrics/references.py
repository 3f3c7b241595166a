"""A test set's tables and reference texts, tokenised and counted once for all the metrics that need them."""

from collections.abc import Sequence
from functools import cached_property

from tabscribe.metrics.tokens import Ngrams, Tokenizer, Tokens, ngrams
from tabscribe.table import Example


class References:
    def __init__(self, examples: Sequence[Example], tokenizer: Tokenizer) -> None:
        self.examples = examples
        self.split = tokenizer.split
        counts = {len(example.texts) for example in examples}
        self.signature = f"refs:{min(counts) if len(counts) == 1 else 'var'}|{tokenizer.signature}"
        self._ngrams: dict[int, list[list[Ngrams]]] = {}

    @cached_property
    def tokens(self) -> list[list[Tokens]]:
        """By example, then by reference."""
        return [[self.split(text) for text in example.texts] for example in self.examples]

    def ngrams(self, order: int) -> list[list[Ngrams]]:
        """By example, then by reference."""
        if order not in self._ngrams:
            self._ngrams[order] = [[ngrams(tokens, order) for tokens in group] for group in self.tokens]
        return self._ngrams[order]
