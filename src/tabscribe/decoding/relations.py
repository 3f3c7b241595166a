"""Whether a text's sentences tie their values together as the table does.

The checker finds each value in its cell, and so passes "was born in Oslo" for a place of death. Here a sentence
states a cell only if it also speaks of the cell's row, and has a word for its field. Every value and every such word
must belong to a cell that it states.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import pairwise, takewhile
from typing import NamedTuple

from tabscribe.grounding.cells import header_words
from tabscribe.grounding.english import PERSONAL_PRONOUNS
from tabscribe.grounding.guard_words import CLAUSE_BREAKS, is_small
from tabscribe.grounding.passage import words_of
from tabscribe.models.pretrained_phrases import Menu, Run
from tabscribe.table import Record

STOPS = (".", "!", "?")
_CLASSIFYING = frozenset(
    {"category", "class", "job", "kind", "occupation", "position", "profession", "rank", "role", "species", "type"}
)  # fields whose value says what the row is: "was a pilot" needs no "occupation"
_IS = r"\b(?:is|are|was|were)"


class Sentence(NamedTuple):
    runs: Sequence[Run]
    stated: Set[Record]
    is_sound: bool
    leans: bool  # on an earlier sentence for its subject


def split_sentences(runs: Sequence[Run]) -> list[Sequence[Run]]:
    """The last may lack its stop."""
    ends = [place for place, run in enumerate(runs, 1) if run.text in STOPS and not run.phrase.cell]
    return [runs[start:end] for start, end in pairwise([0, *ends, len(runs)]) if start < end]


def judge(runs: Sequence[Run], menu: Menu) -> Iterator[Sentence]:
    facts = [cell for cell in menu.cells if cell.value != cell.entity]
    rows = {cell.entity for cell in facts}
    topic, heard = "", set[str]()
    said: set[Record] = set()
    for sentence in split_sentences(runs):
        words = Counter(run.phrase.word.key for run in sentence if not run.phrase.cell)
        mentions = Counter((cell.value, run.start) for run in sentence if (cell := run.phrase.cell))
        values = [value for value, _ in mentions]
        subjects = {"", topic, *values, *(heard if not words.keys().isdisjoint(PERSONAL_PRONOUNS) else ())}
        stated = {c for c in facts if c.value in values and c.entity in subjects and _is_put(c, sentence, menu)}
        used = {part for cell in stated for part in (cell.entity, cell.value)}
        is_sound = (
            bool(stated - said)
            and heard.union(used).issuperset(values)
            and max(mentions.values()) == 1
            and not _has_spare_cue(words, stated, menu)
        )
        yield Sentence(sentence, stated, is_sound, any(cell.entity not in values for cell in stated))
        if topic not in used or topic in values:
            topic = next((value for value in values if value in rows), topic)
        heard.update(values)
        said |= stated


def sound_part(runs: Sequence[Run], menu: Menu) -> tuple[list[Run], list[Record]]:
    """A text's sound sentences, less those that lean on one that goes, and the required cells that they leave out."""
    kept: list[Run] = []
    said: set[Record] = set()
    has_gap = False
    for sentence in judge(runs, menu):
        if sentence.is_sound and not (sentence.leans and has_gap):
            kept += sentence.runs
            said |= sentence.stated
        has_gap = not sentence.is_sound or (sentence.leans and has_gap)
    unsaid = menu.required - said
    return kept, [cell for cell in menu.cells if cell in unsaid and cell.value != cell.entity]


def _is_put(cell: Record, sentence: Sequence[Run], menu: Menu) -> bool:
    """Whether words tie the value to its field, and the right way round: not "Peru is the capital of Lima"."""
    keys = ["" if run.phrase.cell else run.phrase.word.key for run in sentence]
    place = next(at for at, run in enumerate(sentence) if run.phrase.cell and run.phrase.cell.value == cell.value)
    before, after, header = " ".join(keys[:place]), " ".join(keys[place + 1 :]), header_words(cell.field)
    named = rf"(?:an?|the) {re.escape(' '.join(header))} (?:of|for|in)(?: the)?$"
    if re.search(f"{_IS} {named}", before) or (re.match(named, before) and re.match(f"{_IS}(?: the)?  ", after)):
        return False
    clause = takewhile(bool, reversed(keys[:place]))
    link = next((key for key in clause if key in CLAUSE_BREAKS or not is_small(key)), "")
    if cell.field not in menu.leads_to.get(link, [cell.field]):  # it follows another field's word
        return False
    if cell.field not in menu.needs_cue or not menu.needs_cue[cell.field].isdisjoint(keys):
        return True
    if re.search(f"{_IS} an?$", before):
        return not _CLASSIFYING.isdisjoint(header)
    return not menu.needs_cue[cell.field].isdisjoint(words_of(cell.value))  # "has a V12 engine"


def _has_spare_cue(words: Mapping[str, int], stated: Set[Record], menu: Menu) -> bool:
    """As in "its leader is the leader of"."""
    cues = words.keys() & menu.leads_to.keys()
    return any(words[cue] > sum(cell.field in menu.leads_to[cue] for cell in stated) for cue in cues)
