"""One report between its plan and its text: the sentences on offer for each statement, and which of them stand."""

import dataclasses
import math
import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tabscribe.decoding.plan import Wishes
from tabscribe.decoding.prose import Draft, compose, item_pieces
from tabscribe.decoding.report import Prompt
from tabscribe.grounding.schema import Schema
from tabscribe.models.grounded_codec import JOINER, Item, Pointer
from tabscribe.models.report import Habits, Statement
from tabscribe.models.report_layout import Layout
from tabscribe.result import Result
from tabscribe.table import Record, Table

_TRIES = 3  # cues for one statement before it is given up
_CUE_REUSE = 4.0  # what a cue loses of its log-probability each time that a report uses it
_ECHO = 0.03  # what a sentence loses of its score for each run of words that the report already has

Check = Callable[[Draft, Table], Result]
Candidate = tuple[float, list[Item]]


@dataclass
class Sentence:
    statement: Statement
    paragraph: int
    cells: list[Record]  # of the prompt's entries
    prompt: Prompt
    cues: list[int] = field(default_factory=list)  # yet to be tried, best first
    candidates: list[list[Item]] = field(default_factory=list)  # not yet found false; the first is in the text

    @property
    def is_waiting(self) -> bool:
        return bool(self.cues) and not self.candidates


class ReportDraft:
    def __init__(self, layout: Layout, wishes: Wishes, habits: Habits, schema: Schema, seed: int) -> None:
        self.layout, self.wishes, self.seed = layout, wishes, seed
        self._habits, self._schema = habits, schema
        self.sentences: list[Sentence] = []
        self.result = Result("", table=layout.table)

    def deal_cues(self, variety: float) -> None:
        """Give each sentence its cues, the first of them one that no earlier sentence has if that can be."""
        chance = random.Random(self.seed)
        used: Counter[int] = Counter()
        for sentence in self.sentences:
            noise = 0.0 if sentence.statement.place == "opening" and variety < 1 else variety
            scores = {
                symbol: score - _CUE_REUSE * used[symbol] - noise * math.log(chance.expovariate(1))
                for symbol, score in sentence.prompt.cues
            }
            sentence.cues = sorted(scores, key=scores.__getitem__, reverse=True)[:_TRIES]
            used.update(sentence.cues[:1])

    def offer(self, sentence: Sentence, candidates: Sequence[Candidate]) -> None:
        """Keep the whole ones, and put first the best one that does not echo the other sentences."""
        others = [other.candidates[0] for other in self.sentences if other.candidates]
        heard = {run for items in others for run in _runs(items)}
        ranked = sorted(candidates, key=lambda one: _ECHO * len(heard & _runs(one[1])) - one[0])
        sentence.candidates = [items for _, items in ranked if self._is_whole(items, sentence.statement)]

    def _is_whole(self, items: Sequence[Item], statement: Statement) -> bool:
        """Whether it closes its brackets and names the rows that it is about."""
        words = [item.strip(JOINER) for item in items if isinstance(item, str)]
        if words.count("(") != words.count(")"):
            return False
        named = {item.cell.entity for item in items if isinstance(item, Pointer) and item.cell not in statement.cells}
        return all(row in named for role, row in statement.cast.items() if role in ("self", "peer") and row)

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
                del sentence.candidates[0]
                while sentence.candidates and self._faults(check(self._compose([sentence])[0], self.layout.table)):
                    del sentence.candidates[0]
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
        pieces = []
        for item in items:
            cell = item.cell if isinstance(item, Pointer) else None
            spec = self._schema.fields.get(cell.field) if cell else None
            new = item_pieces(item, spec.kind if spec else "name", self._habits.english)
            if cell and cell.value == cell.entity:
                if cell.entity in named and (surname := self._surname(cell.entity)):
                    new = [new[0]._replace(text=surname)]
                named.add(cell.entity)
            pieces += new
        return compose(pieces, self._habits.english)

    def _surname(self, row: str) -> str | None:
        kind = self._habits.kinds.get(self.layout.kind_of(row))
        return self.layout.surname(row) if kind and kind.uses_surnames else None


def _runs(items: Sequence[Item]) -> set[tuple[str, ...]]:
    """Each three items in a row that are mostly words."""
    words = [item if isinstance(item, str) else "" for item in items]
    return {run for run in zip(words, words[1:], words[2:], strict=False) if run.count("") < 2}
