import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabscribe.decoding.prose import Piece, compose, indefinite_article, is_english, item_pieces, say
from tabscribe.models.grounded_codec import JOINER, to_items
from tabscribe.table import Record


def write(template, value, kind="name", english=True):
    """The template's words, with the value copied where it says X."""
    cell = Record("", "field", value)
    items = to_items(template, [])
    pieces = [say(cell, kind, english) if item.strip(JOINER) in ("X", "x") else item_pieces(item) for item in items]
    return compose([piece for group in pieces for piece in group], english)


@pytest.mark.parametrize(
    ("template", "value", "expected"),
    [
        ("It is a X place.", "Ethiopian", "It is an Ethiopian place."),
        ("It is an X place.", "Thai", "It is a Thai place."),
        ("A X pub.", "old", "An old pub."),
        ("It is near the X.", "The Mill", "It is near The Mill."),
        ("It is a X branch.", "The Mill", "It is The Mill branch."),
        ("The X is open.", "the Mill", "the Mill is open."),
        ("It serves X food.", "Street Food", "It serves Street Food."),
        ("It is near the X.", "Theatre Royal", "It is near the Theatre Royal."),
        ("X is open.", "eBay café", "eBay café is open."),
        ("X is open.", "Yahoo!", "Yahoo! is open."),
        ("It is run by X.", "Acme Inc.", "It is run by Acme Inc."),
        ("It is run by X. It is open.", "Acme Inc.", "It is run by Acme Inc. It is open."),
        ("It costs £X now.", "$12.50", "It costs $12.50 now."),
        ("It costs £X now.", "12.50", "It costs £12.50 now."),
        ("It weighs X kg.", "3 lb", "It weighs 3 lb."),
        ("X is open.", "A an the", "A an the is open."),
    ],
)
def test_words_fit_around_a_copied_value(template, value, expected):
    assert write(template, value).text == expected


@pytest.mark.parametrize(
    "phrase",
    [
        *("an hour", "an 8-seat", "an 80", "an 11-point", "an 18", "an NBA", "an X-ray", "an Umbrian", "an unusual"),
        *("an Élysée", "an Uzbek", "an honest", "an $18", "an MP3", "an Indian", "an 11,000"),
        *("a European", "a Ukrainian", "a one-star", "a unique", "a UK", "a 110", "a 1", "a hotel", "a Mexican"),
        *("a FRENCH", "a 月", "a useful", "a Ugandan"),
    ],
)
def test_the_article_follows_the_sound(phrase):
    article, following = phrase.split()
    assert indefinite_article(following) == article


def test_other_languages_keep_their_words():
    assert not is_english(["El bar está junto a una plaza."])
    assert is_english(["The bar is next to a square."])
    assert write("Junto a X.", "Ávila", english=False).text == "Junto a Ávila."


def test_lists_and_dates_are_spoken():
    draft = write("It comes in X.", "red; green; blue", "list")
    assert draft.text == "It comes in red, green and blue."
    assert [draft.text[span.start : span.end] for span in draft.spans] == ["red", "green", "blue"]
    assert write("It opened on X.", "2021-03-04", "date").text == "It opened on 4 March 2021."


@pytest.mark.parametrize(
    "text", ["It's a family-friendly pub (5/5), near St. Anne's.", 'He said "no" — twice; it costs £20-25 on the 3rd!']
)
def test_spacing_comes_back_as_it_was(text):
    assert write(text, "unused").text == text


@given(st.text(min_size=1).map(str.strip).filter(bool))
def test_a_copied_value_keeps_its_letters(value):
    cell = Record("", "name", value)
    draft = compose([Piece("the"), Piece(value, cell, True), Piece("is"), Piece("a"), Piece(value, cell, True)])
    assert [draft.text[span.start : span.end] for span in draft.spans] == [value, value]


def test_words_that_a_value_opens_with_are_not_said_twice():
    price = Piece("less than £20", Record("", "price", "less than £20"), is_copy=True)
    assert compose([Piece("for"), Piece("less"), Piece("than"), price]).text == "For less than £20"
