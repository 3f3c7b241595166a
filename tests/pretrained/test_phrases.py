"""What a text can be made of, whatever the model prefers."""

import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabscribe.decoding.pretrained import Speech
from tabscribe.grounding.guard import Guard
from tabscribe.grounding.guard_words import Word
from tabscribe.grounding.schema import Schema
from tabscribe.models.pretrained import END_SYMBOL
from tabscribe.models.pretrained_grammar import Grammar
from tabscribe.models.pretrained_phrasebook import Phrasebook
from tabscribe.models.pretrained_phrases import FieldUsage, Run, Usage
from tabscribe.models.pretrained_spelling import Speller
from tabscribe.recipes.pretrained import make_lessons, study
from tabscribe.table import Example, Table

WORDS = ["is", "in", "and", ".", "(", ")"]


@pytest.fixture(scope="module")
def speller(tiny_base):
    return Speller((tiny_base / "tokenizer.json").read_text(encoding="utf-8"))


def speech_for(cells, speller, grain="whole"):
    usage = Usage(
        fields={}, new_field=FieldUsage(grain=grain), new_field_rate=1.0, english=True, is_tokenised=False,
        spellings={".": Word(".", None, True)}, openers=(),
    )  # fmt: skip
    book = Phrasebook(Schema(), Guard(free=WORDS, akin=(), links={}, implications={}), usage, speller)
    table = Table.of(cells)
    return Speech(book.menu(table, book.phrases(table.records), set(table)), Grammar(common=(), pairs=()))


def copies(speech):
    phrases = (phrase for own in speech.menu.cells.values() for phrase in own)
    return {Run(p, start, stop).text for p in phrases for start in p.starts for stop in p.stops if start < stop}


values = st.text("ab 19,.-(é茶ů<s>/", min_size=1, max_size=40).map(lambda text: " ".join(text.split())).filter(bool)


@given(st.lists(values, min_size=1, max_size=4), st.sampled_from(["whole", "clauses", "words"]), st.randoms())
def test_any_legal_walk_says_only_cells_and_allowed_words(speller, cells, grain, chance):
    speech = speech_for(dict(zip("wxyz", cells, strict=False)), speller, grain)
    prefix, symbols = speech.begin(), []
    for _ in range(40):
        choices = np.array(speech.symbols)[prefix.is_legal() & (prefix.costs() < math.inf)].tolist()
        symbols.append(chance.choice([symbol for symbol in choices if symbol != END_SYMBOL]))
        prefix = prefix.then(symbols[-1])
    runs = speech.read(symbols)
    spelled = [symbol for run in runs for symbol in run.phrase.symbols[run.start : run.stop]]
    assert spelled == symbols[: len(spelled)]
    for run in runs:
        if cell := run.phrase.cell:
            assert run.text == cell.value if grain == "whole" else run.text in cell.value
        else:
            assert run.text in [*WORDS, *"wxyz"]
    said = [(run.phrase.cell, run.start) for run in runs if run.phrase.cell]
    assert len(said) == len(set(said))


@pytest.mark.parametrize(
    "pair",
    [
        ("Dvůr", "Dvur"),
        ("北京", "上海"),
        ("Royal North Tea Works", "Royal South Tea Works"),
        ("x" * 99 + "1", "x" * 100),
    ],
)
def test_values_that_look_alike_to_the_model_stay_apart(speller, pair):
    speech = speech_for(dict(zip("xy", pair, strict=True)), speller)
    for (phrase, *_), value in zip(speech.menu.cells.values(), pair, strict=True):
        assert [run.text for run in speech.read(phrase.symbols)] == [value]


def test_a_part_of_a_cell_closes_its_brackets(speller):
    (phrase,) = next(iter(speech_for({"x": "wool (soft, grey)"}, speller, "words").menu.cells.values()))
    parts = {
        run.text
        for start in phrase.starts
        for stop in phrase.stops
        if start < stop and (run := Run(phrase, start, stop)).may_stop
    }
    assert parts == {"wool", "soft", "grey", "soft, grey", "wool (soft, grey)"}


def test_a_new_field_may_be_put_in_words_akin_to_its_header(speller):
    speech = speech_for({"deathDate": "1998-07-21", "NASA operator": "Acme"}, speller)
    book = Guard(free=(), akin=(), links={}, implications={})
    assert {"died", "operated"} <= book.allowed(Table.of({"deathDate": "1998", "operator": "Acme"}), Schema())
    assert {"NASA", "21 July 1998", "July 21, 1998"} <= {phrase.word.text for phrase in speech.menu.phrases}


def test_a_date_with_an_ordinal_is_learned_as_a_whole_date(speller):
    examples = [
        Example(Table.of({"name": f"Item{n}", "made": f"{1950 + n}-05-04"}), (f"Item{n} dates from {said}.",))
        for n in range(30)
        for said in [f"the 4th of May, {1950 + n}" if n % 5 else 1950 + n]
    ]
    assert study(examples, None, speller)[0].usage.fields["made"].styles[0] == "31 May 2024"


def test_unsupported_words_are_learned_only_as_hints(speller):
    examples = [
        Example(Table.of({"name": f"Item{n}", "size": f"{n + 300}"}), (f"Item{n} {verb} has a size of {n + 300}.",))
        for n, verb in enumerate(["now"] * 30 + ["reportedly"])
    ]
    book, texts = study(examples, None, speller)
    lessons = make_lessons(texts[-1:], book)
    assert [hint.word.text for hint in lessons[-1].hints] == ["reportedly"]
    assert all("reportedly" not in [run.text for run in lesson.runs] for lesson in lessons if not lesson.hints)


def test_a_part_of_a_cell_keeps_its_not(speller):
    parts = copies(speech_for({"care": "soft wool; not machine washable"}, speller, "words"))
    assert {"wool", "soft wool", "not machine washable"} <= parts
    assert not {"washable", "machine washable", "not"} & parts


def test_a_column_that_training_ignored_stays_out_even_where_rare_columns_are_always_said(speller):
    examples = [
        Example(Table.of({"name": f"Item{n}", f"feature {n}": f"{n + 300}"}), (f"Item{n} has {n + 300}.",))
        for n in range(200)
    ]
    book, _ = study(examples, None, speller)
    table = Table.of({"name": "Kettle", "feature 7": "12", "cost": "4.20"})
    menu = book.menu(table, book.phrases(book.spoken_cells(table)), set())
    said = {phrase.word.text for phrase in menu.phrases}
    assert {"Kettle", "12"} <= said
    assert not {"4.20", "cost"} & said


def test_the_examples_decide_which_cells_are_copied_in_parts(speller):
    draw = random.Random(0)
    notes = ["the loft was boarded last spring", "trains leave every half hour", "a school stands across the green"]

    def example(number):
        chosen, street = draw.sample(notes, 3), f"{draw.choice(['Elm', 'Mill', 'Holly'])} Lane Cottage {number}"
        return Example(Table.of({"home": street, "notes": "; ".join(chosen)}), (f"At {street}, {chosen[1]}.",))

    book, texts = study([example(number) for number in range(30)], None, speller)
    assert {name: usage.grain for name, usage in book.usage.fields.items()} == {"home": "whole", "notes": "clauses"}
    for text, lesson in zip(texts, make_lessons(texts, book), strict=True):
        assert lesson.runs[-2].text == text.table.value("notes").split("; ")[1]
