"""Our quicker forms of a loss and an optimiser, held to PyTorch's own."""

import copy

import pytest
import torch
from torch.nn import functional as F

from tabscribe.models.vocabulary import PAD
from tabscribe.training.losses import word_loss
from tabscribe.training.muon import Muon, inner_matrices


@pytest.mark.parametrize("smoothing", [0, 0.1])
@pytest.mark.parametrize(("is_bfloat16", "tolerance"), [(False, 1e-5), (True, 3e-2)])
def test_the_word_loss_and_its_gradients(smoothing, is_bfloat16, tolerance):
    torch.manual_seed(0)
    output, states = torch.nn.Linear(8, 5000), (3 * torch.randn(700, 8)).requires_grad_()
    targets = torch.randint(5000, (700,)).masked_fill(torch.rand(700) < 0.2, PAD)
    expected = F.cross_entropy(output(states), targets, ignore_index=PAD, reduction="sum", label_smoothing=smoothing)
    with torch.autocast("cpu", torch.bfloat16, is_bfloat16):
        found = word_loss(output, states, targets, smoothing)
    theirs, ours = (
        [loss, *torch.autograd.grad(loss / 7, [states, *output.parameters()])] for loss in (expected, found)
    )
    for right, own in zip(theirs, ours, strict=True):
        assert (own - right).norm() < tolerance * right.norm()


@pytest.mark.parametrize("shape", [(12, 30), (30, 12)])
def test_muon_takes_the_same_steps(shape):
    torch.manual_seed(0)
    start = torch.nn.Parameter(torch.randn(shape))
    own, right = copy.deepcopy(start), copy.deepcopy(start)
    optimizers = (
        Muon([own], torch.tensor(0.1), weight_decay=0.1),
        torch.optim.Muon([right], lr=0.1, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(5):
        own.grad = torch.randn(shape)
        right.grad = own.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    assert (own - right).norm() < 0.03 * (right - start).norm()  # PyTorch's rounds to bfloat16


def test_muon_leaves_tied_and_frozen_weights_and_single_scores_alone():
    words, inner, frozen, score, output = torch.nn.Embedding(9, 4), *(torch.nn.Linear(4, n) for n in (4, 4, 1, 9))
    output.weight = words.weight
    [found] = inner_matrices(torch.nn.ModuleList([words, inner, frozen.requires_grad_(False), score, output]))
    assert found is inner.weight
