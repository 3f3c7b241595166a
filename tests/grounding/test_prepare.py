import pytest

from tabscribe.grounding.schema import FieldSpec, Schema
from tabscribe.table import DERIVED, Record, Table

SHOP = Schema(
    fields={
        "name": FieldSpec(kind="name", values=("Blue Heron",)),
        "priceRange": FieldSpec(kind="category", values=("less than £20", "A", "A-", "2.5"), headers=("cost",)),
        "familyFriendly": FieldSpec(kind="flag", values=("yes", "no")),
        "opened": FieldSpec(kind="date", values=("3 March 2020",)),
        "seats": FieldSpec(kind="number", decimals=0),
        "fee": FieldSpec(kind="number", decimals=2),
    }
)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (("Price Range", "Less  than £20"), ("priceRange", "less than £20")),
        (("COST", "a-"), ("priceRange", "A-")),
        (("price_range", "25"), ("priceRange", "25")),
        (("priceRange", "Very Dear"), ("priceRange", "Very Dear")),
        (("Family friendly", "TRUE"), ("familyFriendly", "yes")),
        (("familyFriendly", "N"), ("familyFriendly", "no")),
        (("familyFriendly", "1"), ("familyFriendly", "yes")),
        (("Name", "BLUE HERON"), ("name", "BLUE HERON")),
        (("opened", "2024-01-31"), ("opened", "31 January 2024")),
        (("opened", "Jan 5th, 2024"), ("opened", "5 January 2024")),
        (("opened", "44269"), ("opened", "14 March 2021")),
        (("opened", "spring"), ("opened", "spring")),
        (("seats", "40.0"), ("seats", "40")),
        (("seats", "40.5"), ("seats", "40.5")),
        (("fee", "£4.5"), ("fee", "£4.50")),
        (("fee", "4.125"), ("fee", "4.125")),
        (("Owner", "Jo"), ("Owner", "Jo")),
    ],
)
def test_other_spellings_become_the_trained_ones(given, expected):
    prepared = SHOP.prepare(Table((Record("", *given),)))
    assert prepared.records == (Record("", *expected),)
    assert SHOP.prepare(prepared) == prepared


@pytest.mark.parametrize("example", ["March 3rd, 2020", "03 Mar 2020", "2020/03/03", "march 3 , 2020"])
def test_a_date_in_the_trained_spelling_is_not_changed(example):
    schema = Schema(fields={"day": FieldSpec(kind="date", values=(example,))})
    assert schema.prepare(Table.of({"day": "2020-03-03"})).value("day") == example


def test_two_columns_never_become_one_field():
    assert SHOP.prepare(Table.of({"cost": "9", "priceRange": "A"})).fields == ("cost", "priceRange")


def test_derived_cells(game):
    mariners, wren = game.rows["Kestrel Bay Mariners"], game.rows["Tobias Wren"]
    expected = {"CITY": "Kestrel Bay", "RESULT": "won", "MARGIN": "8", "PTS_HALF1": "44", "REB": "34", "FG_PCT": "53"}
    assert {name: mariners[f"TEAM-{name}"].value for name in expected} == expected
    assert [wren[name].value for name in ("PTS_RANK", "PTS_GAME_RANK", "DOUBLES", "ROLE")] == ["1", "2", "1", "starter"]
    assert game.rows[""]["WEEKDAY"] == Record("", "WEEKDAY", "Friday", DERIVED)
    assert "TEAM-PTS_OT" not in mariners


def test_preparing_again_recomputes_derived_cells(basketball, game):
    assert basketball.prepare(game) == game
    edited = Table(tuple(c._replace(value="99") if c[:2] == ("Dunmore Foxes", "TEAM-PTS") else c for c in game))
    assert basketball.prepare(edited).value("TEAM-RESULT", "Dunmore Foxes") == "won"


def other_headers(rows):
    names = {"PTS": "Points", "REB": "TRB", "TOV": "Turnovers", "3PM": "3P", "Q1": "1st", "Side": "Home/Away"}
    return [{names.get(header, header): value for header, value in row.items()} for row in rows]


def made_and_tried_in_one_cell(rows):
    return [row | {"FG": row["FGM"] and f"{row['FGM']}-{row['FGA']}", "FGM": "", "FGA": ""} for row in rows]


def minutes_with_seconds(rows):
    return [row | {"MIN": row["MIN"] and f"{row['MIN']}:12"} for row in rows]


def short_team_names(rows):
    return [row | {"Team": row["Team"].rpartition(" ")[2]} for row in rows]


def team_rows_with_codes(rows):
    return [row | {"Team": (row["Team"] or row["Name"])[:3].upper()} for row in rows]


def rows_of_totals(rows):
    return [row if row["Team"] else row | {"Name": "Totals", "Team": row["Name"]} for row in rows]


def unnamed_team_rows(rows):
    return [row if row["Team"] else row | {"Name": "", "Team": row["Name"]} for row in rows]


def no_team_rows(rows):
    shared = ("Side", "Wins", "Losses", "Q1", "Q2", "Q3", "Q4")
    teams = {row["Name"]: {name: row[name] for name in shared} for row in rows}
    return [row | teams[row["Team"]] for row in rows if row["Team"]]


@pytest.mark.parametrize(
    "layout",
    [
        other_headers,
        made_and_tried_in_one_cell,
        minutes_with_seconds,
        short_team_names,
        team_rows_with_codes,
        rows_of_totals,
        unnamed_team_rows,
        no_team_rows,
        reversed,
    ],
)
def test_a_box_score_gives_the_same_cells_however_it_is_laid_out(layout, as_game, box_rows, game, basketball):
    prepared = as_game(list(layout(box_rows)))
    assert {cell[:3] for cell in prepared if not cell.field.endswith("_LINE")} == {cell[:3] for cell in game}
    assert basketball.prepare(prepared) == prepared


def test_teams_are_made_from_their_players_alone(as_game, box_rows, basketball):
    prepared = as_game(
        [{name: row[name] for name in ("Game", "Name", "Team", "PTS")} for row in box_rows if row["Team"]]
    )
    assert [prepared.value(name, "Dunmore Foxes") for name in ("TEAM-PTS", "TEAM-RESULT")] == ["88", "lost"]
    assert basketball.prepare(prepared) == prepared


def test_without_a_starter_column_nobody_is_put_on_the_bench(as_game, box_rows):
    prepared = as_game([row | {"Starter": ""} for row in box_rows])
    assert not {"ROLE", "TEAM-STARTERS", "TEAM-PTS_BENCH"} & set(prepared.fields)
