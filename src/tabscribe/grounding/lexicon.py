"""A dictionary of phrases that finds them all in a passage in one pass."""

from collections.abc import Sequence
from itertools import compress

from tabscribe.grounding.passage import Words

_MAX_MEANINGS = 32  # a value that thousands of rows share must not cost thousands of steps at each mention


class Lexicon[T]:
    """Phrases, each with what it may mean."""

    def __init__(self) -> None:
        self._meanings: dict[Words, list[T]] = {}
        self._lengths: dict[str, set[int]] = {}

    def add(self, words: Words, meaning: T) -> None:
        meanings = self._meanings.setdefault(words, [])
        if words and len(meanings) < _MAX_MEANINGS and meaning not in meanings[-1:]:
            meanings.append(meaning)
            self._lengths.setdefault(words[0], set()).add(len(words))

    def find(self, words: Sequence[str]) -> list[tuple[int, int, list[T]]]:
        """Every occurrence, overlapping ones too, as the positions of its first word and of the word after it."""
        lengths, end = self._lengths, len(words)
        return [
            (first, first + length, meanings)
            for first in compress(range(end), map(lengths.__contains__, words if lengths else ()))
            for length in lengths[words[first]]
            if first + length <= end and (meanings := self._meanings.get(tuple(words[first : first + length])))
        ]
