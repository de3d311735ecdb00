"""Calls that cut several arrays alike: `train_test_split`, `shuffle` and `resample`."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core import flow, tables, takes
from ...core.tracer import Call, Tracer
from ...protocol.ids import rows_at
from ...protocol.provenance import RANDOM
from ...protocol.records import Array
from .. import maps
from ..subscripts import adopt_list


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
    found = maps.aligned_rows(tracer, "DataFrame", call.args[0], carriers)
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
