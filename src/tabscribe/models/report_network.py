"""The two networks of a report model: one rates which cells a text would state, and one writes sentences."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tabscribe.models.grounded import GroundedNetwork
from tabscribe.models.passes import Network, Pass
from tabscribe.models.vocabulary import PAD

_WIDTH = 96
_ORDER_WEIGHT = 8.0


class SelectionHead(nn.Module):
    def __init__(self, n_traits: int, n_fields: int) -> None:
        super().__init__()
        self.n_fields = n_fields
        self.traits = nn.Embedding(n_traits, _WIDTH)
        self.layers = nn.Sequential(
            nn.GELU(), nn.Dropout(0.1), nn.Linear(_WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, 2 * n_fields + 1)
        )
        nn.init.normal_(self.traits.weight, std=0.02)

    def forward(self, traits: Tensor) -> tuple[Tensor, Tensor]:
        """traits: (rows, n). Returns the logit that each cell is stated, (rows, fields), and where, (rows, 1 + fields).

        The first position is where the text turns to the row's group, and each cell's counts from there. Both are
        shares of the text's length.
        """
        rows = (self.traits(traits) * (traits != PAD)[..., None]).sum(dim=1)
        positions, logits = self.layers(rows).float().split([self.n_fields + 1, self.n_fields], dim=-1)
        return logits, positions.sigmoid()

    def loss(self, traits: Tensor, is_filled: Tensor, is_said: Tensor, positions: Tensor) -> Tensor:
        """Summed over the filled cells. `is_filled` and `is_said` are (rows, fields)."""
        logits, expected = self(traits)
        selection = F.binary_cross_entropy_with_logits(logits, is_said, is_filled, reduction="sum")
        is_placed = torch.cat([is_said.amax(dim=1, keepdim=True), is_said], dim=1)
        order: Tensor = (is_placed * (expected - positions).square()).sum()
        return selection + _ORDER_WEIGHT * order


class ReportNetwork(Network):
    def __init__(self, selection: SelectionHead, sentences: GroundedNetwork) -> None:
        super().__init__()
        self.selection, self.sentences = selection, sentences

    def passes(self) -> dict[str, Pass]:
        return self.sentences.passes() | {"rate": Pass(self._rate, [torch.ones(5, 7, dtype=torch.long)], [[0, 1]])}

    def _rate(self, traits: Tensor) -> tuple[Tensor, Tensor]:
        logits, positions = self.selection(traits)
        return logits.sigmoid(), positions
