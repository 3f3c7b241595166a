import csv
import random

import pytest

import tabscribe
from tabscribe.cli.main import main

TRADES = ["bakery", "florist", "bookshop", "optician"]
STREETS = ["Mill Lane", "High Street", "Quay Road", "Abbey Walk", "North Parade", "Ropewalk"]


def invented_shops(n, seed=0):
    chance = random.Random(seed)
    rows = []
    for _ in range(n):
        name = " ".join(
            "".join(chance.choices("bdklmnprst", k=1) + chance.choices("aeiou", k=2)).title() + "n" for _ in "ab"
        )
        row = {"shop": name, "trade": chance.choice(TRADES), "street": chance.choice([*STREETS, ""])}
        row |= {"staff": str(chance.randint(21, 90)), "delivers": chance.choice(["yes", "no"])}
        row["stock code"] = f"{chance.randrange(10**6):06}"
        article = "an" if row["trade"] == "optician" else "a"
        place = f" on {row['street']}" if row["street"] else ""
        service = "offers home delivery" if row["delivers"] == "yes" else "is collection only"
        row["description"] = f"{name} is {article} {row['trade']}{place}. It has {row['staff']} staff and {service}."
        rows.append(row)
    return rows


@pytest.fixture(scope="session")
def small_settings():
    return {"width": 32, "feed_forward": 64, "decoder_layers": 1, "steps": 300, "batch_size": 16, "learning_rate": 0.01}


@pytest.fixture(scope="session")
def shops_csv(tmp_path_factory):
    path, rows = tmp_path_factory.mktemp("shops") / "shops.csv", invented_shops(300)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="session")
def shops(shops_csv, small_settings):
    """A writer that has learned the invented shops."""
    output = shops_csv.parent / "model"
    return tabscribe.train(shops_csv, output, text="description", recipe="grounded", settings=small_settings)


@pytest.fixture(scope="session")
def restaurants():
    return tabscribe.Writer.load("restaurants")


@pytest.fixture
def command(capfd):
    """Runs the command, and returns its status, output and messages."""

    def run(*arguments):
        capfd.readouterr()
        return main([str(argument) for argument in arguments]), *capfd.readouterr()

    return run
