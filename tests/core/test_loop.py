import itertools
from dataclasses import replace

import numpy as np
import pytest
import torch

from tabscribe.errors import ModelError, SettingsError
from tabscribe.training import loop
from tabscribe.training.batches import Dataset, Ragged
from tabscribe.training.config import TrainConfig
from tabscribe.training.updates import Loss

CONFIG = TrainConfig(epochs=6, batch_size=8, learning_rate=0.05, checkpoint_seconds=0, device="cpu")


class StoppedError(Exception):
    pass


def fit(config=CONFIG, stop_at=None, **options):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(3, 8), torch.nn.Dropout(0.1), torch.nn.Linear(8, 1))
    inputs, calls = torch.randn(40, 3), itertools.count()

    def objective(batch):
        if next(calls) == stop_at:
            raise StoppedError
        errors = model(batch["x"])[:, 0] - batch["x"].sum(dim=1)
        return Loss(errors.square().sum(), torch.tensor(len(errors)))

    if "validate" in options:
        options["validate"] = lambda score=options["validate"]: score(model)
    data = Dataset(np.zeros(40, dtype=np.int64), lambda indices: {"x": inputs[indices]})
    return model, loop.train(model, [objective], data, config, **options)


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_a_stopped_run_ends_with_the_weights_of_an_unbroken_one(tmp_path, optimizer):
    config, path = replace(CONFIG, optimizer=optimizer), tmp_path / "checkpoint.safetensors"
    with pytest.raises(StoppedError):
        fit(config, stop_at=13, checkpoint_path=path)
    resumed, history = fit(config, stop_at=17, checkpoint_path=path)  # 17 steps are left, numbered 0 to 16
    torch.testing.assert_close(resumed.state_dict(), fit(config)[0].state_dict(), rtol=0, atol=0)
    assert history.step == 30
    assert history.losses[-1][1] < history.losses[0][1] / 5


def test_the_weights_that_validated_best_are_kept():
    seen, scores = [], iter([1.0, 3.0, 2.0])

    def validate(model):
        seen.append(model[0].weight.clone())
        return next(scores)

    model, _ = fit(replace(CONFIG, validations=3), validate=validate)
    assert torch.equal(model[0].weight, seen[1])
    assert not torch.equal(seen[1], seen[2])


def test_a_time_limit_ends_the_run_with_its_schedule_complete(monkeypatch):
    clock = itertools.count()
    monkeypatch.setattr(loop.time, "monotonic", lambda: float(next(clock)))
    _, history = fit(replace(CONFIG, epochs=10_000), seconds=50)
    assert history.progress == 1
    assert 10 < history.step <= 50


def test_a_timed_run_takes_its_own_rate():
    config = TrainConfig(learning_rate=1e-4, schedule="constant", timed_learning_rate=1e-2, warmup=0.1)
    assert config.rate_at(0.55, is_timed=False) == 1e-4
    assert [config.rate_at(at, is_timed=True) for at in (0.05, 0.55, 1)] == pytest.approx([5e-3, 5e-3, 0])


def test_divergence_and_damage_get_a_message(tmp_path):
    with pytest.raises(SettingsError, match="diverged"):
        fit(replace(CONFIG, learning_rate=1e30, clip_norm=None))
    (tmp_path / "checkpoint.safetensors").write_bytes(b"not a checkpoint")
    with pytest.raises(ModelError, match="damaged"):
        fit(checkpoint_path=tmp_path / "checkpoint.safetensors")


def test_an_epoch_holds_every_example_once():
    batches = Dataset(np.arange(1003) % 17, dict).epoch(10, seed=(1,))
    assert sorted(np.concatenate(batches)) == list(range(1003))


def test_ragged_rows_are_padded():
    rows = Ragged([[1, 2, 3], [], [4]])
    assert rows.padded(np.array([2, 1, 0]), multiple=2).tolist() == [[4, 0, 0, 0], [0, 0, 0, 0], [1, 2, 3, 0]]
