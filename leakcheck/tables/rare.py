"""Columns that describe only a few patients. After `get_dummies` or a pivot, their names are those patients' values."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leakcheck.tables import names
from leakcheck.tables.ids import FEWEST_PATIENTS
from leakcheck.tables.outcomes import class_of

Flags = NDArray[np.bool_]

REASON = f"may describe fewer than {FEWEST_PATIENTS} patients"
_SEPARATOR = re.compile(r"[_=\[]+")
_MANY_DUMMIES = 10


class RareColumns:
    def __init__(self, marked: Mapping[str, Flags], patients: NDArray[Any], ids_known: bool) -> None:
        """`marked` has, for each column, the rows that it says something about."""
        self._marked, self._patients, self._ids_known = marked, patients, ids_known
        self._rare = [name for name, rows in marked.items() if self._are_few(rows)]
        families: dict[str, list[str]] = defaultdict(list)
        for name in marked:
            for separator in _SEPARATOR.finditer(name):
                families[name[: separator.end()]].append(name)
        self._families = {stem: families[stem] for stem in sorted(families, key=len) if len(families[stem]) > 1}

    def _are_few(self, rows: Flags) -> bool:
        return len(np.unique(self._patients[rows])) < FEWEST_PATIENTS

    def _marks(self, members: Iterable[str]) -> NDArray[Any]:
        return sum((self._marked[name] for name in members), np.zeros(len(self._patients), int))

    def with_stems(self) -> dict[str, str | None]:
        """Each rare column, with the start of its name if enough patients share that: `mrn_` for `mrn_8420001`."""
        found: dict[str, str | None] = dict.fromkeys(self._rare)
        for stem, members in self._families.items():
            without_stem = [name for name in members if name in found and not found[name]]
            # With no ids to count by, the many rows of one patient would pass for many patients.
            may_be_patients = not self._ids_known and len(members) >= FEWEST_PATIENTS and names.may_single_out(stem)
            if (without_stem or may_be_patients) and not self._are_few((marks := self._marks(members)) > 0):
                found |= dict.fromkeys(members if may_be_patients and marks.max() == 1 else without_stem, stem)
        return found

    def named_for_levels(self) -> set[str]:
        """Those of them that were made from one column's cells, as `diagnosis_Kuru` or a bare `Kuru` is."""
        rare = self.with_stems()
        bare = [name for name, stem in rare.items() if not stem and self._marked[name].any()]
        return {
            name
            for stem, members in [*self._families.items(), ("", bare)]
            if not rare.keys().isdisjoint(members) and self._are_levels(stem, members)
            for name in rare.keys() & members
            if class_of(name[len(stem) :]) not in ("0", "1", "nan")  # `smoker_yes` says no more than `smoker`
        }

    def _are_levels(self, stem: str, members: Collection[str]) -> bool:
        """A few rare conditions, such as `has_aids` and `has_lymphoma`, exclude each other by chance."""
        marks = self._marks(members)
        is_one_hot = marks.max() <= 1 and (len(members) >= _MANY_DUMMIES or 2 * marks.sum() >= len(marks))
        return bool(is_one_hot) or names.may_single_out(stem)
