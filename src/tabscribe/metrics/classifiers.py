"""The classifiers that name the relation between an entity and a number (Wiseman, Shieber and Rush 2017).

A token is its word's embedding joined with those of its signed distances to the entity and to the number. There is no
mask: the little padding in a training batch is read like any word, and scoring batches sentences of equal length.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from tabscribe.settings import require_positive

_FILTER_WIDTHS = (2, 3, 5)
_FARTHEST = 50  # greater distances share this one's embedding


@dataclass(frozen=True, kw_only=True)
class EnsembleConfig:
    members: int = 3  # of each kind
    word_dim: int = 48
    distance_dim: int = 16
    filters: int = 48  # of each width
    lstm_dim: int = 48  # in each direction
    hidden_dim: int = 192
    dropout: float = 0.2

    def __post_init__(self) -> None:
        require_positive(self, "members", "word_dim", "distance_dim", "filters", "lstm_dim", "hidden_dim")

    @property
    def token_dim(self) -> int:
        return self.word_dim + 2 * self.distance_dim


class _Convolutions(nn.Module):
    def __init__(self, config: EnsembleConfig) -> None:
        super().__init__()
        self.output_dim = len(_FILTER_WIDTHS) * config.filters
        self.banks = nn.ModuleList(
            nn.Conv2d(config.token_dim, config.filters, (1, width), padding=(0, width // 2)) for width in _FILTER_WIDTHS
        )

    def forward(self, tokens: Tensor) -> Tensor:
        image = tokens.unsqueeze(1).permute(0, 3, 1, 2)  # channels last, which the kernels take without a copy
        return F.relu(torch.cat([bank(image).amax(dim=(2, 3)) for bank in self.banks], dim=1))


class _BiLSTM(nn.Module):
    def __init__(self, config: EnsembleConfig) -> None:
        super().__init__()
        self.output_dim = 2 * config.lstm_dim
        self.lstm = nn.LSTM(config.token_dim, config.lstm_dim, batch_first=True, bidirectional=True)

    def forward(self, tokens: Tensor) -> Tensor:
        states: Tensor = self.lstm(tokens)[0]
        return states.amax(dim=1)


class _Classifier(nn.Module):
    def __init__(self, config: EnsembleConfig, encoder: _Convolutions | _BiLSTM, n_words: int, n_labels: int) -> None:
        super().__init__()
        self.words = nn.Embedding(n_words, config.word_dim)
        self.to_entity = nn.Embedding(2 * _FARTHEST + 1, config.distance_dim)
        self.to_number = nn.Embedding(2 * _FARTHEST + 1, config.distance_dim)
        nn.init.normal_(self.words.weight, std=0.3)
        self.encoder = encoder
        self.head = nn.Sequential(
            nn.Linear(encoder.output_dim, config.hidden_dim),
            nn.ReLU(),
            nn.Dropout(config.dropout),
            nn.Linear(config.hidden_dim, n_labels),
        )

    def forward(self, words: Tensor, to_entity: Tensor, to_number: Tensor) -> Tensor:
        tokens = torch.cat([self.words(words), self.to_entity(to_entity), self.to_number(to_number)], dim=-1)
        logits: Tensor = self.head(self.encoder(tokens))
        return logits


class Ensemble(nn.Module):
    def __init__(self, config: EnsembleConfig, n_words: int, n_labels: int) -> None:
        super().__init__()
        self.config = config
        self.members = nn.ModuleList(
            _Classifier(config, encoder(config), n_words, n_labels)
            for encoder in (_Convolutions, _BiLSTM)
            for _ in range(config.members)
        )

    def forward(self, words: Tensor, spans: Tensor) -> Tensor:
        """Each member's log-probabilities of the labels: (members, batch, n_labels).

        words: (batch, length). spans: (batch, 4), the start and end of the entity and then of the number.
        """
        inputs = _inputs(words, spans)
        return torch.stack([member(*inputs) for member in self.members]).float().log_softmax(-1)

    @torch.inference_mode()
    def vote(self, words: Tensor, spans: Tensor) -> Tensor:
        """The label with the highest summed probability: (batch,).

        A pair whose leading label can no longer be overtaken skips the remaining members, which are the slowest.
        """
        inputs = _inputs(words, spans)
        votes: Tensor = self.members[0](*inputs).softmax(-1)
        for asked in range(1, len(self.members)):
            first, second = votes.topk(2).values.unbind(-1)
            is_open = first - second <= len(self.members) - asked
            if is_open.any():
                votes[is_open] += self.members[asked](*(tensor[is_open] for tensor in inputs)).softmax(-1)
        return votes.argmax(-1)


def _inputs(words: Tensor, spans: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    positions = torch.arange(words.shape[1], device=words.device)
    return words, _distances(positions, spans[:, :2]), _distances(positions, spans[:, 2:])


def _distances(positions: Tensor, spans: Tensor) -> Tensor:
    """Signed distances to each span, 0 inside it, shifted to be indices: (batch, length)."""
    nearest = positions.clamp(spans[:, :1], spans[:, 1:] - 1)
    return (positions - nearest).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
