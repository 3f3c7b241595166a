import random
import re

import pytest

from tabscribe import train
from tabscribe.errors import SettingsError
from tabscribe.table import Example, Record, Table

NAMES = [first + last for first in ("Ash", "Bex", "Cor", "Dun", "El", "Fen") for last in ("by", "ton", "ley", "wick")]


def chain(chance):
    """Ten shops, and a text about any two of them. Only the row of the name just said holds the right number."""
    shops = chance.sample(NAMES, 10)
    records = []
    for shop in shops:
        records += [Record(shop, "name", shop)]
        records += [Record(shop, field, str(chance.randrange(10, 40))) for field in ("sold", "staff", "rent")]
    table = Table(tuple(records))
    return Example(table, (" ".join(f"{s} sold {table.value('sold', s)} units." for s in chance.sample(shops, 2)),))


def test_a_primed_model_soon_finds_the_number_of_the_row_that_it_named(toy, tmp_path):
    chance = random.Random(1)
    examples, fresh = [chain(chance) for _ in range(600)], [chain(chance).table for _ in range(30)]

    def n_right(primed):
        settings = toy | {"width": 64, "steps": 200, "batch_size": 16, "optimizer": "muon", "schedule": "decay"}
        output, settings = tmp_path / str(primed), settings | {"primed": primed}
        writer = train(examples, output, valid=examples[:1], recipe="record-transformer", settings=settings)
        claims = [re.match(r"(\w+) sold (\d+)", text) for text in writer.generator.draft(fresh)]
        return sum(
            bool(claim) and t.value("sold", claim[1]) == claim[2] for t, claim in zip(fresh, claims, strict=True)
        )

    assert n_right(primed=True) >= 24
    assert n_right(primed=False) <= 12


def test_any_width_can_be_primed_and_fine_tuning_does_not_prime_again(shops, toy, tmp_path):
    settings = toy | {"width": 12, "heads": 3, "primed": True, "steps": 3}
    base = train(shops, tmp_path / "base", text="text", recipe="record-transformer", settings=settings).folder
    tuned = train(shops, tmp_path / "tuned", text="text", base=base.path, settings={"learning_rate": 1e-9}).folder
    before, after = base.weights(), tuned.weights()
    assert all((before[name] - after[name]).abs().max() < 1e-6 for name in before)


def test_priming_needs_the_record_embedding(shops, tmp_path):
    settings = {"primed": True, "record_embedding": False}
    with pytest.raises(SettingsError, match="record embedding"):
        train(shops, tmp_path / "model", text="text", recipe="record-transformer", settings=settings)
