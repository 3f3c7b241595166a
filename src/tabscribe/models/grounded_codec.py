"""Cells and aligned texts, as the grounded network sees them.

A text becomes a list of items: words, and pointers where it states a cell. A word carries a joiner on each side
that has no space, so any language's spacing comes back as it was.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from tabscribe.grounding.align import Mention
from tabscribe.grounding.english import FUNCTION_WORDS, NEGATORS
from tabscribe.grounding.schema import Kind, Schema
from tabscribe.models.vocabulary import Vocabulary
from tabscribe.table import Record
from tabscribe.text import Token, sentences, tokenize

JOINER = "￭"
MAX_SPELLED = 20
MAX_SYMBOLS = 512  # in one text
_WITHIN_PHRASES = NEGATORS | {"and", "or", "but", "very", "yet"}
_BETWEEN_ITEMS = re.compile(r",? (?:and |or |& )?|/")


class Form(IntEnum):
    """How a pointer says its cell."""

    COPIED = 0
    SPELLED = 1  # a number in words
    WORDED = 2  # the pointer is silent, and the words after it say the cell: "kid friendly"


class Pointer(NamedTuple):
    cell: Record
    form: Form


Item = str | Pointer
_FORMS = tuple(Form)


def after_article(items: Sequence[Item]) -> Iterator[tuple[str, bool]]:
    """Each word or copied field in a phrase that "a" opens, and whether the phrase ends with it."""
    names = [f"field:{i.cell.field}" if isinstance(i, Pointer) else i.strip(JOINER) for i in items if not _is_silent(i)]
    is_open = False
    for name, following in zip(names, [*names[1:], "."], strict=False):
        if _ends_phrase(name):
            is_open = name in ("a", "an")
        elif is_open:
            yield name, _ends_phrase(following)


def _is_silent(item: Item) -> bool:
    return isinstance(item, Pointer) and item.form == Form.WORDED


def _ends_phrase(word: str) -> bool:
    return word in (".", "!") or (word in FUNCTION_WORDS and word not in _WITHIN_PHRASES)


def to_symbols(items: Sequence[Item], cells: Sequence[Record], words: Vocabulary) -> list[int]:
    """Pointers are numbered after the words: cell after cell, one symbol for each `Form`."""
    first = len(words)
    return [first + cells.index(i.cell) * len(Form) + i.form if isinstance(i, Pointer) else words.id(i) for i in items]


def from_symbols(symbols: Sequence[int], cells: Sequence[Record], words: Vocabulary) -> list[Item]:
    places = ((symbol, *divmod(symbol - len(words), len(_FORMS))) for symbol in symbols)
    return [words.strings[symbol] if cell < 0 else Pointer(cells[cell], _FORMS[form]) for symbol, cell, form in places]


def cell_features(cell: Record, schema: Schema) -> tuple[str, str, str, str]:
    """Field, value, kind and shape. Only a closed set's values are shown: a name could be anything."""
    kind = schema.fields[cell.field].kind
    value = f"value:{cell.field}={cell.value}" if kind in ("category", "flag") else ""
    return f"field:{cell.field}", value, f"kind:{kind}", f"shape:{_shape(cell.value, kind)}"


def _shape(value: str, kind: Kind) -> str:
    """What the words around a copied value need to know of it."""
    if value.lower().startswith(("the ", "a ", "an ")):
        return "article"
    if kind == "name":  # it reads as a name however it is typed
        return "capital"
    if value.isdecimal():
        return "one" if value == "1" else "small" if can_spell(value) else "number"
    if not value[0].isalpha():
        return "amount"
    return "lower" if value[0].islower() else "capital"


def can_spell(value: str) -> bool:
    return value.isascii() and value.isdecimal() and len(value) < 3 and int(value) <= MAX_SPELLED


def is_stop(item: Item) -> bool:
    return isinstance(item, str) and item.lstrip(JOINER) in (".", "!", "?", "。")


def to_items(text: str, mentions: Sequence[Mention]) -> list[Item]:
    """Put a pointer at each supported mention. Sentences lose their opening capital."""
    tokens = tokenize(text)
    openers = {sentence.start for sentence in sentences(tokens)}
    pointers = {start: (end, pointer) for start, end, pointer in _pointers(text, mentions)}
    items: list[Item] = []
    replaced_until = 0
    for index, token in enumerate(tokens):
        if token.start in pointers:
            replaced_until, pointer = pointers[token.start]
            items.append(pointer)
        if token.start >= replaced_until:
            items.append(_word(text, token, index in openers))
    return items


def _pointers(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[int, int, Pointer]]:
    """Each pointer with the characters that it stands for, which for a silent one are none."""
    for mention in _whole_lists(text, mentions):
        start, end, cell = mention.start, mention.end, mention.record
        if cell is None or mention.verdict != "supported" or mention.form == "pronoun":
            continue
        said = text[start:end]
        at = 0 if said == cell.value else _find_whole(cell.value, said)
        if at is not None:
            yield start + at, start + at + len(cell.value), Pointer(cell, Form.COPIED)
        elif mention.form in ("wording", "claim") or (mention.form == "number_word" and " " in said):
            yield start, start, Pointer(cell, Form.WORDED)
        else:
            is_spelled = mention.form == "number_word" and can_spell(cell.value)
            yield start, end, Pointer(cell, Form.SPELLED if is_spelled else Form.COPIED)


def _find_whole(value: str, phrase: str) -> int | None:
    match = re.search(rf"(?<![\w.]){re.escape(value)}(?!\w|[.,]\d)", phrase, re.IGNORECASE)
    return match.start() if match else None


def _whole_lists(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Join "red", "green" and "blue" into one mention of their cell."""
    joined: list[Mention] = []
    for mention in mentions:
        last = joined[-1] if joined else None
        continues = last and last.form == mention.form == "part" and last.record == mention.record
        if last and continues and _BETWEEN_ITEMS.fullmatch(text, last.end, mention.start):
            joined[-1] = last._replace(end=mention.end)
        else:
            joined.append(mention)
    return joined


def _word(text: str, token: Token, opens_sentence: bool) -> str:
    word = token.text.lower() if opens_sentence and token.text.istitle() and token.text != "I" else token.text
    before, after = text[token.start - 1 : token.start], text[token.end : token.end + 1]
    joins_left = before.isalnum() if word.isalnum() else bool(before.strip())
    return JOINER * joins_left + word + JOINER * after.isalnum()
