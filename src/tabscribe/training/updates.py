"""One training step: for each objective in turn, a forward pass, a backward pass and an update."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from tabscribe.models.hardware import has_bfloat16
from tabscribe.training import processes
from tabscribe.training.batches import Batch
from tabscribe.training.config import TrainConfig
from tabscribe.training.muon import Muon, inner_matrices


class Loss(NamedTuple):
    """A sum and the number of its terms. Kept apart, they let processes with unequal batches take the true mean."""

    total: Tensor
    terms: Tensor


Objective = Callable[[Batch], Loss]


class _Objectives(nn.Module):
    """Distributed training synchronises what runs inside a module's `forward`, so the objectives run inside one."""

    def __init__(self, model: nn.Module, objectives: Sequence[Objective]) -> None:
        super().__init__()
        self.model, self.objectives = model, objectives

    def forward(self, index: int, batch: Batch) -> Tensor:
        total, terms = self.objectives[index](batch)
        return total / processes.mean(terms).clamp(min=1e-6)


class Updater:
    def __init__(
        self, model: nn.Module, objectives: Sequence[Objective], config: TrainConfig, device: torch.device
    ) -> None:
        self.config, self.device, self.n_objectives = config, device, len(objectives)
        self.parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        self.losses: nn.Module = _Objectives(model, objectives)
        if processes.size() > 1:
            self.losses = DistributedDataParallel(self.losses, find_unused_parameters=True)
        self.is_bfloat16 = config.precision == "auto" and has_bfloat16(device)
        self.is_graphed = config.cuda_graphs and device.type == "cuda" and processes.size() == 1
        self.rate = torch.tensor(config.learning_rate, device=device)  # a tensor, so that a graph sees it change
        inner = dict.fromkeys(inner_matrices(model) if config.optimizer == "muon" else ())
        groups = [
            {
                "params": [p for p in self.parameters if p.ndim > 1 and p not in inner],
                "weight_decay": config.weight_decay,
            },
            {"params": [p for p in self.parameters if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self.optimizers = [
            torch.optim.AdamW(groups, lr=self.rate, betas=(0.9, config.beta2), fused=True, capturable=self.is_graphed),
            Muon(inner, self.rate, config.weight_decay),
        ]
        self._graphs = _Graphs(device) if self.is_graphed else None

    def __call__(self, batch: Batch, rate: float) -> Tensor:
        """Learn from a batch. Returns the last objective's mean loss, without waiting for the device."""
        self.rate.fill_(rate)
        if self._graphs:
            return self._graphs(self._update, batch)
        return self._update({name: tensor.to(self.device, non_blocking=True) for name, tensor in batch.items()})

    def _update(self, batch: Batch) -> Tensor:
        for index in range(self.n_objectives):
            with torch.autocast(self.device.type, torch.bfloat16, self.is_bfloat16, cache_enabled=False):
                loss: Tensor = self.losses(index, batch)
            loss.backward()
            if self.config.clip_norm:
                nn.utils.clip_grad_norm_(self.parameters, self.config.clip_norm, foreach=True)
            for optimizer in self.optimizers:
                optimizer.step()
                optimizer.zero_grad()
        return loss.detach()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{index}.{name}": tensor for index, state in enumerate(self._states()) for name, tensor in state.items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        states = self._states()
        for key, tensor in state.items():
            index, name = key.split(".")
            states[int(index)][name] = tensor.to(self.device, copy=True)

    def _states(self) -> list[dict[str, Tensor]]:
        """What the optimisers keep for each parameter. Checkpoints rely on this order."""
        return [each.state[p] for each in self.optimizers for group in each.param_groups for p in group["params"]]


class _Graphs:
    """Runs a step as a CUDA graph, one for each shape of batch, since launching small kernels costs more than them."""

    EAGER_RUNS = 2  # of each shape before its capture: the optimiser and the libraries allocate on first use

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self.stream = torch.cuda.Stream(device)
        self.pool = torch.cuda.graph_pool_handle()
        self.runs: Counter[tuple[torch.Size, ...]] = Counter()
        self.captured: dict[tuple[torch.Size, ...], tuple[torch.cuda.CUDAGraph, Batch, Tensor]] = {}

    def __call__(self, update: Callable[[Batch], Tensor], batch: Batch) -> Tensor:
        """`update` is not kept: in a reference cycle, the graphs could be freed during a later run's capture."""
        shape = tuple(tensor.shape for tensor in batch.values())
        self.runs[shape] += 1
        if shape not in self.captured:
            inputs = {name: tensor.to(self.device, copy=True) for name, tensor in batch.items()}
            if self.runs[shape] <= self.EAGER_RUNS:
                return self._run_eagerly(update, inputs)
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, self.pool, self.stream):
                self.captured[shape] = graph, inputs, update(inputs)
        graph, inputs, loss = self.captured[shape]
        for name, tensor in batch.items():
            inputs[name].copy_(tensor.pin_memory(), non_blocking=True)  # unpinned, it would wait for the last step
        graph.replay()
        return loss.clone()

    def _run_eagerly(self, update: Callable[[Batch], Tensor], batch: Batch) -> Tensor:
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            loss = update(batch)
        torch.cuda.synchronize()
        return loss
