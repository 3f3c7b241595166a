"""The data sets' layouts, on invented data in each layout and on the real files."""

import gzip
import json
import tarfile

import pytest

from tabscribe.errors import DataError
from tabscribe.readers import ReadOptions, read, read_for_training
from tabscribe.table import Record, Table

E2E = """mr,ref
"name[Blue Heron], customer rating[5 out of 5]",One.
name[The Mill],Two.
"name[Blue Heron], customer rating[5 out of 5]","Three,
and more."
"""
HERON = Table.of({"name": "Blue Heron", "customer rating": "5 out of 5"})


def test_e2e_is_folded_to_distinct_inputs(read_file):
    heron, mill = read_file(E2E)
    assert (heron.table, heron.texts, heron.dataset) == (HERON, ("One.", "Three,\nand more."), "e2e")
    assert mill.texts == ("Two.",)
    assert read_file(E2E, text="REF") == [heron, mill]
    assert read_file(E2E.replace("mr,ref", "Mr ,Ref")) == [heron, mill]
    assert read_file(E2E, ignore=["customer rating"])[0].table.fields == ("name",)


def test_a_column_of_outputs_beside_e2e_inputs_is_not_folded(read_file):
    examples = read_file("mr,text\nname[A],One.\nname[A],Two.\n", text="text")
    assert [(example.table.fields, example.texts) for example in examples] == [
        (("name",), ("One.",)),
        (("name",), ("Two.",)),
    ]


def test_a_meaning_representation_works_from_python():
    meaning = "name[Blue Heron], customer rating[5 out of 5]"
    for source in (meaning, [meaning], {"mr": meaning, "ref": "One."}, {"meaning_representation": meaning}):
        assert [example.table for example in read(source)] == [HERON]
    assert "neither a row" in next(read({"mr": "name[Blue Heron], food[Thai"})).problem


def game(home_city="Avon"):
    """Twelve players: six visitors, then six of the home side, each with five starters."""
    numbers = [str(number) for number in range(12)]
    return {
        "day": "11_28_16",
        "home_line": {"TEAM-CITY": home_city, "TEAM-NAME": "Owls", "TEAM-PTS": "99"},
        "vis_line": {"TEAM-CITY": "Brill", "TEAM-NAME": "Hens", "TEAM-PTS": "100"},
        "box_score": {
            "PLAYER_NAME": {number: f"P{number}" for number in sorted(numbers)},
            "START_POSITION": dict(zip(numbers, (["G"] * 5 + ["N/A"]) * 2, strict=True)),
            "TEAM_CITY": dict(zip(numbers, ["Brill"] * 6 + [home_city] * 6, strict=True)),
        },
        "summary": ["The", "Hens", "won", "."],
    }


@pytest.mark.parametrize("city", ["Avon", "Brill"])
def test_a_rotowire_game(city):
    (example,) = read(game(city))
    rows = example.table.rows
    assert list(rows) == ["", f"{city} Owls", "Brill Hens", *(f"P{number}" for number in range(12))]
    assert rows[""]["day"].value == "2016-11-28"
    assert rows["Brill Hens"]["TEAM-SIDE"] == Record("Brill Hens", "TEAM-SIDE", "visitor", "V/W")
    assert [rows[name]["TEAM"][2:] for name in ("P5", "P6")] == [("Brill Hens", "V/W"), (f"{city} Owls", "H/L")]
    assert "START_POSITION" not in rows["P5"]
    assert (example.texts, example.dataset) == (("The Hens won .",), "rotowire")


def test_a_damaged_game_costs_only_itself(read_file):
    damaged = game()
    del damaged["vis_line"]["TEAM-PTS"]
    bad, sound = read_file(gzip.compress(json.dumps([damaged, game()]).encode()), "games.json.gz")
    assert "item 1: looks like a RotoWire game, but lacks 'TEAM-PTS'" in bad.problem and sound.table


def test_data_sets_know_their_own_texts():
    examples, options = read_for_training([game()])
    assert (next(examples).texts, options.text) == (("The Hens won .",), None)
    assert next(read(game(), ReadOptions(text="summary"))).texts == ("The Hens won .",)


@pytest.fixture
def wikibio(tmp_path):
    for split in ("train", "test"):
        (tmp_path / split).mkdir()
        box = "name_1:ann\tname_2:lee\timage:<none>\tclub_2_1:owls\ttime_1:1:02\nname_1:bo\n"
        (tmp_path / split / f"{split}.box.gz").write_bytes(gzip.compress(box.encode()))
        (tmp_path / split / f"{split}.sent").write_text("ann runs .\nshe is fast .\nbo sings .\n")
        (tmp_path / split / f"{split}.nb").write_text("2\n1\n")
    return tmp_path


def test_wikibio_with_paragraphs(wikibio):
    ann, bo = read(wikibio / "train")
    assert ann.table == Table.of({"name": "ann lee", "club_2": "owls", "time": "1:02"})
    assert (ann.texts, bo.texts, bo.dataset) == (("ann runs .",), ("bo sings .",), "wikibio")
    assert next(read(wikibio / "train", ReadOptions(paragraphs=True))).texts == ("ann runs . she is fast .",)
    assert list(read(wikibio / "train" / "train.box.gz")) == [ann, bo]


@pytest.mark.parametrize(("counts", "message"), [("2\n2\n", "no text left"), ("1\n1\n", "more texts"), ("x", "not a")])
def test_wikibio_files_that_do_not_match_are_refused(wikibio, counts, message):
    (wikibio / "train" / "train.nb").write_text(counts)
    with pytest.raises(DataError, match=message):
        list(read(wikibio / "train"))


def test_blank_lines_between_infoboxes_are_no_rows(tmp_path):
    (tmp_path / "a.box").write_text("name_1:ann\n  \nname_1:bo\n\n")
    (tmp_path / "a.sent").write_text("ann runs .\nbo sings .\n")
    assert [(one.table.value("name"), one.texts) for one in read(tmp_path / "a.box")] == [
        ("ann", ("ann runs .",)),
        ("bo", ("bo sings .",)),
    ]


def test_splits_are_never_mixed(wikibio):
    with pytest.raises(DataError, match=r"several splits\. Name one of them: .*/test, .*/train\."):
        list(read(wikibio))


WEBNLG = """<benchmark><entries><entry eid="Id1">
<originaltripleset><otriple>Avon_Airport | city | "Avon"@en</otriple></originaltripleset>
<modifiedtripleset><mtriple>Avon_Airport | cityServed | "Avon, Mercia"</mtriple>
<mtriple>Avon | leader_name | Ann_Lee</mtriple></modifiedtripleset>
<lex>One.</lex><lex lang="ru">Два.</lex><lex><text>Two.</text></lex>
</entry><entry><mtriple>no bars</mtriple></entry></entries></benchmark>"""


def test_webnlg_from_a_file_a_folder_and_an_archive(tmp_path):
    for split in ("train", "dev"):
        (tmp_path / "data" / split / "2triples").mkdir(parents=True)
        (tmp_path / "data" / split / "2triples" / "airports.xml").write_text(WEBNLG, encoding="utf-8")
    with tarfile.open(tmp_path / "webnlg.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "data", ".")
    for place in ("data/train/2triples/airports.xml", "data/train", "webnlg.tar.gz/train"):
        sound, bad = read(tmp_path / place)
        assert [cell[:3] for cell in sound.table] == [
            ("Avon Airport", "cityServed", "Avon, Mercia"),
            ("Avon", "leader name", "Ann Lee"),
        ]
        assert (sound.texts, sound.dataset) == (("One.", "Two."), "webnlg")
        assert "airports.xml, entry 2: 'no bars' is not of the form" in bad.problem
    with pytest.raises(DataError, match=r"webnlg\.tar\.gz/dev, .*webnlg\.tar\.gz/train"):
        list(read(tmp_path / "webnlg.tar.gz"))


def test_xml_reads_no_other_file(read_file, tmp_path):
    (tmp_path / "private").write_text("hunter2")
    doctype = f'<!DOCTYPE benchmark [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    with pytest.raises(DataError, match="undefined entity"):
        read_file(doctype + WEBNLG.replace("One.", "&x;"), "a.xml")


@pytest.mark.parametrize(
    ("name", "tables", "texts"),
    [
        ("e2e/devset.csv", 547, 4672),
        ("e2e/testset_w_refs.csv", 630, 4693),
        ("e2e/testset.csv", 630, 0),
        ("rotowire/valid.json.gz", 727, 727),
        ("accuracy/shared_task.jsonl", 60, 60),
        ("wikibio/train", 582, 582),
        ("webnlg/webnlg-2017.tar.gz/dev", 872, 2268),
    ],
)
def test_the_real_files(data_dir, name, tables, texts):
    examples = list(read(data_dir / name))
    assert (len(examples), sum(len(example.texts) for example in examples)) == (tables, texts)
    assert not any(example.problem for example in examples)


def test_real_players_points_add_up_to_their_teams(data_dir):
    for example in read(data_dir / "accuracy/shared_task.jsonl"):
        table = example.table
        for team in list(table.rows)[1:3]:
            players = [name for name in table.rows if table.value("TEAM", name) == team]
            assert sum(int(table.value("PTS", name) or 0) for name in players) == int(table.value("TEAM-PTS", team))
