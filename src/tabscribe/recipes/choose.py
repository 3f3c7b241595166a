"""Which recipe suits the examples, when the user names none. docs/few-examples.md has the measurements."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import mean

from tabscribe.table import Example

ENOUGH_TEXTS = 5000
_MOST_CELLS = 48  # of a table; a pretrained model reads no more
_WORDS_A_CELL = 10  # texts with more than this say much that their tables do not
_LATIN_SHARE = 0.8
_SAMPLE = 200


def choose_recipe(examples: Iterable[Example], n_examples: int) -> tuple[str, str]:
    """The recipe's name, and the reason to show."""
    sample = list(islice(examples, _SAMPLE))
    n_texts = round(n_examples * mean(len(example.texts) for example in sample))
    if mean(len(example.table) for example in sample) > _MOST_CELLS:
        return "grounded", "The tables are too large for a pretrained model to read."
    if not _is_latin(sample):
        return "grounded", "The default pretrained model does not know the texts' alphabet."
    if n_texts < ENOUGH_TEXTS:
        return "pretrained", f"{n_texts:,} texts are too few to learn the language from."
    if says_much_more(sample):
        return "pretrained", "The texts say much more than their rows, and this recipe guards every word."
    if has_many_fields(sample):
        return "pretrained", "The tables differ much in their fields, and a pretrained model can read their names."
    return "grounded", f"{n_texts:,} texts are enough to learn the language from."


def says_much_more(examples: Sequence[Example]) -> bool:
    words = mean(len(text.split()) for example in examples for text in example.texts)
    return words > _WORDS_A_CELL * mean(len(example.table) for example in examples)


def has_many_fields(examples: Sequence[Example]) -> bool:
    """Whether a table has only a small part of all the fields, as infoboxes and triples do."""
    fields = {name for example in examples for name in example.table.fields}
    return len(fields) > 5 * mean(len(example.table.fields) for example in examples)


def _is_latin(examples: Sequence[Example]) -> bool:
    letters = Counter(letter for example in examples for letter in example.texts[0][:1000] if letter.isalpha())
    latin = sum(count for letter, count in letters.items() if unicodedata.name(letter, "").startswith("LATIN"))
    return latin >= _LATIN_SHARE * letters.total()
