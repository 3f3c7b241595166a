"""The grounded network as the search drives it."""

import math

import numpy as np

from tabscribe.decoding.search import follow
from tabscribe.models.graphs import Array, Passes


class GroundedStepper:
    """The beams of a table append to one store of keys and values, and a mask tells each which are its ancestors."""

    def __init__(self, run: Passes, memory: Array, is_cell: Array, beams: int) -> None:
        self.run, self.time = run, 0
        _, _, _, *memories = started = run("start", memory, is_cell)
        self.table, self.past = [is_cell, *started], [part[:, :, :0] for part in memories]
        self.own = np.where(np.eye(beams), 0, -math.inf).astype(np.float32)[None].repeat(len(memory), axis=0)
        self.ancestors = self.own[..., :0]  # (batch, beams, entries): 0 at a beam's ancestors, else minus infinity

    def step(self, previous: Array) -> Array:
        self.ancestors = np.concatenate([self.ancestors, self.own[: len(previous)]], axis=-1)
        inputs = previous, np.array([self.time]), self.ancestors[:, None], *self.table, *self.past
        log_probs, *self.past = self.run("step", *inputs)
        self.time += 1
        return log_probs

    def reorder(self, parents: Array) -> None:
        self.ancestors = follow(self.ancestors, parents)

    def keep(self, tables: Array) -> None:
        self.table, self.past = [part[tables] for part in self.table], [part[tables] for part in self.past]
        self.ancestors = self.ancestors[tables]
