"""`DecoderLayer.step` in two compiled calls, one on each side of the cache. A test holds the two forms equal.

For a single table, the sixty small operations of a layer cost as much in Python as their arithmetic does.
States are (batch * beams, width).
"""

from typing import Any

import numpy as np

from tabscribe.models.kernels import Bytes, Floats, Shorts, attend, gelu, layer_norm, linear, serial

Linear = tuple[Bytes, Floats, Floats]  # weights, their scales and the bias
Sublayer = tuple[Floats, Linear, Linear]  # the normalisation's gain and bias as (2, width), and the ways in and out

_LINEAR = "Tuple((int8[:, ::1], float32[::1], float32[::1]))"
_SUBLAYERS = f"UniTuple(Tuple((float32[:, ::1], {_LINEAR}, {_LINEAR})), 3)"
_FOUR_AXES = "float32[:, :, :, ::1]"
_ENTRIES = f"int16[:, :, :, :, :], {_FOUR_AXES}"


@serial
def keys_values(states: Floats, projection: Linear, batch: int, heads: int) -> Shorts:
    """Returns bfloat16, (2, batch, heads, n, head width), for states of (batch * n, width)."""
    bits = linear(states, *projection).view(np.int32).reshape(batch, -1, 2, heads, states.shape[1] // heads)
    _, n, _, _, width = bits.shape
    pair = np.empty((2, batch, heads, n, width), np.int16)
    for table, entry, half, head in np.ndindex(batch, n, 2, heads):
        source, target = bits[table, entry, half, head], pair[half, table, head, entry]
        for column in range(width):
            target[column] = (source[column] + 0x8000) >> 16
    return pair


@serial
def enter(states: Floats, norm: Floats, norm_first: bool) -> Floats:
    return layer_norm(states, norm[0], norm[1]) if norm_first else states


@serial
def _leave(states: Floats, update: Floats, norm: Floats, norm_first: bool) -> Floats:
    for row in range(len(states)):
        for column in range(states.shape[1]):
            update[row, column] += states[row, column]
    return enter(update, norm, not norm_first)


@serial
def _attention(states: Floats, sublayer: Sublayer, norm_first: bool, pair: Shorts, bias: Floats) -> Floats:
    norm, query, output = sublayer
    _, batch, heads, _, width = pair.shape
    queries = linear(enter(states, norm, norm_first), *query).reshape(batch, -1, heads, width)
    mixed = attend(queries, pair[0], pair[1], bias).reshape(states.shape)
    return _leave(states, linear(mixed, *output), norm, norm_first)


@serial
def finish(
    states: Floats,
    sublayers: tuple[Sublayer, Sublayer, Sublayer],
    norm_first: bool,
    past: Shorts,
    ancestors: Floats,
    memory: Shorts,
    cells: Floats,
) -> Floats:
    """The layer's output, once this step's keys and values are among those of the `past`."""
    states = _attention(states, sublayers[0], norm_first, past, ancestors)
    states = _attention(states, sublayers[1], norm_first, memory, cells)
    norm, up, down = sublayers[2]
    return _leave(states, linear(gelu(linear(enter(states, norm, norm_first), *up)), *down), norm, norm_first)


@serial
def attend_anyhow(queries: Floats, keys: Shorts, values: Shorts, bias: Floats) -> Floats:
    return attend(queries, keys, values, bias)


def load_layer() -> None:
    _load(finish, f"float32[:, ::1], {_SUBLAYERS}, boolean, {_ENTRIES}, {_ENTRIES}")


def load_parts() -> None:
    """For a model whose layers stay in PyTorch."""
    _load(attend_anyhow, f"{_FOUR_AXES}, int16[:, :, :, :], int16[:, :, :, :], {_FOUR_AXES}")
    linear.compile("float32[:, ::1], int8[:, ::1], float32[::1], float32[::1]")


def _load(kernel: Any, signature: str) -> None:
    """Load the one version that serves every layout of the cache. Numba would compile one for each."""
    if not kernel.signatures:
        kernel.compile(signature)
        kernel.disable_compile()
