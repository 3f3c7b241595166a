"""The `record-transformer` recipe: the Data-to-Text Transformer of Gong, Crego and Senellart (2019).

The defaults are the paper's. On every batch the encoder first learns which records a text mentions, and then the
whole model learns to write it.
"""

import copy
import dataclasses
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

import torch

from tabscribe.decoding.search import SearchConfig
from tabscribe.errors import SettingsError
from tabscribe.generators.record_transformer import ARCHITECTURE, RecordGenerator, restore
from tabscribe.grounding.learn import learn_schema
from tabscribe.grounding.schema import Schema
from tabscribe.metrics import Evaluator
from tabscribe.models.fast import attention_for_any_length
from tabscribe.models.folder import BUNDLED, SCHEMA, ModelParts
from tabscribe.models.record_transformer import NetworkConfig, RecordTransformer
from tabscribe.models.record_transformer_codec import Codec, Layout, lay_out, split_text
from tabscribe.models.record_transformer_games import is_game
from tabscribe.models.record_transformer_priming import prime
from tabscribe.recipes.base import Job, Trained
from tabscribe.recipes.record_transformer_lessons import Lessons, Pairs
from tabscribe.settings import require_positive
from tabscribe.table import Example
from tabscribe.text import prose_texts
from tabscribe.training import loop
from tabscribe.training.config import TrainConfig

_SCHEMA_EXAMPLES = 5000  # plenty to learn the fields from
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
    pairs = _pairs(job.examples, codec.layout, schema)
    lessons = Lessons(pairs, codec, model, settings.search.max_tokens, settings.label_smoothing)
    if settings.primed and not job.base:
        prime(model, codec, lessons.tables())
    with attention_for_any_length():
        history = loop.train(
            model,
            lessons.objectives(),
            lessons.dataset(),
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


def _schema(job: Job[Settings], layout: Layout) -> Schema:
    if layout == "game":
        return job.schema or Schema.load(BUNDLED / "basketball" / SCHEMA)
    return learn_schema(islice(job.examples, _SCHEMA_EXAMPLES), job.schema)


def _pairs(examples: Iterable[Example], layout: Layout, schema: Schema) -> Pairs:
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
