"""Calls the function under test with the arguments that its parameters' names ask for."""

from __future__ import annotations

import contextlib
import copy
import inspect
import io
import random
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from leakcheck.errors import InputError
from leakcheck.testing.cases import Case

Side = Literal["train", "held_out", "all"]
Part = Literal["table", "features", "labels"]

_WORDS: dict[str, set[str]] = {
    "train": {"train", "training", "tr", "trn"},
    "held_out": {"test", "testing", "te", "tst", "held", "heldout", "holdout", "val", "valid", "validation", "new"},
    "labels": {"y", "label", "labels", "target", "targets", "outcome", "outcomes"},
    "features": {"x", "features"},
}
_OUTPUT_METHODS = ("predict_proba", "decision_function", "predict", "transform")


class UnusableError(Exception):
    """The function could not handle a table, or its output for that table cannot be judged."""


@dataclass(frozen=True)
class Subject:
    function: Any
    name: str
    parameters: dict[inspect.Parameter, tuple[Side, Part]]

    @property
    def takes_split(self) -> bool:
        return any(side == "held_out" for side, _ in self.parameters.values())

    def call(self, case: Case) -> dict[str, Any]:
        """What it returns, item by item, under names for a message."""
        arguments = {parameter: _argument(case, *role) for parameter, role in self.parameters.items()}
        named = {p.name: arguments.pop(p) for p in list(arguments) if p.kind is p.KEYWORD_ONLY}
        try:
            with _quiet_and_seeded():
                # A copy, since the next call may fit the same object again.
                returned = copy.deepcopy(self.function(*arguments.values(), **named))
        except Exception as error:
            raise UnusableError(f"it raised {type(error).__name__}") from error
        if returned is None:
            raise InputError(f"{self.name} returns None. Return its predictions, or what it has learned.")
        if isinstance(returned, Mapping):
            return {f"item {key!r} of the result": item for key, item in returned.items()}
        if isinstance(returned, tuple) or (isinstance(returned, list) and _holds_tables(returned)):
            return {f"item {number} of the result": item for number, item in enumerate(returned, 1)}
        return {"the result": returned}


def _holds_tables(items: list[Any]) -> bool:
    """As the list from train_test_split does, and a list of predictions does not."""
    return any(getattr(item, "ndim", 0) > 1 for item in items)


def subject_of(target: Any) -> Subject:
    if hasattr(target, "fit") and not isinstance(target, type):
        return _bind(_as_function(target), type(target).__name__)
    if isinstance(target, type) or not callable(target):
        raise InputError(
            f"Expected a function or an estimator object, not {getattr(target, '__name__', type(target))}."
        )
    return _bind(target, getattr(target, "__name__", "the function"))


def _as_function(estimator: Any) -> Any:
    from sklearn.base import clone

    method = next((name for name in _OUTPUT_METHODS if hasattr(estimator, name)), None)
    if method is None:
        raise InputError(f"{type(estimator).__name__} has none of the methods {', '.join(_OUTPUT_METHODS)}.")

    def fit_and_apply(x_train: Any, y_train: Any, x_test: Any) -> Any:
        model = clone(estimator, safe=False)
        model.fit(x_train, y_train)
        return getattr(model, method)(x_test)

    return fit_and_apply


def _bind(function: Any, name: str) -> Subject:
    needed = [
        parameter
        for parameter in inspect.signature(function).parameters.values()
        if parameter.default is parameter.empty
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]
    meanings = [_meaning(parameter.name) for parameter in needed]
    has_labels, has_held_out = (any(word in meaning for meaning in meanings) for word in ("labels", "held_out"))
    roles: list[tuple[Side, Part]] = []
    for meaning in meanings:
        side: Side = "held_out" if "held_out" in meaning else "train" if has_held_out else "all"
        is_features = has_labels or "features" in meaning
        roles.append((side, "labels" if "labels" in meaning else "features" if is_features else "table"))
    if len(set(roles)) < len(roles) or (not has_held_out and any("train" in meaning for meaning in meanings)):
        raise InputError(
            f"Cannot tell which rows to pass to {name}({', '.join(parameter.name for parameter in needed)}). "
            "Wrap it in a function of (train, test), or of X_train, X_test, y_train and y_test in any order."
        )
    return Subject(function, name, dict(zip(needed, roles, strict=True)))


def _meaning(name: str) -> set[str]:
    spaced = re.sub(r"^([xy])(t[re]|val)", r"\1_\2", re.sub(r"([a-z])([A-Z])", r"\1_\2", name).lower())
    return {meaning for meaning, words in _WORDS.items() if words & set(spaced.split("_"))}


def _argument(case: Case, side: Side, part: Part) -> Any:
    table = pd.concat([case.train, case.held_out], ignore_index=True) if side == "all" else getattr(case, side)
    return {"table": table, "labels": table[case.outcome], "features": table.drop(columns=case.outcome)}[part].copy()


@contextlib.contextmanager
def _quiet_and_seeded() -> Iterator[None]:
    states = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
