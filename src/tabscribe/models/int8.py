"""The shared layers on the kernels for processors: int8 weights, and bfloat16 keys and values in the decoder.

Activations keep 13 bits or more, with a scale for each row, so nearly all of the error is the weights' rounding.
"""

import threading
from collections.abc import Callable

import numba
import numpy as np
import torch
from torch import Tensor, nn

from tabscribe.models import kernels
from tabscribe.models.kernels import MULTIPLE, Floats
from tabscribe.models.layers import Attention, DecoderLayer

_one_at_a_time = threading.Lock()  # where Numba finds no OpenMP, its own pool of threads cannot be shared
_this_thread = threading.local()


def _run(kernel: Callable[..., Floats], *arrays: object) -> Floats:
    """Call a kernel on as many threads as PyTorch is set to use."""
    threads = torch.get_num_threads()
    with _one_at_a_time:
        if getattr(_this_thread, "threads", None) != threads:
            kernels.start()
            numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
            torch.set_num_threads(threads)  # the two share OpenMP's setting, which Numba changes as it starts
            _this_thread.threads = threads
        return kernel(*arrays)


class _Linear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weights = linear.weight.detach()
        scales = weights.abs().amax(dim=1).clamp(min=1e-12) / 127
        bias = torch.zeros_like(scales) if linear.bias is None else linear.bias.detach()
        self.arrays = (weights / scales[:, None]).round().to(torch.int8).numpy(), scales.numpy(), bias.numpy()

    def multiply(self, inputs: Floats) -> Floats:
        rows = np.ascontiguousarray(inputs).reshape(-1, inputs.shape[-1])
        return _run(kernels.linear, rows, *self.arrays).reshape(*inputs.shape[:-1], -1)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.from_numpy(self.multiply(inputs.numpy()))


class _BeamAttention(nn.Module):
    """`Attention` for the steps of a search, whose queries are a table's beams."""

    def __init__(self, attention: Attention) -> None:
        super().__init__()
        self.heads = attention.heads
        self.linears = _Linear(attention.query), _Linear(attention.key_value), _Linear(attention.output)

    def keys_values(self, source: Tensor) -> Tensor:
        pair = self.linears[1].multiply(source.numpy()).reshape(*source.shape[:2], 2, self.heads, -1)
        return torch.from_numpy(pair.transpose(2, 0, 3, 1, 4)).bfloat16()

    def forward(self, states: Tensor, keys_values: Tensor, mask: Tensor | None) -> Tensor:
        query, _, output = self.linears
        queries = query.multiply(states.numpy()).reshape(*states.shape[:2], self.heads, -1)
        keys, values = keys_values.view(torch.int16).numpy()
        if mask is None:
            is_open = np.ones((len(keys), 1, keys.shape[2]), np.bool_)
        else:
            is_open = np.ascontiguousarray((mask if mask.dtype == torch.bool else mask == 0).numpy()[:, 0])
        mixed = _run(kernels.attend, queries, keys, values, is_open)
        return torch.from_numpy(output.multiply(mixed.reshape(states.shape)))


def to_int8(model: nn.Module) -> None:
    """Convert, in place, the layers whose sizes suit the kernels. Decoders can then only go step by step."""
    for name, child in model.named_children():
        if isinstance(model, DecoderLayer) and isinstance(child, Attention):
            if child.query.in_features % (child.heads * MULTIPLE) == 0:
                setattr(model, name, _BeamAttention(child))
        elif isinstance(child, nn.Linear) and child.in_features % MULTIPLE == child.out_features % MULTIPLE == 0:
            setattr(model, name, _Linear(child))
        else:
            to_int8(child)
