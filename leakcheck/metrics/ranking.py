"""AUROC, AUPRC and AUKC. The rows are sorted once; replicates only reweight the points of the ROC curve."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leakcheck.metrics.predictions import Array
from leakcheck.metrics.resampling import Draws

RANKING_METRICS = ("auroc", "auprc", "aukc")
_CHUNK = 1 << 16


@dataclass(frozen=True)
class Roc:
    """Counts of true and false positives along a ROC curve from (0, 0). A second axis, if any, holds replicates."""

    tp: Array
    fp: Array

    def auroc(self) -> Array:
        pairs = (np.diff(self.fp, axis=0) * (self.tp[1:] + self.tp[:-1])).sum(axis=0, dtype=np.float64)
        return np.asarray(pairs / (2.0 * self.tp[-1] * self.fp[-1]))

    def auprc(self) -> Array:
        precision = self.tp[1:] / np.maximum(self.tp[1:] + self.fp[1:], 1e-9)
        total = (np.diff(self.tp, axis=0) * precision).sum(axis=0, dtype=np.float64)
        return np.where(self.fp[-1] > 0, total / self.tp[-1], np.nan)

    def auprc_bias(self, folds: int) -> float:
        """About how far the average precision within this many random folds lies above the population's.

        A positive counts towards the precision at its own score, with a weight of one over its rank in its fold.
        """
        flagged = self.tp[1:] + self.fp[1:]
        false_share = self.fp[1:] / np.maximum(flagged - 1, 1)
        own_weight = (1 - (1 - 1 / folds) ** flagged) * folds / flagged  # the mean of 1 / (1 + a binomial count)
        return float(np.diff(self.tp) @ (false_share * own_weight) / self.tp[-1])

    def kappa(self, tp: Array, fp: Array) -> Array:
        return np.asarray((2 * self.fp[-1] * tp - 2 * self.tp[-1] * fp) / self._kappa_denominator(tp + fp))

    def _kappa_denominator(self, flagged: Array) -> Array:
        positives, negatives = self.tp[-1], self.fp[-1]
        return np.asarray(flagged * (negatives - positives) + positives * (positives + negatives))

    def aukc(self) -> Array:
        """Kappa over the false-positive rate by trapezoids, one per negative, ties interpolated."""
        negatives = int(self.fp[-1])
        area = 0.0
        for start in range(0, negatives, _CHUNK):
            fp = np.arange(start, min(start + _CHUNK, negatives), dtype=np.float64)
            end = np.searchsorted(self.fp, fp, side="right")
            slope = (self.tp[end] - self.tp[end - 1]) / (self.fp[end] - self.fp[end - 1])
            tp = self.tp[end - 1] + slope * (fp - self.fp[end - 1])
            area += float((self.kappa(tp, fp) + self.kappa(tp + slope, fp + 1)).sum())
        return np.where(self.tp[-1] > 0, np.divide(area, 2 * self.fp[-1]), np.nan)

    def aukc_by_segments(self) -> Array:
        """The same area without a step per negative, for replicates.

        Along a straight segment kappa is a ratio of linear functions, so its integral is a weighted mean of the two
        ends. The trapezoids' error is that of a single trapezoid, shrinking with the square of the steps.
        """
        kappa, denominator = self.kappa(self.tp, self.fp), self._kappa_denominator(self.tp + self.fp)
        steps = np.diff(self.fp, axis=0)
        ratio = denominator[1:] / denominator[:-1]
        growth = ratio - 1
        lean = growth / 6  # how far the far end's weight exceeds a half; the exact form cancels near zero
        curved = np.flatnonzero(np.abs(growth).max(axis=1, where=growth == growth, initial=0) > 0.03)
        r, g = ratio[curved], growth[curved]
        lean[curved] = np.where(np.abs(g) > 0.03, r / g * (1 - np.log(r) / g) - 0.5, lean[curved])
        weight = 0.5 + lean - lean / np.maximum(steps * steps, 1)
        area = (steps * (kappa[:-1] + weight * np.diff(kappa, axis=0))).sum(axis=0, dtype=np.float64)
        return np.where(self.tp[-1] > 0, area / self.fp[-1], np.nan)


class Ranking:
    """Rows in descending order of score."""

    def __init__(self, event: Array, score: Array) -> None:
        self._event = event
        self._order = np.argsort(score)[::-1]
        ordered = score[self._order]
        flagged = np.concatenate([[0], np.flatnonzero(ordered[1:] != ordered[:-1]) + 1, [len(score)]])
        tp = np.concatenate([[0], np.cumsum(event[self._order])])[flagged]
        # A point inside a run of negatives changes no area.
        keep = np.concatenate([[True], tp[2:] != tp[:-2], [True]])
        self.roc = Roc(tp[keep].astype(np.float64), (flagged - tp)[keep].astype(np.float64))

    @cached_property
    def _exact(self) -> dict[str, Array]:
        return {"auroc": self.roc.auroc(), "auprc": self.roc.auprc(), "aukc": self.roc.aukc()}

    def scores(self, draws: Draws, points: int, keys: tuple[str, ...] = RANKING_METRICS) -> dict[str, Array]:
        if not draws.resampled:
            return {key: self._exact[key].reshape(1) for key in keys}
        roc = self._reweighted(draws, self.landmarks(points))
        measures = {"auroc": roc.auroc, "auprc": roc.auprc, "aukc": roc.aukc_by_segments}
        thinned = {key: measures[key]() for key in keys}
        # Replicate 0 is the sample itself, so it shows what thinning the curve has cost.
        return {key: values + (self._exact[key] - values[0]) for key, values in thinned.items()}

    def landmarks(self, points: int) -> Array:
        """Indices of at most `points` points of the curve that keep its shape: its corners, and its top."""
        tp, fp = self.roc.tp, self.roc.fp
        if len(tp) <= points:
            return np.arange(len(tp))
        flat = np.diff(fp) == 0
        corners = np.flatnonzero(np.concatenate([[True], ~(flat[1:] & flat[:-1]), [True]]))
        eighth = max(points // 8, 2)
        spread = corners[np.linspace(0, len(corners) - 1, 4 * eighth).round().astype(int)]
        top = corners[np.geomspace(1, len(corners) - 1, eighth).round().astype(int)]
        by_recall = np.searchsorted(tp, np.linspace(0, tp[-1], 2 * eighth))
        by_false_alarms = np.searchsorted(fp, np.linspace(0, fp[-1], eighth))
        return np.unique(np.concatenate([spread, top, by_recall, by_false_alarms]))

    def _reweighted(self, draws: Draws, kept: Array) -> Roc:
        flagged = (self.roc.tp[kept] + self.roc.fp[kept]).astype(np.intp)
        point = np.empty(len(self._order), dtype=np.intp)
        point[self._order] = np.repeat(np.arange(1, len(kept)), np.diff(flagged))
        table = draws.tally(point + len(kept) * self._event, 2 * len(kept)).reshape(2, len(kept), -1)
        fp, tp = table.cumsum(axis=1) @ draws.weights
        return Roc(tp, fp)


def auroc_of(outcome: Array, score: Array) -> float:
    """For an outcome of 0 and 1 with both present. scikit-learn spends milliseconds on checking its input."""
    return float(Ranking(outcome, score).roc.auroc())


def chance_auprc(positives: int, rows: int) -> float:
    """The mean average precision of a random ranking, which in a small sample is well above the prevalence."""
    if not 0 < positives < rows:
        return np.nan
    harmonic = float((1 / np.arange(1, rows + 1)).sum())
    return (positives - 1 + harmonic * (rows - positives) / rows) / (rows - 1)


def auprc_range(positives: int, negatives: int, least_auroc: float, most_auroc: float) -> tuple[float, float]:
    """Bounds on average precision. The AUROC fixes how many negatives outrank the positives in all.

    Precision is convex in that count, so it is greatest when some positives take all of them. The least follows from
    the Cauchy-Schwarz inequality, with twice the count, since a tie costs the AUROC only half.
    """
    rank = np.arange(1, positives + 1)
    outranking = 2 * (1 - least_auroc) * positives * negatives
    least = max((rank / (rank + negatives)).sum(), np.sqrt(rank).sum() ** 2 / (rank.sum() + outranking)) / positives
    return float(least), most_auroc + (1 - most_auroc) * positives / (positives + negatives)


def ceiling_aukc(positives: int, rows: int) -> float:
    return float(Roc(np.array([0.0, positives, positives]), np.array([0.0, 0, rows - positives])).aukc())
