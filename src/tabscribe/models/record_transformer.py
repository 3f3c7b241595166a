"""The Data-to-Text Transformer (Gong, Crego and Senellart 2019).

The paper's code grew out of XLM, and so does what the paper leaves unsaid: post-norm blocks, small embeddings that
are normalised before the first layer, and an output layer tied to them. With these it trains without a warm-up.
"""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tabscribe.models.layers import Decoder, EncoderLayer, RecordEmbedding, key_mask, sinusoids
from tabscribe.models.sizes import LayerConfig
from tabscribe.models.vocabulary import PAD
from tabscribe.settings import require_positive

_VALUE = 2  # the place of the value among a record's features
_ALIGNMENT = 64  # a GPU multiplies several times faster when the output layer's size is a multiple of this


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    layers: LayerConfig = field(default_factory=lambda: LayerConfig(attention_dropout=0.1, norm_first=False))
    encoder_layers: int = 1
    decoder_layers: int = 6
    positions: int = 600  # learned ones. Later words share the last
    selection: bool = True  # the content selection head and its objective
    record_embedding: bool = True  # False gives an ordinary Transformer's input: each value and its position

    def __post_init__(self) -> None:
        require_positive(self, "encoder_layers", "decoder_layers", "positions")


class _ValueEmbedding(nn.Module):
    def __init__(self, n_features: int, width: int) -> None:
        super().__init__()
        self.values = _small_embedding(n_features, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, features: Tensor) -> Tensor:
        values = self.values(features[..., _VALUE])
        _, length, width = values.shape
        positions = sinusoids(torch.arange(length, device=values.device), width) * width**-0.5
        embedded: Tensor = self.norm(values + positions.to(values.dtype))
        return embedded


class RecordTransformer(nn.Module):
    def __init__(self, config: NetworkConfig, n_features: int, n_words: int) -> None:
        super().__init__()
        width, n_rows = config.layers.width, -(-n_words // _ALIGNMENT) * _ALIGNMENT
        self.config = config
        self.records = (RecordEmbedding if config.record_embedding else _ValueEmbedding)(n_features, width)
        self.encoder = nn.ModuleList(EncoderLayer(config.layers) for _ in range(config.encoder_layers))
        self.encoder_norm = nn.LayerNorm(width) if config.layers.norm_first else nn.Identity()
        self.selection = nn.Linear(width, 1) if config.selection else None
        self.words = _small_embedding(n_rows, width)
        self.positions = _small_embedding(config.positions, width)
        self.word_norm = nn.LayerNorm(width)
        self.decoder = Decoder(config.layers, config.decoder_layers)
        self.output = nn.Linear(width, n_rows)
        self.output.weight = self.words.weight
        self.dropout = nn.Dropout(config.layers.dropout)

    def encode(self, features: Tensor, is_record: Tensor | None) -> Tensor:
        """features: (batch, records, 4). is_record: (batch, records), or None if nothing is padded."""
        memory = self.dropout(self.records(features))
        for layer in self.encoder:
            memory = layer(memory, key_mask(is_record))
        encoded: Tensor = self.encoder_norm(memory)
        return encoded

    def selection_logits(self, memory: Tensor) -> Tensor:
        """Whether the text will mention each record: (batch, records)."""
        assert self.selection is not None
        logits: Tensor = self.selection(memory)[..., 0].float()
        return logits

    def embed_words(self, words: Tensor, positions: Tensor) -> Tensor:
        embedded = self.words(words) + self.positions(positions.clamp(max=self.config.positions - 1))
        states: Tensor = self.dropout(self.word_norm(embedded))
        return states

    def forward(self, features: Tensor, is_record: Tensor | None, previous: Tensor) -> Tensor:
        """The states from which `output` scores the word after each of `previous`: (batch, time, width)."""
        states = self.embed_words(previous, torch.arange(previous.shape[1], device=previous.device))
        decoded: Tensor = self.decoder(states, self.encode(features, is_record), is_record)
        return decoded


class RecordStepper:
    """The model in the middle of a search."""

    def __init__(self, model: RecordTransformer, features: Tensor, is_record: Tensor | None, beams: int) -> None:
        self.model = model
        self.cache = model.decoder.start(model.encode(features, is_record), is_record, beams)

    def step(self, previous: Tensor) -> Tensor:
        states = self.model.embed_words(previous, previous.new_full((), self.cache.time))
        return F.log_softmax(self.model.output(self.model.decoder.step(states, self.cache)), -1, dtype=torch.float32)

    def reorder(self, parents: Tensor) -> None:
        self.cache.reorder(parents)

    def keep(self, tables: Tensor) -> None:
        self.cache.keep(tables)


def unflatten_records(ids: Tensor, is_padded: bool) -> tuple[Tensor, Tensor | None]:
    """From rows of feature ids to `features` and `is_record`. Attention is faster without a mask."""
    features = ids.unflatten(1, (-1, 4))
    return features, features[..., _VALUE] != PAD if is_padded else None


def _small_embedding(size: int, width: int) -> nn.Embedding:
    embedding = nn.Embedding(size, width)
    nn.init.normal_(embedding.weight, std=width**-0.5)
    return embedding
