"""Tokens and sentences with offsets, and the way from a tokenised corpus back to prose.

Hyphens and apostrophes are tokens of their own, so prose ("8-for-14") and tokenised text ("8 - for - 14") give the
same tokens.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0980-\u0dff\u0e31-\u0e4e])"
_TOKEN = re.compile(rf"\d+(?:,\d{{3}}(?!\d))*(?:\.\d+)?|{_LETTER}+|\S")
_ABBREVIATIONS = frozenset({"mr", "mrs", "ms", "dr", "st", "jr", "sr", "no", "vs", "mt", "inc", "co", "approx"})
_SENTENCE_ENDS = frozenset(".!?")


class Token(NamedTuple):
    text: str
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    """Split into numbers, runs of letters and single other characters."""
    return [Token(match.group(), *match.span()) for match in _TOKEN.finditer(text)]


def words(text: str) -> list[str]:
    """The tokens without offsets or letter case, for comparing phrases."""
    return _TOKEN.findall(text.casefold())


def sentences(tokens: Sequence[Token]) -> list[range]:
    """The token positions of each sentence. A full stop after an initial or an abbreviation ends none."""
    found, start = [], 0
    for index, token in enumerate(tokens[:-1]):
        if token.text not in _SENTENCE_ENDS or tokens[index + 1].start == token.end:
            continue
        before = tokens[index - 1]
        is_short_form = (len(before.text) == 1 and before.text.isupper()) or before.text.lower() in _ABBREVIATIONS
        if token.text == "." and before.end == token.start and is_short_form:
            continue
        found.append(range(start, index + 1))
        start = index + 1
    return [*found, range(start, len(tokens))] if tokens else []


_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "``": "“", "''": "”"}
_TIGHT = re.compile(r" (?=[.,;:!?%)\]”](?: |$)|n't\b|'(?:s|re|ve|ll|d|m)\b)|(?<=s) (?=' )|(?<=[(\[$£“]) ")


def to_prose(tokenised: str) -> str:
    """Undo the tokenisation of a corpus such as RotoWire or WikiBio."""
    text = " ".join(_BRACKETS.get(word, word) for word in tokenised.split())
    return _TIGHT.sub("", text.replace(" - - ", " — ").replace(" - ", "-"))
