"""Telling the words that only link values ("costs", "born in") from those that describe ("rugged", "retired").

There is no tagger. Where a word stands among function words and values has to do.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from itertools import accumulate, takewhile

from tabscribe.grounding.english import ARTICLES, NEGATORS
from tabscribe.grounding.guard_words import (
    BEING,
    CLAUSE_BREAKS,
    DETERMINERS,
    Aligned,
    Sentence,
    Word,
    ends_phrase,
    is_datum,
    is_small,
)
from tabscribe.grounding.schema import Schema

_LINK_RATE, _MIN_COUNT = 0.03, 2  # of a field's mentions, that a word must link
_REACH = 5  # words
_NOUN_RATE, _NOUN_LEAD = 0.15, 4  # of the texts; times as often as the next
_BEFORE_UNIT = frozenset({"-", "/", "per", "a"})
_BEFORE_VERB = frozenset({"it", "he", "she", "they", "we", "who", "that", "which", "and", "also", "but", ","})


def learn_links(texts: Sequence[Aligned], free: Set[str], fields: Set[str], schema: Schema) -> dict[str, set[str]]:
    """The words that link each of these fields, other than those that are `free` already."""
    sentences = [sentence for text in texts for sentence in text.sentences]
    mentions = Counter(word.cell.field for sentence in sentences for word in sentence if word.cell)
    ties = Counter(
        (field, word.key)
        for sentence in sentences
        for index, word in enumerate(sentence)
        if not (is_datum(word) or word.key in free or word.key in NEGATORS)
        for field in _linked_fields(sentence, index, schema)
    )
    ties += _units(sentences)
    links = defaultdict(set)
    for (field, word), count in ties.items():
        if field in fields and word not in free and count >= max(_MIN_COUNT, _LINK_RATE * mentions[field]):
            links[field].add(word)
    return dict(links)


def _units(sentences: Sequence[Sentence]) -> Counter[tuple[str, str]]:
    """The words that follow an amount: the first, and those that go with it, as in "80 square metres a year"."""
    tails: Counter[tuple[str, ...]] = Counter()
    for sentence in sentences:
        for index, word in enumerate(sentence):
            if word.cell and _is_amount(word):
                following = takewhile(_may_be_unit, sentence[index + 1 : index + 1 + _REACH])
                tails.update(accumulate([(word.cell.field,), *((unit.key,) for unit in following)]))
    units: Counter[tuple[str, str]] = Counter()
    for (field, *words), count in tails.items():
        is_first = all(word in _BEFORE_UNIT for word in words[:-1])
        steps = range(1 + sum(word in _BEFORE_UNIT for word in words[:1]), len(words))
        if words and (is_first or all(2 * count > tails[field, *words[:step]] for step in steps)):
            units[field, words[-1]] += count
    return units


def _may_be_unit(word: Word) -> bool:
    return not (is_datum(word) or word.key in CLAUSE_BREAKS or word.key in NEGATORS)


def common_nouns(texts: Sequence[Aligned]) -> set[str]:
    """What the rows all are: the noun of "X is a ..." in many opening sentences, if no other comes near it."""
    heads = Counter(
        word.key
        for text in texts
        for sentence in text.sentences[:1]
        for index, word in enumerate(sentence)
        if word.key.isalpha()
        and not is_small(word.key)
        and ends_phrase(sentence, index)
        and _describes(sentence, index)
    )
    (noun, count), (_, runner_up), *_ = [*heads.most_common(2), ("", 0), ("", 0)]
    return {noun} if count >= max(_NOUN_RATE * len(texts), _NOUN_LEAD * runner_up) else set()


def _linked_fields(sentence: Sentence, index: int, schema: Schema) -> Iterator[str]:
    """The fields that a word leads up to or follows."""
    before, after = sentence[index - 1] if index else Word("."), sentence[index + 1 : index + 1 + _REACH]
    spec = schema.fields.get(before.cell.field) if before.cell and not _is_amount(before) else None
    is_label = ends_phrase(sentence, index) and not _describes(sentence, index)  # "Thai food"
    if before.cell and spec and spec.kind != "name" and is_label:
        yield before.cell.field
    for distance, word in enumerate(after):
        if word.mention:
            is_attribute = distance == 0 and not _is_amount(word) and not _may_be_verb(sentence[index], before)
            between = [link.key for link in after[:distance]]
            if word.cell and not is_attribute and (not _describes(sentence, index) or _names_field(before, between)):
                yield word.cell.field
            return
        if word.key in CLAUSE_BREAKS:
            return


def _is_amount(word: Word) -> bool:
    is_date = word.mention is not None and word.mention.form in ("date", "number_word")
    return is_date or any(character.isdecimal() for character in word.text[:2])


def _may_be_verb(word: Word, before: Word) -> bool:
    """Straight before a value, "it serves tea" links and "of recycled cotton" describes."""
    follows_subject = before.mention is not None or before.key in _BEFORE_VERB | BEING
    return follows_subject or word.key.endswith("ing") or (before.key in ("(", ".") and word.key.endswith(("s", "n")))


def _names_field(before: Word, between: list[str]) -> bool:
    """As in "a top speed of 90" and "the leader is Ann"."""
    small = [word for word in between if is_small(word) and word not in ARTICLES]
    return bool(small) and (small[0] in BEING or (small[0] == "of" and not before.mention))


def _describes(sentence: Sentence, index: int) -> bool:
    """Whether a word stands in a noun phrase after "a", or straight after another determiner."""
    if index and sentence[index - 1].key in DETERMINERS:
        return True
    if sentence[index].key.endswith(("ed", "ing")):
        return False
    for word in reversed(sentence[:index]):
        if is_small(word.key) and word.key not in ("and", "-"):
            return word.key in ("a", "an") and sentence[index - 1].key != "and"
    return False
