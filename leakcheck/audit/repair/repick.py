"""The honest score of a script that picks the best of its models on the test rows."""

from __future__ import annotations

import numpy as np

from leakcheck.audit.detect.examine import Arm, Case, headline_value
from leakcheck.audit.evaluations.sides import draw
from leakcheck.audit.evaluations.trials import Fold
from leakcheck.probe.protocol.ids import find

_REPICK_FOLDS = 5


def repick(case: Case, candidates: list[list[Fold]], seed: int) -> Arm | str:
    """Pick among the script's models on some of the scored rows, and score the winner on the rest, in turn."""
    assessment = case.assessment
    assert case.cohort is not None
    if len(candidates[0]) == 1:
        whole = candidates[0][0]
        fewest = np.unique(whole.truth, return_counts=True)[1].min() if whole.task != "regression" else _REPICK_FOLDS
        count = int(np.clip(fewest, 2, _REPICK_FOLDS))
        parts = draw(whole.truth, case.cohort.units(whole.rows), [1 / count] * count, whole.task != "regression", seed)
        candidates = [
            [folds[0].part(find(whole.rows[parts == n], folds[0].rows)) for n in range(count)] for folds in candidates
        ]
    if len({len(folds) for folds in candidates}) > 1:
        return "the models were compared on different folds"
    chosen = []
    for number in range(len(candidates[0])):

        def others(folds: list[Fold], left_out: int = number) -> float:
            return (
                headline_value(
                    assessment,
                    folds[:left_out] + folds[left_out + 1 :],
                    len(assessment.folds) == 1 or assessment.pooled,
                )
                or -np.inf
            )

        chosen.append(max(candidates, key=others)[number])
    return Arm(chosen, assessment.pooled, None)
