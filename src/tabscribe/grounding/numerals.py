"""The numbers in a passage, in digits or in words."""

import re
from decimal import Decimal
from typing import NamedTuple

from tabscribe.grounding.english import CURRENCIES
from tabscribe.grounding.passage import Passage

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_RANKS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_CARDINALS = {word: n for n, word in enumerate(_SMALL.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
ORDINALS = {word: n for n, word in enumerate(_RANKS.split(), 1)}
_GROUPS = {"pair": 2, "couple": 2, "trio": 3, "quartet": 4}  # "a pair of"
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "bn": 10**9}
_SIGN = re.compile(r"(?<![^\s(])[-−][$£€¥]?$")
_ONE = frozenset({"a", "an", "one", "single", "lone"})
_OPENS_NUMBER = frozenset({*_CARDINALS, *ORDINALS, *_GROUPS, *_ONE, "dozen", "half", "no"})
_OPENS_STRONG = frozenset(_CARDINALS)


class Numeral(NamedTuple):
    first: int
    last: int  # exclusive
    value: Decimal
    in_words: bool = False
    is_ordinal: bool = False
    is_weak: bool = False  # "a", "one", "no" or "second": a number only where its neighbours show it to be one


def find_numerals(passage: Passage, weak: bool = True) -> list[Numeral]:
    """Those in the words that no mention covers. Without `weak`, "a" and its like may be passed over."""
    found, end = [], 0
    openers = _OPENS_NUMBER if weak or not _SCALES.keys().isdisjoint(passage.words) else _OPENS_STRONG
    for index in [at for at, word in enumerate(passage.words) if word in openers or word[0].isdecimal()]:
        if index >= end and not passage.taken[index]:
            numeral = _in_words(passage, index) if passage.words[index] in openers else _in_digits(passage, index)
            if numeral and passage.is_free(index, numeral.last):
                found.append(numeral)
                end = numeral.last
    return found


def is_number_word(word: str) -> bool:
    return word[0].isdecimal() or word in _CARDINALS


def _in_digits(passage: Passage, index: int) -> Numeral:
    token, after = passage.tokens[index], passage.word(index + 1)
    value = Decimal(token.text.replace(",", ""))
    if _SIGN.search(passage.text, max(token.start - 2, 0), token.start) or passage.word(index - 1) == "minus":
        value = -value
    is_joined = bool(after) and passage.tokens[index + 1].start == token.end
    if is_joined and after in ("st", "nd", "rd", "th"):
        return Numeral(index, index + 2, value, is_ordinal=True)
    if after in _SCALES:
        return Numeral(index, index + 2, value * _SCALES[after], in_words=True)
    if is_joined and after in _SHORT_SCALES and (after != "m" or passage.word(index - 1) in CURRENCIES):
        return Numeral(index, index + 2, value * _SHORT_SCALES[after], in_words=True)
    return Numeral(index, index + 1, value)


def _in_words(passage: Passage, first: int) -> Numeral | None:
    word, after = passage.words[first], passage.word(first + 1)
    if word in ORDINALS:
        return Numeral(first, first + 1, Decimal(ORDINALS[word]), in_words=True, is_ordinal=True, is_weak=True)
    head = first + (word in ("a", "an"))
    if passage.word(head) in _GROUPS and passage.word(head + 1) == "of":
        return Numeral(first, head + 2, Decimal(_GROUPS[passage.word(head)]), in_words=True, is_weak=True)
    if passage.word(head) == "half" and "dozen" in passage.words[head + 1 : head + 3]:
        return Numeral(first, passage.words.index("dozen", head) + 1, Decimal(6), in_words=True)
    if (word in _ONE and after not in _SCALES) or word == "no":
        if after and is_number_word(after) and word != "one":
            return None
        last = first + 1 + (after in ("single", "lone"))
        return Numeral(first, last, Decimal(word != "no"), in_words=True, is_weak=True)
    return _spelled_out(passage, first) if word not in _GROUPS and word != "half" else None


def _spelled_out(passage: Passage, first: int) -> Numeral:
    """ "twenty-one", "a dozen", "two thousand three hundred and five"."""
    done, part, index = 0, 0, first + (passage.words[first] in _ONE)
    while True:
        word = passage.word(index)
        value = _CARDINALS.get(word)
        has_room = part % 100 == 0 < part + done or (part % 100 >= 20 and part % 10 == 0 and (value or 0) < 10)
        if value is not None and (index == first or has_room):
            part += value
        elif word in _SCALES and _SCALES[word] >= 1000 and not done:
            done, part = max(part, 1) * _SCALES[word], 0
        elif word in _SCALES and part < 100:
            part = max(part, 1) * _SCALES[word]
        elif not (word == "and" and passage.word(index - 1) == "hundred" and passage.word(index + 1) in _CARDINALS):
            return Numeral(first, index, Decimal(done + part), in_words=True)
        index += 1
