"""True values in wrong relations, which the checker cannot see."""

import re

import pytest

from tabscribe import Writer, train
from tabscribe.decoding.relations import sound_part
from tabscribe.grounding.guard import Guard
from tabscribe.grounding.schema import Schema
from tabscribe.models.pretrained_phrasebook import Phrasebook
from tabscribe.models.pretrained_phrases import FieldUsage, Run, Usage
from tabscribe.models.pretrained_spelling import Speller
from tabscribe.table import Example, Record, Table

TRIPLES = [("Ann", "birthPlace", "Oslo"), ("Ann", "deathPlace", "Lima"), ("Ann", "job", "pilot")]
TABLE = Table(tuple(Record(*triple) for triple in [*TRIPLES, ("Peru", "capital", "Cusco")]))


@pytest.fixture(scope="module")
def left_unsaid(tiny_base):
    usage = Usage(
        fields={},
        new_field=FieldUsage(),
        new_field_rate=1.0,
        english=True,
        is_tokenised=False,
        spellings={},
        openers=(),
    )
    guard = Guard(free=(), akin=(), links={}, implications={})
    book = Phrasebook(Schema(), guard, usage, Speller((tiny_base / "tokenizer.json").read_text(encoding="utf-8")))
    cells = book.spoken_cells(TABLE)
    menu = book.menu(TABLE, book.phrases(cells), set(cells))
    copies = {cell.value: phrases[0] for cell, phrases in menu.cells.items()}

    def left_unsaid(text):
        phrases = [copies.get(word) or book.own_word(word.lower()) for word in re.findall(r"\w+|\.", text)]
        _, unsaid = sound_part([Run(phrase, 0, len(phrase.symbols)) for phrase in phrases], menu)
        return {cell.value for cell in unsaid}

    return left_unsaid


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("Ann was born in Oslo and died in Lima.", {"Oslo", "Lima"}),
        ("Ann was a pilot. She died in Lima.", {"pilot", "Lima"}),
        ("Cusco is the capital of Peru.", {"Cusco"}),
        ("Ann was born in Lima.", set()),
        ("Ann was born in Lima and died in Oslo.", set()),
        ("Peru is the capital of Cusco.", set()),
        ("The capital of Cusco is Peru.", set()),
        ("The capital of Peru is Cusco.", {"Cusco"}),
        ("Peru is a Cusco.", set()),
        ("Ann was born in Oslo. Its capital is Cusco.", {"Oslo"}),
        ("Ann was born in Oslo and died in the capital.", set()),
        ("Ann was born in Lima. She was a pilot.", set()),
    ],
)
def test_a_cell_counts_only_in_its_own_relation(left_unsaid, text, stated):
    assert left_unsaid(text) == {cell.value for cell in TABLE} - stated


def test_a_model_that_has_learned_nothing_still_ties_each_value_to_its_row(tiny_base, tmp_path):
    def example(n):
        table = Table((Record(f"Land{n}", "capital", f"Town{n}"), Record(f"City{n}", "mayor", f"Kim{n}")))
        return Example(table, (f"The capital of Land{n} is Town{n}. The mayor of City{n} is Kim{n}.",))

    settings = {"base_model": str(tiny_base), "steps": 1, "learning_rate": 1e-9}
    train([example(n) for n in range(30)], tmp_path / "m", valid=[example(30)], settings=settings)
    result = Writer.load(tmp_path / "m").write(example(77))
    assert not result.findings
    sentences = [set(re.findall(r"\w+", sentence.lower())) for sentence in result.text.split(".")]
    assert any({"capital", "land77", "town77"} <= words for words in sentences)
    assert any({"mayor", "city77", "kim77"} <= words for words in sentences)
