"""Turn a difference that a proof met into a finding, by naming the line at which it began."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from leakcheck.audit.detect.exposure import is_recipe
from leakcheck.audit.detect.leaks import Leak, Remedy
from leakcheck.audit.evaluations.cohort import Cohort
from leakcheck.audit.evaluations.lineage import Lineage
from leakcheck.audit.evaluations.trials import Fold
from leakcheck.audit.experiment.differences import (
    OWN,
    SETTINGS,
    TRAINING,
    UNCHANGED,
    changed_settings,
    counterpart,
    difference,
)
from leakcheck.audit.run.processes import Run, Runs
from leakcheck.probe.adapters.vocabulary import HARMLESS_TRANSFORMERS, STATISTICS
from leakcheck.probe.protocol.ids import isin
from leakcheck.probe.protocol.interventions import Perturb, Plan
from leakcheck.probe.protocol.provenance import Marks, union
from leakcheck.probe.protocol.records import HANDMADE, Array, Features, Lesson, Trace, no_rows, roots

_CATEGORY_LISTS = HARMLESS_TRANSFORMERS | {"get_dummies", "factorize", "codes", "Categorical"}
_MOST = 0.9
_LABEL = "locating a difference"


def _changed_rows(fold: Fold, run: Run) -> Array:
    """The held-out rows whose features differ, where nothing else does."""
    found = None if run.trace is None else counterpart(run.trace, fold)
    before = fold.predictions[0].features
    if found is None or before.rows is None or difference(fold, run) != OWN:
        return no_rows()
    return roots(before.rows[before.hashes != found[1].features.hashes])


def _own_outcome_is_a_feature(runs: Runs, cohort: Cohort, fold: Fold, run: Run, timeout: float) -> bool:
    """Where the outcome's column also feeds the features: a row's own outcome, as against an earlier row's."""
    changed = _changed_rows(fold, run)
    relabelled = changed[isin(changed, run.plan.perturb.relabelled)]
    if not len(relabelled) or not cohort.outcome.is_recoded_column:
        return False
    if len(relabelled) == len(changed):
        return True
    one = relabelled[[len(relabelled) // 2]]
    plan = replace(
        run.plan, perturb=replace(run.plan.perturb, relabelled=np.concatenate([one, cohort.lineage.relatives(one)]))
    )
    return bool(isin(one, _changed_rows(fold, runs.run([plan], timeout, _LABEL)[0])).all())


def _culprit(trace: Trace, marks: Marks, kind: str) -> Lesson | None:
    return next((lesson for lesson in Lineage(trace).lessons(marks) if lesson.kind == kind), None)


def _as_proxy(leak: Leak, run: Run, fold: Fold, features: Features, culprit: Lesson) -> Leak:
    """A column that is computed from every row's own outcome, and from nothing learned, is the outcome in disguise."""
    made = {name: marks for name, marks in zip(features.names, features.columns, strict=False) if marks & culprit.bit}
    learned = [lesson for lesson in Lineage(run.trace or Trace()).lessons(union(made.values())) if lesson.kind != "own"]
    relabelled = isin(roots(fold.rows), run.plan.perturb.relabelled).sum()
    if (
        len(made) == len(features.names)
        or len(_changed_rows(fold, run)) < _MOST * relabelled
        or fold.fit.model == HANDMADE
    ):
        return leak
    leak.remedy = Remedy(blank={fold.fit.key[0]: list(made)})
    if not learned and culprit.name not in STATISTICS:
        leak.rule, leak.evidence["columns"] = "target-proxy", ", ".join(made)
    return leak


def _leak_in(run: Run, cohort: Cohort, fold: Fold, labelled: bool) -> Leak | None:
    """What a run shows in which only the held-out outcomes (`labelled`), or only their features, were changed."""
    trace, differs, count = run.trace, difference(fold, run), len(fold.rows)
    if trace is None or differs not in (TRAINING, OWN, SETTINGS):
        return None
    cause = f"Changing the {'outcomes' if labelled else 'values'} of the {count:,} test rows changed"
    remedy = Remedy(mask=True) if labelled else Remedy(impossible="leakcheck cannot redo a step found by perturbation")

    def leak(rule: str, site: int, effect: str) -> Leak:
        return Leak(
            rule if labelled else "fit-before-split", site, f"{cause} {effect}.", {"held_out_rows": count}, remedy
        )

    if differs == SETTINGS:
        return leak("tuned-on-test", fold.fit.key[0], f"this model's `{changed_settings(fold, trace)[0]}`")
    if differs == OWN:
        found = counterpart(trace, fold)
        # In a simulation, features that follow from the outcome are the recipe, and no leak.
        recorded = all(space.kind == "file" for space in cohort.lineage.spaces(cohort.ids))
        if found is None or not labelled or not recorded:
            return None
        culprit = _culprit(trace, union(found[1].features.columns), "own")
        if culprit is None:
            return leak(
                "labels-in-features", fold.predictions[0].key[0], "the features that this line hands to the model"
            )
        own = leak("labels-in-features", culprit.site, "the features that this line makes for them")
        return _as_proxy(own, run, fold, found[1].features, culprit)
    marks = union(mark for fit in trace.fits if fit.key == fold.fit.key for mark in fit.features.columns)
    culprit = _culprit(trace, marks, "unexplained")
    if culprit is None or culprit.name in _CATEGORY_LISTS:
        return None
    if marks & culprit.bit:
        return leak("labels-in-features", culprit.site, "the training rows that this line makes")
    return leak("selection-before-split", culprit.site, "which columns this line keeps")


def excuse(lineage: Lineage, fold: Fold, known: list[Leak]) -> str | None:
    """A reason to expect a difference that is no leak."""
    if any("resample" in leak.rule and not leak.remedy.hide for leak in known):
        return "The hand-made resampling still depends a little on which rows are held out."
    if any(is_recipe(lineage, fold, lesson) for lesson in lineage.lessons(union(fold.train_columns))):
        return "The simulation makes each row with the help of statistics of all rows."
    if any(space.members is not None and space.kind != "aggregate" for space in lineage.spaces(fold.rows)):
        return "A loop made the rows from stretches of a table, and held-out ones may share some with training ones."
    return None


def locate(runs: Runs, plan: Plan, cohort: Cohort, fold: Fold, timeout: float) -> Leak | str:
    """Rerun with a digest of every table. A text says why the difference is no finding."""
    control = runs.run([replace(plan, perturb=Perturb(), watch=replace(plan.watch, digests={}))], timeout, _LABEL)[0]
    if control.trace is None or difference(fold, control) != UNCHANGED:
        return "The script does not repeat itself from run to run, so a difference shows nothing."
    compared, apart = (
        replace(plan, watch=replace(plan.watch, digests=control.trace.digests)),
        bool(cohort.outcome.exclusive),
    )
    both = plan.perturb
    relabelled = replace(
        compared,
        perturb=replace(
            both, features=[], distorted=no_rows(), relabelled=both.relabelled if apart else both.distorted
        ),
    )
    distorted = replace(compared, perturb=replace(both, outcomes=[], distorted=both.relabelled))
    by_labels, by_features = runs.run([relabelled, distorted], timeout, _LABEL)
    separable = apart or _own_outcome_is_a_feature(runs, cohort, fold, by_labels, timeout)
    leak = (_leak_in(by_labels, cohort, fold, True) if separable else None) or _leak_in(
        by_features, cohort, fold, False
    )
    if leak is not None:
        return leak
    if not apart:
        return "The outcome's source column also feeds the features, so it cannot be changed alone."
    return "Changing the held-out rows changed what the model was given, at no line that could be named."
