"""Look up rows in the tables that the script still holds, where no call handed them over."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np

from ..protocol.ids import find
from ..protocol.provenance import FLAGS, Marks, union
from ..protocol.records import Array
from . import tables
from .shadows import Shadow
from .tracer import Tracer

_LINKS_TRIED = 8


def _find(tracer: Tracer, rows: Array, among: Array) -> Array:
    """Where these rows stand, also under the ids that another table has for them."""
    at = find(rows, among)
    for ours, theirs in (pair for link in tracer.trace.links[-_LINKS_TRIED:] for pair in (link, link[::-1])):
        if (at < 0).all() and ((linked := find(rows, ours)) >= 0).all():
            at = find(theirs[linked], among)
    return at


def best_table(tracer: Tracer, rows: Array, suits: Callable[[Marks], object]) -> Any:
    """These rows of the table whose suitable columns say most; of equals the smallest, then the oldest. Or None."""
    options: list[tuple[tuple[int, ...], Any, Shadow, list[int]]] = []
    for table, shadow in tracer.shadows.living():
        if tables.kind(table) in ("frame", "series", "array") and shadow.rows is not None and not shadow.flipped:
            marks = shadow.by_position(table)
            kept = [n for n, mark in enumerate(marks) if suits(mark & ~FLAGS)]
            if kept and len(shadow.rows) >= len(rows) and len(table.shape) <= 2:
                said = bin(union(marks[n] for n in kept)).count("1")
                options.append(((-said, len(shadow.rows), len(marks) - len(kept)), table, shadow, kept))
    for _, table, shadow, kept in sorted(options, key=lambda option: option[0]):
        assert shadow.rows is not None
        at = np.arange(len(rows)) if np.array_equal(rows, shadow.rows) else _find(tracer, rows, shadow.rows)
        if (at >= 0).all():
            part, marks = tables.take(table, at), shadow.by_position(table)
            if tables.width(part):
                part = part.iloc[:, kept] if tables.is_pandas(part) else part[:, kept]
            columns = dict(zip(tables.column_keys(part), (marks[n] for n in kept)))
            tracer.shadows.put(part, Shadow(rows, 0 if columns else marks[0], columns or None, shadow.history))
            return part
    return None


def outcomes(tracer: Tracer, rows: Array, outcome: Marks, barred: Marks) -> Any:
    """The column that holds these rows' outcomes and nothing else, or None."""
    others = tracer.provenance.origins & ~outcome | barred
    found = best_table(tracer, rows, lambda mark: mark & outcome and not mark & others)
    shadow = tracer.shadows.get(found)
    if shadow is None or not tables.width(found):
        return found
    last = tables.column_at(found, tables.width(found) - 1)  # a recoded outcome stands after the raw one
    tracer.shadows.put(last, shadow.but(marks=shadow.total(), columns=None))
    return last


def outcome_bits(tracer: Tracer, marks: Marks) -> Marks:
    """The source columns in these marks, and those of the same name: a test file has an outcome of its own."""
    origins = tracer.trace.origins
    names = {origin.name for origin in origins if origin.bit & marks and not origin.name.startswith("column ")}
    return marks & tracer.provenance.origins | union(origin.bit for origin in origins if origin.name in names)
