"""What every metric has in common: statistics for each text, and scores from their sums.

Scores depend on the texts only through these sums, so the bootstrap resamples rows and scores nothing twice.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Score:
    """A corpus score, with the recipe that makes it comparable. Shares are on a scale of 0 to 100."""

    score: float
    signature: str
    interval: tuple[float, float] | None = None  # 95% bootstrap interval, in a comparison
    difference_interval: tuple[float, float] | None = None  # the same for this system minus the first, paired
    p_value: float | None = None  # of that difference, two-sided

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


class Metric(Protocol):
    """A scorer that is bound to one test set."""

    signature: str

    def statistics(self, texts: Sequence[str]) -> ArrayLike:
        """One row of numbers for each text."""

    def scores(self, totals: Sequence[float]) -> dict[str, float]:
        """The scores, by name, from the sum of those rows."""


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
