"""The state of an unfinished run, in one safetensors file that is replaced whole or not at all."""

import dataclasses
import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from tabscribe.errors import ModelError

FORMAT_VERSION = 1
Sections = dict[str, dict[str, Tensor]]  # "model", "best", "optimizer" and "random", each tensors by name


@dataclass
class History:
    """How far a run has come, and its curves."""

    step: int = 0
    seconds: float = 0.0  # spent in the loop, over all attempts
    time_limit: float | None = None
    progress: float = 0.0  # from 0 to 1
    examples: int = 0  # seen, counting repeats
    losses: list[tuple[int, float]] = field(default_factory=list)  # step, mean training loss since the last entry
    scores: list[tuple[int, float]] = field(default_factory=list)  # step, validation score

    def followed_by(self, later: History) -> History:
        """Two stages as one run."""
        return History(
            step=self.step + later.step,
            seconds=self.seconds + later.seconds,
            progress=later.progress,
            examples=self.examples + later.examples,
            losses=self.losses + [(self.step + step, loss) for step, loss in later.losses],
            scores=self.scores + [(self.step + step, score) for step, score in later.scores],
        )


def save(path: Path, history: History, sections: Sections) -> None:
    tensors = {
        f"{section}/{name}": tensor.detach().to("cpu", copy=True).contiguous()
        for section, named in sections.items()
        for name, tensor in named.items()
    }
    metadata = {"format_version": str(FORMAT_VERSION), "history": json.dumps(dataclasses.asdict(history))}
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".writing")
    save_file(tensors, unfinished, metadata)
    with unfinished.open("rb+") as file:
        os.fsync(file.fileno())
    unfinished.replace(path)


def load(path: Path) -> tuple[History, Sections]:
    sections: Sections = {"model": {}, "best": {}, "optimizer": {}, "random": {}}
    try:
        with safe_open(path, "pt") as file:
            history = History(**json.loads(file.metadata()["history"]))
            for key in file.keys():  # noqa: SIM118 (not a dict)
                section, name = key.split("/", 1)
                sections[section][name] = file.get_tensor(key)
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"The checkpoint {path} is damaged ({error}). Add --overwrite to start again.") from error
    return history, sections
