"""Strings numbered for an embedding table."""

from collections.abc import Iterable, Mapping

PAD, UNKNOWN, START, END = range(4)
SPECIALS = ("<pad>", "<unk>", "<s>", "</s>")


class Vocabulary:
    """The four special symbols, then `entries`. A model folder stores the entries alone."""

    def __init__(self, entries: Iterable[str]) -> None:
        self.entries = list(entries)
        self.strings = [*SPECIALS, *self.entries]
        self._ids = {entry: index for index, entry in enumerate(self.entries, len(SPECIALS))}

    @classmethod
    def from_counts(cls, counts: Mapping[str, int], min_count: int = 1, max_size: int | None = None) -> Vocabulary:
        kept = (entry for entry, count in counts.items() if count >= min_count)
        return cls(sorted(kept, key=lambda entry: (-counts[entry], entry))[:max_size])

    def __len__(self) -> int:
        return len(self.strings)

    def __contains__(self, entry: str) -> bool:
        return entry in self._ids

    def id(self, entry: str) -> int:
        return self._ids.get(entry, UNKNOWN)

    def ids(self, entries: Iterable[str]) -> list[int]:
        return [self._ids.get(entry, UNKNOWN) for entry in entries]
