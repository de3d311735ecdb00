"""Reading outcomes, numbers written as text, and codes for missing values."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from leakcheck.analyses.dataset import Integers
from leakcheck.errors import InputError
from leakcheck.tables.ids import FEWEST_PATIENTS
from leakcheck.tables.outcomes import Outcome, class_of

MIN_DISTINCT_NUMBERS = 10
MIN_SHARE_OF_NUMBERS = 0.95


def typed(column: pd.Series[Any], missing: Collection[float]) -> pd.Series[Any]:
    """Floats, dates or text. Text that is nearly all numbers, such as ages with "> 89", becomes numbers."""
    if isinstance(column.dtype, pd.CategoricalDtype):  # ids
        return column.astype("string").mask(column.isin([f"{code:.15g}" for code in missing]))
    if is_datetime64_any_dtype(column):
        return pd.Series(column.dt.tz_localize(None))
    if is_numeric_dtype(column):
        if column.dtype.kind in "iu" and column.abs().max() > 2**53:
            return column.astype("string")  # as floats, neighbouring ids would merge
        numbers = column.astype(float)
    else:
        text = column.astype("string").str.strip()
        text = text.mask(text.isin([""]))
        if text.dropna().isin(["True", "False"]).all():
            return text.map({"True": 1.0, "False": 0.0}).astype(float)
        numbers = pd.to_numeric(text.str.lstrip("<>=≤≥ "), errors="coerce").astype(float)
        mostly = numbers.count() >= MIN_SHARE_OF_NUMBERS * text.count() and numbers.nunique() >= MIN_DISTINCT_NUMBERS
        if not mostly or text.str.match(r"0\d|\d{16}").any():
            return text.mask(numbers.isin(missing))
    return numbers.mask(numbers.isin(missing) | np.isinf(numbers))


def outcome_of(column: pd.Series[Any]) -> Outcome:
    return Outcome(str(column.name), column.value_counts().to_dict())


def event_values(column: pd.Series[Any], positive: Collection[str]) -> list[str]:
    """The classes that count as the outcome."""
    outcome = outcome_of(column)
    if len(outcome.rows) < 2:
        raise InputError(
            f"The target {column.name!r} holds {'one class only' if outcome.rows else 'no value'}, so there is nothing "
            "to tell apart. Check --outcome, and that no exclusion removed the other class."
        )
    if len(outcome.rows) > 2 and not positive:
        raise InputError(
            f"The target {column.name!r} holds {outcome.held}, and a study needs two classes. Name the event with "
            "--positive, declare a code with --missing, or add a column of 0 and 1."
        )
    return outcome.events(positive)


def is_event(column: pd.Series[Any], values: list[str]) -> pd.Series[Any]:
    """1 or 0, and NaN where the outcome is unknown."""
    return column.map(class_of).isin(values).astype(float).mask(column.isna())


def as_written(column: pd.Series[Any], values: list[str], patients: Integers) -> list[str]:
    """The labels of these classes, as a report may name them."""
    written, classes = outcome_of(column).written, column.map(class_of).to_numpy()
    named = [written[name] for name in values if len(np.unique(patients[classes == name])) >= FEWEST_PATIENTS]
    return sorted(named) + ["a rarer value"] * (len(named) < len(values))
