"""Planning a report: which cells to state, which of them share a sentence, and in what order.

The selection head gives each cell its chance of being stated. A sentence is a frame, a grouping of cells that the
example texts use, laid over a row. The planner takes the sentence that gains most until the report is long enough,
and a cell that has been said is closed to all others.
"""

import heapq
import itertools
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from tabscribe.models.report import Frame, Habits, Part, Place, ReportConfig, Statement
from tabscribe.models.report_layout import Cast, Layout, Role
from tabscribe.table import Record

Floats = NDArray[np.float32]

_ROLES: tuple[Role, ...] = get_args(Role)
_CLOSED = -1e4  # the worth of a cell that is empty, excluded or already said
_REQUIRED = 10.0
_AGAIN = 0.3  # what it costs to go back to a row, so that its cells come in one sentence and not in scraps
_NEGLIGIBLE = 0.04  # a cell's chance
_MAX_TIED = 3  # best rows that must all be covered
_PARAGRAPH = 5  # sentences


class Ratings(NamedTuple):
    """The selection head's verdict on a table, in the order of its layout's rows and the habits' fields."""

    chances: Floats  # (rows, fields)
    positions: Floats  # (rows, fields), within what is said of the row's group
    starts: Floats  # (rows,), where that begins


@dataclass(frozen=True, kw_only=True)
class Wishes:
    length: int | None = None
    required: Collection[Record] = ()
    excluded: Collection[tuple[str, str]] = ()  # rows and fields
    unsayable: set[tuple[Record, ...]] = field(default_factory=set)  # statements for which no true words were found

    def rule_out(self, cells: Sequence[Record]) -> bool:
        """Whether a statement is one that failed, or keeps most of a long one and so most likely its trouble."""
        shares = ((len(set(lost).intersection(cells)), len(lost)) for lost in self.unsayable)
        return any(shared == size == len(cells) or 2 * shared > size > 2 for shared, size in shares)


def _without_half_comparisons(frames: Sequence[Frame]) -> list[Frame]:
    """Where texts mostly give a figure for both rivals, a sentence with just one is a comparison that was cut short."""
    counts = {frame.parts: frame.opening + frame.new + frame.again for frame in frames}

    def mirrored(parts: Sequence[Part]) -> tuple[Part, ...]:
        theirs: list[Part] = [("rival", name) for role, name in parts if role == "self"]
        return tuple(sorted({*parts, *theirs}))

    return [frame for frame in frames if counts.get(mirrored(frame.parts), 0) <= counts[frame.parts]]


class _Frames:
    """One kind of row's frames, as arrays."""

    def __init__(self, frames: Sequence[Frame], habits: Habits, config: ReportConfig) -> None:
        self.frames = frames = _without_half_comparisons(frames)
        parts: list[Part] = sorted({part for frame in frames for part in frame.parts})
        self.roles = np.array([_ROLES.index(role) for role, _ in parts])
        self.fields = np.array([habits.fields.index(name) for _, name in parts])
        self.holds = np.array([[part in frame.parts for part in parts] for frame in frames], dtype=np.float32)
        self.sizes = self.holds.sum(axis=1)
        self.has_rival = np.array([any(role == "rival" for role, _ in frame.parts) for frame in frames])
        opening, new, again, words = np.array([frame[1:] for frame in frames], dtype=np.float32).T
        n_openings = sum(frame.opening for kind in habits.kinds.values() for frame in kind.frames)
        stray, most = 0.05 * (new + again) + 0.01, max(new.max(), again.max(), 1)  # a frame may leave its usual place
        wordy = config.wordiness * (words - habits.words_per_cell * self.sizes)
        self.bonus: dict[Place, Floats] = {
            "opening": np.where(opening > n_openings / 100, config.convention * np.log1p(opening), _CLOSED),
            "new": config.convention * np.log((new + stray) / most) + wordy,
            "again": config.convention * np.log((again + stray) / most) + wordy,
        }


class Planner:
    def __init__(self, habits: Habits, config: ReportConfig) -> None:
        self.habits, self.config = habits, config
        self.columns = {name: index for index, name in enumerate(habits.fields)}
        self.frames = {name: _Frames(kind.frames, habits, config) for name, kind in habits.kinds.items() if kind.frames}

    def essentials(self, layout: Layout) -> list[Record]:
        """What every report states: the measure of each kind's best rows, and of both rows where there are two."""
        found = []
        for rows in filter(None, layout.of_kind.values()):
            kind = self.habits.kinds.get(layout.kind_of(rows[0]))
            if kind is None or not kind.frames:
                continue
            cells = (layout.cells[row].get(kind.measure) for row in rows)
            found += [cell for cell in cells if cell and (len(rows) < 3 or self.is_best(cell, layout))][:_MAX_TIED]
        return found

    def is_best(self, cell: Record, layout: Layout) -> bool:
        standing = layout.standing(cell, "table")
        more_is_better = self.habits.kinds[layout.kind_of(cell.entity)].more_is_better
        return standing is not None and not (standing.above if more_is_better else standing.below)

    def likeliest(self, cells: Sequence[Record], layout: Layout, ratings: Ratings) -> Record | None:
        chances = dict(zip(layout.cells, ratings.chances, strict=True))
        known = (cell for cell in cells if cell.field in self.columns)
        return max(known, key=lambda cell: float(chances[cell.entity][self.columns[cell.field]]), default=None)

    def plan(self, layout: Layout, ratings: Ratings, wishes: Wishes) -> list[list[Statement]]:
        """The statements of a report, in paragraphs."""
        draft = _Draft(self, layout, ratings, wishes)
        draft.fill()
        return _paragraphs(draft.in_order())


class _Choice(NamedTuple):
    loss: float  # the negative gain, so that a heap gives the best first
    row: int
    frame: int


class _Draft:
    """One report while its statements are chosen."""

    def __init__(self, planner: Planner, layout: Layout, ratings: Ratings, wishes: Wishes) -> None:
        self.planner, self.layout, self.ratings, self.wishes = planner, layout, ratings, wishes
        self.rows = list(layout.cells)
        self.index = {row: number for number, row in enumerate(self.rows)}
        self.length = wishes.length or planner.config.length or planner.habits.length
        self.statements: list[Statement] = []
        self.told: Counter[str] = Counter()  # sentences on each row
        self.worth, bar = self._worth()
        self.least_worth = (0 if wishes.length else planner.config.least_chance) - bar
        self.casts = self._casts()

    def _worth(self) -> tuple[Floats, float]:
        """Each cell's chance less a bar, set so that as many cells pass it as the report has room for."""
        columns = self.planner.columns
        is_open = np.array([[name in row for name in columns] for row in self.layout.cells.values()], dtype=bool)
        is_open[self._places(self.wishes.excluded)] = False
        chances = np.sort(self.ratings.chances[is_open])[::-1]
        room = int(self.length / self.planner.habits.words_per_cell)
        bar = float(chances[room]) if room < len(chances) else 0.0
        worth = self.ratings.chances - bar
        worth[self.ratings.chances < _NEGLIGIBLE] -= 1  # such as a zero: a usual grouping is no reason to say it
        worth[self._places(self.wishes.required)] = _REQUIRED
        worth[~is_open] = _CLOSED
        return np.pad(worth, ((0, 1), (0, 0)), constant_values=_CLOSED), bar  # the last row is for empty roles

    def _places(self, cells: Collection[Record | tuple[str, str]]) -> tuple[list[int], list[int]]:
        known = [cell for cell in cells if cell[1] in self.planner.columns]
        return [self.index[cell[0]] for cell in known], [self.planner.columns[cell[1]] for cell in known]

    def _casts(self) -> dict[int, Cast]:
        """For each row that could be a subject. Its peer is the row of its kind and group that matters next most."""
        casts: dict[int, Cast] = {}
        later: dict[tuple[str, str | None], str] = {}
        best = self.worth[:-1].max(axis=1, initial=_CLOSED)
        for number in np.argsort(-best, kind="stable")[::-1].tolist():
            row = self.rows[number]
            key = self.layout.kind_of(row), self.layout.group.get(row)
            if key[0] in self.planner.frames and best[number] >= self.least_worth:
                casts[number] = self.layout.cast(row, later.get(key))
                later[key] = row
        return casts

    def fill(self) -> None:
        """A gain only ever falls, so a row need be scored again only when it comes to the top of the heap."""
        openings = [choice for row in self.casts if (choice := self._best(row, is_opening=True))]
        words = self._take(min(openings)) if openings else 0.0
        heap = sorted(choice for row in self.casts if (choice := self._best(row)))
        while heap:
            choice = self._best(heapq.heappop(heap).row)
            if choice and not (heap and heap[0] < choice):
                frame = self._frames(choice.row).frames[choice.frame]
                if -choice.loss < _REQUIRED / 2 and words + frame.words / 2 > self.length:
                    break
                words += self._take(choice)
            if choice:
                heapq.heappush(heap, choice)

    def _frames(self, row: int) -> _Frames:
        return self.planner.frames[self.layout.kind_of(self.rows[row])]

    def _gains(self, row: int, is_opening: bool) -> Floats:
        name, frames, cast = self.rows[row], self._frames(row), self.casts[row]
        owners = np.array([self.index[cast[role]] if role in cast else -1 for role in _ROLES])
        worth = self.worth[owners[frames.roles], frames.fields]
        gains: Floats = frames.holds @ (worth.clip(max=1) if is_opening else worth)  # a wish does not make an opening
        gains[gains < self.least_worth * frames.sizes] = _CLOSED
        gains += frames.bonus["opening" if is_opening else "again" if name in self.told else "new"]
        if "rival" not in cast and name in self.told:
            gains -= _AGAIN * self.told[name]
            is_scrap = (frames.sizes < 2) | (self.told[name] > 1)
            gains[is_scrap & (gains < _REQUIRED / 2) & (not self.wishes.length)] = _CLOSED
        elif "rival" in cast and max(self.layout.peers(name, "table"), key=self._merit) != name:
            gains[frames.has_rival] = _CLOSED  # a sentence on both rivals is about the better one
        return gains

    def _merit(self, row: str) -> float:
        return self.planner.habits.kinds[self.layout.kind_of(row)].merit(self.layout, row)

    def _best(self, row: int, is_opening: bool = False) -> _Choice | None:
        gains = self._gains(row, is_opening)
        while gains[best := int(gains.argmax())] > _CLOSED / 2:
            if not (self.wishes.unsayable and self.wishes.rule_out(self._cells(row, best))):
                return _Choice(-float(gains[best]), row, best)
            gains[best] = _CLOSED
        return None

    def _cells(self, row: int, frame: int) -> tuple[Record, ...]:
        cast = self.casts[row]
        return tuple(self.layout.cells[cast[role]][name] for role, name in self._frames(row).frames[frame].parts)

    def _take(self, choice: _Choice) -> float:
        cells = self._cells(choice.row, choice.frame)
        speaks_of = {cell.entity for cell in cells}
        cast = {role: row for role, row in self.casts[choice.row].items() if role != "peer" or row in speaks_of}
        self.statements.append(Statement(cast, cells))
        self.worth[self._places(cells)] = _CLOSED
        self.told.update(speaks_of)
        return self._frames(choice.row).frames[choice.frame].words

    def in_order(self) -> list[Statement]:
        """The opening, then the groups as the texts tend to take them, each with its best rows first."""
        if not self.statements:
            return []
        opening, *rest = self.statements
        starts = {opening.cast.get("group"): -1.0}
        for statement in rest:
            starts.setdefault(statement.cast.get("group"), float(self.ratings.starts[self.index[statement.subject]]))

        def place(statement: Statement) -> tuple[float, str, str, float, int]:
            group, row = statement.cast.get("group"), statement.subject
            if "rival" in statement.cast or not row:
                return starts[group], "", "", float(self.ratings.positions[self._places(statement.cells)].mean()), 0
            return starts[group], group or "", self.layout.kind_of(row), -self._merit(row), self.index[row]

        return [opening, *sorted(rest, key=place)]


def _paragraphs(statements: Sequence[Statement]) -> list[list[Statement]]:
    paragraphs: list[list[Statement]] = []
    told: set[str] = set()
    for group, run in itertools.groupby(statements, key=lambda statement: statement.cast.get("group")):
        block: list[Statement] = []
        for statement in run:
            is_new = statement.subject not in told
            place: Place = "again" if not is_new else "group" if group and not block else "new"
            block.append(statement._replace(place=place if told else "opening"))
            told.update(cell.entity for cell in statement.cells)
        paragraphs += _split(block)
    return paragraphs


def _split(block: list[Statement]) -> list[list[Statement]]:
    """Paragraphs of about equal length, which break only where the subject changes."""
    size = len(block) / max(1, round(len(block) / _PARAGRAPH))
    paragraphs = [block[:1]]
    for before, statement in itertools.pairwise(block):
        if len(paragraphs[-1]) >= size and statement.subject != before.subject:
            paragraphs.append([])
        paragraphs[-1].append(statement)
    return paragraphs
