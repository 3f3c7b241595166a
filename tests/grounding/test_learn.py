import random
from datetime import date, timedelta

import pytest

from tabscribe.grounding.check import Checker
from tabscribe.grounding.learn import learn_schema
from tabscribe.grounding.schema import FieldSpec, Schema
from tabscribe.table import Example, Record, Table

SYLLABLES = ("al", "ber", "cor", "dun", "el", "fen", "gar", "hal", "is", "jor")


def invented_name(draw):
    return " ".join("".join(draw.sample(SYLLABLES, 3)).title() for _ in range(2))


def cottage(draw):
    cells = {
        "name": invented_name(draw),
        "setting": draw.choice(["coast", "moor", "village"]),
        "guests": str(draw.randint(2, 9)),
        "rooms": str(draw.randint(2, 9)),
        "dogs": draw.choice(["Y", "N"]),
        "free from": (date(2030, 1, 1) + timedelta(draw.randrange(300))).strftime("%b %d, %Y"),
        "extras": ", ".join(draw.sample(["sauna", "piano", "barbecue", "kayak"], 2)),
        "notes": f"Please ring the owner at least {draw.randint(20, 90)} minutes before you arrive",
    }
    text = "{name} is by the {setting}. It sleeps {guests} and has {rooms} chambers.".format(**cells)
    return Example(Table.of(cells), (text,))


def match(draw):
    day = date(2030, 1, 1) + timedelta(draw.randrange(300))
    records, sentences = [], []
    for club in (invented_name(draw), invented_name(draw)):
        scorers = {invented_name(draw): draw.randint(2, 6) for _ in range(3)}
        rows = {club: {"goals": sum(scorers.values()), "corners": draw.randint(20, 30)}}
        rows |= {name: {"club": club, "goals": n, "tackles": draw.randint(2, 6)} for name, n in scorers.items()}
        for name, cells in rows.items():
            records += [Record(name, k, str(v)) for k, v in {"date": day, "name": name, **cells}.items()]
        sentences += [f"{name} netted {n} on {day:%A}." for name, n in scorers.items()]
    return Example(Table(tuple(records)), (" ".join(sentences),))


@pytest.fixture(scope="module")
def cottages():
    draw = random.Random(0)
    return [cottage(draw) for _ in range(80)]


def test_kinds_and_required_fields_are_learned(cottages):
    fields = learn_schema(cottages).fields
    assert [spec.kind for spec in fields.values()] == [
        "name",
        "category",
        "number",
        "number",
        "flag",
        "date",
        "list",
        "text",
    ]
    assert [name for name, spec in fields.items() if spec.required] == ["name", "setting", "guests", "rooms"]
    assert set(fields["extras"].values) == {"sauna", "piano", "barbecue", "kayak"}


def test_cue_words_tell_equal_kinds_of_number_apart(cottages, faults):
    schema = learn_schema(cottages)
    assert (schema.fields["guests"].cues, schema.fields["rooms"].cues) == (("sleeps",), ("chambers",))
    table = Table.of({"guests": "6", "rooms": "3"})
    assert faults(Checker(schema), "It sleeps 3 and has 6 chambers.", table) == [("3", "6"), ("6", "3")]


def test_a_number_is_not_said_for_a_field_that_is_empty(faults):
    draw = random.Random(3)
    rows = [
        {"price": f"{draw.uniform(30, 90):.2f}", "weight": f"{draw.randint(3, 29)} kg", "legs": "4"} for _ in range(9)
    ]
    schema = learn_schema(
        [Example(Table.of(row), ("It costs £{price} and weighs {weight}.".format(**row),)) for row in rows]
    )
    table = Table.of({"weight": "25 kg", "legs": "4"})
    assert faults(Checker(schema), "It costs £4.", table) == [("4", "unsupported")]
    assert faults(Checker(schema), "It costs £25 kg.", table) == [("£25 kg", "25 kg")]
    assert schema.prepare(Table.of({"price": "41.5"})).value("price") == "41.50"


def test_a_column_of_ones_and_zeros_is_yes_or_no(faults):
    rows = [({"wifi": "1"}, "It has wifi."), ({"wifi": "0"}, "It has no wifi.")] * 10
    schema = learn_schema([Example(Table.of(cells), (text,)) for cells, text in rows])
    assert schema.fields["wifi"].required
    assert faults(Checker(schema), "It has wifi.", Table.of({"wifi": "0"})) == [("wifi", "no")]


def test_what_the_user_wrote_is_kept(cottages):
    base = Schema(fields={"town": FieldSpec(kind="name", headers=("setting",))}, unsupported=("cosy",))
    schema = learn_schema(cottages, base)
    assert (schema.fields["town"].kind, schema.fields["town"].mention_rate, schema.unsupported) == (
        "name",
        1,
        ("cosy",),
    )
    assert "setting" not in schema.fields


def test_kinds_of_row_and_their_groups_are_learned(faults):
    draw = random.Random(1)
    schema = learn_schema([match(draw) for _ in range(30)])
    assert Schema.from_dict(schema.to_dict(), "learned") == schema
    assert (schema.rows["member"].within, schema.rows["member"].by) == ("club", "club")
    assert [schema.fields[name].row for name in ("goals", "club goals", "corners", "date")] == [
        "member",
        "club",
        "club",
        "",
    ]
    example = match(draw)
    assert faults(Checker(schema), example.texts[0], example.table) == []
    table = schema.prepare(example.table)
    assert table.value("weekday of date") in example.texts[0]
    name, row = next(
        (name, row)
        for name, row in table.rows.items()
        if "tackles" in row and row["tackles"].value != row["goals"].value
    )
    tackles = row["tackles"].value
    assert faults(Checker(schema), f"{name} netted {tackles}.", table) == [(tackles, row["goals"].value)]


def test_common_nouns_of_german_texts_are_not_names(faults):
    draw = random.Random(2)
    names = [invented_name(draw) for _ in range(20)]
    schema = learn_schema([Example(Table.of({"name": n}), (f"{n} ist ein Gasthaus mit Garten.",)) for n in names])
    text = "Adler ist ein Gasthaus bei Bonn."
    assert faults(Checker(schema), text, Table.of({"name": "Adler"})) == [("Bonn", "unsupported")]
