"""The English words that say what a header says: "operated" for an operator, "born" for a place of birth."""

import re
from functools import lru_cache

_NOUN_ENDING = re.compile(r"(?<=...)(?:ership|ment|ance|ion|[eo]r|ing|ed|e)?s?$")
_IRREGULAR = (
    "birth born", "death died", "leader led", "author writer wrote written", "builder building built",
    "maker manufacturer made", "winner champion champions won", "seller sales sold", "price cost costs",
    "weight weighs weighing", "length long", "height high tall", "width wide", "depth deep", "age old",
    "language spoken speak", "spouse married", "residence lives lived", "producer product production produced",
    "origin originates originated", "location based", "alternative known called", "fullname full",
)  # fmt: skip
_FAMILIES = {word: line.split() for line in _IRREGULAR for word in line.split()}


@lru_cache(maxsize=4096)
def kin(word: str) -> frozenset[str]:
    """Some of them are no words. They are only ever offered to a language model, which passes over those."""
    if len(word) < 3 or word.endswith(("ss", "us", "is")):
        return frozenset({word})
    root = _NOUN_ENDING.sub("", word, count=1)
    forms = () if re.search("[^aeiou]y$", root) else (root + ending for ending in ("", "e", "ed", "s", "es", "ing"))
    other_number = word[:-1] if word.endswith("s") else re.sub(r"(?<=[^aeiou])y$", "ie", word) + "s"
    return frozenset({word, other_number, *forms, *_FAMILIES.get(word, ())})
