"""What a report model is, beside its two networks: its settings, and the habits of the texts that it learned from."""

import dataclasses
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

from tabscribe.models.report_layout import Cast, Layout, Role
from tabscribe.settings import require_positive
from tabscribe.table import Record

# Where a sentence stands: it opens the report, is the first on a group's rows and names the group, turns to another
# row, or goes back to a row that has had a sentence.
Place = Literal["opening", "group", "new", "again"]
Part = tuple[Role, str]  # a field of one of a sentence's rows


@dataclass(frozen=True, kw_only=True)
class ReportConfig:
    length: int | None = None  # about how many words a report has; None follows the example texts
    least_chance: float = 0.1  # a cell that fewer texts would state is not said merely to reach that length
    convention: float = 0.15  # how much a usual grouping of cells counts beside their chances of being stated
    wordiness: float = 0.035  # what each word counts that the texts spend on a grouping beyond the usual
    doubt: float = 0.25  # a sentence whose words average a lower log-probability than minus this is written again
    least_word_chance: float = 0.03  # and so is one that needs a word less likely than this
    variety: float = 0.3  # 0 always takes the likeliest verb that the report has not used; 1 draws as the texts do

    def __post_init__(self) -> None:
        require_positive(self, "length", "least_chance", "doubt", "least_word_chance")


class Statement(NamedTuple):
    """What one sentence says, before it has words."""

    cast: Cast
    cells: tuple[Record, ...]
    place: Place = "new"

    @property
    def subject(self) -> str:
        return self.cast["self"]

    @property
    def parts(self) -> tuple[Part, ...]:
        roles = {row: role for role, row in self.cast.items()}
        return tuple(sorted((roles[cell.entity], cell.field) for cell in self.cells))


class Frame(NamedTuple):
    """Cells that the example texts put in one sentence, and how often they do in each place."""

    parts: tuple[Part, ...]
    opening: int
    new: int
    again: int
    words: float  # in such a sentence, on average


class Guard(NamedTuple):
    """When a word may be written."""

    needs: Sequence[str]  # traits that the statement must have
    avoids: Sequence[str]  # traits that it must not have
    ranges: Mapping[str, Sequence[float | None]]  # a role's field -> the least and the most that its value may be


@dataclass(frozen=True, kw_only=True)
class KindHabits:
    """How the texts speak of one kind of row."""

    frames: Sequence[Frame] = ()
    measure: str = ""  # the field by which such rows do well or badly
    more_is_better: bool = True
    context: Sequence[str] = ()  # fields that bear on the words even where they are not stated, such as the result
    uses_surnames: bool = False
    guards: Mapping[str, Guard] = dataclasses.field(default_factory=dict)  # for each word that may be written

    def merit(self, layout: Layout, row: str) -> float:
        """Higher for a row that did better."""
        number = layout.number(row, self.measure)
        return -math.inf if number is None else float(number if self.more_is_better else -number)


@dataclass(frozen=True, kw_only=True)
class Habits:
    english: bool
    length: int  # of a usual text, in words
    words_per_cell: float
    fields: Sequence[str]  # those that texts state
    levels: Mapping[str, Sequence[float]]  # a field -> the bounds between its ranges of values
    sizes: Mapping[str, Sequence[float]]  # a field -> the bounds between fifths of the rows that texts speak of
    derived: Mapping[str, Sequence[str]]  # a field -> those of its row that it is worked out from
    categories: Mapping[str, Sequence[str]]  # a field with few values -> those values
    copied: Sequence[str]  # the fields whose values texts give as they stand
    worded: Sequence[str]  # the values that they put in other words
    kinds: Mapping[str, KindHabits]

    def to_json(self) -> bytes:
        return json.dumps(dataclasses.asdict(self), ensure_ascii=False, separators=(",", ":")).encode()

    @classmethod
    def from_json(cls, content: bytes) -> Self:
        data = json.loads(content)
        for name, kind in data["kinds"].items():
            kind["frames"] = [Frame(tuple(map(tuple, parts)), *counts) for parts, *counts in kind["frames"]]
            kind["guards"] = {word: Guard(*guard) for word, guard in kind["guards"].items()}
            data["kinds"][name] = KindHabits(**kind)
        return cls(**data)
