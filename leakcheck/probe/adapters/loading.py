"""Calls that read, generate or build a table, and those that write one for the script to read back."""

from __future__ import annotations

import os
import re
from functools import reduce
from operator import and_, or_
from typing import Any

import numpy as np

from ..core import gathering, sources, tables
from ..core.shadows import Shadow
from ..core.sources import MIN_ROWS
from ..core.tracer import Call, Tracer
from ..protocol.provenance import RANDOM, Marks
from ..protocol.records import SQL_JOIN, Array, spaces_of

_BLANKS = {"zeros", "ones", "empty", "full", "zeros_like", "ones_like", "empty_like", "full_like", "arange", "linspace"}
_LOADERS = {"loadtxt", "genfromtxt", "load", "loadmat", "loadarff", "fromfile", "to_pandas", "get_rdataset"}
_WRITERS = {"to_csv", "to_parquet", "to_pickle", "to_excel", "to_feather", "to_json", "to_sql", "to_hdf", "to_stata"}
_SQL_STATISTIC = re.compile(r"\b(avg|median|stddev\w*|percent\w*|ntile|rank)\s*\(", re.IGNORECASE)
_SQL_REORDERS = re.compile(r"\b(order|group|partition)\s+by\b|\bjoin\b", re.IGNORECASE)
_DUMPERS = {"save", "savetxt", "savez", "savez_compressed", "dump", "save_model"}


def reads_file(name: str) -> bool:
    return name in _LOADERS or name == "open" or name.startswith(("read_", "load_", "fetch_"))


def is_loader(call: Call) -> bool:
    return call.name != "open" and reads_file(call.name)


def is_random(call: Call) -> bool:
    owner = getattr(call.function, "__self__", None)
    generators = (np.random.RandomState, np.random.Generator)
    return isinstance(owner, generators) or type(owner).__module__ == "random" or call.name == "rvs"


def is_blank(call: Call) -> bool:
    return call.name in _BLANKS and call.package == "numpy"


def _place(call: Call) -> str | None:
    """The file or database table that a reader or writer names."""
    for value in (
        *call.args[:2],
        *(v for k, v in call.kwargs.items() if k.startswith(("path", "file", "name", "model_file"))),
    ):
        name = getattr(value, "name", None) if hasattr(value, "fileno") else value
        if isinstance(name, (str, os.PathLike)):
            text = os.fspath(name)
            if "sql" in call.name:
                return "sql:" + text.lower().rpartition(" from ")[2].split()[0].strip('";')
            return os.path.abspath(text[:-4] if text.endswith((".npy", ".npz")) else text)
    return None


def note_write(tracer: Tracer, call: Call, result: Any) -> None:
    if call.name == "dumps" and isinstance(result, (bytes, str)):
        tracer.stored["dumped", hash(result)] = _remember(tracer, call.argument(0))
    elif call.name == "load_model" or "model_file" in call.kwargs:
        recall(tracer, call.receiver if result is None else result, tracer.stored.get(_place(call)))
    elif call.name == "loads" and isinstance(call.argument(0), (bytes, str)):
        recall(tracer, result, tracer.stored.get(("dumped", hash(call.args[0]))))
    if call.name not in _WRITERS and call.name not in _DUMPERS:
        return
    place = _place(call)
    if place is None:
        return
    if call.name.startswith("savez"):
        saved: Any = {**{f"arr_{n}": value for n, value in enumerate(call.args[1:])}, **call.kwargs}
    else:
        saved = next((v for v in call.inputs() if tracer.shadows.marks(v) or tracer.shadows.get(v)), None)
    tracer.stored[place] = _remember(tracer, saved)


def _holds_objects(tracer: Tracer, holder: Any) -> bool:
    """Whether a container's items have shadows of their own, as tables and models do."""
    items = list(holder.values() if type(holder) is dict else holder)[:50]
    return any(tracer.shadows.get(item) and not isinstance(item, float) for item in items)


def _remember(tracer: Tracer, value: Any) -> Any:
    shadow = tracer.shadows.get(value)
    if type(value) in (dict, list, tuple) and not _holds_objects(tracer, value):
        return Shadow(marks=tracer.shadows.marks(value)) if shadow is None or shadow.rows is None else shadow.but()
    if type(value) is dict:
        return {key: _remember(tracer, item) for key, item in value.items()}
    if type(value) in (list, tuple) and len(value) < 50 and not (shadow and shadow.rows is not None):
        return {position: _remember(tracer, item) for position, item in enumerate(value)}
    if shadow and tables.width(value):
        return shadow.but(columns=dict(zip(tables.column_keys(value), shadow.by_position(value))))
    return shadow and shadow.but(extra=shadow.extra)


def recall(tracer: Tracer, value: Any, saved: Any) -> bool:
    """Give a value that was read back the shadow that it was written with."""
    if isinstance(saved, dict):
        if type(value) in (dict, list, tuple):
            return any([recall(tracer, value[key], item) for key, item in saved.items()])  # noqa: C419
        return tracer.shadows.put(value, Shadow(extra=saved))  # an archive: its members come by subscript
    if saved is None or (saved.rows is not None and tables.length(value) != len(saved.rows)):
        return False
    shadow = saved.but(extra=saved.extra)
    if tables.kind(value) == "frame" and saved.columns and any(key in saved.columns for key in value.columns):
        shadow.columns = {key: saved.columns.get(key, 0) for key in value.columns}
    return tracer.shadows.put(value, shadow)


def _parts(result: Any) -> list[Any]:
    """The tables in what a loader returned, such as X and y."""
    if tables.is_table(result):
        return [result]
    items = list(result.values()) if isinstance(result, dict) else result if type(result) in (tuple, list) else []
    return [item for item in items[:50] if tables.is_table(item) and tables.kind(item) != "index"]


def _kind_of(call: Call, from_rows: bool) -> str:
    if is_blank(call):
        return "blank"
    if is_random(call) or call.name.startswith("make_"):
        return "generated"
    return "reshaped" if from_rows else "file" if is_loader(call) else "built"


def adopt(tracer: Tracer, call: Call, result: Any, marks: Marks = 0, inputs: Any = ()) -> bool:
    """Give ids to the rows of a new table. False if the result is no such thing."""
    kind = _kind_of(call, any(shadow.rows is not None for shadow in inputs))
    place = _place(call) if is_loader(call) else None
    query = str(call.argument(0, "sql")) if place and place.startswith("sql:") else ""
    if _SQL_STATISTIC.search(query):
        tracer.trace.aside.append((call.site, "Statistics computed in SQL are not audited."))
    if place in tracer.stored:
        if not _SQL_REORDERS.search(query) and recall(tracer, result, tracer.stored[place]):
            return True
        kind = "reshaped"
    parts = [part for part in _parts(result) if tables.kind(part) != "index"]
    parts = [part for part in parts if part is result or tracer.shadows.get(part) is None]
    parts = [part for part in parts if tables.length(part) >= (2 if kind == "file" else MIN_ROWS)]
    if not parts or (marks and kind in ("built", "reshaped") and len(parts[0].shape) == 1):
        return False
    if call.package == "_operator" and kind == "built" and marks & tracer.provenance.lessons:
        return False  # arithmetic on what was learned, such as a matrix of weights
    marks |= RANDOM if is_random(call) else 0
    label = os.path.basename(place) if place and not place.startswith("sql:") else call.name
    label = SQL_JOIN if "join" in query.lower().split() else label
    event = tracer.event(call.site, "source")
    by_length: dict[int, Array] = {}
    for number, part in enumerate(parts):
        count = tables.length(part)
        if count not in by_length:
            if kind == "file" and "sql" not in call.name:
                sheet = str(call.kwargs.get("sheet_name"))
                by_length[count] = sources.file_rows(tracer, call.site, place or call.name, count, sheet)
            else:
                by_length[count] = tracer.new_rows(tracer.event(call.site, "space"), kind, count, label)
        shadow = sources.give_origins(tracer, event, number, part, by_length[count], kind)
        shadow.marks |= marks
        if marks & tracer.provenance.lessons and (is_random(call) or call.name == "sample"):
            tracer.drawn_from[int(spaces_of(by_length[count])[0])] = marks & tracer.provenance.lessons
        histories = [other.history for other in inputs if other.rows is not None] if kind == "reshaped" else [0]
        gathered = gathering.relate(tracer, gathering.held_in(inputs), shadow)
        # The cut of each window is no step in the history of the whole.
        shadow.history = reduce(and_ if gathered else or_, histories or [0])
    return True
