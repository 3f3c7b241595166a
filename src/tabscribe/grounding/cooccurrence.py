"""The aligner at its simplest: the label rule of Gong, Crego and Senellart (2019, section 5.1).

It reads a text as the full aligner does, but asks only what occurs beside what. "Reed had 7 points" thus marks every
7 in Reed's row, where the full aligner would choose the points.
"""

from collections.abc import Collection, Iterable
from decimal import Decimal
from functools import lru_cache

from tabscribe.grounding.numerals import find_numerals
from tabscribe.grounding.passage import Passage, Words, words_of
from tabscribe.table import Record
from tabscribe.values import parse_number


def cooccurring(text: str, records: Iterable[Record], name_fields: Collection[str] = ()) -> set[Record]:
    """The names that the text mentions, and the other cells that it mentions in one sentence with their row's name.

    A name is a cell of `name_fields`, or one that repeats its entity. A row without a name is the subject throughout.
    """
    places = _Places(Passage(text))
    found = [(record, sentences) for record in records if (sentences := places.of(record.value))]
    named: dict[str, set[int]] = {}
    for record, sentences in found:
        if record.field in name_fields or record.value == record.entity:
            named.setdefault(record.entity, set()).update(sentences)
    return {record for record, sentences in found if not record.entity or sentences & named.get(record.entity, set())}


class _Places:
    """In which sentences of a passage a value occurs."""

    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self.starts: dict[str, list[int]] = {}
        for index, word in enumerate(passage.words):
            self.starts.setdefault(word, []).append(index)
        self.numbers: dict[Decimal, set[int]] = {}
        for numeral in find_numerals(passage):
            end = passage.tokens[numeral.last - 1].end
            is_in_a_word = numeral.is_ordinal or passage.text[end : end + 1].isalpha()  # "76ers", "3Pt"
            if not is_in_a_word and (not numeral.is_weak or passage.words[numeral.first] == "one"):
                self.numbers.setdefault(numeral.value, set()).add(passage.sentence_at[numeral.first].start)

    def of(self, value: str) -> set[int] | None:
        meaning = _meaning(value)
        if isinstance(meaning, Decimal):
            return self.numbers.get(meaning)
        words, sentence_at = self.passage.words, self.passage.sentence_at
        starts = self.starts.get(meaning[0], ()) if meaning else ()
        return {sentence_at[start].start for start in starts if tuple(words[start : start + len(meaning)]) == meaning}


@lru_cache(maxsize=16384)
def _meaning(value: str) -> Decimal | Words:
    """Letters after digits may be part of a name ("76ers"), so such a value has to occur whole."""
    number = None if value[-1].isalpha() else parse_number(value)
    return words_of(value) if number is None else number
