"""imbalanced-learn, and any sampler that follows its protocol."""

from __future__ import annotations

import copy
from dataclasses import replace
from typing import Any

import numpy as np

from ..core import features, flow, tables, takes
from ..core.shadows import Shadow
from ..core.tracer import UNCLAIMED, Call, Tracer
from ..protocol.ids import rows_at, unique
from ..protocol.provenance import union
from ..protocol.records import COPY, Array, Move
from .vocabulary import RESAMPLE_METHODS

_ROWS_TRIED = 3000


def _resampled_rows(tracer: Tracer, call: Call, table: Any, output: Any, rows: Array) -> Array:
    picked = getattr(call.receiver, "sample_indices_", None)
    shrinkage = getattr(call.receiver, "shrinkage", None)
    if picked is not None and len(picked) == tables.length(output) and not shrinkage:
        return rows_at(rows, np.asarray(picked))
    if tables.kind(table) != tables.kind(output):
        table, output = tables.as_array(table), tables.as_array(output)
    positions = tables.match_rows(output, table)
    made = positions < 0
    if np.array_equal(tables.row_hashes(table), tables.row_hashes(output)[: len(rows)]):
        # An oversampler appends its rows; where some happen to equal real ones they are still its own.
        positions[: len(rows)], made[len(rows) :] = np.arange(len(rows)), True
    result = np.empty(len(positions), dtype=np.int64)
    result[~made] = rows_at(rows, positions[~made])
    event = tracer.event(call.site, "space")
    result[made] = tracer.new_rows(event, "synthetic", int(made.sum()), "synthetic rows", unique(rows & ~COPY))
    return result


def _cleans(tracer: Tracer, call: Call, kept: Any) -> bool:
    """Whether the number of rows that it keeps depends on how the outcomes fit the features."""
    table, labels = call.argument(0, "X"), call.argument(1, "y")
    if not tracer.plan.watch.sheets or tables.length(kept) >= tables.length(labels):
        return False
    sample = np.random.default_rng(0).permutation(tables.length(labels))[:_ROWS_TRIED]
    with tracer.aside():
        counts = {
            len(copy.deepcopy(call.receiver).fit_resample(tables.take(table, sample), tables.take(labels, order))[1])
            for order in (sample, np.roll(sample, 1), np.roll(sample, 2))
        }
    return len(counts) > 1


def resample(tracer: Tracer, call: Call) -> Any:
    """`fit_resample`. In a repair it sees the visible rows only, and the hidden ones pass through."""
    table, labels = call.argument(0, "X"), call.argument(1, "y")
    main, followed = features.rows_of(tracer, table, labels)
    if main is None or main.rows is None:
        tracer.note_unseen(call.site, "rows that could not be followed were resampled")
        with tracer.muted():
            return call.run()
    rows, seen, passing = main.rows, call, np.empty(0, dtype=np.int64)
    if tracer.plan.redraw.no_resampling:
        passing = np.arange(len(rows))
    elif call.site in tracer.plan.hide.steps:
        passing = np.flatnonzero(tracer.hidden(rows))
        seen = features.take_rows(tracer, call, len(rows), takes.side(tracer, rows, "train"))
    if len(passing) == len(rows):
        outputs = tuple(tables.take(value, passing) for value in (table, labels))
    else:
        with tracer.muted():
            outputs = seen.run()
    with tracer.watching(call.site):
        after = rows
        if len(passing) < len(rows):
            given = seen.argument(0, "X")
            visible = rows if seen is call else rows[takes.side(tracer, rows, "train")]
            after = np.concatenate([_resampled_rows(tracer, seen, given, outputs[0], visible), rows[passing]])
            if len(passing):
                outputs = tuple(
                    tables.stack(new, tables.take(old, passing)) for new, old in zip(outputs, (table, labels))
                )
        name = type(call.receiver).__name__
        history = main.history | union(shadow.history for _, shadow in flow.carriers(tracer, [table, labels]))
        move = Move((*tracer.event(call.site, "move"), 0), "resampler", name, rows, after, history)
        history = tracer.record_move(
            replace(move, labels=tables.as_vector(labels), cleans=_cleans(tracer, call, outputs[1]))
        )
        for old, new in zip((table, labels), outputs):
            shadow = tracer.shadows.get(old) or Shadow()
            tracer.shadows.put(new, shadow.but(rows=after, history=history, flipped=False))
        if not followed:
            tracer.note_unseen(call.site, "features that could not be followed were resampled")
    return outputs


def claim(tracer: Tracer, call: Call) -> Any:
    return resample(tracer, call) if call.name in RESAMPLE_METHODS and call.receiver is not None else UNCLAIMED
