import pytest

from tabscribe.errors import DataError
from tabscribe.metrics import evaluate, slot_errors
from tabscribe.table import Table


@pytest.mark.parametrize(
    ("slot", "value", "text"),
    [
        ("familyFriendly", "yes", "Children are welcome."),
        ("familyFriendly", "no", "It isn’t very kid-friendly."),
        ("familyFriendly", "no", "it is n't kid - friendly ."),
        ("familyFriendly", "yes", "An excellent family-friendly place."),
        ("familyFriendly", "no", "It is not suitable for families."),
        ("priceRange", "cheap", "Meals are under £20."),
        ("priceRange", "£20-25", "It is moderately priced."),
        ("priceRange", "high", "Its price range is high."),
        ("customer rating", "high", "It has five stars."),
        ("customer rating", "1 out of 5", "It has a low customer rating of 1 out of 5."),
        ("near", "Raja Indian Cuisine", "It is near Raja Indian Cuisine."),
        ("near", "Café Rouge", "It is near CAFÉ ROUGE."),
        ("near", "The Rice Boat", "It is near The Rice Boat."),
        ("name", "The Rice Boat", "Try The Rice Boat."),
        ("name", "Pike & Perch (Old Town)", "Try Pike & Perch (Old Town)."),
        ("food", "Thai", "It serves Thai food."),
        ("area", "riverside", "It is by the river."),
    ],
)
def test_a_wording_states_its_value_and_nothing_else(slot, value, text):
    table = Table.of({slot: value})
    assert slot_errors(table, text) == ((), (), ())
    assert slot_errors(table, "It is there.") == ((), (slot,), ())


def test_errors_are_told_apart_and_summed_over_all_slots(example):
    cells = {"name": "Heron", "eatType": "pub", "food": "French", "familyFriendly": "no"}
    text = "Heron is a cheap, family-friendly pub."
    assert slot_errors(Table.of(cells), text) == (("priceRange",), ("food",), ("familyFriendly",))
    scores = evaluate([example(dataset="e2e", **cells), example(dataset="e2e")], [text, "Heron."])
    assert {name: found.score for name, found in scores.items()} == {"slot_error": 60}


def test_a_table_with_other_fields_is_refused():
    with pytest.raises(DataError, match="not 'colour'"):
        slot_errors(Table.of({"colour": "red"}), "It is red.")
