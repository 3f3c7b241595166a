"""A test set's reference texts, tokenised once for all the metrics that need them."""

from collections.abc import Sequence
from functools import cached_property

from tabscribe.metrics.ngrams import Corpus
from tabscribe.metrics.tokens import Tokenizer, Tokens
from tabscribe.table import Example


class References:
    def __init__(self, examples: Sequence[Example], tokenizer: Tokenizer) -> None:
        self.examples = examples
        self.split = tokenizer.split
        counts = {len(example.texts) for example in examples}
        self.signature = f"refs:{min(counts) if len(counts) == 1 else 'var'}|{tokenizer.signature}"

    @cached_property
    def tokens(self) -> list[list[Tokens]]:
        """By example, then by reference."""
        return [[self.split(text) for text in example.texts] for example in self.examples]

    def corpus_with(self, texts: Sequence[str]) -> Corpus:
        return Corpus([self.split(text) for text in texts], self.tokens)
