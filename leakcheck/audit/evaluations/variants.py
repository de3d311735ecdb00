"""Our metrics as scikit-learn computes them under other settings: weighted rows, averages over classes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from leakcheck.metrics import Predictions
from leakcheck.metrics.confusion import multiclass_scores
from leakcheck.probe.protocol.records import Array

AVERAGES = {
    "positive": "",
    "macro": "the mean over the classes",
    "weighted": "the mean over the classes, weighted by their size",
    "micro": "over all classes together",
    "negative": "of the other class",
}


@dataclass(frozen=True)
class Variant:
    average: str  # one of AVERAGES
    weighted: bool
    swapped: bool

    def describe(self) -> str:
        parts = [
            AVERAGES[self.average],
            "with weighted rows" * self.weighted,
            "with outcomes and predictions swapped" * self.swapped,
        ]
        return (
            f"{', '.join(filter(None, parts)) or 'counted as 0 in a fold that leaves it undefined'}, as in the script"
        )

    @np.errstate(all="ignore")
    def value(self, key: str, predictions: Predictions, weights: Array) -> float:
        """NaN if the predictions cannot give it."""
        ranks = key in ("auroc", "auprc", "brier") or predictions.task == "regression"
        values = predictions.score if ranks else predictions.label
        if values is None:
            return np.nan
        truth, given = np.asarray(predictions.truth), np.asarray(values)
        if self.swapped and truth.shape == given.shape:
            truth, given = given, truth
        if predictions.task == "regression":
            return _of_errors(key, truth, given, weights)
        classes = np.unique(truth) if ranks else np.union1d(truth, given)
        positive = len(classes) - 1 if predictions.positive is None else 0
        actual = truth[:, None] == classes
        support = weights @ actual
        if ranks:
            columns = (
                given.T if given.ndim == 2 else [given if n == positive else 1 - given for n in range(len(classes))]
            )
            each = np.array([_of_ranks(key, *pair, weights) for pair in zip(actual.T, columns, strict=False)])
        else:
            flagged = given[:, None] == classes
            right, predicted = weights @ (actual & flagged), weights @ flagged
            if key not in ("precision", "sensitivity", "f1") or self.average == "micro":
                whole = multiclass_scores(right[:, None], support[:, None], predicted[:, None])
                return float(np.nan_to_num(whole["accuracy" if self.average == "micro" else key][0]))
            among = {"precision": predicted, "sensitivity": support, "f1": (predicted + support) / 2}
            each = np.nan_to_num(right / among[key])
        if self.average in ("positive", "negative"):
            return float(each[positive if self.average == "positive" else positive - 1])
        return float(np.average(each, weights=support if self.average == "weighted" else None))


def _of_errors(key: str, truth: Array, given: Array, weights: Array) -> float:
    squared = np.average((truth - given) ** 2, weights=weights)
    spread = np.average((truth - np.average(truth, weights=weights)) ** 2, weights=weights)
    absolute = np.average(np.abs(truth - given), weights=weights)
    return float({"r2": 1 - squared / spread, "rmse": np.sqrt(squared), "mae": absolute}[key])


def _of_ranks(key: str, event: Array, score: Array, weights: Array) -> float:
    if key == "brier":
        return float(np.average((score - event) ** 2, weights=weights))
    level = np.unique(-score, return_inverse=True)[1]
    hits, misses = np.bincount(level, weights * event), np.bincount(level, weights * ~event)
    found = hits.cumsum()
    if key == "auroc":
        return float(misses @ (found - hits / 2) / (found[-1] * misses.sum()))
    return float(hits @ np.nan_to_num(found / (found + misses.cumsum())) / found[-1])
