"""Claims that any table of many rows can settle: "the most goals", "the lowest price"."""

from tabscribe.grounding.cues import Amount, Amounts
from tabscribe.grounding.english import stem
from tabscribe.grounding.scene import Scene

SIGNS = dict.fromkeys(("most", "highest", "largest", "greatest", "biggest"), 1)
SIGNS |= dict.fromkeys(("fewest", "least", "lowest", "smallest"), -1)


def judge_superlatives(scene: Scene, amounts: Amounts) -> None:
    """Such a claim is true of the table or of the row's group, and is judged only where its sentence names the row."""
    passage = scene.passage
    leaders: dict[tuple[str, int, str | None], Amount] = {}
    for index, word in enumerate(passage.words):
        if word not in SIGNS or passage.word(index - 1) != "the" or not passage.is_free(index, index + 1):
            continue
        noun = stem(passage.word(index + 1 + 2 * (passage.word(index + 2) == "of")))
        actors = [actor for actor in scene.cast.reach(index) if actor.first in passage.sentence_at[index]]
        claimed = [
            a for actor in actors for row in actor.rows for a in amounts.of(row) if noun in a.cues and a.is_whole
        ]
        if not claimed or scene.is_elsewhere(index):
            continue
        cell, sign = claimed[0].cell, SIGNS[word]
        key = (cell.field, sign, scene.rows.group.get(cell.entity))
        if key not in leaders:
            rivals = [a for a in amounts.column(cell.field) if scene.rows.group.get(a.cell.entity) == key[2]]
            leaders[key] = max(rivals, key=lambda amount: sign * amount.number)
        best = leaders[key]
        if holder := next((amount for amount in claimed if amount.number == best.number), None):
            passage.add(index, index + 1, holder.cell, "supported", "claim")
        else:
            passage.add(index, index + 1, best.cell, "contradicted", "claim", f"that is the {word}")
