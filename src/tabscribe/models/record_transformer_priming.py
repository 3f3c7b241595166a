"""First weights from which the Data-to-Text Transformer learns to read its table in one pass, instead of dozens.

To say "Reed scored 24" the model must carry the name forward, find that row among hundreds of records, and turn the
record's value into a word. From random weights none of the three pays until the other two work. These weights sketch
all three, and training changes them like any others: the network and its objectives stay as they are.

A record's vector has a quarter each for entity, field, value and info. A word's is laid out alike, with its position
in the last quarter.
"""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional as F

from tabscribe.models.layers import Attention, DecoderLayer, RecordEmbedding, sinusoids
from tabscribe.models.record_transformer import RecordTransformer
from tabscribe.models.record_transformer_codec import Codec
from tabscribe.models.vocabulary import UNKNOWN

_ENTITY, _FIELD, _VALUE, _POSITION = range(4)
_NEARNESS = (0.5, 1.0, 0.8, 0.6)  # how closely each quarter of the heads keeps to the last few words
_CARRIED = (2.0, 0.5, 0.5, 0.5)  # the weight with which each quarter of those words is handed on
_FASTEST, _SPAN = 1.6, 300  # radians a word, and the ratio of the fastest wave to the slowest


@torch.no_grad()
def prime(model: RecordTransformer, codec: Codec, tables: Iterable[Tensor]) -> None:
    """Set a new model's weights. Each of the training `tables` is its feature ids: (records, 4)."""
    assert isinstance(model.records, RecordEmbedding)
    features = model.records.features.weight
    features.copy_(F.normalize(features))
    _prime_words(model.words.weight, features, torch.tensor(codec.words.ids(codec.features.strings)), tables)
    size = features.shape[1]
    waves = sinusoids(_FASTEST * torch.arange(model.config.positions), size + size % 2, _SPAN)[:, :size]
    model.positions.weight.zero_()[:, _POSITION * size :] = waves * size**-0.5
    for layer in model.decoder.layers:
        assert isinstance(layer, DecoderLayer)
        _look_back(layer.text_attention, size)
        _look_up(layer.table_attention, size)


def _prime_words(words: Tensor, features: Tensor, word_of: Tensor, tables: Iterable[Tensor]) -> None:
    """A word that is some cell's value starts as the mean of those records. No other word has an entity."""
    quarters = words.view(len(words), 4, -1)
    sums, counts = torch.zeros_like(quarters), torch.zeros(len(words))
    for records in tables:
        values = word_of[records[:, _VALUE]]
        sums.index_add_(0, values, features[records])
        counts.index_add_(0, values, torch.ones(len(values)))
    counts[UNKNOWN] = 0
    quarters.mul_(1.3)[:, _ENTITY] = 0  # which leaves the other words nearly their length
    quarters[counts > 0] = (sums / counts[:, None, None])[counts > 0]
    quarters[:, _POSITION] = 0


def _look_back(attention: Attention, size: int) -> None:
    """Attend to the last few words, and hand on their entity above all."""
    keys, values = attention.key_value.weight.chunk(2)
    nearness = torch.tensor(_NEARNESS).repeat_interleave(size)[:, None] * _for_every_head(_POSITION, size)
    attention.query.weight += nearness
    keys += nearness
    values.copy_(torch.eye(4 * size))
    attention.output.weight.copy_(torch.tensor(_CARRIED).repeat_interleave(size).diag())


def _look_up(attention: Attention, size: int) -> None:
    """Attend to that entity's records, and bring back their values."""
    keys, values = attention.key_value.weight.chunk(2)
    attention.query.weight += _for_every_head(_ENTITY, size)
    keys += _for_every_head(_ENTITY, size)
    values.copy_(_for_every_head(_VALUE, size))
    attention.output.weight.copy_(values.T)


def _for_every_head(quarter: int, size: int) -> Tensor:
    """The matrix that repeats one quarter of a vector four times."""
    return torch.eye(4 * size)[quarter * size : (quarter + 1) * size].repeat(4, 1)
