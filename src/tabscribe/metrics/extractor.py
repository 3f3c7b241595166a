"""The information extractor behind RG, CS and CO: it reads (entity, number, label) relations out of game summaries."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from os import PathLike

import torch

from tabscribe.errors import ModelError
from tabscribe.metrics.candidates import NONE, Names, Sentence, find_candidates
from tabscribe.metrics.classifiers import Ensemble, EnsembleConfig
from tabscribe.metrics.relations import Relation
from tabscribe.models.folder import BUNDLED, WEIGHTS, ModelParts, find
from tabscribe.models.hardware import choose_device
from tabscribe.models.vocabulary import Vocabulary
from tabscribe.table import Table

ARCHITECTURE = "extractor"
_BATCH_TOKENS = 16384


@dataclass(frozen=True)
class Extractor:
    ensemble: Ensemble
    vocabulary: Vocabulary
    labels: Sequence[str]
    names: Names  # of the training games
    checksum: int = 0  # of the stored weights: scores are comparable only when it is the same

    @classmethod
    def load(cls, model: str | PathLike[str] | None = None, device: str = "auto") -> Extractor:
        """Load the bundled extractor, or a folder made by `tabscribe train --recipe extractor`."""
        folder = find(model or BUNDLED / ARCHITECTURE)
        if folder.architecture != ARCHITECTURE:
            raise ModelError(f"{folder.path} is a model that writes. Name a folder made with --recipe extractor.")
        with folder.reading(), torch.random.fork_rng(devices=[]):  # scoring must not disturb a seeded training run
            config = folder.config
            vocabulary, labels = Vocabulary(config["words"]), config["labels"]
            names = Names(frozenset(config["players"]), frozenset(config["teams"]))
            ensemble = Ensemble(EnsembleConfig(**config["ensemble"]), len(vocabulary), len(labels))
            ensemble.load_state_dict(folder.weights())
        return cls(ensemble.to(choose_device(device)).eval(), vocabulary, labels, names, folder.checksums[WEIGHTS])

    def parts(self) -> ModelParts:
        config = {
            "ensemble": dataclasses.asdict(self.ensemble.config),
            "labels": self.labels,
            "teams": sorted(self.names.teams),
            "players": sorted(self.names.players),
            "words": self.vocabulary.entries,
        }
        weights = {name: tensor.half() for name, tensor in self.ensemble.state_dict().items()}
        return ModelParts(architecture=ARCHITECTURE, config=config, weights=weights)

    def extract(self, tables: Sequence[Table], texts: Sequence[str]) -> list[list[Relation]]:
        """The relations that each text states, in order and with repeats. Texts may be prose or RotoWire's tokens."""
        found = [find_candidates(table, text, self.names) for table, text in zip(tables, texts, strict=True)]
        labels = iter(self._classify([sentence for sentences in found for sentence in sentences]))
        return [
            [
                Relation(candidate.entity.text, candidate.number.text, label, label in candidate.labels)
                for sentence in sentences
                for candidate in sentence.candidates
                if (label := next(labels)) != NONE
            ]
            for sentences in found
        ]

    def _classify(self, sentences: Sequence[Sentence]) -> list[str]:
        """A label for every candidate, in order. Sentences of one length go together, so that none is padded."""
        by_length: defaultdict[int, list[tuple[int, list[int], tuple[int, ...]]]] = defaultdict(list)
        labels: list[str] = []
        for sentence in sentences:
            words = self.vocabulary.ids(sentence.tokens)
            for candidate in sentence.candidates:
                by_length[len(words)].append((len(labels), words, candidate.spans))
                labels.append(NONE)
        device = next(self.ensemble.parameters()).device
        for length, pairs in by_length.items():
            for batch in batched(pairs, _BATCH_TOKENS // length, strict=False):
                places, rows, spans = zip(*batch, strict=True)
                votes = self.ensemble.vote(torch.tensor(rows, device=device), torch.tensor(spans, device=device))
                for place, label in zip(places, votes.tolist(), strict=True):
                    labels[place] = self.labels[label]
        return labels
