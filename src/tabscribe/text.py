"""Tokens and sentences with offsets, and the way from a tokenised corpus back to prose.

Hyphens and apostrophes are tokens of their own, so prose ("8-for-14") and tokenised text ("8 - for - 14") give the
same tokens.
"""

import re
from collections.abc import Sequence
from itertools import accumulate, repeat
from typing import NamedTuple

from tabscribe.table import Example

_MARK = r"[\u0300-\u036f\u0483-\u0489\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0980-\u0dff\u0e31-\u0e4e]"
_TOKEN = re.compile(rf"(\d+(?:,\d{{3}}(?!\d))*(?:\.\d+)?|(?:[^\W\d_]++|{_MARK})++|\S)")
_ASCII_TOKEN = re.compile(r"([A-Za-z]+|[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?|\S)")  # the same, only faster
_ABBREVIATIONS = frozenset({"mr", "mrs", "ms", "dr", "st", "jr", "sr", "vs", "mt", "inc", "co", "approx", "sq"})
_SENTENCE_ENDS = frozenset(".!?。！？")
_CLOSERS = frozenset("\"'”’)")
SENTENCE_OPENERS = frozenset(
    {"The", "It", "He", "She", "They", "This", "There", "His", "Her", "Its", "Their", "In", "We"}
)


class Token(NamedTuple):
    text: str
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    """Split into numbers, runs of letters and single other characters."""
    # Every text that is written or checked comes through here, so the loops are left to C.
    pieces = (_ASCII_TOKEN if text.isascii() else _TOKEN).split(text)
    offsets = list(accumulate(map(len, pieces)))
    return list(map(tuple.__new__, repeat(Token), zip(pieces[1::2], offsets[::2], offsets[1::2], strict=False)))


def words(text: str) -> list[str]:
    """The tokens without offsets or letter case, for comparing phrases."""
    return _TOKEN.findall(text.casefold())


def sentences(tokens: Sequence[Token]) -> list[range]:
    """The token positions of each sentence. A full stop after an initial or an abbreviation ends none."""
    found, start = [], 0
    for index, token in enumerate(tokens[:-1]):
        if token.text in _SENTENCE_ENDS and (end := _sentence_end(tokens, index)):
            found.append(range(start, end))
            start = end
    return [*found, range(start, len(tokens))] if tokens else []


def _sentence_end(tokens: Sequence[Token], stop: int) -> int | None:
    """Where the next sentence begins, if the mark at `stop` ends one."""
    end = stop + 1
    if tokens[end].text in _CLOSERS and tokens[end].start == tokens[stop].end:
        end += 1
    if end == len(tokens) or tokens[end].text in _SENTENCE_ENDS:
        return None
    if tokens[stop].text in "。！？":
        return end
    if tokens[end].start == tokens[end - 1].end:
        return None
    return None if tokens[stop].text == "." and stop > 0 and _closes_short_form(tokens, stop) else end


def _closes_short_form(tokens: Sequence[Token], stop: int) -> bool:
    before, after = tokens[stop - 1], tokens[stop + 1]
    if len(before.text) == 1 and before.text.isalpha():
        is_dotted = stop > 1 and tokens[stop - 2].text == "." and tokens[stop - 2].end == before.start  # "C.J ."
        is_initial = is_dotted or (before.text.isupper() and before.end == tokens[stop].start)
        return is_initial and after.text not in SENTENCE_OPENERS
    if before.text.lower() == "no":
        return after.text.isdigit()
    return before.text.lower() in _ABBREVIATIONS and after.text not in SENTENCE_OPENERS


BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "``": "“", "''": "”"}
_TIGHT = re.compile(r" (?=[.,;:!?%)\]”](?: |$)|n't\b|'(?:s|re|ve|ll|d|m)\b)|(?<=s) (?=' )|(?<=[(\[$£“]) ")


def to_prose(tokenised: str) -> str:
    """Undo the tokenisation of a corpus such as RotoWire or WikiBio."""
    text = " ".join(BRACKETS.get(word, word) for word in tokenised.split())
    return _TIGHT.sub("", text.replace(" - - ", " — ").replace(" - ", "-"))


def prose_texts(example: Example) -> tuple[str, ...]:
    """An example's texts as ordinary prose, whether or not its data set is tokenised."""
    return tuple(map(to_prose, example.texts)) if example.is_tokenised else example.texts
