"""Models with no `fit` and `predict`, such as a gradient descent in numpy.

Such a model shows only when it is scored: values that were computed with the help of outcomes meet the truth. Its
fit and its prediction are then put together from the lessons in those values, and from the tables still alive.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..core import features, lookup, tables
from ..core.tracer import Tracer
from ..protocol.ids import isin, unique
from ..protocol.provenance import Marks, union
from ..protocol.records import HANDMADE, Lesson
from .sklearn import models, predicting


def _supervised(tracer: Tracer, marks: Marks, outcome: Marks) -> list[Lesson]:
    return [
        lesson
        for lesson in tracer.trace.lessons
        if lesson.bit & marks
        and lesson.kind in ("statistic", "transformer", "model")
        and (union(lesson.operands) | lesson.picked_by | lesson.keys) & outcome
    ]


def _record_fit(tracer: Tracer, learned: list[Lesson], marks: Marks, outcome: Marks) -> int | None:
    own = union(lesson.bit for lesson in learned)
    largest = max(reversed(learned), key=lambda lesson: len(lesson.rows))
    key = (HANDMADE, own, largest.generation)
    if key in tracer.learned:
        return int(tracer.learned[key])
    rows = unique(np.concatenate([lesson.rows for lesson in learned]))
    rows = largest.rows if len(rows) <= len(largest.rows) else rows
    rows = rows[~tracer.hidden(rows)] if largest.site in tracer.plan.hide.steps else rows
    reached = marks | tracer.provenance.summarised(marks)

    def is_feature(mark: Marks) -> bool:
        origins = mark & tracer.provenance.origins
        is_outcome = bool(origins & ~marks) and not origins & ~(outcome | marks)  # it went into no prediction
        return bool(mark) and not is_outcome and not mark & own and not tracer.provenance.summarised(mark) & ~reached

    table, labels = lookup.best_table(tracer, rows, is_feature), lookup.outcomes(tracer, rows, outcome, own)
    if table is None or labels is None:
        return None
    given = features.describe(tracer, table)
    given.followed, given.history = False, given.history | union(lesson.history for lesson in learned)
    if tracer.plan.hide.blanked.get(largest.site):
        tracer.trace.unrepaired.append(largest.site)
    fitted = models.record_fit(
        tracer, (*tracer.event(largest.site, "fit"), 0), HANDMADE, given, labels, tracer.provenance.choices(marks)
    )
    fit = tracer.trace.fits[-1]
    fit.lesson, fit.path = fit.lesson | own, (largest.site,)
    tracer.learned[key] = fitted.fit
    return fitted.fit


def as_predictions(tracer: Tracer, site: int, truth: Any, given: Any, held_out_only: bool = False) -> Any:
    """`given`, marked as a model's predictions of `truth`; None if it is no such thing, or cannot be followed."""
    marks, outcome = tracer.shadows.marks(given), lookup.outcome_bits(tracer, tracer.shadows.marks(truth))
    shadow = tracer.shadows.with_rows(given) or tracer.shadows.with_rows(truth)
    learned = _supervised(tracer, marks, outcome)
    if shadow is None or shadow.rows is None or len(shadow.rows) != tables.length(given):
        return None
    if not learned and not held_out_only:  # a clustering or a component, fitted on other rows, may rank patients too
        fitted = [each for each in tracer.trace.lessons if each.bit & marks and each.kind == "transformer"]
        learned = [each for each in fitted if not isin(shadow.rows, each.rows).any()]
    if not learned:
        return None
    last, rows = learned[-1], shadow.rows
    marks |= union(lesson.picked_by for lesson in learned) & ~outcome  # features may only have picked neighbours
    trained_on = rows is last.rows or bool(isin(rows, last.rows).any())
    if trained_on and held_out_only:
        return None  # a residual on the way to a gradient
    table = lookup.best_table(tracer, rows, lambda mark: mark and not mark & (last.bit | ~marks))
    if table is None:
        return None
    prepared = tracer.shadows.marks(table)
    learned = [lesson for lesson in learned if not lesson.bit & prepared]
    fit = _record_fit(tracer, learned, marks, outcome)
    if fit is None:
        return None
    described = features.describe(tracer, table)
    # Whatever else was learned on the way belongs to the features, though no living table shows it.
    unplaced = (
        marks & tracer.provenance.lessons & ~prepared & ~tracer.trace.fits[fit].lesson & ~tracer.provenance.scores
    )
    described.columns = [mark | unplaced for mark in described.columns]
    described.followed, described.history = False, described.history | shadow.history
    key = (*tracer.event(site, "predict"), 0)
    prediction = predicting.record_prediction(tracer, key, None, fit, described, (None, tables.as_vector(given)))
    # Predictions for training rows may go on into the weights, which are no score.
    marked = tables.as_vector(given) if trained_on else given
    tracer.shadows.put(marked, shadow.but(marks=marks | prediction.bit, columns=None))
    return marked
