"""A table as a pretrained model meets it: a line of symbols to read, and the phrases that it may write."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from tabscribe.grounding.cells import header_words
from tabscribe.grounding.guard import MINED_RATE, SPOKEN_RATE, Guard
from tabscribe.grounding.guard_words import Word, is_small
from tabscribe.grounding.kin import kin
from tabscribe.grounding.schema import Schema
from tabscribe.models.pretrained import END_SYMBOL
from tabscribe.models.pretrained_phrases import (
    CHUNK,
    ITEM,
    MAX_CELLS,
    PAUSES,
    FieldUsage,
    Grain,
    Menu,
    Phrase,
    Usage,
    contained,
    cuts,
)
from tabscribe.models.pretrained_spelling import Speller, Symbols
from tabscribe.models.pretrained_styles import DATE_STYLES, STYLES
from tabscribe.table import DERIVED, Record, Table
from tabscribe.text import to_prose

MAX_PARTS = 64  # words or clauses of a long cell that it can draw on
_LONGEST_UNIT = 12  # symbols, beyond which what is always copied whole goes by a short form
_LONGEST_ASIDE = 4  # words. Part of a longer cell that texts seldom mention is mostly about something else
_LONGEST_FORM = 2  # symbols
_PROMPT, _HINTS = ("Describe", "this", "data:"), ("|", "Also", "say:")
_ACRONYM = re.compile(r"(?<![A-Za-z])[A-Z]{2,}(?![A-Za-z])")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CAPITALISED = re.compile(r"[A-Z][a-z]+(?: [a-z]+){0,2}")
_CLOSING = frozenset(",;:.!?)%")


class Phrasebook:
    def __init__(self, schema: Schema, guard: Guard, usage: Usage, speller: Speller) -> None:
        self.schema, self.guard, self.usage, self.speller = schema, guard, usage, speller
        self.own_word = lru_cache(maxsize=16384)(self._own_word)
        self._order = {name: place for place, name in enumerate(schema.fields)}

    def keep_only(self, words: Set[str]) -> None:
        """Forget the other words. Any word of a header stays where texts speak even of fields that are new."""
        self.guard = self.guard.within(words | {"an"}, any_header=self.usage.new_field_rate > 0.5)
        self.usage = replace(self.usage, spellings={k: word for k, word in self.usage.spellings.items() if k in words})

    def rate(self, cell: Record) -> float:
        spec = self.schema.fields.get(cell.field)
        return 1.0 if cell.value == cell.entity else spec.mention_rate if spec else self.usage.new_field_rate

    def is_required(self, cell: Record) -> bool:
        spec = self.schema.fields.get(cell.field)
        return spec.required or cell.value in self._field_usage(cell).stated if spec else self.rate(cell) > 0.5

    def spoken_cells(self, table: Table, required: Set[Record] = frozenset()) -> list[Record]:
        """The cells that a text may say, in an order that the order of the columns does not affect."""
        cells = [c for c in _with_names(table) if c in required or self.is_required(c) or self.rate(c) >= SPOKEN_RATE]
        cells = sorted(dict.fromkeys(cells), key=lambda cell: (cell not in required, -self.rate(cell)))[:MAX_CELLS]
        rows = {entity: place for place, entity in enumerate(table.rows)}
        last = len(self._order)
        return sorted(cells, key=lambda c: (rows[c.entity], c.value != c.entity, self._order.get(c.field, last), c))

    def menu(
        self,
        table: Table,
        cells: Mapping[Record, Sequence[Phrase]],
        required: Set[Record],
        hints: Sequence[Phrase] = (),
    ) -> Menu:
        """`hints` are further words that a training text needs. The model learns that without them it has none."""
        if not self.usage.new_field_rate:
            table = Table(tuple(cell for cell in table if cell.field in self.schema.fields))
        cells = {cell: phrases for cell, phrases in cells.items() if phrases}
        source = [*self._say(_PROMPT), *self._listing(cells, required)]
        source += [symbol for word in self.guard.implied(table, self.schema) for symbol in self.own_word(word).symbols]
        source += [*self._say(_HINTS), *(symbol for hint in hints for symbol in hint.symbols)] if hints else []
        phrases = [phrase for own in cells.values() for phrase in own]
        phrases += self._own_words(table)
        phrases += dict.fromkeys(hints)
        most = {cell: self._field_usage(cell).most for cell in cells}
        cues = {cell.field: self.guard.cues(cell.field) for cell in cells if cell.value != cell.entity}
        return Menu(
            (*source, END_SYMBOL),
            phrases,
            cells,
            frozenset(cells.keys() & required),
            frozenset(c for c in cells.keys() - required if self._field_usage(c).is_usual),
            most,
            contained(list(cells)),
            self._leads(cues),
            {name: own for name, own in cues.items() if own and name not in self.guard.bare},
        )

    def _listing(self, cells: Mapping[Record, Sequence[Phrase]], required: Set[Record]) -> Iterator[int]:
        """ "price: $5; colour? red", where a colon asks for the cell and a question mark offers it.

        The cells of a named row each follow its name, as triples do in Flan-T5's own training.
        """
        spell = self.speller.spell
        names = {cell.entity: phrases[0].symbols for cell, phrases in cells.items() if cell.value == cell.entity}
        shown: set[Symbols] = set()
        for cell, (phrase, *_) in cells.items():
            if cell.value != cell.entity and (cell in required or phrase.symbols not in shown):
                shown.add(phrase.symbols)
                name = names.get(cell.entity)
                yield from name + spell(",", True) if name else ()
                yield from self._say(_header_as_typed(cell.field))
                yield from spell("?" if cell not in required else "," if name else ":", True)
                yield from phrase.symbols + spell(";", True)

    def _say(self, words: Iterable[str]) -> list[int]:
        return [symbol for word in words for symbol in self.speller.spell(word)]

    def _leads(self, cues: Mapping[str, set[str]]) -> dict[str, set[str]]:
        leads: dict[str, set[str]] = {}
        for name, words in cues.items():
            for word in words.difference(self.guard.free):
                leads.setdefault(word, set()).add(name)
        return leads

    def _own_words(self, table: Table) -> Iterable[Phrase]:
        """A made-up form of a header's word is known by the many symbols that it takes."""
        headers = {word.lower(): word for name in table.fields for word in _header_as_typed(name)}
        forms = set[str]().union(*map(kin, headers)).difference(headers, self.guard.akin)
        made_up = {key for key in forms if len(self.own_word(key).symbols) > _LONGEST_FORM}
        allowed = sorted(self.guard.allowed(table, self.schema) - made_up)
        phrases = [
            self.hint(Word(headers[key])) if headers.get(key, key) != key else self.own_word(key) for key in allowed
        ]
        return dict.fromkeys([*phrases, *(self.own_word(key, True) for key in allowed if key in self.usage.openers)])

    def _own_word(self, key: str, opens_sentence: bool = False) -> Phrase:
        if key == "an" and self.usage.english:  # which of the two it is depends on text that the model may not see
            return self.own_word("a", opens_sentence)
        word = self.usage.spellings.get(key) or Word(key)
        text = word.text[0].upper() + word.text[1:] if opens_sentence else word.text
        symbols = self.speller.spell(text, word.joins_left and not word.text[0].isalnum())
        return Phrase(word, symbols, {0: 0}, {len(symbols): len(word.text)})

    def hint(self, word: Word) -> Phrase:
        chunks = list(CHUNK.finditer(word.text))
        symbols = self._spell(chunks) if chunks[1:] else self.speller.spell(word.text, word.joins_left)
        return Phrase(word._replace(mention=None), symbols, {0: 0}, {len(symbols): len(word.text)})

    def _field_usage(self, cell: Record) -> FieldUsage:
        return self.usage.fields.get(cell.field, self.usage.new_field)

    def phrases(self, cells: Sequence[Record]) -> dict[Record, list[Phrase]]:
        """For each cell the ways to say it, of which the model reads the first."""
        meanings: dict[Symbols, str] = {}
        return {cell: list(self._phrases(cell, meanings)) for cell in cells}

    def _phrases(self, cell: Record, meanings: dict[Symbols, str]) -> Iterator[Phrase]:
        usage, spec = self._field_usage(cell), self.schema.fields.get(cell.field)
        if not (spec and spec.kind == "flag"):
            value = to_prose(cell.value) if self.usage.is_tokenised else " ".join(cell.value.split())
            value = ITEM.sub(lambda item: item[0].lower() if item[0] in usage.lower_case else item[0], value)
            is_new_date = usage is self.usage.new_field and self.usage.english and _ISO_DATE.fullmatch(value)
            texts = [text for style in (DATE_STYLES if is_new_date else usage.styles) if (text := STYLES[style](value))]
            texts = texts or [value]
            for place, text in enumerate(dict.fromkeys(texts)):
                yield self._copy(text, cell, "whole" if place or self._is_aside(cell) else usage.grain, meanings)
            if usage is self.usage.new_field and _may_be_plain(cell):  # the model may expect it in lower case
                symbols = self._spell(list(CHUNK.finditer(texts[0].lower())))
                yield Phrase(Word(texts[0]), symbols, {0: 0}, {len(symbols): len(texts[0])}, cell)
        for text in usage.wordings.get(cell.value, ()):
            symbols = self._spell(list(CHUNK.finditer(text)))
            yield Phrase(Word(text), symbols, {0: 0}, {len(symbols): len(text)}, cell, is_wording=True)

    def _is_aside(self, cell: Record) -> bool:
        return self.rate(cell) < MINED_RATE and len(cell.value.split()) > _LONGEST_ASIDE

    def _copy(self, text: str, cell: Record, grain: Grain, meanings: dict[Symbols, str]) -> Phrase:
        chunks = list(CHUNK.finditer(text))
        firsts, lasts = cuts([chunk[0].lower() for chunk in chunks], grain)
        symbols: Symbols = ()
        starts, stops = {}, {}
        for first, last in list(pairwise(sorted(firsts | lasts)))[:MAX_PARTS]:
            if first in firsts:
                starts[len(symbols)] = chunks[first].start()
            symbols += self._short_form(chunks[first:last], meanings)
            if last in lasts:
                stops[len(symbols)] = chunks[last - 1].end()
        last_stop = max(stops)
        starts = {place: at for place, at in starts.items() if place < last_stop}
        return Phrase(Word(text), symbols[:last_stop], starts, stops, cell)

    def _short_form(self, chunks: Sequence[re.Match[str]], meanings: dict[Symbols, str]) -> Symbols:
        """Symbols for words that are copied together. No other words of the table get the same."""
        text = chunks[0].string[chunks[0].start() : chunks[-1].end()].lower()
        symbols = self._spell(chunks[: _LONGEST_UNIT + 1])
        words = [chunk for chunk in chunks if chunk[0] not in PAUSES]
        if len(symbols) > _LONGEST_UNIT and len(words) > 2:
            n_first = 1 + is_small(words[0][0].lower())
            n_last = 1 + (words[-2][0] in ("and", "or") or words[-2][0].isdecimal())
            symbols = self._spell(words[:n_first] + words[n_first:][-n_last:])
        if meanings.setdefault(symbols, text) != text:
            symbols = self.speller.stand_in(text)
        return symbols

    def _spell(self, chunks: Sequence[re.Match[str]]) -> Symbols:
        return tuple(symbol for chunk in chunks for symbol in self.speller.spell(chunk[0], chunk[0] in _CLOSING))


def _with_names(table: Table) -> list[Record]:
    """The cells, row by row. A row whose name is in none of its cells gets one, as it does from the aligner."""
    rows: dict[str, list[Record]] = {}
    for cell in table:
        rows.setdefault(cell.entity, []).append(cell)
    for entity, row in rows.items():
        if entity and all(cell.value != entity for cell in row):
            row.insert(0, Record(entity, "name", entity, DERIVED))
    return [cell for row in rows.values() for cell in row]


@lru_cache(maxsize=4096)
def _header_as_typed(header: str) -> tuple[str, ...]:
    """Its words in lower case, but for acronyms."""
    acronyms = () if header.isupper() else _ACRONYM.findall(header)
    return tuple(word.upper() if word.upper() in acronyms else word for word in header_words(header) if word.isalnum())


def _may_be_plain(cell: Record) -> bool:
    """As "Test pilot" is. No example shows how a new field's values are written."""
    return cell.value != cell.entity and bool(_CAPITALISED.fullmatch(cell.value)) and not is_small(cell.value.lower())
