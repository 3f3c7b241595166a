"""From example reports to lessons: single sentences that say only what their cells hold, each with its statement.

A sentence is cut three times: at what the checker faults, at rows that a statement cannot reach, and at words that
are rare or that mostly stand in what was cut. The last needs no knowledge of the domain: "injury" or "next" keeps
company with no cell, so it never enters the vocabulary.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from tabscribe.decoding.prose import item_pieces
from tabscribe.grounding.align import Aligner, Mention
from tabscribe.grounding.english import FUNCTION_WORDS
from tabscribe.grounding.schema import Schema
from tabscribe.grounding.trim import Sentence, is_naming, supported_sentences
from tabscribe.models.grounded_codec import JOINER, Form, Item, Pointer, can_spell, to_items
from tabscribe.models.report import Place, Statement
from tabscribe.models.report_codec import CUE
from tabscribe.models.report_layout import Cast, Layout, as_number
from tabscribe.table import Example, Record
from tabscribe.text import Token, prose_texts, tokenize

MAX_ITEMS = 80  # in one sentence
_GENDERED = frozenset({"he", "she", "his", "her", "him", "hers", "himself", "herself"})  # no cell says which
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")
_LOOKS_ELSEWHERE = frozenset(  # function words that speak of other times than the table's
    {"again", "another", "still", "yet", "now", "once", "since", "until", "last", "next", "will", "would", "been"}
)
_SECOND_SUBJECT = re.compile(r",? (?:as|while|and|where) s?he(?= (?:also )?\w+(?:ed|ad|ent|ot|it|ut|ade|as)\b)")
_IDLE_PRONOUN = re.compile(r"(?<= but) s?he(?= )| of h(?:is|er) own(?=[,.]| with)|(?<= of) h(?:is|er)(?= \d)")
_OTHER_SUBJECT = re.compile(r"'s |s' | by |^ ?The ")
_LEAST_SURVIVAL = 0.5  # of a word, beside that of the average word


class Reading(NamedTuple):
    """One example text, aligned with its table."""

    layout: Layout
    text: str
    mentions: list[Mention]

    @property
    def stated(self) -> dict[Record, float]:
        """Each cell that the text states, with how far into it that first is."""
        return {cell: mention.start / len(self.text) for mention, cell in reversed(list(_facts(self.mentions)))}


class Lesson(NamedTuple):
    layout: Layout
    statement: Statement
    items: list[Item]
    n_words: int
    claimed: tuple[Record, ...]  # the cells that its claims in words rest on

    @property
    def kind(self) -> str:
        return self.layout.kind_of(self.statement.subject)

    @property
    def words(self) -> list[str]:
        return [item for item in self.items if isinstance(item, str)]

    @property
    def cue(self) -> str:
        words = (word.strip(JOINER) for word in self.words)
        return CUE + next((word for word in words if word.isalpha() and word not in FUNCTION_WORDS), "")


def read_reports(examples: Iterable[Example], schema: Schema) -> Iterator[Reading]:
    aligner = Aligner(schema)
    for example in examples:
        layout = Layout(schema.prepare(example.table), schema)
        for prose in map(_with_fewer_pronouns, prose_texts(example)):
            yield Reading(layout, prose, [_own(mention, layout) for mention in aligner.align(prose, layout.table)])


def _with_fewer_pronouns(text: str) -> str:
    """A clause with "he" or "she" is lost, so "Lee shone, as she scored 3" becomes "Lee shone and scored 3"."""

    def join(match: re.Match[str]) -> str:
        before = text[max(0, match.start() - 200) : match.start()].rpartition(". ")[2]
        return match[0] if _OTHER_SUBJECT.search(before) else " and"

    return _IDLE_PRONOUN.sub("", _SECOND_SUBJECT.sub(join, text))


def _own(mention: Mention, layout: Layout) -> Mention:
    """The checker accepts figures that it works out on the spot, such as sums and roundings. A pointer needs a cell."""
    cell = mention.record
    is_cell = cell and cell.entity in layout.cells and (cell.field in layout.cells[cell.entity] or is_naming(mention))
    is_rounded = cell and mention.form == "wording" and as_number(cell.value) is not None
    return mention if is_cell and not is_rounded else mention._replace(record=None, verdict="unsupported")


def safe_words(readings: Sequence[Reading], min_count: int) -> set[str]:
    """The words, in lower case, that are common in what the tables support and not far commoner in the rest."""
    everywhere: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    for reading in readings:
        everywhere.update(token.text.lower() for token in _free_tokens(reading.text, reading.mentions))
        for sentence in supported_sentences(reading.text, reading.mentions):
            kept.update(token.text.lower() for token in _free_tokens(sentence.text, sentence.mentions))
    bar = _LEAST_SURVIVAL * kept.total() / max(1, everywhere.total())
    common = {word for word, count in kept.items() if count >= min_count} - _GENDERED
    is_grammar = (FUNCTION_WORDS - _LOOKS_ELSEWHERE).__contains__
    return {word for word in common if kept[word] >= bar * everywhere[word] or is_grammar(word) or not word.isalpha()}


def pairs_rows(readings: Sequence[Reading]) -> bool:
    """Whether many sentences state cells of two like rows. If few do, one row a sentence is clearer."""
    casts = [
        _cast(sentence, reading.layout)
        for reading in readings[:: 1 + len(readings) // 200]
        for sentence in supported_sentences(reading.text, reading.mentions)
    ]
    return sum("peer" in cast for cast in casts) > len(casts) / 4


def lessons_of(reading: Reading, words: Collection[str], with_peers: bool) -> Iterator[Lesson]:
    layout = reading.layout
    told: set[str] = set()
    for number, sentence in _sentences(reading, words, with_peers):
        if not (cast := _cast(sentence, layout)):
            continue
        items = _items(sentence, layout)
        pointed = [item.cell for item in items if isinstance(item, Pointer)]
        names = {cell for row in cast.values() for cell in layout.names(row)}
        named = {cell.entity for cell in pointed if cell in names}
        cells = tuple(cell for cell in pointed if cell not in names)
        is_clear = all(cast[role] in named for role in ("self", "peer") if cast.get(role))
        if cells and is_clear and all(cell.entity in cast.values() for cell in pointed) and len(items) < MAX_ITEMS:
            claimed = tuple(m.record for m in sentence.mentions if m.record and m.form == "claim")
            statement = Statement(cast, cells, _place(cast, number, named, told))
            yield Lesson(layout, statement, items, len(sentence.text.split()), claimed)
        told.update(cell.entity for cell in cells)


def _sentences(reading: Reading, words: Collection[str], with_peers: bool) -> Iterator[tuple[int, Sentence]]:
    """With their places in the text. Unless peers share sentences, each half of one on two peers stands alone."""
    for whole in supported_sentences(reading.text, reading.mentions):
        cast = _cast(whole, reading.layout)
        is_split = "peer" in cast and not with_peers
        for own in [reading.layout.cast(cast["self"]), reading.layout.cast(cast["peer"])] if is_split else [cast]:
            if sentence := _within_reach(whole, own, reading.layout, words):
                yield whole.number, sentence


def _place(cast: Cast, number: int, named: set[str], told: set[str]) -> Place:
    if not number:
        return "opening"
    return "again" if cast["self"] in told else "group" if cast.get("group") in named else "new"


def _facts(mentions: Iterable[Mention]) -> Iterator[tuple[Mention, Record]]:
    """The mentions that say a cell's value, and not a row's name or a claim about it."""
    for mention in mentions:
        if mention.record and mention.verdict == "supported" and mention.form != "claim" and not is_naming(mention):
            yield mention, mention.record


def _free_tokens(text: str, mentions: Iterable[Mention]) -> Iterator[Token]:
    """The tokens that would be written word by word: all but those of copied values and of faults."""
    is_taken = bytearray(len(text))
    for mention in mentions:
        if not _is_worded(mention, text):
            is_taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
    return (token for token in tokenize(text) if not is_taken[token.start])


def _is_worded(mention: Mention, text: str) -> bool:
    """Whether it says its cell in words that are neither the value nor the value spelled out: "a pair of", "3rd"."""
    said, cell = text[mention.start : mention.end].lower(), mention.record
    if mention.form == "number_word" and cell:
        return not can_spell(cell.value) or said != item_pieces(Pointer(cell, Form.SPELLED))[0].text
    is_phrase = mention.form == "alias" and text[mention.start : mention.end].split()[-1].islower()  # "the hosts"
    return mention.form in ("claim", "wording", "pronoun") or is_phrase or _ORDINAL.fullmatch(said) is not None


def _cast(sentence: Sentence, layout: Layout) -> Cast:
    """The subject is the first row whose cells are stated, a member before any group."""
    rows = list(dict.fromkeys(cell.entity for _, cell in _facts(sentence.mentions)))
    if not rows:
        return {}
    subject = min(rows, key=lambda row: (row not in layout.group, not row))
    return layout.cast(subject, next((row for row in rows if layout.are_peers(subject, row)), None))


def _within_reach(sentence: Sentence, cast: Cast, layout: Layout, words: Collection[str]) -> Sentence | None:
    """Cut at the rows outside its cast, at cells said twice, and at words that are not to be learned."""
    stated = {cell.entity for _, cell in _facts(sentence.mentions)}
    rows = {row for role, row in cast.items() if role != "opponent" or row in stated}
    pointers = dict(_pointers(sentence, layout))
    marked: list[Mention] = []
    for mention in sentence.mentions:
        cell, said = pointers.pop(mention, None), sentence.text[mention.start : mention.end]
        if cell and (is_naming(mention) or not _is_worded(mention, sentence.text)):
            can_write = True
        else:
            can_write = _is_worded(mention, sentence.text) and all(t.text.lower() in words for t in tokenize(said))
        is_near = mention.record and mention.record.entity in rows
        marked.append(mention if can_write and is_near else mention._replace(verdict="unsupported"))
    is_covered = {position for mention in marked for position in range(mention.start, mention.end)}
    strange = (t for t in tokenize(sentence.text) if t.start not in is_covered and t.text.lower() not in words)
    marked += [Mention(token.start, token.end, None, "unsupported", "value") for token in strange]
    if all(mention.verdict == "supported" for mention in marked):
        return sentence
    return next(iter(supported_sentences(sentence.text, marked)), None)


def _pointers(sentence: Sentence, layout: Layout) -> Iterator[tuple[Mention, Record]]:
    """The mentions that become pointers, with their cells. Each cell gets one; claims stay words."""
    seen: set[Record] = set()
    for mention in sentence.mentions:
        cell = _name_cell(mention, sentence.text, layout) if is_naming(mention) else mention.record
        if cell and cell not in seen and mention.form != "claim":
            seen.add(cell)
            yield mention, cell


def _name_cell(mention: Mention, text: str, layout: Layout) -> Record | None:
    """A surname, a nickname or a "he" stands for the full name, where a row has no other."""
    names, said = layout.names(mention.record.entity if mention.record else ""), text[mention.start : mention.end]
    if exact := next((name for name in names if name.value.lower() == said.lower()), None):
        return exact
    if _is_worded(mention, text):
        return names[0] if len(names) == 1 and said.lower() in ("he", "she", "it") else None
    if len(names) == 1 or " " in said:
        return names[0]
    return names[-1] if text[: mention.start].lower().endswith("the ") else None


def _items(sentence: Sentence, layout: Layout) -> list[Item]:
    pointing = []
    for mention, cell in _pointers(sentence, layout):
        is_silent = _is_worded(mention, sentence.text) and not is_naming(mention)
        pointing.append(mention._replace(record=cell, form="wording" if is_silent else mention.form))
        if is_naming(mention):
            pointing[-1] = pointing[-1]._replace(form="value")
    return to_items(sentence.text, pointing)
