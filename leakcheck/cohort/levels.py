"""Which levels of a column belong to so few patients that no shared output may name them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

import polars as pl

from leakcheck.cohort.values import TRUTHS
from leakcheck.tables.names import is_patient_id, is_record_id

LEAST_NAMED = 5  # patients
FIRST_ROWS = 1000  # of a level: they nearly always hold enough patients, and are quick to count
_MANY_DUMMIES = 10


def patient_column(names: Collection[str], declared: str | None) -> str | None:
    return declared if declared in names else next(filter(is_patient_id, names), None)


def owner_column(names: Collection[str], declared: str | None) -> str | None:
    """The patient's id, or else a stay's, whose rows are one patient's too. With neither, each row counts as one."""
    return patient_column(names, declared) or max(filter(is_record_id, names), key=_is_not_bare, default=None)


def _is_not_bare(name: str) -> bool:
    """Beside `stay_id`, `id` mostly numbers the rows."""
    return name.lower() != "id"


class LevelTally:
    """The patients of each level that a rule quotes, batch by batch, until there are enough."""

    def __init__(self) -> None:
        self.patients: dict[tuple[str, object], set[object]] = defaultdict(set)

    def add(self, batch: pl.DataFrame, levels: Iterable[tuple[str, object]], owners: pl.Series) -> None:
        for column, level in levels:
            if len(seen := self.patients[column, level]) < LEAST_NAMED:
                seen.update(owners.filter(batch[column] == level).head(FIRST_ROWS).unique().head(LEAST_NAMED))

    def is_rare(self, column: str, level: object) -> bool:
        """A level that nobody has tells of nobody."""
        return 0 < len(self.patients[column, level]) < LEAST_NAMED


def rare_dummies(frame: pl.DataFrame, owners: pl.Series) -> set[str]:
    """The one-hot columns, such as `diagnosis_Kuru`, whose names hold a rare level."""
    families: dict[str, list[pl.Series]] = defaultdict(list)
    for cells in frame:
        if cells.dtype == pl.Boolean or (cells.dtype.is_numeric() and cells.cast(pl.Float64).is_in([0.0, 1.0]).all()):
            flags = cells.cast(pl.Boolean).fill_null(False)
            for end in (i for i, mark in enumerate(cells.name) if mark in "_="):
                families[cells.name[:end]].append(flags)
    return {
        flags.name
        for stem, family in families.items()
        if _is_one_hot(family)
        for flags in family
        if flags.name[len(stem) + 1 :].lower() not in (*TRUTHS, "nan")  # `smoker_yes` says no more than `smoker`
        if owners.filter(flags).n_unique() < LEAST_NAMED
    }


def _is_one_hot(family: list[pl.Series]) -> bool:
    """A few rare conditions, such as `has_aids` and `has_lymphoma`, exclude each other by chance."""
    if len(family) < 2:
        return False
    per_row = pl.DataFrame(family).sum_horizontal()
    return bool((per_row <= 1).all()) and (len(family) >= _MANY_DUMMIES or 2 * per_row.sum() >= len(per_row))
