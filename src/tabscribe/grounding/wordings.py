"""Learning how texts put a category or a flag in other words: "moderately priced", "kid friendly".

Each word of a text is taken to come from one of its table's cells, or from none, and the shares are fitted by EM
(IBM model 1). That tells a field's own words from those of fields that merely go along with it. Runs of one field's
words are the candidate phrases. A phrase is kept if it reliably points to few of the field's values, and stands in
for the value instead of accompanying it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tabscribe.grounding.align import Aligner
from tabscribe.grounding.english import FUNCTION_WORDS, NEGATORS
from tabscribe.grounding.lexicon import Lexicon
from tabscribe.grounding.passage import Passage, Words, words_of
from tabscribe.grounding.schema import Schema
from tabscribe.table import Example

_MAX_TEXTS, _MAX_WORDS_READ = 25_000, 500_000
_MAX_WORDS_A_CELL = 12  # in longer texts, most words that go with a value are its topic and not its paraphrase
_ROUNDS = 8
_OWN_SHARE = 0.6  # of a word that must fall to one field
_MAX_GAP, _MAX_PHRASE = 2, 6  # in words
_MIN_COUNT = 4
_MIN_RATE = {"flag": 0.0005, "category": 0.002}  # of the texts for those values; 15 times this for a single word
_MIN_WHOLE_SHARE = 0.5  # of a single word's uses, in which it is not part of a longer run
_MIN_VALUE_SHARE = 0.2  # of a phrase's uses, for it to be a wording of that value
_MIN_PRECISION = 0.75
_MIN_EVIDENCE = 8.0  # log-likelihood ratio against the phrase falling on those values by chance
_NEGATION_REACH = 5


class _Text(NamedTuple):
    words: list[str]  # "" where a name or a number was copied
    cells: dict[str, str]  # field -> value for the closed kinds, and "" for the others
    quoted: set[str]  # the fields whose value stands in the text


def learn_wordings(examples: Iterable[Example], schema: Schema) -> Schema:
    """Add wordings to the schema's categories and flags. It is meant for tables of one row."""
    closed = {name for name, spec in schema.fields.items() if spec.kind in ("category", "flag")}
    texts = _read(list(examples), schema, closed) if closed else []
    n_words, n_cells = sum(len(text.words) for text in texts), sum(len(text.cells) for text in texts)
    if not 0 < n_words <= _MAX_WORDS_A_CELL * n_cells:
        return schema
    candidates: Counter[tuple[Words, str]] = Counter()
    followers = _followers(texts)
    value_words = {value.lower() for name in closed for value in schema.fields[name].values}
    for text, owners in zip(texts, _owners(texts), strict=True):
        for index, (word, following) in enumerate(pairwise(text.words)):
            if followers.get(word) == following and owners[index + 1]:
                owners[index] = owners[index + 1]
        candidates.update(
            (phrase, field) for phrase, field in _runs(text.words, owners, value_words) if field in closed
        )
    fields = dict(schema.fields)
    for field in sorted(closed):
        phrases = {phrase: count for (phrase, owner), count in candidates.items() if owner == field and count > 1}
        wordings = defaultdict(list, {value: list(given) for value, given in fields[field].wordings.items()})
        for phrase, values in _reliable(field, phrases, texts, schema).items():
            for value in values:
                wordings[value].append(" ".join(phrase))
        fields[field] = replace(fields[field], wordings={v: tuple(dict.fromkeys(w)) for v, w in wordings.items()})
    return replace(schema, fields=fields)


def _read(examples: Sequence[Example], schema: Schema, closed: set[str]) -> list[_Text]:
    aligner = Aligner(schema)
    pairs = [(text, example.table) for example in examples for text in example.texts]
    step = 1 + max(len(pairs) // _MAX_TEXTS, sum(text.count(" ") for text, _ in pairs) // _MAX_WORDS_READ)
    texts = []
    for text, table in pairs[::step]:
        table, passage = schema.prepare(table), Passage(text)
        said = [(m, m.record.field) for m in aligner.align(text, table) if m.record and m.verdict == "supported"]
        copied = {at for mention, field in said if field not in closed for at in range(mention.start, mention.end)}
        words = ["" if token.start in copied else w for token, w in zip(passage.tokens, passage.words, strict=True)]
        cells = {cell.field: cell.value if cell.field in closed else "" for cell in table}
        texts.append(_Text(words, cells, {field for mention, field in said if mention.form == "value"}))
    return texts


def _owners(texts: Sequence[_Text]) -> Iterator[list[str]]:
    """For each word of each text, the field that most of it falls to, or ""."""
    word_ids: dict[str, int] = {}
    source_ids: dict[tuple[str, str], int] = {("", ""): 0}
    words = [[word_ids.setdefault(word, len(word_ids)) for word in text.words] for text in texts]
    sources = [[0, *(source_ids.setdefault(cell, len(source_ids)) for cell in text.cells.items())] for text in texts]
    # One link for each word of a text and each of its possible sources.
    fan = np.repeat([len(own) for own in sources], [len(own) for own in words])
    token = np.repeat(np.arange(len(fan)), fan)
    source = np.array([s for own, text in zip(sources, words, strict=True) for s in own * len(text)])
    word = np.array([w for text in words for w in text])[token]
    pairs, pair = np.unique(source * len(word_ids) + word, return_inverse=True)
    prior = np.where(source == 0, fan[token] / 4, 1.0)
    chance = np.ones(len(pairs))
    for _ in range(_ROUNDS):
        share = chance[pair] * prior
        share /= np.bincount(token, share)[token]
        counts = np.bincount(pair, share)
        chance = counts / np.bincount(pairs // len(word_ids), counts)[pairs // len(word_ids)]
    owner = np.zeros(len(fan), dtype=np.int64)
    owner[token[share > _OWN_SHARE]] = source[share > _OWN_SHARE]
    fields = [field for field, _ in source_ids]
    for own in np.split(owner, np.cumsum([len(text) for text in words])[:-1]):
        yield [fields[source] for source in own.tolist()]


def _followers(texts: Sequence[_Text]) -> dict[str, str]:
    """The words that mostly lead to one other, and so belong with it, as "kid" does with "friendly"."""
    singles = Counter(word for text in texts for word in text.words)
    pairs = Counter(pair for text in texts for pair in pairwise(text.words))
    return {word: following for (word, following), count in pairs.items() if 2 * count > singles[word]}


def _runs(words: list[str], owners: list[str], value_words: set[str]) -> Iterator[tuple[Words, str]]:
    """Stretches from one of a field's words to a later one, over short gaps that belong to no other."""
    is_anchor = [
        bool(owner) and word.isalnum() and word not in FUNCTION_WORDS for word, owner in zip(words, owners, strict=True)
    ]
    first = 0
    while first < len(words):
        last = first
        if is_anchor[first]:
            for index in range(first + 1, len(words)):
                is_foreign = is_anchor[index] and owners[index] != owners[first]
                if is_foreign or index - last > _MAX_GAP + 1 or words[index] in ("", ".", ",", "and", "but", *NEGATORS):
                    break
                last = index if is_anchor[index] else last
            if last - first < _MAX_PHRASE:
                yield tuple(words[first : last + 1]), owners[first]
                if first and words[first - 1] in value_words:  # the rating "low" also goes with "priced"
                    yield tuple(words[first - 1 : last + 1]), owners[first]
        first = last + 1


def _reliable(field: str, phrases: dict[Words, int], texts: Sequence[_Text], schema: Schema) -> dict[Words, list[str]]:
    """The phrases that state values of the field, each with those values. `phrases` counts each as a whole run."""
    spec = schema.fields[field]
    quotes = {words_of(value): value for value in spec.values if spec.kind != "flag"}
    lexicon: Lexicon[Words] = Lexicon()
    for phrase in phrases.keys() - quotes.keys():
        lexicon.add(phrase, phrase)
    uses: dict[Words, Counter[str]] = defaultdict(Counter)
    beside_value: Counter[Words] = Counter()
    for text in texts:
        for first, _, (phrase,) in lexicon.find(text.words):
            if NEGATORS.isdisjoint(text.words[max(first - _NEGATION_REACH, 0) : first]):
                uses[phrase][text.cells.get(field, "")] += 1
                beside_value[phrase] += field in text.quoted
    base = Counter(text.cells.get(field, "") for text in texts)
    shared = {words_of(value) for name, other in schema.fields.items() if name != field for value in other.values}
    kept: dict[Words, list[str]] = {}
    for phrase in sorted(uses, key=lambda phrase: (len(phrase), phrase)):
        values = _values_meant(phrase, uses[phrase], base, spec.kind == "flag")
        inner = [part for part in _parts(phrase) if part in quotes]
        if inner:  # "high price" is worth having only because "high" could be a rating too
            values = values if all(part in shared for part in inner) and quotes[inner[0]] in values else []
        else:
            total, whole = uses[phrase].total(), phrases[phrase]
            is_fragment = len(phrase) == 1 and whole < _MIN_WHOLE_SHARE * total
            floor = _MIN_RATE[spec.kind] * sum(base[value] for value in values) * (15 if len(phrase) == 1 else 1)
            if is_fragment or whole < floor or 2 * beside_value[phrase] > total:
                continue
        if values and not any(kept.get(part) == values for part in _parts(phrase)):
            kept[phrase] = values
    return kept


def _values_meant(phrase: Words, uses: Counter[str], base: Counter[str], is_flag: bool) -> list[str]:
    """The values that the phrase points to; none unless it does so reliably. A number must be the value's own."""
    total = uses.total() - uses[""]  # people also state what their table left empty
    numbers = {word for word in phrase if word[0].isdecimal()}
    filled = base.total() - base[""]
    commonest = [v for v, count in uses.most_common() if v and count >= total * max(_MIN_VALUE_SHARE, base[v] / filled)]
    values = sorted(commonest[: 1 if is_flag else 2])
    hits, expected = sum(uses[value] for value in values), sum(base[value] for value in values) / base.total()
    if hits < max(_MIN_COUNT, _MIN_PRECISION * total) or len(values) >= len(base.keys() - {""}) > 1:
        return []
    if uses[""] > hits or hits * math.log(hits / uses.total() / expected) < _MIN_EVIDENCE:
        return []
    return [value for value in values if numbers <= set(words_of(value))]


def _parts(phrase: Words) -> list[Words]:
    return [phrase[i : i + n] for n in range(len(phrase) - 1, 0, -1) for i in range(len(phrase) - n + 1)]
