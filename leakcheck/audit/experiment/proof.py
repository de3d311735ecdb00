"""Check an audit by changing the held-out rows at their source, and find what the trace missed."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from leakcheck.audit.detect.examine import Case
from leakcheck.audit.detect.leaks import LABEL_FREE, Leak
from leakcheck.audit.evaluations.lineage import Lineage, set_digest, spaces_in
from leakcheck.audit.evaluations.outcomes import Outcome
from leakcheck.audit.evaluations.sides import find_cut
from leakcheck.audit.evaluations.trials import Fold
from leakcheck.audit.experiment.differences import OWN, SETTINGS, TRAINING, difference, new_failure
from leakcheck.audit.experiment.foresight import look_ahead_leak
from leakcheck.audit.experiment.locate import excuse, locate
from leakcheck.audit.repair.reruns import covers
from leakcheck.audit.run.processes import Run, Runs
from leakcheck.probe.protocol.ids import isin
from leakcheck.probe.protocol.interventions import Perturb, Plan, Replay, Sides, Watch
from leakcheck.probe.protocol.provenance import all_members, union
from leakcheck.probe.protocol.records import CallPath, Move, Trace, roots
from leakcheck.result import Proof

MOST_PROOFS = 8
_PROVED = (
    "Changing the held-out rows' features and outcomes changed neither what was fitted nor the other held-out rows' "
    "predictions"
)


@dataclass
class Claim:
    """The evaluations that one run's first fold stands for."""

    run: Run
    cases: list[tuple[Case, Fold]]


def _replayed(lineage: Lineage, folds: list[Fold]) -> list[Move]:
    """The choices of rows to make again as before. Not those that only serve a statistic: it should feel the change."""
    trace = lineage.trace
    modelled = union(fit.features.history for fit in trace.fits) | union(fold.test_history for fold in folds)
    studied = union(lesson.history for lesson in trace.lessons if len(lesson.operands - {0}) and lesson.picked_by)

    records = {index for move in lineage.moves(modelled) for index in spaces_in(move.before[:1])}
    records |= {index for index, space in trace.spaces.items() if space.kind in ("file", "generated")}

    def ranks_keys(move: Move) -> bool:
        return bool(move.picked_by) and not spaces_in(move.before[:1]) & records

    return [
        move
        for number, move in enumerate(trace.moves)
        if move.kind != "fold"
        and (modelled >> number & 1 or move.kind != "filter" or not (studied >> number & 1 or ranks_keys(move)))
    ]


def _plan(claim: Claim) -> Plan:
    trace, base = claim.run.trace, claim.run.plan
    assert trace is not None
    lineage, fold = Lineage(trace), claim.cases[0][1]
    test, train = lineage.real(fold.held), lineage.real(fold.train)
    held_out = base.sides.held_out if len(base.sides.held_out) else lineage.only(test, train)
    test = test[isin(test, base.sides.withheld)] if len(base.sides.withheld) else test
    cohort = claim.cases[0][0].cohort
    # One patient's rows may well depend on each other, so they are changed together.
    units = test if cohort is None else cohort.units(test)
    even = (np.unique(units, return_inverse=True)[1] % 2 == 0) | fold.scorings[0].summed
    distorted = lineage.only(test[even], np.concatenate([train, test[~even]]))
    features = union(marks for _, each in claim.cases for marks in each.train_columns + each.test_columns)
    labels = union(Outcome(lineage, [each]).maskable for _, each in claim.cases)
    labels = labels & ~features or labels
    wanted: dict[CallPath, int] = {}
    for _, each in claim.cases:
        target = each.predictions[-1]
        earlier = [
            p
            for p in trace.predictions
            if p.path == target.path and p.bit <= target.bit and covers(p.features.rows, test)
        ]
        wanted[target.path] = max(wanted.get(target.path, 0), len(earlier))
    outcome = Outcome(lineage, [fold])
    counting = {lesson.site for lesson in trace.lessons if outcome.is_counted_by(lesson) and not features & lesson.bit}
    # A column that says which side a row is on must go on saying so.
    sides = union(
        move.picked_by
        for move in find_cut(lineage, fold).test
        if move.kind == "filter" or move.name in ("query", "selection")
    )
    measured = lineage.origins(
        (all_members(features) | _steering(lineage, claim)) & ~(labels | sides | trace.join_keys)
    )
    if not any(space.kind == "aggregate" for space in lineage.spaces(test)):
        measured = [origin for origin in measured if not origin.summary]  # they change with the rows that they sum up
    withheld = base.sides.withheld if len(base.sides.withheld) else held_out
    hidden = base.sides.hidden if len(base.sides.hidden) else held_out
    moves = _replayed(lineage, [each for _, each in claim.cases])
    splits = trace.splits.items()
    return replace(
        base,
        spaces={space.key: index for index, space in trace.spaces.items()},
        sides=Sides(held_out, hidden, withheld, base.sides.train_order),
        perturb=Perturb(
            lineage.origins(labels), withheld, measured, distorted, np.concatenate([train, lineage.relatives(train)])
        ),
        replay=Replay(
            claim.run.name,
            {move.key: (len(move.before), move.positions) for move in moves if move.positions is not None},
            {event: (len(split.rows), split.folds) for event, split in splits if split.name != "train_test_split"},
            {event: split.state for event, split in splits if split.state is not None},
            {event: count for event, count in trace.tallies.items() if event[0] in counting},
            {each.fit.key[:2] for _, each in claim.cases},
            {(failure.cell, failure.line) for failure in trace.failures},
        ),
        watch=Watch(wanted=wanted if all(wanted.values()) else {}),
    )


def _steering(lineage: Lineage, claim: Claim) -> int:
    """Every source column of a table whose features could not be told apart."""
    return 0 if all(fold.fit.features.followed for _, fold in claim.cases) else lineage.origin_bits


def _claims(first: Run, cases: list[Case]) -> list[Claim]:
    claims: dict[object, Claim] = {}
    for case in cases:
        arm = case.corrected
        if case.assessment.role != "result" or (case.established and arm is None):
            continue
        run, fold = (
            (arm.run, arm.folds[0]) if arm is not None and arm.run is not None else (first, case.assessment.first)
        )
        if arm is not None and not arm.exact:
            case.proof = Proof(False, "A step of the repaired run still sees the held-out rows' features.")
            continue
        if arm is not None and arm.run is None and len(case.established) > 1:
            case.proof = Proof(
                False, "The repaired score is put together from several models, and was not checked by perturbation."
            )
            continue
        claims.setdefault((run.name, set_digest(np.unique(roots(fold.rows)))), Claim(run, [])).cases.append(
            (case, fold)
        )
    return list(claims.values())


def _verdict(case: Case, run: Run, differs: str) -> Proof:
    if differs:
        return Proof(False, f"{differs[0].upper()}{differs[1:]}.")
    if run.trace is None or not run.trace.relabelled or not run.trace.distorted:
        return Proof(False, "The held-out rows' features or outcomes could not be changed at their source.")
    return Proof(True, _PROVED + (" (first fold)." if len(case.assessment.folds) > 1 else "."))


def _add(case: Case, fold: Fold, found: Leak) -> None:
    """Give the case a leak that was located for it, or for another model on the same features."""
    names = next(iter(found.remedy.blank.values()), None)
    remedy = found.remedy if names is None else replace(found.remedy, blank={fold.fit.key[0]: names})
    # What is left of a known leak after its repair is not reported twice.
    known = found.rule not in LABEL_FREE and any(leak.rule == found.rule for leak in case.established)
    case.leaks.append(replace(found, remedy=remedy, silent=known))


def _judge(runs: Runs, claim: Claim, run: Run, timeout: float) -> list[Case]:
    """Give each of the claim's cases its proof. Returns those that gained a leak."""
    lineage, refuted = Lineage(claim.run.trace or Trace()), []
    located: dict[object, Leak | str | None] = {}
    for case, fold in claim.cases:
        differs, cohort = difference(fold, run), case.cohort
        found: Leak | str | None = None
        if differs and cohort is not None:
            # Models often share their features.
            key = (differs, *(fold.fit.key if differs == SETTINGS else fold.train_columns))
            if key not in located:
                reason = excuse(lineage, fold, case.established)
                found = None if reason else look_ahead_leak(runs, run.plan, cohort, fold, timeout)
                if found is None and differs in (TRAINING, OWN, SETTINGS):
                    found = reason or locate(runs, run.plan, cohort, fold, timeout)
                located[key] = found
            found = located[key]
        if isinstance(found, Leak):
            _add(case, fold, found)
            refuted.append(case)
            found = "Changing the held-out rows changed the model or its input."
        case.proof = _verdict(case, run, differs) if found is None else Proof(False, found)
    return refuted


def prove(runs: Runs, first: Run, cases: list[Case], timeout: float) -> list[Case]:
    """Mark each passing or repaired score as proved or not. Returns the cases in which this brought a leak to light."""
    claims = _claims(first, cases)
    for case, _ in (pair for claim in claims[MOST_PROOFS:] for pair in claim.cases):
        case.proof = Proof(False, f"An audit checks at most {MOST_PROOFS} splits by perturbation.")
    plans = [_plan(claim) for claim in claims[:MOST_PROOFS]]
    finished = runs.run(plans, timeout, "proving")
    # Values out of range can fall outside the script's bins or look-up tables.
    crashed = [number for number, run in enumerate(finished) if new_failure(run)]
    for number, run in zip(
        crashed,
        runs.run(
            [replace(plans[n], perturb=replace(plans[n].perturb, gently=True)) for n in crashed], timeout, "proving"
        ),
        strict=True,
    ):
        finished[number] = run
    return [case for claim, run in zip(claims, finished, strict=False) for case in _judge(runs, claim, run, timeout)]
