"""Whether predicted probabilities can be taken at their word."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from leakcheck.metrics.logistic import fit_logistic
from leakcheck.metrics.predictions import Array


def calibration_curve(event: Array, probability: Array) -> tuple[Array, Array, Array]:
    """Mean prediction, event rate and rows in up to ten bins of about equal size."""
    bins = int(np.clip(len(event) // 20, 2, 10))
    edges = np.quantile(probability, np.arange(1, bins) / bins)
    # Rows tied at an edge get a bin of their own, or a heap of equal scores would swallow its neighbours.
    tied = edges[[np.count_nonzero(probability == edge) * bins >= len(event) for edge in edges]]
    code = np.searchsorted(edges, probability) + np.searchsorted(tied, probability, side="right")
    rows = np.bincount(code)
    used = rows > 0
    return np.bincount(code, probability)[used] / rows[used], np.bincount(code, event)[used] / rows[used], rows[used]


@dataclass(frozen=True)
class Calibration:
    observed: float  # the event rate
    predicted: float  # the mean probability
    error: float  # the mean gap between the two, over bins
    surprise: float  # how many standard deviations the bins' gaps lie above what sampling alone would give


def calibration(event: Array, probability: Array) -> Calibration:
    predicted, observed, rows = calibration_curve(event, probability)
    variance = np.maximum(rows * predicted * (1 - predicted), 1)  # one stray event in a bin near 0 proves nothing
    chi_squared, bins = float(((rows * (observed - predicted)) ** 2 / variance).sum()), len(rows)
    spread = 2 / (9 * bins)  # of the cube root, which is close to normal
    return Calibration(
        observed=float(event.mean()),
        predicted=float(probability.mean()),
        error=float(np.average(np.abs(observed - predicted), weights=rows)),
        surprise=((chi_squared / bins) ** (1 / 3) - 1 + spread) / spread**0.5,
    )


def slope_and_intercept(event: Array, probability: Array) -> tuple[float | None, float | None]:
    """Logistic recalibration: ideally 1 and 0. The intercept is fitted with the slope held at 1."""
    clipped = probability.clip(1e-6, 1 - 1e-6)
    logit, ones = np.log(clipped / (1 - clipped)), np.ones(len(event))
    both, alone = fit_logistic(np.array([ones, logit]), event), fit_logistic(ones[None], event, logit)
    return None if both is None else float(both[1]), None if alone is None else float(alone[0])


def net_benefit(event: Array, probability: Array, thresholds: Array) -> Array:
    """True positives per row, less false positives weighed by the odds of each threshold (ascending)."""
    passed = np.searchsorted(thresholds, probability, side="right")
    tp, fp = (np.bincount(passed, side, len(thresholds) + 1)[::-1].cumsum()[::-1][1:] for side in (event, ~event))
    return np.asarray((tp - fp * thresholds / (1 - thresholds)) / len(event))
