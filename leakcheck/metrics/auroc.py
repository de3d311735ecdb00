"""Further intervals for one AUROC, and DeLong's comparison of two. Both classes must be present."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from leakcheck.metrics.intervals import REPLICATES, Z, interval
from leakcheck.metrics.predictions import Array
from leakcheck.metrics.ranking import Ranking
from leakcheck.metrics.resampling import draw_by_class


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # the standard error

    def interval(self, least: float = 0) -> tuple[float, float] | None:
        """None if the sample shows no variance, as after perfect separation, or is too small to show any."""
        if not self.error > 1e-12:
            return None
        return max(self.value - Z * self.error, least), min(self.value + Z * self.error, 1)

    @property
    def p_value(self) -> float | None:
        """Two-sided, against a true value of 0."""
        if self.error > 1e-12:
            return math.erfc(abs(self.value) / self.error / math.sqrt(2))
        return 1.0 if self.value == 0 else None


def delong(event: Array, score: Array, unit: Array | None = None) -> Estimate:
    return _from_placements(event, _placements(event, score), unit)


def delong_difference(event: Array, first: Array, second: Array, unit: Array | None = None) -> Estimate:
    """The first AUROC minus the second, on the same rows."""
    return _from_placements(event, _placements(event, first) - _placements(event, second), unit)


def _placements(event: Array, score: Array) -> Array:
    """For each row, the share of the other class against which it is ranked rightly."""
    level = np.unique(score, return_inverse=True)[1]
    positives, negatives = np.bincount(level, event), np.bincount(level, ~event)
    below = (negatives.cumsum() - negatives / 2) / negatives.sum()
    above = 1 - (positives.cumsum() - positives / 2) / positives.sum()
    return np.asarray(np.where(event, below[level], above[level]))


def _from_placements(event: Array, placements: Array, unit: Array | None) -> Estimate:
    """The rows of one unit are summed before squaring, since they are not independent."""
    value = float(placements[event].mean())
    index = np.arange(len(event)) if unit is None else np.unique(unit, return_inverse=True)[1]
    influence = placements - value
    for side in (event, ~event):
        units = np.count_nonzero(np.bincount(index[side]))
        if units < 2:
            return Estimate(value, math.nan)
        influence[side] *= math.sqrt(units / (units - 1)) / side.sum()
    return Estimate(value, math.sqrt((np.bincount(index, influence) ** 2).sum()))


def cortes_mohri(positives: int, negatives: int, errors: int) -> Estimate:
    """The mean and deviation of the AUROC over all rankings, with a cut, that make this many errors."""
    fp = np.arange(max(0, errors - positives), min(errors, negatives) + 1)
    fn = errors - fp
    tp, tn = positives - fn, negatives - fp
    log_factorial = np.concatenate([[0], np.log(np.arange(1, positives + negatives + 1)).cumsum()])
    orders = log_factorial[tp + fp] + log_factorial[tn + fn] - log_factorial[np.array([tp, fp, tn, fn])].sum(axis=0)
    weight = np.exp(orders - orders.max())
    means = 1 - (fp / negatives + fn / positives) / 2
    # On each side of the cut the order is random, with the variance of the Mann-Whitney statistic.
    within = ((tp + fp + 1.0) * tp * fp + (tn + fn + 1.0) * tn * fn) / 12 / float(positives * negatives) ** 2
    mean = float(np.average(means, weights=weight))
    return Estimate(mean, math.sqrt(np.average(within + (means - mean) ** 2, weights=weight)))


@np.errstate(all="ignore")
def stratified_bootstrap(event: Array, score: Array, seed: int = 0) -> tuple[float | None, float | None]:
    draws = draw_by_class(event, REPLICATES, seed)
    values = Ranking(event, score).scores(draws, 160, ("auroc",))["auroc"].clip(0, 1)
    return interval(float(values[0]), values[1:], int(min(event.sum(), (~event).sum())))


def interval_from_counts(auroc: float, positives: int, negatives: int) -> tuple[float, float]:
    """Every true AUROC within 1.96 of its own Hanley-McNeil standard errors; it has width even at 1.0.

    Both classes get their mean size in the numerator, so that the interval does not depend on which is positive.
    """
    others = (positives + negatives) / 2 - 1

    def reach(bound: float) -> float:
        inside = auroc
        for _ in range(50):
            true = (inside + bound) / 2
            variance = true * (1 - true) * (1 + others * ((1 - true) / (2 - true) + true / (1 + true)))
            fits = (auroc - true) ** 2 <= Z**2 * variance / (positives * negatives)
            inside, bound = (true, bound) if fits else (inside, true)
        return inside

    return reach(0), reach(1)
