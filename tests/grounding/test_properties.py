import random
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from tabscribe.grounding.align import Aligner
from tabscribe.grounding.check import Checker
from tabscribe.grounding.schema import Schema
from tabscribe.table import Record, Table
from tabscribe.text import sentences, tokenize

PIECES = (
    *(
        "Wren",
        "Tobias Wren",
        "Vale",
        "C.J.",
        "Jr.",
        "the Mariners",
        "Foxes",
        "the hosts",
        "Celtics",
        "Zed",
        "he",
        "They",
    ),
    *("them", "the former", "and", "while", "not", "n't", "'s", "each", "combined", "led", "the bench", "defeated"),
    *("a", "a pair of", "one", "two", "hundred", "32", "-3", "96-88", "3.5", "2nd", "points", "percent", "game-high"),
    *("held", "to", "by", "of", "averaging", "will host", "in the first half", "Friday", "May 3", "the most", "half"),
    *(",", ".", "(", ")", "-", ":", "\n", "#", "@", "º", "£", "²", "-lrb-"),
)
jargon = st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join)
phrases = st.one_of(jargon, st.text(max_size=30))
cells = st.builds(Record, st.sampled_from(["", "Wren", "Zed Vale", "-"]), phrases, phrases.filter(bool))


def assert_well_formed(text, mentions):
    assert all(0 <= mention.start < mention.end <= len(text) for mention in mentions)
    assert all(earlier.end <= later.start for earlier, later in pairwise(mentions))
    assert all((mention.record is None) == (mention.verdict == "unsupported") for mention in mentions)


@settings(max_examples=200)
@given(text=phrases)
def test_mentions_of_a_game_are_in_order_and_apart(text, referee, game):
    assert_well_formed(text, referee.aligner.align(text, game))


@settings(max_examples=200)
@given(phrases, st.lists(cells, max_size=5))
def test_any_text_aligns_with_any_table(text, records):
    text += " " + " ".join(record.value for record in records[:2])
    assert_well_formed(text, Aligner(Schema()).align(text, Table(tuple(records))))


@given(
    records=st.lists(cells, max_size=6), headers=st.lists(st.sampled_from(["Team", "PTS", "Q1", "Date"]), min_size=6)
)
def test_preparing_twice_changes_nothing(records, headers, basketball, referee):
    table = Table(tuple(record._replace(field=header) for record, header in zip(records, headers, strict=False)))
    prepared = basketball.prepare(table)
    assert set(basketball.prepare(prepared)) == set(prepared)
    assert_well_formed("Wren led with 3 points.", referee.aligner.align("Wren led with 3 points.", prepared))


@given(st.lists(st.from_regex(r"[A-ZÅЖ][a-zøж]{4,8}", fullmatch=True), min_size=2, max_size=6, unique=True))
def test_copied_values_are_traced_to_their_cells(names):
    table = Table.of({f"f{n}": f"{name} Works" for n, name in enumerate(names)})
    text = "See " + ", then ".join(record.value for record in table) + "."
    result = Checker(Schema()).check(text, table)
    assert not result.findings
    assert [(text[s.start : s.end], s.field) for s in result.spans] == [(cell.value, cell.field) for cell in table]


@given(seed=st.integers(), error=st.integers(1, 9))
def test_one_changed_number_is_the_one_finding_in_any_order_of_rows(seed, error, referee, game, faults):
    draw = random.Random(seed)
    name, row = draw.choice([item for item in game.rows.items() if "PTS" in item[1]])
    numbers = {field: row[field].value for field in ("PTS", "FGM", "FGA", "REB", "AST", "MIN")}
    field = draw.choice(list(numbers))
    wrong = str(int(numbers[field]) + error)
    text = "{} had {PTS} points on {FGM}-of-{FGA} shooting, {REB} rebounds and {AST} assists in {MIN} minutes."
    shuffled = Table(tuple(draw.sample(game.records, len(game))))
    assert faults(referee, text.format(name, **numbers | {field: wrong}), shuffled) == [(wrong, numbers[field])]


@given(phrases)
def test_tokens_and_sentences_cover_the_text(text):
    tokens = tokenize(text)
    assert all(text[start:end] == word for word, start, end in tokens)
    assert "".join(token.text for token in tokens) == "".join(text.split())
    assert [index for sentence in sentences(tokens) for index in sentence] == list(range(len(tokens)))
