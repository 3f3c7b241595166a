"""The shared layers on the kernels for processors: int8 weights, and bfloat16 keys and values in the decoder.

Activations keep 14 bits or so, with a scale for each row, so nearly all of the error is the weights' rounding.
"""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import nullcontext

import numba
import numpy as np
import torch
from torch import Tensor, nn

from tabscribe.models import int8_step
from tabscribe.models.kernels import MULTIPLE, Floats, linear
from tabscribe.models.layers import Attention, BeamCache, Decoder, DecoderLayer, Residual, key_mask
from tabscribe.models.pretrained import T5

_one_at_a_time = threading.Lock()  # where Numba finds no OpenMP, its own pool of threads cannot be shared
_this_thread = threading.local()


def _run[T](kernel: Callable[..., T], *arguments: object) -> T:
    """Call a kernel on as many threads as PyTorch is set to use."""
    threads = torch.get_num_threads()
    if getattr(_this_thread, "threads", None) != threads:
        numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
        torch.set_num_threads(threads)  # the two share OpenMP's setting, which Numba changes as it starts
        is_own_pool = numba.threading_layer() == "workqueue"  # type: ignore[attr-defined]
        _this_thread.lock = _one_at_a_time if is_own_pool else nullcontext()
        _this_thread.threads = threads
    with _this_thread.lock:
        return kernel(*arguments)


def _rounded(layer: nn.Linear) -> int8_step.Linear:
    weights = layer.weight.detach()
    scales = weights.abs().amax(dim=1).clamp(min=1e-12) / 127
    bias = torch.zeros_like(scales) if layer.bias is None else layer.bias.detach()
    return (weights / scales[:, None]).round().to(torch.int8).numpy(), scales.numpy(), bias.numpy()


def _sublayer(residual: Residual, inward: nn.Linear, outward: nn.Linear) -> int8_step.Sublayer:
    return torch.stack([residual.norm.weight, residual.norm.bias]).detach().numpy(), _rounded(inward), _rounded(outward)


def _rows(states: Tensor) -> Floats:
    return np.ascontiguousarray(states.numpy()).reshape(-1, states.shape[-1])


def _bias(mask: Tensor) -> Floats:
    return (torch.where(mask, 0.0, -math.inf) if mask.dtype == torch.bool else mask.float()).contiguous().numpy()


def _attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    """As PyTorch's own, for a step's few queries and bfloat16 keys and values."""
    pair = (part.view(torch.int16).numpy() for part in (keys, values))
    mixed = _run(int8_step.attend_anyhow, queries.transpose(1, 2).contiguous().numpy(), *pair, _bias(mask))
    return torch.from_numpy(mixed).transpose(1, 2)


class _Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.arrays = _rounded(layer)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.from_numpy(_run(linear, _rows(inputs), *self.arrays).reshape(*inputs.shape[:-1], -1))


class _Layer:
    def __init__(self, layer: DecoderLayer) -> None:
        text, table, feed_forward = layer.text_attention, layer.table_attention, layer.feed_forward
        self.heads, self.norm_first = text.heads, layer.text_residual.norm_first
        self.text_pair, self.table_pair = _rounded(text.key_value), _rounded(table.key_value)
        self.sublayers = (
            _sublayer(layer.text_residual, text.query, text.output),
            _sublayer(layer.table_residual, table.query, table.output),
            _sublayer(feed_forward.residual, feed_forward.up, feed_forward.down),
        )

    def keys_values(self, rows: Floats, projection: int8_step.Linear, batch: int) -> Tensor:
        return torch.from_numpy(_run(int8_step.keys_values, rows, projection, batch, self.heads)).view(torch.bfloat16)


class _Decoder(nn.Module):
    """The part of `Decoder` that a search uses."""

    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.layers = [_Layer(layer) for layer in decoder.layers if isinstance(layer, DecoderLayer)]
        self.norm = decoder.norm
        _run(int8_step.load_layer)

    def start(self, memory: Tensor, is_cell: Tensor | None, beams: int) -> BeamCache:
        memories = [layer.keys_values(_rows(memory), layer.table_pair, len(memory)) for layer in self.layers]
        everything = torch.ones(memory.shape[:2], dtype=torch.bool)
        return BeamCache(memories, key_mask(everything if is_cell is None else is_cell.contiguous()), beams)

    def step(self, states: Tensor, cache: BeamCache) -> Tensor:
        cache.begin_step()
        assert cache.memory_mask is not None
        ancestors, cells = _bias(cache.ancestors), _bias(cache.memory_mask)
        rows = _rows(states)
        for index, layer in enumerate(self.layers):
            entered = _run(int8_step.enter, rows, layer.sublayers[0][0], True) if layer.norm_first else rows
            stored = cache.append(index, layer.keys_values(entered, layer.text_pair, len(states)))
            past, memory = stored.view(torch.int16).numpy(), cache.memories[index].view(torch.int16).numpy()
            rows = _run(int8_step.finish, rows, layer.sublayers, layer.norm_first, past, ancestors, memory, cells)
        decoded: Tensor = self.norm(torch.from_numpy(rows.reshape(states.shape)))
        return decoded


def load_kernels() -> None:
    """Those that a T5 needs. The first time on a machine, they take some seconds to compile."""
    _run(int8_step.load_parts)


def to_int8(model: nn.Module) -> None:
    """Convert, in place, the parts whose sizes suit the kernels. A decoder can then only go step by step."""
    if isinstance(model, T5) and model.config.head_width % MULTIPLE == 0:
        load_kernels()
        model.decoder.attend_with(_attention, torch.bfloat16)
    for name, child in model.named_children():
        if isinstance(child, Decoder | nn.Linear) and all(size % MULTIPLE == 0 for size in _sizes(child)):
            setattr(model, name, _Decoder(child) if isinstance(child, Decoder) else _Linear(child))
        else:
            to_int8(child)


def _sizes(model: nn.Module) -> Iterator[int]:
    for part in model.modules():
        if isinstance(part, nn.Linear):
            yield from part.weight.shape
        elif isinstance(part, Attention):
            yield part.query.in_features // part.heads
