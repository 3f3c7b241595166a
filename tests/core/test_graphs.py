import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

from tabscribe import Writer
from tabscribe.decoding.grounded import GroundedStepper
from tabscribe.errors import ModelError
from tabscribe.models import folder as folders
from tabscribe.models.graphs import Graphs
from tabscribe.models.grounded import GroundedNetwork
from tabscribe.models.passes import Eager, export
from tabscribe.models.report_network import ReportNetwork, SelectionHead
from tabscribe.models.sizes import GroundedConfig, LayerConfig
from tabscribe.readers import ReadOptions

EXAMPLES = {"restaurants": ReadOptions(), "basketball": ReadOptions(group="Game", entity="Name")}


@pytest.fixture(scope="module", params=[(True, 2), (False, 1)], ids=["pre-norm", "post-norm"])
def engines(request, tmp_path_factory):
    torch.manual_seed(0)
    layer = LayerConfig(width=24, heads=2, feed_forward=40, norm_first=request.param[0])
    sentences = GroundedNetwork(GroundedConfig(layer=layer, decoder_layers=request.param[1]), 20, 12)
    network = ReportNetwork(SelectionHead(30, 4), sentences).eval()
    parts = folders.ModelParts(architecture="report", config={}, weights=network.state_dict(), files=export(network))
    return Graphs(folders.save(parts, tmp_path_factory.mktemp("graphs"))), Eager(network)


@pytest.mark.parametrize(("batch", "cells", "beams"), [(1, 1, 1), (2, 9, 4), (11, 3, 2)])
def test_graphs_compute_what_the_network_does_at_other_sizes_than_were_traced(engines, batch, cells, beams):
    def outputs(run):
        chance = np.random.default_rng(0)
        features = chance.integers(4, 20, (batch, cells, 4))
        features[0, 2:] = 0
        is_cell = features[..., 0] > 0
        memory, selection = run("read", features)
        yield from (memory[is_cell], selection[is_cell], *run("rate", chance.integers(0, 30, (batch, cells))))
        stepper = GroundedStepper(run, memory, is_cell, beams)
        for _ in range(5):
            yield stepper.step(chance.integers(4, 15, (batch, beams)))
            stepper.reorder(chance.integers(0, beams, (batch, beams)))

    for ours, expected in zip(*map(outputs, engines), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-4)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_folder_without_graphs_writes_the_same_texts(name, tmp_path, request):
    shutil.copytree(folders.BUNDLED / name, tmp_path / name, ignore=shutil.ignore_patterns("*.onnx"))
    config = json.loads((tmp_path / name / "config.json").read_bytes())
    config["checksums"] = {file: crc for file, crc in config["checksums"].items() if not file.endswith(".onnx")}
    (tmp_path / name / "config.json").write_text(json.dumps(config))
    tables = request.config.rootpath / "examples" / f"{name}.csv"
    with_graphs, without = (Writer.load(model).write_many(tables, EXAMPLES[name]) for model in (name, tmp_path / name))
    assert with_graphs == without


def test_a_damaged_graph_is_named(tmp_path):
    shutil.copytree(folders.BUNDLED / "restaurants", tmp_path / "model")
    (tmp_path / "model" / "step.onnx").write_bytes(b"nothing")
    with pytest.raises(ModelError, match=r"step\.onnx is damaged"):
        Writer.load(tmp_path / "model")


def test_the_bundled_models_need_no_pytorch_and_turn_telemetry_off_first():
    script = """
import os, sys
from tabscribe import Writer
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
class Watch:
    def find_spec(self, name, *_):
        assert name != "torch"
        assert name != "onnxruntime" or os.environ.get("ORT_DISABLE_TELEMETRY") == "1"
sys.meta_path.insert(0, Watch())
Writer.load("basketball")
print(Writer.load("restaurants").write({"name": "Blue Heron", "food": "Thai"}).text, "onnxruntime" in sys.modules)
"""
    printed = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    assert printed.startswith("Blue Heron ")
    assert printed.endswith(" True\n")
