"""Choose the metrics that fit a test set, and score texts with them."""

from collections.abc import Iterable, Sequence

from tabscribe.errors import DataError
from tabscribe.metrics.base import Metric, Score
from tabscribe.metrics.bleu import Bleu
from tabscribe.metrics.cider import Cider
from tabscribe.metrics.nist import Nist
from tabscribe.metrics.parent import Parent
from tabscribe.metrics.references import References
from tabscribe.metrics.rouge import RougeL
from tabscribe.metrics.slot_error import SlotErrorRate
from tabscribe.metrics.tokens import COCO, DATASET_TOKENIZERS, MTEVAL
from tabscribe.table import Example

METRICS = ("bleu", "nist", "rouge_l", "cider", "parent", "slot_error")


class Evaluator:
    def __init__(self, examples: Iterable[Example], metrics: Iterable[str] | None = None) -> None:
        self._examples = examples = list(examples)
        own = DATASET_TOKENIZERS.get(examples[0].dataset)
        words, coco = References(examples, own or MTEVAL), References(examples, COCO)
        makers = {
            "bleu": lambda: Bleu(words, smooth=not own),
            "nist": lambda: Nist(words),
            "rouge_l": lambda: RougeL(coco),
            "cider": lambda: Cider(coco),
            "parent": lambda: Parent(words),
            "slot_error": lambda: SlotErrorRate(examples),
        }
        names = metrics or [name for name in METRICS if name != "slot_error" or examples[0].dataset == "e2e"]
        self._metrics: list[Metric] = [makers[name]() for name in names]

    def score(self, texts: Sequence[str]) -> dict[str, Score]:
        if len(texts) != len(self._examples):
            raise DataError(f"{len(texts)} texts for {len(self._examples)} tables.")
        return {
            name: Score(value, metric.signature)
            for metric in self._metrics
            for name, value in metric.scores([sum(column) for column in zip(*metric.statistics(texts))]).items()
        }


def evaluate(
    examples: Iterable[Example], texts: Sequence[str], metrics: Iterable[str] | None = None
) -> dict[str, Score]:
    return Evaluator(examples, metrics).score(texts)
