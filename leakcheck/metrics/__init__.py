"""Metrics with chance levels and bootstrap intervals: pure functions on arrays, without pandas or scipy."""

from leakcheck.metrics.evaluation import evaluate, inflation, point_scores
from leakcheck.metrics.predictions import Predictions

__all__ = ["Predictions", "evaluate", "inflation", "point_scores"]
