"""What went wrong while the script ran, and whether that keeps the audit from passing."""

from __future__ import annotations

import os
from pathlib import Path, PureWindowsPath

from leakcheck.audit.run.processes import Run
from leakcheck.errors import InputError
from leakcheck.probe.protocol.records import LARGEST_MODULE, Failure
from leakcheck.result import Place, Result

_CODE_HIDING_MAGICS = ("%run", "%%python", "%load", "%%script", "%%R", "!python")


def _describe(failure: Failure) -> str:
    where = Place(failure.file or "", failure.line or 1, failure.cell)
    text = f"{'Cell ' + str(failure.cell) if failure.cell else 'The script'} stopped with {failure.kind} at {where}."
    if failure.kind == "ModuleNotFoundError" and failure.missing:
        remedy = "install it, or name the author's interpreter with --python PATH"
        return f"{text} It needs the package `{failure.missing}`: {remedy}."
    if failure.kind == "SystemExit":
        return f"{text} If it needs arguments, give them after --."
    if failure.kind == "EOFError":
        return f"{text} If it asks for input, put the answers in the script."
    if failure.kind in ("FileNotFoundError", "URLError"):
        return f"{text} A file is missing: point to your copy with --map OLD=NEW."
    if failure.kind in ("ImportError", "AttributeError", "TypeError"):
        return f"{text} If it was written for other library versions, name its interpreter with --python PATH."
    return text


def _map_hint(failure: Failure) -> str | None:
    if failure.kind != "FileNotFoundError" or not failure.missing:
        return None
    name = PureWindowsPath(failure.missing).name
    here = next((path for depth in ("", "*/", "*/*/") for path in Path().glob(depth + "*") if path.name == name), None)
    return f"Try: --map '{failure.missing}={here or os.path.join('PATH', 'TO', name)}'"


def note_failures(result: Result, run: Run, timeout: float, skipped: list[tuple[Place, str]]) -> None:
    trace = run.trace
    if trace is not None and trace.oversized:
        raise InputError(
            f"{trace.oversized} has more than {LARGEST_MODULE / 1e6:g} MB of code, which is the limit. "
            "Move its data to a file of its own."
        )
    if run.timed_out:
        result.incomplete.append(f"The script did not finish in {timeout:g} s. Allow more with --timeout SECONDS.")
    elif trace is None:
        result.incomplete.append(
            f"The script's process ended abruptly (status {run.status}), before its trace was written."
        )
        result.private.append(run.complaint.strip()[-600:])
    failures = [] if trace is None or run.timed_out else trace.failures
    result.incomplete += map(_describe, failures[:5])
    if len(failures) > 5:
        result.incomplete.append(f"{len(failures) - 5} more cells failed.")
    for failure in failures[:2]:
        result.private += [text for text in (failure.text, _map_hint(failure)) if text]
    if any(failure.kind == "SystemExit" for failure in failures) and run.complaint.strip():
        result.private.append(run.complaint.strip()[-600:])  # such as argparse's usage
    if run.forked:
        result.incomplete.append(
            "The script does modelling work in other processes, which leakcheck cannot follow. "
            "Audit a version that runs in one process."
        )
    for place, command in skipped:
        if command.startswith(_CODE_HIDING_MAGICS):
            result.incomplete.append(f"{command} at {place} runs code that the audit skipped.")
