"""A model that is fitted within each patient, to make features for another model, is no result."""

from __future__ import annotations

import numpy as np

from leakcheck.audit.evaluations.lineage import Lineage
from leakcheck.audit.evaluations.trials import Trial
from leakcheck.probe.protocol.ids import isin, unique
from leakcheck.probe.protocol.records import no_rows, roots

_FEWEST_PARTS = 10


def _makes_features(lineage: Lineage, parts: list[Trial], others: list[Trial]) -> bool:
    """Each fit has rows of its own, and a later model predicts something else for the units that they belong to."""
    fits = list({id(trial.fits[-1]): trial.fits[-1] for trial in parts}.values())
    rows = np.concatenate([no_rows(), *(roots(fit.features.rows) for fit in fits if fit.features.rows is not None)])
    if len(fits) < _FEWEST_PARTS or len(unique(rows)) < len(rows):
        return False
    predicted = fits[0].label_marks & lineage.origin_bits
    for other in (other for other in others if other.clock > parts[-1].clock):
        fit = other.fits[-1]
        fed = any(marks & fits[0].lesson or marks & fits[-1].lesson for marks in fit.features.columns)
        summed_up = isin(rows, lineage.relatives(roots(other.rows))).any()
        if not fit.label_marks & predicted and (fed or summed_up):
            return True
    return False


def without_feature_makers(lineage: Lineage, trials: list[Trial]) -> list[Trial]:
    by_line: dict[object, list[Trial]] = {}
    for trial in trials:
        by_line.setdefault(trial.key, []).append(trial)
    lasts = [parts[-1] for parts in by_line.values()]
    makers = {line for line, parts in by_line.items() if _makes_features(lineage, parts, lasts)}
    return [trial for trial in trials if trial.key not in makers]
