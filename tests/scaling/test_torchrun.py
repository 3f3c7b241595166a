import itertools
import os
import subprocess
import sys

import torch

from tabscribe.cli.main import main
from tabscribe.models.folder import find

# Each process draws its own dropout, and bfloat16 rounds by batch, so both are off for an exact comparison.
SETTINGS = "width=32 feed_forward=64 dropout=0 value_dropout=0 precision=float32 device=cpu steps=6 validations=1"
TORCHRUN = "-m torch.distributed.run --nproc-per-node 2"
LOOPBACK = "--rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1"


def train_arguments(rows, output, *settings):
    chosen = [word for setting in (*SETTINGS.split(), *settings) for word in ("--set", setting)]
    return ["train", str(rows), "--text", "text", "--recipe", "grounded", "-o", str(output), *chosen]


def distance(one, other):
    one, other = find(one).weights(), find(other).weights()
    return float(torch.cat([(one[name].float() - other[name].float()).flatten() for name in one]).norm())


def test_two_processes_take_the_steps_of_one_with_the_doubled_batch(tmp_path):
    rows = tmp_path / "plants.csv"
    plants = itertools.product(
        ["Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Yew"],
        ("red", "white", "gold"),
        (0, 1),
    )
    lines = [
        f"{name},{color},{name} has {color} leaves{' and it is a fine tree to have' * long}."
        for name, color, long in plants
    ]
    rows.write_text("\n".join(["name,leaves,text", *lines]))
    subprocess.run(
        [
            sys.executable,
            *TORCHRUN.split(),
            *LOOPBACK.split(),
            "-m",
            "tabscribe",
            *train_arguments(rows, tmp_path / "two", "batch_size=4"),
        ],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "OMP_NUM_THREADS": "1"},
        check=True,
        timeout=300,
    )
    assert main(train_arguments(rows, tmp_path / "doubled", "batch_size=8")) == 0
    assert main(train_arguments(rows, tmp_path / "same", "batch_size=4")) == 0
    assert distance(tmp_path / "two", tmp_path / "doubled") < distance(tmp_path / "two", tmp_path / "same") / 100
