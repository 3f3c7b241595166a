"""What the renderers need of a result, and its text cut into plain and marked stretches."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Protocol

from tabscribe.marks import Finding, Span
from tabscribe.table import Table


class Marked(Protocol):
    """A text with its evidence. `Result` is one, and itself uses the renderers to show in a notebook."""

    @property
    def text(self) -> str: ...
    @property
    def spans(self) -> Sequence[Span]: ...
    @property
    def findings(self) -> Sequence[Finding]: ...
    @property
    def table(self) -> Table: ...
    @property
    def variants(self) -> Sequence[Marked]: ...


def stretches(result: Marked) -> Iterator[tuple[str, Span | Finding | None]]:
    """The whole text in order, each piece with its mark. Where marks overlap, a finding shows and not a span."""
    marks: list[Span | Finding | None] = [None, *result.spans, *result.findings]
    owners = [0] * len(result.text)
    for number, mark in enumerate(marks):
        if mark and mark.start is not None:
            where = slice(mark.start, mark.end)
            owners[where] = [number] * len(owners[where])
    start = 0
    for number, run in groupby(owners):
        end = start + len(list(run))
        yield result.text[start:end], marks[number]
        start = end


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
