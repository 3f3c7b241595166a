"""The information extractor behind RG, CS and CO: it reads (entity, number, label) relations out of game summaries."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import torch

from tabscribe.errors import ModelError
from tabscribe.metrics.candidates import NONE, Candidate, Names, Sentence, find_candidates
from tabscribe.metrics.classifiers import Ensemble, EnsembleConfig
from tabscribe.metrics.relations import Relation
from tabscribe.models.folder import BUNDLED, WEIGHTS, ModelParts, find
from tabscribe.models.hardware import choose_device
from tabscribe.models.vocabulary import Vocabulary
from tabscribe.table import Table

ARCHITECTURE = "extractor"
_BATCH_TOKENS = {"cpu": 8192, "cuda": 262144}  # on a processor, few enough to stay in its cache


@dataclass(frozen=True)
class Extractor:
    ensemble: Ensemble
    vocabulary: Vocabulary
    labels: Sequence[str]
    names: Names  # of the training games
    checksum: int = 0  # of the stored weights: scores are comparable only when it is the same

    @classmethod
    def load(cls, model: str | PathLike[str] | None = None, device: str = "auto") -> "Extractor":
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
        by_length: defaultdict[int, list[tuple[int, list[int], Candidate]]] = defaultdict(list)
        labels: list[str] = []
        for sentence in sentences:
            words = self.vocabulary.ids(sentence.tokens)
            for candidate in sentence.candidates:
                by_length[len(words)].append((len(labels), words, candidate))
                labels.append(NONE)
        device = next(self.ensemble.parameters()).device
        for length, pairs in by_length.items():
            size = _BATCH_TOKENS.get(device.type, _BATCH_TOKENS["cpu"]) // length
            for start in range(0, len(pairs), size):
                places, rows, candidates = zip(*pairs[start : start + size], strict=True)
                for place, label in zip(places, self._vote(rows, candidates, device), strict=True):
                    labels[place] = self.labels[label]
        return labels

    @torch.inference_mode()
    def _vote(self, words: Sequence[list[int]], candidates: Sequence[Candidate], device: torch.device) -> list[int]:
        spans = torch.tensor([candidate.spans for candidate in candidates], device=device)
        labels: list[int] = self.ensemble(torch.tensor(words, device=device), spans).exp().sum(0).argmax(-1).tolist()
        return labels
