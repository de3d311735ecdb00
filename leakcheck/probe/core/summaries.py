"""Tables in which each row sums up a group of another table's rows."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..protocol.ids import find, rows_at, unique
from ..protocol.provenance import Marks
from ..protocol.records import Array, roots
from . import sources, tables
from .shadows import Shadow
from .tracer import Tracer


def tie(members: Array, items: Array) -> tuple[Array, Array]:
    """Pairs of positions that share a group's code. Several items of a group each get a stretch of its members."""
    size = int(max(members.max(initial=0), items.max(initial=0))) + 1
    orders = [np.flatnonzero(codes >= 0)[np.argsort(codes[codes >= 0], kind="stable")] for codes in (members, items)]
    counts = [np.bincount(codes[codes >= 0], minlength=size) for codes in (members, items)]
    steps = np.where((counts[0] > 0) & (counts[1] > 0), np.maximum(*counts), 0)
    group = np.repeat(np.arange(size), steps)
    step = np.arange(len(group)) - (np.cumsum(steps) - steps)[group]
    first, second = (
        order[(np.cumsum(count) - count)[group] + step * count[group] // steps[group]]
        for order, count in zip(orders, counts)
    )
    return first, second


def shadow_summary(tracer: Tracer, site: int, result: Any, members: Array, items: Array) -> Shadow:
    """Give `result` rows and columns of its own. `items` is the position of the row that each member went into."""
    rows = tracer.new_rows(tracer.event(site, "space"), "aggregate", tables.length(result), "groups of rows")
    space = tracer.space(rows)
    assert space is not None
    space.members = members, rows[items]
    return sources.give_origins(tracer, tracer.event(site, "source"), 0, result, rows, "aggregate")


def regroup(tracer: Tracer, site: int, result: Any, shadow: Shadow, pairs: tuple[Array, Array], marks: Marks) -> Shadow:
    """The shadow of a table that lays rows side by side: of the record that they came from, or else of a summary."""
    assert shadow.rows is not None
    members, items = roots(shadow.rows[pairs[0]]), pairs[1]
    rows = np.full(tables.length(result), -1)
    rows[items] = members
    if rows.min() >= 0 and np.array_equal(rows[items], members):
        new = Shadow(rows_at(unique(rows), find(rows, unique(rows))), marks, history=shadow.history)
        tracer.shadows.put(result, new)
        return new
    new = shadow_summary(tracer, site, result, shadow.rows[pairs[0]], items)
    new.marks |= tracer.provenance.summarised(marks)
    return new
