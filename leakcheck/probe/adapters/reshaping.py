"""Between wide and long tables: `melt`, `pivot`, and a frame's columns one by one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..core import sources, tables, takes
from ..core.shadows import Shadow
from ..core.tracer import Call, Tracer
from ..protocol.provenance import union
from ..protocol.records import SPACE_SHIFT, roots


def _listed(keys: Any) -> list[Any]:
    return [] if keys is None else list(keys) if isinstance(keys, (list, tuple)) or tables.is_table(keys) else [keys]


def melt(tracer: Tracer, call: Call, table: Any, shadow: Shadow, result: Any) -> bool:
    """Each row once for every melted column."""
    offset = int(call.receiver is None)
    kept = _listed(call.argument(offset, "id_vars"))
    melted = _listed(call.argument(offset + 1, "value_vars")) or [key for key in table.columns if key not in kept]
    if len(result) != len(table) * len(melted):
        return False
    key = (*tracer.event(call.site, "move"), 0)
    new = takes.moved(tracer, key, ("melt", "melt"), shadow, np.tile(np.arange(len(table)), len(melted)))
    new.columns = {name: shadow.column(name) if name in kept else 0 for name in result.columns}
    new.columns[result.columns[-1]] = union(map(shadow.column, melted))
    return tracer.shadows.put(result, new)


def pivot(tracer: Tracer, call: Call, table: Any, shadow: Shadow, result: Any) -> bool:
    """One row for each key: the record that it was melted from, or else a summary of its long rows."""
    index, values = call.kwargs.get("index"), _listed(call.kwargs.get("values")) or list(table.columns)
    if not isinstance(index, str) or shadow.rows is None:
        return False
    codes = result.index.get_indexer(table[index])
    if (codes < 0).any():
        return False
    new = Shadow(np.zeros(len(result), dtype=np.int64), union(map(shadow.column, values)), history=shadow.history)
    assert new.rows is not None
    new.rows[codes] = roots(shadow.rows)
    tracer.trace.join_keys |= shadow.column(index) & tracer.provenance.origins
    if not np.array_equal(new.rows[codes], roots(shadow.rows)):
        event = tracer.event(call.site, "space")
        new.rows = tracer.new_rows(event, "aggregate", len(result), "groups of rows")
        tracer.trace.spaces[int(new.rows[0]) >> SPACE_SHIFT].members = shadow.rows, new.rows[codes]
        own = sources.give_origins(tracer, tracer.event(call.site, "source"), 0, result, new.rows, "aggregate")
        new.marks, new.columns = tracer.provenance.summarised(new.marks), own.columns
    return tracer.shadows.put(result, new)


def refold(tracer: Tracer, call: Call, shadow: Shadow, result: Any) -> bool:
    """`reshape` between one row for each record and several, as when a scaler is fitted on time steps."""
    rows, count = shadow.rows, tables.length(result)
    if (
        rows is None
        or shadow.flipped
        or count < 2
        or len(rows) in (0, count)
        or shadow.total() & tracer.provenance.predictions
    ):
        return False
    if count % len(rows) == 0:
        positions = np.repeat(np.arange(len(rows)), count // len(rows))
        new = takes.moved(tracer, (*tracer.event(call.site, "move"), 0), ("melt", call.name), shadow, positions)
    else:
        new = shadow.but(rows=rows[:: max(1, len(rows) // count)])
        assert new.rows is not None
        if len(new.rows) != count or not np.array_equal(np.repeat(roots(new.rows), len(rows) // count), roots(rows)):
            return False
    new.marks, new.columns = shadow.total(), None
    return tracer.shadows.put(result, new)


def slide(tracer: Tracer, shadow: Shadow, result: Any) -> bool:
    """`sliding_window_view`: each window is known by its last row."""
    if shadow.rows is None or not 0 < tables.length(result) < len(shadow.rows):
        return False
    return tracer.shadows.put(result, shadow.but(rows=shadow.rows[-len(result) :], marks=shadow.total(), columns=None))


def split_columns(tracer: Tracer, table: Any, shadow: Shadow, parts: list[Any]) -> bool:
    """`hsplit` and its kin."""
    if not all(tables.width(part) and len(part) == len(table) for part in parts):
        return False
    marks = iter(shadow.by_position(table))
    for part in parts:
        tracer.shadows.put(part, shadow.but(marks=0, columns=dict(zip(tables.column_keys(part), marks))))
    return True


def columns_of(tracer: Tracer, items: Any, shadow: Shadow) -> Iterator[tuple[Any, Any]]:
    for name, column in items:
        tracer.shadows.put(column, shadow.but(marks=shadow.column(name), columns=None))
        yield name, column
