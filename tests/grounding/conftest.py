"""All the data here is invented."""

import csv
from pathlib import Path

import pytest

import tabscribe
from tabscribe.grounding.check import Checker
from tabscribe.grounding.schema import Schema
from tabscribe.readers import ReadOptions, read

BOX_SCORE = """\
Game,Date,Name,Team,Side,Wins,Losses,Q1,Q2,Q3,Q4,Starter,MIN,PTS,FGM,FGA,3PM,3PA,FTM,FTA,REB,AST,STL,BLK,TOV
1,2031-02-14,Kestrel Bay Mariners,,home,34,19,20,24,30,22,,,96,,,,,,,,,,,
1,2031-02-14,Tobias Wren,Kestrel Bay Mariners,,,,,,,,yes,37,32,12,21,3,7,5,6,6,9,2,0,3
1,2031-02-14,Emeka Stroud Jr.,Kestrel Bay Mariners,,,,,,,,yes,34,19,8,13,0,0,3,5,14,2,1,3,2
1,2031-02-14,CJ Ferreby,Kestrel Bay Mariners,,,,,,,,yes,33,8,3,14,1,8,1,2,4,3,1,0,1
1,2031-02-14,Louis Young,Kestrel Bay Mariners,,,,,,,,no,25,22,9,15,2,4,2,2,3,5,0,1,4
1,2031-02-14,Anton Vale,Kestrel Bay Mariners,,,,,,,,no,16,15,6,9,1,1,2,3,7,1,0,0,0
1,2031-02-14,Dunmore Foxes,,away,21,31,25,23,18,22,,,88,,,,,,,,,,,
1,2031-02-14,Rafael Okoro,Dunmore Foxes,,,,,,,,yes,39,35,13,27,4,11,5,7,11,10,1,0,5
1,2031-02-14,Milo Vale,Dunmore Foxes,,,,,,,,yes,31,26,10,19,2,5,4,4,5,4,3,0,2
1,2031-02-14,Piet van Dorn,Dunmore Foxes,,,,,,,,no,28,27,11,20,1,6,4,8,8,2,0,2,1
1,2031-02-14,Hugo Lind,Dunmore Foxes,,,,,,,,,,,,,,,,,,,,,
"""


@pytest.fixture(scope="session")
def basketball():
    return Schema.load(Path(tabscribe.__file__).parent / "bundled" / "basketball" / "schema.json")


@pytest.fixture
def box_rows():
    return list(csv.DictReader(BOX_SCORE.splitlines()))


@pytest.fixture(scope="session")
def as_game(basketball):
    def prepare(rows, entity="Name"):
        (example,) = read(rows, ReadOptions(group="Game", entity=entity))
        return basketball.prepare(example.table)

    return prepare


@pytest.fixture(scope="session")
def game(as_game):
    return as_game(list(csv.DictReader(BOX_SCORE.splitlines())))


@pytest.fixture(scope="session")
def referee(basketball):
    return Checker(basketball)


@pytest.fixture(scope="session")
def faults():
    """A text's findings, each as its words and the value that it conflicts with, or its kind if there is none."""

    def find(checker, text, table):
        return [
            (text[found.start : found.end], found.cell.value if found.cell else found.kind)
            for found in checker.check(text, checker.schema.prepare(table)).findings
            if found.kind != "missing"
        ]

    return find
