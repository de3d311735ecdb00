"""The reference models with their small default grids, and the wrapper for a user's own estimator."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from typing import Any, TypeAlias

from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from leakcheck.analyses.stumps import BoostedStumps
from leakcheck.errors import InputError

INSTALL_XGBOOST = "Install it with: pip install 'leakcheck-audit[xgboost]'"

# liblinear keeps one random generator for the whole process, which the threads of a Dask worker would share.
_LIBLINEAR = threading.Lock()


@dataclass(frozen=True)
class Model:
    name: str
    estimator: Any
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    calibrate: bool = False  # its scores rank patients but are not probabilities
    max_rows: int | None = None  # fit on a sample of this many training rows

    @cached_property
    def _parameters(self) -> dict[str, Any]:
        return dict(self.estimator.get_params())

    @property
    def prepares_itself(self) -> bool:
        return any(isinstance(part, ColumnTransformer) for part in self._parameters.values())

    def fresh(self, seed: int, **settings: Any) -> Any:
        """An unfitted copy, with every random state that was left open set to `seed`."""
        unseeded = [name for name, value in self._parameters.items() if name.endswith("random_state") and value is None]
        return clone(self.estimator).set_params(**(dict.fromkeys(unseeded, seed) | settings))


Estimator: TypeAlias = Any  # a name from `REFERENCE`, a `Model`, or any scikit-learn classifier


class _Liblinear(LogisticRegression):  # type: ignore[misc]
    def fit(self, X: Any, y: Any) -> Any:
        with _LIBLINEAR:
            return super().fit(X, y)


def _lasso() -> Model:
    # scikit-learn 1.8 replaced `penalty` by `l1_ratio`.
    l1 = {"penalty": "l1"} if LogisticRegression().l1_ratio is None else {"l1_ratio": 1.0}
    # liblinear penalises the intercept too, unless it is scaled up.
    estimator = _Liblinear(solver="liblinear", C=0.1, intercept_scaling=10, tol=1e-3, **l1)
    return Model("LASSO logistic regression", estimator, {"C": [0.03, 0.1, 0.5]})


def _forest() -> Model:
    estimator = RandomForestClassifier(n_estimators=100, min_samples_leaf=3)
    return Model("Random forest", estimator, {"min_samples_leaf": [3, 10]})


def _xgboost() -> Model:
    if not has_xgboost():
        raise InputError(f"XGBoost is not installed. {INSTALL_XGBOOST}")
    from xgboost import XGBClassifier

    estimator = XGBClassifier(
        n_estimators=120, learning_rate=0.07, max_depth=3, max_bin=64, subsample=0.8, colsample_bytree=0.5, n_jobs=1
    )
    return Model("XGBoost", estimator, {"max_depth": [2, 4]})


def _boosting() -> Model:
    if has_xgboost():
        return _xgboost()
    estimator = HistGradientBoostingClassifier(max_iter=120, learning_rate=0.07, max_depth=3, early_stopping=False)
    return Model("Gradient boosting", estimator, {"max_depth": [2, 4]})


def _adaboost() -> Model:
    return Model("AdaBoost", BoostedStumps(n_estimators=100, learning_rate=0.5), calibrate=True)


def _svm() -> Model:
    # Without class weights a rare outcome gives a margin that ranks poorly. Fitting time is quadratic in the rows.
    return Model("RBF SVM", SVC(class_weight="balanced"), {"C": [0.3, 2.0]}, calibrate=True, max_rows=5000)


REFERENCE: dict[str, Callable[[], Model]] = {
    "lasso": _lasso,
    "forest": _forest,
    "xgboost": _xgboost,
    "boosting": _boosting,
    "adaboost": _adaboost,
    "svm": _svm,
}


def has_xgboost() -> bool:
    return find_spec("xgboost") is not None


def as_model(estimator: Estimator) -> Model:
    if isinstance(estimator, Model):
        return estimator
    if isinstance(estimator, str):
        if estimator not in REFERENCE:
            raise InputError(f"There is no model named {estimator!r}. Choose from: {', '.join(REFERENCE)}.")
        return REFERENCE[estimator]()
    scores = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
    if isinstance(estimator, type) or not (scores and hasattr(estimator, "get_params")):
        raise InputError(
            f"{estimator!r} is not a scikit-learn classifier with predict_proba or decision_function. "
            "Pass an instance, such as LogisticRegression()."
        )
    last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    return Model(type(last).__name__, estimator, calibrate=not hasattr(estimator, "predict_proba"))


def as_models(estimators: Estimator | Sequence[Estimator]) -> list[Model]:
    models = [as_model(one) for one in (estimators if isinstance(estimators, list | tuple) else [estimators])]
    if not models:
        raise InputError(f"Give at least one model. Choose from: {', '.join(REFERENCE)}.")
    return models
