"""Everything that is learned in a round. A `Trainer` holds training rows only, so it cannot see the others."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid

from leakcheck.analyses.dataset import Dataset, Flags, Floats, Integers
from leakcheck.analyses.encoding import Encoder, Gaps, Untouched
from leakcheck.analyses.models import Model
from leakcheck.analyses.rounds import splits
from leakcheck.errors import InputError
from leakcheck.metrics import thresholds
from leakcheck.metrics.ranking import auroc_of

Threshold = Literal["prevalence", "youden", "half"]
Resample = Callable[[Any, Integers], tuple[Any, Integers]]

INNER_FOLDS = 4
ENOUGH_VALIDATION_EVENTS = 60  # further inner folds are skipped once this many events were scored


@dataclass(frozen=True)
class Guess:
    """Predictions for the held-out rows of one round."""

    risk: Floats
    flagged: Flags


@dataclass(frozen=True)
class Calibration:
    """Platt scaling. It never changes the order of the scores."""

    slope: float
    intercept: float

    @classmethod
    def learn(cls, score: Floats, outcome: Integers) -> Calibration:
        centre, spread = score.mean(), score.std() or 1.0
        fit = LogisticRegression().fit(((score - centre) / spread)[:, None], outcome)
        slope = max(fit.coef_.item(), 0.01) / spread
        return cls(slope, fit.intercept_.item() - slope * centre)

    def __call__(self, score: Floats) -> Floats:
        risk: Floats = expit(self.slope * score + self.intercept)
        return risk


@dataclass
class Fitted:
    encode: Encoder | Untouched
    estimator: Any
    calibration: Calibration | None = None
    threshold: float = 0.5
    validation_auroc: float = np.nan

    def risk(self, values: Floats) -> Floats:
        score = raw_score(self.estimator, self.encode(values))
        return self.calibration(score) if self.calibration else score

    def guess(self, values: Floats) -> Guess:
        risk = self.risk(values)
        return Guess(risk, risk >= self.threshold)


def raw_score(estimator: Any, inputs: Any) -> Floats:
    if hasattr(estimator, "predict_proba"):
        return np.asarray(estimator.predict_proba(inputs)[:, 1], dtype=float)
    return np.asarray(estimator.decision_function(inputs), dtype=float)


def choose_threshold(rule: Threshold, risk: Floats, outcome: Integers) -> float:
    if rule == "half":
        return 0.5
    if rule == "prevalence":
        return thresholds.alert_rate(outcome.mean())(outcome == 1, risk)
    if rule == "youden":
        return thresholds.youden(outcome == 1, risk)
    raise InputError(f"There is no threshold rule named {rule!r}. Choose from: prevalence, youden, half.")


class Trainer:
    """Fits models to one set of training rows. They share its preprocessing and its inner splits."""

    def __init__(self, training: Dataset, seed: int, gaps: Gaps = "fill", resample: Resample | None = None) -> None:
        self._training, self._seed, self._gaps, self._resample = training, seed, gaps, resample

    def fit(self, model: Model, threshold: Threshold = "half", tune: bool = False) -> Fitted:
        """Choose settings, calibration and threshold on inner validation rows, then fit on all the training rows."""
        candidates = list(ParameterGrid(dict(model.grid) if tune else {}))
        if not tune and threshold == "half" and not model.calibrate:
            return self._fit_once(model, {})
        outcomes = [validation.outcome for _, validation in self._inner]
        scores = [
            [trainer._fit_once(model, settings).risk(validation.values) for trainer, validation in self._inner]
            for settings in candidates
        ]
        aurocs = [np.mean(list(map(auroc_of, outcomes, by_fold))) for by_fold in scores]
        best = int(np.argmax(aurocs))
        score, outcome = np.concatenate(scores[best]), np.concatenate(outcomes)
        fitted = self._fit_once(model, candidates[best])
        fitted.validation_auroc = float(aurocs[best])
        if model.calibrate:
            fitted.calibration = Calibration.learn(score, outcome)
            score = fitted.calibration(score)
        fitted.threshold = choose_threshold(threshold, score, outcome)
        return fitted

    @cached_property
    def _inner(self) -> list[tuple[Trainer, Dataset]]:
        rarer_rows = np.bincount(self._training.outcome).min()
        needed = int(np.ceil(ENOUGH_VALIDATION_EVENTS * INNER_FOLDS / rarer_rows))
        take = self._training.take
        return [
            (Trainer(take(split.train), split.seed, self._gaps, self._resample), take(split.test))
            for split in splits(self._training, INNER_FOLDS, 1, self._seed)[:needed]
        ]

    @cached_property
    def _encoded(self) -> tuple[Encoder, Any, Integers]:
        encoder = Encoder(self._training, self._gaps)
        inputs, outcome = encoder(self._training.values), self._training.outcome
        if self._resample:
            inputs, outcome = self._resample(inputs, outcome)
        return encoder, inputs, outcome

    def _fit_once(self, model: Model, settings: dict[str, Any]) -> Fitted:
        if model.prepares_itself:
            untouched = Untouched(self._training)
            estimator = model.fresh(self._seed, **settings)
            return Fitted(untouched, estimator.fit(untouched(self._training.values), self._training.outcome))
        encoder, inputs, outcome = self._encoded
        if model.max_rows and len(outcome) > model.max_rows:
            rows = _sample_keeping_rare_class(outcome, model.max_rows, self._seed)
            inputs, outcome = inputs[rows], outcome[rows]
        return Fitted(encoder, model.fresh(self._seed, **settings).fit(inputs, outcome))


def _sample_keeping_rare_class(outcome: Integers, size: int, seed: int) -> Integers:
    random = np.random.default_rng(seed)
    rare, common = sorted((random.permutation(np.flatnonzero(outcome == label)) for label in (0, 1)), key=len)
    return np.concatenate([rare[: size // 2], common])[:size]
