"""The decoder of Mahapatra and Garain (2021, sections 3.2 and 3.3), and their Transformer baseline.

A symbol is a word of the vocabulary or, from `n_words` on, a position among the table's words to copy. The axis
`steps` is a text's tokens in training, and the beams in search. The other axes are those of `structural_encoder`.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tabscribe.models.layers import Decoder, EncoderLayer, key_mask, sinusoids
from tabscribe.models.sizes import LayerConfig
from tabscribe.models.structural_encoder import (
    CellEmbedding,
    ConcatAttention,
    FlatEncoder,
    Memory,
    StructuralConfig,
    StructuralEncoder,
    Tables,
    pick,
    run_lstm,
    words_of_tables,
)


class Prediction(NamedTuple):
    """Scores for the next symbol. Without the copy module there are only words."""

    words: Tensor  # (batch, steps, vocabulary)
    pointers: Tensor | None = None  # (batch, steps, words), minus infinity at padding
    switch: Tensor | None = None  # (batch, steps, 1): the log-odds of writing a word instead of copying one

    def log_probs(self) -> Tensor:
        """(batch, steps, symbols)."""
        words = self.words.log_softmax(dim=-1, dtype=torch.float32)
        if self.pointers is None or self.switch is None:
            return words
        switch, pointers = self.switch.float(), self.pointers.log_softmax(dim=-1, dtype=torch.float32)
        return torch.cat([words + F.logsigmoid(switch), pointers + F.logsigmoid(-switch)], dim=-1)


class DualAttention(nn.Module):
    """Attention over records and over words, where a word's weight is scaled by its record's, and the two gates."""

    def __init__(self, config: StructuralConfig) -> None:
        super().__init__()
        self.queries = nn.Linear(config.width, 2 * config.width, bias=False)
        self.gates = nn.Linear(2 * config.width, 2 * config.width) if config.gates else None

    def forward(self, states: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """Returns both contexts, (batch, steps, 2 * width), and the words' scores, (batch, steps, words)."""
        for_records, for_words = self.queries(states).chunk(2, dim=-1)
        records = (for_records @ memory.records.mT).float()
        # Adding scores before the softmax gives the product of the two weights, scaled to sum to one.
        words = for_words @ memory.words.mT + records.gather(-1, memory.owners[:, None].expand(-1, states.shape[1], -1))
        records = records.masked_fill(~memory.is_record[:, None], -math.inf)
        words = words.masked_fill(~memory.is_word[:, None], -math.inf)
        contexts = torch.cat([records.softmax(dim=-1) @ memory.records, words.softmax(dim=-1) @ memory.words], dim=-1)
        if self.gates:
            contexts = contexts * torch.sigmoid(self.gates(_with_summary(states, memory)))
        return contexts, words


def _with_summary(states: Tensor, memory: Memory) -> Tensor:
    return torch.cat([states, memory.summary[:, None].expand_as(states)], dim=-1)


class RecurrentModel(nn.Module):
    """The paper's model, its ablations and its two recurrent baselines."""

    def __init__(self, config: StructuralConfig, n_fields: int, n_words: int) -> None:
        super().__init__()
        width, is_structural = config.width, config.network == "structural"
        self.n_words = n_words
        self.embedding = CellEmbedding(n_fields, n_words, config.embedding)
        self.encoder = StructuralEncoder(config) if is_structural else FlatEncoder(config)
        self.lstm = nn.LSTM(config.embedding, width, batch_first=True)
        self.dual_attention = DualAttention(config) if is_structural and config.attention else None
        self.flat_attention = None if is_structural else ConcatAttention(width)
        self.merge = nn.Linear(width * (3 if self.dual_attention else 2 if self.flat_attention else 1), width)
        self.output = nn.Linear(width, n_words)
        self.copy_switch = nn.Linear(2 * width, 1) if config.copies else None
        self.copy_input = nn.Linear(width, config.embedding) if config.copies else None
        self.dropout = nn.Dropout(config.dropout)

    def encode(self, tables: Tables) -> Memory:
        memory: Memory = self.encoder(self.embedding(tables), tables)
        return memory

    def forward(self, tables: Tables, previous: Tensor) -> Prediction:
        """previous: (batch, time), the symbol before each one to predict."""
        memory = self.encode(tables)
        first = memory.summary[None].contiguous()
        return self.predict(run_lstm(self.lstm, self.embed(previous, memory), (first, first))[0], memory)

    def start(self, tables: Tables, beams: int) -> _RecurrentStepper:
        return _RecurrentStepper(self, self.encode(tables), beams)

    def embed(self, symbols: Tensor, memory: Memory) -> Tensor:
        """A copied word is fed back as its encoding, which tells where it stood even if the word is unknown."""
        embedded: Tensor = self.embedding.words(symbols.clamp(max=self.n_words - 1))
        if self.copy_input:
            copied = pick(self.copy_input(memory.words), (symbols - self.n_words).clamp(min=0))
            embedded = torch.where(symbols[..., None] < self.n_words, embedded, copied)
        return F.dropout(embedded, self.dropout.p, self.training)

    def predict(self, states: Tensor, memory: Memory) -> Prediction:
        """states: (batch, steps, width), the LSTM's."""
        read, pointers = [states], None
        if self.dual_attention:
            contexts, pointers = self.dual_attention(states, memory)
            read.append(contexts)
        if self.flat_attention:
            read.append(self.flat_attention(states, memory.words, memory.is_word))
        states = self.dropout(torch.tanh(self.merge(torch.cat(read, dim=-1))))
        if self.copy_switch:
            return Prediction(self.output(states), pointers, self.copy_switch(_with_summary(states, memory)))
        return Prediction(self.output(states))


class _RecurrentStepper:
    def __init__(self, model: RecurrentModel, memory: Memory, beams: int) -> None:
        self.model, self.memory = model, memory
        self.hidden = self.cell = memory.summary[:, None].repeat(1, beams, 1)

    def step(self, previous: Tensor) -> Tensor:
        inputs = self.model.embed(previous, self.memory).flatten(0, 1)[:, None]
        hidden, cell = run_lstm(
            self.model.lstm, inputs, (self.hidden.flatten(0, 1)[None], self.cell.flatten(0, 1)[None])
        )
        self.hidden, self.cell = hidden.reshape(self.hidden.shape), cell.reshape(self.cell.shape)
        return self.model.predict(self.hidden, self.memory).log_probs()

    def reorder(self, parents: Tensor) -> None:
        self.hidden, self.cell = pick(self.hidden, parents), pick(self.cell, parents)

    def keep(self, tables: Tensor) -> None:
        self.memory = Memory(*(part[tables] for part in self.memory))
        self.hidden, self.cell = self.hidden[tables], self.cell[tables]


class TransformerModel(nn.Module):
    """The third baseline: a standard encoder and decoder over the table's words, with no copying."""

    def __init__(self, config: StructuralConfig, n_fields: int, n_words: int) -> None:
        super().__init__()
        width = config.width
        layer = LayerConfig(width=width, heads=8, feed_forward=4 * width, dropout=config.dropout)
        self.embedding = CellEmbedding(n_fields, n_words, config.embedding)
        self.table_input, self.text_input = nn.Linear(2 * config.embedding, width), nn.Linear(config.embedding, width)
        self.encoder = nn.ModuleList(EncoderLayer(layer) for _ in range(config.layers))
        self.norm = nn.LayerNorm(width)
        self.decoder = Decoder(layer, config.layers)
        self.output = nn.Linear(width, n_words)
        self.dropout = nn.Dropout(config.dropout)

    def encode(self, tables: Tables) -> tuple[Tensor, Tensor]:
        """Returns the words' states, (batch, words, width), and their mask."""
        is_word = tables.places > 0
        words = self._placed(words_of_tables(self.table_input(self.embedding(tables)), tables))
        for layer in self.encoder:
            words = layer(words, key_mask(is_word))
        return self.norm(words), is_word

    def forward(self, tables: Tables, previous: Tensor) -> Prediction:
        return Prediction(self.output(self.decoder(self._placed(self.embed(previous)), *self.encode(tables))))

    def start(self, tables: Tables, beams: int) -> _TransformerStepper:
        return _TransformerStepper(self, tables, beams)

    def embed(self, symbols: Tensor) -> Tensor:
        embedded: Tensor = self.text_input(self.embedding.words(symbols))
        return embedded

    def _placed(self, states: Tensor) -> Tensor:
        _, length, width = states.shape
        placed: Tensor = self.dropout(states + sinusoids(torch.arange(length, device=states.device), width))
        return placed


class _TransformerStepper:
    def __init__(self, model: TransformerModel, tables: Tables, beams: int) -> None:
        self.model = model
        self.cache = model.decoder.start(*model.encode(tables), beams)

    def step(self, previous: Tensor) -> Tensor:
        states = self.model.embed(previous)
        states = states + sinusoids(previous.new_full((1,), self.cache.time), states.shape[-1]).to(states)
        return Prediction(self.model.output(self.model.decoder.step(states, self.cache))).log_probs()

    def reorder(self, parents: Tensor) -> None:
        self.cache.reorder(parents)

    def keep(self, tables: Tensor) -> None:
        self.cache.keep(tables)


Model = RecurrentModel | TransformerModel


def build(config: StructuralConfig, n_fields: int, n_words: int) -> Model:
    return (TransformerModel if config.network == "transformer" else RecurrentModel)(config, n_fields, n_words)
