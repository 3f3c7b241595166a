"""What only a GPU runs, held to what the processor or the plain loop gives."""

import itertools
import random
from dataclasses import replace

import numpy as np
import pytest
import torch

from tabscribe import Writer, train
from tabscribe.cli.main import main
from tabscribe.training import loop
from tabscribe.training.batches import Dataset
from tabscribe.training.config import TrainConfig
from tabscribe.training.updates import Loss

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

CONFIG = TrainConfig(epochs=8, batch_size=8, learning_rate=0.02, checkpoint_seconds=0, precision="float32")
TOWNS = ["Ashby", "Port Ellis", "Marlow"]


class StoppedError(Exception):
    pass


def fit(config, stop_at=None, **options):
    """Two objectives, a changing rate, and a last batch of another shape."""
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(3, 8), torch.nn.Linear(8, 2))
    inputs, calls = torch.randn(43, 3), itertools.count()

    def collate(indices):
        if next(calls) == stop_at:
            raise StoppedError
        return {"x": inputs[indices]}

    def loss_of(outputs):
        return Loss((outputs - 1).square().sum(), outputs.new_full((), len(outputs)))

    objectives = [lambda batch: loss_of(model[0](batch["x"])), lambda batch: loss_of(model(batch["x"]))]
    loop.train(model, objectives, Dataset(np.zeros(43, dtype=np.int64), collate), config, **options)
    return model.cpu().state_dict()


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_replayed_steps_learn_what_the_processor_does_even_after_a_stop(tmp_path, optimizer):
    config = replace(CONFIG, optimizer=optimizer, cuda_graphs=True)
    with pytest.raises(StoppedError):
        fit(config, stop_at=23, checkpoint_path=tmp_path / "checkpoint.safetensors")
    resumed = fit(config, checkpoint_path=tmp_path / "checkpoint.safetensors")
    torch.testing.assert_close(resumed, fit(replace(config, device="cpu")), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [
        ("record-transformer", {"heads": 2, "feed_forward": 32, "decoder_layers": 1, "max_tokens": 16}),
        ("structural", {"embedding": 16, "dropout": 0.0}),
        ("grounded", {"feed_forward": 64, "decoder_layers": 1}),
    ],
)
@pytest.mark.parametrize("cuda_graphs", [False, True])
def test_a_model_trained_there_writes_the_same_on_both(tmp_path, recipe, settings, cuda_graphs):
    chance = random.Random(0)
    tables = [{"town": chance.choice(TOWNS), "staff": chance.choice("358")} for _ in range(90)]
    rows = [table | {"text": "This shop is in {town}, and has {staff} staff.".format(**table)} for table in tables]
    settings = settings | {"width": 32, "steps": 250, "batch_size": 16, "learning_rate": 0.01, "validations": 1}
    settings["cuda_graphs"] = cuda_graphs
    train(rows, tmp_path / "model", text="text", valid=rows[:9], recipe=recipe, settings=settings)
    for device in ("cuda", "cpu"):
        results = Writer.load(tmp_path / "model", device=device).write_many(tables[:12])
        assert [result.text for result in results] == [row["text"] for row in rows[:12]]


@pytest.mark.parametrize(("model", "file"), [("restaurants", "restaurants.csv"), ("basketball", "basketball.csv")])
def test_the_bundled_models_write_true_texts_there(model, file, capfd, pytestconfig):
    shape = ["--group", "Game", "--entity", "Name"] if model == "basketball" else []
    assert main(["write", str(pytestconfig.rootpath / "examples" / file), *shape, "--device", "cuda"]) == 0
    assert len(capfd.readouterr().out.split()) > 50
