"""The selection head for tables of many rows: which cells a text would state, and how far into it.

A row is a bag of traits: the range of each value, and its rank in the table and in the row's group. Ranks tell a row
all that it needs of the others, so rows are scored apart, in time linear in the table, and never by their names.
"""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tabscribe.models.report import Habits
from tabscribe.models.report_layout import Layout, Standing, as_number
from tabscribe.models.vocabulary import PAD

_WIDTH = 96
_ORDER_WEIGHT = 8.0
_TOP_RANKS, _BOTTOM_RANKS = 8, 3  # that are told apart


class SelectionHead(nn.Module):
    def __init__(self, n_traits: int, n_fields: int) -> None:
        super().__init__()
        self.traits = nn.EmbeddingBag(n_traits, _WIDTH, mode="sum", padding_idx=PAD)
        self.layers = nn.Sequential(
            nn.GELU(), nn.Dropout(0.1), nn.Linear(_WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, 2 * n_fields + 1)
        )
        nn.init.normal_(self.traits.weight, std=0.02)

    def forward(self, traits: Tensor) -> tuple[Tensor, Tensor]:
        """traits: (rows, n). Returns the logit that each cell is stated, (rows, fields), and where, (rows, 1 + fields).

        The first position is where the text turns to the row's group, and each cell's counts from there. Both are
        shares of the text's length.
        """
        positions, logits = self.layers(self.traits(traits)).float().chunk(2, dim=-1)
        return logits, positions.sigmoid()

    def loss(self, traits: Tensor, is_filled: Tensor, is_said: Tensor, positions: Tensor) -> Tensor:
        """Summed over the filled cells. `is_filled` and `is_said` are (rows, fields)."""
        logits, expected = self(traits)
        selection = F.binary_cross_entropy_with_logits(logits, is_said, is_filled, reduction="sum")
        is_placed = torch.cat([is_said.amax(dim=1, keepdim=True), is_said], dim=1)
        order: Tensor = (is_placed * (expected - positions).square()).sum()
        return selection + _ORDER_WEIGHT * order


def row_traits(layout: Layout, habits: Habits) -> dict[str, list[str]]:
    """For each row its own traits, and those of its group that bear on words."""
    traits = {row: [f"kind:{layout.kind_of(row)}", *_own_traits(layout, row, habits)] for row in layout.cells}
    for group, members in layout.members.items():
        kind = habits.kinds.get(layout.kind_of(group))
        starts = tuple(f"{name}:" for name in kind.context) if kind else ()
        shared = [f"group {trait}" for trait in traits[group] if trait.startswith(starts)]
        for member in members:
            traits[member] += shared
    return traits


def _own_traits(layout: Layout, row: str, habits: Habits) -> Iterator[str]:
    for name, cell in layout.cells[row].items():
        if name in habits.categories:
            yield f"{name}:{cell.value}"
        elif name in habits.levels and (number := as_number(cell.value)) is not None:
            yield f"{name}:range {bisect_right(habits.levels[name], number)}"
            if standing := layout.standing(cell, "table"):
                yield f"{name}:rank {_rank(standing)}"
            if standing := layout.standing(cell, "group"):
                yield f"{name}:group rank {_rank(standing)}"


@lru_cache(maxsize=4096)
def _rank(standing: Standing) -> str:
    if not standing.above:
        return "1 shared" if standing.level else "1"
    if standing.below < min(_BOTTOM_RANKS, standing.above) and not standing.level:
        return f"-{standing.below + 1}"
    return str(standing.above + 1) if standing.above < _TOP_RANKS else "low"
