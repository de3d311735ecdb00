"""Between wide and long tables: `melt`, `pivot`, and a frame's columns one by one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core import sources, summaries, tables, takes
from ...core.flow import Carrier
from ...core.shadows import Shadow
from ...core.tracer import Call, Tracer
from ...protocol.provenance import Marks, union
from ...protocol.records import Array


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


def stack(tracer: Tracer, call: Call, table: Any, shadow: Shadow, result: Any) -> bool:
    """The same, for columns that move into the index."""
    if not table.index.is_unique or result.index.nlevels <= table.index.nlevels:
        return False
    positions = table.index.get_indexer(result.index.droplevel(list(range(table.index.nlevels, result.index.nlevels))))
    new = takes.moved(tracer, (*tracer.event(call.site, "move"), 0), ("melt", call.name), shadow, positions)
    new.marks, new.columns = shadow.total(), None
    return tracer.shadows.put(result, new)


def codes_by_key(keys: list[Any], index: Any) -> tuple[Array, Array]:
    """For rows with these keys, and for the rows of an index that starts with them: a code that equal keys share."""
    pandas = tables.pandas()
    leading = pandas.MultiIndex.from_arrays([index.get_level_values(level) for level in range(len(keys))])
    known = leading.unique()
    return known.get_indexer(pandas.MultiIndex.from_arrays(keys)), known.get_indexer(leading)


def _keys(tracer: Tracer, call: Call, rows: list[Carrier], index: Any) -> list[tuple[Any, Marks]]:
    """The values behind each level of the result's index, as far as the inputs have them."""
    table, shadow = rows[0]
    if call.name == "unstack":
        left = table.index.droplevel(call.args[0] if call.args else call.kwargs.get("level", -1))
        return [(left.get_level_values(n), tracer.index_marks.get(name, 0)) for n, name in enumerate(left.names)]
    named = {
        name: (table.index.get_level_values(name), tracer.index_marks.get(name, 0))
        for name in table.index.names
        if name
    }
    named.update({value.name: (value, own.total()) for value, own in rows if tables.kind(value) == "series"})
    if tables.kind(table) == "frame":
        named.update({name: (table[name], shadow.column(name)) for name in index.names if name in table.columns})
    return [named[name] for name in index.names] if all(name in named for name in index.names) else []


def widen(tracer: Tracer, call: Call, rows: list[Carrier], result: Any, marks: Marks) -> bool:
    """`pivot`, `pivot_table`, `crosstab` and `unstack`: one row for each key. `marks` are those of what it read."""
    shadow, keys = rows[0][1], _keys(tracer, call, rows, result.index)
    if not keys or shadow.rows is None or len(result) < sources.MIN_ROWS or call.kwargs.get("margins"):
        return False
    members, items = codes_by_key([values for values, _ in keys], result.index)
    grouped_by = union(own for _, own in keys)
    spread_by = union(shadow.column(key) for key in _listed(call.kwargs.get("columns")) if isinstance(key, str))
    tracer.index_marks.update({name: own for name, (_, own) in zip(result.index.names, keys) if name})
    tracer.trace.join_keys |= (grouped_by | spread_by) & tracer.provenance.origins
    marks = marks & ~grouped_by or marks
    if call.name in ("pivot_table", "crosstab") and call.kwargs.get("normalize") not in (True, "all", "columns", 1):
        facts = {"keys": grouped_by & tracer.provenance.origins, "groups": members}
        marks |= tracer.learn(call.site, "statistic", call.name, shadow.rows, [marks], **facts).bit
    elif call.name == "crosstab":
        return False
    summaries.regroup(tracer, call.site, result, shadow, summaries.tie(members, items), marks)
    return True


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
