"""Encoded examples, kept as flat arrays and cut into padded batches."""

from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tabscribe.models.vocabulary import PAD

Batch = dict[str, Tensor]
Indices = NDArray[np.int64]


class Ragged:
    """Rows of 32-bit integers of any length, without a Python object for each."""

    def __init__(self, rows: Iterable[Iterable[int]] = ()) -> None:
        self._values, self._offsets = array("i"), array("q", [0])
        for row in rows:
            self.append(row)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def append(self, row: Iterable[int]) -> None:
        self._values.extend(row)
        self._offsets.append(len(self._values))

    def lengths(self) -> Indices:
        return np.diff(self._offsets).astype(np.int64)

    def padded(self, indices: Indices, multiple: int = 1, fill: int = PAD) -> Tensor:
        """These rows as (len(indices), length): the longest one's length, rounded up to a `multiple`."""
        offsets = np.frombuffer(self._offsets, dtype=np.int64)
        starts, lengths = offsets[indices], offsets[indices + 1] - offsets[indices]
        positions = np.arange(-(-lengths.max() // multiple) * multiple)
        values = np.frombuffer(self._values, dtype=np.int32).take(starts[:, None] + positions, mode="clip")
        return torch.from_numpy(np.where(positions < lengths[:, None], values, fill)).long()


@dataclass(frozen=True)
class Dataset:
    """What the loop needs of the training data."""

    lengths: Indices  # one an example. Examples of like length share a batch; all equal gives plain shuffling
    collate: Callable[[Indices], Batch]  # may draw from PyTorch's global generator, which a checkpoint restores

    def epoch(self, batch_size: int, seed: tuple[int, ...]) -> list[Indices]:
        """Every example once, in shuffled batches."""
        random = np.random.default_rng(seed)
        order = random.permutation(len(self.lengths))
        pool = 50 * batch_size  # sorting within pools keeps padding low and the batches varied
        batches = []
        for start in range(0, len(order), pool):
            indices = order[start : start + pool]
            indices = indices[np.argsort(self.lengths[indices], kind="stable")]
            batches += np.split(indices, range(batch_size, len(indices), batch_size))
        return [batches[position] for position in random.permutation(len(batches))]
