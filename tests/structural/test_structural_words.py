import random

import pytest

from tabscribe.generators.structural_batches import InputLimits
from tabscribe.generators.structural_words import Sources, join, split
from tabscribe.table import Table


@pytest.mark.parametrize("seed", range(20))
def test_joining_undoes_splitting(seed):
    draw = random.Random(seed)
    pieces = ["pub", "Dvůr", "20", "4.5", "£", "-", "'", "(", ")", ",", ".", "東京", "<unk>", " ", " ", " "]
    text = " ".join("".join(draw.choices(pieces, k=30)).split())
    words = split(text)
    joined, offsets = join(words)
    assert joined == text
    assert [text[start:end] for start, end in offsets] == [word.strip() for word in words]


def copied(cells, text):
    """The text with each copied word replaced by its position among the cells' words."""
    words = split(text)
    sources = Sources([split(cell) for cell in cells]).of(words)
    return " ".join(word.strip() if at is None else str(at) for word, at in zip(words, sources, strict=True))


@pytest.mark.parametrize(
    ("cells", "text", "expected"),
    [
        (["The Mill", "Thai"], "The thai food at the mill.", "The 2 food at 0 1 ."),
        (["Lotus Thai Garden", "Thai"], "Thai food by Lotus Thai Garden", "3 food by 0 1 2"),
        (["£20-25"], "It costs (£20-25), or 25.", "It costs ( 0 1 2 3 ) , or 3 ."),
        (["Ada Quill", "Ada Mae Quill"], "Ada Mae Quill, or Quill", "2 3 4 , or 1"),
        (["Old", "Mill Old Mill"], "Old Mill", "2 3"),
        (["The Who"], "They saw The Who, who sang.", "They saw 0 1 , who sang ."),
        (["5 out of 5"], "a score of 5 out of 5", "a score of 0 1 2 3"),
        (["no"], "There is no bar.", "There is no bar ."),
    ],
)
def test_which_words_count_as_copied(cells, text, expected):
    assert copied(cells, text) == expected


def test_long_cells_and_tables_are_cut_at_the_limits():
    table = Table.of({"a": "one two three four", "b": " ", "c": "five six", "d": "seven"})
    cells = InputLimits(cell_words=3, table_words=4).cells(table, is_tokenised=False)
    assert [(cell.record.field, join(cell.words)[0]) for cell in cells] == [("a", "one two three"), ("c", "five")]
