"""Compare a fold with its counterpart in a run whose held-out rows were changed."""

from __future__ import annotations

import numpy as np

from leakcheck.audit.evaluations.trials import Fold
from leakcheck.audit.run.processes import Run
from leakcheck.probe.protocol.ids import isin
from leakcheck.probe.protocol.records import Array, Failure, Fit, Prediction, Trace, roots

UNCHANGED, TRAINING, OWN, SETTINGS = "", "training", "own", "settings"


def new_failure(run: Run) -> Failure | None:
    failures = [] if run.trace is None else run.trace.failures
    return next((each for each in failures if (each.cell, each.line) not in run.plan.replay.failures), None)


def changed_settings(fold: Fold, trace: Trace) -> list[str]:
    """The model's settings that differ, unless other random numbers may have drawn them."""
    own = fold.fit
    other = next((fit for fit in trace.fits if fit.key == own.key), own)
    if own.random_state != other.random_state:
        return []
    return [name for name, value in own.parameters.items() if other.parameters.get(name, value) != value]


def counterpart(trace: Trace, fold: Fold) -> tuple[list[Fit], Prediction] | None:
    fits = [next((fit for fit in trace.fits if fit.key == own.key), None) for own in fold.fits]
    prediction = next((each for each in trace.predictions if each.key == fold.predictions[0].key), None)
    return (
        None if prediction is None or any(fit is None for fit in fits) else ([fit for fit in fits if fit], prediction)
    )


def _alike(first: Array | None, second: Array | None, at: Array) -> bool:
    if first is None or second is None or len(first) != len(at):
        return True  # a cross-validation is not fitted again
    if first.shape != second.shape or first.dtype.kind != "f":
        return bool(first.shape == second.shape and np.array_equal(first[at], second[at]))
    return bool(np.allclose(first[at], second[at], rtol=1e-4, atol=1e-6, equal_nan=True))


def _same(first: Array | None, second: Array | None) -> bool:
    return first is None or second is None or np.array_equal(first, second)


def difference(fold: Fold, run: Run) -> str:
    """What differs from the unperturbed run: one of this module's constants, or else a reason."""
    if run.trace is None:
        return "the script's process ended abruptly on the changed rows"
    if (failure := new_failure(run)) is not None:  # a notebook goes on without what that cell would have made
        return f"the script stopped with {failure.kind} at line {failure.line} on the changed rows"
    for own in fold.fits:
        other = next((fit for fit in run.trace.fits if fit.key == own.key), own)
        if not _same(own.features.rows, other.features.rows):
            return "the script trained on other rows once the held-out ones were changed"
        if not _same(own.labels, other.labels):
            return "the training rows' outcomes are themselves defined with the help of the held-out rows"
        if not _same(own.features.hashes, other.features.hashes):
            return TRAINING
    if changed_settings(fold, run.trace):
        return SETTINGS
    found = counterpart(run.trace, fold)
    before = fold.predictions[0]
    if found is None or before.features.rows is None or not _same(before.features.rows, found[1].features.rows):
        return "the script took another course on the changed rows"
    after, untouched = found[1], ~isin(roots(before.features.rows), run.plan.perturb.distorted)
    if not _same(before.features.hashes[untouched], after.features.hashes[untouched]):
        return OWN
    if _alike(before.score, after.score, untouched) and _alike(before.label, after.label, untouched):
        return UNCHANGED
    return "the same inputs gave other predictions; the model may not repeat from run to run"
