"""The field's metrics, equal to their reference scorers. They share no patterns or weights with the checker."""

from tabscribe.metrics.base import Score
from tabscribe.metrics.evaluation import METRICS, Evaluator, MetricOptions, evaluate
from tabscribe.metrics.slot_error import SlotErrors, slot_errors

__all__ = ["METRICS", "Evaluator", "MetricOptions", "Score", "SlotErrors", "evaluate", "slot_errors"]
