"""Finds the leaks that code alone shows, in scripts and notebooks, without running them."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, groupby, islice
from typing import Literal

from leakcheck import rulebook
from leakcheck.errors import InputError
from leakcheck.files import StrPath
from leakcheck.report.fixes import diff_for
from leakcheck.result import Finding, Place, Result, SourceLine
from leakcheck.source import MAX_NESTING, context_lines
from leakcheck.static import modules
from leakcheck.static.detectors import MESSAGES, Leak, detect
from leakcheck.static.interpreter import Interpreter
from leakcheck.static.trace import LimitError
from leakcheck.suppressions import apply_suppressions
from leakcheck.version import __version__

RULES = tuple(MESSAGES)
WARNINGS = frozenset({"fit-before-split", "refit-on-test"})  # label-free, so only a run can tell whether they matter
NEEDS_DATA = ("duplicate-rows", "join-fanout", "group-overlap", "future-in-training", "target-proxy")
FRAMES_PER_LEVEL = 10
BATCH, FILES_PER_WORKER = 25, 100
MAX_DIFFS, MAX_DIFFS_PER_FILE = 100, 10  # each parses its file again


@dataclass
class _Report:
    leaks: list[Leak]
    quotes: dict[Place, list[SourceLine]]  # taken while the file is still parsed
    problems: list[str]
    skipped: list[str]
    is_scored: bool
    unscored_fit: Place | None


def lint(
    paths: StrPath | Iterable[StrPath] = ".",
    *,
    fail_on: Literal["error", "warning"] = "error",
    progress: Callable[[str, int, int], None] | None = None,
) -> Result:
    """Check files, and the scripts and notebooks under folders. Local imports are followed; nothing is executed."""
    given = [os.fspath(paths)] if isinstance(paths, str | os.PathLike) else [os.fspath(path) for path in paths]
    files = modules.find_files(given)
    if not files:
        raise InputError(f"There is no Python script or notebook in {', '.join(given) or 'an empty list of paths'}.")
    reports = []
    with closing(_check_all(files)) as finished:
        for report in finished:
            reports.append(report)
            if progress:
                progress("files", len(reports), len(files))
    result = Result(
        "lint", given[0] if len(given) == 1 else f"{len(files)} files", checked=list(RULES), fail_on=fail_on
    )
    result.findings = _findings(reports)
    result.incomplete = list(dict.fromkeys(problem for report in reports for problem in report.problems))
    result.unchecked = dict.fromkeys(NEEDS_DATA, "code alone cannot show these; run `leakcheck audit` with the data")
    if unscored := _listed(str(report.unscored_fit) for report in reports if report.unscored_fit):
        result.unchecked["unscored models"] = f"Lint saw no score for the models fitted at {unscored}."
    if skipped := _listed(command for report in reports for command in report.skipped):
        result.unchecked["notebook commands"] = f"Lint does not follow {skipped}."
    scored = sum(report.is_scored for report in reports)
    if not scored:
        result.unchecked["evaluation"] = "Lint saw no model being scored, so no rule had a result to judge."
    result.notes.append(f"Files read: {len(files)}. Files in which a model is scored: {scored}. No code was run.")
    result.provenance.versions = {"leakcheck": __version__, "python": sys.version.split()[0]}
    apply_suppressions(result, files)
    return result


def _listed(texts: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    return "; ".join(distinct[:10]) + (f"; and {len(distinct) - 10} more" if distinct[10:] else "")


def _check_all(files: list[str]) -> Generator[_Report, None, None]:
    """On every core if the files are many. Only a forked worker starts quickly enough to be worth it."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    batches = [files[start : start + BATCH] for start in range(0, len(files), BATCH)]
    workers = min(cores, len(files) // FILES_PER_WORKER)
    if workers < 2:
        yield from chain.from_iterable(map(_check_batch, batches))
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _leave_signals_to_parent)
    try:
        yield from chain.from_iterable(pool.map(_check_batch, batches))
    finally:
        pool.shutdown(cancel_futures=True)


def _leave_signals_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def _check_batch(files: list[str]) -> list[_Report]:
    parse = lru_cache(maxsize=64)(modules.parse)
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + MAX_NESTING * FRAMES_PER_LEVEL)
    try:
        return [_check(file, parse) for file in files]
    finally:
        sys.setrecursionlimit(limit)


def _check(file: str, parse: Callable[[str], modules.Parsed]) -> _Report:
    interpreter = Interpreter(file, parse)
    trace = interpreter.trace
    leaks: list[Leak] = []
    for stage in (interpreter.run, lambda: leaks.extend(detect(trace))):
        try:
            stage()
        except LimitError as error:
            interpreter.problems.append(f"{file} {error}, which is lint's limit. It was read up to {trace.place}.")
        except MemoryError:
            raise
        except Exception as error:  # one odd file must not cost the findings of the others
            interpreter.problems.append(
                f"Lint failed at {trace.place} ({type(error).__name__}). This is a bug in lint."
            )
    is_scored = bool(trace.scorings)
    return _Report(
        leaks,
        {at: context_lines(at.file, at.line, at.cell) for at in {leak.place for leak in leaks}},
        interpreter.problems,
        interpreter.skipped,
        is_scored,
        None if is_scored else next(iter(trace.fits), None),
    )


def _findings(reports: list[_Report]) -> list[Finding]:
    quotes = {place: lines for report in reports for place, lines in report.quotes.items()}
    grouped: dict[tuple[Place, str], list[Leak]] = {}
    for leak in (leak for report in reports for leak in report.leaks):
        grouped.setdefault((leak.place, leak.rule), []).append(leak)
    findings = []
    for (place, rule), same in sorted(grouped.items(), key=lambda pair: (_order(pair[0][0]), pair[0][1])):
        what = " and ".join(sorted({leak.what for leak in same}))
        findings.append(
            Finding(
                rule,
                "warning" if rule in WARNINGS else "error",
                MESSAGES[rule].format(what=what),
                place.file,
                place.line,
                place.cell,
                fix=rulebook.rule(rule).fix,
                context=quotes[place],
                related=sorted({leak.scored_at for leak in same if leak.scored_at} - {place}, key=_order)[:3],
            )
        )
    by_file = groupby(findings, key=lambda finding: finding.file)
    for finding in islice((f for _, same_file in by_file for f in islice(same_file, MAX_DIFFS_PER_FILE)), MAX_DIFFS):
        finding.diff = diff_for(finding)
    return findings


def _order(place: Place) -> tuple[str, int, int]:
    return place.file, place.cell or 0, place.line
