"""METEOR 1.5's beam search for a word alignment. Its quirks are kept, because they decide ties and so the score."""

from collections import Counter
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

EXACT = 0  # the first stage
_BEAM = 40
# A path's rank as one number: more exact matches, then fewer finished chunks, then less distance.
_CHUNK = 1 << 40
_EXACT_MATCH = -(1 << 64)
_NO_CHUNK = -1


class Option(NamedTuple):
    """A word of the text that a word of the reference could be matched with."""

    position: int
    stage: int


_Matches = tuple["_Matches", int, Option] | None  # the earlier ones, the reference's position, and its partner
_Path = tuple[int, int, int, _Matches]  # rank, bits of the used text words, the position that continues the chunk


def align(options: Sequence[Sequence[Option]]) -> dict[int, Option]:
    """Choose at most one option for each word of the reference, using no word of the text twice."""
    demand = Counter(option.position for choices in options for option in choices)
    paths: list[_Path] = [(0, 0, _NO_CHUNK, None)]
    for index, choices in enumerate(options):
        is_forced = len(choices) == 1 and demand[choices[0].position] == 1
        paths = sorted(_extend(paths, index, choices, is_forced), key=itemgetter(0))[:_BEAM]
    matches = min(_extend(paths, len(options), (), is_forced=False), key=itemgetter(0))[3]
    alignment = {}
    while matches:
        matches, index, alignment[index] = matches
    return alignment


def _extend(paths: Sequence[_Path], index: int, choices: Sequence[Option], is_forced: bool) -> list[_Path]:
    """Branch each path into every free option and, unless the match is forced, into skipping the word."""
    steps = [
        (option, option.position, 1 << option.position, _EXACT_MATCH * (option.stage == EXACT)) for option in choices
    ]
    extended: list[_Path] = []
    for rank, used, follower, matches in paths:
        closing = 0 if follower == _NO_CHUNK else _CHUNK
        for option, position, bit, gain in steps:
            if not used & bit:
                cost = gain if position == follower else gain + closing
                extended.append((rank + cost, used | bit, position + 1, (matches, index, option)))
                # The reference scorer charges a match's distance to the branches after it, not to its own. That of
                # a forced match is the same for every path, so it can be left out.
                rank += abs(index - position)
        if not is_forced:
            extended.append((rank + closing, used, _NO_CHUNK, matches))
    return extended
