"""Training examples for the structural model, encoded in one pass into flat arrays.

The vocabulary is known only after that pass. So strings are stored under the number of their first appearance, and
each batch is renumbered as it is made.
"""

from array import array
from collections import Counter
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from tabscribe.generators.structural import Blueprint
from tabscribe.generators.structural_batches import InputLimits, Padded, arrange, numbers
from tabscribe.generators.structural_words import Sources, split
from tabscribe.grounding.schema import Schema
from tabscribe.models.vocabulary import END, PAD, SPECIALS, UNKNOWN, Vocabulary
from tabscribe.table import Example
from tabscribe.text import prose_texts
from tabscribe.training.batches import Batch, Dataset, Indices, Ragged


class _Numbering(dict[str, int]):
    def __missing__(self, entry: str) -> int:
        self[entry] = len(SPECIALS) + len(self)
        return self[entry]

    def renumbering(self, vocabulary: Vocabulary) -> Tensor:
        return torch.tensor([*range(len(SPECIALS)), *vocabulary.ids(self)])


class Corpus:
    def __init__(
        self, examples: Iterable[Example], schema: Schema, limits: InputLimits, max_tokens: int, copies: bool
    ) -> None:
        self._fields, self._words = _Numbering(), _Numbering()
        self._tables = Ragged(), Ragged(), Ragged()  # the parts of `Padded`
        self._texts = Ragged()  # a copy of the table's word at position p is stored as -1 - p
        self._table_of_text = array("q")
        self._limits, self._max_tokens, self._copies = limits, max_tokens, copies
        # In how many examples each occurs. A name is rare however often its own example repeats it.
        self.field_counts: Counter[str] = Counter()
        self.word_counts: Counter[str] = Counter()
        self.is_tokenised = False
        self.n_cut_texts = 0
        for example in examples:
            self._add(example, schema)

    def _add(self, example: Example, schema: Schema) -> None:
        self.is_tokenised = example.is_tokenised
        cells = self._limits.cells(schema.prepare(example.table), self.is_tokenised)
        if not cells:
            return
        texts = [split(text)[: self._max_tokens] for text in prose_texts(example)]
        cell_words = [cell.words for cell in cells]
        sources = Sources(cell_words if self._copies else [])
        for text in texts:
            pairs = zip(text, sources.of(text), strict=True)
            symbols = [self._words[word] if source is None else -1 - source for word, source in pairs]
            self._texts.append([*symbols, END][: self._max_tokens])
            self._table_of_text.append(len(self._tables[0]))
            self.n_cut_texts += len(text) >= self._max_tokens
        rows = numbers(cells, self._fields.__getitem__, self._words.__getitem__)
        for part, row in zip(self._tables, rows, strict=True):
            part.append(row)
        self.field_counts.update({cell.record.field for cell in cells})
        self.word_counts.update(set().union(*cell_words, *texts))

    def dataset(self, blueprint: Blueprint, hide: float = 0.0, multiple: int = 1) -> Dataset:
        """One example for each text. Shapes are rounded up to a `multiple`, to have few of them."""
        field_ids, word_ids = self._fields.renumbering(blueprint.fields), self._words.renumbering(blueprint.words)
        table_of_text = np.frombuffer(self._table_of_text, dtype=np.int64)

        def collate(indices: Indices) -> Batch:
            parts = zip(self._tables, (multiple, multiple, 4 * multiple), strict=True)
            fields, sizes, words = (part.padded(table_of_text[indices], rounding) for part, rounding in parts)
            texts = self._texts.padded(indices, 2 * multiple)
            tables = _hide_cells(Padded(field_ids[fields], sizes, word_ids[words]), hide if self._copies else 0.0)
            symbols = torch.where(texts < 0, len(blueprint.words) - 1 - texts, word_ids[texts.clamp(min=0)])
            return {**arrange(tables, multiple)._asdict(), "symbols": symbols}

        return Dataset(self._texts.lengths(), collate)


def _hide_cells(tables: Padded, share: float) -> Padded:
    """Make the words of some cells unknown. Data with few values would never teach the model to copy a new one."""
    is_hidden = torch.rand(tables.sizes.shape) < share
    words = tables.words.clone()
    is_word = words != PAD
    words[is_word] = words[is_word].masked_fill(is_hidden.flatten().repeat_interleave(tables.sizes.flatten()), UNKNOWN)
    return tables._replace(words=words)
