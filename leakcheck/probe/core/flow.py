"""Carry shadows through any operation that neither learns nor picks rows."""

from __future__ import annotations

import re
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from ..protocol.ids import POSITION, rows_at, unique
from ..protocol.provenance import MISSINGNESS, RANDOM, Marks, indirect_members, union
from ..protocol.records import COPY, Array, Move, roots, spaces_of
from . import gathering, sources, tables
from .shadows import Shadow
from .tracer import Call, Tracer

Carrier = tuple[Any, Shadow]

SORTERS = ("sort_values", "nlargest", "nsmallest")
_NULL_TESTS = {"isna", "isnull", "notna", "notnull", "isnan", "isfinite"}
_RELABELLERS = {"reset_index", "set_index", "set_axis", "rename", "DataFrame", "Series", "droplevel", "to_period"}
_COLUMN_PICKERS = {"drop", "filter", "delete", "take", "reindex", "compress"}
_RECORDS_READ = 500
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


def _of_mapping(tracer: Tracer, value: Any) -> Shadow | None:
    """As in `replace({"glucose": {0: median}})`."""
    marks = tracer.shadows.marks(value, 1) if type(value) is dict and len(value) < 5 else 0
    return Shadow(marks=marks) if marks else None


def carriers(tracer: Tracer, values: list[Any]) -> list[Carrier]:
    """The inputs that have a shadow, looking inside lists, tuples and dicts."""
    found: list[Carrier] = []
    for value in values:
        shadow = tracer.shadows.get(value)
        if shadow is not None:
            found.append((value, shadow))
        if type(value) in (list, tuple, dict) and (shadow is None or shadow.rows is None):
            items = list(value.values()) if type(value) is dict else value
            inner = [(item, tracer.shadows.get(item) or _of_mapping(tracer, item)) for item in items[:5000]]
            found += [(item, shadow) for item, shadow in inner if shadow is not None]
    return found


def row_carriers(tracer: Tracer, values: list[Any]) -> list[Carrier]:
    return [(value, shadow) for value, shadow in carriers(tracer, values) if shadow.rows is not None]


def named_in(expression: str, table: Any) -> list[Any]:
    """The columns that a formula, a query or an expression names."""
    return [key for key in table.columns if re.search(rf"(?<![\w.]){re.escape(str(key))}(?!\w)", expression)]


def code_words(code: CodeType) -> set[Any]:
    words: set[Any] = set(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            words |= code_words(constant)
        else:
            words.update(constant if isinstance(constant, tuple) else [constant])
    return words


def captured(function: FunctionType) -> dict[str, Any]:
    """The globals and the variables of enclosing functions that a function names."""
    code = function.__code__
    seen = {name: function.__globals__.get(name) for name in code_words(code) if isinstance(name, str)}
    for name, cell in zip(code.co_freevars, function.__closure__ or ()):
        seen[name] = cell.cell_contents if cell != type(cell)() else None
    return seen


def captured_marks(tracer: Tracer, function: Any) -> Marks:
    """The statistics that a callback can see, such as the median in `lambda v: median if isnan(v) else v`."""
    if not isinstance(function, FunctionType):
        owner = getattr(function, "__self__", None)
        return tracer.shadows.marks(owner) if type(owner) is dict else 0
    if not tracer.is_own(function):
        return 0
    found = tracer.shadows.marks(function.__defaults__)
    for name, value in captured(function).items():
        shadow = tracer.shadows.with_rows(value)
        space = None if shadow is None or shadow.rows is None else tracer.space(shadow.rows)
        if space is None or space.kind == "aggregate":
            found |= tracer.shadows.marks(value)
        if name in tracer.named and tracer.named[name][0] is value:
            found |= tracer.named[name][1]
    return found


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
        synthesise(tracer, call.site, shadow, len(first), np.concatenate([first, second]))


def synthesise(tracer: Tracer, site: int, shadow: Shadow, count: int, parents: Array) -> None:
    event = tracer.event(site, "source")
    shadow.rows = tracer.new_rows(event, "synthetic", count, "synthetic rows", unique(roots(parents)))
    move = Move((*event, -1), "synthesis", "hand-made synthetic rows", parents, shadow.rows, shadow.history)
    shadow.history = tracer.record_move(move)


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


def are_reordered(first: Shadow, second: Shadow | None) -> bool:
    """Whether these have rows of one table, but not in the same places."""
    if first.rows is None or second is None or second.rows is None or first.rows is second.rows:
        return False
    same_table = len(first.rows) == len(second.rows) > 0 and spaces_of(first.rows[:1]) == spaces_of(second.rows[:1])
    return bool(same_table) and not np.array_equal(first.rows, second.rows)


def are_parallel(inputs: list[Carrier]) -> bool:
    """Whether these are vectors about the same rows, and not windows that slide along one."""
    vectors = [shadow.rows for _, shadow in inputs if shadow.rows is not None and len(shadow.rows)]
    positions = {int(rows[0]) & POSITION for rows in vectors}
    return len(inputs) > 1 and len(positions) == 1


def flipped_shadow(call: Call, result: Any, inputs: list[Carrier], extra: Marks) -> Shadow | None:
    """The shadow of a transposed table, or of vectors laid side by side as its rows."""
    marks = extra | union(shadow.total() for _, shadow in inputs)
    parallel = are_parallel(inputs)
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


def _tabulates(tracer: Tracer, call: Call, result: Any, inputs: list[Carrier], extra: Marks) -> bool:
    """A frame made of records keeps the marks of each field apart, such as a tuning score and a test score."""
    records, keys = call.argument(0, "data"), tables.column_keys(result)
    if (
        tables.kind(result) != "frame"
        or type(records) is not list
        or len(records) != len(result)
        or len(set(keys)) < len(keys)
    ):
        return False
    if not records or not all(
        type(record) is dict or (type(record) in (list, tuple) and len(record) == len(keys)) for record in records
    ):
        return False
    columns = dict.fromkeys(keys, 0)
    for record in records[:_RECORDS_READ]:
        for key, cell in record.items() if type(record) is dict else zip(keys, record):
            if key in columns:
                columns[key] |= tracer.shadows.marks(cell)
    held = tracer.shadows.get(records)
    common = extra | (held.marks if held else 0) | tracer.shadows.marks(records, 1) & ~union(columns.values())
    if not sources.adopt(tracer, call, result, common, [shadow for _, shadow in inputs]):
        tracer.shadows.put(result, Shadow(marks=common))
    shadow, summaries = tracer.shadows.get(result), getattr(held and held.extra, "summaries", 0)
    assert shadow is not None
    related = getattr(tracer.space(shadow.rows), "members", None) is not None
    shadow.columns = {
        key: marks & ~(summaries if related else 0) | (shadow.columns or {}).get(key, 0)
        for key, marks in columns.items()
    }
    return True


def sorted_by(call: Call, table: Any, shadow: Shadow) -> Marks:
    """The marks of the columns by which one of SORTERS orders this table."""
    by = call.argument(call.name != "sort_values", "by", "columns") if tables.kind(table) == "frame" else None
    return union(map(shadow.column, by if type(by) is list else [by]))


def sort_keys(tracer: Tracer, call: Call) -> Marks | None:
    """The same, for any call; None unless it sorts a frame that has a shadow."""
    sorts_frame = call.name in SORTERS and tables.kind(call.receiver) == "frame"
    shadow = tracer.shadows.get(call.receiver) if sorts_frame else None
    return None if shadow is None else sorted_by(call, call.receiver, shadow)


def _ranks(tracer: Tracer, call: Call, result: Any, extra: Marks) -> bool:
    keys, shadow = sort_keys(tracer, call), tracer.shadows.get(call.receiver)
    if keys is None or shadow is None or not shadow.columns or list(shadow.columns) != tables.column_keys(result):
        return False
    return tracer.shadows.put(
        result, Shadow(marks=shadow.marks | extra | tracer.provenance.as_choice(keys), columns=shadow.columns)
    )


def carry_marks(tracer: Tracer, call: Call, result: Any, inputs: list[Carrier], extra: Marks) -> None:
    """Pass marks to a result that shares no rows with the inputs."""
    if _tabulates(tracer, call, result, inputs, extra) or _ranks(tracer, call, result, extra):
        return
    marks = extra | union(shadow.total() for _, shadow in inputs)
    marks |= union(tracer.shadows.marks(value) for value in call.inputs() if type(value) in (list, tuple, dict))
    by_column = [shadow for _, shadow in inputs if shadow.columns and shadow.rows is None]
    ranks = any(word in call.name for word in ("sort", "largest", "smallest", "query"))
    stacks_rows = type(call.argument(0)) is list and len(call.args[0]) == tables.length(result) >= sources.MIN_ROWS
    keyed = (tables.is_table(result) or type(result) is dict) and not ranks and not stacks_rows
    if (
        by_column
        and keyed
        and all(list(other.columns or ()) == list(by_column[0].columns or ()) for other in by_column)
    ):
        columns = {key: union(other.column(key) for other in by_column) for key in by_column[0].columns or ()}
        rest = union(shadow.total() for _, shadow in inputs if shadow not in by_column)
        tracer.shadows.put(result, Shadow(marks=rest | extra, columns=columns))
    elif type(result) in (list, tuple) and 0 < len(result) <= 8 and all(map(tables.is_table, result)):
        if (marks and call.name != "sample") or not sources.adopt(tracer, call, result, marks):
            for item in result:
                tracer.tag(call.site, item, marks)
    elif not sources.adopt(tracer, call, result, marks, [shadow for _, shadow in inputs]):
        tracer.tag(call.site, result, marks)
        if (gathered := gathering.held_in(shadow for _, shadow in inputs)) and not isinstance(
            result, (float, np.number)
        ):
            tracer.shadows.put(result, Shadow(marks=marks, extra=gathered))  # the same items, held in another way
