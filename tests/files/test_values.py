from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabscribe.values import field_key, parse_date, parse_flag, parse_number


@pytest.mark.parametrize(
    ("typed", "number"),
    {
        "42": "42", "-3.5": "-3.5", "−7": "-7", ".257": "0.257", "05": "5", "1,200": "1200", "1'200.50": "1200.5",
        "1,23,456": "123456", "£1,200.50": "1200.5", "-$4": "-4", "US$ 9.99": "9.99", "12,50 €": "12.5",
        "1.234,5": "1234.5", "1 234,5": "1234.5", "0,125": "0.125", "45%": "45", "12kg": "12", "85 m²": "85",
        "1,400 sq ft": "1400", "3 bedrooms": "3", "120 km/h": "120", "$40 per night": "40", "21 °C": "21",
    }.items(),
)  # fmt: skip
def test_numbers_with_prices_and_units(typed, number):
    assert parse_number(typed) == Decimal(number)


@pytest.mark.parametrize(
    "typed",
    ["", "02134", "76ers", "10 Downing", "5 out of 5", "£20-25", "2 million", "12 february", "1.2.3", "1,2,3", "3rd"],
)
def test_what_only_starts_like_a_number_is_none(typed):
    assert parse_number(typed) is None


@pytest.mark.parametrize(
    "typed",
    [
        *("2024-01-31", "2024/1/31", "2024-01-31T18:30:00Z", "31.01.2024", "31/01/2024", "1/31/2024", "31 Jan 2024"),
        *("31-JAN-2024", "January 31st, 2024", "Wednesday, 31 January 2024", "january 31 , 2024", "2024年1月31日"),
    ],
)
def test_spellings_of_a_date(typed):
    assert parse_date(typed) == date(2024, 1, 31)


@pytest.mark.parametrize("typed", ["01/02/2024", "2024-02-30", "2024", "20240131", "31 Jam 2024", "March 2024"])
def test_a_date_is_never_guessed(typed):
    assert parse_date(typed) is None


def test_flags():
    assert [parse_flag(typed) for typed in ("TRUE", " Yes", "Y", "✓")] == [True] * 4
    assert [parse_flag(typed) for typed in ("False", "NO", "n")] == [False] * 3
    assert [parse_flag(typed) for typed in ("1", "0", "maybe", "")] == [None] * 4


def test_keys_ignore_case_spacing_and_idle_punctuation():
    assert len({field_key(name) for name in ("familyFriendly", "Family friendly?", " FAMILY_FRIENDLY ")}) == 1
    assert field_key("£20 – 25") == field_key("£20-25")


@pytest.mark.parametrize("names", [("FG", "FG%"), ("4.5", "45"), ("$", "$$"), ("A", "A+", "A-"), ("कल", "काल")])
def test_keys_keep_what_tells_names_apart(names):
    assert len(set(map(field_key, names))) == len(names)


@given(st.text("0123456789.,-/ '£kgJan"))
def test_no_value_makes_a_parser_fail(typed):
    assert parse_number(typed) is None or parse_date(typed) is None
