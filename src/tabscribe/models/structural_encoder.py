"""The structural encoder (Mahapatra and Garain 2021, section 3.1), and the settings of its model and baselines.

Axes: `batch` counts tables, `records` the cells of one and `words` all its words, cell after cell. `cells` counts the
distinct cells of a whole batch, and `span` the words of one. Masks are False at padding, which comes last.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tabscribe.errors import SettingsError
from tabscribe.models.vocabulary import PAD
from tabscribe.settings import require_positive

_MASKED = -1e4  # finite, so that a sequence of nothing but padding gives no NaN
_SHORT_CELL = 4  # words


@dataclass(frozen=True, kw_only=True)
class StructuralConfig:
    network: Literal["structural", "seq2seq", "transformer"] = "structural"  # the last two have no switches
    embedding: int = 200  # of field names and of words, each
    width: int = 256  # of every state; each direction of a BiLSTM has half
    layers: int = 2  # of each BiLSTM, or of the Transformer's encoder and its decoder
    dropout: float = 0.5
    horizontal: bool = True
    hierarchical: bool = True
    skip: bool = True
    attention: bool = True  # the decoder's. The gates and the copy module go with it
    gates: bool = True
    copy: bool = True

    def __post_init__(self) -> None:
        require_positive(self, "embedding", "width", "layers")
        if self.width % 8:
            raise SettingsError(f"width ({self.width}) must be a multiple of 8.")
        if not 0 <= self.dropout < 1:
            raise SettingsError(f"dropout is {self.dropout}, but must be at least 0 and below 1.")

    @property
    def copies(self) -> bool:
        return self.network == "structural" and self.attention and self.copy


class Tables(NamedTuple):
    """A batch of tables. A cell that several of them share is listed, and so encoded, once."""

    cell_fields: Tensor  # (cells,)
    cell_words: Tensor  # (cells, span). The first cell is empty, and stands for padding
    records: Tensor  # (batch, records): which cell each is
    owners: Tensor  # (batch, words): the record that each word is in
    places: Tensor  # (batch, words): where each word is in the flattened `cell_words`

    @classmethod
    def of(cls, batch: Mapping[str, Tensor]) -> Tables:
        return cls(*(batch[name] for name in cls._fields))


class Memory(NamedTuple):
    """What a decoder reads."""

    summary: Tensor  # (batch, width), the paper's Z_d
    records: Tensor  # (batch, records, width)
    is_record: Tensor
    words: Tensor  # (batch, words, width)
    is_word: Tensor
    owners: Tensor


class CellEmbedding(nn.Module):
    """Each word beside the name of its field. Names and words have a table each."""

    def __init__(self, n_fields: int, n_words: int, size: int) -> None:
        super().__init__()
        self.fields, self.words = nn.Embedding(n_fields, size), nn.Embedding(n_words, size)

    def forward(self, tables: Tables) -> Tensor:
        """Returns (cells, span, 2 * size)."""
        words = self.words(tables.cell_words)
        return torch.cat([self.fields(tables.cell_fields)[:, None].expand_as(words), words], dim=-1)


def words_of_tables(by_cell: Tensor, tables: Tables) -> Tensor:
    """From (cells, span, width) to (batch, words, width)."""
    return F.embedding(tables.places, by_cell.flatten(0, 1))


def pick(states: Tensor, positions: Tensor) -> Tensor:
    """states: (batch, n, width). positions: (batch, m). Returns (batch, m, width)."""
    starts = torch.arange(len(states), device=states.device)[:, None] * states.shape[1]
    return F.embedding(starts + positions, states.flatten(0, 1))


def run_lstm(lstm: nn.LSTM, inputs: Tensor, state: tuple[Tensor, Tensor] | None = None) -> tuple[Tensor, Tensor]:
    """The outputs and the last cell state. On a GPU it keeps to float32: autocast would choose unscaled float16."""
    with torch.autocast(inputs.device.type, enabled=False):
        outputs, (_, cell) = lstm(inputs.float(), state and (state[0].float(), state[1].float()))
    return outputs, cell


class BiLSTM(nn.Module):
    """Reverses each sequence within its own length. Packing would do the same, but has no fast kernel on a CPU."""

    def __init__(self, n_inputs: int, config: StructuralConfig) -> None:
        super().__init__()
        sizes = [n_inputs] + [config.width] * (config.layers - 1)
        self._pairs = [[nn.LSTM(size, config.width // 2, batch_first=True) for _ in range(2)] for size in sizes]
        self.layers = nn.ModuleList(nn.ModuleList(pair) for pair in self._pairs)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """states: (sequences, n, inputs). Returns (sequences, n, width)."""
        n = mask.shape[1]
        mirrored = (mask.sum(dim=1, keepdim=True) - 1 - torch.arange(n, device=mask.device)) % n
        for depth, (ahead, back) in enumerate(self._pairs):
            states = self.dropout(states) if depth else states
            backwards = pick(run_lstm(back, pick(states, mirrored))[0], mirrored)
            states = torch.cat([run_lstm(ahead, states)[0], backwards], dim=-1)
        return states


class ConcatAttention(nn.Module):
    """Luong's concatenative attention, v · tanh(W [query; key])."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key = nn.Linear(width, width, bias=False), nn.Linear(width, width, bias=False)
        self.score = nn.Linear(width, 1, bias=False)

    def forward(self, queries: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        """queries: (sequences, m, width). keys: (sequences, n, width). Returns a mix of keys for each query."""
        scores = self.score(torch.tanh(self.query(queries)[:, :, None] + self.key(keys)[:, None]))[..., 0]
        mixed: Tensor = scores.masked_fill(~mask[:, None], _MASKED).softmax(dim=-1) @ keys
        return mixed


class Horizontal(nn.Module):
    """Relates the parts of a sequence: a BiLSTM, a skip connection around it, and their merge (equation 1)."""

    def __init__(self, n_inputs: int, config: StructuralConfig) -> None:
        super().__init__()
        self.lstm = BiLSTM(n_inputs, config) if config.horizontal else None
        self.skips = config.skip or not config.horizontal
        self.merge = nn.Linear(config.width * config.horizontal + n_inputs * self.skips, config.width)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """inputs: (sequences, n, inputs). Returns (sequences, n, width)."""
        paths = ([self.lstm(inputs, mask)] if self.lstm else []) + ([inputs] if self.skips else [])
        return torch.tanh(self.merge(torch.cat(paths, dim=-1)))


class Hierarchical(nn.Module):
    """Sums up a sequence whatever its order: its maximum, and the attention that has the maximum as its query."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = ConcatAttention(width)
        self.merge = nn.Linear(2 * width, width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """states: (sequences, n, width), between -1 and 1. Returns (sequences, width)."""
        pooled = states.masked_fill(~mask[..., None], -1).max(dim=1, keepdim=True).values
        merged: Tensor = self.merge(torch.cat([pooled, self.attention(pooled, states, mask)], dim=-1))
        return merged[:, 0]


class LastState(nn.Module):
    """What stands for a sequence when there are no hierarchical connections."""

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        return pick(states, (mask.sum(dim=1, keepdim=True) - 1).clamp(min=0))[:, 0]


class Level(nn.Module):
    """The field encoding, over the words of a cell, or the record encoding, over the cells of a table."""

    def __init__(self, n_inputs: int, config: StructuralConfig) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)
        self.horizontal = Horizontal(n_inputs, config)
        self.hierarchical = Hierarchical(config.width) if config.hierarchical else LastState()

    def forward(self, inputs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Returns a state for each part, (sequences, n, width), and one for the whole, (sequences, width)."""
        states = self.horizontal(self.dropout(inputs), mask)
        return states, self.hierarchical(states, mask)


class StructuralEncoder(nn.Module):
    def __init__(self, config: StructuralConfig) -> None:
        super().__init__()
        self.fields = Level(2 * config.embedding, config)
        self.records = Level(config.width, config)

    def forward(self, embedded: Tensor, tables: Tables) -> Memory:
        words, cells = self._encode_fields(embedded, tables.cell_words != PAD)
        is_record = tables.records > 0
        records, summary = self.records(F.embedding(tables.records, cells), is_record)
        return Memory(summary, records, is_record, words_of_tables(words, tables), tables.places > 0, tables.owners)

    def _encode_fields(self, embedded: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Most cells are short and a few are long. A CPU takes those of like length together, and skips the padding."""
        span = mask.shape[1]
        if span <= _SHORT_CELL or mask.is_cuda:
            encoded: tuple[Tensor, Tensor] = self.fields(embedded, mask)
            return encoded
        spans, order = (2 ** mask.sum(dim=1).clamp(min=2).log2().ceil()).long().clamp(max=span).sort()
        lengths, counts = (part.tolist() for part in spans.unique_consecutive(return_counts=True))
        words, cells = [], []
        for length, inputs, is_word in zip(
            lengths, embedded.index_select(0, order).split(counts), mask[order].split(counts), strict=True
        ):
            states, summaries = self.fields(inputs[:, :length], is_word[:, :length])
            words.append(F.pad(states, (0, 0, 0, span - length)))
            cells.append(summaries)
        back = order.argsort()
        return torch.cat(words).index_select(0, back), torch.cat(cells).index_select(0, back)


class FlatEncoder(nn.Module):
    """The first baseline's: one BiLSTM over all the words, to which the table is a single record."""

    def __init__(self, config: StructuralConfig) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.dropout)
        self.lstm = BiLSTM(2 * config.embedding, config)
        self.last = LastState()

    def forward(self, embedded: Tensor, tables: Tables) -> Memory:
        is_word = tables.places > 0
        words = self.lstm(self.dropout(words_of_tables(embedded, tables)), is_word)
        ahead, back = words.chunk(2, dim=-1)
        summary = torch.cat([self.last(ahead, is_word), back[:, 0]], dim=-1)
        return Memory(summary, summary[:, None], is_word[:, :1], words, is_word, torch.zeros_like(tables.owners))
