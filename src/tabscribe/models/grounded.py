"""The grounded network: a small Transformer whose decoder writes words and points at cells.

The encoder has the record embedding and selection head of Gong et al. (2019) and no positions, so the order of the
cells means nothing to it. As in the structural encoder, each cell takes in a max-pooled summary of them all.

A symbol is a word, or from `n_words` on a pointer: cell after cell, one symbol for each `Form`. One softmax covers
both, and the decoder is fed the encoding of the cell that it chose, so it needs no embedding of the cell's value.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tabscribe.models import layers
from tabscribe.models.grounded_codec import Form
from tabscribe.models.layers import Decoder, EncoderLayer, PassedCache, RecordEmbedding, key_mask, sinusoids
from tabscribe.models.passes import Network, Pass
from tabscribe.models.sizes import GroundedConfig
from tabscribe.models.vocabulary import PAD, START


class GroundedNetwork(Network):
    def __init__(self, config: GroundedConfig, n_features: int, n_words: int) -> None:
        super().__init__()
        width = config.layer.width
        self.config, self.n_words, self.scale = config, n_words, math.sqrt(width)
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
        nn.init.normal_(self.words.weight, std=0.5 / self.scale)

    def encode(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """features: (batch, cells, 4). Returns the memory, (batch, cells, width), and `is_cell`, False at padding."""
        is_cell = features[..., 0] != PAD
        cells = self.within_rows(self.records(features), key_mask(is_cell))
        pooled = cells.masked_fill(~is_cell[..., None], -math.inf).amax(dim=1, keepdim=True)
        cells = cells + F.glu(self.row_gate(torch.cat([cells, pooled.expand_as(cells)], dim=-1)), dim=2)
        for layer in self.across_rows:
            cells = layer(cells, key_mask(is_cell))
        return self.memory_norm(cells), is_cell

    def select(self, memory: Tensor) -> Tensor:
        """The logit that a text mentions each cell, (batch, cells)."""
        logits: Tensor = self.selection(memory)[..., 0]
        return logits.float()

    def forward(self, memory: Tensor, is_cell: Tensor, symbols: Tensor) -> Tensor:
        """The logits of each of `symbols` (batch, time) given those before it: (batch, time, n_symbols)."""
        inputs, keys, bias = self._pointers(memory, is_cell)
        times = torch.arange(symbols.shape[1], device=symbols.device)
        states = self._embed(F.pad(symbols[:, :-1], (1, 0), value=START), times, inputs)
        states = layers.dropout(states, self.config.layer.dropout, self.training)
        return self._score(self.decoder(states, memory, is_cell), keys, bias)

    def text_loss(self, memory: Tensor, is_cell: Tensor, symbols: Tensor) -> Tensor:
        """The negative log-likelihood of the symbols, summed."""
        logits = self(memory, is_cell, symbols)
        return F.cross_entropy(logits.flatten(0, 1), symbols.flatten(), ignore_index=PAD, reduction="sum")

    def selection_loss(self, memory: Tensor, is_cell: Tensor, is_said: Tensor) -> Tensor:
        """The binary cross-entropy of the selection head, summed."""
        return F.binary_cross_entropy_with_logits(
            self.select(memory), is_said.float(), is_cell.float(), reduction="sum"
        )

    def _pointers(self, memory: Tensor, is_cell: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Their inputs (batch, pointers, width), their keys (batch, width, pointers), and a bias that bars padding."""
        shape = (memory.shape[0], -1, self.config.layer.width)
        keys = self.pointer_keys(memory).view(shape).transpose(1, 2) / self.scale
        bias = torch.where(is_cell, 0.0, -math.inf)[:, None, :, None].expand(-1, -1, -1, len(Form)).flatten(2)
        return self.pointer_inputs(memory).view(shape), keys, bias

    def _embed(self, symbols: Tensor, times: Tensor, pointer_inputs: Tensor) -> Tensor:
        words = self.words(symbols.clamp(max=self.n_words - 1)) * self.scale
        index = (symbols - self.n_words).clamp(min=0)[..., None].expand_as(words)
        embedded = torch.where((symbols >= self.n_words)[..., None], pointer_inputs.gather(1, index), words)
        return embedded + sinusoids(times, self.config.layer.width)

    def _score(self, states: Tensor, pointer_keys: Tensor, pointer_bias: Tensor) -> Tensor:
        return torch.cat([F.linear(states, self.words.weight), states @ pointer_keys + pointer_bias], dim=-1).float()

    def passes(self) -> dict[str, Pass]:
        """What `GroundedStepper` runs. The examples' open sizes all differ, so that none is taken for another."""
        layer, n_past = self.config.layer, 2 * self.config.decoder_layers
        batch, cells, beams, entries, head_width = 5, 7, 3, 6, layer.width // layer.heads
        memory, is_cell = torch.zeros(batch, cells, layer.width), torch.ones(batch, cells, dtype=torch.bool)
        pointers = len(Form) * cells
        step = [
            (torch.zeros(batch, beams, dtype=torch.long), [0, 1]),
            (torch.zeros(1, dtype=torch.long), []),
            (torch.zeros(batch, 1, beams, entries + beams), [0, 2, 3]),
            (is_cell, [0, 1]),
            (torch.zeros(batch, pointers, layer.width), [0, 1]),
            (torch.zeros(batch, layer.width, pointers), [0, 2]),
            (torch.zeros(batch, 1, pointers), [0, 2]),
            *((torch.zeros(batch, layer.heads, n, head_width), [0, 2]) for n in [cells] * n_past + [entries] * n_past),
        ]
        return {
            "read": Pass(self._read, [torch.ones(batch, cells, 4, dtype=torch.long)], [[0, 1]]),
            "start": Pass(self._start, [memory, is_cell], [[0, 1], [0, 1]]),
            "step": Pass(self._step, *zip(*step, strict=True)),
        }

    def _read(self, features: Tensor) -> tuple[Tensor, Tensor]:
        memory, _ = self.encode(features)
        return memory, self.select(memory)

    def _start(self, memory: Tensor, is_cell: Tensor) -> list[Tensor]:
        """All that the steps need of the cells: the pointers, then each layer's keys and values."""
        return [*self._pointers(memory, is_cell), *(part for pair in self.decoder.memories(memory) for part in pair)]

    def _step(self, previous: Tensor, time: Tensor, ancestors: Tensor, is_cell: Tensor, *kept: Tensor) -> list[Tensor]:
        """kept: what `_start` gave, then the text's keys and values. Returns log-probabilities, and those anew."""
        inputs, keys, bias, *pairs = kept
        cache = PassedCache(ancestors, pairs[len(pairs) // 2 :], pairs[: len(pairs) // 2], is_cell)
        states = self.decoder.step(self._embed(previous, time, inputs), cache)
        return [self._score(states, keys, bias).log_softmax(dim=-1), *cache.past]
