"""Further intervals for one AUROC, and DeLong's comparison of two. Both classes must be present."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from leakcheck.metrics.intervals import REPLICATES, Z, interval, student
from leakcheck.metrics.logistic import risk_of
from leakcheck.metrics.predictions import Array
from leakcheck.metrics.ranking import Ranking
from leakcheck.metrics.resampling import draw_by_class, effective_units
from leakcheck.metrics.tasks import Binary
from leakcheck.metrics.unseen import disagreement, largest_share, with_unseen

Interval = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # the standard error

    @property
    def varies(self) -> bool:
        """Not after perfect separation, nor in a sample too small to show any variance."""
        return self.error > 1e-12

    @property
    def p_value(self) -> float | None:
        """Two-sided, against a true value of 0."""
        if self.varies:
            return math.erfc(abs(self.value) / self.error / math.sqrt(2))
        return 1.0 if self.value == 0 else None


def other_intervals(
    event: Array, score: Array, label: Array | None, unit: Array | None, seed: int = 0, replicates: int = REPLICATES
) -> dict[str, Interval | None]:
    """By each method that applies: all but DeLong's assume independent rows. `unit` counts from 0."""
    estimate = delong(event, score, unit)
    found = {"DeLong": _on_logit_scale(estimate, _fewest_units(event, unit))}
    if unit is None:
        found["stratified bootstrap"] = stratified_bootstrap(event, score, seed, replicates)
        if label is not None:
            reach = Z * cortes_mohri(int(event.sum()), int((~event).sum()), int((label != event).sum())).error
            found["Cortes-Mohri"] = (max(estimate.value - reach, 0), min(estimate.value + reach, 1)) if reach else None
    return found


def _on_logit_scale(auroc: Estimate, units: float) -> Interval | None:
    """Near 1, an AUROC's error shrinks as it rises, so a symmetric interval would lie too high."""
    if not auroc.varies:
        return None
    reach = student(units) * auroc.error / (auroc.value * (1 - auroc.value))
    low, high = risk_of(math.log(auroc.value / (1 - auroc.value)) + np.array([-reach, reach]))
    unseen = largest_share(units)
    return min(float(low), auroc.value * (1 - unseen)), max(float(high), auroc.value * (1 - unseen) + unseen)


def difference_interval(event: Array, first: Array, second: Array, unit: Array | None) -> Interval | None:
    """From DeLong's error, with room for an unseen patient on whom the two scores disagree."""
    gap, units = delong_difference(event, first, second, unit), _fewest_units(event, unit)
    if not gap.varies:
        return None
    rows = np.arange(len(event))
    reach = math.hypot(student(units) * gap.error, largest_share(units) * disagreement(first, rows, second, rows))
    return max(gap.value - reach, -1), min(gap.value + reach, 1)


def _fewest_units(event: Array, unit: Array | None) -> float:
    return min(effective_units(event, unit), effective_units(~event, unit))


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
def stratified_bootstrap(event: Array, score: Array, seed: int = 0, replicates: int = REPLICATES) -> Interval | None:
    draws = draw_by_class(event, replicates, seed)
    values = Ranking(event, score).scores(draws, 160, ("auroc",))["auroc"].clip(0, 1)
    unseen = with_unseen(Binary(event, score, None, False, {}), None, draws, {"auroc": values[1:]}, seed)
    return interval(float(values[0]), values[1:], _fewest_units(event, None), unseen["auroc"])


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
