"""METEOR 1.5 (Denkowski and Lavie 2014) for English, without its paraphrase stage.

Aligning is slow and only a text's best reference counts, so references are tried in the order of an upper bound on
their score, until none that is left could win.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import snowballstemmer

from tabscribe.errors import DataError
from tabscribe.metrics.base import ratio
from tabscribe.metrics.meteor_alignment import EXACT, Option, align
from tabscribe.metrics.references import References
from tabscribe.metrics.tokens import Tokens
from tabscribe.metrics.wordnet import WordNet

_STAGES = ("exact", "stem", "synonym")
_STEM, _SYNONYM = 1, 2
_STAGE_WEIGHTS = (1.0, 0.6, 0.8)
_ALPHA, _BETA, _GAMMA, _DELTA = 0.85, 0.2, 0.6, 0.75
_LONGEST = 3000  # words: aligning takes time with the square of the length

_ARTICLES_AND_DETERMINERS = "a an the this that these those all some any no more other"
_PRONOUNS = "i me my you your he him his she her it its we us our they them their there who which what"
_AUXILIARIES = "am is are was were be been being has have had do does did will would can could"
_PREPOSITIONS = "of in on at to for from by with as about into over out up after than"
_CONJUNCTIONS_AND_PARTICLES = "and or but if so when also not"
_CLITICS_AND_BRACKETS = "' s n 't -lrb- -rrb-"
FUNCTION_WORDS = frozenset(
    f"{_ARTICLES_AND_DETERMINERS} {_PRONOUNS} {_AUXILIARIES} {_PREPOSITIONS} {_CONJUNCTIONS_AND_PARTICLES} "
    f"{_CLITICS_AND_BRACKETS}".split()
)

_PIECE = re.compile(r"-[lr][rsc]b-|^-\d+|(?<=[^\W\d])'[^\W\d]+|(?:[\w.]|(?<=\d),(?=\d))+|[^-]")


class _Statistics(NamedTuple):
    """Sums of word weights, except for the last two."""

    text: float
    reference: float
    text_matched: float
    reference_matched: float
    matches: float
    chunks: float

    def score(self) -> float:
        precision, recall = ratio(self.text_matched, self.text), ratio(self.reference_matched, self.reference)
        mean = ratio(precision * recall, _ALPHA * precision + (1 - _ALPHA) * recall)
        return float(mean * (1 - _GAMMA * ratio(self.chunks, self.matches) ** _BETA))


class _Partners(NamedTuple):
    """What one word of a reference could be matched with in a text, and the most that a match could add."""

    options: Sequence[Option]
    positions: int  # as bits
    text_weight: float
    reference_weight: float


_NO_PARTNERS = _Partners((), 0, 0.0, 0.0)


class Meteor:
    def __init__(self, references: References, function_words: Collection[str], wordnet: WordNet | None) -> None:
        self._split = references.split
        self._wordnet = wordnet
        self._stemmer = snowballstemmer.stemmer("english")
        self._keys = cache(self._match_keys)
        self._pieces = cache(_PIECE.findall)
        self._weight = cache(lambda word: 1 - _DELTA if word in function_words else _DELTA)
        self._references = [[self._normalise(tokens) for tokens in group] for group in references.tokens]
        stages = f"{'+'.join(_STAGES)}|wordnet:{wordnet.n_words}" if wordnet else "+".join(_STAGES[:_SYNONYM])
        checksum = zlib.crc32(" ".join(sorted(function_words)).encode())
        self.signature = f"{references.signature}|stages:{stages}|function-words:{checksum:08x}"

    def statistics(self, texts: Sequence[str]) -> list[_Statistics]:
        pairs = zip(texts, self._references, strict=True)
        return [self._best(self._normalise(self._split(text)), group) for text, group in pairs]

    def scores(self, totals: Sequence[float]) -> dict[str, float]:
        return {"meteor": 100 * _Statistics(*totals).score()}

    def _normalise(self, tokens: Tokens) -> list[str]:
        """Hyphens part words, symbols stand alone, "n't" is "n 't" and "'s" is "' s"."""
        if len(tokens) > _LONGEST:
            raise DataError(
                f"METEOR aligns texts of up to {_LONGEST} words, but the one that begins {' '.join(tokens[:6])!r} has "
                f"{len(tokens)}. Choose the other metrics with --metrics."
            )
        return [piece for token in tokens for piece in self._pieces(token)]

    def _match_keys(self, word: str) -> list[tuple[int, str]]:
        """Two words match at a stage if they have one of its keys in common."""
        synsets = self._wordnet.synsets(word) if self._wordnet else ()
        return [(EXACT, word), (_STEM, self._stemmer.stemWord(word)), *((_SYNONYM, synset) for synset in synsets)]

    def _best(self, text: Tokens, group: Sequence[Tokens]) -> _Statistics:
        """The statistics against the best reference, which is the first of equals."""
        if text in group:
            weight = sum(map(self._weight, text))
            return _Statistics(weight, weight, weight, weight, len(text), 0)
        partners = self._partners(text, set().union(*group))
        bounds = [self._bound(text, reference, partners) for reference in group] if len(group) > 1 else [1.0]
        tried: list[tuple[float, int, _Statistics]] = []
        for index in sorted(range(len(group)), key=lambda index: -bounds[index]):
            if tried and bounds[index] + 1e-9 < max(tried)[0]:
                break
            statistics = self._compare(text, group[index], partners)
            tried.append((statistics.score(), -index, statistics))
        return max(tried)[2]

    def _partners(self, text: Tokens, words: Iterable[str]) -> dict[str, _Partners]:
        by_key = defaultdict(list)
        for position, word in enumerate(text):
            for key in self._keys(word):
                by_key[key].append(position)
        found = {}
        for word in words:
            pairs = {(key[0], position) for key in self._keys(word) if key in by_key for position in by_key[key]}
            if options := [Option(at, stage) for stage, at in sorted(pairs) if (stage == EXACT) == (text[at] == word)]:
                found[word] = _Partners(
                    options,
                    sum({1 << option.position for option in options}),
                    max([_STAGE_WEIGHTS[stage] * self._weight(text[at]) for at, stage in options]),
                    max([_STAGE_WEIGHTS[stage] for _, stage in options]) * self._weight(word),
                )
        return found

    def _compare(self, text: Tokens, reference: Tokens, partners: Mapping[str, _Partners]) -> _Statistics:
        alignment = align([partners.get(word, _NO_PARTNERS).options for word in reference])
        pairs = {(index, option.position) for index, option in alignment.items()}
        chunks = sum((index - 1, position - 1) not in pairs for index, position in pairs)
        return _Statistics(
            sum(map(self._weight, text)),
            sum(map(self._weight, reference)),
            sum(_STAGE_WEIGHTS[stage] * self._weight(text[position]) for position, stage in alignment.values()),
            sum(_STAGE_WEIGHTS[option.stage] * self._weight(reference[index]) for index, option in alignment.items()),
            len(alignment),
            0 if chunks == 1 and len(alignment) == len(text) == len(reference) else chunks,
        )

    def _bound(self, text: Tokens, reference: Tokens, partners: Mapping[str, _Partners]) -> float:
        """A chunk lies within a run of words whose partners adjoin, so k chunks hold no more than the k best runs."""
        lengths: list[int] = []
        text_weights: list[float] = []
        reference_weights: list[float] = []
        previous = 0
        for word in reference:
            _, positions, text_weight, reference_weight = partners.get(word, _NO_PARTNERS)
            if positions & (previous << 1):
                lengths[-1] += 1
                text_weights[-1] += text_weight
                reference_weights[-1] += reference_weight
            elif positions:
                lengths.append(1)
                text_weights.append(text_weight)
                reference_weights.append(reference_weight)
            previous = positions
        if lengths == [len(text)]:
            return 1.0
        text_total, reference_total = sum(map(self._weight, text)), sum(map(self._weight, reference))
        best_runs = (accumulate(sorted(runs, reverse=True)) for runs in (text_weights, reference_weights, lengths))
        scores = (
            _Statistics(text_total, reference_total, in_text, in_reference, matches, chunks).score()
            for chunks, (in_text, in_reference, matches) in enumerate(zip(*best_runs, strict=True), start=1)
        )
        return max(scores, default=0.0)
