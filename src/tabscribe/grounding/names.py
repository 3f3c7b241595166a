"""Names that are in no cell."""

from itertools import compress, count

from tabscribe.grounding.cells import header_words
from tabscribe.grounding.english import ARTICLES, FUNCTION_WORDS, NAME_PARTICLES, UNITS, stem
from tabscribe.grounding.numerals import is_number_word
from tabscribe.grounding.passage import Passage, words_of
from tabscribe.table import Table

Run = tuple[int, int]

_NOT_NAME_ENDINGS = ("ing", "ly", "ed", "tion", "ment", "ity", "ers", "ness", "one", "body")
_MAX_HEADLINE = 20  # words


def unknown_names(passage: Passage, table: Table, outsiders: set[int]) -> list[Run]:
    """The runs of capitalised words that no mention covers. `outsiders` are the words of names known from elsewhere."""
    cased = compress(count(), map(str.__ne__, passage.typed_words, passage.words, strict=True))
    runs: list[Run] = []
    for index in sorted({*cased, *outsiders}) if outsiders else cased:
        if passage.taken[index] or not (index in outsiders or _may_be_name(passage, index)):
            continue
        first = runs.pop()[0] if runs and _continues(passage, runs[-1][1], index) else index
        runs.append((first, index + 1 + _has_digits_attached(passage, index)))
    sure = {run for run in runs if run[1] - run[0] > 1 or run[0] in outsiders or not opens_sentence(passage, run[0])}
    known = {word for run in sure for word in passage.words[slice(*run)]}
    runs = [run for run in runs if run in sure or passage.words[run[0]] in known or _acts(passage, run[0], table)]
    headers = {stem(word) for field in table.fields for word in header_words(field)} if runs else set()
    return [
        (first, last)
        for first, last in runs
        if not all(stem(word) in headers or word in UNITS for word in passage.words[first:last])
        if first in outsiders or not _is_in_headline(passage, first)
    ]


def _may_be_name(passage: Passage, index: int) -> bool:
    """ "The" and "Five" are no names, but "US" is one."""
    typed, word = passage.typed_words[index], passage.words[index]
    if not typed[0].isupper():
        return False
    is_acronym = typed.isupper() and typed not in ("I", "A", "OK") and not passage.is_shouted
    return is_acronym or not (passage.is_shouted or word in FUNCTION_WORDS or is_number_word(word))


def _has_digits_attached(passage: Passage, index: int) -> bool:
    """As in "Q3" and "A320"."""
    is_digits = passage.word(index + 1)[:1].isdecimal() and not passage.taken[index + 1]
    return is_digits and passage.tokens[index + 1].start == passage.tokens[index].end


def _continues(passage: Passage, end: int, index: int) -> bool:
    is_joined = index == end + 1 and not passage.taken[end] and passage.words[end] in (*NAME_PARTICLES, ".", "'")
    return (index == end or is_joined) and passage.sentence_at[index].start < end


def opens_sentence(passage: Passage, index: int) -> bool:
    """Whether the word would have a capital even if it were no name."""
    if passage.word(index - 1) in ("", ":", ".", '"', "*", "|"):
        return True
    start = passage.sentence_at[index].start
    return index - start < 5 and not any(map(str.isalpha, passage.words[start:index]))


def _acts(passage: Passage, index: int, table: Table) -> bool:
    """Whether the first word of a sentence stands where only a name would.

    Such are "Smith scored 12" in a table of many rows, and a text that opens "Aromi is a" and never gives the table's
    first cell.
    """
    verb, after = passage.word(index + 1), passage.words[index + 2 : index + 5]
    if index == 0 and verb in ("is", "was") and ARTICLES.intersection(after[:1]) and table.records:
        subject = table.records[0].value
        is_replaced = subject.istitle() and set(passage.words).isdisjoint(set(words_of(subject)) - FUNCTION_WORDS)
        return is_replaced and not passage.words[0].endswith(_NOT_NAME_ENDINGS)
    if not (verb.endswith("ed") or verb == "had") or passage.words[index].endswith(_NOT_NAME_ENDINGS):
        return False
    return any(table.rows) and any(map(is_number_word, after))


def _is_in_headline(passage: Passage, index: int) -> bool:
    """A line of its own in title case says nothing about which of its words are names."""
    line = passage.sentence_at[index]
    if len(line) > _MAX_HEADLINE or len(passage.sentences) == 1 or passage.words[line.stop - 1] == ".":
        return False
    words = [at for at in line if passage.words[at].isalpha() and passage.words[at] not in FUNCTION_WORDS]
    is_cased = all(passage.is_capitalised(at) or passage.taken[at] for at in words)
    return is_cased and len(words) > 1 and ":" not in passage.words[line.start : index]
