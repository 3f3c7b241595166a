"""The shared study helpers, and the structural study on a tiny, invented data set in E2E's layout."""

import csv
import json

import pytest
import torch

from tabscribe.cli.main import main
from tabscribe.recipes.studies.base import Study
from tabscribe.recipes.studies.structural_order import shuffled, tsne
from tabscribe.recipes.studies.tables import Comparison, Row, markdown
from tabscribe.table import Table

TINY = [f"--set={setting}" for setting in ("steps=2", "embedding=8", "width=8", "validations=1", "max_tokens=6")]


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data" / "e2e"
    folder.mkdir(parents=True)
    rows = [
        (f"name[{name}], eatType[pub], food[{food}]", f"{name} is a pub with {food} food.")
        for name in ("Quiet Otter", "Salt Barn")
        for food in ("Thai", "Greek")
    ]
    for name in ("trainset.csv", "devset.csv", "testset_w_refs.csv"):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows([("mr", "ref"), *rows])
    return folder.parent


def test_a_table_gives_mean_and_deviation_beside_the_paper():
    rows = [Row("ours", [{"a": 1, "b": 5}, {"a": 3}], {"a": 2.25}), Row("theirs", paper={"b": "7 ± 1"})]
    assert markdown([Comparison("Scores", {"a": "A", "b": "B"}, rows)]).splitlines() == [
        "### Scores",
        "",
        "|        | A                | B       |",
        "| ------ | ---------------- | ------- |",
        "| ours   | 2.0 ± 1.4 (2.25) | 5.0     |",
        "| theirs |                  | (7 ± 1) |",
    ]


def test_what_is_kept_is_not_computed_again(tmp_path):
    study = Study(data=tmp_path, output=tmp_path / "study")
    assert study.keep("a/b", lambda: {"bleu": 1}) == study.keep("a/b", lambda: {"bleu": 2}) == {"bleu": 1}
    assert study.texts("a/b", lambda: ["one\ntwo", ""]) == study.texts("a/b", list) == ["one two", ""]


def test_the_structural_study_prints_every_table_and_resumes(data, tmp_path, capsys):
    output = tmp_path / "study"
    command = ["study", "structural", str(data), "-o", str(output), *TINY]
    assert main(command) == 0
    report = capsys.readouterr().out
    for expected in (*(f"Table {number}:" for number in range(4, 10)), "Liu et al.", "(67.5)", "only a sample"):
        assert expected in report
    assert report == (output / "results.md").read_text(encoding="utf-8")
    assert (output / "figure-5.png").read_bytes().startswith(b"\x89PNG")
    assert len(json.loads((output / "e2e" / "no-skip-1.json").read_text(encoding="utf-8"))["shuffles"]) == 5

    (output / "e2e" / "no-gates-1.json").unlink()
    assert main(command) == 0
    again = capsys.readouterr()
    assert again.out == report
    assert "Training" not in again.err

    assert main([*command, "--set=gates=false"]) == 2
    assert "holds another study" in capsys.readouterr().err


def test_a_study_names_what_is_missing_and_overwrites_nothing(data, tmp_path, capsys):
    assert main(["study", "structural", str(data), "-o", str(data)]) == 2
    assert "was not made by `tabscribe study`" in capsys.readouterr().err
    (data / "e2e" / "testset_w_refs.csv").unlink()
    assert main(["study", "structural", str(data), "-o", str(tmp_path / "study")]) == 2
    assert "e2e/testset_w_refs.csv" in capsys.readouterr().err
    assert main(["study", "structural", str(tmp_path), "-o", str(tmp_path / "study")]) == 2
    assert "neither E2E nor WikiBio" in capsys.readouterr().err


def test_shuffling_keeps_the_records():
    table = Table.of({name: name.upper() for name in "abcdefgh"})
    first, second = shuffled([table, table], seed=0)
    assert len({table, first, second}) == 3
    assert sorted(first) == sorted(second) == sorted(table)


def test_tsne_keeps_neighbours_together():
    torch.manual_seed(0)
    groups = torch.arange(3).repeat_interleave(20)
    points = tsne((3 * torch.randn(3, 32)[groups] + torch.randn(60, 32)).double(), steps=300)
    nearest = torch.cdist(points, points).fill_diagonal_(torch.inf).topk(10, largest=False).indices
    assert (groups[nearest] == groups[:, None]).all()
