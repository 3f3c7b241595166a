"""Judging claims in words, such as "defeated" or "a game-high", by the conditions that a schema gives them."""

from tabscribe.grounding.cast import Actor
from tabscribe.grounding.passage import Passage, Verdict
from tabscribe.grounding.rows import Setting, Truth
from tabscribe.grounding.rules import Match
from tabscribe.grounding.scene import Scene
from tabscribe.grounding.specs import STATED, Claim, Condition
from tabscribe.table import Record

_STATED_REACH = 14
_DOUBTS = frozenset({"not", "never", "no", "nearly", "almost", "near", "if", "would", "could", "will"})


def judge_claim(scene: Scene, claim: Claim, match: Match) -> None:
    passage, cast = scene.passage, scene.cast
    first, last = match.mark
    marked = cast.at.get(first)
    is_name = marked is not None and marked.last == last
    if not is_name:
        first, last = free_run(passage, first, last)
    if first == last or first in scene.stated:
        return
    if not _DOUBTS.isdisjoint(passage.words[max(match.first - 2, 0) : match.first]):
        return
    named = {name: cast.at[at] for name, at in match.slots if at in cast.at}
    subjects = named[claim.row].rows if claim.row in named else cast.rows(match.first, claim.row)
    if not claim.row:
        subjects = [*subjects, *(row for row in scene.rows.cells if not row)]
    outcomes = [
        _outcome(scene, claim, row, setting) for setting in _settings(scene, claim, match, named) for row in subjects
    ]
    truth, cell = max(outcomes, key=lambda outcome: (outcome[0] is True, outcome[0] is False), default=(None, None))
    if is_name and (truth is not False or marked is None):
        return
    verdict: Verdict = "supported" if truth else "unsupported" if truth is None or not cell else "contradicted"
    passage.add(first, last, None if verdict == "unsupported" else cell, verdict, "claim", claim.means)
    scene.stated[first] = ""


def free_run(passage: Passage, first: int, last: int) -> tuple[int, int]:
    """The first stretch of these words that no mention covers."""
    while first < last and (passage.taken[first] or not passage.words[first].isalnum()):
        first += 1
    end = passage.taken.find(1, first, last)
    return first, last if end < 0 else end


def _settings(scene: Scene, claim: Claim, match: Match, named: dict[str, Actor]) -> list[Setting]:
    """One for each thing that the claim may be about: the whole, or a part such as a half that the text names."""
    position = match.mark[0]
    rows = {name: actor.rows[0] for name, actor in named.items() if len(actor.rows) == 1}
    subject = named.get(claim.row) or next(iter(scene.cast.reach(position, claim.row)), None)
    if subject and (previous := scene.cast.previous(subject)):
        rows["previous"] = previous
    stated = {STATED: _stated_field(scene, claim, match)}
    context = scene.contexts.get(position)
    field = stated.get(claim.when[0].field, claim.when[0].field)
    parts = [
        part.fields for part in ([context] if context else scene.nearby_contexts(position)) if field in part.fields
    ]
    if context is None or (context.fields and not parts and not claim.when[0].highest):
        parts.append({})
    end = scene.cast.clause_at[match.last - 1].stop
    return [Setting(fields={**part, **stated}, rows=rows, named=scene.cast.named, position=end) for part in parts]


def _stated_field(scene: Scene, claim: Claim, match: Match) -> str:
    """The field of the number after a claim, as in "a game-high 12 rebounds", or else of the one before it."""
    if all(condition.field != STATED for condition in claim.when):
        return claim.stated
    sentence = scene.passage.sentence_at[match.first]
    after = range(match.mark[1], min(match.last + _STATED_REACH, sentence.stop))
    before = range(match.first - 1, max(match.first - 6, sentence.start) - 1, -1)
    is_attached = any(scene.stated.get(at) for at in after[:4])
    for at in (*after, *before) if is_attached or not any(map(scene.stated.get, before)) else before:
        if scene.stated.get(at):
            return scene.stated[at]
    return claim.stated


def _outcome(scene: Scene, claim: Claim, row: str, setting: Setting) -> tuple[Truth, Record | None]:
    """Whether the claim holds of a row, and the cell that shows it."""
    truth: Truth = True
    for condition in claim.when:
        holds = scene.rows.test(row, condition, setting)
        if holds is False:
            return False, _witness(scene, row, condition, setting)
        truth = truth and holds
    return truth, scene.rows.cell(row, claim.when[0].field, setting)


def _witness(scene: Scene, row: str, condition: Condition, setting: Setting) -> Record | None:
    """The cell that makes a condition false: the row's own, or that of the row that has more or is left out."""
    rows = scene.rows
    if condition.all_named:
        for other in rows.meeting(rows.peers(row, condition.all_named), condition.where):
            if setting.named.get(other, setting.position + 1) > setting.position:
                return rows.cell(other, condition.field, setting)
    return rows.leader(row, condition, setting) if condition.highest else rows.cell(row, condition.field, setting)
