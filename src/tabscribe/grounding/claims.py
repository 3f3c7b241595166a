"""Judging claims in words, such as "defeated" or "a game-high", by the conditions that a schema gives them."""

from tabscribe.grounding.cast import Actor
from tabscribe.grounding.english import ARTICLES
from tabscribe.grounding.passage import Passage
from tabscribe.grounding.rows import Setting, Truth
from tabscribe.grounding.rules import Match
from tabscribe.grounding.scene import Scene
from tabscribe.grounding.specs import STATED, Claim, Condition
from tabscribe.table import Record

_STATED_REACH = 14
_FILLERS = ARTICLES | {"on", "to", "at", "of", "in"}
_DENIAL_REACH = 10
_DOUBTS = frozenset({"nearly", "almost", "near", "if", "would", "could", "neither"})


def judge_claims(scene: Scene, found: list[tuple[Claim, Match]]) -> None:
    """Of a sentence's claims on the same words, the first that the table can settle counts."""
    unsettled = []
    for claim, match in found:
        if _open_words(scene, match):
            truth, cell = _truth(scene, claim, match)
            if truth is None:
                unsettled.append((claim, match))
            else:
                _record(scene, claim, match, truth, cell)
    for claim, match in unsettled:
        _record(scene, claim, match, None, None)


def _open_words(scene: Scene, match: Match) -> tuple[int, int] | None:
    """The words that a claim's mention would cover, unless they have been judged already."""
    first, last = match.mark
    if actor := _marked_name(scene, match):
        return None if first in scene.stated or actor.form == "pronoun" else (first, last)
    first, last = free_run(scene.passage, first, last)
    return (first, last) if first < last and scene.claimed.isdisjoint(range(*match.mark)) else None


def _marked_name(scene: Scene, match: Match) -> Actor | None:
    actor = scene.cast.at.get(match.mark[0])
    return actor if actor and actor.last == match.mark[1] else None


def _truth(scene: Scene, claim: Claim, match: Match) -> tuple[Truth, Record | None]:
    """Whether a claim holds of any row that it may be about. One that is only softly false gets no cell."""
    passage, cast = scene.passage, scene.cast
    named = {name: cast.at[at] for name, at in match.slots if at in cast.at}
    subjects = cast.listed_with(named[claim.row]) if claim.row in named else cast.rows(match.first, claim.row)
    if not claim.row and "" in scene.rows.cells:
        subjects = [*subjects, ""]
    settings = _settings(scene, claim, match, named)
    outcomes = [_outcome(scene, claim, row, setting) for setting in settings for row in subjects]
    truth, cell = max(outcomes, key=lambda outcome: (outcome[0] is True, outcome[0] is False), default=(None, None))
    before = passage.words[max(match.first - _DENIAL_REACH, cast.clause_at[match.first].start) : match.first]
    if truth is None or not _DOUBTS.isdisjoint(before[-2:]):
        return None, None
    if _is_denied(before):
        return (False, None) if truth else (True, cell) if cell else (None, None)
    is_named = any(actor.first in passage.sentence_at[match.first] for actor in cast.reach(match.first, claim.row))
    if not truth and claim.row and not is_named and not scene.rows.other(subjects[0]):
        return None, None  # it may be about somebody else
    return truth, cell if truth or not claim.soft else None


def _record(scene: Scene, claim: Claim, match: Match, truth: Truth, cell: Record | None) -> None:
    """A claim that marks a name leaves it alone unless it is false."""
    passage, is_name = scene.passage, bool(_marked_name(scene, match))
    words = _open_words(scene, match)
    if words is None or (is_name and truth is not False):
        return
    if cell:
        reason = claim.means and f"it says that {claim.means}"
        passage.add(*words, cell, "supported" if truth else "contradicted", "claim", reason)
    elif not truth:
        passage.add(*words, None, "unsupported", "claim", claim.means and f"the table does not show that {claim.means}")
    first, sentence = words[0], passage.sentence_at[words[0]]
    scene.stated[first] = ""
    scene.claimed.update(range(*match.mark))
    if truth is None:
        scene.vague.add(first)
    elif is_name:
        scene.misplaced.add(sentence)
    elif not truth and sentence in scene.misplaced:
        scene.echoes.add(first)


def _is_denied(before: list[str]) -> bool:
    """As in "did not win", "failed to win" and "was not enough to earn a win"."""
    has_failed = any(word in ("unable", "failed") or (word == "not" and "enough" in before) for word in before)
    return has_failed or not {"not", "never", "without"}.isdisjoint(before[-2:])


def free_run(passage: Passage, first: int, last: int) -> tuple[int, int]:
    """The first stretch of these words that no mention covers, and that is more than an article or a comma."""
    start = first
    for index in range(first, last + 1):
        if index == last or passage.taken[index]:
            if any(word.isalnum() and word not in _FILLERS for word in passage.words[start:index]):
                return start + (not passage.words[start].isalnum()), index
            start = index + 1
    return last, last


def _settings(scene: Scene, claim: Claim, match: Match, named: dict[str, Actor]) -> list[Setting]:
    """One for each thing that the claim may be about: the whole, or a part such as a half that the text names."""
    position = match.mark[0]
    rows = scene.cast.last_named(position) | {name: actor.rows[0] for name, actor in named.items() if actor.rows}
    rows = {name: row for name, row in rows.items() if name not in named or len(named[name].rows) == 1}
    subject = named.get(claim.row) or next(iter(scene.cast.reach(position, claim.row)), None)
    if subject and (previous := scene.cast.previous(subject)):
        rows["previous"] = previous
    context = None if claim.fixed else scene.contexts.get(position)
    contexts = [] if claim.fixed else [context] if context else scene.nearby_contexts(position)
    end = scene.cast.clause_at[match.last - 1].stop
    settings = []
    for stated in _stated_fields(scene, claim, match):
        field = stated if claim.when[0].field == STATED else claim.when[0].field
        parts = [part.fields for part in contexts if field in part.fields]
        if context is None or (context.fields and not parts and not claim.when[0].highest):
            parts.append({})
        settings += [
            Setting(fields={**p, STATED: stated}, rows=rows, named=scene.cast.named, position=end) for p in parts
        ]
    return settings


def _stated_fields(scene: Scene, claim: Claim, match: Match) -> list[str]:
    """The field of the number in "a record 12 goals". Where none follows at once, those nearby and the usual."""
    if all(condition.field != STATED for condition in claim.when):
        return [claim.stated]
    sentence = scene.passage.sentence_at[match.first]
    after = [at for at in range(match.last, min(match.last + _STATED_REACH, sentence.stop)) if scene.stated.get(at)]
    before = [at for at in range(max(match.first - _STATED_REACH, sentence.start), match.first) if scene.stated.get(at)]
    if after and after[0] <= match.last + 1 and scene.passage.words[after[0] - 1].isalpha():
        return [scene.stated[after[0]]]
    fields = [scene.stated[at] for at in after[:1] or before[-1:]]
    return list(dict.fromkeys([*fields, claim.stated]))


def _outcome(scene: Scene, claim: Claim, row: str, setting: Setting) -> tuple[Truth, Record | None]:
    """Whether the claim holds of a row, and the cell that shows it."""
    results = [(scene.rows.test(row, condition, setting), condition) for condition in claim.when]
    order = (True, None, False) if claim.any else (False, None, True)
    truth, condition = min(results, key=lambda result: order.index(result[0]))
    if truth is False:
        return False, _witness(scene, row, condition, setting)
    return truth, scene.rows.cell(row, condition.field, setting)


def _witness(scene: Scene, row: str, condition: Condition, setting: Setting) -> Record | None:
    """The cell that makes a condition false: the row's own, or that of the row that has more or is left out."""
    rows = scene.rows
    if condition.all_named:
        for other in rows.meeting(rows.peers(row, condition.all_named), condition.where):
            if not setting.has_named(other):
                return rows.cell(other, condition.field, setting)
    return rows.leader(row, condition, setting) if condition.highest else rows.cell(row, condition.field, setting)
