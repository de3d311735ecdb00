"""`leakcheck.audit`: trace, repair, prove."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Literal

from leakcheck.audit import findings, gaps
from leakcheck.audit.detect.examine import Case, examine
from leakcheck.audit.detect.leaks import LABEL_FREE
from leakcheck.audit.evaluations.cohort import Declared
from leakcheck.audit.evaluations.lineage import Lineage
from leakcheck.audit.level_names import hide_level_names
from leakcheck.audit.notes import DATA_RULES, note_outside, note_run, note_scope
from leakcheck.audit.options import checked_redirects, declared_roles
from leakcheck.audit.repair.reruns import Rerunner
from leakcheck.audit.run.failures import note_failures, soften_unsettled
from leakcheck.audit.run.interpreter import find_interpreter
from leakcheck.audit.run.processes import Run, Runs
from leakcheck.audit.settle import settle
from leakcheck.audit.thorough import thorough_section
from leakcheck.errors import InputError
from leakcheck.files import relative_path
from leakcheck.parallel import Progress
from leakcheck.probe.protocol.interventions import Plan, Watch
from leakcheck.probe.protocol.records import Job, Trace, Unit
from leakcheck.result import Result
from leakcheck.source import read_program
from leakcheck.suppressions import apply_suppressions

DEFAULT_TIMEOUT = 3600.0


def audit(
    path: str | os.PathLike[str],
    *,
    args: Sequence[str] = (),
    python: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    group: str | None = None,
    time: str | None = None,
    known_after: Sequence[str] = (),
    rules: str | os.PathLike[str] | None = None,
    stand_in: str | os.PathLike[str] | None = None,
    thorough: bool = False,
    baseline_study: bool = False,
    path_map: Mapping[str, str | os.PathLike[str]] | None = None,
    seed: int = 0,
    fail_on: Literal["error", "warning"] = "error",
    progress: Progress | None = None,
) -> Result:
    """Run a script or notebook, find where it leaks, and rerun it with the leaks repaired.

    This executes the code, with the same trust as `python script.py`. docs/audit.md describes the options.
    """
    entry, program = os.fspath(path), read_program(path)
    if not timeout > 0:
        raise InputError("--timeout must be a positive number of seconds.")
    if stand_in is not None and (thorough or baseline_study):
        raise InputError("--stand-in quotes no scores, so it cannot be combined with --thorough or --baseline-study.")
    declared = declared_roles(
        group, time, [known_after] if isinstance(known_after, str) else known_after, rules or stand_in
    )
    result, interpreter = Result("audit", entry, fail_on=fail_on), find_interpreter(python, entry)
    with tempfile.TemporaryDirectory(prefix="lc-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        redirects = checked_redirects(path_map or {})
        if stand_in is not None:
            from leakcheck.audit.stand_in import note_real_reads, stand_in_files

            redirects = [*stand_in_files(os.fspath(stand_in), Path(entry), scratch / "stand-in").items(), *redirects]
        units = [Unit(relative_path(entry), cell.number, cell.source) for cell in program.cells]
        named = [name for name in (declared.group, declared.time) if name]
        job = Job(entry, units, [os.fspath(arg) for arg in args], redirects, named, seed, str(scratch / "cache"))
        with closing(Runs(job, interpreter.path, scratch, progress)) as runs:
            first = runs.run([Plan(watch=Watch(sheets=True))], timeout, "running the script")[0]
            untraced = runs.run_untraced(first, timeout)
            was_cut_short = False
            with gaps.own_faults(result, "reading the script's failures"):
                was_cut_short = note_failures(result, program, first, untraced, timeout)
            if first.trace is not None:
                cases: list[Case] = []
                with gaps.own_faults(result, "reading the trace"):
                    cases = _investigate(result, runs, first, declared, seed, timeout, thorough, stand_in is not None)
                if was_cut_short:
                    soften_unsettled(result)
                if stand_in is not None:
                    note_real_reads(result, first.trace.files_read, scratch / "stand-in")
                note_run(result, first.trace, entry, seed, scratch)
                _add_extras(result, first.trace, cases, rules, baseline_study, progress)
            note_outside(result, first.sent_data, runs.refused)
    result.notes.append(interpreter.note)
    if program.skipped:
        result.notes.append(
            "Skipped shell and magic lines: "
            + "; ".join(f"{command} ({place})" for place, command in program.skipped)
            + "."
        )
    if first.trace is not None:
        hide_level_names(result, first.trace)
    apply_suppressions(result, [entry])
    return result


def _gravest_first(case: Case) -> tuple[bool, int, bool, int]:
    assessment = case.assessment
    gravity = max((1 + (leak.rule not in LABEL_FREE) for leak in case.established), default=0)
    return assessment.role != "result", -gravity, bool(gravity) and case.corrected is None, -assessment.clock


def _investigate(
    result: Result,
    runs: Runs,
    first: Run,
    declared: Declared,
    seed: int,
    timeout: float,
    thorough: bool,
    generated: bool,
) -> list[Case]:
    assert first.trace is not None
    lineage = Lineage(first.trace)
    runs.progress("looking for leaks", 0, 0)
    cases = sorted(examine(lineage, declared), key=_gravest_first)
    # On changed rows a loop may never end; a rerun has no reason to take far longer than the first run.
    rerunner = Rerunner(runs, lineage, first.plan, min(timeout, 10 * first.seconds + 60), seed)
    if generated:
        for case in cases:
            case.leaks = [
                leak for leak in case.leaks if leak.rule not in DATA_RULES or "known_after" in str(leak.evidence)
            ]
    if not first.timed_out:
        with gaps.own_faults(result, "repairing and proving"):
            settle(rerunner, first, cases, repairing=not generated, every_fold=thorough)
    cases.sort(key=_gravest_first)
    runs.progress("computing intervals", 0, 0)
    reviewed = [findings.to_evaluation(lineage, case, seed, number) for number, case in enumerate(cases)]
    evaluations = [evaluation for evaluation, _ in reviewed]
    advice = [] if generated else [finding for _, warnings in reviewed for finding in warnings]
    result.evaluations = [] if generated else evaluations
    result.findings = findings.to_findings(lineage, cases, evaluations, advice)
    gaps.note_gaps(result, lineage, cases)
    if cases and cases[0].cohort is not None:
        result.steps = findings.to_steps(lineage, cases[0])
        note_scope(result, cases, declared, generated)
        if thorough and not first.timed_out:
            result.sections.append(thorough_section(rerunner, cases[0], cases))
    return cases


def _add_extras(
    result: Result,
    trace: Trace,
    cases: list[Case],
    rules: str | os.PathLike[str] | None,
    baseline_study: bool,
    progress: Progress | None,
) -> None:
    if rules is not None:
        from leakcheck.cohort.loaded import check_loaded_tables
        from leakcheck.cohort.packs import load_pack

        found, sections = check_loaded_tables([Path(file) for file in trace.files_read], load_pack(os.fspath(rules)))
        result.findings += found
        result.sections += sections
    cohort = cases[0].cohort if cases else None
    if baseline_study and cohort is not None:
        from leakcheck.analyses.yardstick import compare

        matrix = cohort.yardstick_features(cases[0].established)
        if matrix is None:
            result.unchecked["baseline study"] = "The model's features are not a flat table of numbers."
            return
        found, section = compare(result.evaluations[0], matrix, cohort.labels, cohort.units(cohort.ids), progress)
        result.findings += map(findings.with_source, found)
        result.sections.append(section)
