"""Learning from the example texts how each field is put: whole or in part, in which style, how often."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import mean
from typing import NamedTuple

from tabscribe.grounding.guard_words import Aligned, Sentence, Word
from tabscribe.grounding.schema import Schema
from tabscribe.models.pretrained_phrases import CHUNK, ITEM, FieldUsage, Grain, Usage, contained, cuts
from tabscribe.models.pretrained_styles import AS_TYPED, LAST_WORD, LIST_STYLES, SPOKEN_DATE, STYLES
from tabscribe.table import Record
from tabscribe.text import to_prose
from tabscribe.values import MONTHS, parse_flag

_RARE = 5  # a field with fewer cells or mentions is judged by the rare fields together
_PRIOR_CELLS = 3
_STYLE_RATE, _PART_RATE, _CLAUSE_RATE, _REPEAT_RATE = 0.15, 0.25, 0.75, 0.08
_COMMON_RATE, _SPARSE_RATE = 0.02, 0.7
_USUAL_RATE, _USUAL_MENTIONS = 0.25, 30
_FLAG_RATE = 0.35
_MAX_WORDINGS = 12
_MONTH = re.compile(rf"\b(?:{'|'.join(MONTHS).lower()})\b")
_DATE_FILLERS = re.compile(r"^the |(?<=\d)(?:st|nd|rd|th)\b(?: of)?|,")


class _Said(NamedTuple):
    text: str
    value: str
    opens_sentence: bool


def without_common_words(schema: Schema, texts: Sequence[Aligned], given: Schema | None) -> Schema:
    """Stop knowing as values the plain words that texts often use of rows without that field, as with "politician".

    The checker would refuse every such use. The guard can tell which of them a row gives a reason for.
    """
    unsupported = Counter(
        said
        for text in texts
        for mention in text.mentions
        if mention.verdict == "unsupported" and (said := text.text[mention.start : mention.end]).islower()
    )
    common = {word for word, count in unsupported.items() if count >= max(_RARE, _COMMON_RATE * len(texts))}
    fields = dict(schema.fields)
    for name in fields.keys() - (given.fields.keys() if given else set()):
        n_filled = sum(name in text.table.fields for text in texts) if common.intersection(fields[name].values) else 0
        if 0 < n_filled < _SPARSE_RATE * len(texts):
            fields[name] = replace(fields[name], values=tuple(v for v in fields[name].values if v not in common))
    return replace(schema, fields=fields)


def with_steady_rates(schema: Schema, texts: Sequence[Aligned], given: Schema | None) -> tuple[Schema, float]:
    """Draw each field's mention rate towards that of the rare fields, since one text in one proves little.

    Also returns that rate, which is the best guess for a field that no example has.
    """
    filled = Counter(cell.field for text in texts for cell in text.table)
    said = Counter(cell.field for text in texts for cell in text.said)
    stated, echoes = _stated_flags(texts), _echoes(texts)
    rare = [name for name, count in filled.items() if count < 2 * _RARE]
    prior = sum(said[name] for name in rare) / (sum(filled[name] for name in rare) + 10 * _PRIOR_CELLS)
    fields = dict(schema.fields)
    for name in fields.keys() & filled.keys():
        weight = _PRIOR_CELLS if prior else 0
        rate = (min(said[name], filled[name]) + weight * prior) / (filled[name] + weight)
        is_asked_for = bool(given and name in given.fields and given.fields[name].required)
        is_partly_said = fields[name].kind == "flag" and len(stated[name]) < len(fields[name].values)
        is_usual = rate > 0.5 and not is_partly_said and name not in echoes
        fields[name] = replace(fields[name], mention_rate=round(rate, 3), required=is_asked_for or is_usual)
    return replace(schema, fields=fields), round(prior, 3)


def _stated_flags(texts: Sequence[Aligned]) -> dict[str, list[str]]:
    """Texts often speak of a yes and pass over a no. The bar is low because the aligner misses some wordings."""
    filled = Counter(cell[1:3] for text in texts for cell in text.table if parse_flag(cell.value) is not None)
    said = Counter(cell[1:3] for text in texts for cell in text.said)
    stated: defaultdict[str, list[str]] = defaultdict(list)
    for (name, value), count in sorted(filled.items()):
        stated[name] += [value] if said[name, value] > _FLAG_RATE * count else []
    return stated


def _echoes(texts: Sequence[Aligned]) -> set[str]:
    """The fields that mostly repeat part of another cell, as a first name does. Texts say them by saying that one."""
    votes: Counter[str] = Counter()
    for text in texts:
        inner = {cell for cells in contained(text.table.records).values() for cell in cells}
        for cell in text.table:
            votes[cell.field] += 1 if cell in inner else -9
    return {name for name, lead in votes.items() if lead >= 2 * _RARE}


def learn_usage(
    texts: Sequence[Aligned], schema: Schema, new_field_rate: float, english: bool, is_tokenised: bool
) -> Usage:
    closed = {name for name, spec in schema.fields.items() if spec.kind in ("flag", "category")}
    copies: defaultdict[str, list[_Said]] = defaultdict(list)
    wordings: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    repeats: defaultdict[str, list[int]] = defaultdict(list)
    for text in texts:
        said = [(word, word.cell, at == 0) for words in text.sentences for at, word in enumerate(words) if word.cell]
        named: set[Record] = set()
        for word, cell, is_first in said:
            if is_wording(word):
                wordings[cell.field][cell.value].update(_as_wording(word.text, is_first) * (cell.field in closed))
            elif cell not in named:  # a later mention is often shorter, and no sign of how the field is put
                named.add(cell)
                value = to_prose(cell.value) if is_tokenised else cell.value
                copies[cell.field].append(_Said(word.text, value, is_first))
        for (cell, _), count in Counter((cell, word.text.lower()) for word, cell, _ in said).items():
            repeats[cell.field].append(count)
    stated = _stated_flags(texts)
    rare = [name for name, counts in repeats.items() if len(counts) < _RARE]
    new_field = replace(_field_usage([said for name in rare for said in copies[name]], [1], english), lower_case=())
    fields = {
        name: replace(
            new_field if name in rare else _field_usage(copies[name], counts, english),
            is_usual=len(counts) >= _USUAL_MENTIONS
            and name in schema.fields
            and schema.fields[name].mention_rate >= _USUAL_RATE,
            stated=stated.get(name, []),
            wordings={
                value: [w for w, _ in own.most_common(_MAX_WORDINGS)] for value, own in wordings[name].items() if own
            },
        )
        for name, counts in sorted(repeats.items())
    }
    return Usage(
        fields=fields,
        new_field=new_field,
        new_field_rate=new_field_rate,
        spellings=_spellings([sentence for text in texts for sentence in text.sentences]),
        openers=_openers([sentence[0] for text in texts for sentence in text.sentences]),
        english=english,
        is_tokenised=is_tokenised,
    )


def is_wording(word: Word) -> bool:
    return word.mention is not None and word.mention.form in ("wording", "claim")


def _as_wording(text: str, opens_sentence: bool) -> list[str]:
    """A number is only ever copied from its cell, so a phrase that has one is no wording."""
    text = re.sub(r"^n['’]t\b", "not", text[0].lower() + text[1:] if opens_sentence else text)
    return [] if any(map(str.isdecimal, text)) else [text]


def _field_usage(copies: Sequence[_Said], repeats: Sequence[int], english: bool) -> FieldUsage:
    styles, unexplained = _styles(copies)
    return FieldUsage(
        grain=_grain(unexplained, sum(len(said.value.split()) > 1 for said in copies)),
        styles=styles or ([SPOKEN_DATE] if english else [AS_TYPED]),
        lower_case=_lower_case(copies),
        most=max(times for times in (1, 2, 3) if mean(count >= times for count in repeats) >= _REPEAT_RATE),
    )


def _lower_case(copies: Sequence[_Said]) -> list[str]:
    votes: Counter[str] = Counter()
    for said in (said for said in copies if not said.opens_sentence):
        for item in ITEM.findall(said.value):
            votes[item] += (item.lower() in said.text) - (item in said.text)
    return sorted(item for item, lead in votes.items() if lead >= 2)


def _styles(copies: Sequence[_Said]) -> tuple[list[str], list[_Said]]:
    """The few styles that explain most mentions, best first, and the mentions that none explains."""
    fits: dict[str, set[int]] = {}
    n_possible: dict[str, int] = {}
    for name, style in STYLES.items():
        forms = {at: form for at, said in enumerate(copies) if (form := style(said.value))}
        fits[name] = {at for at, form in forms.items() if _squeezed(form) == _squeezed(copies[at].text)}
        n_possible[name] = len(forms)
    fits = {name: own for name, own in fits.items() if name == AS_TYPED or len(own - fits[AS_TYPED]) >= 2}
    chosen: list[str] = []
    left = set(range(len(copies)))
    while fits:
        best = max(fits, key=lambda name: len(fits[name] & left) / (n_possible[name] + 1))
        if len(fits[best] & left) < (max(2, _STYLE_RATE * n_possible[best]) if chosen else 1):
            break
        chosen.append(best)
        left -= fits[best]
        rivals = {AS_TYPED, *LIST_STYLES} if best == AS_TYPED or best in LIST_STYLES else {best}
        fits = {name: fitting for name, fitting in fits.items() if name not in rivals}
    return sorted(chosen, key=lambda name: name == LAST_WORD), [copies[at] for at in sorted(left)]


def _squeezed(text: str) -> str:
    """ "the 3rd of May, 2024" is in the style of "3 May 2024"."""
    text = text.casefold()
    return "".join((_DATE_FILLERS.sub("", text) if _MONTH.search(text) else text).split())


def _grain(unexplained: Sequence[_Said], n_divisible: int) -> Grain:
    at_joints = []
    for said in unexplained:
        part, whole = ([chunk.lower() for chunk in CHUNK.findall(text)] for text in (said.text, said.value))
        first = next((at for at in range(len(whole)) if whole[at : at + len(part)] == part), None)
        if first is not None and len(part) < len(whole):
            firsts, lasts = cuts(whole, "clauses")
            at_joints.append(first in firsts and first + len(part) in lasts)
    if len(at_joints) < max(2, _PART_RATE * n_divisible):
        return "whole"
    return "clauses" if mean(at_joints) >= _CLAUSE_RATE else "words"


def _openers(firsts: Sequence[Word]) -> list[str]:
    return sorted({word.key for word in firsts if word.key and word.text[0].isupper()})


def _spellings(sentences: Sequence[Sentence]) -> Mapping[str, Word]:
    """The commonest capitals and spacing of each word, where they are not those of its key."""
    forms: defaultdict[str, Counter[Word]] = defaultdict(Counter)
    for sentence in sentences:
        for word in sentence[1:]:
            forms[word.key][word] += 1
    commonest = ((key, own.most_common(1)[0][0]) for key, own in sorted(forms.items()) if key)
    return {key: word for key, word in commonest if word != Word(key)}
