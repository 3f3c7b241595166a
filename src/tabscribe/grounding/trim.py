"""Cutting an example text back to what its table supports, so that a model never learns to invent.

Dropping every sentence with a fault loses most of a report, so a sentence loses the least that leaves it whole: a
bracket, a modifier, an opening phrase, an aside or its tail. There is no parser. Cuts are made only where punctuation
or a function word marks a joint, and what could be a fragment is dropped.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tabscribe.grounding.english import ARTICLES, CLAUSE_OPENERS, FUNCTION_WORDS, PREPOSITIONS
from tabscribe.grounding.passage import Mention, words_of
from tabscribe.table import Record
from tabscribe.text import Token, sentences, tokenize

SUBJECT_PRONOUNS = frozenset({"he", "she", "it", "they"})
_POSSESSIVES = frozenset({"his", "her", "its", "their"})
_PAUSES = frozenset(",;:—–")
_STOPS = frozenset(".!?。！？")
_JOINTS = _PAUSES | CLAUSE_OPENERS - {"that"}
_NEW_STATEMENT = frozenset({";", "but", "while", "as", "and", "although", "though"})
_AUXILIARIES = frozenset({"is", "are", "was", "were", "has", "have", "had"})
_SHORT_PHRASE = 3  # words


class Sentence(NamedTuple):
    """What is left of a sentence. The offsets of its mentions count from its own start."""

    text: str
    mentions: list[Mention]
    number: int = 0  # its place in the whole text, from 0


class _Word(NamedTuple):
    """A token, or all the tokens of a mention."""

    gap: str  # the space before it
    typed: str
    mention: Mention | None = None

    @property
    def plain(self) -> str:
        return self.typed.lower()

    @property
    def is_fault(self) -> bool:
        return self.mention is not None and self.mention.verdict != "supported"

    @property
    def cell(self) -> Record | None:
        return self.mention.record if self.mention and not self.is_fault else None

    @property
    def is_fact(self) -> bool:
        return self.mention is not None and self.cell is not None and not is_naming(self.mention)


def is_naming(mention: Mention) -> bool:
    """Whether it only says which row is meant."""
    cell = mention.record
    if cell is None or not cell.entity or mention.form == "pronoun":
        return mention.form == "pronoun"
    is_text = cell.value == cell.entity or not cell.value.isdecimal()
    return is_text and mention.form != "claim" and set(words_of(cell.value)) <= set(words_of(cell.entity))


def trim(text: str, mentions: Sequence[Mention]) -> str:
    """The text without its contradicted and unsupported mentions, and without sentences that state no cell.

    A pronoun that has lost the sentence that it leaned on becomes a name. The result may be empty.
    """
    kept: list[str] = []
    subject = last_kept_subject = ""
    follows_cut = False
    for words in _sentences(text, mentions):
        subject = _subject(words) or subject
        if rest := _cut(words):
            if follows_cut and subject != last_kept_subject:
                rest = _with_name(rest, subject)
            kept.append(words[0].gap * bool(kept) + _join(rest, words).text)
            last_kept_subject = subject
        follows_cut = not rest
    return "".join(kept)


def supported_sentences(text: str, mentions: Sequence[Mention]) -> list[Sentence]:
    """What `trim` keeps, sentence by sentence, with the pronouns as they were."""
    cuts = ((number, _cut(words), words) for number, words in enumerate(_sentences(text, mentions)))
    return [_join(rest, words)._replace(number=number) for number, rest, words in cuts if rest]


def _sentences(text: str, mentions: Sequence[Mention]) -> Iterator[list[_Word]]:
    starting = {mention.start: mention for mention in mentions}
    tokens: list[Token] = []
    words, end = [], 0
    for token in tokenize(text):
        if token.start >= end:
            mention = starting.get(token.start)
            stop = max(mention.end, token.end) if mention else token.end
            tokens.append(Token(text[token.start : stop], token.start, stop))
            words.append(_Word(text[end : token.start], tokens[-1].text, mention))
            end = stop
        elif token.end > end:  # the mention ended inside this token
            words[-1], end = words[-1]._replace(typed=words[-1].typed + text[end : token.end]), token.end
    return (words[sentence.start : sentence.stop] for sentence in sentences(tokens))


def _join(words: Sequence[_Word], original: Sequence[_Word]) -> Sentence:
    text, mentions = "", []
    for word in words:
        text += word.gap * bool(text)
        if word.mention:
            mentions.append(word.mention._replace(start=len(text), end=len(text) + len(word.typed)))
        text += word.typed
    needs_capital = original[0].typed[0].isupper() and words[0] is not original[0] and words[0].typed.islower()
    return Sentence(text[0].upper() + text[1:] if needs_capital else text, mentions)


def _subject(words: Sequence[_Word]) -> str:
    """The name that a sentence opens with, or that its opening pronoun is known to stand for."""
    cell = next((word.cell for word in words[:2] if word.cell), None)
    return (cell.entity or cell.value) if cell else ""


def _with_name(words: list[_Word], name: str) -> list[_Word]:
    if not name or words[0].plain not in SUBJECT_PRONOUNS | _POSSESSIVES:
        return words
    return [_Word("", name + "'s" * (words[0].plain in _POSSESSIVES)), *words[1:]]


def _cut(words: list[_Word]) -> list[_Word]:
    """The sentence without its faults, or nothing."""
    stop = words[-1:] if words[-1].typed in _STOPS else []
    body = words[: len(words) - len(stop)]
    if any(word.is_fault for word in body):
        body = _without_aside(_without_opening(_without_modifiers(_without_brackets(body))))
    kept = _head(body) or next(filter(None, map(_head, _later_statements(body))), [])
    return kept + stop if kept else []


def _without_brackets(words: list[_Word]) -> list[_Word]:
    kept: list[_Word] = []
    opened = None
    for word in words:
        kept.append(word)
        if word.typed == "(":
            opened = len(kept) - 1
        elif word.typed == ")" and opened is not None:
            if any(inner.is_fault for inner in kept[opened:]):
                del kept[opened:]
            opened = None
    return kept


def _without_modifiers(words: list[_Word]) -> list[_Word]:
    """Make "a record 25 goals" into "25 goals", and "led by veteran Ann Lee" into "led by Ann Lee"."""
    kept: list[_Word] = []
    for word in words:
        first = end = len(kept) - (word.is_fact and bool(kept) and kept[-1].plain == "of")
        while word.cell and first and (kept[first - 1].is_fault or (first < end and kept[first - 1].typed == "-")):
            first -= 1
        before = kept[first - 1].plain if first else ""
        if first < end and word.cell and word.typed[0].isdecimal() and before in ("a", "an"):
            del kept[first - 1 :]
        elif first < end and word.cell and word.typed == word.cell.entity and before in ("", "by", "from"):
            del kept[first:]
        kept.append(word)
    return kept


def _without_opening(words: list[_Word]) -> list[_Word]:
    """Drop a faulty "After a week off," before the statement itself."""
    start = _statement_start(words)
    return words[start:] if start and any(word.is_fault for word in words[:start]) else words


def _statement_start(words: Sequence[_Word]) -> int | None:
    """Where the main clause begins: after an opening phrase, if there is one. None if it cannot be told."""
    first = words[0].plain if words else ""
    if not (first in PREPOSITIONS or first in CLAUSE_OPENERS or (first.endswith("ing") and not words[0].cell)):
        return 0
    commas = (index + 1 for index, word in enumerate(words) if word.typed == ",")
    return next((index for index in commas if _opens_with_subject(words[index : index + 2])), None)


def _opens_with_subject(words: Sequence[_Word]) -> bool:
    if words and words[0].plain in SUBJECT_PRONOUNS:
        return True
    first = next((word for word in words[:2] if word.plain not in ARTICLES), None)
    return bool(first and first.cell and first.typed[0].isupper())


def _aside(words: Sequence[_Word]) -> range | None:
    """In "Ann Lee, who ..., won", from the first comma to the second, or to the end if there is none."""
    commas = [index for index, word in enumerate(words) if word.typed == ","]
    if not commas or not all(word.cell or word.plain in ARTICLES for word in words[: commas[0]]):
        return None
    return range(commas[0], commas[1] + 1 if len(commas) > 1 else len(words))


def _without_aside(words: list[_Word]) -> list[_Word]:
    aside = _aside(words)
    if aside and aside.stop < len(words) and any(words[index].is_fault for index in aside):
        verb = words[aside.stop]
        if not verb.mention and (verb.plain.endswith("ed") or verb.plain in _AUXILIARIES):
            return words[: aside.start] + words[aside.stop :]
    return words


def _later_statements(words: list[_Word]) -> Iterator[list[_Word]]:
    """Each clause that could stand alone, with all that follows it."""
    for index, word in enumerate(words[1:], 1):
        is_joint = word.typed == ";" or (word.plain in _NEW_STATEMENT and words[index - 1].typed == ",")
        if is_joint and _opens_with_subject(words[index + 1 : index + 3]):
            yield words[index + 1 :]


def _head(words: list[_Word]) -> list[_Word]:
    """Up to the joint before the first fault, less the closing clauses that state nothing."""
    fault = next((index for index, word in enumerate(words) if word.is_fault), None)
    end = len(words) if fault is None else _joint_before(words, fault)
    last_fact = max((index for index in range(end) if words[index].is_fact), default=None)
    if last_fact is None:
        return []
    end = next((index for index in range(last_fact + 1, end) if _ends_statement(words[:end], index, fault)), end)
    while end < len(words) and end > last_fact + 1 and words[end - 1].plain in _JOINTS | {"and"}:
        end -= 1
    if end == len(words):
        return words
    if _is_whole(words[:end]):
        return _close_list(words[:end])
    return words if fault is None else []


def _joint_before(words: Sequence[_Word], fault: int) -> int:
    for index in range(fault, 0, -1):
        word = words[index]
        follows_cell = words[index - 1].cell or (index > 1 and words[index - 2].is_fact)
        if word.gap and follows_cell and words[index - 1].plain not in FUNCTION_WORDS:
            is_short_phrase = word.plain in PREPOSITIONS - {"of", "than"} and fault - index <= _SHORT_PHRASE
            if is_short_phrase or word.plain == "and":
                return index
        if word.plain in _JOINTS and not word.cell:
            return index
    return 0


def _ends_statement(words: Sequence[_Word], index: int, fault: int | None) -> bool:
    """Whether what follows the last fact from here on only comments, or is the stump of a clause that was cut."""
    if fault is not None:
        return words[index].plain in _JOINTS or (
            words[index].plain == "and" and _opens_with_subject(words[index + 1 :])
        )
    return words[index].plain in _JOINTS and not any(word.cell for word in words[index : index + _SHORT_PHRASE])


def _is_whole(words: Sequence[_Word]) -> bool:
    start = _statement_start(words)
    if start is None or sum(word.typed == "(" for word in words) != sum(word.typed == ")" for word in words):
        return False
    aside = _aside(words[start:])
    if aside and (start + aside.stop == len(words) or words[start + aside.start + 1].plain in ("who", "which")):
        return False
    worded = (word for word in words[start:] if not word.mention or word.mention.form in ("claim", "wording"))
    has_verb = any(word.typed[0].isalpha() and word.plain not in ARTICLES for word in worded)
    if any(word.typed in ("'", "’") for word in words[start + 1 : start + 3]):  # "Ann's 3 goals" is only a subject
        has_verb = any(word.plain.endswith("ed") or word.plain in _AUXILIARIES for word in words[start:])
    return has_verb and (words[-1].plain not in FUNCTION_WORDS or words[-1].is_fact)


def _close_list(words: list[_Word]) -> list[_Word]:
    """A list that lost its last item gets its "and" back: "9 goals, 3 saves" becomes "9 goals and 3 saves"."""
    for index in range(len(words) - 2, max(len(words) - 2 - _SHORT_PHRASE, 0), -1):
        if words[index].plain == "and":
            break
        is_item = words[index].typed == "," and words[index + 1].is_fact and not words[-1].mention
        if is_item and any(word.plain in FUNCTION_WORDS for word in words):
            return [*words[:index], _Word(" ", "and"), *words[index + 1 :]]
    return words
