"""Steps that keep their input's rows: which marks each column of the result gets."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..core import flow, sources, tables
from ..core.flow import Carrier
from ..core.shadows import Shadow
from ..core.tracer import Call, Tracer
from ..protocol.ids import rows_at
from ..protocol.provenance import MISSINGNESS, RANDOM, Marks, indirect_members, union
from ..protocol.records import COPY, Array, roots, spaces_of

_NULL_TESTS = {"isna", "isnull", "notna", "notnull", "isnan", "isfinite"}
_RELABELLERS = {"reset_index", "set_index", "set_axis", "rename", "DataFrame", "Series", "droplevel", "to_period"}
_COLUMN_PICKERS = {"drop", "filter", "delete", "take", "reindex", "compress"}
_RECODERS = {"isin", "map", "replace"}
_REORDERERS = {"sorted", "reversed"}
_FILLS = {"fillna", "where", "mask", "replace", "nan_to_num", "combine_first", "apply", "map", "setitem"}
_SPACE_RANK = {
    "synthetic": 0,
    "file": 1,
    "built": 2,
    "reshaped": 2,
    "generated": 2,
    "list": 2,
    "aggregate": 4,
    "blank": 6,
}


def _rank(tracer: Tracer, carrier: Carrier) -> int:
    value, shadow = carrier
    space = tracer.space(shadow.rows)
    return 9 if space is None else _SPACE_RANK[space.kind] + (space.kind != "file" and not tables.width(value))


def _rows_for(tracer: Tracer, name: str, result: Any, carrier: Carrier) -> Array | None:
    """The ids of the result's rows, if they are this input's."""
    value, shadow = carrier
    rows, count = shadow.rows, tables.length(result)
    if rows is None or shadow.flipped:
        return None
    labelled = tables.is_pandas(result) and tables.is_pandas(value) and name not in _RELABELLERS
    if labelled and not result.index.equals(value.index) and value.index.is_unique:
        if result.index.nlevels != value.index.nlevels:
            return rows if len(rows) == count else None
        positions = value.index.get_indexer(result.index)
        if (positions >= 0).all() and (count == len(rows) or tables.kind(result) == tables.kind(value)):
            return rows_at(rows, positions)
    if name in _REORDERERS:
        places = {id(item): n for n, item in enumerate(value)} if type(value) is type(result) is list else {}
        positions = np.array([places.get(id(item), -1) for item in result] if len(places) == count > 0 else [-1])
        return rows_at(rows, positions) if (positions >= 0).all() else None
    return rows if len(rows) == count else None


def aligned_rows(tracer: Tracer, name: str, result: Any, inputs: list[Carrier]) -> tuple[Array, list[Carrier]] | None:
    """The result's rows and the inputs that share them, the one that names them first."""
    options = [(_rows_for(tracer, name, result, carrier), carrier) for carrier in inputs]
    usable = [(rows, carrier) for rows, carrier in options if rows is not None]
    if not usable:
        return None
    usable.sort(key=lambda option: _rank(tracer, option[1]))
    for others, (value, _) in usable[1:]:
        # A vector beside a square matrix may run along its columns.
        if tables.width(value) or tables.width(result) != len(others):
            tracer.link(usable[0][0], others)
    return usable[0][0], [carrier for _, carrier in usable]


def _spread(keys: list[Any], result: Any, carrier: Carrier) -> list[Marks]:
    """What one input adds to each column of the result."""
    value, shadow = carrier
    own = shadow.columns
    if not own:
        return [shadow.marks] * len(keys)
    if tables.width(value) and shadow.rows is not None:
        own = dict(zip(tables.column_keys(value), shadow.by_position(value)))
    by_name = tables.kind(result) == "frame" and (tables.is_pandas(value) or type(value) is dict)
    if by_name and any(key in own for key in keys):
        lost = {key: marks for key, marks in own.items() if key not in result.columns}
        fresh = [key for key in keys if key not in own]
        renamed = dict(zip(fresh, lost.values())) if len(keys) == len(own) else {}
        return [own[key] | shadow.marks if key in own else _descent(key, lost, renamed) for key in keys]
    if len(own) == len(keys):
        return [marks | shadow.marks for marks in own.values()]
    return [(_descent(key, own, {}) if by_name else 0) or shadow.total() for key in keys]


def _descent(key: Any, lost: dict[Any, Marks], renamed: dict[Any, Marks]) -> Marks:
    """The marks of a new column: `sex_M` comes from `sex`, anything else from the columns that went."""
    if key in ("const", "index"):
        return 0
    parents = [marks for name, marks in lost.items() if str(key).startswith(f"{name}_")]
    return union(parents) or renamed.get(key) or union(lost.values())


def _column_marks(call: Call, result: Any, inputs: list[Carrier]) -> dict[Any, Marks] | None:
    keys = tables.column_keys(result)
    named = dict(call.kwargs) if call.name == "assign" else {}
    for value in call.inputs():
        if type(value) is dict and tables.kind(result) == "frame":
            named.update(value)
    homes: dict[int, list[Any]] = {}
    for key, value in named.items():
        homes.setdefault(id(value), []).append(key)
    columns = dict.fromkeys(keys, 0)
    for carrier in inputs:
        targets = [key for key in homes.get(id(carrier[0]), []) if key in columns]
        if targets and call.name in ("assign", "DataFrame") and call.receiver is not carrier[0]:
            columns.update({key: columns[key] | carrier[1].total() for key in targets})
        elif targets:
            columns.update({key: columns[key] | carrier[1].marks for key in targets})
        else:
            for key, marks in zip(keys, _spread(keys, result, carrier)):
                if not (call.name == "assign" and key in named):
                    columns[key] |= marks
    return columns if len(columns) == len(keys) else None


def _as_applied(tracer: Tracer, call: Call, carrier: Carrier, main: Any) -> Carrier:
    """Names and counts steer an operation; they are not values in its result."""
    value, shadow = carrier
    if value is not main and call.name in _RECODERS:
        marks = shadow.total()
        return value, Shadow(
            marks=marks | indirect_members(tracer.provenance.choices(marks))
        )  # chosen categories become a column's values
    names = tables.kind(value) == "index" or (type(value) is list and bool(value) and isinstance(value[0], str))
    is_count = isinstance(value, np.integer) and not shadow.marks & tracer.extremes
    picks_columns = call.name in _COLUMN_PICKERS and call.inputs()[0] is main
    if value is not main and (names or picks_columns or is_count):
        return value, Shadow(marks=tracer.provenance.as_choice(shadow.total()))
    return carrier


def note_fill(tracer: Tracer, name: str, marks: Marks, picked_by: Marks = 0) -> None:
    if name in _FILLS and marks & tracer.provenance.lessons:
        for lesson in tracer.trace.lessons:
            if lesson.bit & marks:
                lesson.fills = (lesson.fills or 0) | picked_by


def _blend(tracer: Tracer, call: Call, shadow: Shadow, sharing: list[Carrier]) -> None:
    """Arithmetic between different, randomly drawn rows of one table makes new rows, as SMOTE does."""
    drawn = [(other.rows, other.picked_by) for value, other in sharing if tables.width(value) > 1]
    if call.name not in ("add", "sub") or len(drawn) != 2 or shadow.rows is None or not len(shadow.rows):
        return
    (first, how), (second, how_else) = drawn
    if first is None or second is None or spaces_of(first[:1]) != spaces_of(second[:1]):
        return
    if ((how | how_else) & RANDOM or (first & COPY).any()) and not np.array_equal(roots(first), roots(second)):
        flow.synthesise(tracer, call.site, shadow, len(first), np.concatenate([first, second]))


def _follow_index(tracer: Tracer, call: Call, result: Any, given: Carrier, shadow: Shadow) -> None:
    """A column keeps its marks on its way into an index and out again."""
    table, before = given
    if call.name == "set_index" and before.columns:
        tracer.index_marks.update({name: before.column(name) for name in result.index.names if name in before.columns})
    elif call.name == "reset_index" and shadow.columns:
        back = {key for key in shadow.columns if key in tracer.index_marks and key not in (before.columns or ())}
        back -= {table.name} if tables.kind(table) == "series" else set()
        shadow.columns = {key: tracer.index_marks[key] if key in back else own for key, own in shadow.columns.items()}


def aligned_shadow(tracer: Tracer, call: Call, result: Any, inputs: list[Carrier], extra: Marks) -> Shadow | None:
    """The shadow of a result whose rows are those of an input."""
    found = aligned_rows(tracer, call.name, result, inputs)
    if found is None:
        return None
    rows, sharing = found
    main, first = sharing[0]
    shadow = Shadow(rows, history=first.history, picked_by=first.picked_by, unpicked=first.unpicked)
    shadow.history |= union(other.history for _, other in sharing)
    inputs = [_as_applied(tracer, call, carrier, main) for carrier in inputs]
    note_fill(
        tracer, call.name, extra | union(other.total() for value, other in inputs if value is not main), first.picked_by
    )
    if not tables.width(result):
        shadow.marks = extra | union(other.total() for _, other in inputs)
    elif len(inputs) == 1 and first.columns and tables.column_keys(result) == list(first.columns):
        shadow.marks, shadow.columns = first.marks | extra, first.columns
    else:
        shadow.marks = extra | tracer.provenance.choices(first.marks)
        shadow.columns = _column_marks(call, result, inputs)
        if shadow.columns is None:
            shadow.marks |= union(other.total() for _, other in inputs)
    _follow_index(tracer, call, result, sharing[0], shadow)
    _blend(tracer, call, shadow, sharing)
    if tracer.job.declared:
        known = set(tables.column_keys(main)) if result is not main else set(first.columns or ())
        sources.keep_declared(tracer, result, shadow, [key for key in tables.column_keys(result) if key not in known])
    keeps_flag = call.name in _NULL_TESTS or (call.name in ("invert", "astype") and first.marks & MISSINGNESS)
    shadow.marks = shadow.marks | MISSINGNESS if keeps_flag else shadow.marks & ~MISSINGNESS
    return shadow


def flipped_shadow(call: Call, result: Any, inputs: list[Carrier], extra: Marks) -> Shadow | None:
    """The shadow of a transposed table, or of vectors laid side by side as its rows."""
    marks = extra | union(shadow.total() for _, shadow in inputs)
    parallel = flow.are_parallel(inputs)
    for value, shadow in inputs:
        if shadow.rows is None:
            continue
        turned = call.name in ("T", "transpose")
        if turned and shadow.flipped and tables.length(result) == len(shadow.rows):
            return shadow.but(flipped=False, marks=shadow.marks | extra)
        if shadow.flipped and not tables.width(result) and tables.length(result) == len(shadow.rows):
            return shadow.but(flipped=False, marks=marks, columns=None)
        if tables.width(result) == len(shadow.rows) and (turned or shadow.flipped):
            return shadow.but(flipped=True) if turned else shadow.but(marks=marks, columns=None)
        if tables.width(result) == len(shadow.rows) and not tables.width(value) and parallel:
            return shadow.but(flipped=True, marks=marks, columns=None)
    return None
