"""One report between its plan and its text: the sentences on offer for each statement, and which of them stand."""

import dataclasses
import itertools
import math
import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tabscribe.decoding.plan import Wishes
from tabscribe.decoding.prose import Draft, Piece, compose, item_pieces
from tabscribe.decoding.report import Prompt, Request
from tabscribe.grounding.schema import Schema
from tabscribe.models.grounded_codec import JOINER, Item, Pointer
from tabscribe.models.report import Habits, ReportConfig, Statement
from tabscribe.models.report_codec import Brief
from tabscribe.models.report_layout import Layout, Role
from tabscribe.result import Result
from tabscribe.table import Record, Table

_TRIES = 3  # cues for one statement before it is given up
_CUE_REUSE = 4.0  # what a cue loses of its log-probability each time that a report uses it
_ECHO = 0.03  # what a sentence loses of its score for each run of words that the report already has
_BELITTLING = frozenset({"just", "only", "merely"})

Check = Callable[[Draft, Table], Result]
Candidate = tuple[float, list[Item]]


@dataclass
class Sentence:
    statement: Statement
    paragraph: int
    brief: Brief
    cells: list[Record]  # of its entries
    prompt: Prompt
    tried: list[int] = field(default_factory=list)  # cues
    candidates: list[list[Item]] = field(default_factory=list)  # not yet found false; the first is in the text
    reserve: list[Candidate] = field(default_factory=list)  # clumsier ones, for when no cue gives any other

    @property
    def is_waiting(self) -> bool:
        return not self.candidates and len(self.tried) < min(_TRIES, len(self.prompt.cues))

    def reject(self) -> None:
        del self.candidates[0]
        self.fall_back()

    def fall_back(self) -> None:
        if not (self.candidates or self.is_waiting):
            self.candidates = [items for _, items in sorted(self.reserve, key=lambda one: -one[0])]
            self.reserve = []


class ReportDraft:
    def __init__(
        self, layout: Layout, wishes: Wishes, habits: Habits, schema: Schema, config: ReportConfig, seed: int
    ) -> None:
        self.layout, self.wishes, self._chance = layout, wishes, random.Random(seed)
        self._habits, self._schema, self._config = habits, schema, config
        self.sentences: list[Sentence] = []
        self.result = Result("", table=layout.table)

    def request(self, sentence: Sentence) -> Request:
        """With the likeliest cue that it has not tried and that no other sentence has, give or take some chance."""
        used = Counter(other.tried[-1] for other in self.sentences if other.tried)
        noise = 0.0 if sentence.statement.place == "opening" else self._config.variety
        scores = {
            symbol: score - _CUE_REUSE * used[symbol] - noise * math.log(self._chance.expovariate(1))
            for symbol, score in sentence.prompt.cues
            if symbol not in sentence.tried
        }
        sentence.tried.append(max(scores, key=scores.__getitem__))
        is_last_chance = self._is_needed(sentence.statement) and not sentence.is_waiting
        floor = -math.inf if is_last_chance else math.log(self._config.least_word_chance)
        return Request(sentence.prompt, sentence.tried[-1], floor)

    def _is_needed(self, statement: Statement) -> bool:
        """Whether a clumsy sentence is better than none. A longer one can be planned again with fewer cells."""
        is_required = any(cell in self.wishes.required for cell in statement.cells)
        return statement.place == "opening" or (is_required and len(statement.cells) < 3)

    def offer(self, sentence: Sentence, candidates: Sequence[Candidate]) -> None:
        """Take the sound ones, and put first the best one that does not echo the other sentences."""
        heard = {run for other in self.sentences if other.candidates for run in _runs(other.candidates[0])}
        statement = sentence.statement
        for score, found in sorted(candidates, key=lambda one: _ECHO * len(heard & _runs(one[1])) - one[0]):
            items, unnamed = self._without_false_modesty(found, sentence), _unnamed(found, statement)
            if unnamed & {"self", "peer"} or not _is_closed(items):
                continue
            is_fluent = score >= -self._config.doubt
            if is_fluent and not (statement.place == "group" and "group" in unnamed):
                sentence.candidates.append(items)
            elif is_fluent or self._is_needed(statement):
                sentence.reserve.append((score, items))
        sentence.fall_back()

    def _without_false_modesty(self, items: Sequence[Item], sentence: Sentence) -> list[Item]:
        """Keep "just" only before a low number, and not if a rate that is worked out from it is high."""
        sizes = {cell: entry.size or 0 for cell, entry in zip(sentence.cells, sentence.brief, strict=False)}

        def is_low(cell: Record) -> bool:
            rates = (
                c for c in sizes if c.entity == cell.entity and cell.field in self._habits.derived.get(c.field, ())
            )
            return cell.value != "0" and all(sizes[own] < 2 for own in (cell, *rates))

        pairs = itertools.zip_longest(items, items[1:])
        return [i for i, after in pairs if i not in _BELITTLING or not isinstance(after, Pointer) or is_low(after.cell)]

    def settle(self, check: Check) -> bool:
        """Pass over false sentences until the whole text is true. False if some statement first needs a new search."""
        while not any(sentence.is_waiting for sentence in self.sentences):
            standing = [sentence for sentence in self.sentences if sentence.candidates]
            draft, starts = self._compose(standing)
            self.result = check(draft, self.layout.table)
            faulty = {bisect_right(starts, position) - 1 for position in self._faults(self.result)}
            if not faulty:
                return True
            for sentence in (standing[index] for index in faulty):
                sentence.reject()
                while sentence.candidates and self._faults(check(self._compose([sentence])[0], self.layout.table)):
                    sentence.reject()
        return False

    def gives_up_statements(self) -> bool:
        """Close to later plans the statements that no true sentence was found for, and tell if there are any."""
        lost = [sentence.statement.cells for sentence in self.sentences if not sentence.candidates]
        self.wishes.unsayable.update(lost)
        return bool(lost)

    def _faults(self, result: Result) -> list[int]:
        unwanted = (span.start for span in result.spans if (span.entity, span.field) in self.wishes.excluded)
        return [*(finding.start for finding in result.findings if finding.start is not None), *unwanted]

    def _compose(self, sentences: Sequence[Sentence]) -> tuple[Draft, list[int]]:
        """The text, and where each sentence starts."""
        text, spans, starts = "", [], []
        named: set[str] = set()
        for index, sentence in enumerate(sentences):
            if index:
                text += " " if sentence.paragraph == sentences[index - 1].paragraph else "\n\n"
            draft = self._sentence(sentence.candidates[0], named)
            starts.append(shift := len(text))
            spans += [dataclasses.replace(s, start=s.start + shift, end=s.end + shift) for s in draft.spans]
            text += draft.text
        return Draft(text, tuple(spans)), starts

    def _sentence(self, items: Sequence[Item], named: set[str]) -> Draft:
        """`named` gathers the rows whose full name has been given, and which go by their surname from then on."""
        pieces: list[Piece] = []
        for item in items:
            cell = item.cell if isinstance(item, Pointer) else None
            spec = self._schema.fields.get(cell.field) if cell else None
            new = item_pieces(item, spec.kind if spec else "name", self._habits.english)
            if cell and cell.value == cell.entity:
                if cell.entity in named and (surname := self._surname(cell.entity)):
                    new = [new[0]._replace(text=surname)]
                named.add(cell.entity)
            if item == f"{JOINER}'" and pieces and pieces[-1].is_copy and not pieces[-1].text.endswith("s"):
                new = [new[0]._replace(text="'s")]  # the network does not see how a name ends
            pieces += new
        return compose(pieces, self._habits.english)

    def _surname(self, row: str) -> str | None:
        kind = self._habits.kinds.get(self.layout.kind_of(row))
        return self.layout.surname(row) if kind and kind.uses_surnames else None


def _unnamed(items: Sequence[Item], statement: Statement) -> set[Role]:
    named = {item.cell.entity for item in items if isinstance(item, Pointer) and item.cell not in statement.cells}
    return {role for role, row in statement.cast.items() if row and row not in named}


def _is_closed(items: Sequence[Item]) -> bool:
    """Whether it closes its brackets and ends in a mark."""
    words = [item.strip(JOINER) if isinstance(item, str) else "cell" for item in items]
    return bool(words) and words.count("(") == words.count(")") and not words[-1].isalnum()


def _runs(items: Sequence[Item]) -> set[tuple[str, ...]]:
    """Each three items in a row that are mostly words."""
    words = [item if isinstance(item, str) else "" for item in items]
    return {run for run in zip(words, words[1:], words[2:], strict=False) if run.count("") < 2}
