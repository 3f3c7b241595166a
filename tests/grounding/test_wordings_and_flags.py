"""Checking one-row tables with a schema that knows their values and wordings."""

import pytest

from tabscribe.grounding.check import Checker
from tabscribe.grounding.schema import FieldSpec, Schema
from tabscribe.table import Table

CHECKER = Checker(
    Schema(
        fields={
            "name": FieldSpec(kind="name", required=True, values=("The Eagle", "Aromi")),
            "fullname": FieldSpec(kind="name"),
            "near": FieldSpec(kind="name", values=("Raja Indian Cuisine",)),
            "food": FieldSpec(kind="category", required=True, values=("Indian", "Thai")),
            "area": FieldSpec(kind="category", values=("riverside",)),
            "price": FieldSpec(
                kind="category", values=("high", "cheap", "£20-25"), wordings={"cheap": ("low cost", "low priced")}
            ),
            "customer rating": FieldSpec(kind="category", values=("high", "low", "3 out of 5")),
            "familyFriendly": FieldSpec(kind="flag", values=("yes", "no"), wordings={"yes": ("kid friendly",)}),
        },
        plain=("riverside views",),
    )
)
CELLS = {"name": "Eagle", "near": "Raja Indian Cuisine", "food": "Thai", "price": "cheap", "customer rating": "high"}
TABLE = Table.of(CELLS | {"familyFriendly": "no"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The Eagle is a low-cost Thai place near Raja Indian Cuisine, with a high rating.", []),
        ("It isn't very kid friendly, and it is not family-friendly. Yes, no fuss.", []),
        ("It is not Indian, and has riverside views.", []),
        ("It serves Indian food.", [("Indian", "Thai")]),
        ("Aromi is cheap.", [("Aromi", "Eagle")]),
        ("It has a high price.", [("high", "cheap")]),
        ("It is not cheap.", [("not cheap", "cheap")]),
        ("It is kid-friendly.", [("kid-friendly", "no")]),
        ("It is not dear and is kid friendly.", [("kid friendly", "no")]),
        ("It is in the riverside area.", [("riverside", "unsupported")]),
        ("Its customer rating is cheap.", [("cheap", "high")]),
    ],
)
def test_values_and_wordings(text, expected, faults):
    assert faults(CHECKER, text, TABLE) == expected


@pytest.mark.parametrize("phrase", ["low prices", "low price", "low pricing", "low-priced"])
def test_a_wording_holds_in_any_form_of_its_fields_name(phrase, faults):
    text = f"Think {phrase} and a high rating."
    assert faults(CHECKER, text, TABLE) == []
    assert faults(CHECKER, text, Table.of({"price": "£20-25", "customer rating": "high"})) == [(phrase, "£20-25")]
    assert [span.field for span in CHECKER.check(text, TABLE).spans] == ["price", "customer rating"]


def test_a_number_under_another_fields_header_is_contradicted(faults):
    table = Table.of({"price": "£20-25", "customer rating": "3 out of 5"})
    assert faults(CHECKER, "It has a rating of £20-25.", table) == [("£20-25", "3 out of 5")]


def test_a_required_field_that_is_not_said_is_missing():
    (finding,) = CHECKER.check("The Eagle is near Raja Indian Cuisine.", Table.of(CELLS | {"food": "Indian"})).findings
    assert (finding.kind, finding.start, finding.cell.field) == ("missing", None, "food")


def test_a_name_is_said_by_a_fuller_one():
    assert not CHECKER.check("Jo D. Lee cooks.", Table.of({"name": "Jo Lee", "fullname": "Jo D. Lee"})).findings


def test_one_value_in_two_fields_is_traced_to_each():
    result = CHECKER.check(
        "Its rating is high, and so is the cost: high.", Table.of({"price": "high", "customer rating": "high"})
    )
    assert [span.field for span in result.spans] == ["customer rating", "price"]
