"""The `grounded` recipe: a small pointer network, trained from scratch on texts aligned with their cells."""

import dataclasses
import logging
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import torch

from tabscribe.decoding.search import SearchConfig
from tabscribe.errors import DataError
from tabscribe.generators import grounded
from tabscribe.generators.grounded import GroundedGenerator
from tabscribe.grounding.learn import learn_schema, measure_mentions
from tabscribe.grounding.schema import Schema
from tabscribe.grounding.wordings import learn_wordings
from tabscribe.models.folder import ModelParts
from tabscribe.models.grounded import GroundedNetwork
from tabscribe.models.grounded_codec import MAX_SYMBOLS, cell_features
from tabscribe.models.passes import Eager, export
from tabscribe.models.report import ReportConfig
from tabscribe.models.sizes import GroundedConfig
from tabscribe.models.vocabulary import PAD, Vocabulary
from tabscribe.recipes import report
from tabscribe.recipes.base import Job, Trained
from tabscribe.recipes.grounded_lessons import Lesson, Teacher, encode, nameless
from tabscribe.recipes.grounded_rehearsal import RehearsalConfig, rehearse
from tabscribe.recipes.grounded_usage import learn_usage
from tabscribe.recipes.survey import survey
from tabscribe.training import processes
from tabscribe.training.batches import Batch
from tabscribe.training.checkpoint import History
from tabscribe.training.config import TrainConfig
from tabscribe.training.loop import mean_loss, train
from tabscribe.training.updates import Loss

log = logging.getLogger(__name__)

_TRAINING = TrainConfig(epochs=None, batch_size=96, learning_rate=3e-3, beta2=0.98, weight_decay=0.05)
_MIN_VALUE_COUNT = 5  # a rarer category is treated as one never seen
_LIMITS = (
    "Names, numbers and categories are copied or checked. Praise that names no cell, such as “lovely”, is not.",
    "A value that training never saw is copied as typed, into the wording that suits its field best.",
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    network: GroundedConfig = field(default_factory=GroundedConfig)
    training: TrainConfig = _TRAINING
    rehearsal: RehearsalConfig = field(default_factory=RehearsalConfig)
    report: ReportConfig = field(default_factory=ReportConfig)  # for tables of many rows
    beam_size: int = 4
    length_penalty: float = 1.0
    value_dropout: float = 0.1
    min_word_count: int = 3  # a rarer word is never written


def fit(job: Job[Settings]) -> Trained:
    examples, settings = list(job.examples), job.settings
    torch.manual_seed(settings.training.seed)
    schema = job.base.schema if job.base else learn_schema(examples, job.schema)
    if any(len(example.table.rows.keys() - {""}) > 1 for example in examples):
        return report.fit(job, schema)
    if not job.base:
        schema = measure_mentions(examples, learn_wordings(examples, schema))
    teacher = Teacher(schema)
    log.info("%s", survey(teacher.sample(examples), schema))
    lessons = teacher.lessons(examples)
    n_texts = sum(len(example.texts) for example in examples)
    if not lessons:
        raise DataError("No text states a cell of its row. Check that --text names the texts about these rows.")
    log.info("Learning from %d of %d texts; the others say too little that their cells support.", len(lessons), n_texts)
    lessons += teacher.thinned(examples)
    if job.base:
        network = grounded.restore_network(job.base)
        generator = GroundedGenerator.from_folder(job.base, Eager(network))
    else:
        network, generator = new_model(lessons, schema, settings)
    if generator.usage.english:
        lessons += nameless(lessons, schema)
    history = _learn(network, generator, lessons, teacher.lessons(job.valid), job)
    if settings.rehearsal.tables:
        history = history.followed_by(_self_train(network, generator, lessons, job))
    config, graphs = {"network": dataclasses.asdict(network.config), **generator.to_config()}, export(network)
    parts = ModelParts(
        architecture="grounded", config=config, weights=network.state_dict(), schema=schema, files=graphs
    )
    return Trained(parts=parts, history=history, limits=_LIMITS)


def new_model(
    lessons: Sequence[Lesson], schema: Schema, settings: Settings
) -> tuple[GroundedNetwork, GroundedGenerator]:
    features: Counter[str] = Counter()
    for cell, count in Counter(pointer.cell for lesson in lessons for pointer in lesson.pointers).items():
        name, value, *others = cell_features(cell, schema)
        features.update(dict.fromkeys((name, *others), _MIN_VALUE_COUNT) | ({value: count} if value else {}))
    words = Counter(item for lesson in lessons for item in lesson.items if isinstance(item, str))
    longest = min(MAX_SYMBOLS, 10 + max(len(lesson.items) for lesson in lessons))
    search = SearchConfig(beam_size=settings.beam_size, max_tokens=longest, length_penalty=settings.length_penalty)
    vocabularies = (
        Vocabulary.from_counts(features, _MIN_VALUE_COUNT),
        Vocabulary.from_counts(words, settings.min_word_count),
    )
    network = GroundedNetwork(settings.network, *map(len, vocabularies))
    return network, GroundedGenerator(schema, *vocabularies, search, learn_usage(lessons, schema), Eager(network))


def loss(network: GroundedNetwork, batch: Batch) -> Loss:
    selection = network.selection_loss(*network.encode(batch["table"]), batch["is_said"])
    text = network.text_loss(*network.encode(batch["cells"]), batch["symbols"])
    return Loss(text + selection, (batch["symbols"] != PAD).sum())


def _learn(
    network: GroundedNetwork,
    generator: GroundedGenerator,
    lessons: list[Lesson],
    valid: list[Lesson],
    job: Job[Settings],
) -> History:
    objective = partial(loss, network)
    held_out = encode(valid, generator)
    return train(
        network,
        [objective],
        encode(lessons, generator, job.settings.value_dropout),
        job.settings.training,
        validate=lambda: -mean_loss(objective, held_out, 256, network.device),
        checkpoint_path=job.work / "checkpoint.safetensors",
        seconds=job.seconds_left(0.5 if job.settings.rehearsal.tables else 1.0),
    )


def _self_train(
    network: GroundedNetwork, generator: GroundedGenerator, lessons: list[Lesson], job: Job[Settings]
) -> History:
    settings, time_for_lessons, began = job.settings, job.seconds_left(0.6), time.monotonic()
    new: list[Lesson] = []
    for batch in rehearse(generator, lessons, settings.rehearsal, settings.training.seed):
        new += batch
        if processes.agree(time_for_lessons is not None and time.monotonic() - began > time_for_lessons):
            break
    rate = settings.training.learning_rate / 3
    config = dataclasses.replace(settings.training, epochs=settings.rehearsal.passes, steps=None, learning_rate=rate)
    return train(
        network,
        [partial(loss, network)],
        encode(new, generator, settings.value_dropout),
        config,
        checkpoint_path=job.work / "self-training.safetensors",
        seconds=job.seconds_left(),
    )
