"""The T5 family (Raffel et al. 2020), written for fine-tuning and searching on a processor.

It computes what `transformers` computes, and a test holds it to that. It is cheaper because matrix products skip
padding, only the symbols that a text may use are scored, and a table's beams share one cache.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tabscribe.models.layers import BeamCache

PAD_SYMBOL, END_SYMBOL = 0, 1  # T5 also starts each text with padding
COMMON = 4000  # the lowest symbols are the commonest. Together they stand in for the whole vocabulary

Mix = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]  # queries, keys, values and a mask


@dataclass(frozen=True, kw_only=True)
class T5Config:
    symbols: int
    width: int
    heads: int
    head_width: int
    feed_forward: int
    encoder_layers: int
    decoder_layers: int
    buckets: int  # of relative positions
    max_distance: int
    epsilon: float
    is_gated: bool  # GELU gates as in T5 1.1, Flan-T5 and mT5, in place of ReLU
    is_tied: bool  # the embeddings also score the output
    output_scale: float


class Rows:
    """Moves vectors between (tokens, width), without padding, and the (batch, time, width) that attention needs."""

    def __init__(self, is_token: Tensor) -> None:
        self.shape = is_token.shape
        self.places = None if is_token.all() else is_token.flatten().nonzero()[:, 0]

    def pack(self, padded: Tensor) -> Tensor:
        flat = padded.flatten(0, 1)
        return flat if self.places is None else flat.index_select(0, self.places)

    def pad(self, packed: Tensor) -> Tensor:
        if self.places is not None:
            packed = packed.new_zeros(self.shape.numel(), packed.shape[1]).index_copy_(0, self.places, packed)
        return packed.unflatten(0, self.shape)  # type: ignore[no-any-return]


class _Attention(nn.Module):
    def __init__(self, config: T5Config) -> None:
        super().__init__()
        self.heads, inner = config.heads, config.heads * config.head_width
        self.mix: Mix = F.scaled_dot_product_attention
        self.kept_as: torch.dtype | None = None
        self.norm = nn.RMSNorm(config.width, config.epsilon)
        self.q, self.k, self.v = (nn.Linear(config.width, inner, bias=False) for _ in range(3))
        self.o = nn.Linear(inner, config.width, bias=False)

    def _split(self, packed: Tensor, rows: Rows) -> Tensor:
        return rows.pad(packed).view(*rows.shape, self.heads, -1).transpose(1, 2)

    def keys_values(self, source: Tensor, rows: Rows) -> Tensor:
        """source: (tokens, width). Returns (2, batch, heads, time, head width)."""
        pair = torch.stack([self._split(self.k(source), rows), self._split(self.v(source), rows)])
        return pair.to(self.kept_as or pair.dtype)

    def forward(self, normed: Tensor, rows: Rows, keys_values: Tensor, bias: Tensor) -> Tensor:
        keys, values = keys_values.unbind()
        mixed = self.mix(self._split(self.q(normed), rows), keys, values, bias)
        output: Tensor = self.o(rows.pack(mixed.transpose(1, 2).flatten(2)))
        return output


class _FeedForward(nn.Module):
    def __init__(self, config: T5Config) -> None:
        super().__init__()
        self.norm = nn.RMSNorm(config.width, config.epsilon)
        self.gate = nn.Linear(config.width, config.feed_forward, bias=False) if config.is_gated else None
        self.up = nn.Linear(config.width, config.feed_forward, bias=False)
        self.down = nn.Linear(config.feed_forward, config.width, bias=False)

    def forward(self, states: Tensor) -> Tensor:
        normed = self.norm(states)
        hidden = self.up(normed)
        hidden = F.gelu(self.gate(normed), approximate="tanh") * hidden if self.gate else hidden.relu_()
        update: Tensor = self.down(hidden)
        return states + update


class _Layer(nn.Module):
    def __init__(self, config: T5Config, reads_table: bool) -> None:
        super().__init__()
        self.attention = _Attention(config)
        if reads_table:
            self.table_attention = _Attention(config)
        self.feed_forward = _FeedForward(config)

    def attend(self, states: Tensor, rows: Rows, bias: Tensor, cache: tuple[BeamCache, int] | None = None) -> Tensor:
        normed = self.attention.norm(states)
        keys_values = self.attention.keys_values(normed, rows)
        if cache:
            keys_values = cache[0].append(cache[1], keys_values)
        update: Tensor = self.attention(normed, rows, keys_values, bias)
        return states + update

    def read(self, states: Tensor, rows: Rows, memory: Tensor, is_source: Tensor) -> Tensor:
        update: Tensor = self.table_attention(self.table_attention.norm(states), rows, memory, is_source)
        return states + update


class _Stack(nn.Module):
    def __init__(self, config: T5Config, is_decoder: bool) -> None:
        super().__init__()
        self.config, self.is_decoder = config, is_decoder
        n_layers = config.decoder_layers if is_decoder else config.encoder_layers
        self.each = [_Layer(config, reads_table=is_decoder) for _ in range(n_layers)]
        self.layers = nn.ModuleList(self.each)
        self.distances = nn.Parameter(torch.empty(config.buckets, config.heads))
        self.norm = nn.RMSNorm(config.width, config.epsilon)

    def attend_with(self, mix: Mix, kept_as: torch.dtype) -> None:
        """Use another kernel for attention, which takes keys and values of this type."""
        for part in self.modules():
            if isinstance(part, _Attention):
                part.mix, part.kept_as = mix, kept_as

    def position_bias(self, n_queries: int, n_keys: int) -> Tensor:
        """(1, heads, queries, keys), for queries that are the last of the keys. A decoder cannot look ahead."""
        keys = torch.arange(n_keys, device=self.distances.device)
        ahead = keys - keys[n_keys - n_queries :, None]
        buckets = self.config.buckets // (1 if self.is_decoder else 2)
        exact, distance = buckets // 2, ahead.abs()
        far = (distance.clamp(min=1) / exact).log() / math.log(self.config.max_distance / exact) * (buckets - exact)
        bucket = torch.where(distance < exact, distance, (exact + far.long()).clamp(max=buckets - 1))
        if self.is_decoder:
            return self.distances.T[None, :, bucket].masked_fill(ahead > 0, -math.inf).contiguous()
        return self.distances.T[None, :, bucket + buckets * (ahead > 0)].contiguous()


class T5(nn.Module):
    def __init__(self, config: T5Config, weights: dict[str, Tensor]) -> None:
        super().__init__()
        self.config = config
        with torch.device("meta"):
            self.embeddings = nn.Parameter(torch.empty(config.symbols, config.width))
            self.outputs = None if config.is_tied else nn.Parameter(torch.empty(config.symbols, config.width))
            self.encoder, self.decoder = _Stack(config, is_decoder=False), _Stack(config, is_decoder=True)
        self.load_state_dict({name: tensor.float() for name, tensor in weights.items()}, assign=True)
        self.common = nn.Linear(config.width, min(COMMON, config.symbols), bias=False, device="meta")
        del self.common.weight  # it is no weight of its own, but a layer can be converted for writing
        self.common.register_buffer(
            "weight", self.output_vectors(torch.arange(self.common.out_features)).detach(), False
        )

    def encode(self, source: Tensor) -> tuple[list[Tensor], Tensor]:
        """source: (batch, n) symbols. Returns each decoder layer's keys and values, and their (batch, 1, 1, n) mask."""
        is_source = source != PAD_SYMBOL
        rows, mask = Rows(is_source), is_source[:, None, None]
        bias = self.encoder.position_bias(source.shape[1], source.shape[1]).masked_fill(~mask, -math.inf)
        states = F.embedding(rows.pack(source), self.embeddings)
        for layer in self.encoder.each:
            states = layer.feed_forward(layer.attend(states, rows, bias))
        states = self.encoder.norm(states)
        return [layer.table_attention.keys_values(states, rows) for layer in self.decoder.each], mask

    def forward(self, source: Tensor, target: Tensor, symbols: Tensor) -> Tensor:
        """Logits of `symbols` at each place of `target` (batch, time) that is not padding: (places, len(symbols))."""
        memories, is_source = self.encode(source)
        rows, bias = Rows(target != PAD_SYMBOL), self.decoder.position_bias(target.shape[1], target.shape[1])
        states = F.embedding(rows.pack(F.pad(target[:, :-1], (1, 0), value=PAD_SYMBOL)), self.embeddings)
        for layer, memory in zip(self.decoder.each, memories, strict=True):
            states = layer.feed_forward(layer.read(layer.attend(states, rows, bias), rows, memory, is_source))
        return F.linear(self.decoder.norm(states), self.output_vectors(symbols))

    def output_vectors(self, symbols: Tensor) -> Tensor:
        return (self.embeddings if self.outputs is None else self.outputs)[symbols] * self.config.output_scale


class T5Stepper:
    """Writes with a sorted list of the vocabulary's symbols, which the search knows by their places in that list.

    Its scores are log-odds against the `COMMON` symbols together, so they do not depend on the list.
    """

    def __init__(self, network: T5, source: Tensor, symbols: Tensor, beams: int) -> None:
        self.decoder = network.decoder
        self.common, is_common = network.common, symbols < COMMON
        self.inputs, self.outputs = network.embeddings[symbols], network.output_vectors(symbols[~is_common])
        self.common_symbols = symbols[is_common]
        self.cache = BeamCache(*network.encode(source), beams)

    def step(self, previous: Tensor) -> Tensor:
        cache, rows = self.cache, Rows(torch.ones_like(previous, dtype=torch.bool))
        assert cache.memory_mask is not None
        cache.begin_step()
        times = ((cache.ancestors[:, 0] == 0).cumsum(dim=-1) - 1).clamp(min=0)  # a beam has one ancestor a step
        bias = self.decoder.position_bias(1, cache.time)[0, :, 0].T[times].permute(0, 3, 1, 2) + cache.ancestors
        bias = bias.contiguous()
        states = self.inputs[previous.flatten()]
        for index, layer in enumerate(self.decoder.each):
            states = layer.attend(states, rows, bias, (cache, index))
            states = layer.feed_forward(layer.read(states, rows, cache.memories[index], cache.memory_mask))
        states = self.decoder.norm(states)
        common = self.common(states)
        logits = torch.cat([common[:, self.common_symbols], F.linear(states, self.outputs)], dim=-1)
        return rows.pad(logits - common.logsumexp(dim=-1, keepdim=True))

    def reorder(self, parents: Tensor) -> None:
        self.cache.reorder(parents)

    def keep(self, tables: Tensor) -> None:
        self.cache.keep(tables)
