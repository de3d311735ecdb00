"""Features, outcome and patients as the arrays that every analysis works on. Nothing is learned here."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from leakcheck.cohort.privacy import LEAST_GROUP
from leakcheck.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.intp]
Flags: TypeAlias = NDArray[np.bool_]
Features: TypeAlias = pd.DataFrame | NDArray[Any]
Column: TypeAlias = "pd.Series[Any] | ArrayLike"

# Of each class. Five outer folds then leave enough for the inner folds, and for SMOTE's five neighbours.
MIN_ROWS = 10
MIN_PATIENTS = 8


@dataclass(frozen=True)
class Dataset:
    values: Floats  # NaN where missing; a categorical column holds positions in its `levels`
    names: list[str]
    levels: dict[int, list[str]]
    outcome: Integers
    patients: Integers  # each row is its own patient where none is known

    @classmethod
    def of(cls, features: Features, outcome: Column, groups: Column | None = None) -> Dataset:
        if np.ndim(features) != 2 or not np.shape(features)[1]:
            raise InputError("The features must be a table with one row per record and at least one column.")
        frame = pd.DataFrame(features).infer_objects()
        for name, column in (("outcome", outcome), ("groups", groups)):
            if column is not None and np.shape(column) != (len(frame),):
                raise InputError(f"The {name} must hold one value for each of the {len(frame):,} rows of the features.")
        values, levels = _as_numbers(frame)
        patients = np.arange(len(frame)) if groups is None else _patient_codes(groups)
        data = cls(values, [str(name) for name in frame.columns], levels, binary(outcome), patients)
        data.require_both_classes("The table")
        return data

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def patient_count(self) -> int:
        return len(np.unique(self.patients))

    @property
    def grouped(self) -> bool:
        return self.patient_count < len(self)

    def take(self, rows: Integers) -> Dataset:
        return replace(self, values=self.values[rows], outcome=self.outcome[rows], patients=self.patients[rows])

    def may_describe(self, rows: Flags) -> bool:
        """Whether these rows are of enough patients for a report to name or sum up their values."""
        return len(np.unique(self.patients[rows])) >= LEAST_GROUP

    def patients_per_class(self) -> list[int]:
        return [len(np.unique(self.patients[self.outcome == label])) for label in (0, 1)]

    def require_both_classes(self, subject: str) -> None:
        rows = np.bincount(self.outcome, minlength=2).tolist()
        for (without, having), unit, least in (
            (rows, "rows", MIN_ROWS),
            (self.patients_per_class(), "patients", MIN_PATIENTS),
        ):
            if min(without, having) < least:
                raise InputError(
                    f"{subject} has {having:,} {unit} with the outcome and {without:,} without it; a study needs at "
                    f"least {least} of each. Add {unit}, or widen the outcome by giving --outcome more than once."
                )


def binary(outcome: Column) -> Integers:
    labels = pd.Series(np.asarray(outcome))
    if not labels.isin([0, 1]).all():
        raise InputError("The outcome must be 0 or 1 (or False or True) in every row. Drop the rows that lack it.")
    return labels.to_numpy(dtype=np.intp)


def _as_numbers(frame: pd.DataFrame) -> tuple[Floats, dict[int, list[str]]]:
    values = np.full(frame.shape, np.nan)
    levels: dict[int, list[str]] = {}
    for position, (_, column) in enumerate(frame.items()):
        if pd.api.types.is_numeric_dtype(column):
            values[:, position] = column.to_numpy(dtype=float, na_value=np.nan)
        else:
            codes, found = pd.factorize(column.astype("string"), sort=True)
            values[:, position] = np.where(codes < 0, np.nan, codes)
            levels[position] = list(found)
    values[np.isinf(values)] = np.nan
    return values, levels


def _patient_codes(groups: Column) -> Integers:
    codes, found = pd.factorize(pd.Series(np.asarray(groups)))
    unknown = codes < 0
    codes[unknown] = len(found) + np.arange(unknown.sum())
    return codes
