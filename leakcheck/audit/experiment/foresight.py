"""Find features that see the future, however they were made: change the latest rows, and watch the earlier ones."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from leakcheck.audit.detect.leaks import Leak, Remedy
from leakcheck.audit.experiment.answers import Difference, changed_rows, same_prediction
from leakcheck.audit.experiment.locate import Locator
from leakcheck.probe.protocol.ids import find, isin, unique
from leakcheck.probe.protocol.interventions import Perturb
from leakcheck.probe.protocol.provenance import union
from leakcheck.probe.protocol.records import roots

_FEW_VALUES = 12


def look_ahead_leak(locator: Locator) -> Leak | None:
    fold, cohort, plan = locator.fold, locator.subject.cohort, locator.subject.plan(outcomes=True, features=True)
    at = find(roots(fold.rows), cohort.ids)
    if cohort.times is None or not (at >= 0).any():
        return None
    is_late = cohort.times > np.nanmedian(cohort.times[at[at >= 0]])
    early, late = cohort.ids[~is_late], cohort.ids[is_late]
    # Only measurements: another date or patient would move a row among the earlier ones.
    measured = {
        name
        for name, column in cohort.columns.items()
        if column.dtype.kind == "f"
        and len(unique(column)) > _FEW_VALUES
        and not np.array_equal(column, cohort.times, equal_nan=True)
    }
    changed = [origin for origin in plan.perturb.features + plan.perturb.outcomes if origin.name in measured]
    perturb = Perturb(features=changed, distorted=cohort.lineage.only(late, early), trained=plan.perturb.trained)
    plan = replace(plan, perturb=perturb, watch=replace(plan.watch, visible=cohort.lineage.only(early, late)))
    if not isin(changed_rows(fold, locator.lab.run([plan], "looking for foresight")[0]), early).any():
        return None
    seen = locator.compared(plan)
    prediction = seen and same_prediction(seen.trace, fold)
    if not seen or not prediction:
        return None
    culprits = [each for each in seen.culprits(Difference.INPUT) if each.kind == "unexplained"]
    bits, features = union(lesson.bit for lesson in culprits), prediction.features
    names = [name for name, marks in zip(features.names, features.columns, strict=False) if marks & bits]
    if not names:
        return None
    message = "Changing the latest rows changed the features that this line makes for earlier ones."
    remedy, related = Remedy(blank={fold.fit.key[0]: names}), [each.site for each in culprits[1:]]
    return Leak("future-in-training", culprits[0].site, message, {"columns": ", ".join(names[:20])}, remedy, related)
