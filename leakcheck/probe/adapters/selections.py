"""Calls that pick, reorder or repeat rows."""

from __future__ import annotations

import copy
import random
from dataclasses import replace
from typing import Any

import numpy as np

from ..core import features, flow, tables, takes
from ..core.tracer import Call, Tracer
from ..protocol.ids import rows_at
from ..protocol.provenance import RANDOM, union
from ..protocol.records import Array
from .subscripts import adopt_list, is_record_list, key_marks

PANDAS_METHODS = {
    "sample": "draw", "head": "slice", "tail": "slice", "dropna": "filter", "drop": "filter", "query": "filter",
    "drop_duplicates": "filter", "sort_values": "filter", "sort_index": "filter", "take": "filter", "nth": "filter",
    "nlargest": "filter", "nsmallest": "filter", "reindex": "filter", "truncate": "filter", "repeat": "filter",
    "get_group": "filter", "filter": "filter", "explode": "filter",
}  # fmt: skip
_BLIND_TO_OTHER_COLUMNS = {"take", "head", "tail", "sample", "sort_values", "sort_index", "nlargest", "nsmallest"}
_NUMBER = "@row"
ARRAY_FUNCTIONS = {"repeat", "tile", "delete", "take", "flipud", "array_split", "split", "vsplit"}
RANDOM_METHODS = {"permutation", "shuffle", "choice", "sample", "choices"}


def _numbered(call: Call, table: Any) -> tuple[Any, Array | None]:
    """The call's result. Where labels repeat and cannot give its rows' positions, a column of numbers rides along."""
    by_rows = call.name in _BLIND_TO_OTHER_COLUMNS and call.receiver is table and "axis" not in call.kwargs
    if not by_rows or table.index.is_unique:
        return call.run(), None
    if tables.kind(table) == "frame" and table.columns.nlevels == 1:
        result = features.swap(call, table, table.assign(**{_NUMBER: np.arange(len(table))})).run()
        positions = result.pop(_NUMBER).to_numpy()
        result.columns = table.columns
        return result, positions
    if call.name in ("take", "head", "tail"):
        return call.run(), features.swap(call, table, tables.pandas().Series(np.arange(len(table)))).run().to_numpy()
    return call.run(), None


def pandas_method(tracer: Tracer, call: Call, table: Any) -> Any:
    """`table` is the receiver, or the frame that a groupby holds."""
    options = dict(call.kwargs)
    in_place, renumber = options.pop("inplace", False), options.pop("ignore_index", False)
    if tracer.plan.redraw.reseed and call.name == "sample" and isinstance(options.get("random_state"), int):
        options["random_state"] += tracer.plan.redraw.reseed
    result, positions = _numbered(replace(call, kwargs=options), table)
    with tracer.watching(call.site):
        result = _shadow_pandas(tracer, call, table, result, positions)
    shadow = tracer.shadows.get(result)
    if renumber:
        result = result.reset_index(drop=True)
    if in_place:
        table._update_inplace(result)
    if shadow is not None:
        tracer.shadows.put(table if in_place else result, shadow)
    return None if in_place else result


def _shadow_pandas(tracer: Tracer, call: Call, table: Any, result: Any, positions: Array | None) -> Any:
    inputs = flow.carriers(tracer, [table, *call.args, *call.kwargs.values()])
    shadow = inputs[0][1]
    if not tables.is_pandas(result):
        return result
    across = call.kwargs.get("axis", 1 if call.name == "filter" and call.receiver is table else 0) in (1, "columns")
    if across or "columns" in call.kwargs or (call.name == "drop" and call.across_columns(1)):
        new = flow.aligned_shadow(tracer, call, result, inputs, tracer.provenance.as_choice(call.loose))
        if new is not None:
            tracer.shadows.put(result, new)
        return result
    if positions is None:
        alike = result.index.nlevels == table.index.nlevels
        positions = tables.positions_by_index(result, table) if alike else np.array([-1])
    if (positions < 0).any():
        flow.carry_marks(tracer, call, result, inputs, 0)
        return result
    picked_by = union(key_marks(tracer, call.site, value) for value in (*call.args, *call.kwargs.values()))
    if call.name == "query":
        picked_by |= union(map(shadow.column, flow.named_in(call.args[0], table)))
    if call.name in flow.SORTERS:
        picked_by |= tracer.provenance.summarised(flow.sorted_by(call, table, shadow))
    grouped = tracer.shadows.get(call.receiver) if call.receiver is not table else None
    picked_by |= (grouped.picked_by if grouped else 0) | (RANDOM if call.name == "sample" else 0)
    how = ("draw" if picked_by & RANDOM else PANDAS_METHODS[call.name], call.name)
    taken = takes.select(tracer, call.site, how, table, result, positions, picked_by)
    new = tracer.shadows.get(taken)
    assert new is not None and new.rows is not None
    if taken is not result and tables.kind(result) != tables.kind(table):
        taken = taken[result.name]
        tracer.shadows.put(taken, new.but(marks=new.column(result.name), columns=None))
    return taken


def array_function(tracer: Tracer, call: Call, table: Any) -> tuple[bool, Any]:
    """Repeat a numpy call on the row numbers. The flag is False where it works across columns."""
    rest = call.args if call.receiver is table else call.args[1:]
    count, flat = tables.length(table), len(table.shape) == 1
    if call.name == "tile":
        repeats = np.atleast_1d(call.argument(1, "reps"))
        along_rows = len(repeats) == len(table.shape) and (repeats[1:] == 1).all()
        rest = (int(repeats[0]),)
    else:
        default = 0 if flat or "split" in call.name or call.name == "flipud" else None
        along_rows = (rest[1] if len(rest) > 1 else call.kwargs.get("axis", default)) == 0
    if not along_rows:
        return False, None
    result = call.run()
    with tracer.watching(call.site):
        options = {} if call.name == "tile" else call.kwargs
        found = getattr(np, call.name.replace("vsplit", "split"))(np.arange(count), *rest, **options)
        picked_by = union(key_marks(tracer, call.site, value) for value in rest)
        how = ("draw" if picked_by & RANDOM else "slice", call.name)
        if type(result) is list:
            result = [takes.select(tracer, call.site, how, table, *pair) for pair in zip(result, found)]
        elif np.ndim(found) == 1:
            result = takes.select(tracer, call.site, how, table, result, found, picked_by)
    return True, result


def random_method(tracer: Tracer, call: Call) -> Any:
    """Draw the row numbers with a copy of the generator, and let the script draw the rows with its own."""
    table, generator = call.args[0], call.function.__self__
    if tracer.shadows.with_rows(table) is None:
        adopt_list(tracer, call.site, table)
    twin = getattr(copy.deepcopy(generator), call.name)
    numbers: Any = list(range(len(table))) if isinstance(generator, random.Random) else np.arange(len(table))
    if call.name == "shuffle":
        before = copy.copy(table)
        tracer.shadows.put(before, tracer.shadows.get(table).but())  # type: ignore[union-attr]
    result = call.run()
    with tracer.watching(call.site):
        drawn = twin(numbers, *call.args[1:], **call.kwargs)
        how = ("draw", call.name)
        if call.name == "shuffle":
            shuffled = takes.select(tracer, call.site, how, before, table, np.asarray(numbers), RANDOM)
            if shuffled is not table:
                table[:] = shuffled
                tracer.shadows.put(table, tracer.shadows.get(shuffled))  # type: ignore[arg-type]
        elif np.ndim(drawn) == 1:
            result = takes.select(tracer, call.site, how, table, result, np.asarray(drawn, dtype=np.int64), RANDOM)
        else:
            tracer.touched.append((table, tracer.shadows.get(table)))  # type: ignore[arg-type]
    return result


def draws_rows(tracer: Tracer, call: Call) -> bool:
    table = call.args[0] if call.args else None
    return tracer.shadows.with_rows(table) is not None or (call.name == "shuffle" and is_record_list(table))


def with_row_numbers(tracer: Tracer, call: Call) -> tuple[list[Any], list[Array]]:
    """Run `shuffle`, `resample` or `train_test_split` with the row numbers as one more array."""
    for table in call.args:
        if tracer.shadows.with_rows(table) is None and type(table) is list and len(table) > 1:
            adopt_list(tracer, call.site, table)
    first = call.args[0]
    outputs = call.function(
        *call.args, np.arange(tables.length(first) if tables.is_table(first) else len(first)), **call.kwargs
    )
    each = len(outputs) // (len(call.args) + 1)
    return outputs[:-each], outputs[-each:]


def deal(tracer: Tracer, call: Call, how: tuple[str, str], outputs: list[Any], drawn: list[Array]) -> list[Any]:
    """Shadow the outputs of a call that cut several arrays alike."""
    carriers = flow.row_carriers(tracer, [table for table in call.args if tracer.shadows.with_rows(table)])
    found = flow.aligned_rows(tracer, "DataFrame", call.args[0], carriers)
    if found is None:
        return outputs
    main = found[1][0][1]
    event = tracer.event(call.site, "move")
    split = event if how[0] == "split" else None
    for number, natural in enumerate(drawn):
        positions = takes.planned(tracer, (*event, number), found[0], natural)
        new = takes.moved(tracer, (*event, number), how, main, positions, RANDOM | call.loose, split)
        for order, table in enumerate(call.args):
            slot = order * len(drawn) + number
            if positions is not natural:
                outputs[slot] = tables.take(table, positions)
            own = tracer.shadows.get(table)
            if own is not main and own is not None and own.rows is not None:
                same = own.rows is main.rows
                rows = new.rows if same else rows_at(own.rows, positions)
                history, picked_by = own.history | new.history, own.picked_by | RANDOM
                tracer.shadows.put(outputs[slot], own.but(rows=rows, history=history, picked_by=picked_by))
            else:
                marks = new.marks if own is main else tracer.shadows.marks(table)
                tracer.shadows.put(outputs[slot], new.but(marks=marks, columns=own.columns if own else None))
    return outputs


def shuffle_or_resample(tracer: Tracer, call: Call) -> Any:
    outputs, drawn = with_row_numbers(tracer, call)
    with tracer.watching(call.site):
        outputs = deal(tracer, call, ("draw", call.name), outputs, drawn)
    return outputs[0] if len(outputs) == 1 else outputs
