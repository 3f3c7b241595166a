"""From tables to the tensors that the structural model reads."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from tabscribe.generators.structural_words import split
from tabscribe.models.structural_encoder import Tables
from tabscribe.models.vocabulary import PAD, Vocabulary
from tabscribe.settings import require_positive
from tabscribe.table import Record, Table
from tabscribe.text import to_prose


class Cell(NamedTuple):
    record: Record
    words: list[str]


@dataclass(frozen=True, kw_only=True)
class InputLimits:
    """How much of a table the model reads. A few infoboxes hold whole essays, and padding to them would be ruinous."""

    cell_words: int = 40
    table_words: int = 1200

    def __post_init__(self) -> None:
        require_positive(self, "cell_words", "table_words")

    def cuts(self, table: Table) -> bool:
        sizes = [len(split(record.value)) for record in table]
        return sum(sizes) > self.table_words or max(sizes, default=0) > self.cell_words

    def cells(self, table: Table, is_tokenised: bool) -> list[Cell]:
        cells, room = [], self.table_words
        for record in table:
            words = split(to_prose(record.value) if is_tokenised else record.value)[: min(self.cell_words, room)]
            if words:
                cells.append(Cell(record, words))
                room -= len(words)
        return cells


class Padded(NamedTuple):
    fields: Tensor  # (batch, records)
    sizes: Tensor  # (batch, records): the words in each
    words: Tensor  # (batch, words)


def pad(tables: Sequence[Sequence[Cell]], fields: Vocabulary, words: Vocabulary) -> Padded:
    parts = zip(*(numbers(cells, fields.id, words.id) for cells in tables), strict=True)
    return Padded(*(pad_sequence([*map(torch.tensor, rows)], batch_first=True, padding_value=PAD) for rows in parts))


def numbers(
    cells: Sequence[Cell], field_id: Callable[[str], int], word_id: Callable[[str], int]
) -> tuple[list[int], list[int], list[int]]:
    """One table's row in each part of `Padded`."""
    fields, sizes = [field_id(cell.record.field) for cell in cells], [len(cell.words) for cell in cells]
    return fields, sizes, [word_id(word) for cell in cells for word in cell.words]


def arrange(padded: Padded, multiple: int = 1) -> Tables:
    """Lay the words out by cell, and list each distinct cell once. No table may be empty."""
    fields, sizes, words = padded
    is_word = words != PAD
    positions = torch.arange(words.shape[1]).repeat(len(words), 1)
    ends = sizes.cumsum(dim=1)
    owners = torch.searchsorted(ends, positions, right=True) * is_word
    offsets = (positions - (ends - sizes).gather(1, owners)) * is_word
    span = -(-int(sizes.max()) // multiple) * multiple

    is_record = sizes > 0
    rows = is_record.flatten().cumsum(dim=0).view_as(sizes) * is_record  # row 0 stays empty
    listed = torch.zeros(int(rows.max()) + 1, 1 + span, dtype=torch.long)  # a field, then its words
    listed[rows, 0] = fields
    listed[rows.gather(1, owners)[is_word], 1 + offsets[is_word]] = words[is_word]
    as_bytes = listed.numpy().view(f"V{8 * (1 + span)}")[:, 0]  # compares rows many times faster than `axis=0`
    _, firsts, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
    cells = F.pad(listed[firsts], (0, 0, 0, -len(firsts) % multiple**3))
    records = torch.from_numpy(inverse)[rows]
    return Tables(cells[:, 0], cells[:, 1:], records, owners, (records.gather(1, owners) * span + offsets) * is_word)
