"""The small phrase language of a schema's patterns, contexts and claims, and the outlines that it is matched on.

    [a|b]  one of these     [a|b]?  or none       <term>  one of a named set     ^  the start of a sentence
    {FIELD}  a number       {FIELD}th  an ordinal  {kind}  a row's name          #  any number;  #th  any ordinal
    ..  a few words         ...  more, names too   *...*  the words that a finding points at

An outline is a sentence with each name and number made one symbol. A phrase becomes a regular expression over
outlines whose gaps are bounded, and is tried only on sentences that hold one of its words.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from tabscribe.grounding.cast import Actor
from tabscribe.grounding.english import FUNCTION_WORDS
from tabscribe.grounding.numerals import Numeral, find_numerals
from tabscribe.grounding.passage import Passage
from tabscribe.grounding.specs import RowSpec

_PIECE = re.compile(r"\{[^{}]*\}(?:th\b)?|<[^<>]*>|\]\??|\.\.\.?|#(?:th\b)?|[\[|*^]|(?:[^\[\]{}<>|*^#.]|\.(?!\.))+|.")
_GAPS = {"..": r"(?: [^\W\d]\S*){0,4}?", "...": r"(?: [^#; ]\S*){0,14}?"}
_MAX_GAPS = 3
_MAX_SIZE = 50_000


class PhraseError(ValueError):
    """A phrase does not follow the phrase language."""


class Outline:
    def __init__(self, passage: Passage, sentence: range, actors: Mapping[int, Actor], numerals: Mapping[int, Numeral]):
        symbols, offset, index = [], 0, sentence.start
        self.word_at: dict[int, int] = {}  # the offset of each symbol -> the position of its first word
        while index < sentence.stop:
            symbol, last = passage.words[index], index + 1
            if (actor := actors.get(index)) and actor.form != "pronoun":
                symbol, last = "@" + actor.kind.replace(" ", "_") if actor.rows else "@?", actor.last
            elif (numeral := numerals.get(index)) and (symbol not in ("a", "an", "no") or numeral.last > last):
                symbol, last = f"{'º' if numeral.is_ordinal else '#'}{numeral.value}", numeral.last
            elif symbol in ("#", "@", "º"):
                symbol = "~"
            self.word_at[offset] = index
            symbols.append(symbol)
            offset, index = offset + len(symbol) + 1, last
        self.word_at[offset] = index
        self.text = f" {' '.join(symbols)} "
        self.symbols = {*symbols, *(symbol[0] for symbol in symbols if symbol[0] in "#º")}


class Match(NamedTuple):
    first: int
    last: int
    mark: tuple[int, int]
    slots: list[tuple[str, int]]  # what each filled slot names, and the position of its word


class Phrase:
    def __init__(self, source: str, terms: Mapping[str, Sequence[str]], kinds: Mapping[str, RowSpec]) -> None:
        self._terms, self._kinds = terms, kinds
        self.slots: list[str] = []  # by group of the expression; "*" for the ends of the marked words
        self._gaps = self._size = 0
        self._expression, self.needs = self._choices(iter([*_PIECE.findall(source), ""]), ("",), ())[:2]
        if not self.needs:
            raise PhraseError("it needs a word or a number that is not optional")
        if self.slots.count("*") % 2:
            raise PhraseError("a * has no partner")

    def _choices(
        self, pieces: Iterator[str], closers: tuple[str, ...], terms: tuple[str, ...]
    ) -> tuple[str, list[frozenset[str]], str]:
        """Read up to a closer. Also gives sets of symbols, of each of which a sentence must hold one."""
        branches: list[tuple[str, list[frozenset[str]]]] = [("", [])]
        for piece in pieces:
            if piece in closers:
                needs = branches[0][1] if len(branches) == 1 else _either([branch[1] for branch in branches])
                return f"(?:{'|'.join(branch[0] for branch in branches)})", needs, piece
            if piece == "|":
                branches.append(("", []))
            else:
                expression, needs = self._piece(piece, pieces, terms)
                branches[-1] = branches[-1][0] + expression, branches[-1][1] + needs
        raise PhraseError("a [ is not closed")

    def _piece(self, piece: str, pieces: Iterator[str], terms: tuple[str, ...]) -> tuple[str, list[frozenset[str]]]:
        self._size += len(piece)
        self._gaps += piece in _GAPS
        if self._size > _MAX_SIZE or self._gaps > _MAX_GAPS or len(terms) > 20:
            raise PhraseError(f"it is too large, or has more than {_MAX_GAPS} gaps. Split it")
        if piece == "[":
            expression, needs, closer = self._choices(pieces, ("]", "]?"), (*terms, piece))
            return (expression + "?", []) if closer == "]?" else (expression, needs)
        if piece in ("]", "]?", "{", "}", "<", ">", ""):
            raise PhraseError(f"a {piece[:1] or '['} has no partner")
        if piece.startswith("<"):
            name = piece[1:-1]
            if name not in self._terms or name in terms:
                raise PhraseError(f"the term {piece} is not defined, or is defined by itself")
            return self._choices(iter([*_PIECE.findall("|".join(self._terms[name])), ""]), ("",), (*terms, name))[:2]
        if piece.startswith(("{", "#")):
            return self._slot(piece)
        if piece == "*":
            self.slots.append(piece)
            return "()", []
        if piece in _GAPS or piece == "^":
            return _GAPS.get(piece, piece), []
        symbols = _symbols(piece)
        return "".join(f" {re.escape(symbol)}" for symbol in symbols), [frozenset({symbol}) for symbol in symbols]

    def _slot(self, piece: str) -> tuple[str, list[frozenset[str]]]:
        sign = "º" if piece.endswith("th") else "#"
        if piece.startswith("#"):
            return rf" {sign}\S+", [frozenset(sign)]
        name = piece[1 : piece.index("}")].strip()
        self.slots.append(name)
        if (kind := name.removesuffix(" 2")) in self._kinds:
            symbols = frozenset({"@" + kind.replace(" ", "_"), *self._kinds[kind].pronouns})
            return f"( (?:{'|'.join(map(re.escape, sorted(symbols)))}))", [symbols]
        if sign == "#":
            return r"( (?:#\S+|an?|no))", [frozenset({"#", "a", "an", "no"})]
        return r"( º\S+)", [frozenset(sign)]

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(self._expression + "(?= )")

    def find(self, outline: Outline) -> Iterator[Match]:
        start = 0
        while match := self._regex.search(outline.text, start):
            first, last = outline.word_at[match.start()], outline.word_at[match.end()]
            filled = [
                (name, outline.word_at[at]) for n, name in enumerate(self.slots, 1) if (at := match.start(n)) >= 0
            ]
            marks = [at for name, at in filled if name == "*"]
            slots = [slot for slot in filled if slot[0] != "*"]
            yield Match(first, last, (marks[0], marks[-1]) if marks else (first, last), slots)
            start = match.start() + 1 if self.slots else match.end()


@lru_cache(maxsize=8192)
def _symbols(literal: str) -> list[str]:
    passage = Passage(literal)
    numerals = {numeral.first: numeral for numeral in find_numerals(passage)}
    return Outline(passage, range(len(passage.words)), {}, numerals).text.split()


def _commonness(symbols: frozenset[str]) -> int:
    return sum(8 if symbol in FUNCTION_WORDS or not symbol[0].isalpha() else 1 for symbol in symbols)


def _either(branches: list[list[frozenset[str]]]) -> list[frozenset[str]]:
    return [frozenset().union(*(min(needs, key=_commonness) for needs in branches))] if all(branches) else []


class PhraseBook:
    """Numbered entries of phrases, matched all at once."""

    def __init__(
        self, entries: Iterable[Sequence[str]], terms: Mapping[str, Sequence[str]], kinds: Mapping[str, RowSpec]
    ) -> None:
        self._phrases = [(n, Phrase(source, terms, kinds)) for n, entry in enumerate(entries) for source in entry]
        self._by_symbol: dict[str, list[int]] = {}
        for index, (_, phrase) in enumerate(self._phrases):
            for symbol in min(phrase.needs, key=_commonness):
                self._by_symbol.setdefault(symbol, []).append(index)

    def slots(self) -> set[str]:
        return {slot for _, phrase in self._phrases for slot in phrase.slots}

    def find(self, outline: Outline) -> list[tuple[int, Match]]:
        """The matches with their entries' numbers: earlier entries first, and within one the longer match."""
        found = []
        for index in sorted({index for symbol in outline.symbols for index in self._by_symbol.get(symbol, ())}):
            entry, phrase = self._phrases[index]
            if not any(map(outline.symbols.isdisjoint, phrase.needs)):
                found += [(entry, match) for match in phrase.find(outline)]
        return sorted(found, key=lambda item: (item[0], item[1].first - item[1].last))
