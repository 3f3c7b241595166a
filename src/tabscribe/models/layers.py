"""Transformer parts that the architectures share.

Axes: `batch` counts tables, `cells` the records of one, `time` the tokens of a text, `beams` the texts being written
for one table. Masks are True where attention is allowed.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tabscribe.models.sizes import LayerConfig

KeysValues = Tensor | tuple[Tensor, Tensor]  # two of (batch, heads, n, head width), which may be stacked


class RecordEmbedding(nn.Module):
    """A record as the concatenation of its four features' embeddings (Gong et al. 2019, equation 1)."""

    def __init__(self, n_features: int, width: int) -> None:
        super().__init__()
        self.features = nn.Embedding(n_features, width // 4)
        self.norm = nn.LayerNorm(width)
        nn.init.normal_(self.features.weight, std=width**-0.5)

    def forward(self, features: Tensor) -> Tensor:
        """features: (batch, cells, 4). Returns (batch, cells, width)."""
        embedded: Tensor = self.norm(self.features(features).flatten(-2))
        return embedded


class Attention(nn.Module):
    """Multi-head attention whose keys and values are made apart from its queries, so that they can be kept."""

    def __init__(self, config: LayerConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.dropout = config.attention_dropout
        self.query = nn.Linear(config.width, config.width)
        self.key_value = nn.Linear(config.width, 2 * config.width)
        self.output = nn.Linear(config.width, config.width)

    def keys_values(self, source: Tensor) -> Tensor:
        """source: (batch, n, width). Returns (2, batch, heads, n, width / heads)."""
        pair: Tensor = self.key_value(source).view(*source.shape[:2], 2, self.heads, -1)
        return pair.permute(2, 0, 3, 1, 4)

    def forward(self, states: Tensor, keys_values: KeysValues, mask: Tensor | None, is_causal: bool = False) -> Tensor:
        """states: (batch, queries, width). mask: broadcasts to (batch, heads, queries, n)."""
        queries = self.query(states).view(*states.shape[:2], self.heads, -1).transpose(1, 2)
        keys, values = keys_values
        rate = self.dropout if self.training else 0.0
        mixed = F.scaled_dot_product_attention(queries, keys, values, mask, rate, is_causal)
        output: Tensor = self.output(mixed.transpose(1, 2).flatten(-2))
        return output


def dropout(states: Tensor, rate: float, training: bool) -> Tensor:
    """PyTorch draws a random number for each item, which is an eighth of a processor's step. One will do for four."""
    if not (training and rate and states.is_cpu):
        return F.dropout(states, rate) if training else states
    draws = torch.empty(-(-states.numel() // 4), dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
    is_kept = draws[: states.numel()].view(states.shape) >= min(round(rate * 2**16), 2**16 - 1) - 2**15
    return states * is_kept.to(states.dtype).div_(1 - rate)


class Residual(nn.Module):
    """The skip connection, dropout and normalisation around one sublayer."""

    def __init__(self, config: LayerConfig) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(config.width)
        self.norm_first = config.norm_first
        self.dropout = config.dropout

    def enter(self, states: Tensor) -> Tensor:
        return self.norm(states) if self.norm_first else states

    def leave(self, states: Tensor, update: Tensor) -> Tensor:
        states = states + dropout(update, self.dropout, self.training)
        return states if self.norm_first else self.norm(states)


class FeedForward(nn.Module):
    def __init__(self, config: LayerConfig) -> None:
        super().__init__()
        self.residual = Residual(config)
        self.up = nn.Linear(config.width, config.feed_forward)
        self.down = nn.Linear(config.feed_forward, config.width)

    def forward(self, states: Tensor) -> Tensor:
        return self.residual.leave(states, self.down(F.gelu(self.up(self.residual.enter(states)))))


class EncoderLayer(nn.Module):
    def __init__(self, config: LayerConfig) -> None:
        super().__init__()
        self.attention = Attention(config)
        self.residual = Residual(config)
        self.feed_forward = FeedForward(config)

    def forward(self, cells: Tensor, mask: Tensor | None) -> Tensor:
        """cells: (batch, cells, width). mask: broadcasts to (batch, heads, cells, cells)."""
        entered = self.residual.enter(cells)
        cells = self.residual.leave(cells, self.attention(entered, self.attention.keys_values(entered), mask))
        encoded: Tensor = self.feed_forward(cells)
        return encoded


class BeamCache:
    """Keys and values of a decoder's layers while it writes several texts for each table.

    Nothing is copied when beams change places. The beams of a table append to one shared store, and a mask tells
    each which entries are its own ancestors. They also share one copy of the encoder's keys and values.
    """

    ROOM = 32  # steps, after which the store is full and is cleared of entries that no beam descends from

    def __init__(self, memories: list[Tensor], memory_mask: Tensor | None, beams: int) -> None:
        """memories: for each layer (2, batch, heads, cells, head width). memory_mask: (batch, 1, 1, cells)."""
        self.memories = [memory.contiguous() for memory in memories]
        self.memory_mask = memory_mask
        self.beams = beams
        self.time = 0  # steps begun
        self._stores = [memory.new_empty(*memory.shape[:3], self.ROOM * beams, memory.shape[4]) for memory in memories]
        self._own = torch.eye(beams, dtype=memories[0].dtype, device=memories[0].device).log()
        # (batch, 1, beams, entries): 0 at a beam's ancestors, minus infinity elsewhere
        self.ancestors = self._own.new_empty(memories[0].shape[1], 1, beams, 0)

    def begin_step(self) -> None:
        if self.ancestors.shape[-1] == self._stores[0].shape[3]:
            self._make_room()
        self.time += 1
        self.ancestors = torch.cat([self.ancestors, self._own.expand(len(self.ancestors), 1, -1, -1)], dim=-1)

    def append(self, layer: int, keys_values: Tensor) -> Tensor:
        """Store this step's (2, batch, heads, beams, head width), and return those of all steps."""
        end = self.ancestors.shape[-1]
        self._stores[layer][:, :, :, end - self.beams : end] = keys_values
        return self._stores[layer][:, :, :, :end]

    def reorder(self, parents: Tensor) -> None:
        self.ancestors = self.ancestors.gather(2, parents[:, None, :, None].expand_as(self.ancestors))

    def keep(self, tables: Tensor) -> None:
        self.memories = [memory.index_select(1, tables) for memory in self.memories]
        self._stores = [store.index_select(1, tables) for store in self._stores]
        self.memory_mask = None if self.memory_mask is None else self.memory_mask[tables]
        self.ancestors = self.ancestors[tables]

    def _make_room(self) -> None:
        """Beams soon share all but their last few symbols, so a long text keeps little more than one entry a step."""
        is_dead = self.ancestors[:, 0].amax(dim=1).isinf()  # (batch, entries)
        order = is_dead.byte().argsort(stable=True)[:, : int((~is_dead).sum(dim=1).max())]
        self.ancestors = self.ancestors.gather(3, order[:, None, None].expand(-1, 1, self.beams, -1))
        pair, batch, heads, entries, width = self._stores[0].shape
        firsts = entries * torch.arange(pair * batch * heads, device=order.device).view(pair, batch, heads, 1)
        rows = (firsts + F.pad(order, (0, self.ROOM * self.beams))[:, None]).flatten()
        for layer, store in enumerate(self._stores):
            self._stores[layer] = store.view(-1, width).index_select(0, rows).view(pair, batch, heads, -1, width)


class PassedCache:
    """A `BeamCache` for a step that is a pure function. Its tensors are passed in, and new ones are taken out."""

    def __init__(self, ancestors: Tensor, past: Sequence[Tensor], memories: Sequence[Tensor], is_cell: Tensor) -> None:
        """`past` and `memories` have each layer's keys, then its values. The last step's entries are yet to come."""
        self.ancestors, self.past, self.memory_mask = ancestors, list(past), key_mask(is_cell)
        self.memories = list(zip(memories[::2], memories[1::2], strict=True))

    def begin_step(self) -> None:
        """The caller has done it."""

    def append(self, layer: int, keys_values: Tensor) -> KeysValues:
        for place, new in enumerate(keys_values, 2 * layer):
            self.past[place] = torch.cat([self.past[place], new], dim=2)
        return self.past[2 * layer], self.past[2 * layer + 1]


class DecoderLayer(nn.Module):
    def __init__(self, config: LayerConfig) -> None:
        super().__init__()
        self.text_attention = Attention(config)
        self.text_residual = Residual(config)
        self.table_attention = Attention(config)
        self.table_residual = Residual(config)
        self.feed_forward = FeedForward(config)

    def forward(self, states: Tensor, memory: Tensor, memory_mask: Tensor | None) -> Tensor:
        entered = self.text_residual.enter(states)
        update = self.text_attention(entered, self.text_attention.keys_values(entered), None, is_causal=True)
        states = self.text_residual.leave(states, update)
        return self._read_table(states, self.table_attention.keys_values(memory), memory_mask)

    def step(self, states: Tensor, cache: BeamCache | PassedCache, index: int) -> Tensor:
        entered = self.text_residual.enter(states)
        past = cache.append(index, self.text_attention.keys_values(entered))
        states = self.text_residual.leave(states, self.text_attention(entered, past, cache.ancestors))
        return self._read_table(states, cache.memories[index], cache.memory_mask)

    def _read_table(self, states: Tensor, keys_values: KeysValues, mask: Tensor | None) -> Tensor:
        update = self.table_attention(self.table_residual.enter(states), keys_values, mask)
        read: Tensor = self.feed_forward(self.table_residual.leave(states, update))
        return read


class Decoder(nn.Module):
    """A stack of decoder layers. Embedding the text and scoring the next symbol are left to the architecture."""

    def __init__(self, config: LayerConfig, n_layers: int) -> None:
        super().__init__()
        self._layers = [DecoderLayer(config) for _ in range(n_layers)]
        self.layers = nn.ModuleList(self._layers)
        self.norm = nn.LayerNorm(config.width) if config.norm_first else nn.Identity()

    def forward(self, states: Tensor, memory: Tensor, is_cell: Tensor | None) -> Tensor:
        """states: (batch, time, width). memory: (batch, cells, width). is_cell: (batch, cells), False at padding."""
        for layer in self._layers:
            states = layer(states, memory, key_mask(is_cell))
        decoded: Tensor = self.norm(states)
        return decoded

    def memories(self, memory: Tensor) -> list[Tensor]:
        """The keys and values that each layer has of the cells."""
        return [layer.table_attention.keys_values(memory) for layer in self._layers]

    def start(self, memory: Tensor, is_cell: Tensor | None, beams: int) -> BeamCache:
        return BeamCache(self.memories(memory), key_mask(is_cell), beams)

    def step(self, states: Tensor, cache: BeamCache | PassedCache) -> Tensor:
        """Advance every beam by one symbol. states: (batch, beams, width), at position `cache.time`."""
        cache.begin_step()
        for index, layer in enumerate(self._layers):
            states = layer.step(states, cache, index)
        decoded: Tensor = self.norm(states)
        return decoded


def key_mask(is_cell: Tensor | None) -> Tensor | None:
    """From (batch, cells) to the (batch, 1, 1, cells) that attention takes."""
    return None if is_cell is None else is_cell[:, None, None, :]


def sinusoids(positions: Tensor, width: int, span: int = 10_000) -> Tensor:
    """Fixed codes for (n,) positions: (n, width). The slowest wave is `span` times as long as the fastest."""
    angles = positions[:, None] * span ** -torch.linspace(0, 1, width // 2, device=positions.device)
    return torch.cat([angles.sin(), angles.cos()], dim=-1)
