"""The loss of an output layer over many words, at a fraction of the usual memory traffic."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tabscribe.models.vocabulary import PAD

_LOGITS_AT_ONCE = 2**20  # few enough to stay in a processor's cache


def word_loss(output: nn.Linear, states: Tensor, targets: Tensor, smoothing: float) -> Tensor:
    """The summed cross-entropy of `output(states)`, but for padding. states: (words, width). targets: (words,)."""
    if not states.is_cpu:
        return F.cross_entropy(output(states), targets, ignore_index=PAD, reduction="sum", label_smoothing=smoothing)
    is_word = targets != PAD
    total: Tensor = _InSlices.apply(states[is_word], output.weight, output.bias, targets[is_word], smoothing)
    return total


class _InSlices(torch.autograd.Function):
    """Turns each slice of logits into its own gradient at once, so that the whole is never held."""

    @staticmethod
    def forward(
        context: Any, states: Tensor, weight: Tensor, bias: Tensor, targets: Tensor, smoothing: float
    ) -> Tensor:
        total, to_states = torch.zeros(()), torch.empty_like(states)
        to_weight, to_bias = torch.zeros_like(weight), torch.zeros_like(bias)
        rows = max(256, _LOGITS_AT_ONCE // len(weight))
        for some, right, to_some in zip(
            states.split(rows), targets[:, None].split(rows), to_states.split(rows), strict=True
        ):
            logits = F.linear(some, weight, bias).float()
            expected = (1 - smoothing) * logits.gather(1, right)[:, 0] + smoothing * logits.mean(1)
            errors = logits.softmax(1)
            total += (logits.amax(1) - errors.amax(1).log() - expected).sum()  # the first two give the log-sum-exp
            errors.sub_(smoothing / len(weight)).scatter_add_(1, right, errors.new_full(right.shape, smoothing - 1))
            to_some.copy_(errors @ weight)
            to_weight += errors.T @ some
            to_bias += errors.sum(0)
        context.save_for_backward(to_states, to_weight, to_bias)
        return total

    @staticmethod
    def backward(context: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * scale for gradient in context.saved_tensors), None, None
