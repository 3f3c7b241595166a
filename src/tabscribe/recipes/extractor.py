"""Train the extractor behind RG, CS and CO from RotoWire games, with labels taken from their box scores."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import torch

from tabscribe.errors import DataError
from tabscribe.metrics.candidates import NONE, Names, Sentence, find_candidates
from tabscribe.metrics.classifiers import Ensemble, EnsembleConfig
from tabscribe.metrics.extractor import Extractor
from tabscribe.models.hardware import choose_device
from tabscribe.models.vocabulary import UNKNOWN, Vocabulary
from tabscribe.recipes.base import Job, Trained
from tabscribe.table import Example
from tabscribe.training.batches import Batch, Dataset, Indices, Ragged
from tabscribe.training.config import TrainConfig
from tabscribe.training.loop import mean_loss, train
from tabscribe.training.updates import Loss

_TRAINING = TrainConfig(
    epochs=4, batch_size=128, learning_rate=4e-3, weight_decay=0.05, clip_norm=5, validations=4, precision="float32"
)
_LIMITS = (
    "This model scores basketball summaries (`tabscribe evaluate --extractor`). It does not write.",
    "It reads only pairs of a name and a whole number in one sentence: no pronouns, and no claims in words.",
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    ensemble: EnsembleConfig = field(default_factory=EnsembleConfig)
    training: TrainConfig = _TRAINING
    min_count: int = 3  # rarer words are read as unknown
    name_dropout: float = 0.2  # the share of pairs shown with unknown players, as those of another season will be


def fit(job: Job[Settings]) -> Trained:
    settings = job.settings
    names = Names.of(example.table for example in job.examples)
    sentences = _sentences(job.examples, names)
    columns = {label for sentence in sentences for pair in sentence.candidates for label in pair.labels}
    if not columns:
        raise DataError("No text states a number of a player or a team. The extractor learns from RotoWire games.")
    counts = Counter(token for sentence in sentences for token in sentence.tokens)
    vocabulary = Vocabulary.from_counts(counts, settings.min_count)
    labels = [NONE, *sorted(columns)]
    torch.manual_seed(settings.training.seed)
    extractor = Extractor(Ensemble(settings.ensemble, len(vocabulary), len(labels)), vocabulary, labels, names)
    objective = partial(_loss, extractor.ensemble)
    valid = _dataset(_sentences(job.valid, names), extractor, name_dropout=0)
    device = choose_device(settings.training.device)
    history = train(
        extractor.ensemble,
        [objective],
        _dataset(sentences, extractor, settings.name_dropout),
        settings.training,
        validate=lambda: -mean_loss(objective, valid, settings.training.batch_size, device),
        checkpoint_path=job.work / "extractor.safetensors",
        seconds=job.seconds_left(0.95),
    )
    return Trained(parts=extractor.parts(), history=history, limits=_LIMITS)


def _sentences(examples: Iterable[Example], names: Names) -> list[Sentence]:
    pairs = ((example.table, text) for example in examples for text in example.texts)
    return [sentence for table, text in pairs for sentence in find_candidates(table, text, names)]


def _dataset(sentences: Sequence[Sentence], extractor: Extractor, name_dropout: float) -> Dataset:
    words = Ragged(extractor.vocabulary.ids(sentence.tokens) for sentence in sentences)
    sentence_of = np.repeat(np.arange(len(sentences)), [len(sentence.candidates) for sentence in sentences])
    candidates = [candidate for sentence in sentences for candidate in sentence.candidates]
    spans = torch.tensor([candidate.spans for candidate in candidates])
    targets = np.array([[label in (pair.labels or (NONE,)) for label in extractor.labels] for pair in candidates])
    is_player = torch.tensor([word in extractor.names.players for word in extractor.vocabulary.strings])

    def collate(indices: Indices) -> Batch:
        padded = words.padded(sentence_of[indices])
        is_hidden = is_player[padded] & (torch.rand(len(indices), 1) < name_dropout)
        return {
            "words": padded.masked_fill(is_hidden, UNKNOWN),
            "spans": spans[indices],
            "is_valid": torch.from_numpy(targets[indices]),
        }

    return Dataset(words.lengths()[sentence_of], collate)


def _loss(ensemble: Ensemble, batch: Batch) -> Loss:
    """Minus the log of the summed probability of the valid labels. Each member learns on its own."""
    log_probabilities = ensemble(batch["words"], batch["spans"])
    losses = -log_probabilities.masked_fill(~batch["is_valid"], -1e4).logsumexp(-1)
    return Loss(losses.sum(), losses.new_full((), losses.numel()))
