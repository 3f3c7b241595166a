"""Who a passage speaks of: the rows that it names, and which of them a number or a claim can be about."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from tabscribe.grounding.english import ARTICLES, CLAUSE_OPENERS, FUNCTION_WORDS, PREPOSITIONS, stem
from tabscribe.grounding.numerals import ORDINALS, is_number_word
from tabscribe.grounding.passage import Form, Passage
from tabscribe.grounding.rows import Rows

_CLAUSE_MARKS = frozenset({",", ";", ":", "—", "and"})
_BOUNDARIES = _CLAUSE_MARKS | CLAUSE_OPENERS | {"(", ")"}
_GOES_ON = frozenset({"a", "an", "no", "along", "to", "plus"})  # after a comma, these continue a list of amounts
_PLAIN_VERBS = frozenset({"had", "has", "was", "is", "were", "went", "put", "shot", "led", "came", "also"})
_HOLDING = frozenset(map(stem, ("held", "hold", "limit", "force", "kept", "keep", "restrict")))
_MAX_LEAD = 7
_MAX_REACH = 8  # names in a row; it keeps a sentence of nothing but names from being quadratic
_LOOK_AHEAD = 12


@dataclass
class Actor:
    """Words that name a row. Where several rows fit, the likeliest is first until a number settles it."""

    first: int
    last: int
    rows: list[str]  # none for a stranger
    kind: str
    form: Form
    is_subject: bool = False
    joins: bool = False  # it is listed with the actor before it, as in "A, B and C"


class Cast:
    def __init__(self, passage: Passage, rows: Rows, actors: list[Actor]) -> None:
        self._passage, self._rows = passage, rows
        self.actors = sorted(actors, key=lambda actor: actor.first)
        self._starts = [actor.first for actor in self.actors]
        self.at = {actor.first: actor for actor in self.actors}
        self.named: dict[str, int] = {}  # where each row is first named
        self._reaches: dict[tuple[int, str | None], list[Actor]] = {}
        self._recent: dict[str, int] = {}
        for index, actor in enumerate(self.actors):
            self._set_role(actor, self.actors[index - 1] if index else None)
            self._resolve(actor)

    @cached_property
    def clause_at(self) -> list[range]:
        """Each word's clause. A list of amounts or of names does not end one."""
        words, found = self._passage.words, []
        ends = {actor.last for actor in self.actors}
        for sentence in self._passage.sentences:
            starts, depth = [sentence.start], 0
            for index in sentence[1:]:
                if (word := words[index]) not in _BOUNDARIES:
                    continue
                after, depth = self._passage.word(index + 1), max(depth + (word == "(") - (word == ")"), 0)
                is_amount = word != ";" and (after in _GOES_ON or is_number_word(after or "-"))
                is_listing = is_amount or (index in ends and index + 1 in self.at)
                is_break = word in _CLAUSE_MARKS and not is_listing and after != "and"
                if not depth and (is_break or (word in CLAUSE_OPENERS and not self._is_idiom(index))):
                    starts.append(index)
            for start, stop in zip(starts, [*starts[1:], sentence.stop], strict=True):
                found += [range(start, stop)] * (stop - start)
        return found

    def _is_idiom(self, index: int) -> bool:
        """In "as well as" and "that span" no clause begins."""
        word, before, after = (self._passage.word(index + offset) for offset in (0, -1, 1))
        if word == "after":  # "after three quarters", "after the first half"
            return is_number_word(after or "-") or (after == "the" and self._passage.word(index + 2) in ORDINALS)
        if word == "that":
            return before in PREPOSITIONS
        return word == "as" and not {"well", "many", "much"}.isdisjoint((before, after))

    def _set_role(self, actor: Actor, previous: Actor | None) -> None:
        passage = self._passage
        lead = actor.first - 1 - (passage.word(actor.first - 1) in ARTICLES)
        if previous and previous.kind == actor.kind and lead >= passage.sentence_at[actor.first].start:
            between = passage.words[previous.last : min(lead + 1, previous.last + 3)]
            actor.joins = between in ([","], ["and"], [",", "and"]) and actor.form != "pronoun"
            if actor.joins and (between == ["and"] or previous.is_subject):
                actor.is_subject = previous.is_subject
                return
            actor.joins = False
        before, after = passage.word(lead), passage.word(actor.last)
        is_agent = before == "by" or (before == "with" and (after.endswith("ing") or after == "("))
        if before == "from":
            is_agent = not (previous and previous.kind == actor.kind and previous.first in passage.sentence_at[lead])
        has_relative = "who" in passage.words[actor.last : actor.last + 2]
        actor.is_subject = (is_agent and actor.form != "pronoun") or has_relative or self._opens_clause(actor, previous)

    def _opens_clause(self, actor: Actor, previous: Actor | None) -> bool:
        """Whether only such words as "the", "meanwhile" or "veteran guard" come before the actor in its clause."""
        passage, start = self._passage, self.clause_at[actor.first].start
        is_second = previous and previous.first >= start and previous.kind == actor.kind
        if is_second or passage.words[actor.first] in ("him", "them"):
            return False
        lead = passage.words[start : min(actor.first, start + _MAX_LEAD)]
        is_new = start == passage.sentence_at[start].start
        if lead and (lead[0] in CLAUSE_OPENERS or lead[0] in _CLAUSE_MARKS):
            is_new, lead = lead[0] not in ("and", ",", "including"), lead[1:]
        lead = lead[1:] if lead[:1] == ["and"] else lead
        if not lead or lead == ["the"]:
            return True
        if len(lead) >= _MAX_LEAD - 1 or not PREPOSITIONS.isdisjoint(lead) or not ARTICLES.isdisjoint(lead[1:]):
            return False
        has_verb = any(word.endswith(("ed", "ing")) for word in lead)
        after = passage.word(actor.last)
        return after.endswith("ed") or after in _PLAIN_VERBS or (is_new and not has_verb)

    def _resolve(self, actor: Actor) -> None:
        if actor.form == "pronoun":
            self._resolve_pronoun(actor)
            return
        if actor.form == "alias" and not actor.rows:  # "the former" or "the latter"
            earlier = list(self._earlier(actor.first, 0))[:_MAX_REACH]
            pairs = [(one, two) for two, one in pairwise(earlier) if two.joins]
            if pairs:
                chosen = pairs[0][self._passage.words[actor.last - 1] == "latter"]
                actor.rows, actor.kind, actor.is_subject = list(chosen.rows), chosen.kind, True
        actor.rows.sort(key=lambda row: -self._recent.get(row, -1))
        if actor.rows:
            self.named.setdefault(actor.rows[0], actor.first)
            self._recent[actor.rows[0]] = actor.first

    def _resolve_pronoun(self, actor: Actor) -> None:
        """It means the last subject. Between two opposed rows that is sure only if the sentence names just one."""
        earlier = self._before(actor.first, actor.kind, 0)
        start = self._passage.sentence_at[actor.first].start
        here = _rows_of([a for a in self._earlier(actor.first, start) if a.kind == actor.kind])
        actor.rows = self._or_any(_rows_of(earlier), actor.kind)
        if actor.rows and self._rows.other(actor.rows[0]) and actor.kind:
            if self._passage.words[actor.first] == "them":
                actor.rows.reverse()
            elif len(here) == 1 and earlier and earlier[0].is_subject:
                actor.rows = here

    def _or_any(self, found: list[str], kind: str) -> list[str]:
        """Of two opposed rows, a text that names neither may mean either."""
        pair = self._rows.of_kind.get(kind, [])
        return list(dict.fromkeys([*found, *pair])) if kind and len(pair) == 2 else found

    def _earlier(self, position: int, start: int) -> Iterator[Actor]:
        end = bisect_left(self._starts, position)
        for actor in reversed(self.actors[max(end - 4 * _MAX_REACH, 0) : end]):
            if actor.first >= start:
                yield actor

    def _before(self, position: int, kind: str | None, start: int) -> list[Actor]:
        """The last subject since `start`, then those listed with it, then the objects named after it."""
        subjects: list[Actor] = []
        objects: list[Actor] = []
        for actor in self._earlier(position, start):
            if objects and not subjects and actor.first < self._passage.sentence_at[objects[0].first].start:
                break
            if (kind is None or actor.kind == kind) if actor.rows else actor.is_subject:
                (subjects if actor.is_subject else objects).append(actor)
                if actor.is_subject and not actor.joins:
                    break
        return subjects + objects

    def _after(self, position: int, end: int) -> list[Actor]:
        index = bisect_left(self._starts, position)
        return [actor for actor in self.actors[index : index + _MAX_REACH] if actor.first < end and actor.rows]

    def reach(self, position: int, kind: str | None = None) -> list[Actor]:
        """The actors, of one kind or of any, that the word at `position` can be about. The likeliest is first."""
        if (position, kind) not in self._reaches:
            self._reaches[position, kind] = self._reach(position, kind)
        return self._reaches[position, kind]

    def _reach(self, position: int, kind: str | None) -> list[Actor]:
        sentence = self._passage.sentence_at[position]
        clause_end = min(self.clause_at[position].stop, position + _LOOK_AHEAD)
        sources = [a for a in self._after(position, clause_end)[:2] if self._is_source(a) and kind in (None, a.kind)]
        found = self._before(position, kind, sentence.start)
        if found:
            direct = [actor for actor in found if not actor.is_subject and self._is_direct(actor, position)]
            if direct and self._is_held(direct[0], position):
                found = [actor for actor in found if actor.kind != direct[0].kind]
            return _distinct([*direct[:1], *found, *sources])
        following = [a for a in self._after(position, sentence.stop) if kind in (None, a.kind)]
        subjects = [actor for actor in following if actor.is_subject][:1]
        has_other_subject = any(actor.is_subject for actor in self._earlier(position, sentence.start))
        return _distinct([*sources, *subjects, *([] if has_other_subject else self._before(position, kind, 0))])

    def _is_source(self, actor: Actor) -> bool:
        """As in "20 points from Smith"."""
        lead = actor.first - 1 - (self._passage.word(actor.first - 1) in ARTICLES)
        return self._passage.word(lead) in ("from", "by", "for") and actor.form != "pronoun"

    def _is_direct(self, actor: Actor, position: int) -> bool:
        """As in "held Smith to 5" and "Smith's 5": an object that is nearer to a number than the subject is."""
        between = self._passage.words[actor.last : min(position, actor.last + 4)]
        before = self._passage.word(actor.first - 1)
        is_owner = between[:1] in (["'s"], ["'"], ["("], []) and len(between) < 4 and actor.form != "pronoun"
        return (
            is_owner
            or self._is_held(actor, position)
            or (actor.form != "pronoun" and before not in FUNCTION_WORDS and not before.endswith("ed"))
        )

    def _is_held(self, actor: Actor, position: int) -> bool:
        """After "held them to" or "forced them into", the clause's numbers are the object's alone."""
        words = self._passage.words
        has_verb = not _HOLDING.isdisjoint(map(stem, words[max(actor.first - 2, 0) : actor.first]))
        return has_verb and words[actor.last] in ("to", "into") and position in self.clause_at[actor.first]

    def end_of_turn(self, actor: Actor) -> int:
        """Where the sentence ends, or turns to another subject."""
        end = self._passage.sentence_at[actor.first].stop
        later = (a for a in self._after(actor.last, end) if a.is_subject and a.form != "pronoun" and not a.joins)
        return next((other.first for other in later), end)

    def listed_with(self, actor: Actor) -> list[str]:
        """An actor's rows, and those of the actors listed after it."""
        later = self._after(actor.last, self._passage.sentence_at[actor.first].stop)
        return _rows_of([actor, *takewhile(lambda other: other.joins, later)])

    def last_named(self, position: int) -> dict[str, str]:
        """The row of each kind that the text has named last."""
        earlier = reversed(list(self._earlier(position, 0)))
        return {actor.kind: actor.rows[0] for actor in earlier if actor.rows and actor.form != "pronoun"}

    def rows(self, position: int, kind: str) -> list[str]:
        """The rows of one kind that the word at `position` can be about."""
        actors = self.reach(position, kind)
        found = _rows_of(actors)
        start = self._passage.sentence_at[position].start
        if any(start <= actor.first < position and actor.rows for actor in actors):
            return found
        groups = [self._rows.group.get(row, "") for row in _rows_of(self.reach(position))]
        return self._or_any([*(row for row in groups if row and self._rows.kind[row] == kind), *found], kind)

    def previous(self, actor: Actor) -> str | None:
        """The last other row of an actor's kind that the text has named."""
        for earlier in self._earlier(actor.first, 0):
            if earlier.kind == actor.kind and earlier.rows and earlier.rows[0] not in actor.rows:
                return earlier.rows[0]
        return None

    def settle(self, position: int, row: str) -> None:
        """A number has shown which row an ambiguous name or a pronoun means."""
        for actor in self._earlier(position, self._passage.sentence_at[position].start):
            if row in actor.rows:
                actor.rows = [row]
                return


def _rows_of(actors: list[Actor]) -> list[str]:
    return list(dict.fromkeys(row for actor in actors for row in actor.rows))[:_MAX_REACH]


def _distinct(actors: list[Actor]) -> list[Actor]:
    return list({actor.first: actor for actor in actors}.values())
