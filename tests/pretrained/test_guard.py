"""Which words the guard allows, and what is left of a text without the others."""

import random

import pytest

from tabscribe.grounding.guard import learn_guard
from tabscribe.grounding.guard_cuts import Cutter
from tabscribe.grounding.learn import learn_schema
from tabscribe.recipes.choose import ENOUGH_TEXTS, choose_recipe
from tabscribe.recipes.pretrained import align
from tabscribe.table import Example, Table


def person(draw):
    """Invented people. All have a full name, and only a field of their own tells a cricketer from a cyclist."""
    name = " ".join("".join(draw.sample(["bo", "da", "fe", "gi", "ku", "la", "mo"], 3)).title() for _ in range(2))
    cells = {"name": name, "born": str(draw.randrange(1900, 2000)), "town": draw.choice(["Ashby", "Brill", "Cray"])}
    trade = draw.choice(["cricketer", "cyclist", "poet", "potter"])
    if trade in ("poet", "potter"):
        cells["trade"] = trade
    else:
        cells["wickets" if trade == "cricketer" else "stages"] = str(draw.randrange(300, 900))
    praise = draw.choice(["", "", "", "gifted ", "retired "])
    text = (
        f"{name} (born {cells['born']}) is a {praise}{trade} who {draw.choice(['lives', 'works'])} in {cells['town']}."
    )
    return Example(Table.of(cells), (text,))


@pytest.fixture(scope="module")
def people():
    draw = random.Random(0)
    examples = [person(draw) for _ in range(160)]
    schema = learn_schema(examples)
    texts = align(examples, schema)
    return schema, learn_guard(texts, schema), Cutter(texts)


ANN = {"name": "Ann Lee", "born": "1950", "town": "Brill"}


def allowed(people, cells):
    schema, guard, _ = people
    return guard.allowed(Table.of(cells), schema)


def test_an_occupation_needs_a_sign_in_the_row(people):
    trades = {"cricketer", "cyclist", "poet", "potter"}
    assert allowed(people, ANN | {"wickets": "12"}) & trades == {"cricketer"}
    assert allowed(people, ANN | {"stages": "12"}) & trades == {"cyclist"}
    assert not allowed(people, ANN) & trades


def test_a_link_is_allowed_only_with_its_field(people):
    assert {"lives", "works", "born"} <= allowed(people, ANN)
    assert not {"lives", "works", "born"} & allowed(people, {"name": "Ann Lee"})


def test_praise_is_not_allowed_however_often_it_comes(people):
    assert not {"gifted", "retired"} & allowed(people, ANN | {"wickets": "12", "trade": "poet"})


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("Ann Lee is a poet who lives in Brill.", "Ann Lee is a poet who lives in Brill."),
        ("Ann Lee is a gifted poet.", "Ann Lee is a poet."),
        ("Ann Lee is a dancer, spy and poet.", "Ann Lee is a poet."),
        ("Ann Lee is a poet and spy. She sailed to Peru.", "Ann Lee is a poet."),
        ("Ann Lee is a spy who lives in Brill.", "Ann Lee lives in Brill."),
        ("Ann Lee is a famous spy from Brill.", "Ann Lee is from Brill."),
        ("Ann Lee (Welsh: Nan; born 1950 in Oslo) is a poet.", "Ann Lee (born 1950) is a poet."),
        ("Ann Lee (born 1950) is a spy.", "Ann Lee (born 1950)."),
        ("The Zork lives in Brill.", ""),
        ("Dame Ann Lee is a poet.", "Ann Lee is a poet."),
        ("Nobody knows much about spies.", ""),
    ],
)
def test_a_cut_text_is_true_and_whole(people, text, rest):
    schema, _, cutter = people
    cells = ANN | {"trade": "poet"}
    (aligned,) = align([Example(Table.of(cells), (text,))], schema)
    assert cutter.cut(aligned, allowed(people, cells) | {"from"}, lambda word: True) == rest


@pytest.mark.parametrize(
    ("cells", "text", "count", "recipe"),
    [
        (ANN, "Ann Lee lives in Brill.", 200, "pretrained"),
        (ANN, "Ann Lee lives in Brill.", ENOUGH_TEXTS, "grounded"),
        (ANN, "Ann Lee lives in Brill. " + "She once sailed round the world. " * 9, ENOUGH_TEXTS, "pretrained"),
        (ANN, "Энн Ли живёт в Брилле.", 200, "grounded"),
        ({f"column {n}": "7" for n in range(100)}, "It is 7.", 200, "grounded"),
    ],
)
def test_the_recipe_is_chosen_by_the_data(cells, text, count, recipe):
    assert choose_recipe([Example(Table.of(cells), (text,))] * count, count)[0] == recipe
