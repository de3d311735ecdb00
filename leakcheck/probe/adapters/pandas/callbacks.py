"""Functions of the script to which pandas hands columns or groups."""

from __future__ import annotations

import functools
from typing import Any, Callable

from ...core import flow, tables
from ...core.shadows import Shadow
from ...core.tracer import Call, Tracer
from ...protocol.provenance import union
from .. import combining, maps
from ..vocabulary import WHOLE_COLUMN_FUNCTIONS
from .grouping import Grouping, shadow_result


def adopt_part(tracer: Tracer, part: Any, table: Any, shadow: Shadow) -> None:
    """Shadow a piece of `table` that pandas made: a group, a column or a copy."""
    if not tables.is_pandas(part) or shadow.rows is None:
        return
    same = part.index.equals(table.index)
    if same or table.index.is_unique or tables.kind(part) == tables.kind(table) or part.name in table:
        whole = (
            table[part.name]
            if tables.kind(part) != tables.kind(table) and not same and not table.index.is_unique
            else table
        )
        positions = None if same else tables.positions_by_index(part, whole)
        if positions is None or (positions >= 0).all():
            new = shadow.but(rows=shadow.rows if positions is None else shadow.rows[positions])
            if tables.kind(part) == "series":
                new.marks, new.columns = shadow.column(part.name), None
            tracer.shadows.put(part, new)


def with_callbacks(tracer: Tracer, call: Call, shadow: Shadow, dispatch: Callable[[Call], Any]) -> Any:
    """`apply`, `transform`, `agg` or `assign` with a function that gets whole columns or groups."""
    grouped = isinstance(shadow.extra, Grouping)
    table = shadow.extra.table if grouped else call.receiver
    returned: list[tuple[Any, Any]] = []

    def wrap(function: Any) -> Any:
        if not is_callback(tracer, function):
            return function

        @functools.wraps(function)
        def callback(part: Any, *args: Any, **kwargs: Any) -> Any:
            with tracer.watching(call.site):
                adopt_part(tracer, part, table, _with_assigned(tracer, call, shadow, returned))
            value = dispatch(Call(call.site, function, getattr(function, "__name__", ""), None, (part, *args), kwargs))
            returned.append((getattr(part, "name", None), value))
            return value

        return callback

    outer, tracer.group_host = tracer.group_host, shadow if grouped else tracer.group_host
    try:
        result = call.mapped(wrap).run()
    finally:
        tracer.group_host = outer
    with tracer.watching(call.site):
        if call.name == "assign":
            values = iter(value for _, value in returned)
            plain = call.mapped(lambda value: next(values) if is_callback(tracer, value) else value)
            new = maps.aligned_shadow(tracer, plain, result, flow.carriers(tracer, plain.inputs()), 0)
            tracer.shadows.put(result, new or Shadow(marks=shadow.total()))
        else:
            _shadow_applied(tracer, call, result, shadow, returned)
    return result


def is_callback(tracer: Tracer, value: Any) -> bool:
    return callable(value) and (tracer.is_own(value) or getattr(value, "__name__", "") in WHOLE_COLUMN_FUNCTIONS)


def _with_assigned(tracer: Tracer, call: Call, shadow: Shadow, returned: list[tuple[Any, Any]]) -> Shadow:
    """Later arguments of `assign` see the columns that earlier ones made."""
    if call.name != "assign":
        return shadow
    made = {key: tracer.shadows.marks(value) for key, value in call.kwargs.items() if not callable(value)}
    called = [key for key, value in call.kwargs.items() if is_callback(tracer, value)]
    made.update({key: tracer.shadows.marks(value) for key, (_, value) in zip(called, returned)})
    return shadow.but(columns={**dict(zip(call.receiver.columns, shadow.by_position(call.receiver))), **made})


def _shadow_applied(tracer: Tracer, call: Call, result: Any, shadow: Shadow, returned: list[tuple[Any, Any]]) -> None:
    values = [value for _, value in returned]
    marks = union(tracer.shadows.marks(value) for value in values) | union(
        marks for _, _, marks in tracer.loose[-1:] if not values or tracer.shadows.get(values[-1]) is None
    )
    if isinstance(shadow.extra, Grouping):
        in_order = tables.is_pandas(result) and result.index.equals(shadow.extra.table.index)
        if call.name == "apply" and not in_order and values and all(map(tracer.shadows.with_rows, values)):
            new = combining.stacked(tracer, call.site, result, values)
            if new is not None:
                tracer.shadows.put(result, new)
                return
        bits = tracer.provenance.lessons_in(marks) & ~tracer.provenance.lessons_in(shadow.total())
        shadow_result(tracer, call, result, shadow, bits, call.name in ("agg", "aggregate"))
        return
    by_name = {name: tracer.shadows.marks(value) for name, value in returned}
    keys = tables.column_keys(call.receiver)
    columns = {key: by_name[key] or marks for key in keys} if keys and all(key in by_name for key in keys) else None
    aligned = tables.is_pandas(result) and result.index.equals(call.receiver.index)
    tracer.shadows.put(
        result,
        shadow.but(
            rows=shadow.rows if aligned else None, marks=0 if columns else marks | shadow.total(), columns=columns
        ),
    )
