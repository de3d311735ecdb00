"""AdaBoost of decision stumps that sorts each column once, where scikit-learn sorts it again for every stump."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy.sparse import csc_array
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from leakcheck.analyses.dataset import Floats, Integers

_TINY = 1e-12  # above the rounding of a running sum


class BoostedStumps(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """For two classes, the same model as scikit-learn's `AdaBoostClassifier`, but for ties between equal splits."""

    def __init__(self, n_estimators: int = 50, learning_rate: float = 1.0) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate

    def fit(self, X: Any, y: Any) -> BoostedStumps:
        values = np.asarray(X, dtype=np.float32)
        self.classes_, labels = np.unique(y, return_inverse=True)
        splits, weights = _Splits(values, labels), np.full(len(labels), 1 / len(labels))
        stumps = []
        for _ in range(self.n_estimators):
            column, cut, below, above = splits.best(weights)
            wrong = np.where(values[:, column] > np.float64(cut), above, below) != labels
            error = weights[wrong].sum()
            if error >= 0.5:
                break
            say = self.learning_rate * np.log((1 - error) / error) if error > 0 else 1.0
            stumps.append((column, cut, say * (2 * below - 1), say * (2 * above - 1)))
            if error == 0:
                break
            weights[wrong] *= np.exp(say)
            weights /= weights.sum()
        self.stumps_ = np.array(stumps).reshape(-1, 4)
        self.stumps_[:, 2:] *= 2 / (np.abs(self.stumps_[:, 2]).sum() or 1)
        return self

    def votes(self, X: Any) -> Floats:
        """Each column's part of the decision function."""
        values = np.asarray(X, dtype=np.float32)
        votes = np.zeros(values.shape)
        for column, cut, below, above in self.stumps_:
            votes[:, int(column)] += np.where(values[:, int(column)] > cut, above, below)
        return votes

    def decision_function(self, X: Any) -> Floats:
        total: Floats = self.votes(X).sum(axis=1)
        return total.round(12)  # equal votes must tie, whatever the order of the sum

    def predict_proba(self, X: Any) -> Floats:
        risk = expit(self.decision_function(X))
        return np.column_stack([1 - risk, risk])


class _Splits:
    """The cuts of each column that can be the best, and one after its last value that cuts nothing off."""

    def __init__(self, values: Any, labels: Integers) -> None:
        cuts, codes = zip(*(_cuts(column, labels) for column in values.T), strict=True)
        sizes = [len(found) for found in cuts]
        self._columns, self._cuts = np.repeat(np.arange(len(sizes)), sizes), np.concatenate(cuts)
        cell = np.concatenate(codes) + np.repeat(np.cumsum([0, *sizes[:-1]]), len(labels))
        row = np.tile(np.arange(len(labels), dtype=np.int32), len(sizes))
        # Each range has two lines, one for each class, so that one product weighs both.
        line = (2 * cell + labels[row]).astype(np.int32)
        self._rows_by_range = csc_array((np.ones(len(row)), (line, row)), shape=(2 * sum(sizes), len(labels)))
        self._labels = labels

    def best(self, weights: Floats) -> tuple[int, float, int, int]:
        """The column and cut of least Gini impurity, and the majority class below and above the cut."""
        total, total_events = weights.sum(), weights @ self._labels
        # One running sum serves all columns, since each earlier column adds exactly the total. Read as complex
        # numbers, both classes are summed in one pass.
        running = (self._rows_by_range @ weights).view(np.complex128).cumsum()
        events = running.imag - self._columns * total_events
        rows = running.real + running.imag - self._columns * total
        other_rows, other_events = total - rows, total_events - events
        at = (events**2 / np.maximum(rows, _TINY) + other_events**2 / np.maximum(other_rows, _TINY)).argmax()
        below, above = 2 * events[at] > rows[at], 2 * other_events[at] > other_rows[at]
        return int(self._columns[at]), float(self._cuts[at]), int(below), int(above)


def _cuts(column: Any, labels: Integers) -> tuple[Floats, Integers]:
    """The cuts, and how many of them lie below each row. Gini impurity is never least within a run of one class."""
    distinct, code, rows = np.unique(column, return_inverse=True, return_counts=True)
    rate = np.bincount(code, labels) / rows
    kept = np.append((rate[1:] != rate[:-1]) | (rate[1:] % 1 > 0), True)
    middles = (np.append(distinct[1:], np.inf) + distinct.astype(float)) / 2
    return middles[kept], (kept.cumsum() - kept)[code]
