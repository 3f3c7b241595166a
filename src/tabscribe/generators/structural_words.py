"""The words that the structural model reads and writes, and which words of a text count as copied.

A word is a token that carries a space on each side where it allows one: " pub ", ", " and "-". Two words are written
with a space between them only if both allow it, so joining gives back the prose that was split. Where tokens touch,
the mark gives up its space, which keeps "pub" the same word in a cell and before a comma.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tabscribe.grounding.english import FUNCTION_WORDS
from tabscribe.text import tokenize


def split(text: str) -> list[str]:
    return [word for chunk in text.split() for word in _split_chunk(chunk)]


@lru_cache(maxsize=4096)
def _split_chunk(chunk: str) -> tuple[str, ...]:
    words = [f" {token.text} " for token in tokenize(chunk)]
    for position in range(1, len(words)):
        left, right = words[position - 1 : position + 1]
        if not left.lstrip()[0].isalnum() and (right[1].isalnum() or left[0] == " "):
            words[position - 1] = left[:-1]
        else:
            words[position] = right[1:]
    return tuple(words)


def join(words: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """The text, and where each word starts and ends in it."""
    parts, offsets, end = [], [], 0
    for previous, word in pairwise(["", *words]):
        token = word.strip()
        parts.append(f" {token}" if previous.endswith(" ") and word.startswith(" ") else token)
        end += len(parts[-1])
        offsets.append((end - len(token), end))
    return "".join(parts), offsets


class _Run(NamedTuple):
    """Words that follow each other both in a text and in one cell."""

    length: int
    is_whole_cell: bool
    in_text: int
    in_table: int


class Sources:
    """Finds the words of a text that repeat a table's cells, letter case aside."""

    def __init__(self, cells: Sequence[Sequence[str]]) -> None:
        self._words = [word.casefold() for cell in cells for word in cell]
        self._places: dict[str, list[tuple[int, int, int]]] = {}  # a word's positions, each with its cell's bounds
        start = 0
        for cell in cells:
            end = start + len(cell)
            for position in range(start, end):
                self._places.setdefault(self._words[position], []).append((position, start, end))
            start = end

    def of(self, text: Sequence[str]) -> list[int | None]:
        """For each word, the position among the table's words that it is copied from, if any.

        Longer runs are placed first, so "a score of 5 out of 5" copies its cell whole and not "of 5". A run of nothing
        but marks and function words is no copy, or every "the" would be traced to "The Mill", unless it is a whole
        cell of several words, like "The Who".
        """
        words = [word.casefold() for word in text]
        runs = [self._longest_run(words, at) for at, word in enumerate(words) if word in self._places]
        sources: list[int | None] = [None] * len(words)
        for length, is_whole, at, first in sorted(runs, key=lambda run: -run.length):
            free = 0
            while free < length and sources[at + free] is None:
                free += 1
            if (is_whole and free == length > 1) or any(map(_has_content, words[at : at + free])):
                sources[at : at + free] = range(first, first + free)
        return sources

    def _longest_run(self, words: Sequence[str], at: int) -> _Run:
        """Of equally long runs, one that is a whole cell, and else the first."""
        best = _Run(0, False, at, 0)
        for first, start, end in self._places[words[at]]:
            length, most = 1, min(end - first, len(words) - at)
            while length < most and self._words[first + length] == words[at + length]:
                length += 1
            if (length, length == end - start) > best[:2]:
                best = _Run(length, length == end - start, at, first)
        return best


def _has_content(word: str) -> bool:
    token = word.strip()
    return token[0].isalnum() and token not in FUNCTION_WORDS
