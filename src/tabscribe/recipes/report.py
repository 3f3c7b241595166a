"""The `grounded` recipe for tables of many rows: a selection head that plans, and a network that writes sentences."""

import dataclasses
import logging
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
import torch

from tabscribe.decoding.plan import Planner
from tabscribe.decoding.search import SearchConfig
from tabscribe.errors import DataError
from tabscribe.generators import report
from tabscribe.generators.report import ReportGenerator
from tabscribe.grounding.schema import Schema
from tabscribe.models.folder import ModelFolder, ModelParts
from tabscribe.models.grounded import GroundedNetwork
from tabscribe.models.grounded_codec import JOINER, Pointer, to_symbols
from tabscribe.models.passes import Eager, export
from tabscribe.models.report import Habits, ReportConfig
from tabscribe.models.report_codec import CUE, Brief, brief
from tabscribe.models.report_guards import learn_guards
from tabscribe.models.report_network import ReportNetwork, SelectionHead
from tabscribe.models.report_traits import row_traits
from tabscribe.models.sizes import GroundedConfig
from tabscribe.models.vocabulary import END, PAD, Vocabulary
from tabscribe.recipes.base import Job, Trained
from tabscribe.recipes.report_habits import columns, count_habits, styles
from tabscribe.recipes.report_lessons import (
    MAX_ITEMS,
    Lesson,
    Reading,
    lessons_of,
    pairs_rows,
    read_reports,
    safe_words,
)
from tabscribe.table import Record
from tabscribe.training.batches import Batch, Dataset, Indices, Ragged
from tabscribe.training.checkpoint import History
from tabscribe.training.config import TrainConfig
from tabscribe.training.loop import mean_loss, train
from tabscribe.training.updates import Loss

log = logging.getLogger(__name__)

_SELECTION_EPOCHS, _SELECTION_ROWS = 6, 256
_POSITIONS = 1000  # a position is kept as a whole number below this
_LIMITS = (
    "Names, numbers and the claims that the schema knows are copied or checked. Other judgements, such as “nice”, "
    "follow the example texts and are not checked.",
    "A table does not give a person's gender, so a report repeats the surname where people would write “he” or “she”.",
)


class Settings(Protocol):
    """The `grounded` recipe's settings that reports use."""

    @property
    def network(self) -> GroundedConfig: ...
    @property
    def training(self) -> TrainConfig: ...
    @property
    def report(self) -> ReportConfig: ...
    @property
    def beam_size(self) -> int: ...
    @property
    def length_penalty(self) -> float: ...
    @property
    def min_word_count(self) -> int: ...


class _Model(NamedTuple):
    network: ReportNetwork
    generator: ReportGenerator


def fit(job: Job[Settings], schema: Schema) -> Trained:
    readings = list(read_reports(job.examples, schema))
    return learn(readings, list(read_reports(job.valid, schema)), schema, job)


def learn(readings: Sequence[Reading], valid: Sequence[Reading], schema: Schema, job: Job[Settings]) -> Trained:
    settings = job.settings
    torch.manual_seed(settings.training.seed)
    base = job.base and _stored_model(job.base)
    words = safe_words(readings, max(settings.min_word_count, len(readings) // 300))
    words = {word.strip(JOINER).lower() for word in base.generator.words.entries} if base else words
    words, with_peers = words - set(schema.unwritten), pairs_rows(readings)
    lessons = [lesson for reading in readings for lesson in lessons_of(reading, words, with_peers)]
    if not lessons:
        raise DataError(
            "No sentence names a row and states its cells. Check that --text names the reports, and that --entity "
            "names the column by which they call the rows."
        )
    log.info(
        "Learning from %d sentences of %d texts, cut back to what the tables support.", len(lessons), len(readings)
    )
    network, generator = base or _new_model(readings, lessons, schema, settings)
    generator.planner, generator.search = Planner(generator.habits, settings.report), _search(settings)
    _learn_selection(network.selection, generator, readings, job)
    held_out = [lesson for reading in valid for lesson in lessons_of(reading, words, with_peers)]
    history = _learn_sentences(network.sentences, generator, lessons, held_out, job)
    parts = ModelParts(
        architecture="report",
        config={"network": dataclasses.asdict(network.sentences.config), **generator.to_config()},
        files={report.HABITS: generator.habits.to_json(), **export(network)},
        weights={name: tensor.half() for name, tensor in network.state_dict().items()},
        schema=generator.schema,
    )
    return Trained(parts=parts, history=history, limits=_LIMITS)


def _stored_model(folder: ModelFolder) -> _Model:
    network = report.restore_network(folder)
    return _Model(network, ReportGenerator.from_folder(folder, Eager(network)))


def _briefs(lessons: Sequence[Lesson], habits: Habits) -> list[tuple[Brief, list[Record]]]:
    pairs = zip(lessons, styles(lessons), strict=True)
    return [brief(lesson.statement, lesson.layout, habits, style) for lesson, style in pairs]


def _new_model(readings: Sequence[Reading], lessons: Sequence[Lesson], schema: Schema, settings: Settings) -> _Model:
    habits = count_habits(readings, lessons, schema)
    briefs = [entries for entries, _ in _briefs(lessons, habits)]
    cues = Counter(lesson.cue for lesson in lessons)
    cues = Counter({cue: count for cue, count in cues.items() if count > len(lessons) / 1000}) + Counter([CUE])
    words = Vocabulary.from_counts(cues + Counter(word for lesson in lessons for word in lesson.words))
    kinds, numbers = {}, columns(readings)
    for name, kind in habits.kinds.items():
        own = [index for index, lesson in enumerate(lessons) if lesson.kind == name]
        sentences = [[_cue(lessons[index], words), *lessons[index].words] for index in own]
        guards = learn_guards([briefs[index] for index in own], sentences, numbers)
        kinds[name] = dataclasses.replace(kind, guards={word: guard for word, guard in guards.items() if word != CUE})
    features = Counter(feature for entries in briefs for entry in entries for feature in entry.features)
    tables = readings[:: 1 + len(readings) // 500]
    traits = Counter(trait for table in tables for row in row_traits(table.layout, habits).values() for trait in row)
    vocabularies = Vocabulary.from_counts(traits, 3), Vocabulary.from_counts(features), words
    habits = dataclasses.replace(habits, kinds=kinds)
    n_traits, n_features, n_words = map(len, vocabularies)
    head = SelectionHead(n_traits, len(habits.fields))
    network = ReportNetwork(head, GroundedNetwork(settings.network, n_features, n_words))
    generator = ReportGenerator(schema, habits, *vocabularies, _search(settings), settings.report, Eager(network))
    return _Model(network, generator)


def _search(settings: Settings) -> SearchConfig:
    return SearchConfig(beam_size=settings.beam_size, max_tokens=MAX_ITEMS, length_penalty=settings.length_penalty)


def _cue(lesson: Lesson, words: Vocabulary) -> str:
    return lesson.cue if lesson.cue in words else CUE


def _learn_selection(
    head: SelectionHead, generator: ReportGenerator, readings: Sequence[Reading], job: Job[Settings]
) -> None:
    traits, labels = Ragged(), Ragged()  # a label is 0 for an empty cell, 1 for an unsaid one, else 2 + its position
    starts = Ragged()
    for reading in readings:
        stated, groups = reading.stated, reading.layout.group
        last_first = sorted(stated, key=stated.__getitem__, reverse=True)
        block_at = {groups.get(cell.entity): stated[cell] for cell in last_first}
        for row, own in row_traits(reading.layout, generator.habits).items():
            cells = (reading.layout.cells[row].get(name) for name in generator.habits.fields)
            traits.append(generator.traits.ids(own))
            start = block_at.get(groups.get(row), 0.0)
            starts.append([int(start * _POSITIONS)])
            labels.append(2 + int((stated[c] - start) * _POSITIONS) if c in stated else int(bool(c)) for c in cells)
    steps = max(300, _SELECTION_EPOCHS * len(traits) // _SELECTION_ROWS)
    config = dataclasses.replace(
        job.settings.training, steps=steps, batch_size=_SELECTION_ROWS, learning_rate=3e-3, cuda_graphs=False
    )
    parts = {"traits": traits, "labels": labels, "starts": starts}
    data = Dataset(np.zeros(len(traits), np.int64), lambda rows: {name: parts[name].padded(rows) for name in parts})
    objective, path = partial(_selection_loss, head), job.work / "selection.safetensors"
    train(head, [objective], data, config, checkpoint_path=path, seconds=job.seconds_left(0.2))


def _selection_loss(head: SelectionHead, batch: Batch) -> Loss:
    labels = batch["labels"]
    positions = torch.cat([batch["starts"], labels - 2], dim=1) / _POSITIONS
    total = head.loss(batch["traits"], (labels > 0).float(), (labels > 1).float(), positions)
    return Loss(total, (labels > 0).sum())


def _learn_sentences(
    network: GroundedNetwork,
    generator: ReportGenerator,
    lessons: Sequence[Lesson],
    valid: Sequence[Lesson],
    job: Job[Settings],
) -> History:
    objective, held_out = partial(_sentence_loss, network), _encode(valid, generator)
    return train(
        network,
        [objective],
        _encode(lessons, generator),
        job.settings.training,
        validate=lambda: -mean_loss(objective, held_out, 256, network.device),
        checkpoint_path=job.work / "checkpoint.safetensors",
        seconds=job.seconds_left(),
    )


def _sentence_loss(network: GroundedNetwork, batch: Batch) -> Loss:
    symbols = batch["symbols"]
    return Loss(network.text_loss(*network.encode(batch["cells"]), symbols), (symbols != PAD).sum())


def _encode(lessons: Sequence[Lesson], generator: ReportGenerator) -> Dataset:
    features, symbols = Ragged(), Ragged()
    words = generator.words
    for lesson, (entries, cells) in zip(lessons, _briefs(lessons, generator.habits), strict=True):
        if all(item.cell in cells if isinstance(item, Pointer) else item in words for item in lesson.items):
            features.append(generator.features.ids(name for entry in entries for name in entry.features))
            symbols.append([words.id(_cue(lesson, words)), *to_symbols(lesson.items, cells, words), END])
    # A GPU replays one graph for each shape of batch, so there the shapes are few.
    cell_step, symbol_step = (16, 16) if torch.cuda.is_available() else (1, 1)

    def collate(indices: Indices) -> Batch:
        cells = features.padded(indices, 4 * cell_step).view(len(indices), -1, 4)
        return {"cells": cells, "symbols": symbols.padded(indices, symbol_step)}

    return Dataset(symbols.lengths(), collate)
