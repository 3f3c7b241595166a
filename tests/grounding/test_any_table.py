"""Checking with no schema at all."""

import pytest

from tabscribe.grounding.check import Checker
from tabscribe.grounding.schema import Schema
from tabscribe.table import Record, Table

CHECKER = Checker(Schema())
HOUSE = Table.of(
    {
        "address": "14 Elm Street",
        "city": "Malmö",
        "price": "£425,000",
        "Cost price": "£300,000",
        "bedrooms": "3",
        "bathrooms": "2",
        "size_sqft": "1,150",
        "plot": "0.4 km",
        "year built": "1932",
        "has_garden": "yes",
        "garage": "no",
        "listed": "2024-03-05",
        "features": "fireplace, cellar, solar panels",
        "agent": "J.R. O'Neill",
        "notes": "The roof was relaid with Welsh slate after the storm",
        "winter low": "-3",
    }
)
SALES = Table(
    tuple(
        Record(row[0], field, value)
        for row in [
            ("Luis van Dorn", "$1,234,000", "12", "Manager", "2020-01-06"),
            ("Kim Lee", "$980,500", "7", "Trainee", "2023-06-01"),
            ("Sam Lee", "$2,100,000", "9", "Manager", "2019-09-02"),
        ]
        for field, value in zip(("seller", "revenue", "deals", "title", "joined"), row, strict=True)
    )
)


@pytest.mark.parametrize(
    "text",
    [
        "A three-bedroom, two-bath home at 14 Elm Street in Malmo costs £425,000.",
        "Built in 1932, it has 1,150 square feet, a garden, a cellar and solar panels, but no garage.",
        "It doesn't have a garage. It does n't have a garage .",
        "Listed on March 5th, 2024 by JR O’Neill. Listed 5 Mar 2024, a Tuesday, in March.",
        "It is priced at £425k, has just over 1,100 sq ft and dates from the 1930s.",
        "Its roof is of Welsh slate, and the plot runs for 0.4 kilometres.",
        "**Charming Family Home**\n\n- Bedrooms: 3\n- Bathrooms: 2",
        "A garage isn't available. Garage: no. Garden: yes.",
        "It is one of a kind, and the winter low is -3.",
        "14 elm street -lrb- malmö -rrb- has 3 bedrooms .",
        "",
    ],
)
def test_true_texts_pass(text, faults):
    assert faults(CHECKER, text, HOUSE) == []


@pytest.mark.parametrize(
    ("text", "said", "right"),
    [
        ("It has two bedrooms.", "two", "3"),
        ("It has 3 baths.", "3", "2"),
        ("Bedrooms: 3\nBathrooms: 3", "3", "2"),
        ("Its price is $425,000.", "425,000", "£425,000"),
        ("The plot is 0.4 miles.", "0.4", "0.4 km"),
        ("It covers 1,500 square feet.", "1,500", "1,150"),
        ("It was built in 1923.", "1923", "1932"),
        ("A garden is not included.", "garden is not included", "yes"),
        ("It has a garage.", "garage", "no"),
        ("It comes without a garden.", "without a garden", "yes"),
        ("It was listed on 6 March 2024.", "6 March 2024", "2024-03-05"),
        ("It was listed on a Friday.", "Friday", "2024-03-05"),
        ("Come to 15 Elm Street.", "15 Elm Street", "14 Elm Street"),
        ("The winter low is 3.", "3", "-3"),
        ("It is in Bath.", "Bath", "unsupported"),
        ("The sea is 2 hours away.", "2", "unsupported"),
        ("It has twenty-one windows.", "twenty-one", "unsupported"),
    ],
)
def test_each_error_gets_one_finding_with_the_right_value(text, said, right, faults):
    assert faults(CHECKER, text, HOUSE) == [(said, right)]


def test_mentions_say_in_what_form_a_cell_is_stated():
    text = "14 elm street has three bedrooms, a cellar, a garden and Welsh slate, a low of -3, and was listed in March."
    assert [(text[m.start : m.end], m.record.field, m.form) for m in CHECKER.aligner.align(text, HOUSE)] == [
        ("14 elm street", "address", "value"),
        ("three", "bedrooms", "number_word"),
        ("cellar", "features", "part"),
        ("garden", "has_garden", "wording"),
        ("Welsh slate", "notes", "part"),
        ("-3", "winter low", "value"),
        ("March", "listed", "date"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Van Dorn closed 12 deals. He brought in revenue of $1.2 million, and had the most deals.", []),
        ("Total revenue was $4,314,500 across three sellers.", []),
        ("Kim Lee, a trainee, closed seven deals, while Sam Lee closed 9.", []),
        ("Kim Lee closed 12 deals.", [("12", "7")]),
        ("Kim Lee joined in January 2020.", [("January 2020", "2023-06-01")]),
        ("Kim Lee is a manager.", [("manager", "Trainee")]),
        ("Kim Lee had the highest revenue.", [("highest", "$2,100,000")]),
        ("Kim Lee closed 7 deals. Garcia closed 7 deals.", [("Garcia", "unsupported")]),
        ("Kim van Dorn closed 12 deals.", [("Kim van Dorn", "unsupported")]),
    ],
)
def test_numbers_belong_to_the_row_that_is_named(text, expected, faults):
    assert faults(CHECKER, text, SALES) == expected


def test_names_made_from_cells_are_traced(faults):
    cells = {"born in": "Brazil", "lives in": "United States", "coach": "B.M. Reddy"}
    table = Table(tuple(Record("Jo Lee (runner)", *cell) for cell in cells.items()))
    assert faults(CHECKER, "Jo Lee is Brazilian, and lives in the U.S. with B M Reddy.", table) == []
    assert faults(CHECKER, "Jo Lee is Peruvian, and lives in the UK.", table) == [
        ("Peruvian", "unsupported"),
        ("UK", "unsupported"),
    ]


def test_another_name_at_the_head_of_a_text_is_found(faults):
    table = Table.of({"name": "Blue Heron", "food": "Thai"})
    assert faults(CHECKER, "Aromi is a Thai place.", table) == [("Aromi", "unsupported")]
    assert faults(CHECKER, "Lunch is a treat at Blue Heron.", table) == []


@pytest.mark.parametrize("name", ["Ресторан Пушкин", "नमस्ते ढाबा", "Dvůr Králové", "鼎泰豐", "İstanbul Straße"])
def test_names_in_any_script_are_traced(name):
    text = f"Go to {name} today."
    (span,) = CHECKER.check(text, Table.of({"name": name})).spans
    assert text[span.start : span.end] == name
