"""One finding to an error: deciding which of several faults is the cause, and which only echo it.

Echoes stay in the alignment, so that no training text keeps them. The checker leaves them out.
"""

from collections.abc import Iterator, Sequence

from tabscribe.grounding.cast import Actor
from tabscribe.grounding.numerals import is_number_word
from tabscribe.grounding.passage import Mention, Passage
from tabscribe.grounding.rows import cell_number
from tabscribe.grounding.scene import Scene, Statement
from tabscribe.table import Record

_LINKS = frozenset({"in", "the", "of", "'s", "(", "for"})
_MIN_EVIDENCE = 3  # wrong numbers that another name would put right
_MAX_RIVALS = 200


def blame_names(scene: Scene) -> None:
    """Where all the numbers after a name are another row's, or the named row has none, the name is the error."""
    passage = scene.passage
    told: dict[int, list[Statement]] = {}
    for statement in scene.statements:
        actors = scene.cast.reach(statement.numeral.first, statement.kind)
        if actors and actors[0].form != "pronoun" and actors[0].first in passage.sentence_at[statement.numeral.first]:
            told.setdefault(actors[0].first, []).append(statement)
    faults = {passage.covering(m.start, m.end)[0]: m for m in passage.mentions if m.verdict != "supported"}
    for actor in scene.cast.actors:
        if (
            actor.rows
            and actor.first not in scene.stated
            and (blame := _blame(scene, actor, told.get(actor.first, [])))
        ):
            cell, reason = blame
            passage.add(actor.first, actor.last, cell, "contradicted" if cell else "unsupported", "value", reason)
        elif actor.rows or not actor.is_subject or actor.form == "pronoun":
            continue
        for at in range(actor.last, scene.cast.end_of_turn(actor)):
            fault = faults.get(at)
            is_theirs = fault and (fault.record is None or fault.record.entity in actor.rows or fault.form == "claim")
            if is_theirs and (at in scene.stated or is_number_word(passage.words[at])):
                scene.echoes.add(at)


def _blame(scene: Scene, actor: Actor, told: Sequence[Statement]) -> tuple[Record | None, str] | None:
    rows, row = scene.rows, actor.rows[0]
    wrong = [statement for statement in told if not statement.is_right]
    if wrong[1:] and not any(s.numeral.first in scene.contexts or rows.cell(row, s.field) for s in wrong):
        return None, "the table has none of these numbers for that name"
    if len(wrong) < _MIN_EVIDENCE:
        return None
    for rival in rows.of_kind[actor.kind][:_MAX_RIVALS]:
        cells = [rows.cell(rival, statement.field) for statement in told]
        pairs = list(zip(cells, told, strict=True))
        if rival != row and all(cell and cell_number(cell.value) == s.numeral.value for cell, s in pairs):
            return rows.name_cells(rival)[0], "the numbers after the name are that row's"
    return None


def mark_echoes(scene: Scene) -> None:
    """Set `is_echo` on the faults that say nothing new."""
    passage = scene.passage
    faults = [(passage.covering(m.start, m.end), n) for n, m in enumerate(passage.mentions) if m.verdict != "supported"]
    if len(faults) < 2 and not scene.echoes:
        return
    by_sentence: dict[range, list[tuple[int, int, int]]] = {}
    for (first, last), n in sorted(faults):
        by_sentence.setdefault(passage.sentence_at[first], []).append((first, last, n))
    for found in by_sentence.values():
        for n in _echoes(scene, found):
            passage.mentions[n] = passage.mentions[n]._replace(is_echo=True)


def _echoes(scene: Scene, faults: list[tuple[int, int, int]]) -> Iterator[int]:
    """Of one sentence's faults, given as their words and their places among the mentions."""
    passage = scene.passage
    mentions = passage.mentions
    causes = [n for first, _, n in faults if first not in scene.vague and first not in scene.echoes]
    has_cause = any(mentions[n].verdict == "unsupported" or mentions[n].form != "value" for n in causes)
    previous: tuple[int, Mention] | None = None
    for first, last, n in faults:
        mention = mentions[n]
        if first in scene.echoes or (previous and _continues(passage, *previous, first, mention)):
            yield n
        elif first in scene.vague:
            if has_cause:
                yield n
            has_cause = True
        previous = (last, mention) if first not in scene.vague else previous


def _continues(passage: Passage, end: int, earlier: Mention, first: int, mention: Mention) -> bool:
    """As in "last place in the Western Conference" and "the Bulls (30-18)": one unsupported statement in parts."""
    if not earlier.verdict == mention.verdict == "unsupported" or mention.form == "date" or first - end > 2:
        return False
    between = passage.words[end:first]
    if is_number_word(passage.words[end - 1]) and earlier.form != "claim":
        return not between
    return _LINKS.issuperset(between) and between != ["the"]
