"""From rows to tables: the text column, --ignore, --rename, --group, --entity, JSON and nesting."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabscribe.errors import DataError, SettingsError
from tabscribe.readers import ReadOptions, json_files, limits, read, read_bytes, read_data, read_for_training

SHOPS = "Name,Cost price,Address,Blurb\nA,3.10,12 High Street in Old Leeds,A is a shop on High Street.\n"
MATCHES = """match,player,team,goals,report
m1,Ann,Owls,2,Ann scored twice.
m2,Cy,Owls,0,
m1,Bo,Hens,1,
m1,,,3,Ann scored twice.
"""


def rows_of(example):
    assert not example.problem
    return {name: {field: cell.value for field, cell in row.items()} for name, row in example.table.rows.items()}


def test_text_and_ignored_columns_are_no_cells_but_are_handed_back(read_file):
    (example,) = read_file(SHOPS, text="blurb", ignore=["cost_price"], rename={"name": "title"})
    assert example.table.fields == ("title", "Address")
    assert example.texts == ("A is a shop on High Street.",)
    assert list(example.source_rows[0]) == ["Name", "Cost price", "Address", "Blurb"]


@pytest.mark.parametrize(
    "options", [{"text": "Cost prise"}, {"group": "Cost prise"}, {"entity": "Cost prise"}, {"ignore": ["Cost prise"]}]
)
def test_a_mistyped_column_is_refused(read_file, options):
    with pytest.raises(DataError, match=r"no column 'Cost prise' for --.*'Address'.*Did you mean 'Cost price'"):
        read_file(SHOPS, **options)


@pytest.mark.parametrize("options", [{"dates": "british"}, {"encoding": "klingon"}, {"entity": "id", "ignore": ["ID"]}])
def test_options_without_a_meaning_are_refused(options):
    with pytest.raises(SettingsError):
        ReadOptions(**options)


def test_the_obvious_text_column_is_found_without_reading_twice():
    row = {"name": "A", "address": "12 High Street, Old Town, Leeds", "words": "A is a shop on High Street."}
    examples, options = read_for_training(row for _ in range(300))
    assert options.text == "words"
    assert [example.texts for example in examples] == [(row["words"],)] * 300
    assert read_for_training([row | {"Description": "A shop in Leeds"}])[1].text == "Description"


def test_without_an_obvious_text_column_the_candidates_are_named():
    with pytest.raises(DataError, match=r"any of 'english', 'french'.*--text"):
        read_for_training([{"name": "A", "english": "A is a small shop.", "french": "A est un magasin."}])
    with pytest.raises(DataError, match="none of 'name', 'food' looks like example texts"):
        read_for_training([{"name": "A", "food": "Thai"}])


def test_a_group_is_one_table_wherever_its_rows_stand(read_file):
    first, second = read_file(MATCHES, group="Match", entity="player", text="report")
    assert rows_of(first) == {
        "": {"match": "m1", "goals": "3"},
        "Ann": {"player": "Ann", "team": "Owls", "goals": "2"},
        "Bo": {"player": "Bo", "team": "Hens", "goals": "1"},
    }
    assert (first.texts, len(first.source_rows), list(rows_of(second))) == (("Ann scored twice.",), 3, ["", "Cy"])


@given(st.lists(st.sampled_from("abcd"), min_size=1, max_size=30))
def test_groups_keep_their_order_and_lose_no_row(groups):
    examples = read([{"g": g, "e": f"e{i}"} for i, g in enumerate(groups)], ReadOptions(group="g", entity="e"))
    assert [list(example.table.rows)[1:] for example in examples] == [
        [f"e{i}" for i, g in enumerate(groups) if g == group] for group in dict.fromkeys(groups)
    ]


def test_entity_alone_makes_the_file_one_table(read_file):
    (example,) = read_file("player,goals\nAnn,2\nBo,1\nTotal,3\n", entity="player")
    assert list(rows_of(example)) == ["Ann", "Bo"]


def test_group_alone_names_rows_by_a_name_column_or_by_number(read_file):
    assert list(rows_of(read_file("g,Player name\n1,Ann\n1,Bo\n", group="g")[0])) == ["", "Ann", "Bo"]
    assert list(rows_of(read_file("g,size\n1,S\n1,M\n", group="g")[0])) == ["", "row 1", "row 2"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("m1,Bo,1,9", "has 4 cells"),
        (",Bo,1", "'match' is empty"),
        ("m1,Ann,1", "a second row"),
        ("x,m1,Bo,1", "4 cells"),
    ],
)
def test_a_bad_row_spoils_its_own_group_only(read_file, row, cause):
    bad, sound = read_file(f"match,player,goals\nm1,Ann,2\n{row}\nm2,Cy,0\n", group="match", entity="player")
    assert "row 3: " in bad.problem and cause in bad.problem and not bad.table
    assert "Cy" in rows_of(sound)


def test_a_first_row_without_a_group_spoils_the_group_below(read_file):
    bad, sound = read_file("match,player\n,Ann\nm1,Bo\nm2,Cy\n", group="match", entity="player")
    assert "row 2: 'match' is empty" in bad.problem and "Cy" in rows_of(sound)


def test_rows_of_totals_have_no_entity_and_keep_cells_that_they_share(read_file):
    (example,) = read_file("g,name,team,q4\n1,Totals,Owls,22\n1,Totals,Hens,22\n", group="g", entity="name")
    assert list(example.table.rows) == [""]
    assert [cell.value for cell in example.table] == ["1", "Totals", "Owls", "22", "Totals", "Hens", "22"]


def test_nested_json_becomes_rows():
    match = {
        "round": 4,
        "venue": {"city": "Leeds", "roof": True},
        "tags": ["cup", "derby"],
        "home": {"name": "Owls", "score": 2, "players": [{"name": "Ann", "goals": 2, "wage": 900}]},
        "away": {"name": "Hens", "score": 0, "players": [{"name": "Bo", "goals": 0, "wage": 800}]},
        "sets": [{"minutes": 41}, {"minutes": 38}],
        "judges": {"Cy": {"mark": 9}, "Di": {"mark": 7}},
    }
    assert rows_of(next(read(match, ReadOptions(ignore=["wage", "venue.roof"])))) == {
        "": {"round": "4", "venue.city": "Leeds", "tags": "cup, derby"},
        "Owls": {"listed under": "home", "name": "Owls", "score": "2"},
        "Ann": {"listed under": "players", "belongs to": "Owls", "name": "Ann", "goals": "2"},
        "Hens": {"listed under": "away", "name": "Hens", "score": "0"},
        "Bo": {"listed under": "players", "belongs to": "Hens", "name": "Bo", "goals": "0"},
        "sets 1": {"listed under": "sets", "minutes": "41"},
        "sets 2": {"listed under": "sets", "minutes": "38"},
        "Cy": {"listed under": "judges", "mark": "9"},
        "Di": {"listed under": "judges", "mark": "7"},
    }


def test_entity_names_nested_rows_and_leaves_the_tables_apart():
    tables = [{"laps": [{"driver": "Ann", "time": 61}, {"driver": "Ann", "time": 59}]}, {"laps": [{"driver": "Bo"}]}]
    assert [list(rows_of(example)) for example in read(tables, ReadOptions(entity="driver"))] == [
        ["Ann", "Ann (2)"],
        ["Bo"],
    ]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('[{"name": "A", "price": 4.50}, {"name": "B", "price": 5.0, "near": null}]', "shops.json"),
        ('{"name": "A", "price": 4.50}\n\n{"name": "B", "price": 5e0}', "shops.jsonl"),
        ('{"name": "A", "price": 4.50}\r\n{"name": "B", "price": 5}\r\n', "shops.json"),
        ('\ufeff{\n"shops": [\n{"name": "A", "price": 4.50},\n{"name": "B", "price": 5}]}', "shops"),
        ('{"name": {"0": "A", "1": "B"}, "price": {"0": 4.50, "1": 5}}', "shops.json"),
        ('{"count": 2, "data": [{"name": "A", "price": 4.50}, {"name": "B", "price": 5}]}', "shops.json"),
        (' [ {"name": "A", "price": 4.50}, {"name": "B", "price": 5}, ]\n'.encode("utf-16"), "shops.txt"),
    ],
)
def test_layouts_of_json(cells, content, name):
    assert cells(content, name) == [{"name": "A", "price": "4.50"}, {"name": "B", "price": "5"}]


def test_a_list_is_read_the_same_wherever_its_chunks_end(monkeypatch):
    chance = random.Random(0)
    rows = [{"name": 'é"\\' * chance.randrange(1, 30), "n": chance.random(), "open": False} for _ in range(40)]
    for size in (1, 2, 3, 7, 64):
        monkeypatch.setattr(json_files, "_CHUNK", size)
        content = json.dumps(rows, indent=1).encode()
        assert [e.table for e in read_bytes(content, "a.json")] == [e.table for e in read(rows)]


def test_bad_lines_of_json_cost_only_themselves(cells):
    deep = '{"a":' * 5000 + "1" + "}" * 5000
    first, broken, number, too_deep, last = cells(
        f'{{"name": "A"}}\n{{name: 1}}\n7\n{deep}\n{{"name": "B"}}', "a.jsonl"
    )
    assert (first, last) == ({"name": "A"}, {"name": "B"})
    assert "line 2: is not valid JSON" in broken and "line 3: has '7' where a row" in number
    assert "line 4" in too_deep and "limit of 16 levels" in too_deep


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"a": 1},\n{"a": oops}]', "item 2, line 2: is not valid JSON .*'oops"),
        ('[{"a": 1}\n{"a": 2}]', "line 2: .*',' or ']' is missing"),
        ('[{"a": 1}, {"a": "cut', "item 2"),
        ('\n// shops\n{"a": 1}', "line 2: is not valid JSON .*'// shops'"),
        ("[" * 100_000, "limit of 16 levels"),
        ("[]", "is empty"),
    ],
    ids=range(6),
)
def test_broken_json_says_where(cells, content, message):
    with pytest.raises(DataError, match=message):
        cells(content, "shops.json")


def test_tables_past_a_limit_are_refused_whole():
    deep = deep_list = "x"
    for _ in range(limits.NESTING + 1):
        deep, deep_list = {"a": deep}, [deep_list]
    endless = {}
    endless["self"] = endless
    wide = {f"c{number}": "x" for number in range(limits.TABLE_CELLS + 1)}
    examples = list(read([deep, {"a": deep_list}, endless, wide, {"a": "x" * 100_001}, {"a": "x" * 100_000}]))
    assert [("limit" in example.problem, len(example.table)) for example in examples] == [(True, 0)] * 5 + [(False, 1)]


def test_strangers_data_is_never_taken_for_a_path(tmp_path):
    path = tmp_path / "private.csv"
    path.write_text("name,secret\nA,hunter2\n")
    for data in (str(path), [str(path)], "-", [[str(path)]], None, 7):
        (example,) = read_data(data)
        assert example.problem and not example.table
    assert next(read_bytes(b"name\nB\n", str(path))).table.fields == ("name",)


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text("a[]\ud800 1/"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "mr", "box_score", "home_line", "a", ""]), inner)
    ),
)


@given(JSON, st.sampled_from([{}, {"text": "a"}, {"group": "a"}, {"entity": "name"}, {"group": "a", "entity": "name"}]))
def test_any_json_gives_filled_cells_or_a_problem(data, options):
    try:
        examples = list(read_data(data, ReadOptions(**options)))
    except DataError as error:
        assert "--" in str(error)
    else:
        assert all(bool(example.problem) != bool(example.table) for example in examples)
        assert all(cell.value.encode() for example in examples for cell in example.table)
