"""A PyTorch model as the search drives it."""

from typing import Any, Protocol

import torch
from torch import Tensor

from tabscribe.models.graphs import Array


class TensorModel(Protocol):
    """A `Stepper` that takes and gives tensors."""

    def step(self, previous: Tensor) -> Tensor: ...
    def reorder(self, parents: Tensor) -> None: ...
    def keep(self, tables: Tensor) -> None: ...


class TensorStepper:
    """With `stays`, the scores of a large vocabulary remain on a GPU. Only `Forbid` and `MinLength` can then apply."""

    def __init__(self, model: TensorModel, device: torch.device, stays: bool = False) -> None:
        self.model, self.device, self.stays = model, device, stays and device.type != "cpu"

    @torch.inference_mode()
    def step(self, previous: Array) -> Any:
        log_probs = self.model.step(torch.as_tensor(previous, device=self.device))
        return log_probs if self.stays else log_probs.cpu().numpy()

    @torch.inference_mode()
    def reorder(self, parents: Array) -> None:
        self.model.reorder(torch.as_tensor(parents, device=self.device))

    @torch.inference_mode()
    def keep(self, tables: Array) -> None:
        self.model.keep(torch.as_tensor(tables, device=self.device))
