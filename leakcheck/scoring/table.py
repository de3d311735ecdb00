"""A table of predictions, checked and turned into arrays."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import polars as pl

from leakcheck.cohort.tables import frame_source, open_table
from leakcheck.cohort.values import MISSING_CODES, infer
from leakcheck.design.columns import lone_negative
from leakcheck.errors import InputError
from leakcheck.metrics import Predictions
from leakcheck.metrics.predictions import Array, spelling
from leakcheck.report.wording import counted
from leakcheck.scoring.request import Request

if TYPE_CHECKING:
    import pandas as pd

TableLike: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | pl.DataFrame"

MOST_CLASSES = 1000
MOST_SPELLINGS = 8  # of two hard labels
FEWEST_PATIENTS = 5


@dataclass(frozen=True)
class Scored:
    """The rows with a known outcome. A binary outcome is booleans, classes are numbered, a missing score is NaN."""

    name: str
    request: Request
    truth: Array
    scores: dict[str, Array]
    fold: Array | None
    unit: Array | None
    subgroups: list[pl.Series]
    positive: str | None
    notes: list[str]

    def known(self, *names: str) -> Array:
        return np.asarray(np.logical_and.reduce([~np.isnan(self.scores[name]) for name in names]))

    def units(self, rows: Array) -> Array | None:
        return None if self.unit is None else self.unit[rows]

    def predictions(self, name: str, rows: Array, label: Array | None = None, pooled: bool = False) -> Predictions:
        task, values = self.request.task, self.scores[name][rows]
        return Predictions(
            task,
            self.truth[rows],
            score=None if task == "multiclass" else values,
            label=values if task == "multiclass" else None if label is None else label[rows],
            fold=None if self.fold is None else self.fold[rows],
            unit=self.units(rows),
            pooled=pooled or self.request.pooled,
        )


def _read(data: TableLike, request: Request) -> tuple[str, pl.DataFrame]:
    """The table's name, and the columns that the request names. No other is kept in memory."""
    if isinstance(data, str | os.PathLike):
        source = open_table(Path(data), request.columns)
    else:
        source = frame_source(data, "the data frame", request.columns)
    names = list(dict.fromkeys(request.columns))
    for name in names:
        if name not in source.columns:
            from leakcheck.cohort.nodes import suggest  # it imports yaml

            raise InputError(f"{source.name} has no column {name!r}. {suggest(name, source.columns)}")
    columns = pl.concat(batch[names] for batch in source.batches()).get_columns()
    typed = [infer(cells, source.notation) for cells in columns] if source.is_text else columns
    return source.name, pl.DataFrame([_blanked(cells, request) for cells in typed])


def load(data: TableLike, request: Request) -> Scored:
    file, whole = _read(data, request)
    kept = whole[request.truth].is_not_null().to_numpy()
    frame = whole.filter(kept)
    if frame.is_empty():
        raise InputError(f"{file}: column {request.truth!r} is empty.")
    notes = []
    if frame.height < whole.height:
        notes.append(f"{file}: left out {counted(whole.height - frame.height, 'row')} with no outcome.")

    outcome, positive = frame[request.truth], None
    if request.task == "multiclass":
        truth, scores = _classes(outcome, [frame[name] for name in request.scores])
    elif request.task == "regression":
        truth, scores = (
            _numbers(whole[request.truth])[kept],
            {name: _numbers(whole[name])[kept] for name in request.scores},
        )
    else:
        outcome = _one_spelling(outcome)
        positive = _positive(outcome, request.positive)
        truth = (outcome == positive).to_numpy()
        scores = {name: _risks(whole[name], outcome, positive)[kept] for name in request.scores}
    for name, values in scores.items():
        if (absent := np.isnan(values)).all():
            raise InputError(f"{file}: column {name!r} has no value in any row with an outcome.")
        if absent.any():
            note = f"{file}: {name} is scored without the {counted(int(absent.sum()), 'row')} that lack it"
            if request.task == "binary":
                note += f" ({truth[absent].mean():.1%} positive, against {truth[~absent].mean():.1%} of the others)"
            notes.append(f"{note}.")
    if request.task != "multiclass":
        notes += _possible_codes(file, scores | ({request.truth: truth} if request.task == "regression" else {}))
    fold, unit = (None if name is None else _codes(frame[name]) for name in (request.fold, request.group))
    if unit is not None and unit.max() + 1 < FEWEST_PATIENTS:
        raise InputError(
            f"Column {request.group!r} holds {counted(unit.max() + 1, 'value')}, too few patients for an interval. "
            "--group takes the patient's id; for results by level, use --subgroup."
        )
    subgroups = [frame[name] for name in request.subgroups]
    shown = None if positive is None else spelling(positive)
    return Scored(file, request, truth, scores, fold, unit, subgroups, shown, notes)


def _blanked(cells: pl.Series, request: Request) -> pl.Series:
    if not cells.dtype.is_numeric():
        return cells
    numbers = cells.cast(pl.Float64)
    codes = [float(code) for code in request.missing] if cells.name in (request.truth, *request.scores) else []
    return cells.set((numbers.is_nan() | numbers.is_in(codes)).fill_null(False), None)


def _possible_codes(file: str, columns: dict[str, Array]) -> list[str]:
    """Only a note, since a score in points can honestly start at -1."""
    return [
        f"{file}: {name} is {code:g} in {counted(int((values == code).sum()), 'row')}, and never negative otherwise. "
        f"They are scored as they are; if that stands for a missing value, pass --missing {code:g}."
        for name, values in columns.items()
        if (code := lone_negative(values)) is not None and code in MISSING_CODES
    ]


def _one_spelling(outcome: pl.Series) -> pl.Series:
    """Typed by hand, an outcome has both Yes and yes. The commonest spelling stands for all."""
    if outcome.dtype != pl.String or outcome.n_unique() == 2:
        return outcome
    return outcome.to_frame().select(pl.first().mode().min().over(pl.first().str.to_lowercase())).to_series()


def _positive(outcome: pl.Series, asked: object) -> object:
    classes = outcome.unique().sort()
    if len(classes) == 1:
        raise InputError(f"Column {outcome.name!r} holds only one class, so there is nothing to tell apart.")
    if len(classes) > 2:
        raise InputError(
            f"Column {outcome.name!r} holds {len(classes):,} different values, and a binary outcome has two. "
            "Check their spelling, declare a code with --missing, or pass --task multiclass or --task regression."
        )
    if asked is None:
        return max(classes, key=str.casefold) if classes.dtype == pl.String else classes[-1]
    for fold_case in (str, str.casefold):
        for label in classes:
            if fold_case(spelling(label)) == fold_case(spelling(asked)):
                return label
    raise InputError(f"--positive {asked!r} is not in column {outcome.name!r}, which holds {classes.to_list()}.")


def _numbers(cells: pl.Series) -> Array:
    numbers = cells.cast(pl.Float64, strict=False)
    unread = (~numbers.is_finite().fill_null(False) & cells.is_not_null()).arg_true()
    if len(unread) or cells.dtype.is_temporal():
        where = (
            f", but has something else in {counted(len(unread), 'row')}, first in data row {unread[0] + 1}"
            if len(unread)
            else ""
        )
        raise InputError(f"Column {cells.name!r} must hold finite numbers{where}. Correct it, or name another column.")
    return numbers.to_numpy()


def _risks(cells: pl.Series, outcome: pl.Series, positive: object) -> Array:
    """Continuous scores as they are; hard labels as 1 for the positive class, whichever that is."""
    levels = cells.drop_nulls().unique()
    if len(levels) <= MOST_SPELLINGS:
        said = {level: spelling(level).casefold() for level in levels}
        if said and set(said.values()) <= {spelling(label).casefold() for label in outcome.unique()}:
            flags = {level: float(label == spelling(positive).casefold()) for level, label in said.items()}
            return cells.replace_strict(flags, default=None, return_dtype=pl.Float64).to_numpy()
    values = _numbers(cells)
    outside = np.unique(values[(values < 0) | (values > 1)])
    if len(outside) == 1 and outside[0] in MISSING_CODES and len(levels) > 3:
        raise InputError(
            f"Column {cells.name!r} holds probabilities and also {outside[0]:g}, which looks like a code for "
            f"a missing value. Pass --missing {outside[0]:g} to leave those rows out."
        )
    return values


def _classes(outcome: pl.Series, predicted: list[pl.Series]) -> tuple[Array, dict[str, Array]]:
    numbers: dict[str, int] = {}

    def numbered(cells: pl.Series) -> Array:
        levels = cells.drop_nulls().unique().sort()
        if len(levels) > MOST_CLASSES:
            raise InputError(f"Column {cells.name!r} holds over {MOST_CLASSES:,} classes. Is it a column of labels?")
        if numbers and not numbers.keys() & set(map(spelling, levels)):
            raise InputError(f"Column {cells.name!r} must hold predicted classes, spelled as in {outcome.name!r}.")
        mapping = {level: float(numbers.setdefault(spelling(level), len(numbers))) for level in levels}
        return cells.replace_strict(mapping, default=None, return_dtype=pl.Float64).to_numpy()

    return numbered(outcome), {cells.name: numbered(cells) for cells in predicted}


def _codes(cells: pl.Series) -> Array:
    if cells.null_count():
        raise InputError(f"Column {cells.name!r} is empty in {counted(cells.null_count(), 'row')}. Fill or drop them.")
    return cells.rank("dense").to_numpy().astype(np.intp) - 1
