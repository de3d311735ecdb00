"""Find features that see the future, however they were made: change the latest rows, and watch the earlier ones."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from leakcheck.audit.detect.leaks import Leak, Remedy
from leakcheck.audit.evaluations.cohort import Cohort
from leakcheck.audit.evaluations.lineage import Lineage
from leakcheck.audit.evaluations.trials import Fold
from leakcheck.audit.experiment.differences import counterpart, new_failure
from leakcheck.audit.run.processes import Run, Runs
from leakcheck.probe.protocol.ids import find, isin, unique
from leakcheck.probe.protocol.interventions import Perturb, Plan
from leakcheck.probe.protocol.provenance import union
from leakcheck.probe.protocol.records import Array, roots

_FEW_VALUES = 12


def _earlier_rows_change(fold: Fold, run: Run, early: Array) -> bool:
    found, before = (
        None if run.trace is None or new_failure(run) else counterpart(run.trace, fold),
        fold.predictions[0].features,
    )
    if found is None or before.rows is None or not np.array_equal(before.rows, found[1].features.rows):  # type: ignore[arg-type]
        return False
    return bool((before.hashes != found[1].features.hashes)[isin(roots(before.rows), early)].any())


def look_ahead_leak(runs: Runs, plan: Plan, cohort: Cohort, fold: Fold, timeout: float) -> Leak | None:
    """`plan` is that of the proof."""
    at = find(roots(fold.rows), cohort.ids)
    if cohort.times is None or not (at >= 0).any():
        return None
    is_late = cohort.times > np.nanmedian(cohort.times[at[at >= 0]])
    early = cohort.ids[~is_late]
    late = cohort.lineage.only(cohort.ids[is_late], early)
    # Only measurements: another date or patient would move a row among the earlier ones.
    measured = {
        name
        for name, column in cohort.columns.items()
        if column.dtype.kind == "f"
        and len(unique(column)) > _FEW_VALUES
        and not np.array_equal(column, cohort.times, equal_nan=True)
    }
    changed = [origin for origin in plan.perturb.features + plan.perturb.outcomes if origin.name in measured]
    watch = replace(plan.watch, early=cohort.lineage.only(early, cohort.ids[is_late]))
    plan = replace(plan, watch=watch, perturb=replace(plan.perturb, distorted=late, features=changed, outcomes=[]))
    if not _earlier_rows_change(fold, runs.run([plan], timeout, "looking for foresight")[0], early):
        return None
    control = runs.run(
        [replace(plan, perturb=Perturb(), watch=replace(watch, digests={}))], timeout, "locating a difference"
    )[0]
    if control.trace is None or _earlier_rows_change(fold, control, early):
        return None
    trace = runs.run(
        [replace(plan, watch=replace(watch, digests=control.trace.digests))], timeout, "locating a difference"
    )[0].trace
    found = None if trace is None else counterpart(trace, fold)
    if trace is None or found is None:
        return None
    features = found[1].features
    culprits = [lesson for lesson in Lineage(trace).lessons(union(features.columns)) if lesson.kind == "unexplained"]
    bits = union(lesson.bit for lesson in culprits)
    names = [name for name, marks in zip(features.names, features.columns, strict=False) if marks & bits]
    if not names:
        return None
    message = "Changing the latest rows changed the features that this line makes for earlier ones."
    remedy = Remedy(blank={fold.fit.key[0]: names})
    return Leak(
        "future-in-training",
        culprits[0].site,
        message,
        {"columns": ", ".join(names[:20])},
        remedy,
        [each.site for each in culprits[1:]],
    )
