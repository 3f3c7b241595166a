"""Corpus BLEU (Papineni et al. 2002), computed by sacreBLEU."""

from collections.abc import Sequence

from sacrebleu.metrics.bleu import BLEU

from tabscribe.metrics.references import References

_ORDERS = 4


class Bleu:
    def __init__(self, references: References, *, smooth: bool) -> None:
        """`smooth` gives mteval's BLEU, in which an order without matches is not fatal; otherwise multi-bleu's."""
        self._split = references.split
        self._references = [[" ".join(tokens) for tokens in group] for group in references.tokens]
        self._smoothing = "exp" if smooth else "none"
        self._counter = BLEU(tokenize="none", force=True, effective_order=True)
        self.signature = f"{references.signature}|smooth:{self._smoothing}"

    def statistics(self, texts: Sequence[str]) -> list[list[float]]:
        rows: list[list[float]] = []
        for text, group in zip(texts, self._references, strict=True):
            counted = self._counter.sentence_score(" ".join(self._split(text)), group)
            rows.append([counted.sys_len, counted.ref_len, *counted.counts, *counted.totals])
        return rows

    def scores(self, totals: Sequence[float]) -> dict[str, float]:
        length, reference_length, *counts = map(round, totals)
        bleu = BLEU.compute_bleu(counts[:_ORDERS], counts[_ORDERS:], length, reference_length, self._smoothing)
        return {"bleu": bleu.score}
