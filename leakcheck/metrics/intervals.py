"""From a metric's bootstrap replicates to its 95% interval."""

from __future__ import annotations

import math

import numpy as np

from leakcheck.metrics import tasks
from leakcheck.metrics.confusion import binary_scores
from leakcheck.metrics.predictions import Array
from leakcheck.metrics.ranking import Roc, ceiling_aukc
from leakcheck.result import Metric, Scores

REPLICATES = 2000
Z = 1.959963984540054
_TAIL = 0.025


def interval(value: float, replicates: Array, units: int) -> tuple[float, float] | tuple[None, None]:
    """Percentiles, taken further out when the metric rests on few `units`: as far as Student's t reaches."""
    defined = replicates[np.isfinite(replicates)]
    if not len(defined):
        return None, None
    freedom = max(units - 1, 2)
    t = Z + (Z**3 + Z) / (4 * freedom) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)  # spares importing scipy
    tail = math.erfc(t * math.sqrt((freedom + 1) / freedom / 2)) / 2
    low, high = np.quantile(defined, [tail, 1 - tail])
    return min(float(low), value), max(float(high), value)


def supporting_units(rows: tasks.Rows, unit: Array | None) -> dict[str, int]:
    """How many units each metric rests on. For most, those of the rarest class."""
    everyone = len(rows.truth) if unit is None else len(np.unique(unit))
    if isinstance(rows, tasks.Regression):
        return dict.fromkeys(rows.keys, everyone)
    if isinstance(rows, tasks.Multiclass):
        rarest = min(_units(rows.truth == name, unit) for name in np.unique(rows.truth))
        return dict.fromkeys(rows.keys, rarest) | dict.fromkeys(("accuracy", "kappa", "mcc"), everyone)
    own = {"sensitivity": _units(rows.truth, unit), "specificity": _units(~rows.truth, unit)}
    return dict.fromkeys(rows.keys, min(own.values())) | own | dict.fromkeys(("accuracy", "brier"), everyone)


def _units(members: Array, unit: Array | None) -> int:
    return int(members.sum()) if unit is None else len(np.unique(unit[members]))


def widen_flawless(scores: Scores, rows: tasks.Binary | tasks.Multiclass, unit: Array | None) -> None:
    """A sample without a mistake resamples to itself. Bound it by the error rate that could have gone unseen."""

    def bound(members: Array) -> float:
        count = _units(members, unit)
        return float(_TAIL ** (1 / count)) if count else 0.0

    flawless = [key for key, metric in scores.items() if _equals(metric, metric.ceiling or 1)]
    hopeless = [key for key in ("sensitivity", "specificity", "precision") if _equals(scores.get(key), 0)]
    if not flawless and not hopeless:
        return
    floors = {"accuracy": bound(np.ones(len(rows.truth), dtype=bool))}
    if isinstance(rows, tasks.Binary):
        found, cleared = bound(rows.truth), bound(~rows.truth)
        positives, negatives = np.float64(rows.truth.sum()), np.float64((~rows.truth).sum())
        cells = np.array([negatives * cleared, negatives * (1 - cleared), positives * (1 - found), positives * found])
        tp = positives * min(found, cleared)
        roc = Roc(np.array([0, tp, tp, positives]), np.array([0, 0, negatives, negatives]))
        floors = {key: float(floor) for key, floor in binary_scores(*cells).items()} | floors
        floors |= {"auroc": float(roc.auroc()), "auprc": float(roc.auprc())}
        floors["aukc"] = float(roc.aukc()) / ceiling_aukc(int(positives), len(rows.truth)) if positives else 0.0
        if rows.label is not None:
            floors["precision"] = bound(rows.label)
    else:
        recalls = [bound(rows.truth == name) for name in np.unique(rows.truth)]
        floors = dict.fromkeys(rows.keys, min(recalls)) | floors
    for key in set(flawless) & set(floors):
        metric = scores[key]
        if metric.low is not None:
            metric.low = min(metric.low, floors[key] * (metric.ceiling or 1))
    for key in hopeless:
        scores[key].high = 1 - floors[key]


def _equals(metric: Metric | None, perfect: float) -> bool:
    return metric is not None and metric.value is not None and abs(metric.value - perfect) < 1e-12
