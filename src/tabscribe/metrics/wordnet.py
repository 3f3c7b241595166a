"""The synonym sets of a WordNet database, read as METEOR reads them."""

from collections import defaultdict
from pathlib import Path

from tabscribe.errors import DataError

_PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
_ENDINGS = (  # WordNet's rules of detachment for nouns, verbs and adjectives, in that order
    ("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"), ("men", "man"), ("ies", "y"),
    ("es", "e"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""),
    ("er", ""), ("est", ""), ("er", "e"), ("est", "e"),
)  # fmt: skip


class WordNet:
    def __init__(self, folder: Path) -> None:
        self._entries: defaultdict[str, list[str]] = defaultdict(list)  # index lines, parsed only when asked for
        self._bases: defaultdict[str, list[str]] = defaultdict(list)
        for part in _PARTS_OF_SPEECH:
            for word, entry in _lines(folder, f"index.{part}"):
                self._entries[word].append(entry)
            for word, bases in _lines(folder, f"{part}.exc"):
                self._bases[word] += bases.split()
        self.n_words = len(self._entries)

    def synsets(self, word: str) -> set[str]:
        """The word's own sets, in any part of speech, and those of its base form."""
        found = set()
        for form in (word, *self._base_forms(word)):
            for entry in self._entries.get(form, ()):
                part, count, *rest = entry.split()
                found |= {part + offset for offset in rest[-int(count) :]}
        return found

    def _base_forms(self, word: str) -> list[str]:
        if word in self._bases:
            return self._bases[word]
        if word.endswith("ss") or len(word) < 3:
            return []
        bases = (word.removesuffix(ending) + base_ending for ending, base_ending in _ENDINGS if word.endswith(ending))
        return [base for base in bases if base in self._entries][:1]


def _lines(folder: Path, name: str) -> list[tuple[str, str]]:
    """Each line's first word and the rest. The licence at the top of an index is indented."""
    try:
        lines = (folder / name).read_text(encoding="latin-1").splitlines()
    except OSError as error:
        raise DataError(
            f"{folder} is not a WordNet database ({name}: {error.strerror}). Name the folder that holds index.noun, "
            "such as /usr/share/wordnet from Debian's wordnet-base."
        ) from error
    return [(word, rest) for word, _, rest in (line.partition(" ") for line in lines) if word]
