"""Choose the metrics that fit a test set, and score texts with them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from tabscribe.errors import DataError, SettingsError
from tabscribe.metrics import bootstrap
from tabscribe.metrics.base import Metric, Score
from tabscribe.metrics.bleu import Bleu
from tabscribe.metrics.cider import Cider
from tabscribe.metrics.meteor import FUNCTION_WORDS, Meteor
from tabscribe.metrics.ngrams import Floats
from tabscribe.metrics.nist import Nist
from tabscribe.metrics.parent import Parent
from tabscribe.metrics.references import References
from tabscribe.metrics.relations import ContentSelection, Extract, RelationGeneration
from tabscribe.metrics.rouge import RougeL
from tabscribe.metrics.slot_error import SlotErrorRate
from tabscribe.metrics.tokens import COCO, DATASET_TOKENIZERS, MTEVAL
from tabscribe.metrics.wordnet import WordNet
from tabscribe.table import Example

VERSION = 1  # in every signature; raised by any change that moves a score

_OVERLAP = ("bleu", "nist", "meteor", "rouge_l", "cider", "parent")
_GENERATION = ("rg_count", "rg_precision")
_SELECTION = ("cs_precision", "cs_recall", "co")
METRICS = (*_OVERLAP, "slot_error", *_GENERATION, *_SELECTION)
_SHARED_SCORERS = dict.fromkeys(_GENERATION, "rg") | dict.fromkeys(_SELECTION, "cs")
_NEED_REFERENCES = frozenset({*_OVERLAP, *_SELECTION})
_DEFAULTS = {"e2e": (*_OVERLAP, "slot_error"), "rotowire": ("bleu", *_GENERATION, *_SELECTION)}


@dataclass(frozen=True, kw_only=True)
class MetricOptions:
    wordnet: Path | None = None  # a WordNet 3.0 database, which adds METEOR's synonym stage
    function_words: Collection[str] = FUNCTION_WORDS  # the words that METEOR counts at a third of the others
    extractor: Path | None = None  # in place of the bundled one


class Evaluator:
    """Scores any number of systems on one test set. What depends only on the set is worked out once."""

    def __init__(
        self, examples: Iterable[Example], metrics: Iterable[str] | None = None, options: MetricOptions | None = None
    ) -> None:
        """`metrics` are names from `METRICS`; by default, all that apply to these examples."""
        self._examples = list(examples)
        self._options = options or MetricOptions()
        self._names = _choose(self._examples, metrics)
        scorers = dict.fromkeys(_SHARED_SCORERS.get(name, name) for name in self._names)
        self._metrics = [self._build(scorer) for scorer in scorers]

    def score(self, texts: Sequence[str]) -> dict[str, Score]:
        """Score one text for each example, in order."""
        self._check_count(texts)
        scores: dict[str, Score] = {}
        for metric in self._metrics:
            totals = _statistics(metric, texts).sum(axis=0).tolist()
            scores |= {name: Score(score, metric.signature) for name, score in metric.scores(totals).items()}
        return self._chosen(scores)

    def compare(self, systems: Sequence[Sequence[str]]) -> list[dict[str, Score]]:
        """Score each system's texts with bootstrap intervals, and test each system against the first."""
        for texts in systems:
            self._check_count(texts)
        by_system = [[_statistics(metric, texts) for metric in self._metrics] for texts in systems]
        results: list[dict[str, Score]] = [{} for _ in systems]
        for metric, statistics in zip(self._metrics, zip(*by_system, strict=True), strict=True):
            for result, scores in zip(results, bootstrap.compare(metric, statistics), strict=True):
                result |= scores
        return [self._chosen(result) for result in results]

    def _check_count(self, texts: Sequence[str]) -> None:
        if len(texts) != len(self._examples):
            raise DataError(
                f"There are {len(texts)} texts for {len(self._examples)} tables. Give one text for each, in order."
            )

    def _chosen(self, scores: dict[str, Score]) -> dict[str, Score]:
        suffix = f"|tables:{len(self._examples)}|version:{VERSION}"
        return {name: replace(scores[name], signature=scores[name].signature + suffix) for name in self._names}

    def _build(self, scorer: str) -> Metric:
        examples, options, wordnet = self._examples, self._options, self._options.wordnet
        builders: dict[str, Callable[[], Metric]] = {
            "bleu": lambda: Bleu(self._words, smooth=examples[0].dataset not in DATASET_TOKENIZERS),
            "nist": lambda: Nist(self._words),
            "meteor": lambda: Meteor(self._coco, options.function_words, WordNet(wordnet) if wordnet else None),
            "rouge_l": lambda: RougeL(self._coco),
            "cider": lambda: Cider(self._coco),
            "parent": lambda: Parent(self._words),
            "slot_error": lambda: SlotErrorRate(examples),
            "rg": lambda: RelationGeneration(*self._extraction),
            "cs": lambda: ContentSelection(*self._extraction, [example.texts[0] for example in examples]),
        }
        return builders[scorer]()

    @cached_property
    def _words(self) -> References:
        return References(self._examples, DATASET_TOKENIZERS.get(self._examples[0].dataset, MTEVAL))

    @cached_property
    def _coco(self) -> References:
        own = DATASET_TOKENIZERS.get(self._examples[0].dataset)
        return References(self._examples, own.then(COCO) if own else COCO)

    @cached_property
    def _extraction(self) -> tuple[Extract, str]:
        """The extractor for these tables, which remembers its last texts for the next metric, and its signature."""
        from tabscribe.metrics.extractor import Extractor  # imports PyTorch

        if strangers := [example for example in self._examples if "PLAYER_NAME" not in example.table.fields]:
            raise DataError(f"{strangers[0].origin}: RG, CS and CO need RotoWire's box scores. Choose other metrics.")
        extractor, tables = Extractor.load(self._options.extractor), [example.table for example in self._examples]
        remembering = lru_cache(maxsize=1)(lambda texts: extractor.extract(tables, texts))
        return lambda texts: remembering(tuple(texts)), f"extraction:2019|extractor:{extractor.checksum:08x}"


def evaluate(
    examples: Iterable[Example],
    texts: Sequence[str],
    metrics: Iterable[str] | None = None,
    options: MetricOptions | None = None,
) -> dict[str, Score]:
    """Score one text for each example, with the named metrics or all that apply."""
    return Evaluator(examples, metrics, options).score(texts)


def _statistics(metric: Metric, texts: Sequence[str]) -> Floats:
    return np.asarray(metric.statistics(texts), dtype=np.float64)


def _choose(examples: Sequence[Example], wanted: Iterable[str] | None) -> list[str]:
    """The metrics to compute. A score over fewer examples than were given would mislead, so none is ever skipped."""
    if not examples:
        raise DataError("There are no tables to score texts against. Check that the file has rows.")
    if unread := next((example for example in examples if example.problem), None):
        raise DataError(unread.problem)
    names = list(_DEFAULTS.get(examples[0].dataset, _OVERLAP) if wanted is None else wanted)
    if unknown := [name for name in names if name not in METRICS]:
        raise SettingsError(f"There is no metric {unknown[0]!r}. Choose from: {', '.join(METRICS)}.")
    bare = [example for example in examples if not example.texts]
    if wanted is None and len(bare) == len(examples):
        names = [name for name in names if name not in _NEED_REFERENCES] or names
    if len(bare) == len(examples) and _NEED_REFERENCES.intersection(names):
        raise DataError("The tables have no reference texts to compare with. Name their column with --text.")
    if bare and _NEED_REFERENCES.intersection(names):
        raise DataError(
            f"{bare[0].origin}: no reference text ({len(bare)} of {len(examples)} tables lack one). "
            "Fill them in, or remove those tables and their texts."
        )
    return names
