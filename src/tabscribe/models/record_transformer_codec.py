"""Tables and texts as the symbols that the Data-to-Text Transformer reads and writes.

The model copies nothing: it can write only the words of its training texts. A name of several words is one of them,
so that one look at a record is enough to say it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal

from tabscribe.errors import DataError
from tabscribe.grounding.schema import Schema
from tabscribe.models.record_transformer_games import game_records
from tabscribe.models.vocabulary import Vocabulary
from tabscribe.table import DERIVED, Record, Table
from tabscribe.text import tokenize

Layout = Literal["game", "cells"]

MAX_RECORDS = 4096  # attention between records costs their number squared
_LONGEST_VALUE = 4  # words. A longer cell is a text, and becomes a record for each word
_JOINER = "\uffed"  # marks the side on which a word touches its neighbour


def lay_out(table: Table, layout: Layout, schema: Schema) -> list[Record]:
    """The records that the encoder reads: a table's own cells, never derived ones."""
    if layout == "game":
        return game_records(table)
    records = []
    for record in schema.prepare(table):
        if record.info != DERIVED:
            words = record.value.split()
            records += [record._replace(value=word) for word in words] if len(words) > _LONGEST_VALUE else [record]
    if len(records) > MAX_RECORDS:
        raise DataError(
            f"A table has {len(records):,} records, counting each word of a long cell, and the record-transformer "
            f"reads {MAX_RECORDS:,} at most. Leave out columns with --ignore, or split the table."
        )
    return records


def split_text(text: str, records: Iterable[Record]) -> list[str]:
    """The words of a text, from which `join_words` restores it but for the width of its gaps."""
    names: dict[str, list[str]] = {}
    for value in sorted({record.value for record in records if " " in record.value}, key=len, reverse=True):
        if value[0].isupper():
            names.setdefault(tokenize(value)[0].text, []).append(value)
    tokens = tokenize(text.replace(_JOINER, " "))
    ends = {token.end for token in tokens}
    words: list[str] = []
    end = -1
    for word, start, _ in tokens:
        if start < end:
            continue
        for name in names.get(word, ()):
            if text.startswith(name, start) and start + len(name) in ends:
                word = name
                break
        touches, end = start == end, start + len(word)
        # The mark goes on punctuation where it can, so that the 8 of "8-for-14" is the same word as any other 8.
        if touches and word[0].isalnum() and not words[-1][-1].isalnum():
            words[-1] += _JOINER
        elif touches:
            word = _JOINER + word
        words.append(word)
    return words


def join_words(words: Iterable[str]) -> str:
    return " ".join(words).replace(f" {_JOINER}", _JOINER).replace(f"{_JOINER} ", "").replace(_JOINER, "")


@dataclass(frozen=True)
class Codec:
    layout: Layout
    features: Vocabulary  # one for entities, fields, values and infos alike
    words: Vocabulary

    @classmethod
    def learn(cls, layout: Layout, pairs: Iterable[tuple[Sequence[Record], Sequence[str]]], max_size: int) -> Codec:
        """Number the commonest features and words of these records and split texts."""
        features: Counter[str] = Counter()
        words: Counter[str] = Counter()
        for records, text in pairs:
            features.update(chain.from_iterable(records))
            words.update(text)
        return cls(layout, *(Vocabulary.from_counts(counts, max_size=max_size) for counts in (features, words)))

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Codec:
        return cls(data["layout"], Vocabulary(data["features"]), Vocabulary(data["words"]))

    def to_dict(self) -> dict[str, Any]:
        return {"layout": self.layout, "features": self.features.entries, "words": self.words.entries}

    def feature_ids(self, records: Sequence[Record]) -> list[int]:
        """Four ids a record. A table without cells is one unknown record, since attention needs something to read."""
        return self.features.ids(chain.from_iterable(records or [Record("", "", "")]))

    def text(self, symbols: Iterable[int]) -> str:
        return join_words(self.words.strings[symbol] for symbol in symbols)
