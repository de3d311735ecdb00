"""Several outcomes: a model for each, one for their union, and the maximum of the separate models."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from leakcheck.analyses.analysis import Analysis, cells, comparison, difference
from leakcheck.analyses.dataset import Column, Dataset, Features, Integers, binary
from leakcheck.analyses.features import FALSE_DISCOVERY_RATE
from leakcheck.analyses.fitting import Guess, Trainer
from leakcheck.analyses.held_out import by_arm
from leakcheck.analyses.models import Estimator, Model, as_model
from leakcheck.analyses.rounds import DEFAULT_RUN, Run, Split, cross_validation, describe, run_rounds
from leakcheck.analyses.univariate import univariate
from leakcheck.errors import InputError
from leakcheck.result import Cell, Section, Table

ANY = "any outcome"


def outcomes(
    features: Features,
    targets: Mapping[str, Column],
    estimator: Estimator = "lasso",
    *,
    groups: Column | None = None,
    run: Run = DEFAULT_RUN,
) -> Analysis:
    """Score each outcome and their union, on the same folds, with separate models and with one shared model."""
    labels = {name: binary(column) for name, column in targets.items()}
    if len(labels) < 2:
        raise InputError("Comparing outcomes takes at least two. Give --outcome once for each.")
    data, model = Dataset.of(features, np.max(list(labels.values()), axis=0), groups), as_model(estimator)
    each = {name: replace(data, outcome=outcome) for name, outcome in labels.items()}
    for name, own in each.items():
        own.require_both_classes(f"For {name!r}, the table")
    rounds = cross_validation(data, run, list(labels.values()))
    guesses = run_rounds("Outcomes", partial(_round, data, list(labels.values()), model), rounds, run)
    *separate, shared, maximum = by_arm(data, rounds, guesses)

    scored = [(ANY, "One model of the union", shared), (ANY, "Maximum of the separate models", maximum)]
    for (name, own), arm in zip(each.items(), separate, strict=True):
        scored += [(name, "Its own model", replace(arm, data=own)), (name, scored[0][1], replace(shared, data=own))]
    evaluations = [arm.evaluate(f"{how}, scored on {name}", run) for name, how, arm in scored]
    rows: list[list[Cell]] = [
        [name, int(arm.data.outcome.sum()), how, *cells(evaluation, "auroc", "auprc", "aukc")]
        for (name, how, arm), evaluation in zip(scored, evaluations, strict=True)
    ]
    gain = maximum.gain_over(shared, run)["auroc"]
    text = [
        f"For {ANY}, the maximum of the separate models {comparison(gain)} one model of the union: its AUROC "
        f"differs by {difference(gain)}.",
        f"Method: {model.name}, {describe(data, run)}. The maximum flags a row when any separate model does.",
    ]
    table = Table("Scores by outcome", ["Outcome", "Events", "Model", "AUROC", "AUPRC", "AUKC"], rows)
    return Analysis(Section("outcomes", "Several outcomes", text, [table, *_disagreements(each)]), evaluations)


def _round(data: Dataset, labels: list[Integers], model: Model, split: Split) -> list[Guess]:
    guesses = [
        Trainer(replace(data, outcome=outcome).take(split.train), split.seed)
        .fit(model, "prevalence", tune=True)
        .guess(data.values[split.test])
        for outcome in [*labels, data.outcome]
    ]
    risks, flags = [one.risk for one in guesses[:-1]], [one.flagged for one in guesses[:-1]]
    return [*guesses, Guess(np.max(risks, axis=0), np.max(flags, axis=0))]


def _disagreements(each: dict[str, Dataset]) -> list[Table]:
    q = [{term.name: term.q for term in univariate(own)} for own in each.values()]
    rows: list[list[Cell]] = [
        [name, *(f"{of_outcome[name]:.2g}" for of_outcome in q)]
        for name in q[0]
        if all(name in of_outcome for of_outcome in q)
        and len({of_outcome[name] < FALSE_DISCOVERY_RATE for of_outcome in q}) > 1
    ]
    note = "Univariate q-values. A rarer outcome reaches significance less easily, whatever the effect."
    return (
        [Table("Features that are significant for some outcomes only", ["Feature", *each], rows, note)] if rows else []
    )
