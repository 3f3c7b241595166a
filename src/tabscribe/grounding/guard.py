"""Which words of its own a text may use about a table.

The checker knows names, numbers and the values of closed fields, so it lets "a retired politician" pass whatever the
row says. The guard turns the question round: a word is allowed only if the examples give a reason for it.

- It is a function word, nearly every text has it, or it is the noun for what all the rows are.
- It is a word of a header or a cell, or akin to one: "rated" for a rating, "footballer" for football.
- It links: in the examples it leads up to a field's value or follows it, as in "costs $5" and "4 stars".
- It is implied: something in the row goes with it far beyond chance, as a batting average goes with "cricketer".
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from tabscribe.grounding.cells import header_words, list_items
from tabscribe.grounding.english import NEGATORS, UNITS, stem
from tabscribe.grounding.guard_implications import BASE, FIELD, FLAG, WORD, Row, Weights, learn_implications
from tabscribe.grounding.guard_links import common_nouns, learn_links
from tabscribe.grounding.guard_words import Aligned, is_datum, is_small
from tabscribe.grounding.kin import kin
from tabscribe.grounding.passage import words_of
from tabscribe.grounding.schema import Schema
from tabscribe.table import Record, Table

SPOKEN_RATE = 0.1  # a field that texts mention less often is left unsaid
MINED_RATE = 0.2  # below this, no words are taken out of a field's cells
_STOCK_RATE = 0.8  # of all texts, for a word to be the house style
_FOREIGN_SMALL_RATE, _FOREIGN_SMALL_LETTERS = 0.05, 5  # what stands in for a list of function words
_FIELDS_FOR_ANY = 6  # a word that links so many fields, such as "located", links any
_MIN_COUNT = 2
_BARE_RATE = 0.2
_ROOT_LETTERS, _ENDING_LETTERS = 4, 4


@dataclass(frozen=True, kw_only=True)
class Guard:
    """Words are in lower case."""

    free: Sequence[str]
    akin: Sequence[str]  # those that examples used for a header's or a cell's word
    links: Mapping[str, Sequence[str]]  # by field
    implications: Mapping[str, Weights]  # by word
    bare: Sequence[str] = ()  # the fields that examples often state with no word for them: "Oslo, Norway"
    any_header: bool = True  # False allows only those words of headers that examples used

    def allowed(self, table: Table, schema: Schema) -> set[str]:
        words, headers = {*self.free, *self.implied(table, schema)}, _header_kin(table, schema)
        words.update(headers if self.any_header else headers.intersection(self.akin))
        words.update(word for field in table.fields for word in self.links.get(field, ()))
        words.update(word for root in _roots(table, schema) for word in self._akin_by_root.get(root, ()))
        return words

    def cues(self, field: str) -> set[str]:
        """The words that show that a sentence is about a field."""
        return _kin_of(header_words(field)).union(self.links.get(field, ()))

    def implied(self, table: Table, schema: Schema) -> list[str]:
        signs = _signs(table, schema)
        return [word for word, own in self.implications.items() if sum(own[sign] for sign in signs & own.keys()) > 0]

    def within(self, words: Set[str], any_header: bool) -> Guard:
        """A guard that allows no others than these."""
        return Guard(
            free=[word for word in self.free if word in words],
            akin=[word for word in self.akin if word in words],
            links={field: kept for field, own in self.links.items() if (kept := sorted(words & set(own)))},
            implications={word: weights for word, weights in self.implications.items() if word in words},
            bare=self.bare,
            any_header=any_header,
        )

    @cached_property
    def _akin_by_root(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for word in self.akin:
            for root in _beginnings(word):
                found[root].append(word)
        return found


def learn_guard(texts: Sequence[Aligned], schema: Schema, english: bool = True) -> Guard:
    used = [{word.key for sentence in text.sentences for word in sentence if not is_datum(word)} for text in texts]
    counts = Counter(word for words in used for word in words)
    free = {word for word, count in counts.items() if _is_function_word(word, count / len(texts), english)}
    spoken = {name for name, spec in schema.fields.items() if spec.mention_rate >= SPOKEN_RATE}
    links = learn_links(texts, free, spoken, schema)
    breadth = Counter(word for words in links.values() for word in words)
    free |= {word for word, n_fields in breadth.items() if n_fields >= _FIELDS_FOR_ANY} | common_nouns(texts)
    free |= {word for word, count in counts.items() if count >= _STOCK_RATE * len(texts)} - breadth.keys() - NEGATORS
    akin: set[str] = set()
    for text, words in zip(texts, used, strict=True):  # leaves in `used` only the words that want another reason
        roots = _roots(text.table, schema)
        akin |= words & _header_kin(text.table, schema)
        words -= free.union(*(links.get(field, ()) for field in text.table.fields))
        related = {word for word in words if not roots.isdisjoint(_beginnings(word))}
        akin |= {word for word in related if counts[word] >= _MIN_COUNT}
        words -= related
    guard = Guard(
        free=sorted(free),
        akin=sorted(akin),
        links={field: sorted(words - free) for field, words in sorted(links.items()) if words - free},
        implications=_implications(texts, used, schema),
    )
    return replace(guard, bare=_bare_fields(texts, guard))


def _bare_fields(texts: Sequence[Aligned], guard: Guard) -> list[str]:
    mentions, bare = Counter[str](), Counter[str]()
    for sentence in (sentence for text in texts for sentence in text.sentences):
        for field in {word.cell.field for word in sentence if word.cell}:
            mentions[field] += 1
            bare[field] += guard.cues(field).isdisjoint(word.key for word in sentence)
    return sorted(field for field, count in bare.items() if count >= max(_MIN_COUNT, _BARE_RATE * mentions[field]))


def _is_function_word(word: str, rate: float, english: bool) -> bool:
    if word in NEGATORS or (word in UNITS and not word.isalpha()):
        return False
    return is_small(word) or (not english and len(word) <= _FOREIGN_SMALL_LETTERS and rate >= _FOREIGN_SMALL_RATE)


def _spoken(table: Table, schema: Schema) -> Iterator[Record]:
    """A field that is left unsaid is no reason for a word. Nor is a yes/no column, whose header is a claim."""
    for cell in table:
        spec = schema.fields.get(cell.field)
        if not spec or (spec.kind != "flag" and spec.mention_rate >= SPOKEN_RATE):
            yield cell


def _header_words(table: Table, schema: Schema) -> set[str]:
    headers = (header_words(cell.field) for cell in _spoken(table, schema))
    return {word for words in headers for word in words if word.isalpha() and word not in NEGATORS}


def _header_kin(table: Table, schema: Schema) -> set[str]:
    words = _header_words(table, schema)
    return words | _kin_of(words)


def _kin_of(words: Iterable[str]) -> set[str]:
    telling = (word for word in words if word.isalpha() and not is_small(word) and word not in NEGATORS)
    return {form for word in telling for form in kin(word) if not is_small(form) and form not in NEGATORS}


def _cell_words(table: Table, schema: Schema) -> set[str]:
    """A cell that texts seldom mention, such as a caption, is too often about something else."""
    rates = {
        cell: spec.mention_rate if (spec := schema.fields.get(cell.field)) else 1 for cell in _spoken(table, schema)
    }
    cells = (words_of(cell.value) for cell, rate in rates.items() if rate >= MINED_RATE)
    return {word for words in cells if NEGATORS.isdisjoint(words) for word in words if word.isalpha()}


def _roots(table: Table, schema: Schema) -> set[str]:
    words = (word for word in _header_words(table, schema) | _cell_words(table, schema) if not is_small(word))
    return {root for word in words for root in (word, stem(word), word[: max(len(word) - 1, _ROOT_LETTERS)])}


def _beginnings(word: str) -> set[str]:
    ends = range(max(_ROOT_LETTERS, len(word) - _ENDING_LETTERS), len(word))
    return {word, stem(word), *(word[:end] for end in ends)}


def _signs(table: Table, schema: Schema) -> set[str]:
    signs = {BASE, *(WORD + word for word in _cell_words(table, schema) if not is_small(word))}
    for cell in table:
        spec = schema.fields.get(cell.field)
        signs.add(f"{FLAG}{cell.field}={cell.value}" if spec and spec.kind == "flag" else FIELD + cell.field)
    return signs


def _implications(texts: Sequence[Aligned], unexplained: Sequence[set[str]], schema: Schema) -> dict[str, Weights]:
    """A table counts once, since its texts are no independent evidence."""
    rivals = _rivals(texts, schema)
    rows = {
        text.table: Row(_signs(text.table, schema), words | (rivals.keys() & set(words_of(text.text))))
        for text, words in zip(texts, unexplained, strict=True)
    }
    return learn_implications(list(rows.values()), set().union(*unexplained), rivals)


def _rivals(texts: Sequence[Aligned], schema: Schema) -> dict[str, set[str]]:
    """For each word that is a whole value or list item, the like values of the field that has it most.

    Fields that every row fills are left out: what is known of them is in the cell.
    """
    cells = [cell for text in texts for cell in _spoken(text.table, schema)]
    filled = Counter(cell.field for cell in cells)
    items = ((cell.field, item) for cell in cells if filled[cell.field] < len(texts) for item in list_items(cell.value))
    counts = Counter((field, item.lower()) for field, item in items if item.isalpha())
    values = defaultdict(set)
    for field, item in counts:
        values[field].add(item)
    return {item: values[field] for (field, item), _ in reversed(counts.most_common())}
