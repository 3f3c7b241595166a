"""Writing with a fine-tuned T5, which chooses among a table's phrases and the words that its guard allows."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor

from tabscribe.decoding.pretrained import Phrases, Speech
from tabscribe.decoding.prose import Draft, Piece, compose
from tabscribe.decoding.search import Hypothesis, SearchConfig, beam_search, sample
from tabscribe.decoding.tensors import TensorStepper
from tabscribe.generators.base import Generator, WriteOptions, named_fields
from tabscribe.generators.verify import Verifier, with_variants
from tabscribe.grounding.guard import Guard
from tabscribe.grounding.guard_words import Word
from tabscribe.grounding.schema import Schema
from tabscribe.models.fast import for_writing
from tabscribe.models.folder import ModelFolder, ModelParts
from tabscribe.models.hardware import choose_device
from tabscribe.models.pretrained import END_SYMBOL, PAD_SYMBOL, T5, T5Config, T5Stepper
from tabscribe.models.pretrained_grammar import Grammar
from tabscribe.models.pretrained_phrases import FieldUsage, Phrasebook, Run, Usage
from tabscribe.models.pretrained_spelling import Speller
from tabscribe.result import Result
from tabscribe.settings import override
from tabscribe.table import Table

TOKENIZER = "tokenizer.json"
_SAMPLES = 6  # drawn for each text that is wanted, when the beam holds too few that pass
_MARGIN = 0.35  # in log-probability a symbol: a text so much worse than the best is no rival, even if it says more
_STOPS = (".", "!", "?")
_JOINTS, _SHORT_TAIL = (",", ";", "and", "which", "where"), 4
_BEAMS_AT_ONCE = 96

Search = Callable[..., list[list[Hypothesis]]]
Text = tuple[float, Sequence[Run]]  # with its score


class PretrainedGenerator(Generator):
    batch_size = 256
    options = frozenset({"beam_size", "variants", "require", "exclude"})

    def __init__(self, network: T5, phrasebook: Phrasebook, grammar: Grammar, search: SearchConfig) -> None:
        self.network, self.phrasebook, self.grammar, self.search = network, phrasebook, grammar, search
        self.verifier = Verifier(phrasebook.schema)

    def parts(self) -> ModelParts:
        book = self.phrasebook
        parts: dict[str, Any] = {"network": self.network.config, "search": self.search, "usage": book.usage}
        parts |= {"guard": book.guard, "grammar": self.grammar}
        return ModelParts(
            architecture="pretrained",
            config={name: dataclasses.asdict(part) for name, part in parts.items()},
            weights={name: weight.half() for name, weight in self.network.state_dict().items()},
            schema=book.schema,
            files={TOKENIZER: book.speller.tokenizer_json.encode()},
        )

    def write(self, tables: Sequence[Table], options: WriteOptions) -> list[Result]:
        required, excluded = (
            named_fields(names, self.phrasebook.schema) for names in (options.require, options.exclude)
        )
        tables = [Table(tuple(c for c in t if c.field not in excluded)) for t in tables] if excluded else tables
        verifier = Verifier(_requiring(self.phrasebook.schema, required)) if required else self.verifier
        speeches = [self.speech(table, required) for table in tables]
        found = self.search_runs(speeches, options.beam_size or self.search.beam_size)
        passed = [
            verifier.passing(self._drafts(texts, speech), table, options.variants)
            for texts, speech, table in zip(found, speeches, tables, strict=True)
        ]
        short = [i for i, results in enumerate(passed) if len(results) < options.variants]
        sampled = self.search_runs([speeches[i] for i in short], _SAMPLES * options.variants, sample)
        for i, samples in zip(short, sampled, strict=True):
            found[i] += samples
            passed[i] = verifier.passing(self._drafts(found[i], speeches[i]), tables[i], options.variants, passed[i])
        return [
            with_variants(results) if results else verifier.salvage(self._drafts(texts, speech), table)
            for results, texts, speech, table in zip(passed, found, speeches, tables, strict=True)
        ]

    def reads_new_fields(self, table: Table) -> bool:
        return any(table.rows)  # the headers of triples are words to it

    def speech(self, table: Table, required_fields: set[str]) -> Speech:
        book = self.phrasebook
        asked = {cell for cell in table if cell.field in required_fields}
        cells = book.spoken_cells(table, asked)
        menu = book.menu(table, book.phrases(cells), asked | set(filter(book.is_required, cells)))
        return Speech(menu, self.grammar, is_open=book.guard.any_header)

    def _drafts(self, texts: Sequence[Text], speech: Speech) -> Iterator[Draft]:
        best = max((score for score, runs in texts if runs), default=0.0)
        for score, runs in texts:
            if runs and score >= best - _MARGIN:
                yield compose(list(_pieces(runs, speech)), self.phrasebook.usage.english)

    def search_runs(self, speeches: Sequence[Speech], beams: int, search: Search = beam_search) -> list[list[Text]]:
        """For each table, the texts that a search finds, best first."""
        sayable = [i for i, speech in enumerate(speeches) if speech.menu.cells]
        order = sorted(sayable, key=lambda i: len(speeches[i].menu.source))
        found: dict[int, list[Text]] = {}
        size = max(1, _BEAMS_AT_ONCE // beams)
        for batch in (order[start : start + size] for start in range(0, len(order), size)):
            found.update(zip(batch, self._search([speeches[i] for i in batch], beams, search), strict=True))
        return [found.get(i, []) for i in range(len(speeches))]

    @torch.inference_mode()
    def _search(self, speeches: Sequence[Speech], beams: int, search: Search) -> list[list[Text]]:
        device = self.network.embeddings.device
        # Padding and the end are the lowest symbols, so they keep their numbers.
        symbols = sorted({PAD_SYMBOL}.union(*(speech.symbols for speech in speeches)))
        source = _padded([speech.menu.source for speech in speeches]).to(device)
        stepper = TensorStepper(T5Stepper(self.network, source, torch.tensor(symbols, device=device), beams), device)
        config, rule = dataclasses.replace(self.search, beam_size=beams), Phrases(speeches, symbols, beams)
        found = search(stepper, len(speeches), config, [rule], start=PAD_SYMBOL, end=END_SYMBOL)
        return [
            [
                (text.score, _telling_sentences(speech.read([symbols[at] for at in text.symbols]), text))
                for text in texts
            ]
            for speech, texts in zip(speeches, found, strict=True)
        ]


def _requiring(schema: Schema, names: set[str]) -> Schema:
    asked = {name: dataclasses.replace(schema.fields[name], required=True) for name in names}
    return dataclasses.replace(schema, fields={**schema.fields, **asked})


def _padded(rows: Sequence[Sequence[int]]) -> Tensor:
    return torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True, PAD_SYMBOL)


def _telling_sentences(runs: Sequence[Run], text: Hypothesis) -> list[Run]:
    """As in training, a sentence must say something new. One that the limit on length cut short goes too."""
    ends = [place for place, run in enumerate(runs, 1) if run.text in _STOPS and not run.phrase.cell]
    kept: list[Run] = []
    for start, end in pairwise([0, *ends, *([len(runs)] if text.is_complete else [])]):
        said = {(run.phrase.cell, run.start) for run in kept}
        last_new = None
        for place, run in enumerate(runs[start:end], start):
            if run.phrase.cell and (run.phrase.cell, run.start) not in said:
                said.add((run.phrase.cell, run.start))
                last_new = place
        if last_new is not None:
            kept += [*runs[start : last_new + 1], *_without_padding(runs[last_new + 1 : end])]
    return kept


def _without_padding(tail: Sequence[Run]) -> Sequence[Run]:
    """Of what follows a sentence's last new cell, drop a further clause: it can only be talk."""
    words = [run.text for run in tail]
    first = next((place for place, word in enumerate(words) if word in _JOINTS and ")" not in words[place:]), len(tail))
    is_padding = len(tail) - first > _SHORT_TAIL and words[-1] in _STOPS
    return [*tail[:first], tail[-1]] if is_padding else tail


def _pieces(runs: Sequence[Run], speech: Speech) -> Iterator[Piece]:
    """A wording is left for the checker to confirm, as is which of two equal numbers is meant."""
    values = Counter(cell.value for cell in speech.menu.cells)
    opens_sentence = True
    for run in runs:
        word, cell, text = run.phrase.word, run.phrase.cell, run.text
        if cell is None or run.phrase.is_wording:
            yield Piece(word.text, None, False, word.joins_left, word.joins_right)
        else:
            text = cell.value[0] + text[1:] if opens_sentence and cell.value[0] == text[0].upper() else text
            yield Piece(text, None if values[cell.value] > 1 and cell.value.isdecimal() else cell, True)
        opens_sentence = text in _STOPS


def _usage(data: Mapping[str, Any]) -> Usage:
    parts = {
        "fields": {name: FieldUsage(**usage) for name, usage in data["fields"].items()},
        "new_field": FieldUsage(**data["new_field"]),
        "spellings": {key: Word(*word) for key, word in data["spellings"].items()},
    }
    return Usage(**{**data, **parts})


def restore(folder: ModelFolder) -> PretrainedGenerator:
    """A stored model, in the form that can be trained further."""
    config, speller = folder.config, Speller(folder.read(TOKENIZER).decode())
    phrasebook = Phrasebook(folder.schema, Guard(**config["guard"]), _usage(config["usage"]), speller)
    network = T5(T5Config(**config["network"]), folder.weights())
    return PretrainedGenerator(
        network, phrasebook, Grammar(**config["grammar"]), override(SearchConfig(), config["search"])
    )


def load(folder: ModelFolder, device_name: str) -> PretrainedGenerator:
    generator, device = restore(folder), choose_device(device_name)
    if device.type == "cpu":
        for_writing(generator.network, device)
    generator.network.to(device)  # in float32 elsewhere, since T5's activations overflow half precision
    return generator
