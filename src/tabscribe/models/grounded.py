"""The grounded network: a small Transformer whose decoder writes words and points at cells.

The encoder has the record embedding and selection head of Gong et al. (2019) and no positions, so the order of rows
and columns means nothing to it. Structure comes in as in the structural encoder: cells first attend within their
row, and each then takes in a max-pooled summary of the row through a gate.

A symbol is a word, or from `n_words` on a pointer: cell after cell, one symbol for each `Form`. One softmax covers
both, and the decoder is fed the encoding of the cell that it chose, so it needs no embedding of the cell's value.
"""

import math
from dataclasses import dataclass, field
from enum import IntEnum

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tabscribe.models.layers import Decoder, EncoderLayer, LayerConfig, RecordEmbedding, key_mask, sinusoids
from tabscribe.models.vocabulary import PAD, START
from tabscribe.settings import require_positive

MAX_SYMBOLS = 512  # in one text


class Form(IntEnum):
    """How a pointer says its cell."""

    COPIED = 0
    SPELLED = 1  # a number in words
    WORDED = 2  # the pointer is silent, and the words after it say the cell: "kid friendly"


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    layer: LayerConfig = field(default_factory=lambda: LayerConfig(width=128, heads=4, feed_forward=512))
    encoder_layers: int = 2
    decoder_layers: int = 2

    def __post_init__(self) -> None:
        require_positive(self, "encoder_layers", "decoder_layers")


class GroundedNetwork(nn.Module):
    positions: Tensor

    def __init__(self, config: NetworkConfig, n_features: int, n_words: int) -> None:
        super().__init__()
        width = config.layer.width
        self.n_words, self.scale = n_words, math.sqrt(width)
        self.records = RecordEmbedding(n_features, width)
        self.within_rows = EncoderLayer(config.layer)
        self.row_gate = nn.Linear(2 * width, 2 * width)
        self.across_rows = nn.ModuleList(EncoderLayer(config.layer) for _ in range(config.encoder_layers - 1))
        self.memory_norm = nn.LayerNorm(width)
        self.selection = nn.Linear(width, 1)
        self.words = nn.Embedding(n_words, width)
        self.pointer_inputs = nn.Linear(width, len(Form) * width)
        self.pointer_keys = nn.Linear(width, len(Form) * width)
        self.decoder = Decoder(config.layer, config.decoder_layers)
        self.dropout = nn.Dropout(config.layer.dropout)
        self.register_buffer("positions", sinusoids(MAX_SYMBOLS, width), persistent=False)
        nn.init.normal_(self.words.weight, std=0.5 / self.scale)

    def encode(self, features: Tensor, rows: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """features: (batch, cells, 4). rows: (batch, cells), each cell's row as a number below `cells`.

        Without `rows`, each table is one row. Returns the memory, (batch, cells, width), and `is_cell`,
        (batch, cells), which is False at padding.
        """
        is_cell = features[..., 0] != PAD
        rows = torch.zeros_like(features[..., 0]) if rows is None else rows
        rows = rows.masked_fill(~is_cell, rows.shape[1])  # padding is a row of its own
        cells = self.within_rows(self.records(features), (rows[:, :, None] == rows[:, None, :])[:, None])
        index = rows[..., None].expand_as(cells)
        pooled = F.pad(torch.zeros_like(cells), (0, 0, 0, 1)).scatter_reduce(
            1, index, cells, "amax", include_self=False
        )
        cells = cells + F.glu(self.row_gate(torch.cat([cells, pooled.gather(1, index)], dim=-1)))
        for layer in self.across_rows:
            cells = layer(cells, key_mask(is_cell))
        return self.memory_norm(cells), is_cell

    def select(self, memory: Tensor) -> Tensor:
        """The logit that a text mentions each cell, (batch, cells)."""
        logits: Tensor = self.selection(memory)[..., 0]
        return logits.float()

    def forward(self, memory: Tensor, is_cell: Tensor, symbols: Tensor) -> Tensor:
        """The logits of each of `symbols` (batch, time) given those before it: (batch, time, n_symbols)."""
        pointers = _Pointers(self, memory, is_cell)
        inputs = pointers.embed(F.pad(symbols[:, :-1], (1, 0), value=START)) + self.positions[: symbols.shape[1]]
        return pointers.score(self.decoder(self.dropout(inputs), memory, is_cell))

    def text_loss(self, memory: Tensor, is_cell: Tensor, symbols: Tensor) -> Tensor:
        """The negative log-likelihood of the symbols, summed."""
        logits = self(memory, is_cell, symbols)
        return F.cross_entropy(logits.flatten(0, 1), symbols.flatten(), ignore_index=PAD, reduction="sum")

    def selection_loss(self, memory: Tensor, is_cell: Tensor, is_said: Tensor) -> Tensor:
        """The binary cross-entropy of the selection head, summed."""
        return F.binary_cross_entropy_with_logits(
            self.select(memory), is_said.float(), is_cell.float(), reduction="sum"
        )

    def pointer(self, cell: int, form: Form) -> int:
        return self.n_words + cell * len(Form) + form


class _Pointers:
    """A batch's symbols, words and pointers alike, as inputs to the decoder and as its choices."""

    def __init__(self, network: GroundedNetwork, memory: Tensor, is_cell: Tensor) -> None:
        self.network = network
        shape = (len(memory), -1, memory.shape[-1])  # (batch, cells * forms, width)
        self.inputs: Tensor = network.pointer_inputs(memory).view(shape)
        self.keys: Tensor = network.pointer_keys(memory).view(shape) / network.scale
        self.is_padding = ~is_cell[:, None, :, None].expand(-1, -1, -1, len(Form)).flatten(2)

    def embed(self, symbols: Tensor) -> Tensor:
        n_words = self.network.n_words
        words = self.network.words(symbols.clamp(max=n_words - 1)) * self.network.scale
        index = (symbols - n_words).clamp(min=0)[..., None].expand_as(words)
        return torch.where((symbols >= n_words)[..., None], self.inputs.gather(1, index), words)

    def score(self, states: Tensor) -> Tensor:
        pointers = (states @ self.keys.mT).masked_fill(self.is_padding, -math.inf)
        return torch.cat([F.linear(states, self.network.words.weight), pointers], dim=-1).float()

    def keep(self, tables: Tensor) -> None:
        self.inputs, self.keys, self.is_padding = self.inputs[tables], self.keys[tables], self.is_padding[tables]


class GroundedStepper:
    """The network as the search drives it."""

    def __init__(self, network: GroundedNetwork, memory: Tensor, is_cell: Tensor, beams: int) -> None:
        self.network = network
        self.pointers = _Pointers(network, memory, is_cell)
        self.cache = network.decoder.start(memory, is_cell, beams)

    def step(self, previous: Tensor) -> Tensor:
        inputs = self.pointers.embed(previous) + self.network.positions[self.cache.time]
        return self.pointers.score(self.network.decoder.step(inputs, self.cache)).log_softmax(dim=-1)

    def reorder(self, parents: Tensor) -> None:
        self.cache.reorder(parents)

    def keep(self, tables: Tensor) -> None:
        self.cache.keep(tables)
        self.pointers.keep(tables)
