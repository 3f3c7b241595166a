"""Taking out of an example text the words that the guard does not allow.

One such word often stands where cutting its clause would lose the whole sentence: "X is a gifted painter". So words
go first, where the phrase stays whole without them, and `trim` then cuts the clauses that still have a fault.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set

from tabscribe.grounding.align import Mention
from tabscribe.grounding.cells import header_words
from tabscribe.grounding.english import PREPOSITIONS
from tabscribe.grounding.guard_words import BEING, DETERMINERS, Aligned, Sentence, Word, ends_phrase, is_small
from tabscribe.grounding.trim import trim

_CONNECTORS = frozenset({"and", "or", ",", "/", "&", "-"})
_PLACING = frozenset({"from", "in", "near", "on", "by", "located", "situated", "based", "made", "born"})
_RELATIVES = frozenset({"who", "that", "which"})

IsBad = Callable[[Word], bool]


class Cutter:
    def __init__(self, texts: Sequence[Aligned]) -> None:
        """From `texts` it learns which words and fields can end a phrase: "is an actor", but not "is an Irish"."""
        self._endings: Counter[str] = Counter()
        for sentence in (sentence for text in texts for sentence in text.sentences):
            for index, word in enumerate(sentence):
                self._endings[_kind(word)] += 1 if ends_phrase(sentence, index) else -1

    def cut(self, text: Aligned, allowed: Set[str], can_say: Callable[[Word], bool]) -> str:
        """What is left of a text that may use the `allowed` words, and the supported mentions that it `can_say`."""

        def is_bad(word: Word) -> bool:
            return not (word.cell and can_say(word)) if word.mention else word.key not in allowed

        headers = {word for name in text.table.fields for word in header_words(name)}
        sentences = (_mend_name(_mend_brackets(words, is_bad), is_bad) for words in text.sentences)
        words = (word for sentence in sentences for word in self._mend_phrases(sentence, is_bad, headers))
        return trim(*_join(words, is_bad))

    def _mend_phrases(self, sentence: Sentence, is_bad: IsBad, headers: Set[str]) -> Sentence:
        kept: Sentence = []
        index = 0
        while index < len(sentence):
            opening = _phrase_opening(kept) if is_bad(sentence[index]) else None
            end = index + 1 if opening is None else _end_of_run(sentence, index, is_bad)
            is_predicate = opening is not None and _opens_predicate(kept, opening)
            head = end + (is_predicate and end < len(sentence) and sentence[end].key in _CONNECTORS)
            if opening is not None and _are_attributes(sentence[index:end], sentence[head : head + 1], headers):
                index = head  # "a (gifted) painter"
            elif opening and is_predicate and (shorter := self._end_predicate(kept, opening, sentence[end:])):
                kept, index = shorter[0], end + shorter[1]
            else:
                kept += sentence[index:end]
                index = end
        return kept

    def _end_predicate(self, kept: Sentence, article: int, rest: Sentence) -> tuple[Sentence, int] | None:
        """Mend "X is a (nice place) ...". Returns the words to keep, and how many of `rest` to pass over."""
        following = rest[0].key if rest else "."
        while kept[-1].key in _CONNECTORS:
            kept = kept[:-1]
        to_stop = len(rest) - (bool(rest) and rest[-1].key == ".")
        if article + 1 < len(kept) and self._endings[_kind(kept[-1])] > 0:
            return kept, 0 if following in _RELATIVES | _PLACING else to_stop  # "is a pub (chain) in Leeds"
        if following in _PLACING:
            return kept[:article], 0  # "is (a nice place) in Leeds"
        if following in _RELATIVES:
            return kept[: article - 1], 1  # "(is a nice place that) serves tea"
        return (kept[: article - 1], to_stop) if article > 1 and kept[article - 2].key == ")" else None  # "Ann (1950)."


def _kind(word: Word) -> str:
    return f"field:{word.cell.field}" if word.cell else word.key


def _mend_name(sentence: Sentence, is_bad: IsBad) -> Sentence:
    """Drop titles, middle names and nicknames that no cell has from the name that opens "Dr Ann “Nan” Lee (..."."""
    end = next((at for at, word in enumerate(sentence) if is_small(word.key) and word.key != "."), 0)
    if not end or sentence[end].key not in BEING | {"("} or not any(map(is_bad, sentence[:end])):
        return sentence
    name = [word for word in sentence[:end] if word.cell and not is_bad(word)]
    return name + sentence[end:] if name else sentence


def _mend_brackets(sentence: Sentence, is_bad: IsBad) -> Sentence:
    """Keep the cells of "(Latin: Ann; born 3 May 1950 in Oslo)", each with the words that lead up to it."""
    kept: Sentence = []
    opened = None
    for word in sentence:
        if word.key == ")" and opened is not None:
            inside = _cells_with_links(kept[opened + 1 :], is_bad)
            kept[opened:] = [kept[opened], *inside, word] if inside else []
            opened = None
        else:
            opened = len(kept) if word.key == "(" else opened
            kept.append(word)
    return kept


def _cells_with_links(words: Sentence, is_bad: IsBad) -> Sentence:
    if words and not any(map(is_bad, words)) and words[0].key not in (",", ";"):
        return words
    kept: Sentence = []
    links: Sentence = []
    is_broken = False  # a bad word has come since the last cell, and what leads on from it cannot stay
    for word in words:
        if word.key == ";" and not kept:
            links, is_broken = [], False
        elif is_bad(word):
            links, is_broken = [link for link in links if not is_small(link.key)], True
        elif not word.cell:
            links += [] if is_broken else [word]
        elif kept and is_broken:
            break
        else:
            kept += [*(link for link in links if kept or link.key.isalpha()), word]
            links, is_broken = [], False
    return kept


def _phrase_opening(before: Sentence) -> int | None:
    """Where the determiner or preposition stands whose noun phrase goes on after these words."""
    for index in range(len(before) - 1, -1, -1):
        key = before[index].key
        if key in ("a", "an") or (index == len(before) - 1 and key in DETERMINERS | PREPOSITIONS):
            return index
        if (is_small(key) and key not in _CONNECTORS) or key.endswith("ed"):
            return None
    return None


def _opens_predicate(words: Sentence, index: int) -> bool:
    return index > 0 and words[index - 1].key in BEING and words[index].key in ("a", "an")


def _end_of_run(sentence: Sentence, start: int, is_bad: IsBad) -> int:
    """The end of "stage, film and radio"."""
    end = start + 1
    for index in range(end, len(sentence)):
        if is_bad(sentence[index]):
            end = index + 1
        elif sentence[index].key not in _CONNECTORS:
            break
    return end


def _are_attributes(run: Sentence, following: Sentence, headers: Set[str]) -> bool:
    """Whether the noun phrase goes on after a run of words, and can do without them. "A (fair) price" cannot."""
    if not following or any(word.key.endswith("ing") and "-" not in word.key for word in run):
        return False
    if following[0].mention:
        return not following[0].text[0].isdecimal()
    key = following[0].key
    may_be_verb = key.endswith(("ed", "ing")) or (key.endswith("s") and run[-1].mention is not None)
    return not (is_small(key) or may_be_verb or key in headers or key in _PLACING | {"known", "best"})


def _join(words: Iterable[Word], is_bad: IsBad) -> tuple[str, list[Mention]]:
    """The words as a text, with a mention for each cell and for each fault."""
    text, mentions, is_joined = "", [], True
    for word in words:
        text += "" if is_joined or word.joins_left else " "
        start, end = len(text), len(text) + len(word.text)
        if is_bad(word):
            mentions.append(Mention(start, end, None, "unsupported", "value"))
        elif word.mention:
            mentions.append(word.mention._replace(start=start, end=end))
        text, is_joined = text + word.text, word.joins_right
    return text, mentions
