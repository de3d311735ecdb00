"""Describing groups of rows: their features, and the results within each sex or age band."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pandas as pd

from leakcheck.analyses.analysis import MIN_ROWS_SHOWN, interval, share
from leakcheck.analyses.dataset import Column, Dataset, Features, Flags, Floats
from leakcheck.analyses.held_out import HeldOut
from leakcheck.analyses.rounds import Run
from leakcheck.analyses.shift import association
from leakcheck.cohort.privacy import LEAST_GROUP
from leakcheck.metrics.quartiles import quartile_bands
from leakcheck.result import Cell, Chart, Series, Table
from leakcheck.tables.names import has_word

MAX_STRATA = 10
MIN_ROWS_DRAWN = 20
DENSITY_CHARTS = 4


def sex_and_age(features: Features) -> dict[str, Column]:
    if not isinstance(features, pd.DataFrame):
        return {}
    names = sorted(features.columns, key=lambda name: len(str(name)))  # "age" before "age_at_diagnosis"
    found = [[name for name in names if has_word(str(name), words)] for words in ("sex|gender|male|female", "age")]
    return {str(named[0]): features[named[0]] for named in found if named}


def strata(data: Dataset, columns: Mapping[str, Column]) -> dict[str, Flags]:
    """The commonest values of each column, or its quartiles, as labelled sets of rows."""
    found: dict[str, Flags] = {}
    for name, values in columns.items():
        column = pd.Series(np.asarray(values)).infer_objects()
        if pd.api.types.is_numeric_dtype(column) and column.nunique() > MAX_STRATA:
            bands = quartile_bands(column.to_numpy(dtype=float, na_value=np.nan))
            found |= {f"{name}: {label}": rows for label, rows in bands.items()}
        else:
            for level in sorted(column.value_counts().index[:MAX_STRATA], key=str):
                label = f"{level:g}" if isinstance(level, float) else level
                found[f"{name}: {label}"] = column.isin([level]).to_numpy()
        found[f"{name}: missing"] = column.isna().to_numpy()
    return {label: rows for label, rows in found.items() if data.may_describe(rows)}


def results(
    data: Dataset, chosen: dict[str, Flags], risk: Floats, votes: Floats, members: dict[str, Flags], run: Run
) -> Table:
    everyone = HeldOut(data, np.arange(len(data)), np.zeros(len(data), dtype=np.intp), risk, votes > 0.5)
    rows: list[list[Cell]] = []
    for label, inside in chosen.items():
        events, others = inside & (data.outcome == 1), inside & (data.outcome == 0)
        enough = min(events.sum(), others.sum()) >= MIN_ROWS_SHOWN
        auroc = interval(everyone.among(inside).evaluate(label, run).reported["auroc"]) if enough else "too few events"
        rates = [(members["FN"], events), (members["FP"], others), (members["MIXED"], inside)]
        shares = [share(group[among].sum(), among.sum()) for group, among in rates]
        rows.append([label, int(inside.sum()), int(events.sum()), auroc, *shares])
    note = (
        "AUROC of the models' mean held-out risk. FN is a share of the rows with the outcome, FP of those without it, "
        "and MIXED of all."
    )
    return Table("Results by subgroup", ["Subgroup", "Rows", "Events", "AUROC", "FN", "FP", "MIXED"], rows, note)


def most_different(data: Dataset, members: dict[str, Flags]) -> list[int]:
    group = np.argmax(list(members.values()), axis=0)
    strength = [association(data, feature, group)[0] for feature in range(len(data.names))]
    ranked: list[int] = np.argsort(-np.array(strength), kind="stable").tolist()
    return ranked


def distributions(data: Dataset, features: list[int], members: dict[str, Flags]) -> Table:
    rows = [summarise(data, feature, list(members.values())) for feature in features]
    gaps = np.isnan(data.values).sum(axis=1)
    if gaps.any():
        rows.append(["Missing values per row", *(_quartiles(data, gaps, chosen) for chosen in members.values())])
    note = f"Median (quartiles) of the values present, or the share with one value. Blank under {LEAST_GROUP} patients."
    return Table("Features by group", ["Feature", *members], rows, note)


def summarise(data: Dataset, feature: int, groups: list[Flags]) -> list[Cell]:
    """The feature's name, then its distribution in each group."""
    column, name = data.values[:, feature], data.names[feature]
    present = ~np.isnan(column)
    samples = [chosen & present for chosen in groups]
    distinct, counts = np.unique(column[present], return_counts=True)
    if len(distinct) != 2 and feature not in data.levels:
        return [name, *(_quartiles(data, column, rows) for rows in samples)]
    preferred = distinct[np.argsort(-counts, kind="stable")[:MAX_STRATA]] if feature in data.levels else distinct[::-1]
    level = next((level for level in preferred if data.may_describe(column == level)), None)
    if level is None:
        return [name, *[None] * len(groups)]
    label = data.levels[feature][int(level)] if feature in data.levels else f"{level:g}"
    shares = [share(float(np.mean(column[rows] == level))) if data.may_describe(rows) else None for rows in samples]
    return [f"{name} = {label}", *shares]


def density_charts(data: Dataset, features: list[int], members: dict[str, Flags]) -> list[Chart]:
    charts: list[Chart] = []
    for feature in features:
        column = data.values[:, feature]
        present = ~np.isnan(column)
        if feature in data.levels or len(np.unique(column[present])) <= MAX_STRATA:
            continue
        low, high = (float(f"{end:.3g}") for end in np.nanpercentile(column, [2, 98]))
        grid = np.linspace(low, high, 40)
        samples = {name: column[chosen & present] for name, chosen in members.items()}
        series = [
            Series(name, grid.tolist(), _density(values, grid))
            for name, values in samples.items()
            if len(values) >= MIN_ROWS_DRAWN and low < high and data.may_describe(members[name] & present)
        ]
        if series:
            charts.append(Chart(f"{data.names[feature]} by group", "line", data.names[feature], "Density", series))
        if len(charts) == DENSITY_CHARTS:
            break
    return charts


def _density(values: Floats, grid: Floats) -> list[float]:
    # Scott's rule on the range drawn, so that a wild value does not flatten the curve.
    width = max(values.clip(grid[0], grid[-1]).std() * len(values) ** -0.2, grid[1] - grid[0])
    kernels = np.exp(-0.5 * ((grid[:, None] - values) / width) ** 2)
    density: list[float] = (kernels.mean(axis=1) / (width * np.sqrt(2 * np.pi))).tolist()
    return density


def _quartiles(data: Dataset, column: Floats, rows: Flags) -> Cell:
    if not data.may_describe(rows):
        return None
    low, middle, high = (
        np.format_float_positional(value, precision=3, fractional=False, trim="-")
        for value in np.percentile(column[rows], [25, 50, 75])
    )
    return f"{middle} ({low} to {high})"
