"""Which recipe suits the examples, when the user names none."""

from collections.abc import Iterable
from itertools import islice
from statistics import mean

from tabscribe.table import Example

ENOUGH_TEXTS = 2000
_MOST_CELLS = 60
_SAMPLE = 200


def choose_recipe(examples: Iterable[Example], n_examples: int) -> tuple[str, str]:
    """The recipe's name, and the reason to show."""
    sample = list(islice(examples, _SAMPLE))
    if mean(len(example.table) for example in sample) > _MOST_CELLS:
        return "grounded", "The tables are too large for a pretrained model to read."
    n_texts = round(n_examples * mean(len(example.texts) for example in sample))
    if n_texts >= ENOUGH_TEXTS:
        return "grounded", f"{n_texts:,} texts are enough to learn the language from."
    return "pretrained", f"{n_texts:,} texts are too few to learn the language from."
