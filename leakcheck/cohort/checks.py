"""The checks that a table's rules amount to, and pandera as the engine that runs them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal

import polars as pl

from leakcheck.cohort.model import Action, Column, RowRule, TableRules
from leakcheck.cohort.pandera_parts import load_pandera
from leakcheck.cohort.rows import Rows
from leakcheck.cohort.values import FEW_SPELLINGS, is_one_of, typed, whole_match

Test = Literal["type", "required", "range", "category", "pattern", "row", "unique", "cardinality", "partner"]

_BREAKS = pl.first().not_().arg_true()


@dataclass(frozen=True, eq=False)
class Check:
    test: Test
    columns: tuple[str, ...]
    demand: str  # what must hold, in words
    action: Action
    values: tuple[Any, ...] = ()  # the two bounds, the categories or the pattern
    holds: pl.Expr = field(default_factory=lambda: pl.lit(True))  # of a row rule; null where it cannot be told
    rule: RowRule | None = None


# Gives, for each check, which rows of a typed frame break it. A missing value breaks only `required`.
Engine = Callable[[pl.DataFrame, Sequence[Check]], list[Rows]]


def typed_values(column: Column, texts: Sequence[str | None], *, as_bounds: bool = False) -> tuple[Any, ...]:
    kind = "number" if as_bounds and column.is_numeric else column.type
    return tuple(None if text is None else typed(text, kind) for text in texts)


def column_checks(column: Column, is_key: bool) -> Iterator[Check]:
    name, action = column.name, column.artefact
    if column.type != "text":
        article = "an" if column.type == "integer" else "a"
        yield Check("type", (name,), f"{name} is {article} {column.type}", action)
    if column.required or is_key:
        yield Check("required", (name,), f"{name} is given", "fail" if action == "set missing" else action)
    if column.low is not None or column.high is not None:
        low, high = typed_values(column, (column.low, column.high), as_bounds=True)
        if column.type == "datetime" and column.high and ":" not in column.high:
            high += timedelta(days=1, microseconds=-1)  # the last day is included
        yield Check("range", (name,), f"{name} is {_range_in_words(column)}", action, (low, high))
    if column.categories:
        listed = ", ".join(column.categories) if len(column.categories) <= 6 else "the listed categories"
        yield Check("category", (name,), f"{name} is one of {listed}", action, typed_values(column, column.categories))
    if column.pattern:
        yield Check("pattern", (name,), f"{name} matches {column.pattern}", action, (whole_match(column.pattern),))


def _range_in_words(column: Column) -> str:
    unit = f" {column.unit}" if column.unit else ""
    if column.low is None or column.high is None:
        return f"at least {column.low}{unit}" if column.high is None else f"at most {column.high}{unit}"
    return f"{column.low} to {column.high}{unit}"


def row_check(rule: RowRule) -> Check:
    if rule.when is None:
        return Check("row", rule.rule.columns, rule.name, rule.artefact, holds=rule.rule.expression, rule=rule)
    columns = tuple(dict.fromkeys(rule.rule.columns + rule.when.columns))
    holds = pl.when(rule.when.expression).then(rule.rule.expression)
    return Check("row", columns, rule.name, rule.artefact, holds=holds, rule=rule)


def table_checks(table: TableRules) -> list[Check]:
    checks = [check for name, column in table.columns.items() for check in column_checks(column, name in table.key)]
    checks += map(row_check, table.checks)
    if table.key:
        checks.append(Check("unique", table.key, f"{', '.join(table.key)} is unique", "fail"))
    for name, column in table.columns.items():
        if column.unique and (name,) != table.key:
            checks.append(
                Check("unique", (name,), f"{name} is unique", "warn" if column.artefact == "warn" else "fail")
            )
    return checks


def run_with_pandera(frame: pl.DataFrame, checks: Sequence[Check]) -> list[Rows]:
    # A schema's validate() can be switched off by pandera's environment variables, and runs one query for each
    # check and another for its failing values. Its backend gives the same verdicts as one query for them all.
    pandera = load_pandera()
    queries = [
        pandera.Backend(_as_pandera(check)).apply(pandera.Data(_lazy(frame, check), check.columns[0]))
        for check in checks
    ]
    failing = pl.collect_all((query.select(_BREAKS) for query in queries), engine="in-memory")
    return [rows.to_series().to_numpy() for rows in failing]


def _lazy(frame: pl.DataFrame, check: Check) -> pl.LazyFrame:
    """Only the check's own columns: planning a query takes time for each column."""
    return pl.DataFrame([frame.get_column(name) for name in check.columns]).lazy()


def _as_pandera(check: Check) -> Any:
    pa = load_pandera()
    column, holds = pl.col(check.columns[0]), check.holds
    match check.test, check.values:
        case "range", (low, None):
            return pa.Check.ge(low)
        case "range", (None, high):
            return pa.Check.le(high)
        case "range", (low, high):
            return pa.Check.in_range(low, high)
        case "category", values if len(values) <= FEW_SPELLINGS and all(isinstance(v, str) for v in values):
            holds = is_one_of(column, values)
        case "category", values:
            return pa.Check.isin(list(values))
        case "pattern", (pattern,):
            holds = column.str.contains(pattern)  # Check.str_matches refuses what Python's re lacks, such as \p{L}
        case "required", _:
            holds = column.is_not_null()
    return pa.Check(lambda data: data.lazyframe.select(holds.alias("holds")))
