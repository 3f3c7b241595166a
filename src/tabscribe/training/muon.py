"""Muon (Jordan and others, 2024): momentum whose step for a matrix is equally long in every direction.

PyTorch's own works in bfloat16, and on a processor without it takes longer than the rest of a training step.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_QUINTIC = (3.4445, -4.775, 2.0315)  # five rounds of it take any singular value but the least to about 1
_ADAM_SIZE = 0.2  # the root mean square of a usual Adam step at rate 1, so that one rate serves both


def inner_matrices(model: nn.Module) -> list[Tensor]:
    """The weights that suit Muon. An embedding's rows and a single score's weights do better under Adam."""
    embeddings = {module.weight for module in model.modules() if isinstance(module, nn.Embedding)}
    weights = (module.weight for module in model.modules() if isinstance(module, nn.Linear))
    return [w for w in dict.fromkeys(weights) if w.requires_grad and w not in embeddings and min(w.shape) > 1]


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], rate: Tensor, weight_decay: float) -> None:
        super().__init__([{"params": list(matrices)}], {})
        self.rate, self.weight_decay = rate, weight_decay

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for matrix in self.param_groups[0]["params"]:
            if matrix.grad is None:
                continue
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            direction = _orthogonal(matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM))
            matrix -= self.rate * (_ADAM_SIZE * max(matrix.shape) ** 0.5 * direction + self.weight_decay * matrix)


def _orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with the same singular vectors, and singular values near 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.square().sum().sqrt() + 1e-7)
    linear, cubic, quintic = _QUINTIC
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
