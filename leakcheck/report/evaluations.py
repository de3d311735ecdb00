"""Which evaluations and metrics an output shows, and in what order."""

from __future__ import annotations

from typing import Literal

from leakcheck.report.wording import ARM_NAMES, METRIC_NAMES, estimate, known, metric_name
from leakcheck.result import Arm, Cell, Evaluation, Result, Scores, Table

MAX_IN_FULL = 3

DESIGNS = {
    "holdout": "one held-out set",
    "fold-mean": "mean over folds",
    "pooled": "predictions pooled over folds",
    "apparent": "scored on the training rows",
}


def arms(evaluation: Evaluation) -> dict[Arm, Scores]:
    return {arm: scores for arm in ARM_NAMES if (scores := getattr(evaluation, arm)) is not None}


def arm_name(result: Result, evaluation: Evaluation, arm: Arm) -> str:
    """Only a script is "as written"; elsewhere a lone arm is just the value."""
    if arm == "corrected" and evaluation.lower_bound:
        return "lower bound"
    return "value" if result.command not in ("audit", "ci") and len(arms(evaluation)) == 1 else ARM_NAMES[arm]


def metric_keys(evaluation: Evaluation) -> list[str]:
    present = dict.fromkeys(key for scores in arms(evaluation).values() for key in scores)
    return [key for key in METRIC_NAMES if key in present] + [key for key in present if key not in METRIC_NAMES]


def headline_key(evaluation: Evaluation) -> str:
    """The metric to lead with: the evaluation's own choice, unless that one is undefined."""
    defined = [key for key, metric in evaluation.reported.items() if known(metric.value)]
    return evaluation.headline if evaluation.headline in defined or not defined else defined[0]


def claimed(result: Result) -> list[Evaluation]:
    return [evaluation for evaluation in result.evaluations if evaluation.role == "result"]


def in_full(result: Result) -> list[Evaluation]:
    """A few results each get their whole table; of many, only the headline one does."""
    results = claimed(result)
    return results if len(results) <= MAX_IN_FULL else results[:1]


def remarks(evaluation: Evaluation) -> list[str]:
    lines = [f"Undefined {reason}" for reason in _by_reason(evaluation, "undefined")] + _by_reason(evaluation, "note")
    if evaluation.repair:
        lines.append(f"{'Repair' if evaluation.corrected else 'Not repaired'}: {evaluation.repair}")
    if evaluation.proof:
        lines.append(f"{'Proved' if evaluation.proof.proved else 'Not proved'}: {evaluation.proof.reason}")
    return lines


def _by_reason(evaluation: Evaluation, field: Literal["undefined", "note"]) -> list[str]:
    """One line per reason, naming the metrics that it concerns."""
    by_reason: dict[str, dict[str, None]] = {}
    for arm, scores in arms(evaluation).items():
        which = f" ({ARM_NAMES[arm]})" if len(arms(evaluation)) > 1 else ""
        for key, metric in scores.items():
            if reason := getattr(metric, field):
                by_reason.setdefault(reason, {})[metric_name(key) + which] = None
    return [f"{', '.join(names)}: {reason}" for reason, names in by_reason.items()]


def overview(result: Result, evaluations: list[Evaluation], title: str) -> Table:
    """One row per evaluation, with its headline metric."""
    reported = arm_name(result, max(evaluations, key=lambda evaluation: len(arms(evaluation))), "reported")
    columns = ["model", "where", "role", "metric", reported, ARM_NAMES["corrected"]]
    rows: list[list[Cell]] = []
    for evaluation in evaluations:
        key = headline_key(evaluation)
        rows.append(
            [
                evaluation.model,
                str(evaluation.place) if evaluation.place else None,
                None if evaluation.role == "result" else evaluation.role,
                metric_name(key),
                estimate(evaluation.reported.get(key)),
                estimate(evaluation.corrected.get(key)) + ", a lower bound" * evaluation.lower_bound
                if evaluation.corrected
                else None,
            ]
        )
    used = [index for index in range(len(columns)) if any(row[index] is not None for row in rows)]
    return Table(title, [columns[index] for index in used], [[row[index] for index in used] for row in rows])


def briefly(result: Result) -> list[Table]:
    """Overviews of the evaluations that are not shown in full: further results, then training and tuning scores."""
    shown = {id(evaluation) for evaluation in in_full(result)}
    rest = [evaluation for evaluation in result.evaluations if id(evaluation) not in shown]
    groups = {
        "Other results": [e for e in rest if e.role == "result"],
        "Training and tuning scores (these claim nothing)": [e for e in rest if e.role != "result"],
    }
    return [overview(result, group, title) for title, group in groups.items() if group]
