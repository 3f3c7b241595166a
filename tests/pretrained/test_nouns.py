import re

import pytest

from tabscribe.grounding.guard_words import Word
from tabscribe.models.pretrained_nouns import Nouns
from tabscribe.models.pretrained_phrases import Phrase, Run
from tabscribe.table import Record


def runs(text):
    """A word in capitals is a cell of that field."""
    words = re.findall(r"\w+|\S", text)
    cells = (Record("", word, word) if word.isupper() else None for word in words)
    return [Run(Phrase(Word(w), (1,), {0: 0}, {1: len(w)}, c), 0, 1) for w, c in zip(words, cells, strict=True)]


@pytest.mark.parametrize(
    ("draft", "mended"),
    [
        ("NAME is a retired NATION JOB from TOWN.", "NAME is a retired NATION JOB from TOWN ."),
        ("NAME is a TOWN JOB.", "NAME is a JOB ."),
        ("NAME (born in TOWN) is a TOWN.", "NAME ( born in TOWN ) ."),
        ("NAME (born in TOWN) is a NATION.", "NAME ( born in TOWN ) ."),
        ("NAME is a JOB who was a retired.", "NAME is a JOB ."),
        ("NAME is a JOB (born in a TOWN).", "NAME is a JOB ."),
    ],
)
def test_only_what_examples_use_as_a_noun_says_what_something_is(draft, mended):
    nouns = Nouns.learn([runs("NAME is a retired NATION JOB, born in TOWN.")] * 5, set())
    assert " ".join(run.text for run in nouns.mend(runs(draft))) == mended


def test_a_name_is_no_noun_for_itself():
    def cell(text):
        return Run(Phrase(Word(text), (1,), {0: 0}, {1: len(text)}, Record("", "title", text)), 0, 1)

    nouns, name = Nouns(parts=["title"], heads=["title"], modifiers=[]), cell("Ann Mary Lee")
    for noun, kept in (("Ann Lee", 2), ("art director", 5)):
        assert len(nouns.mend([name, *runs("is a"), cell(noun), *runs(".")])) == kept
