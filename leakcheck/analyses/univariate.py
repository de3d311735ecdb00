"""Logistic regression of the outcome on one feature at a time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.stats import false_discovery_control, norm

from leakcheck.analyses.dataset import Dataset, Floats, Integers
from leakcheck.cohort.privacy import LEAST_GROUP
from leakcheck.metrics.logistic import fit_logistic, information, risk_of

MIN_ROWS = 10
MAX_LEVELS = 30


@dataclass
class Term:
    name: str
    unit: str
    rows: int
    slope: float | None  # None where the feature separates the classes, so that no finite odds ratio exists
    error: float | None
    p: float
    q: float = 1.0  # after Benjamini and Hochberg's correction


def univariate(data: Dataset) -> list[Term]:
    """One term for each number and each common category, fitted on the rows that have it; smallest p first."""
    terms = []
    for name, unit, column in _columns(data):
        present = ~np.isnan(column)
        x, y = column[present], data.outcome[present]
        if len(x) >= MIN_ROWS and np.ptp(x) > 0 and np.ptp(y) > 0:
            terms.append(Term(name, unit, len(x), *_regress(x - x.mean(), y, data.patients[present])))
    for term, q in zip(terms, false_discovery_control([term.p for term in terms]), strict=True):
        term.q = float(q)
    return sorted(terms, key=lambda term: term.p)


def _columns(data: Dataset) -> Iterator[tuple[str, str, Floats]]:
    for feature, (name, column) in enumerate(zip(data.names, data.values.T, strict=True)):
        present = ~np.isnan(column)
        distinct = np.unique(column[present])
        if feature in data.levels:
            # Counting patients keeps one patient's own category out of the report.
            pairs = np.unique(np.column_stack([column, data.patients])[present], axis=0)
            counts = np.unique(pairs[:, 0], return_counts=True)[1]
            common = [at for at in np.argsort(-counts, kind="stable")[:MAX_LEVELS] if counts[at] >= LEAST_GROUP]
            for level in distinct[common[-1:] if len(distinct) == 2 else common]:
                indicator = np.where(np.isnan(column), np.nan, column == level)
                yield f"{name} = {data.levels[feature][int(level)]}", "against the rest", indicator
        elif len(distinct) == 2:
            is_flag = set(distinct) == {0, 1}
            named = is_flag or all(data.may_describe(column == value) for value in distinct)
            unit = f"{distinct[1]:g} against {distinct[0]:g}" if named else "the higher value against the lower"
            yield name, unit, (column - distinct[0]) / np.ptp(distinct)
        elif len(distinct) > 2:
            yield name, "per standard deviation", column / np.nanstd(column)


def _regress(x: Floats, y: Integers, patients: Integers) -> tuple[float | None, float | None, float]:
    """The slope, its standard error and Wald's p-value; under separation, the score test's p-value alone."""
    design = np.array([np.ones(len(x)), x])
    separated = x[y == 0].max() <= x[y == 1].min() or x[y == 1].max() <= x[y == 0].min()
    fitted = None if separated else fit_logistic(design, y)
    risk = np.full(len(y), y.mean()) if fitted is None else risk_of(fitted @ design)
    covariance = np.linalg.pinv(information(design, risk))
    influence = covariance[1] @ design * (y - risk)  # each row's, on the slope
    variance = covariance[1, 1]
    _, patient = np.unique(patients, return_inverse=True)
    if patient.max() + 1 < len(x):
        # The robust error is too small for a rare feature, so it only ever widens the ordinary one.
        variance = max(variance, (np.bincount(patient, influence) ** 2).sum())
    error = float(np.sqrt(variance))
    p = float(2 * norm.sf(abs(influence.sum() if fitted is None else fitted[1]) / error))
    return (None, None, p) if fitted is None else (float(fitted[1]), error, p)
