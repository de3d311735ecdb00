"""Columns that describe only a few patients. After `get_dummies` or a pivot, their names are those patients' values."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from leakcheck.analyses.dataset import Flags, Integers
from leakcheck.report.wording import counted
from leakcheck.tables import names
from leakcheck.tables.ids import FEWEST_PATIENTS

REASON = f"may describe fewer than {FEWEST_PATIENTS} patients"
_SEPARATOR = re.compile(r"[_=\[]+")


def rare_columns(frame: pd.DataFrame, patients: Integers, ids_known: bool) -> dict[str, str | None]:
    """Each rare column, with the start of its name if enough patients share that: `mrn_` for `mrn_8420001`."""
    marked = {str(name): _marked(column) for name, column in frame.items()}
    families: dict[str, list[str]] = {}
    for name in marked:
        for separator in _SEPARATOR.finditer(name):
            families.setdefault(name[: separator.end()], []).append(name)

    def is_rare(rows: Flags) -> bool:
        return len(np.unique(patients[rows])) < FEWEST_PATIENTS

    found: dict[str, str | None] = {name: None for name, rows in marked.items() if is_rare(rows)}
    for stem in sorted((stem for stem in families if len(families[stem]) > 1), key=len):
        members = families[stem]
        without_stem = [name for name in members if name in found and not found[name]]
        # With no ids to count by, the many rows of one patient would pass for many patients.
        may_be_patients = not ids_known and len(members) >= FEWEST_PATIENTS and names.may_single_out(stem)
        if without_stem or may_be_patients:
            marks = np.sum([marked[name] for name in members], axis=0)
            if not is_rare(marks > 0):
                found |= dict.fromkeys(members if may_be_patients and marks.max() == 1 else without_stem, stem)
    return found


def _marked(column: pd.Series[Any]) -> Flags:
    """The rows that the column says something about: it is neither empty there, nor at its usual number."""
    present = column.notna().to_numpy()
    if not is_numeric_dtype(column) or not present.any():
        return present
    values = column.to_numpy(dtype=float)
    distinct, counts = np.unique(values[present], return_counts=True)
    usual = distinct[counts.argmax()] if len(distinct) > 1 else 0
    return np.asarray(present & (values != usual))


def in_words(stems: Collection[str | None]) -> str:
    """What a report may say in place of their names."""
    return ", ".join(
        counted(count, "column") + (f" named {stem}*" if stem else "") for stem, count in Counter(stems).items()
    )
