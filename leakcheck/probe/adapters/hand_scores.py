"""Scores that no one call computes: counts kept in a loop, and points read off a curve."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core import lookup, tables
from ..core.flow import Carrier
from ..core.shadows import Shadow
from ..core.tracer import Call, Tracer
from ..protocol.ids import isin
from ..protocol.provenance import Marks, either_way
from ..protocol.records import Array, Scoring
from .sklearn import predicting

_COLLECTORS = {
    "DataFrame", "concat", "concatenate", "hstack", "column_stack", "r_", "c_", "assign", "append", "extend", "format",
}  # fmt: skip
_FRAME_SCORERS = {"apply", "query", "eval", "value_counts", "corr", "pivot_table", "groupby"}


@dataclass
class Curve:
    """Kept beside the rates of a ROC or precision-recall curve."""

    scoring: Scoring
    cut_offs: Array
    best: set[int]  # the positions that the usual criteria pick


def note_call(tracer: Tracer, call: Call, inputs: list[Carrier]) -> None:
    """A library call that was given predictions, and beside them other values or the frame that holds both."""
    if call.name in _COLLECTORS or call.name.startswith(("to_", "save", "dump")):
        return
    marks = 0
    for value, shadow in inputs:
        own = shadow.total()
        if tables.width(value) < 2:
            marks |= own & tracer.provenance.predictions or own
        elif call.name in _FRAME_SCORERS:
            marks |= own
    note_meeting(tracer, call.site, marks)


def note_meeting(tracer: Tracer, site: int, marks: Marks) -> None:
    """Predictions and their outcomes went into one step, so the script is scoring them by hand."""
    waiting = marks & tracer.unscored
    if not waiting or not marks & tracer.provenance.origins or tracer.trace.sites[site].plotting:
        return
    for number, prediction in enumerate(tracer.trace.predictions):
        fit, rows = tracer.trace.fits[prediction.fit], prediction.features.rows
        if not prediction.bit & waiting or rows is None or fit.features.rows is None:
            continue
        outcome = lookup.outcome_bits(tracer, fit.label_marks)
        if marks & outcome:
            tracer.unscored &= ~prediction.bit
            # Predictions for all the training rows meet their outcomes in residuals and diagnostics.
            claims = len(rows) > 1 and not isin(fit.features.rows, rows).all()
            truth = lookup.outcomes(tracer, rows, outcome, tracer.provenance.predictions) if claims else None
            if truth is not None:
                predicting.score_own_output(tracer, site, number, truth, "custom", implied=True)


def keep_curve(tracer: Tracer, call: Call, result: Any) -> None:
    if call.name == "roc_curve":
        misses, hits = result[:2]
        criteria = [hits - misses, hits * (1 - misses), -np.hypot(misses, 1 - hits)]
    else:
        precision, recall = (rates[:-1] for rates in result[:2])
        criteria = [precision * recall / np.maximum(precision + recall, 1e-12)]
    curve = Curve(tracer.trace.scorings[-1], result[2], {int(np.argmax(values)) for values in criteria})
    for rates in result[:2]:
        tracer.shadows.put(rates, Shadow(marks=tracer.shadows.marks(rates), extra=curve))


def note_point(tracer: Tracer, site: int, curve: Curve, position: Any, marks: Marks) -> None:
    """`tpr[best]` is the sensitivity at a cut-off that was chosen on the same rows."""
    drawn = curve.scoring
    chosen = isinstance(position, (int, np.integer)) and position in curve.best and marks & either_way(drawn.lesson)
    if not chosen or drawn.given is None or tracer.trace.sites[site].plotting or tables.width(drawn.given):
        return
    classes = np.unique(drawn.truth)
    labels = classes[(drawn.given >= curve.cut_offs[position]).astype(int) * (len(classes) - 1)]
    point = replace(
        drawn, path=tracer.path(site), metric="confusion", given=labels, marks=drawn.marks | marks, function=""
    )
    tracer.trace.scorings.append(point)
    tracer.reached(point.path, point.rows)
