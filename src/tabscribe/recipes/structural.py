"""The `structural` recipe: Mahapatra and Garain (2021), with the paper's settings as defaults."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from statistics import mean

import torch
from torch.nn import functional as F

from tabscribe.decoding.search import SearchConfig
from tabscribe.errors import SettingsError
from tabscribe.generators.structural import Blueprint, StructuralGenerator
from tabscribe.generators.structural_batches import InputLimits
from tabscribe.grounding.learn import learn_schema
from tabscribe.grounding.schema import Schema
from tabscribe.metrics import Evaluator
from tabscribe.models.structural import Model
from tabscribe.models.structural_encoder import StructuralConfig, Tables
from tabscribe.models.vocabulary import PAD, START, Vocabulary
from tabscribe.recipes.base import Job, Trained
from tabscribe.recipes.structural_corpus import Corpus
from tabscribe.settings import require_positive
from tabscribe.table import Example
from tabscribe.training.batches import Batch
from tabscribe.training.config import TrainConfig
from tabscribe.training.loop import train
from tabscribe.training.updates import Loss

log = logging.getLogger(__name__)

_SEARCH = SearchConfig(beam_size=4, max_tokens=200)
_TRAINING = TrainConfig(
    steps=120_000, epochs=200, batch_size=64, learning_rate=1e-4, schedule="constant", timed_learning_rate=2e-3
)
_SCHEMA_EXAMPLES = 5000
_VALID_EXAMPLES = 600
_GRAPH_MULTIPLE = 4
_LIMITS = (
    "This is the paper's model: nothing keeps it from stating what the table does not support. Read its findings.",
    "Its texts depend somewhat on the order of the columns. Keep the order that it was trained on.",
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    model: StructuralConfig = field(default_factory=StructuralConfig)
    limits: InputLimits = field(default_factory=InputLimits)
    search: SearchConfig = _SEARCH
    training: TrainConfig = _TRAINING
    max_words: int = 20_000  # the vocabularies of Lebret et al. (2016), whom the paper follows
    max_fields: int = 1_740
    min_count: int = 2  # a word of fewer examples is unknown, and can only be copied
    hidden_cells: float = 0.1  # the share of cells whose words are made unknown in training

    def __post_init__(self) -> None:
        require_positive(self, "max_words", "max_fields", "min_count")
        if not 0 <= self.hidden_cells < 1:
            raise SettingsError(f"hidden_cells is {self.hidden_cells}, but must be at least 0 and below 1.")


def fit(job: Job[Settings]) -> Trained:
    settings = job.settings
    torch.manual_seed(settings.training.seed)
    generator, corpus = _prepare(job)
    if corpus.n_cut_texts:
        log.warning("%d texts were cut. Raise --set max_tokens to learn from the whole of them.", corpus.n_cut_texts)
    multiple = _GRAPH_MULTIPLE if settings.training.cuda_graphs else 1
    data = corpus.dataset(generator.blueprint, settings.hidden_cells, multiple)
    history = train(
        generator.model,
        [partial(text_loss, generator.model)],
        data,
        _shorter(settings.training, len(data.lengths)),
        validate=_validation(generator, job.valid[:_VALID_EXAMPLES]) if job.valid else None,
        checkpoint_path=job.work / "checkpoint.safetensors",
        seconds=job.seconds_left(0.98),
    )
    return Trained(parts=generator.parts(), history=history, limits=_LIMITS)


def text_loss(model: Model, batch: Batch) -> Loss:
    """The negative log-likelihood of the texts, each word being either written or copied as it is labelled."""
    symbols = batch["symbols"]
    log_probs = model(Tables.of(batch), F.pad(symbols[:, :-1], (1, 0), value=START)).log_probs()
    total = F.nll_loss(log_probs.flatten(0, 1), symbols.flatten(), ignore_index=PAD, reduction="sum")
    return Loss(total, (symbols != PAD).sum())


def _shorter(training: TrainConfig, n_texts: int) -> TrainConfig:
    """End at the steps or at the epochs, whichever come first. On E2E and WikiBio that is the paper's steps."""
    if training.epochs and training.steps and training.epochs * n_texts < training.steps * training.batch_size:
        return replace(training, steps=None)
    return training


def _prepare(job: Job[Settings]) -> tuple[StructuralGenerator, Corpus]:
    """The model to train, new or to be fine-tuned, and the encoded examples."""
    settings = job.settings
    schema = _learn_schema(job)
    base = Blueprint.from_dict(job.base.config) if job.base else None
    config, limits = (base.config, base.limits) if base else (settings.model, settings.limits)
    corpus = Corpus(job.examples, schema, limits, settings.search.max_tokens, config.copies)
    blueprint = Blueprint(
        config=config,
        limits=limits,
        search=settings.search,
        fields=base.fields if base else Vocabulary.from_counts(corpus.field_counts, 1, settings.max_fields),
        words=base.words
        if base
        else Vocabulary.from_counts(corpus.word_counts, settings.min_count, settings.max_words),
        is_tokenised=corpus.is_tokenised,
    )
    generator = StructuralGenerator(blueprint, schema)
    if job.base:
        generator.model.load_state_dict(job.base.weights())
    return generator, corpus


def _learn_schema(job: Job[Settings]) -> Schema:
    sample = islice(job.examples, 0, None, math.ceil(job.n_examples / _SCHEMA_EXAMPLES))
    return learn_schema(sample, job.schema or (job.base.schema if job.base else None))


def _validation(generator: StructuralGenerator, examples: Sequence[Example]) -> Callable[[], float]:
    """The mean of BLEU and PARENT. BLEU alone levels off early, while the model still leaves many cells out."""
    evaluator = Evaluator(examples, ["bleu", "parent"])
    tables = [generator.checker.schema.prepare(example.table) for example in examples]

    def validate() -> float:
        scores = evaluator.score([draft.text for draft in generator.drafts(tables)])
        return mean(score.score for score in scores.values())

    return validate
