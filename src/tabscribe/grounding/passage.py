"""A text being aligned: its words in a form fit for comparing, and the mentions found in it so far."""

import re
import unicodedata
from bisect import bisect_left
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Literal, NamedTuple

from tabscribe.table import Record
from tabscribe.text import BRACKETS, SENTENCE_OPENERS, Token, sentences, tokenize

Verdict = Literal["supported", "contradicted", "unsupported"]
Form = Literal["value", "part", "alias", "number_word", "date", "wording", "claim", "pronoun"]
Words = tuple[str, ...]

_HYPHENS = "-‐‑–−_"
_HYPHEN = re.compile(f"[{_HYPHENS}]")
_PLAIN_MARKS = str.maketrans("’‘ʼ`“”łđøı", "''''\"\"ldoi")
_INITIALS = re.compile(r"\b(?:[A-Z](?:\. ?[A-Z]\b(?!['’]\w\w))+|[B-HJ-Z](?: [B-HJ-Z]\b)+|[a-z](?:\.[a-z]\b)+)(?: ?\.)?")
_LONE_LETTER = re.compile(r"[. ][A-Z]\b|\.[a-z]\b")  # a quick test for those
_BEFORE_NOT = {"can": "can", "ca": "can", "won": "will", "wo": "will"}


class Mention(NamedTuple):
    """`text[start:end]` states something that the table supports, contradicts or does not hold."""

    start: int
    end: int
    record: Record | None  # the cell that is stated or contradicted
    verdict: Verdict
    form: Form  # "value" is the whole cell, letter case aside
    reason: str = ""  # what a claim says, or why a phrase is unsupported, for the finding's message
    is_echo: bool = False  # a fault that follows from another or that the schema's background excuses


class Passage:
    """Words are compared without letter case, accents or hyphens; "isn't" is "is", "not"; "'s" is one word."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenize(text)
        if _HYPHEN.search(text):
            self.tokens = [token for token in self.tokens if token[0] not in _HYPHENS]
        if "b-" in text or "B-" in text:
            self.tokens = [Token(BRACKETS.get(f"-{word.lower()}-", word), *ends) for word, *ends in self.tokens]
        if _LONE_LETTER.search(text) and (initials := list(_INITIALS.finditer(text))):
            self._join_initials(initials)
        self.typed_words: list[str] = list(map(itemgetter(0), self.tokens))
        self.words = list(map(str.lower if text.isascii() else _fold, self.typed_words))
        if "'" in self.words:
            self._join_contractions()
        self.taken = bytearray(len(self.words))  # 1 for each word that a mention covers or that states nothing
        self.mentions: list[Mention] = []

    def _join_initials(self, matches: list[re.Match[str]]) -> None:
        """ "J.R.", "J R" and "JR" are one word. Where its last stop also ends the sentence, an empty stop follows."""
        tokens, done = [], 0
        for match in matches:
            first, last = self.covering(*match.span())
            if first < last and self.tokens[first].start == match.start():
                tokens += [*self.tokens[done:first], Token("".join(filter(str.isalpha, match[0])), *match.span())]
                if match[0][-1] == "." and last < len(self.tokens) and self.tokens[last].text in SENTENCE_OPENERS:
                    tokens.append(Token(".", match.end(), match.end()))
                done = last
        self.tokens = tokens + self.tokens[done:]

    def _join_contractions(self) -> None:
        tokens: list[Token] = []
        words: list[str] = []
        for token, word in zip(self.tokens, self.words, strict=True):
            if word == "s" and words[-1:] == ["'"]:
                token, word = Token("'s", tokens.pop().start, token.end), words.pop() + word
            elif word == "t" and len(words) > 1 and words[-1] == "'" and words[-2].endswith("n"):
                verb, whole = tokens[-2], words[-2]
                del tokens[-2:], words[-2:]
                if whole != "n":
                    tokens.append(Token(verb.text[:-1], verb.start, verb.end - 1))
                    words.append(_BEFORE_NOT.get(whole, whole[:-1]))
                token, word = Token("n't", verb.end - 1, token.end), "not"
            tokens.append(token)
            words.append(word)
        self.tokens, self.words, self.typed_words = tokens, words, [token.text for token in tokens]

    @cached_property
    def sentences(self) -> list[range]:
        """A line that opens with a capital or a bullet starts a sentence too, as after a heading."""
        found = sentences(self.tokens)
        if "\n" not in self.text:
            return found
        starts = {sentence.start for sentence in found}
        for index, token in enumerate(self.tokens[1:], 1):
            gap = self.text[self.tokens[index - 1].end : token.start]
            if "\n" in gap and (not token.text[0].islower() or "-" in gap):
                starts.add(index)
        ordered = sorted(starts)
        return [range(*ends) for ends in zip(ordered, [*ordered[1:], len(self.tokens)], strict=False)]

    @cached_property
    def sentence_at(self) -> list[range]:
        return [sentence for sentence in self.sentences for _ in sentence]

    @cached_property
    def has_capitals(self) -> bool:
        return not self.text.islower()

    @cached_property
    def is_shouted(self) -> bool:
        return self.text.isupper()

    def word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def is_capitalised(self, index: int) -> bool:
        return self.tokens[index].text[0].isupper()

    def is_free(self, first: int, last: int) -> bool:
        return 1 not in self.taken[first:last]

    def typed(self, first: int, last: int) -> str:
        return self.text[self.tokens[first].start : self.tokens[last - 1].end]

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The words that begin in `text[start:end]`."""
        first = bisect_left(self.tokens, start, key=lambda token: token.start)
        return first, bisect_left(self.tokens, end, first, key=lambda token: token.start)

    def skip(self, first: int, last: int) -> None:
        """Keep later passes away from words `first` to `last` (exclusive)."""
        self.taken[first:last] = b"\1" * (last - first)

    def add(self, first: int, last: int, record: Record | None, verdict: Verdict, form: Form, reason: str = "") -> None:
        self.taken[first:last] = b"\1" * (last - first)
        self.mentions.append(
            Mention(self.tokens[first].start, self.tokens[last - 1].end, record, verdict, form, reason)
        )


@lru_cache(maxsize=16384)
def _fold(word: str) -> str:
    """Only Latin letters lose their accents: in other scripts a mark makes another word."""
    word = word.casefold().translate(_PLAIN_MARKS)
    bare = "".join(char for char in unicodedata.normalize("NFD", word) if not unicodedata.combining(char))
    return bare if bare and bare.isascii() else unicodedata.normalize("NFC", word)


def words_of(phrase: str) -> Words:
    """A phrase as a passage would see it. Long cells are not kept, so that the cache stays small."""
    return _cached_words(phrase) if len(phrase) < 100 else tuple(Passage(phrase).words)


@lru_cache(maxsize=16384)
def _cached_words(phrase: str) -> Words:
    return tuple(Passage(phrase).words)
