"""The tokenisations behind published scores. Each matters: the wrong one moves CIDEr on E2E by up to 0.2."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

Tokens = Sequence[str]


class Tokenizer(NamedTuple):
    signature: str
    split: Callable[[str], list[str]]

    def then(self, other: Tokenizer) -> Tokenizer:
        """Split as `other` would split a file of this one's tokens."""
        return Tokenizer(
            f"{other.signature}|after-{self.signature.partition('|')[0]}",
            lambda text: other.split(" ".join(self.split(text))),
        )


_TOKENIZER_13A = Tokenizer13a()


@lru_cache(maxsize=65536)
def _mteval_word(word: str) -> list[str]:
    return str(_TOKENIZER_13A(word)).split()


def mteval(text: str) -> list[str]:
    """The tokens of mteval-v13a, in lower case. No rule of it looks past a space, so words are split once each."""
    return [token for word in text.lower().split() for token in _mteval_word(word)]


_PLAIN_MARKS = str.maketrans({"’": "'", "‘": "`", "“": '"', "”": '"', "–": " -- ", "—": " -- ", "…": "..."})
_CLITIC = r"(?:n't|'(?:s|re|ve|ll|d|m))\b"
_ABBREVIATION = (
    r"(?:(?:[a-z]\.){2,}|(?:mrs?|ms|dr|prof|st|mt|jr|sr|vs|etc|inc|ltd|co|corp|bros|ave|rd|blvd|ph\.d"
    r"|jan|feb|apr|aug|sept?|oct|nov|dec)\.)"
)
# Anything but spaces, punctuation and symbols: `\w` would cut words at their combining marks.
_LETTERS = r"(?:(?!n't\b)[^\s!-/:-@\[-^`{-~\u00a0-\u00bf\u2000-\u2bff\u3000-\u303f])+"
_WORD_PART = rf"(?:[dlo]'(?=\w\w))?{_LETTERS}"
_TREEBANK = re.compile(
    rf"""-[lr][rsc]b-
    | {_CLITIC} | can(?=not\b)
    | {_ABBREVIATION}(?![^\W\d]) | [a-z]\.(?=\s+\w)
    | (?:(?<![\w-])[-+])?\d*(?:[.,:]\d+)+(?:-\w+)* | (?<![\w-])[-+]\d+
    | {_WORD_PART}(?:(?:[-/]|[.!?](?=[^\W\d])){_WORD_PART})*(?:\.(?=[,;:]))?
    | \.{{3,}} | -{{2,}} | [?!]+ | `` | '' | \S""",
    re.VERBOSE,
)
_BRACKETS = {"(": "-lrb-", ")": "-rrb-", "[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-"}
_TREEBANK_SYMBOLS = _BRACKETS | {"£": "#", "€": "$"}
_PUNCTUATION = re.compile(r"""[.,;:?!"]|\.{3,}|-+|`+|'+""")


def _treebank(text: str) -> list[str]:
    return [_TREEBANK_SYMBOLS.get(token, token) for token in _TREEBANK.findall(text.lower().translate(_PLAIN_MARKS))]


def coco(text: str) -> list[str]:
    """Penn Treebank tokens in lower case and without punctuation, as the COCO caption scorers make them."""
    return [token for token in _treebank(text) if not _PUNCTUATION.fullmatch(token)]


_LOOSE_MARK = re.compile(r"(?<!\S)[.,](?!\S)")
_ATTACHED_MARK = re.compile(r"[^\s.,],(?!\S)|[^\s.,]\.\s*$")


def _is_tokenised(text: str) -> bool:
    """A system's own tokens are scored as they are, as in the published results. Only prose is split."""
    return len(_LOOSE_MARK.findall(text)) > len(_ATTACHED_MARK.findall(text))


def _curl_quotes(text: str) -> str:
    return re.sub(r'(?<![^\s(\[])"', " `` ", text.translate(_PLAIN_MARKS)).replace('"', " '' ")


def wikibio(text: str) -> list[str]:
    """WikiBio's tokens: those of the Penn Treebank in lower case, with punctuation."""
    return text.lower().split() if _is_tokenised(text) else _treebank(_curl_quotes(text))


_ROTOWIRE_WORD = rf"{_LETTERS}(?:(?:[/.&]|(?!{_CLITIC})'){_LETTERS})*"
_ROTOWIRE = re.compile(
    rf"""{_CLITIC} | can(?=not\b) | (?i:{_ABBREVIATION})(?!\w|\s*$) | \d*(?:[.,:]\d+)+
    | (?=[A-Z]){_ROTOWIRE_WORD}(?:-{_ROTOWIRE_WORD})* | {_ROTOWIRE_WORD} | \.{{3}} | `` | '' | \S""",
    re.VERBOSE,
)


def rotowire(text: str) -> list[str]:
    """RotoWire's tokens: letter case is kept, and a hyphen is a token unless its word begins with a capital."""
    return text.split() if _is_tokenised(text) else _ROTOWIRE.findall(_curl_quotes(text.replace("–", "-")))


MTEVAL = Tokenizer("tok:13a|case:lower", mteval)
COCO = Tokenizer("tok:ptb-coco|case:lower", coco)
DATASET_TOKENIZERS = {
    "rotowire": Tokenizer("tok:rotowire|case:kept", rotowire),
    "wikibio": Tokenizer("tok:wikibio|case:lower", wikibio),
}
