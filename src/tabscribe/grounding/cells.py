"""What the aligner needs to know of single headers and cells."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from tabscribe.grounding.english import FUNCTION_WORDS, stem
from tabscribe.grounding.passage import Words, words_of
from tabscribe.grounding.specs import FieldSpec
from tabscribe.table import Record

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ITEM_BREAK = re.compile(r"[;|\n]|,(?!\d{3}\b)| / ")
_BARE_NUMBER = re.compile(r"[-+−]?\d+(?:,\d{3})*(?:\.\d+)?")
_UNTELLING = FUNCTION_WORDS | {"num", "number", "count", "total", "n", "qty", "usd", "gbp", "eur"}
_MAX_REMEMBERED = 200  # characters
_MAX_ITEM_WORDS = 5


@lru_cache(maxsize=4096)
def header_words(header: str) -> Words:
    """The words of "priceRange", "price_range" or "Price range"."""
    return words_of(_CAMEL_HUMP.sub(" ", header))


def cue_stems(header: str, spec: FieldSpec | None) -> frozenset[str]:
    """The stems of the words that show that a phrase or a number is about this field."""
    return _cue_stems(spec.label or header, spec.cues) if spec else _cue_stems(header, ())


@lru_cache(maxsize=4096)
def _cue_stems(header: str, cues: tuple[str, ...]) -> frozenset[str]:
    own = (word for word in header_words(header) if word.isalpha() and word not in _UNTELLING)
    return frozenset(map(stem, (*own, *(word for cue in cues for word in words_of(cue)))))


def remembering[T](facts: Callable[[Record], Iterable[T]]) -> Callable[[Record], tuple[T, ...]]:
    """Keep what is worked out about short cells, which come again and again."""
    cached = lru_cache(maxsize=8192)(lambda cell: tuple(facts(cell)))
    return lambda cell: cached(cell) if len(cell.value) < _MAX_REMEMBERED else tuple(facts(cell))


def is_bare_number(value: str) -> bool:
    return value.isdecimal() or _BARE_NUMBER.fullmatch(value) is not None


def list_items(value: str) -> list[str]:
    """The items of "red, green, blue". A cell that is no list of short items is its own single item."""
    items = [item.strip().removeprefix("and ") for item in _ITEM_BREAK.split(value) if item.strip()]
    return items if len(items) > 1 and all(len(item.split()) <= _MAX_ITEM_WORDS for item in items) else [value]
