"""What a recipe is given, and what it gives back.

A recipe is a module with a frozen dataclass `Settings`, whose defaults are the recipe's, and `fit(job) -> Trained`.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tabscribe.grounding.schema import Schema
from tabscribe.models.folder import ModelFolder, ModelParts
from tabscribe.table import Example
from tabscribe.training.checkpoint import History


@dataclass(frozen=True, kw_only=True)
class Job[S]:
    examples: Iterable[Example]  # each has a text. Can be gone through many times; a large file is then read again
    n_examples: int
    valid: Sequence[Example]  # empty only when there are too few examples to spare one
    settings: S
    work: Path  # for checkpoints: it outlives a kill, and goes when the model is finished
    schema: Schema | None = None  # the user's schema file
    base: ModelFolder | None = None  # a model to fine-tune, whose vocabulary and sizes then hold
    deadline: float | None = None  # on `time.monotonic`'s clock: when `fit` must have returned

    def seconds_left(self, share: float = 1.0) -> float | None:
        """This share of the time until the deadline, as `train(seconds=...)` takes it."""
        return None if self.deadline is None else share * max(0.0, self.deadline - time.monotonic())


@dataclass(frozen=True, kw_only=True)
class Trained:
    parts: ModelParts
    history: History = field(default_factory=History)
    limits: tuple[str, ...] = ()  # sentences for the model card
