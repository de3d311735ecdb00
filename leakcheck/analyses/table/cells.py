"""Reading outcomes, numbers written as text, and codes for missing values."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from leakcheck.cohort.values import TRUTHS
from leakcheck.errors import InputError
from leakcheck.metrics.predictions import spelling

MIN_DISTINCT_NUMBERS = 10
MIN_SHARE_OF_NUMBERS = 0.95
CLASSES_QUOTED = 6


def typed(column: pd.Series[Any], missing: Collection[float]) -> pd.Series[Any]:
    """Floats, dates or text. Text that is nearly all numbers, such as ages with "> 89", becomes numbers."""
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


def _spelling(label: object) -> str:
    text = str(label).strip().casefold()
    return spelling(TRUTHS.get(text, text))


def classes(column: pd.Series[Any]) -> set[str]:
    return set(map(_spelling, column.dropna().unique()))


def event_values(column: pd.Series[Any], positive: Collection[str]) -> list[str]:
    """The values that count as the outcome: those asked for, else 1, true or yes, else the rarer of two."""
    counts = column.dropna().map(_spelling).value_counts().sort_index()
    held = f"{len(counts):,} different values"
    held += f" ({', '.join(counts.index)})" if 0 < len(counts) <= CLASSES_QUOTED else ""
    if len(counts) < 2:
        raise InputError(
            f"The target {column.name!r} holds {'one class only' if len(counts) else 'no value'}, so there is nothing "
            "to tell apart. Check --outcome, and that no exclusion removed the other class."
        )
    if positive:
        if asked := [label for label in map(_spelling, positive) if label in counts]:
            return asked
        raise InputError(f"No row of {column.name!r} is {' or '.join(positive)}. It holds {held}; check --positive.")
    if len(counts) > 2:
        raise InputError(
            f"The target {column.name!r} holds {held}, and a study needs two classes. Name the event with --positive, "
            "declare a code with --missing, or add a column of 0 and 1."
        )
    return ["1" if set(counts.index) <= {"-1", "0", "1"} and "1" in counts else str(counts.idxmin())]


def is_event(column: pd.Series[Any], values: list[str]) -> pd.Series[Any]:
    """1 or 0, and NaN where the outcome is unknown."""
    return column.map(_spelling).isin(values).astype(float).mask(column.isna())


def as_written(column: pd.Series[Any], values: list[str]) -> list[str]:
    labels = column[is_event(column, values) == 1].unique()
    return sorted(f"{label:g}" if isinstance(label, float) else str(label) for label in labels)
