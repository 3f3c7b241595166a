"""A dictionary of phrases that finds them all in a passage in one pass."""

from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from tabscribe.grounding.passage import Words

T = TypeVar("T")


class Lexicon(Generic[T]):
    """Phrases, each with what it may mean."""

    def __init__(self) -> None:
        self._meanings: dict[Words, list[T]] = {}
        self._lengths: dict[str, set[int]] = {}

    def add(self, words: Words, meaning: T) -> None:
        if words and meaning not in (meanings := self._meanings.setdefault(words, []))[-1:]:
            meanings.append(meaning)
            self._lengths.setdefault(words[0], set()).add(len(words))

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int, list[T]]]:
        """Every occurrence, overlapping ones too, as the positions of its first word and of the word after it."""
        for first, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                last = first + length
                if last <= len(words) and (meanings := self._meanings.get(tuple(words[first:last]))):
                    yield first, last, meanings
