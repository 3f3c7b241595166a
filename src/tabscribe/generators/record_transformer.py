"""Writing with the Data-to-Text Transformer: what the model says, as it says it, with the checker's findings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched

import numpy as np
import torch
from torch import Tensor

from tabscribe.decoding.constraints import Forbid, MinLength
from tabscribe.decoding.search import Constraint, SearchConfig, beam_search
from tabscribe.decoding.tensors import TensorStepper
from tabscribe.errors import ModelError
from tabscribe.generators.base import Generator, WriteOptions
from tabscribe.grounding.check import Checker
from tabscribe.grounding.schema import Schema
from tabscribe.models.fast import attention_for_any_length, for_long_texts
from tabscribe.models.folder import ModelFolder
from tabscribe.models.hardware import choose_device
from tabscribe.models.record_transformer import NetworkConfig, RecordStepper, RecordTransformer, unflatten_records
from tabscribe.models.record_transformer_codec import Codec, lay_out
from tabscribe.models.vocabulary import PAD, START, UNKNOWN
from tabscribe.result import Result
from tabscribe.settings import override
from tabscribe.table import Record, Table

ARCHITECTURE = "record_transformer"
_CPU_BATCH = 16  # beyond this, a step on a processor gets no cheaper per table
_GPU_BYTES_PER_TABLE = 96 * 2**20  # over twice the most that a game's keys and values take at the paper's size


class RecordGenerator(Generator):
    options = frozenset({"beam_size"})

    def __init__(
        self, model: RecordTransformer, codec: Codec, search: SearchConfig, schema: Schema, device: torch.device
    ) -> None:
        """Takes the model over, and converts it for writing."""
        self.model, self.codec, self.search, self.device = for_long_texts(model, device), codec, search, device
        self.checker = Checker(schema)
        self.batch_size = _CPU_BATCH
        if device.type == "cuda":
            self.batch_size = torch.cuda.get_device_properties(device).total_memory // _GPU_BYTES_PER_TABLE
        spare_rows = range(len(codec.words), model.words.num_embeddings)
        self.constraints: list[Constraint] = [Forbid([PAD, UNKNOWN, START, *spare_rows]), MinLength(1)]

    def admit(self, table: Table) -> None:
        lay_out(table, self.codec.layout, self.checker.schema)

    def write(self, tables: Sequence[Table], options: WriteOptions) -> list[Result]:
        texts = self.draft(tables, options.beam_size)
        return [self.checker.check(text, table) for text, table in zip(texts, tables, strict=True)]

    @torch.inference_mode()
    def draft(self, tables: Sequence[Table], beam_size: int | None = None) -> list[str]:
        """The texts alone, without the cost of checking them. The tables need not be prepared."""
        search = replace(self.search, beam_size=beam_size or self.search.beam_size)
        texts = []
        with attention_for_any_length():
            for records, features, is_record in self._batches(tables):
                stepper = TensorStepper(
                    RecordStepper(self.model, features, is_record, search.beam_size), self.device, True
                )
                found = beam_search(stepper, len(records), search, self.constraints)
                texts += [self.codec.text(best.symbols) for best, *_ in found]
                del stepper  # so that two batches' caches are never held at once
        return texts

    @torch.inference_mode()
    def selection_scores(self, tables: Sequence[Table]) -> list[list[tuple[Record, float]]]:
        """For each table, its records as the model reads them, each with the probability that a text mentions it."""
        if not self.model.config.selection:
            raise ModelError("This model has no selection head. Train one without --set selection=false.")
        scored = []
        for records, features, is_record in self._batches(tables):
            scores = self.model.selection_logits(self.model.encode(features, is_record)).sigmoid().tolist()
            scored += [list(zip(*pair, strict=False)) for pair in zip(records, scores, strict=True)]
        return scored

    def _batches(self, tables: Sequence[Table]) -> Iterator[tuple[list[list[Record]], Tensor, Tensor | None]]:
        for batch in batched(tables, self.batch_size, strict=False):
            records = [lay_out(table, self.codec.layout, self.checker.schema) for table in batch]
            rows = [self.codec.feature_ids(table) for table in records]
            ids = np.full((len(rows), max(map(len, rows))), PAD)
            for padded, row in zip(ids, rows, strict=True):
                padded[: len(row)] = row
            yield records, *unflatten_records(torch.from_numpy(ids).to(self.device), self.codec.layout != "game")


def restore(folder: ModelFolder) -> tuple[RecordTransformer, Codec]:
    """A folder's model as it was trained."""
    codec = Codec.from_dict(folder.config)
    with torch.random.fork_rng(devices=[]):
        config = override(NetworkConfig(), folder.config["network"])
        model = RecordTransformer(config, len(codec.features), len(codec.words))
    weights = folder.weights()
    model.load_state_dict({**weights, "output.weight": weights["words.weight"]})
    return model, codec


def load(folder: ModelFolder, device: str) -> RecordGenerator:
    search = SearchConfig(**folder.config["search"])
    return RecordGenerator(*restore(folder), search, folder.schema, choose_device(device))
