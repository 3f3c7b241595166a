"""A training text as sentences of words, in which each mention of a cell is one word."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

from tabscribe.grounding.align import Mention
from tabscribe.grounding.english import ARTICLES, CLAUSE_OPENERS, FUNCTION_WORDS, NEGATORS, UNITS
from tabscribe.table import Record, Table
from tabscribe.text import sentences, tokenize, words
from tabscribe.values import MONTHS, parse_flag

BEING = frozenset({"is", "are", "was", "were"})
DETERMINERS = ARTICLES | {"this", "these", "our", "its", "his", "her", "their", "your"}
CLAUSE_BREAKS = CLAUSE_OPENERS - {"as"} | {",", ";", ".", ")", "(", "and", "or"}
_CLAIMING = NEGATORS | {"first", "last", "only", "most", "none", "still", "today", "tonight", "yes", "many", "few"}
_MONTHS = frozenset(month.lower() for month in MONTHS)
_QUOTES = frozenset("\"'`‘’“”")
_SMALL = FUNCTION_WORDS - _CLAIMING - _MONTHS | {"it's", "they're", "you'll", "that's", "there's", "having"}
_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*|(?<=\w)['’]s\b|\d+|-+|\S")
_BETWEEN_PARTS = re.compile(r" ?[,;/]? ?(?:[a-zș&]{1,3} )?")
_FLAG_PREDICATE = re.compile(r" (?:is|are)(?: not|n['’]t)? [^\W\d_]+(?=[.,;!]| and )")  # "pets are welcome"
_UNIT_AFTER = re.compile(r"[ -]?([^\W\d_]+|[$£€¥%])")


class Word(NamedTuple):
    text: str
    mention: Mention | None = None
    joins_left: bool = False  # no space stands before it
    joins_right: bool = False

    @property
    def key(self) -> str:
        """How the guard knows a word of the writer's own. Empty for a mention."""
        return "" if self.mention else self.text.lower().replace("’", "'")

    @property
    def cell(self) -> Record | None:
        """The cell that it states truly."""
        return self.mention.record if self.mention and self.mention.verdict == "supported" else None


Sentence = list[Word]


@dataclass(frozen=True)
class Aligned:
    """An example text with what it says of its prepared table."""

    table: Table
    text: str
    mentions: Sequence[Mention]

    @cached_property
    def sentences(self) -> list[Sentence]:
        return split_words(self.text, self.mentions)

    @cached_property
    def said(self) -> set[Record]:
        return {mention.record for mention in self.mentions if mention.record and mention.verdict == "supported"}


def is_datum(word: Word) -> bool:
    """Whether only a cell can be the reason for it: a mention, a number or a month."""
    return word.mention is not None or word.key[0].isdecimal() or word.key in _MONTHS


def is_small(key: str) -> bool:
    """Whether a word is punctuation, or a function word that claims nothing."""
    return key in _SMALL or (bool(key) and not key[0].isalnum())


def ends_phrase(sentence: Sentence, index: int) -> bool:
    """Whether no noun follows this word: "pub" in "a pub near" and "a pub serving", but not "cosy" in "a cosy pub"."""
    following = sentence[index + 1].key if index + 1 < len(sentence) else "."
    return (is_small(following) and following != "-") or (
        following.endswith(("ed", "ing")) and not is_small(sentence[index].key)
    )


def split_words(text: str, mentions: Sequence[Mention]) -> list[Sentence]:
    """Quotation marks are left out, since a cut or a search could not be trusted to keep them in pairs."""
    tokens = tokenize(text)
    openings = {tokens[sentence.start].start for sentence in sentences(tokens)}
    found: list[Sentence] = [[]]
    for start, end, mention in _stretches(text, _whole_mentions(text, mentions)):
        if start in openings and found[-1]:
            found.append([])
        said, before, after = text[start:end], text[start - 1 : start], text[end : end + 1]
        if said in _QUOTES:
            continue
        is_mark = not (mention or said[0].isalnum())
        joins_left = bool(before.strip()) if is_mark else before.isalnum()
        found[-1].append(Word(said, mention, joins_left, is_mark and not said[-1].isalnum() and after.isalnum()))
    return [sentence for sentence in found if sentence]


def join_words(sentence: Sequence[Word]) -> str:
    is_tight = (last.joins_right or word.joins_left for last, word in pairwise(sentence))
    return "".join(
        " " * (not tight) + word.text for tight, word in zip(chain([True], is_tight), sentence, strict=False)
    )


def _stretches(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[int, int, Mention | None]]:
    position = 0
    for mention in mentions:
        yield from ((*match.span(), None) for match in _WORD.finditer(text, position, mention.start))
        yield mention.start, mention.end, mention
        position = mention.end
    yield from ((*match.span(), None) for match in _WORD.finditer(text, position))


def _whole_mentions(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Join the items of a list, and give each mention the small words and units around it that are the cell's too."""
    stated = [mention for mention in mentions if mention.form != "pronoun"]
    whole: list[Mention] = []
    for index, mention in enumerate(stated):
        if (cell := mention.record) and mention.verdict == "supported":
            last = whole[-1] if whole else None
            if last and _continues(text, last, mention):
                mention = whole.pop()._replace(end=mention.end)
            low, high = whole[-1].end if whole else 0, stated[index + 1].start if index + 1 < len(stated) else len(text)
            if mention.form != "wording":
                mention = _widen(text, mention, low, high)
            elif parse_flag(cell.value) is not None and (rest := _FLAG_PREDICATE.match(text, mention.end, high)):
                mention = mention._replace(end=rest.end())
        whole.append(mention)
    return whole


def _continues(text: str, last: Mention, mention: Mention) -> bool:
    """Whether two mentions of a cell are one list, one run of its words, or one wording."""
    if not (mention.record and last.record == mention.record and last.verdict == "supported"):
        return False
    if last.form != "part":
        return last.form == mention.form == "wording" and bool(_BETWEEN_PARTS.fullmatch(text, last.end, mention.start))
    said, value = text[last.start : mention.end].casefold(), mention.record.value.casefold()
    return said in value or ("," in value and bool(_BETWEEN_PARTS.fullmatch(text, last.end, mention.start)))


def _widen(text: str, mention: Mention, low: int, high: int) -> Mention:
    value = mention.record.value if mention.record else ""
    start, end = mention.start, mention.end
    if (at := value.lower().find(text[start:end].lower())) >= 0:
        before = re.split(r"[,;:.(] *", value[:at])[-1]
        after = re.split(r" *[,;:.(]", value[at + end - start :])[0]
        if text[low:start].lower().endswith(before.lower()) and not text[: start - len(before)][-1:].isalnum():
            start -= len(before)
        if text[end:high].lower().startswith(after.lower()) and not text[end + len(after) :][:1].isalnum():
            end += len(after)
    if text[end - 1].isdecimal() and not UNITS.keys().isdisjoint(words(value)):  # "$5" as "5 dollars"
        unit = _UNIT_AFTER.match(text, end, high)
        end = unit.end() if unit and unit[1].lower() in UNITS else end
        start -= start > low and text[start - 1] in UNITS and not text[start - 1].isalpha()
    if mention.form == "date" and text[start].isdecimal() and text[low:start].endswith(" the "):  # "the 3rd of May"
        start -= len("the ")
    return mention._replace(start=start, end=end)
