"""ROUGE-L (Lin 2004), as the COCO caption scorer computes it."""

from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from tabscribe.metrics.base import ratio
from tabscribe.metrics.references import References
from tabscribe.metrics.tokens import Tokens

_BETA = 1.2


class RougeL:
    def __init__(self, references: References) -> None:
        self._references = references
        self.signature = f"{references.signature}|beta:{_BETA}"

    def statistics(self, texts: Sequence[str]) -> list[list[float]]:
        pairs = zip(map(self._references.split, texts), self._references.tokens, strict=True)
        return [[1, _f_score(tokens, group)] for tokens, group in pairs]

    def scores(self, totals: Sequence[float]) -> dict[str, float]:
        return {"rouge_l": 100 * totals[1] / totals[0]}


def _f_score(tokens: Tokens, group: Sequence[Tokens]) -> float:
    """Precision and recall are each the best of any reference, so they may come from different ones."""
    common = [LCSseq.similarity(tokens, reference) for reference in group]
    precision = ratio(max(common), len(tokens))
    recall = max(map(ratio, common, map(len, group), strict=True))
    return ratio((1 + _BETA**2) * precision * recall, recall + _BETA**2 * precision)
