import copy

import pytest
import torch

from tabscribe.models.fast import for_writing
from tabscribe.models.int8 import to_int8
from tabscribe.models.record_transformer import NetworkConfig, RecordStepper, RecordTransformer
from tabscribe.models.sizes import LayerConfig


@pytest.fixture(scope="module", params=[False, True], ids=["post-norm", "pre-norm"])
def models(request):
    torch.manual_seed(0)
    layers = LayerConfig(width=64, heads=2, feed_forward=48, norm_first=request.param)
    plain = RecordTransformer(NetworkConfig(layers=layers, decoder_layers=1), 30, 20).eval()
    with torch.no_grad():  # weights that int8 holds exactly leave little room for a fault to hide in
        for part in plain.modules():
            if isinstance(part, torch.nn.Linear):
                scales = part.weight.abs().amax(dim=1, keepdim=True) / 127
                part.weight.copy_((part.weight / scales).round() * scales)
            elif isinstance(part, torch.nn.LayerNorm):
                part.weight.uniform_(0.5, 1.5)
                part.bias.normal_(std=0.3)
    fast = copy.deepcopy(plain)
    to_int8(fast)
    return plain, fast


@torch.inference_mode()
def wander(model, features, is_record, beams, tables=slice(None)):
    """Log-probabilities along random texts whose beams change places, for longer than the cache's first store."""
    chance = torch.Generator().manual_seed(1)
    stepper = RecordStepper(model, features[tables], None if is_record is None else is_record[tables], beams)
    steps = []
    for _ in range(40):
        steps.append(stepper.step(torch.randint(4, 20, (len(features), beams), generator=chance)[tables]))
        stepper.reorder(torch.randint(beams, (len(features), beams), generator=chance)[tables])
    return torch.stack(steps, dim=1)


@pytest.mark.parametrize("beams", [1, 4, 6])
def test_the_kernels_agree_with_pytorch(models, beams):
    features = torch.randint(4, 30, (3, 21, 4))
    is_record = torch.arange(21) < torch.tensor([[21], [1], [9]])
    expected, found = (wander(model, features, is_record, beams) for model in models)
    assert 0 < (found - expected).abs().max() < 0.01


def test_the_batch_changes_no_bit(models):
    features = torch.randint(4, 30, (3, 21, 4))
    assert torch.equal(wander(models[1], features, None, 4)[1:2], wander(models[1], features, None, 4, slice(1, 2)))


def test_half_precision_weights_agree_with_pytorch(models):
    features = torch.randint(4, 30, (2, 21, 4))
    half = for_writing(copy.deepcopy(models[0]), torch.device("cpu"))
    torch.testing.assert_close(wander(half, features, None, 4), wander(models[0], features, None, 4), atol=5e-3, rtol=0)
