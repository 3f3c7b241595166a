"""The operations of a decoding step, for processors. Numba compiles them on first use.

General libraries are tuned for many rows, and a step has one for each beam. These kernels work on four rows at a
time, so that every weight, key and value is read from memory once and used four times. A row's result does not depend
on the other rows, on padding or on the number of threads, down to the last bit.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from tabscribe.models.lanes import LANES, add_integer_products, add_product, floats, prefetch, repeat, store, totals

Floats = NDArray[np.float32]
Shorts = NDArray[np.int16]
Bytes = NDArray[np.int8]
Places = NDArray[np.int64]

MULTIPLE = 2 * LANES  # of every width that the kernels take
_ROWS = 4
_AHEAD = 4096  # items. The processor's own guesses do not run far enough ahead to keep its memory busy
_CACHE_LINE = 32  # items of 16 bits
_VERY_LOW = np.float32(-1e30)

serial = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nsz", "nnan"})
_parallel = numba.njit(cache=True, error_model="numpy", nogil=True, parallel=True)


@_parallel
def linear(inputs: Floats, weights: Bytes, scales: Floats, bias: Floats) -> Floats:
    """inputs (rows, n) times the transpose of weights (m, n) * scales (m), plus the bias."""
    rounded, steps = _round_rows(inputs)
    outputs = np.empty((len(rounded), len(weights)), np.float32)
    for block in numba.prange(len(weights) // MULTIPLE):
        _multiply(rounded, steps, weights, scales, bias, np.int64(block) * MULTIPLE, outputs)
    return outputs[: len(inputs)]


@serial
def _round_rows(inputs: Floats) -> tuple[Shorts, Floats]:
    """Each row as whole multiples of a step of its own, as fine as it can be without overflowing a 32-bit sum."""
    n_rows, width = inputs.shape
    levels = np.float32(min(32_000, 2**31 // (128 * width)))
    rounded = np.zeros((-(-n_rows // _ROWS) * _ROWS, width), np.int16)
    steps = np.zeros(len(rounded), np.float32)
    bits = inputs.view(np.int32)
    for row in range(n_rows):
        largest = np.int32(1 << 28)  # floats without their sign are ordered as their bits are. This one is 2.5e-29
        for column in range(width):
            largest = max(largest, np.int32(bits[row, column] & 0x7FFFFFFF))
        steps[row] = np.int32(largest).view(np.float32) / levels
        scale = np.float32(1) / steps[row]
        for column in range(width):
            rounded[row, column] = np.int32(np.rint(inputs[row, column] * scale))
    return rounded, steps


@serial
def _multiply(
    rows: Shorts,
    steps: Floats,
    weights: Bytes,
    scales: Floats,
    bias: Floats,
    first: np.int64,
    outputs: Floats,
) -> None:
    """Fill a block of the outputs' columns, two at a time."""
    width = rows.shape[1]
    for row in range(0, len(rows), _ROWS):
        for column in range(first, first + MULTIPLE, 2):
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = repeat(np.int32(0))
            for offset in range(0, width, MULTIPLE):
                x, a, b = row * width + offset, column * width + offset, (column + 1) * width + offset
                prefetch(weights, a + offset + _AHEAD)
                a0 = add_integer_products(a0, weights, a, rows, x)
                b0 = add_integer_products(b0, weights, b, rows, x)
                a1 = add_integer_products(a1, weights, a, rows, x + width)
                b1 = add_integer_products(b1, weights, b, rows, x + width)
                a2 = add_integer_products(a2, weights, a, rows, x + 2 * width)
                b2 = add_integer_products(b2, weights, b, rows, x + 2 * width)
                a3 = add_integer_products(a3, weights, a, rows, x + 3 * width)
                b3 = add_integer_products(b3, weights, b, rows, x + 3 * width)
            _put(totals(a0, a1, a2, a3), outputs, row, column)
            _put(totals(b0, b1, b2, b3), outputs, row, column + 1)
    for row in range(len(rows)):
        for column in range(np.uint64(first), np.uint64(first + MULTIPLE)):
            outputs[row, column] = outputs[row, column] * steps[row] * scales[column] + bias[column]


@numba.njit(inline="always")
def _put(numbers: tuple[float, ...], outputs: Floats, row: int, column: int) -> None:
    """Write four numbers down a column. Unsigned indices are spared the test for counting from the end."""
    for place in range(_ROWS):
        outputs[np.uint64(row + place), np.uint64(column)] = numbers[place]


@_parallel
def attend(queries: Floats, keys: Shorts, values: Shorts, bias: Floats) -> Floats:
    """Scaled dot-product attention. Returns the shape of the queries, (batch, beams, heads, head width).

    keys and values: bfloat16, (batch, heads, n, head width), with the last two axes contiguous.
    bias: (batch, 1 or heads, 1 or beams, n), added to the scores. Minus infinity bars an entry.
    """
    batch, beams, heads, _ = queries.shape
    mixed = np.empty(queries.shape, np.float32)
    for task in numba.prange(batch * heads):
        table, head = divmod(np.int64(task), heads)
        for first in range(0, beams, _ROWS):
            own, own_bias = queries[table, :, head], bias[table, head % bias.shape[1]]
            _attend(own, keys[table, head], values[table, head], own_bias, first, mixed[table, :, head])
    return mixed


@serial
def _attend(queries: Floats, keys: Shorts, values: Shorts, bias: Floats, first: int, mixed: Floats) -> None:
    """One head's attention for the four beams from `first` on. Past the last beam, that one stands in."""
    beams, width = queries.shape
    chosen = np.empty((_ROWS, width), np.float32)
    for row in range(_ROWS):
        for column in range(width):
            chosen[row, column] = queries[min(first + row, beams - 1), column] * np.float32(width**-0.5)
    entries, weights = _open_entries(bias, first)
    _add_scores(chosen, keys, values, entries, weights)
    for row in range(_ROWS):
        _softmax(weights[row])
    _mix(weights, values, entries, chosen)
    for row in range(min(_ROWS, beams - first)):
        for column in range(width):
            mixed[first + row, column] = chosen[row, column]


@serial
def _open_entries(bias: Floats, first: int) -> tuple[Places, Floats]:
    """The entries that any of four beams may attend to, and each beam's bias at them."""
    n_entries = bias.shape[1]
    entries, count = np.empty(n_entries, np.uint64), 0
    beams = [min(first + row, len(bias) - 1) for row in range(_ROWS)]
    b0, b1, b2, b3 = bias[beams[0]], bias[beams[1]], bias[beams[2]], bias[beams[3]]
    for entry in range(n_entries):
        entries[np.uint64(count)] = entry
        count += max(b0[entry], b1[entry], b2[entry], b3[entry]) > _VERY_LOW
    scores = np.empty((_ROWS, count), np.float32)
    for row, own in enumerate((b0, b1, b2, b3)):
        for place in range(count):
            scores[row, place] = max(own[entries[place]], _VERY_LOW)
    return entries[:count].view(np.int64), scores


@serial
def _add_scores(queries: Floats, keys: Shorts, values: Shorts, entries: Places, scores: Floats) -> None:
    width = queries.shape[1]
    for place in range(len(entries)):
        start = entries[place] * width
        for offset in range(0, width, _CACHE_LINE):
            prefetch(keys, start + offset + _AHEAD // 4)
            prefetch(values, start + offset)  # memory would be idle while the scores are worked out
        s0 = s1 = s2 = s3 = repeat(np.float32(0))
        for offset in range(0, width, LANES):
            key = floats(keys, start + offset)
            s0 = add_product(s0, key, floats(queries, offset))
            s1 = add_product(s1, key, floats(queries, offset + width))
            s2 = add_product(s2, key, floats(queries, offset + 2 * width))
            s3 = add_product(s3, key, floats(queries, offset + 3 * width))
        sums = totals(s0, s1, s2, s3)
        for row in range(_ROWS):
            scores[row, place] += sums[row]


@serial
def _softmax(scores: Floats) -> None:
    """In place. The C library's exponential takes one number at a time, so this is a polynomial times a power of 2."""
    highest, total = _VERY_LOW, np.float32(0)
    for place in range(len(scores)):
        highest = scores[place] if scores[place] > highest else highest
    for place in range(len(scores)):
        power = max((scores[place] - highest) * np.float32(np.log2(np.e)), np.float32(-64))
        whole = np.rint(power)
        x = (power - whole) * np.float32(np.log(2))
        series = np.float32(1 / 120)
        for coefficient in (1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
            series = series * x + np.float32(coefficient)
        scores[place] = series * np.int32((np.int32(whole) + 127) << 23).view(np.float32)
        total += scores[place]
    for place in range(len(scores)):
        scores[place] *= np.float32(1) / total


@serial
def _mix(weights: Floats, values: Shorts, entries: Places, mixed: Floats) -> None:
    width = mixed.shape[1]
    for offset in range(0, width, MULTIPLE):
        a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = repeat(np.float32(0))
        for place in range(len(entries)):
            start = entries[place] * width + offset
            a, b = floats(values, start), floats(values, start + LANES)
            w0, w1 = repeat(weights[0, place]), repeat(weights[1, place])
            a0, b0, a1, b1 = (
                add_product(a0, a, w0),
                add_product(b0, b, w0),
                add_product(a1, a, w1),
                add_product(b1, b, w1),
            )
            w2, w3 = repeat(weights[2, place]), repeat(weights[3, place])
            a2, b2, a3, b3 = (
                add_product(a2, a, w2),
                add_product(b2, b, w2),
                add_product(a3, a, w3),
                add_product(b3, b, w3),
            )
        for row, (left, right) in enumerate(((a0, b0), (a1, b1), (a2, b2), (a3, b3))):
            store(mixed, row * width + offset, left)
            store(mixed, row * width + offset + LANES, right)


@serial
def layer_norm(states: Floats, gain: Floats, bias: Floats) -> Floats:
    normal = np.empty_like(states)
    n_rows, width = states.shape
    for row in range(n_rows):
        mean = variance = np.float32(0)
        for column in range(width):
            mean += states[row, column]
        mean /= np.float32(width)
        for column in range(width):
            variance += (states[row, column] - mean) * (states[row, column] - mean)
        scale = np.float32(1 / np.sqrt(variance / width + 1e-5))
        for column in range(width):
            normal[row, column] = (states[row, column] - mean) * scale * gain[column] + bias[column]
    return normal


@serial
def gelu(states: Floats) -> Floats:
    """In place, by formula 26.2.19 of Abramowitz and Stegun for the normal distribution, which errs by 1.5e-7."""
    flat = states.reshape(-1)
    for place in range(len(flat)):
        size, series = min(abs(flat[place]), np.float32(8)), np.float32(0.0000053830)
        for coefficient in (0.0000488906, 0.0000380036, 0.0032776263, 0.0211410061, 0.0498673470, 1.0):
            series = series * size + np.float32(coefficient)
        for _ in range(4):
            series *= series
        flat[place] = max(flat[place], np.float32(0)) - size / (series + series)
    return states
