"""From words and copied values to ordinary prose, with the span of each value.

Only the model's own words are ever changed: capitals, "a" and "an", and a word that a copied value brings with it.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tabscribe.grounding.cells import list_items
from tabscribe.grounding.english import UNITS
from tabscribe.grounding.schema import Kind
from tabscribe.marks import Span
from tabscribe.models.grounded_codec import JOINER, Form, Item, Pointer
from tabscribe.table import Record
from tabscribe.values import MONTHS, parse_date, split_amount

_ARTICLES = frozenset({"a", "an", "the"})
_NUMBER_WORDS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
)  # fmt: skip
_VOWEL_SOUND = re.compile(
    r"(?-i:[AEFHILMNORSX](?:[A-Z]{1,2}|[A-Z]?[B-DF-HJ-NP-TV-Z]+)?(?![A-Za-z']))"  # letters said one by one: NBA, X-ray
    r"|[$£€¥]?(?:8|1[18](?:\d\d)?(?:,\d{3})*(?!\d))"  # eight, eleven, eighteen
    r"|h(?:our|onest|onou?r|eir)|un(?:in|im|id(?!ir)|an[^i]|[eou])|u(?:pon|ber|zb|rug)"
    r"|(?!eu|ew|on(?:ce|e\b)|u[b-df-hj-np-tv-z][aeiouy]|ukr|(?-i:U(?:[A-Z]{1,3})?(?![A-Za-z])))[aeiou]",
    re.IGNORECASE,
)


class Piece(NamedTuple):
    text: str
    cell: Record | None = None  # the cell that it says
    is_copy: bool = False  # its letters are the user's, and never change
    joins_left: bool = False
    joins_right: bool = False


class Draft(NamedTuple):
    """A text that is yet to be checked."""

    text: str
    spans: tuple[Span, ...] = ()


def is_english(texts: Iterable[str]) -> bool:
    """Whether English articles, lists and dates suit these texts. In Spanish, "a" must never become "an"."""
    words = [word for text in texts for word in text.lower().split()]
    return sum(word in ("the", "and", "with", "of", "it", "for") for word in words) > 0.02 * len(words)


def say(cell: Record, kind: Kind, english: bool = True) -> list[Piece]:
    """A cell as a text has it: a list with its "and", an ISO date with its month's name, all else as typed."""
    if english and kind == "date" and cell.value[:4].isdecimal() and (day := parse_date(cell.value)):
        return [Piece(f"{day.day} {MONTHS[day.month - 1]} {day.year}", cell, True)]
    items = list_items(cell.value) if kind == "list" else [cell.value]
    pieces = [Piece(items[0], cell, True)]
    for position, item in enumerate(items[1:], 2):
        is_last = english and position == len(items)
        pieces += [Piece("and") if is_last else Piece(",", joins_left=True), Piece(item, cell, True)]
    return pieces


def item_pieces(item: Item, kind: Kind = "name", english: bool = True) -> list[Piece]:
    """What a word or a pointer of the grounded network puts on the page. `kind` is that of a pointer's field."""
    if not isinstance(item, Pointer):
        return [Piece(item.strip(JOINER), None, False, item[0] == JOINER, item[-1] == JOINER)]
    if item.form == Form.SPELLED:
        return [Piece(_NUMBER_WORDS[int(item.cell.value)], item.cell)]
    return say(item.cell, kind, english) if item.form == Form.COPIED else []


def compose(pieces: Sequence[Piece], english: bool = True) -> Draft:
    parts: list[str] = []
    spans, length, opens_sentence, is_joined = [], 0, True, True
    for piece in _mend(pieces) if english else pieces:
        text = piece.text[:1].upper() + piece.text[1:] if opens_sentence and not piece.is_copy else piece.text
        if text == "." and parts and parts[-1] != "." and parts[-1].endswith((".", "!", "?")):  # "Acme Inc." has one
            opens_sentence = True
            continue
        if not (is_joined or piece.joins_left):
            parts.append(" ")
            length += 1
        if piece.cell:
            spans.append(Span(length, length + len(text), *piece.cell[:3]))
        parts.append(text)
        length += len(text)
        is_stop = text in (".", "!", "?") and not (piece.joins_right or piece.is_copy)
        opens_sentence = is_stop or (opens_sentence and text in ('"', "“", "(", "¿", "¡"))
        is_joined = piece.joins_right
    return Draft("".join(parts), tuple(spans))


def _mend(pieces: Sequence[Piece]) -> list[Piece]:
    """Drop a word of ours that the value beside it has too ("the The Mill", "Street food food"); fit "a" and "an"."""
    mended: list[Piece] = []
    for before, piece, after in zip([None, *pieces], pieces, [*pieces[1:], None], strict=False):
        word = piece.text.lower()
        if not piece.cell and word.isalpha():
            opening = after.text.lower().partition(" ")[0] if after and after.is_copy and " " in after.text else ""
            closing = before.text.lower().rpartition(" ")[2] if before and before.is_copy else ""
            is_bound = piece.joins_left or piece.joins_right
            if not is_bound and (word in (opening, closing) or (word in _ARTICLES and opening in _ARTICLES)):
                continue
        if not piece.cell and _is_second_unit(before, piece, after):
            continue
        pair = [own.text.lower() for own in mended[-2:] if not own.cell]
        if piece.is_copy and len(pair) == 2 and word.split()[:2] == pair:  # "less than less than £20"
            del mended[-2:]
        mended.append(piece)
    for index, piece in enumerate(mended[:-1]):
        if piece.text in ("a", "an") and not (piece.cell or piece.joins_left or piece.joins_right):
            following = "".join(later.text + " " * (not later.joins_right) for later in mended[index + 1 : index + 3])
            mended[index] = piece._replace(text=indefinite_article(following))
    return mended


def _is_second_unit(before: Piece | None, piece: Piece, after: Piece | None) -> bool:
    """Whether this is our "£" or "kg" beside a value that was typed with a sign or a unit of its own."""
    if after and after.is_copy and piece.joins_right and unicodedata.category(piece.text[0]) == "Sc":
        amount = split_amount(after.text)
        return amount is None or bool(amount.before.strip("+-−") or amount.after)
    amount = split_amount(before.text) if before and before.is_copy and piece.text.lower() in UNITS else None
    return amount is not None and bool(amount.before.strip("+-−") or amount.after)


def indefinite_article(following: str) -> str:
    """ "a" or "an", by the sound that `following` most likely opens with."""
    plain = unicodedata.normalize("NFD", following.lstrip("\"'“‘("))
    return "an" if _VOWEL_SOUND.match(plain) else "a"
