"""Writing with a fine-tuned T5, which chooses among a table's phrases and the words that its guard allows."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from tabscribe.decoding.pretrained import Phrases, Speech
from tabscribe.decoding.prose import Draft, compose
from tabscribe.decoding.relations import sound_part
from tabscribe.decoding.search import Hypothesis, SearchConfig, beam_search, sample
from tabscribe.decoding.tensors import TensorStepper
from tabscribe.errors import ModelError
from tabscribe.generators.base import Generator, WriteOptions, named_fields
from tabscribe.generators.pretrained_texts import Text, has_rows, pieces, plainly, ranked, telling_sentences
from tabscribe.generators.verify import Verifier, with_variants
from tabscribe.grounding.guard import Guard
from tabscribe.grounding.guard_words import Word
from tabscribe.grounding.schema import Schema
from tabscribe.models.fast import for_long_texts, in_shares
from tabscribe.models.folder import ModelFolder, ModelParts
from tabscribe.models.hardware import choose_device
from tabscribe.models.pretrained import END_SYMBOL, PAD_SYMBOL, T5, T5Config, T5Stepper
from tabscribe.models.pretrained_grammar import Grammar
from tabscribe.models.pretrained_nouns import Nouns
from tabscribe.models.pretrained_phrasebook import Phrasebook
from tabscribe.models.pretrained_phrases import FieldUsage, Run, Usage
from tabscribe.models.pretrained_spelling import Speller
from tabscribe.result import Result
from tabscribe.settings import override
from tabscribe.table import Table

TOKENIZER = "tokenizer.json"
_SAMPLES = 6  # drawn for each text that is wanted, when the beam holds too few that pass
_PARTS = 3  # times that what a text leaves unsaid is written again
_BEAMS_AT_ONCE = 64

Search = Callable[..., list[list[Hypothesis]]]


class PretrainedGenerator(Generator):
    batch_size = 256
    options = frozenset({"beam_size", "variants", "require", "exclude"})

    def __init__(
        self, network: T5, phrasebook: Phrasebook, grammar: Grammar, nouns: Nouns, search: SearchConfig
    ) -> None:
        self.network, self.phrasebook, self.grammar, self.search = network, phrasebook, grammar, search
        self.nouns = nouns
        self.verifier = Verifier(phrasebook.schema)

    def parts(self) -> ModelParts:
        book = self.phrasebook
        parts: dict[str, Any] = {"network": self.network.config, "search": self.search, "usage": book.usage}
        parts |= {"guard": book.guard, "grammar": self.grammar, "nouns": self.nouns}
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
        found = self._texts(speeches, options.beam_size or self.search.beam_size)
        passed = [
            verifier.passing(self._drafts(texts, speech), table, options.variants)
            for texts, speech, table in zip(found, speeches, tables, strict=True)
        ]
        short = [i for i, results in enumerate(passed) if len(results) < options.variants]
        sampled = self.search_runs([speeches[i] for i in short], _SAMPLES * options.variants, sample)
        for i, samples in zip(short, sampled, strict=True):
            found[i] += ranked(samples, speeches[i].menu, only_sound=has_rows(speeches[i].menu))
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

    def _drafts(self, texts: Sequence[Sequence[Run]], speech: Speech) -> Iterator[Draft]:
        return (compose(list(pieces(runs, speech)), self.phrasebook.usage.english) for runs in texts)

    def _texts(self, speeches: Sequence[Speech], beams: int, parts: int = _PARTS) -> list[list[Sequence[Run]]]:
        """For each table, texts to choose from.

        Where rows have names, a value can be tied to the wrong one. If every text has such a sentence or leaves out a
        cell, the best keeps its sound sentences, and the cells that remain are written as a table of their own.
        """
        found: list[list[Sequence[Run]]] = []
        rests: list[tuple[int, Speech]] = []
        for index, (speech, texts) in enumerate(zip(speeches, self.search_runs(speeches, beams), strict=True)):
            menu = speech.menu
            whole = ranked(texts, menu, only_sound=has_rows(menu))
            if whole or not has_rows(menu):
                found.append(whole)
                continue
            sound = (sound_part(runs, menu) for _, runs in [*texts, (0, ())])
            kept, unsaid = min(sound, key=lambda part: (len(part[1]), not part[0]))
            if not parts or (len(unsaid) == 1 and not kept):
                kept, unsaid = [*kept, *(run for cell in unsaid for run in plainly(cell, menu, self.phrasebook))], []
            found.append([kept])
            groups = [unsaid] if kept else [unsaid[: len(unsaid) // 2], unsaid[len(unsaid) // 2 :]]
            rests += [(index, self.speech(Table(tuple(cells)), {c.field for c in cells})) for cells in groups if cells]
        if rests:
            for (index, _), more in zip(rests, self._texts([rest for _, rest in rests], beams, parts - 1), strict=True):
                found[index] = [[*found[index][0], *(more[0] if more else ())]]
        return found

    def search_runs(self, speeches: Sequence[Speech], beams: int, search: Search = beam_search) -> list[list[Text]]:
        """For each table, the texts that a search finds, best first."""
        sayable = [i for i, speech in enumerate(speeches) if speech.menu.cells]
        order = sorted(sayable, key=lambda i: len(speeches[i].menu.source))
        work, most = partial(self._search, beams=beams, search=search), max(1, _BEAMS_AT_ONCE // beams)
        texts = in_shares(work, [speeches[i] for i in order], most, self.network.embeddings.device)
        found = dict(zip(order, texts, strict=True))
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
        book = self.phrasebook
        nouns = self.nouns if book.usage.english and not book.guard.any_header else None  # it knows no new field

        def finished(speech: Speech, text: Hypothesis) -> Text:
            return text.score, telling_sentences(speech.read([symbols[at] for at in text.symbols]), text, nouns)

        return [[finished(speech, text) for text in texts] for speech, texts in zip(speeches, found, strict=True)]


def _requiring(schema: Schema, names: set[str]) -> Schema:
    asked = {name: dataclasses.replace(schema.fields[name], required=True) for name in names}
    return dataclasses.replace(schema, fields={**schema.fields, **asked})


def _padded(rows: Sequence[Sequence[int]]) -> Tensor:
    return torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True, PAD_SYMBOL)


def _usage(data: Mapping[str, Any]) -> Usage:
    parts = {
        "fields": {name: FieldUsage(**usage) for name, usage in data["fields"].items()},
        "new_field": FieldUsage(**data["new_field"]),
        "spellings": {key: Word(*word) for key, word in data["spellings"].items()},
    }
    return Usage(**{**data, **parts})


def restore(folder: ModelFolder) -> PretrainedGenerator:
    """A stored model, in the form that can be trained further."""
    if "nouns" not in folder.config:
        raise ModelError(f"{folder.path} was trained to read its tables in another form. Train the model again.")
    config, speller = folder.config, Speller(folder.read(TOKENIZER).decode())
    phrasebook = Phrasebook(folder.schema, Guard(**config["guard"]), _usage(config["usage"]), speller)
    network = T5(T5Config(**config["network"]), folder.weights())
    grammar, nouns = Grammar(**config["grammar"]), Nouns(**config["nouns"])
    return PretrainedGenerator(network, phrasebook, grammar, nouns, override(SearchConfig(), config["search"]))


def load(folder: ModelFolder, device_name: str) -> PretrainedGenerator:
    generator, device = restore(folder), choose_device(device_name)
    if device.type == "cpu":
        for_long_texts(generator.network, device)
    generator.network.to(device)  # in float32 elsewhere, since T5's activations overflow half precision
    return generator
