"""What the Data-to-Text Transformer learns from: encoded examples, their selection labels, and the two losses."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch.nn import functional as F

from tabscribe.grounding.cooccurrence import cooccurring
from tabscribe.models.record_transformer import RecordTransformer, unflatten_records
from tabscribe.models.record_transformer_codec import Codec, split_text
from tabscribe.models.record_transformer_games import ABSENT, NAME_FIELDS
from tabscribe.models.vocabulary import END, PAD, START
from tabscribe.table import Record
from tabscribe.training.batches import Batch, Dataset, Indices, Ragged
from tabscribe.training.losses import word_loss
from tabscribe.training.updates import Loss, Objective

_SHAPES = 32  # batches on a GPU are padded to multiples of this, so that few graphs serve them all

Pairs = Iterable[tuple[list[Record], Sequence[str]]]  # a table's records, and its texts


def selection_labels(text: str, records: Sequence[Record]) -> list[bool]:
    """Which of the records the text mentions, by the paper's rule."""
    mentioned = cooccurring(text, (record for record in records if record.value != ABSENT), NAME_FIELDS)
    return [record in mentioned for record in records]


class Lessons:
    """One example for each text."""

    def __init__(self, pairs: Pairs, codec: Codec, model: RecordTransformer, max_tokens: int, smoothing: float) -> None:
        self.model, self.smoothing, self.is_padded = model, smoothing, codec.layout != "game"
        self.features, self.labels, self.words = Ragged(), Ragged(), Ragged()
        for records, texts in pairs:
            features = codec.feature_ids(records)
            for text in texts:
                words = [*codec.words.ids(split_text(text, records)), END]
                self.words.append([START, *words[:max_tokens]])
                self.features.append(features)
                self.labels.append(selection_labels(text, records) if model.config.selection and records else [0])
        self.mean_length = float(np.mean(self.words.lengths())) - 1

    def dataset(self) -> Dataset:
        return Dataset(self.words.lengths(), self._collate)

    def objectives(self) -> list[Objective]:
        """In the order of their updates."""
        return [self._selection_loss, self._generation_loss] if self.model.config.selection else [self._generation_loss]

    def tables(self) -> Iterator[torch.Tensor]:
        """Each example's feature ids: (records, 4)."""
        return (self.features.padded(index).view(-1, 4) for index in np.arange(len(self.features))[:, None])

    def _collate(self, indices: Indices) -> Batch:
        multiple = _SHAPES if self.model.words.weight.is_cuda else 1
        features = self.features.padded(indices, 4 * multiple if self.is_padded else 1)
        labels, words = self.labels.padded(indices), self.words.padded(indices)
        return {
            "features": features,
            "labels": F.pad(labels, (0, features.shape[1] // 4 - labels.shape[1])).float(),
            "words": F.pad(words, (0, (1 - words.shape[1]) % multiple), value=PAD),
        }

    def _selection_loss(self, batch: Batch) -> Loss:
        features, is_record = unflatten_records(batch["features"], self.is_padded)
        logits = self.model.selection_logits(self.model.encode(features, is_record))
        weights = torch.ones_like(logits) if is_record is None else is_record.float()
        total = F.binary_cross_entropy_with_logits(logits, batch["labels"], weights, reduction="sum")
        return Loss(total, weights.sum())

    def _generation_loss(self, batch: Batch) -> Loss:
        """A batch holds texts of like length. Its own count of words as the divisor would favour short texts."""
        words = batch["words"]
        states = self.model(*unflatten_records(batch["features"], self.is_padded), words[:, :-1])
        total = word_loss(self.model.output, states.flatten(0, 1), words[:, 1:].flatten(), self.smoothing)
        return Loss(total, total.new_full((), len(words) * self.mean_length))
