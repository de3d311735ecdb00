"""Running a pandera schema or a Great Expectations suite, in its own library, all or nothing."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from leakcheck.cohort.findings import finding, rows_in_words
from leakcheck.cohort.foreign_rules import Schema
from leakcheck.cohort.gx import import_gx, run_suite
from leakcheck.cohort.locate import Data
from leakcheck.cohort.tables import frame_source, open_table
from leakcheck.cohort.values import infer, tidy
from leakcheck.errors import InputError
from leakcheck.result import Cohort, CohortStep, Result, Section, Severity, Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class _Failure:
    column: str
    check: str
    count: int | None  # None for a check of the whole column or table
    rows: list[int] = field(default_factory=list)
    is_warning: bool = False


def check_with_schema(schema: Schema, data: Data, result: Result, show_rows: int) -> list[Path]:
    """Fill in `result`, and give the files that were read."""
    if isinstance(data, Mapping):
        raise InputError("A pandera schema or GX suite checks one table. Give one frame.")
    is_pandera = schema.library == "pandera"
    if not hasattr(schema.rules, "columns" if is_pandera else "expectations"):
        raise InputError(f"Rules must be a DataFrameSchema or an ExpectationSuite, not {type(schema.rules).__name__}.")
    path = Path(data) if isinstance(data, str | Path) else None
    frame = _frame(schema, data)
    failures = list(_run_pandera(schema.rules, frame) if is_pandera else _run_gx(schema.rules, frame))
    for failure in failures:
        extent = "" if failure.count is None else f" in {failure.count:,} of {rows_in_words(len(frame))}"
        message = f"{failure.column}: {failure.check} fails{extent}."
        severity: Severity | None = "warning" if failure.is_warning else None
        file = str(path) if path else None
        result.findings.append(
            finding("schema-violation", message, file, severity, column=failure.column, rows=failure.count)
        )
        if show_rows and failure.rows:
            shown = frame.iloc[failure.rows[:show_rows]]
            result.private.append(f"{message}\n{shown.set_axis([row + 1 for row in failure.rows[:show_rows]])}")
    table = Table("Violations by rule", ["Column", "Rule", "Rows"], [[f.column, f.check, f.count] for f in failures])
    text = f"{schema.library} checked {rows_in_words(len(frame))}."
    result.sections.append(Section("violations", "Checks of the data", [text], [table] if failures else []))
    result.checked.append("schema-violation")
    result.cohort = Cohort([CohortStep("All rows", len(frame))])
    return [file for file in (path, schema.path) if file]


def _frame(schema: Schema, data: Any) -> pd.DataFrame:
    import pandas as pd

    if isinstance(data, pd.DataFrame):
        return data.copy()
    if schema.library == "pandera":
        declared = {name: str(column.dtype).lower() for name, column in schema.rules.columns.items()}
    else:
        declared = {e.column: "" for e in schema.rules.expectations if hasattr(e, "column")}
    names = list(map(str, declared))
    source = open_table(Path(data), names) if isinstance(data, str | Path) else frame_source(data, "the frame", names)
    frame = source.whole()
    if source.is_text:
        is_text = {name for name, dtype in declared.items() if dtype.startswith(("str", "object"))}
        frame = pl.DataFrame([tidy(c) if c.name in is_text else infer(c, source.notation) for c in frame])
    return frame.to_pandas()


def _run_pandera(schema: Any, frame: pd.DataFrame) -> Iterator[_Failure]:
    from pandera.config import ValidationDepth, config_context
    from pandera.errors import SchemaErrors, SchemaWarning

    if not schema.columns and not schema.checks:
        raise InputError("The pandera schema has no columns and no checks, so it could never fail.")
    if any(part.drop_invalid_rows for part in [schema, *schema.columns.values()]):
        raise InputError("The pandera schema has drop_invalid_rows, which hides failures. Turn it off.")
    is_polars = any("polars" in parent.__module__ for parent in type(schema).__mro__)
    errors = []
    with (
        config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA),
        warnings.catch_warnings(record=True, action="always") as caught,
    ):
        try:
            schema.validate(pl.from_pandas(frame) if is_polars else frame, lazy=True)
        except SchemaErrors as failed:
            errors = failed.schema_errors
        except Exception as error:  # a parser or a type of the user's own
            raise InputError(f"pandera cannot run the schema: {type(error).__name__}.") from error
    if warned := sum(issubclass(warning.category, SchemaWarning) for warning in caught or ()):
        yield _Failure("table", f"each of {warned} check(s) marked raise_warning", None, is_warning=True)
    rows: dict[tuple[str, str], set[int] | None] = {}
    for failure in errors:
        column = str(failure.column_name or failure.schema.name or "table")
        name = str(getattr(failure.check, "error", None) or getattr(failure.check, "name", failure.check))
        if failure.reason_code.name == "CHECK_ERROR":
            raise InputError(f"pandera cannot run {name} on {column}. Check it against the column's type.")
        if failure.reason_code.name.startswith("COLUMN_NOT") and isinstance(failure.failure_cases, str):
            column = failure.failure_cases
        rows[column, name] = _failing_rows(failure, frame)
    for (column, name), failing in rows.items():
        yield _Failure(column, name, None if failing is None else len(failing), sorted(failing or ()))


def _failing_rows(failure: Any, frame: pd.DataFrame) -> set[int] | None:
    output = failure.check_output
    output = output.collect() if hasattr(output, "collect") else output
    if getattr(output, "shape", ())[:1] == (len(frame),):
        passed = np.asarray(output.to_numpy(), dtype=bool).reshape(len(frame), -1).all(axis=1)
        return set(np.flatnonzero(~passed).tolist())
    if "index" in getattr(failure.failure_cases, "columns", ()):
        return set(np.flatnonzero(frame.index.isin(failure.failure_cases["index"])).tolist()) or None
    return None


def _run_gx(suite: Any, frame: pd.DataFrame) -> Iterator[_Failure]:
    if not suite.expectations:
        raise InputError("The Great Expectations suite is empty, so it could never fail.")
    for outcome in run_suite(import_gx()[1], suite, frame.reset_index(drop=True)):
        if not outcome.success:
            config = outcome.expectation_config
            columns = [config.kwargs[key] for key in ("column", "column_A", "column_B") if key in config.kwargs]
            yield _Failure(
                ", ".join(columns or config.kwargs.get("column_list") or ["table"]),
                config.type,
                outcome.result.get("unexpected_count"),
                outcome.result.get("unexpected_index_list") or [],
                is_warning=getattr(getattr(config, "severity", None), "value", None) in ("warning", "info"),
            )
