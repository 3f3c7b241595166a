"""Paired bootstrap resampling (Koehn 2004): every system is scored on the same resampled test sets."""

from collections.abc import Sequence

import numpy as np

from tabscribe.metrics.base import Metric, Score
from tabscribe.metrics.ngrams import Floats

RESAMPLES = 1000
_SEED = 1


def compare(metric: Metric, statistics: Sequence[Floats]) -> list[dict[str, Score]]:
    """Each system's scores with 95% intervals and, after the first, its differences from the first."""
    observed = [metric.scores(rows.sum(axis=0).tolist()) for rows in statistics]
    resampled = _resample(metric, statistics)
    signature = f"{metric.signature}|bootstrap:{RESAMPLES}|seed:{_SEED}"
    results: list[dict[str, Score]] = [{} for _ in statistics]
    for name, baseline in observed[0].items():
        samples = np.array([[scores[name] for scores in system] for system in resampled])
        results[0][name] = Score(baseline, signature, _interval(samples[0]))
        for system in range(1, len(statistics)):
            score, differences = observed[system][name], samples[system] - samples[0]
            p_value = _p_value(differences, score - baseline)
            results[system][name] = Score(score, signature, _interval(samples[system]), _interval(differences), p_value)
    return results


def _resample(metric: Metric, statistics: Sequence[Floats]) -> list[list[dict[str, float]]]:
    random, size = np.random.default_rng(_SEED), len(statistics[0])
    scores: list[list[dict[str, float]]] = [[] for _ in statistics]
    for _ in range(RESAMPLES):
        times_drawn = np.bincount(random.integers(size, size=size), minlength=size).astype(np.float64)
        for system, rows in zip(scores, statistics, strict=True):
            system.append(metric.scores((times_drawn @ rows).tolist()))
    return scores


def _interval(samples: Floats) -> tuple[float, float]:
    low, high = np.percentile(samples, [2.5, 97.5])
    return float(low), float(high)


def _p_value(differences: Floats, observed: float) -> float:
    """How often the resampled difference, centred on zero as it would be without a true one, is as large."""
    as_large = np.abs(differences - observed) >= abs(observed) - 1e-12
    return (int(as_large.sum()) + 1) / (len(differences) + 1)
