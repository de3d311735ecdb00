"""Logistic regression on a term or two, without a penalty."""

from __future__ import annotations

import numpy as np

from leakcheck.metrics.predictions import Array

_STEPS = 50


def risk_of(logit: Array) -> Array:
    return np.asarray((1 + np.tanh(logit / 2)) / 2)


def information(design: Array, risk: Array) -> Array:
    return np.asarray((design * (risk * (1 - risk))) @ design.T)


def fit_logistic(design: Array, event: Array, offset: Array | float = 0.0) -> Array | None:
    """Newton's method on terms x rows. None if there is no finite answer, as when the classes are separated."""

    def loss(coefficients: Array) -> float:
        logit = coefficients @ design + offset
        return float(np.maximum(logit, 0).sum() + np.log1p(np.exp(-np.abs(logit))).sum() - logit @ event)

    coefficients = np.zeros(len(design))
    least = loss(coefficients)
    for _ in range(_STEPS):
        risk = risk_of(coefficients @ design + offset)
        curvature = information(design, risk)
        if np.linalg.matrix_rank(curvature, hermitian=True) < len(design):
            return None
        step = np.linalg.solve(curvature, design @ (event - risk))
        if np.abs(step).max() < 1e-5:
            return np.asarray(coefficients + step)
        while (reached := loss(coefficients + step)) > least and np.abs(step).max() > 1e-9:
            step /= 2  # a full step overshoots on a term with wild values
        coefficients, least = coefficients + step, reached
    return None
