"""The training loop of every architecture.

A run's progress is the larger of its share of steps and its share of time. The learning rate and the validations
follow the progress, so a run under a time limit is a whole, shorter run and not the start of a long one.
"""

import itertools
import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from tabscribe.errors import DataError, SettingsError
from tabscribe.training import checkpoint, processes
from tabscribe.training.batches import Batch, Dataset, Indices
from tabscribe.training.checkpoint import History
from tabscribe.training.config import TrainConfig
from tabscribe.training.updates import Objective, Updater

log = logging.getLogger(__name__)
_LOSS_POINTS = 200  # on a run's curve


def train(
    model: nn.Module,
    objectives: Sequence[Objective],
    data: Dataset,
    config: TrainConfig,
    *,
    validate: Callable[[], float] | None = None,
    checkpoint_path: Path | None = None,
    seconds: float | None = None,
) -> History:
    """Train `model`, and leave it in evaluation mode with the weights that validated best.

    Each objective makes an update of its own on every batch, in order. `validate` is called in evaluation mode, and
    higher is better. If `checkpoint_path` exists the run goes on from there; a finished run returns at once.
    Seed PyTorch before building the model: the loop seeds only what happens in it.
    """
    if not len(data.lengths):
        raise DataError("There is no example to learn from. Check that the texts are about their tables.")
    run = _Run(model, objectives, data, config.sized_for(len(data.lengths)), validate, checkpoint_path, seconds)
    run.finish()
    return run.history


def mean_loss(objective: Objective, data: Dataset, batch_size: int, device: torch.device) -> float:
    """An objective's mean over a data set. Its negative serves as a validation score."""
    total = terms = 0.0
    for indices in data.epoch(batch_size, seed=(0,)):
        loss = objective({name: tensor.to(device) for name, tensor in data.collate(indices).items()})
        total, terms = total + float(loss.total), terms + float(loss.terms)
    return total / max(terms, 1)


class _Run:
    def __init__(
        self,
        model: nn.Module,
        objectives: Sequence[Objective],
        data: Dataset,
        config: TrainConfig,
        validate: Callable[[], float] | None,
        checkpoint_path: Path | None,
        seconds: float | None,
    ) -> None:
        self.data, self.config, self.validate, self.checkpoint_path = data, config, validate, checkpoint_path
        self.device = processes.join(config.device)
        self.model = model.to(self.device)
        self.update = Updater(self.model, objectives, config, self.device)
        self.batch_size = config.batch_size * processes.size()
        self.steps_per_epoch = math.ceil(len(data.lengths) / self.batch_size)
        self.n_steps = config.steps or (config.epochs or 1) * self.steps_per_epoch
        self.history = History(time_limit=None if seconds is None else max(seconds, 1e-3))
        self.best: dict[str, Tensor] = {}
        self.recent_losses: list[Tensor] = []
        self.validation_seconds = 0.0
        torch.manual_seed(config.seed + processes.rank())
        if checkpoint_path and checkpoint_path.exists():
            self._restore(checkpoint_path)
        self.began = time.monotonic() - self.history.seconds
        self.saved_at = time.monotonic()

    def finish(self) -> None:
        history = self.history
        is_quiet = processes.rank() > 0 or not log.isEnabledFor(logging.INFO)
        layout = "Training {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left{postfix}"
        with tqdm(total=1.0, initial=history.progress, bar_format=layout, mininterval=1, disable=is_quiet) as bar:
            batches = self._batches()
            self.model.train()
            while history.progress < 1:
                self._step(next(batches))
                bar.set_postfix_str(f"loss {history.losses[-1][1]:.3f}" if history.losses else "", refresh=False)
                bar.update(history.progress - bar.n)
        if self.best:
            self.model.load_state_dict(self.best)
        self.model.eval()

    def _batches(self) -> Iterator[Batch]:
        first_epoch, done = divmod(self.history.step, self.steps_per_epoch)
        for epoch in itertools.count(first_epoch):
            for indices in self.data.epoch(self.batch_size, seed=(abs(self.config.seed), epoch))[done:]:
                self.history.examples += len(indices)
                yield self.data.collate(_own_share(indices))
            done = 0

    def _step(self, batch: Batch) -> None:
        history, before = self.history, self.history.progress
        rate = self.config.rate_at(max(before, (history.step + 0.5) / self.n_steps), history.time_limit is not None)
        self.recent_losses.append(self.update(batch, rate))
        history.step += 1
        history.seconds = time.monotonic() - self.began
        by_time = (history.seconds + self.validation_seconds) / history.time_limit if history.time_limit else 0.0
        history.progress = processes.agree(min(1.0, max(before, history.step / self.n_steps, by_time)))

        def has_passed_one_of(marks: int) -> bool:
            return int(history.progress * marks) > int(before * marks)

        if has_passed_one_of(_LOSS_POINTS):
            self._record_loss()
        if self.validate and has_passed_one_of(self.config.validations):
            self._record_score(self.validate)
        is_due = history.progress == 1 or time.monotonic() - self.saved_at >= self.config.checkpoint_seconds
        if self.checkpoint_path and is_due and processes.rank() == 0:
            self._save(self.checkpoint_path)

    def _record_loss(self) -> None:
        loss = float(processes.mean(torch.stack(self.recent_losses).mean()))
        if not math.isfinite(loss):
            raise SettingsError(f"Training diverged at step {self.history.step}. Try a lower --set learning_rate.")
        self.history.losses.append((self.history.step, loss))
        self.recent_losses.clear()

    def _record_score(self, validate: Callable[[], float]) -> None:
        began = time.monotonic()
        self.model.eval()
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            score = processes.agree(validate())
        self.model.train()
        if score >= max((earlier for _, earlier in self.history.scores), default=-math.inf):
            self.best = {name: tensor.clone() for name, tensor in self.model.state_dict().items()}
        self.history.scores.append((self.history.step, score))
        self.validation_seconds = time.monotonic() - began
        log.debug("Step %d: validation score %.4f", self.history.step, score)

    def _save(self, path: Path) -> None:
        random = {"cpu": torch.get_rng_state()}
        if self.device.type == "cuda":
            random["cuda"] = torch.cuda.get_rng_state(self.device)
        sections = {"model": self.model.state_dict(), "best": self.best, "random": random}
        if self.history.progress < 1:
            sections["optimizer"] = self.update.state()
        checkpoint.save(path, self.history, sections)
        self.saved_at = time.monotonic()

    def _restore(self, path: Path) -> None:
        self.history, sections = checkpoint.load(path)
        self.model.load_state_dict(sections["model"])
        self.update.restore(sections["optimizer"])
        self.best = sections["best"]
        if processes.rank() == 0:
            torch.set_rng_state(sections["random"]["cpu"])
            if self.device.type == "cuda" and "cuda" in sections["random"]:
                torch.cuda.set_rng_state(sections["random"]["cuda"], self.device)
        log.info("Resuming at step %d (%.0f%% done).", self.history.step, 100 * self.history.progress)


def _own_share(indices: Indices) -> Indices:
    """This process's part of a batch. One with fewer examples than there are processes repeats some."""
    return np.resize(indices, max(len(indices), processes.size()))[processes.rank() :: processes.size()]
