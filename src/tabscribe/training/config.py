"""The settings of the training loop, and the learning rate that follows from them."""

from dataclasses import dataclass, replace
from typing import Literal

from tabscribe.settings import require_positive

_USUAL_EPOCHS, _FEWEST_STEPS, _SMALLEST_BATCH = 10, 800, 16


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    epochs: int | None = 10  # None fits the length of the run, and the batch size, to the number of examples
    steps: int | None = None  # the length of the run in batches, in place of `epochs`
    batch_size: int = 64  # examples, for each process
    learning_rate: float = 1e-3
    schedule: Literal["decay", "constant"] = "decay"  # decay: a warm-up, then a straight line to zero
    timed_learning_rate: float | None = None  # under a time limit, decay from this rate instead
    warmup: float = 0.05  # as a share of the run
    optimizer: Literal["adam", "muon"] = "adam"  # muon: for the inner matrices, with Adam for the rest
    beta2: float = 0.999  # of AdamW
    weight_decay: float = 0.0  # of matrices
    clip_norm: float | None = 1.0
    validations: int = 8  # how often in the run, evenly spaced and the last at its end
    checkpoint_seconds: float = 30.0  # the most work that a kill can lose
    seed: int = 1
    device: str = "auto"
    precision: Literal["auto", "float32"] = "auto"  # auto: bfloat16 where the hardware has it
    cuda_graphs: bool = False  # replay whole steps on a GPU; needs few batch shapes and a loss that never syncs

    def __post_init__(self) -> None:
        require_positive(self, "epochs", "steps", "batch_size", "learning_rate", "timed_learning_rate")
        require_positive(self, "clip_norm", "validations")

    def sized_for(self, n_examples: int) -> TrainConfig:
        """Settle an open length. Few examples get more passes, in smaller batches."""
        if self.epochs or self.steps:
            return self
        size = min(self.batch_size, max(_SMALLEST_BATCH, n_examples * _USUAL_EPOCHS // _FEWEST_STEPS))
        return replace(self, batch_size=size, steps=max(_FEWEST_STEPS, n_examples * _USUAL_EPOCHS // size))

    def rate_at(self, progress: float, is_timed: bool) -> float:
        """The learning rate when this share of the run is done."""
        timed_rate = self.timed_learning_rate if is_timed else None
        if self.schedule == "constant" and timed_rate is None:
            return self.learning_rate
        share = progress / self.warmup if progress < self.warmup else (1 - progress) / (1 - self.warmup)
        return (timed_rate or self.learning_rate) * max(share, 0.0)
