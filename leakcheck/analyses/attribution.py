"""SHAP values of a fitted model, as each source column's share of a prediction."""

from __future__ import annotations

import numpy as np
from sklearn.linear_model import LogisticRegression

from leakcheck.analyses.dataset import Dataset, Floats
from leakcheck.analyses.encoding import Encoder
from leakcheck.analyses.fitting import Fitted
from leakcheck.analyses.models import Model
from leakcheck.analyses.stumps import BoostedStumps

EXACT_ROWS = 2000
ESTIMATED_ROWS = 25
BACKGROUND_ROWS = 10
BATCH_CELLS = 2_000_000


def _kind(model: Model) -> str | None:
    """The models whose SHAP values have a closed form."""
    estimator = model.estimator
    if isinstance(estimator, LogisticRegression):
        return "linear"
    if hasattr(estimator, "get_booster"):
        return "xgboost"
    return "stumps" if isinstance(estimator, BoostedStumps) else None


def rows_to_explain(model: Model) -> int:
    return EXACT_ROWS if _kind(model) else ESTIMATED_ROWS


def shap_values(model: Model, fitted: Fitted, training: Dataset, values: Floats, seed: int) -> Floats:
    """One value for each row and source column; the columns of a one-hot encoded feature are added up."""
    kind, encode = _kind(model), fitted.encode
    if kind is None or not isinstance(encode, Encoder):
        return _estimated(fitted, training, values, seed)
    inputs = encode(values)
    if kind == "linear":
        encoded = fitted.estimator.coef_[0] * (inputs - encode(training.values).mean(axis=0))
    elif kind == "stumps":
        encoded = fitted.estimator.votes(inputs) - fitted.estimator.votes(encode(training.values)).mean(axis=0)
    else:
        from xgboost import DMatrix

        encoded = fitted.estimator.get_booster().predict(DMatrix(inputs), pred_contribs=True)[:, :-1]
    by_source = np.zeros(values.shape)
    np.add.at(by_source.T, encode.sources, encoded.T[: len(encode.sources)])
    return by_source


def shares(values: Floats) -> Floats:
    size = np.abs(values)
    total = size.sum(axis=1, keepdims=True)
    normalised: Floats = np.divide(size, total, out=np.zeros_like(size), where=total > 0)
    return normalised


def _estimated(fitted: Fitted, training: Dataset, values: Floats, seed: int) -> Floats:
    """Permutation SHAP: a row's values replace the background's in a random order, and are removed in the same order.

    That is exact for interactions of up to two features.
    """
    random, width = np.random.default_rng(seed), values.shape[1]
    background = random.permutation(training.values)[:BACKGROUND_ROWS]
    estimates = np.empty(values.shape)
    for row, estimate in zip(values, estimates, strict=True):
        turn = random.permutation(width)
        entered = turn < np.arange(width + 1)[:, None]
        masks = np.vstack([entered, ~entered])
        batches = np.array_split(masks, min(-(-masks.size * len(background) // BATCH_CELLS), len(masks)))
        risks = np.concatenate(
            [fitted.risk(np.where(batch[:, None], row, background).reshape(-1, width)) for batch in batches]
        )
        adding, removing = np.diff(risks.reshape(2, width + 1, -1).mean(axis=2))
        estimate[:] = (adding - removing)[turn] / 2
    return estimates
