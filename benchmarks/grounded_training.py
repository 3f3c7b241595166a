"""Training steps of the `grounded` recipe, beside a plain float32 PyTorch loop on the same model and the same texts.

    python benchmarks/grounded_training.py DATA/trainset.csv

The plain loop shuffles, pads each batch to its longest text, and uses PyTorch's own dropout and AdamW as they come.
"""

import argparse
import copy
import random
import time
from collections.abc import Callable, Sequence
from functools import partial
from unittest.mock import patch

import numpy as np
import torch
from torch.nn import functional as F

from tabscribe.grounding.learn import learn_schema
from tabscribe.readers import read
from tabscribe.recipes import grounded
from tabscribe.recipes.grounded_lessons import Teacher, encode
from tabscribe.training.batches import Batch, Dataset, Indices
from tabscribe.training.updates import Updater


def texts_per_second(step: Callable[[Batch], object], data: Dataset, batches: Sequence[Indices]) -> float:
    step(data.collate(batches[0]))
    began = time.perf_counter()
    for indices in batches:
        step(data.collate(indices))
    return sum(map(len, batches)) / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables")
    parser.add_argument("--sample", type=int, default=500, help="tables to take one pass over")
    args = parser.parse_args()
    examples = random.Random(0).sample(list(read(args.tables)), args.sample)
    schema, settings = learn_schema(examples, None), grounded.Settings()
    lessons, size = Teacher(schema).lessons(examples), settings.training.batch_size
    network, generator = grounded.new_model(lessons, schema, settings)
    data, plain = encode(lessons, generator, settings.value_dropout), copy.deepcopy(network)
    optimizer = torch.optim.AdamW(plain.parameters())

    def plain_step(batch: Batch) -> None:
        total, terms = grounded.loss(plain, batch)
        (total / terms).backward()
        torch.nn.utils.clip_grad_norm_(plain.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    update = Updater(network, [partial(grounded.loss, network)], settings.training, torch.device("cpu"))
    ours = texts_per_second(partial(update, rate=1e-3), data, data.epoch(size, (0,)))
    order = np.random.default_rng(0).permutation(len(data.lengths))
    with patch("tabscribe.models.layers.dropout", F.dropout):
        theirs = texts_per_second(plain_step, data, np.split(order, range(size, len(order), size)))
    print(f"{len(order):,} texts in batches of {size}: {ours:.0f} a second against {theirs:.0f}, {ours / theirs:.1f}x")


if __name__ == "__main__":
    main()
