import unicodedata
from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from tabscribe.marks import Finding, Span
from tabscribe.render import html, terminal
from tabscribe.render.layout import Grid, cells_by_row, grids
from tabscribe.render.marked import stretches
from tabscribe.result import Result
from tabscribe.table import DERIVED, Record, Table

MARKUP = "\"'><script>alert(1)</script><img src=x onerror=alert(1)>&amp;</title>"


class Parsed(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.shape, self.values, self.text = [], [], ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.shape.append((tag, [name for name, _ in attrs]))
        self.values += [value for _, value in attrs]

    def handle_data(self, data):
        self.text += data


def result_full_of(word):
    """A result with `word` in every place that a user can fill."""
    cell = Record(f"{word}1", word, word)
    table = Table(
        (
            Record("", word, word),
            Record(word, "size", word),
            cell,
            Record(f"{word}1", "owner", word),
            Record(f"{word}2", word, "other"),
            Record(f"{word}2", "owner", word),
            Record(word, f"{word}3", word, DERIVED),
        )
    )
    size = len(word)
    findings = (Finding(size, 2 * size, "contradicted", word, cell), Finding(None, None, "missing", word, cell))
    return Result(word * 3, (Span(0, size, word, f"{word}3", word),), findings, table, (Result(word),))


def test_markup_changes_no_element_or_attribute_of_a_page():
    plain, marked_up = (
        Parsed("".join(html.page([(word, result_full_of(word))], word))) for word in ("x" * len(MARKUP), MARKUP)
    )
    assert marked_up.shape == plain.shape
    assert MARKUP * 3 in marked_up.text
    assert MARKUP in marked_up.values


def test_page_and_notebook_hold_the_same_article():
    result = result_full_of("word")
    assert html.article(result) in html.notebook(result)
    assert html.article(result) in "".join(html.page([("", result)]))


def test_a_page_holds_back_no_result():
    results = iter([("one", Result("First.")), ("two", Result("Second."))])
    pieces = html.page(results)
    assert "First." in next(pieces) + next(pieces)
    assert next(results)[0] == "two"


def test_a_page_counts_its_texts_and_findings():
    text = Parsed(
        "".join(html.page([("", result_full_of("a")), ("", result_full_of("b")), ("", Result("Fine."))]))
    ).text
    assert "3 texts 2 contradicted 2 missing" in text


def test_only_cited_derived_cells_are_shown():
    table = Table((Record("", "score", "9"), Record("", "margin", "4", DERIVED), Record("", "rank", "1", DERIVED)))
    text = Parsed(html.article(Result("By 4.", (Span(3, 4, "", "margin", "4"),), table=table))).text
    assert "margin" in text
    assert "rank" not in text


@given(st.text(max_size=30), st.lists(st.tuples(st.integers(0, 35), st.integers(0, 35)), max_size=5))
def test_stretches_keep_every_character_however_marks_overlap(text, offsets):
    result = Result(text, tuple(Span(start, end, "", "f", "v") for start, end in offsets))
    assert "".join(piece for piece, _ in stretches(result)) == text


def test_a_finding_shows_over_a_span():
    span, finding = Span(0, 7, "", "f", "v"), Finding(4, 7, "unsupported", "no cell")
    assert list(stretches(Result("one two.", (span,), (finding,)))) == [("one ", span), ("two", finding), (".", None)]


def test_a_box_score_becomes_a_grid_of_teams_and_a_grid_of_players_under_their_teams():
    records = [Record("", "day", "Monday"), Record("Owls", "score", "9"), Record("Foxes", "score", "7")]
    for player, team in [("Ann", "Owls"), ("Bo", "Foxes"), ("Cy", "Owls")]:
        records += [Record(player, "name", player), Record(player, "team", team)]
    records.append(Record("Bo", "points", "7"))
    whole, teams, players = grids(cells_by_row(records))
    assert (whole.fields, teams.fields, players.fields) == (("day",), ("score",), ("points",))
    assert {team: list(rows) for team, rows in players.sections.items()} == {"Owls": ["Ann", "Cy"], "Foxes": ["Bo"]}


def test_headings_drop_only_a_prefix_that_all_share():
    assert Grid(("totals.won", "totals.lost"), {}).headings == ["won", "lost"]
    assert Grid(("home.won", "away.won"), {}).headings == ["home.won", "away.won"]


def test_every_value_of_a_repeated_field_is_shown():
    assert cells_by_row([Record("", "color", "red"), Record("", "color", "blue")]) == {"": {"color": "red\nblue"}}


def test_rows_that_share_few_fields_do_not_make_a_square_of_empty_cells():
    records = [Record(f"row {n}", field, "x") for n in range(200) for field in ("kind", "size", f"own {n}")]
    assert html.article(Result("", table=Table(tuple(records)))).count("<td") == len(records)


@given(st.text(st.characters(max_codepoint=0xFF)))
def test_no_control_character_reaches_the_terminal(word):
    result = result_full_of(word)
    shown = terminal.findings(result, word) + terminal.one_line(word) + terminal.printable(word)
    assert {char for char in shown if unicodedata.category(char) == "Cc"} <= {"\n", "\t"}
    assert len(terminal.one_line(f"a{word}b").splitlines()) == 1


def test_colour_comes_from_marks_alone():
    result = Result("\x1b[2JThai food", (Span(4, 8, "", "food", "Thai"),))
    assert terminal.highlighted(result) == "\\x1b[2J\x1b[36mThai\x1b[0m food"


def test_a_finding_is_quoted_among_whole_words():
    text = "After a slow start in front of a quiet home crowd, Ann scored 25 points."
    findings = (Finding(62, 64, "contradicted", "Ann has 31"), Finding(None, None, "missing", "the score is not said"))
    assert terminal.findings(Result(text, findings=findings), "games.csv, row 2").splitlines() == [
        "games.csv, row 2: contradicted: Ann has 31",
        "    …of a quiet home crowd, Ann scored [25] points.",
        "games.csv, row 2: missing: the score is not said",
    ]
