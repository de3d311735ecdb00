"""Check a cohort against declared rules, and extract it."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import polars as pl

from leakcheck.cohort.checks import Engine, run_with_pandera
from leakcheck.cohort.foreign import check_with_schema
from leakcheck.cohort.foreign_rules import find_schema
from leakcheck.cohort.gx import gx_engine
from leakcheck.cohort.locate import Data, locate
from leakcheck.cohort.output import cohort_file
from leakcheck.cohort.packs import PACKS_DIR, Pack, load_pack
from leakcheck.cohort.run import offending_rows, run_pack, start_scans
from leakcheck.cohort.scan import Progress
from leakcheck.errors import InputError
from leakcheck.files import check_output, sha256
from leakcheck.result import Result
from leakcheck.version import __version__

if TYPE_CHECKING:
    import pandas as pd


def validate(
    data: Data,
    rules: object,
    *,
    out: str | Path | None = None,
    engine: Literal["pandera", "gx"] = "pandera",
    show_rows: int = 0,
    fail_on: Literal["error", "warning"] = "error",
    progress: Progress | None = None,
) -> Result:
    """Check `data` against `rules`, apply the exclusions and describe the cohort. The input is never changed.

    `data` is a table, a folder of tables, a frame, or frames by table name. `rules` is a shipped pack's name, a
    pack's file, a pandera schema or a Great Expectations suite (as an object or a file). The cohort is written to
    `out` only if the result is a pass. `show_rows` puts that many offending rows for each check in
    `Result.private`, which no report holds.
    """
    result = Result("validate", str(data) if isinstance(data, str | Path) else "data frame", fail_on=fail_on)
    if schema := find_schema(rules):
        if out is not None:
            raise InputError("Only a rule pack extracts a cohort; a pandera schema or GX suite just checks a table.")
        paths = check_with_schema(schema, data, result, show_rows)
        _record(result, {path: sha256(path) for path in paths}, schema.library)
        return result
    if not isinstance(rules, str | Path | Pack):
        raise InputError(f"Rules must be a pack, a pandera schema or a GX suite, not {type(rules).__name__}.")
    pack = load_pack(rules)
    sources = locate(data, pack)
    paths = [*(source.path for source in sources.values() if source.path), *pack.sources]
    if out is not None:
        check_output(out, paths)
    scans = start_scans(pack, sources, _engine(engine), progress)
    with ThreadPoolExecutor(1) as pool, nullcontext() if out is None else cohort_file(Path(out)) as file:
        digests = pool.map(sha256, paths)
        run_pack(pack, scans, result, file.add if file else None)
        if file and result.verdict == "pass":
            file.keep()
            result.notes.append(f"The cohort is in {out}.")
            if file.escaped:
                result.notes.append(
                    f"{file.escaped:,} text cell(s) in it now begin with an apostrophe, so that no spreadsheet runs "
                    "them as formulas. A .parquet file keeps them as they were."
                )
        elif file:
            result.notes.append(f"{out} was not written, since the result is not a pass.")
        _record(result, dict(zip(paths, digests, strict=True)), "great-expectations" if engine == "gx" else "pandera")
    if show_rows:
        result.private += offending_rows(scans, show_rows)
    return result


def extract_cohort(data: Data, rules: str | Path | Pack) -> pd.DataFrame:
    """The cohort as a frame, as `validate(..., out=)` would write it. Raises InputError if a rule fails."""
    pack, result = load_pack(rules), Result("validate", "")
    batches: list[pl.DataFrame] = []
    run_pack(pack, start_scans(pack, locate(data, pack), run_with_pandera), result, batches.append)
    if result.verdict != "pass":
        errors = [finding.message for finding in result.findings if finding.severity == "error"]
        raise InputError("\n".join([f"The data does not pass {pack.name}:", *result.incomplete, *errors]))
    return pl.concat(batches).to_pandas()


def _engine(name: str) -> Engine:
    if name == "gx":
        return gx_engine()
    if name != "pandera":
        raise InputError(f"Unknown engine {name!r}. Choose pandera or gx.")
    return run_with_pandera


def _record(result: Result, digests: dict[Path, str], library: str) -> None:
    for path, digest in digests.items():
        result.provenance.sha256[f"pack {path.stem}" if path.parent == PACKS_DIR else str(path)] = digest
    result.provenance.versions |= {"leakcheck": __version__, "polars": pl.__version__, library: version(library)}
