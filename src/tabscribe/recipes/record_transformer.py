"""The `record-transformer` recipe: the Data-to-Text Transformer of Gong, Crego and Senellart (2019).

The defaults are the paper's. On every batch the encoder first learns which records a text mentions, and then the
whole model learns to write it.
"""

import copy
import dataclasses
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch.nn import functional as F

from tabscribe.decoding.search import SearchConfig
from tabscribe.errors import SettingsError
from tabscribe.generators.record_transformer import ARCHITECTURE, RecordGenerator, restore
from tabscribe.grounding.cooccurrence import cooccurring
from tabscribe.grounding.learn import learn_schema
from tabscribe.grounding.schema import Schema
from tabscribe.metrics import Evaluator
from tabscribe.models.fast import attention_for_any_length
from tabscribe.models.folder import BUNDLED, SCHEMA, ModelParts
from tabscribe.models.record_transformer import NetworkConfig, RecordTransformer, unflatten_records
from tabscribe.models.record_transformer_codec import Codec, Layout, lay_out, split_text
from tabscribe.models.record_transformer_games import ABSENT, NAME_FIELDS, is_game
from tabscribe.models.record_transformer_priming import prime
from tabscribe.models.vocabulary import END, PAD, START
from tabscribe.recipes.base import Job, Trained
from tabscribe.settings import require_positive
from tabscribe.table import Example, Record
from tabscribe.text import prose_texts
from tabscribe.training import loop
from tabscribe.training.batches import Batch, Dataset, Indices, Ragged
from tabscribe.training.config import TrainConfig
from tabscribe.training.losses import word_loss
from tabscribe.training.updates import Loss

_SCHEMA_EXAMPLES = 5000  # plenty to learn the fields from
_SHAPES = 32  # batches on a GPU are padded to multiples of this, so that few graphs serve them all
_NETWORK = NetworkConfig()
_TRAINING = TrainConfig(
    epochs=60,
    batch_size=6,
    learning_rate=1e-4,
    schedule="constant",
    timed_learning_rate=4e-4,
    clip_norm=5.0,
    validations=5,
    checkpoint_seconds=120.0,
)
_SEARCH = SearchConfig(beam_size=4, max_tokens=600)
_LIMITS = (
    "This model copies nothing: it writes only words of its training texts, and may put a familiar name or number in "
    "place of the table's. Its texts are checked but not mended, so read their findings.",
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    network: NetworkConfig = _NETWORK
    training: TrainConfig = _TRAINING
    search: SearchConfig = _SEARCH
    primed: bool = False  # start from weights that sketch how to look a value up, where the paper's are random
    label_smoothing: float = 0.05
    vocabulary: int = 30_000  # at most, for features and for words
    valid_tables: int = 200  # at most this many are written at each validation

    def __post_init__(self) -> None:
        require_positive(self, "vocabulary", "valid_tables")
        if not 0 <= self.label_smoothing < 1:
            raise SettingsError(f"label_smoothing is {self.label_smoothing}, but must be at least 0 and below 1.")
        if self.primed and not self.network.record_embedding:
            raise SettingsError(
                "primed=true builds on the record embedding. With record_embedding=false, set it false."
            )


def fit(job: Job[Settings]) -> Trained:
    settings = job.settings
    torch.manual_seed(settings.training.seed)
    if job.base:
        schema, (model, codec) = job.base.schema, restore(job.base)
        if settings.network != model.config:
            raise SettingsError(f"Fine-tuning keeps the network of {job.base.path}. Leave its settings as they are.")
    else:
        layout: Layout = "game" if all(is_game(example.table) for example in job.examples) else "cells"
        schema = _schema(job, layout)
        pairs = _pairs(job.examples, layout, schema)
        codec = Codec.learn(layout, ((r, split_text(t, r)) for r, texts in pairs for t in texts), settings.vocabulary)
        model = RecordTransformer(settings.network, len(codec.features), len(codec.words))
    corpus = _Corpus(_pairs(job.examples, codec.layout, schema), codec, model, settings)
    if settings.primed and not job.base:
        prime(model, codec, corpus.tables())
    objectives = [corpus.selection_loss] * model.config.selection + [corpus.generation_loss]
    with attention_for_any_length():
        history = loop.train(
            model,
            objectives,
            Dataset(corpus.words.lengths(), corpus.collate),
            settings.training,
            # A timed run ends with a rate of zero, so its last weights serve, and its time goes to learning.
            validate=_validation(job, model, codec, schema) if job.valid and job.deadline is None else None,
            checkpoint_path=job.work / "checkpoint.safetensors",
            seconds=job.seconds_left(0.95),
        )
    config = {
        "network": dataclasses.asdict(model.config),
        "search": dataclasses.asdict(settings.search),
        **codec.to_dict(),
    }
    weights = {name: tensor for name, tensor in model.state_dict().items() if name != "output.weight"}  # tied
    parts = ModelParts(architecture=ARCHITECTURE, config=config, weights=weights, schema=schema)
    return Trained(parts=parts, history=history, limits=_LIMITS)


def selection_labels(text: str, records: Sequence[Record]) -> list[bool]:
    """Which of the records the text mentions, by the paper's rule."""
    mentioned = cooccurring(text, (record for record in records if record.value != ABSENT), NAME_FIELDS)
    return [record in mentioned for record in records]


def _schema(job: Job[Settings], layout: Layout) -> Schema:
    if layout == "game":
        return job.schema or Schema.load(BUNDLED / "basketball" / SCHEMA)
    return learn_schema(islice(job.examples, _SCHEMA_EXAMPLES), job.schema)


def _pairs(examples: Iterable[Example], layout: Layout, schema: Schema) -> Iterator[tuple[list[Record], Sequence[str]]]:
    for example in examples:
        yield lay_out(example.table, layout, schema), prose_texts(example)


def _validation(job: Job[Settings], model: RecordTransformer, codec: Codec, schema: Schema) -> Callable[[], float]:
    """Validation is by BLEU, which goes on rising long after the loss has turned."""
    examples = job.valid[: job.settings.valid_tables]
    tables = [example.table for example in examples]
    evaluator = Evaluator(examples, ["bleu"])

    def bleu() -> float:
        device = model.words.weight.device
        generator = RecordGenerator(copy.deepcopy(model), codec, job.settings.search, schema, device)
        return evaluator.score(generator.draft(tables))["bleu"].score

    return bleu


class _Corpus:
    """The encoded examples, one for each text, and the two losses on a batch of them."""

    def __init__(
        self,
        pairs: Iterable[tuple[list[Record], Sequence[str]]],
        codec: Codec,
        model: RecordTransformer,
        settings: Settings,
    ) -> None:
        self.model, self.smoothing, self.is_padded = model, settings.label_smoothing, codec.layout != "game"
        self.features, self.labels, self.words = Ragged(), Ragged(), Ragged()
        for records, texts in pairs:
            features = codec.feature_ids(records)
            for text in texts:
                words = [*codec.words.ids(split_text(text, records)), END]
                self.words.append([START, *words[: settings.search.max_tokens]])
                self.features.append(features)
                self.labels.append(selection_labels(text, records) if model.config.selection and records else [0])
        self.mean_length = float(np.mean(self.words.lengths())) - 1

    def tables(self) -> Iterator[torch.Tensor]:
        """Each example's feature ids: (records, 4)."""
        return (self.features.padded(index).view(-1, 4) for index in np.arange(len(self.features))[:, None])

    def collate(self, indices: Indices) -> Batch:
        multiple = _SHAPES if self.model.words.weight.is_cuda else 1
        features = self.features.padded(indices, 4 * multiple if self.is_padded else 1)
        labels, words = self.labels.padded(indices), self.words.padded(indices)
        return {
            "features": features,
            "labels": F.pad(labels, (0, features.shape[1] // 4 - labels.shape[1])).float(),
            "words": F.pad(words, (0, (1 - words.shape[1]) % multiple), value=PAD),
        }

    def selection_loss(self, batch: Batch) -> Loss:
        features, is_record = unflatten_records(batch["features"], self.is_padded)
        logits = self.model.selection_logits(self.model.encode(features, is_record))
        weights = torch.ones_like(logits) if is_record is None else is_record.float()
        total = F.binary_cross_entropy_with_logits(logits, batch["labels"], weights, reduction="sum")
        return Loss(total, weights.sum())

    def generation_loss(self, batch: Batch) -> Loss:
        """A batch holds texts of like length. Its own count of words as the divisor would favour short texts."""
        words = batch["words"]
        states = self.model(*unflatten_records(batch["features"], self.is_padded), words[:, :-1])
        total = word_loss(self.model.output, states.flatten(0, 1), words[:, 1:].flatten(), self.smoothing)
        return Loss(total, total.new_full((), len(words) * self.mean_length))
