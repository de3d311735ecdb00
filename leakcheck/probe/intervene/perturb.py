"""Change held-out rows where they enter the script, so that a proof can see what depends on them."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..adapters.vocabulary import STATISTICS
from ..core import tables
from ..core.tracer import Tracer
from ..protocol.ids import among, find, unique
from ..protocol.provenance import Marks, either_way, indirectly
from ..protocol.records import Array, Event, Origin

TALLIES = {"sum", "mean", "count_nonzero", "bincount", "value_counts", "Counter", "compute_class_weight"}
_RUNNING = STATISTICS | {"cumsum", "cummax", "diff", "pct_change"}  # these make a feature of the outcome alone
_TALLIES_PER_SITE = 200
_FEW_VALUES = 12  # a column with no more is a set of codes, and must keep to them


def _donors(column: Array, chosen: Array, trained: Array, is_outcome: bool) -> Array:
    """For each row, the row whose value it takes: the next category, or the opposite rank."""
    present = column != "" if column.dtype.kind == "U" else column == column
    # A list of categories is no leak, so it must stay as it is: only those of the training rows are traded.
    one_class = is_outcome and bool((column[trained] == column[trained][:1]).all())  # as an anomaly detector learns
    pool = np.flatnonzero(present & (trained | one_class | ~trained.any()))
    values, first = np.unique(column[pool], return_index=True)
    donors, rows = np.arange(len(column)), np.flatnonzero(present & chosen)
    if len(values) < 2:
        return donors
    rank = np.minimum(np.searchsorted(values, column[rows]), len(values) - 1)
    if len(values) > _FEW_VALUES and column.dtype.kind != "U":
        donors[rows] = pool[first[len(values) - 1 - rank]]
    else:
        # Codes are often dealt in the order of first appearance, so that must stay too.
        appears, following = find(values, column), (rank + 1) % len(values)
        free = (values[rank] == column[rows]) & ((rows > np.maximum(appears[rank], appears[following])) | is_outcome)
        donors[rows[free]] = pool[first[following[free]]]
    return donors


def _out_of_range(column: Array, chosen: Array, position: int) -> Array | None:
    """Values beyond both ends, and lopsided: a mere permutation would leave means and medians as they were."""
    head = column[:5000]
    if column.dtype.kind == "U" or len(unique(head[head == head])) <= _FEW_VALUES:
        return None
    finite = np.isfinite(column)
    known = column if finite.all() else column[finite]
    low, high, at = float(known.min()), float(known.max()), np.flatnonzero(chosen & finite)
    below = low / 2 if low >= 0 else 2 * low - 1  # logarithms and roots stay defined
    # Each column is pushed in its own way, so that a ranking of columns is upset too.
    pushes = np.random.default_rng(position).integers(4, size=len(at), dtype=np.int8)
    steps = (np.ceil(high - low) + 1) * np.arange(4.0) ** (1 + position % 3)
    pushed = column.copy()
    pushed[at] = np.where(pushes == 0, below, column[at] + steps[pushes])
    return pushed


def _change(table: Any, position: int, chosen: Array, trained: Array, extreme: bool) -> int:
    original, pushed = tables.column_at(table, position), None
    if extreme and original.dtype.kind in "iuf":
        plain = isinstance(original.dtype, np.dtype)
        pushed = _out_of_range(np.asarray(original) if plain else tables.as_column(original), chosen, position)
    if pushed is None:
        return _reorder(table, position, _donors(tables.as_column(original), chosen, trained, is_outcome=False))
    tables.set_column(table, position, pushed)
    return int(chosen.sum())


def _reorder(table: Any, position: int, donors: Array) -> int:
    original = tables.column_at(table, position)
    tables.set_column(table, position, (original.array if tables.is_pandas(original) else original)[donors])
    return int((donors != np.arange(len(donors))).sum())


def at_source(tracer: Tracer, event: Event, part: int, table: Any, rows: Array) -> None:
    plan = tracer.plan
    if not (plan.shuffle.columns or plan.perturb.outcomes or plan.perturb.features or plan.mask.outcomes):
        return
    if tables.kind(table) not in ("frame", "series", "array") or len(table.shape) > 2:
        return

    def columns(origins: list[Origin]) -> list[int]:
        here = [origin.column for origin in origins if (origin.event, origin.part) == (event, part)]
        named = {origin.column for origin in tracer.trace.origins if (origin.event, origin.part) == (event, part)}
        middle = [n for n in range(tables.width(table)) if n not in named] if None in here else []
        return [column for column in here if column is not None] + middle

    for position in columns(plan.shuffle.columns):
        order = np.random.default_rng(tracer.job.seed + plan.redraw.reseed + 1).permutation(len(rows))
        tracer.trace.relabelled += _reorder(table, position, order)
    for position in columns(plan.mask.outcomes):
        held, donors = among(rows, plan.sides.withheld), np.arange(len(rows))
        if held.all():
            donors = np.random.default_rng(tracer.job.seed).permutation(donors)  # a test file of its own
        elif plan.mask.quantity:
            order = donors[~held][np.argsort(tables.as_column(tables.column_at(table, position))[~held])]
            donors[held] = order[len(order) // 2]
        else:
            donors[held] = np.random.default_rng(tracer.job.seed).choice(donors[~held], int(held.sum()))
        tracer.trace.relabelled += _reorder(table, position, donors)
    relabelled, distorted = columns(plan.perturb.outcomes), columns(plan.perturb.features)
    if relabelled or distorted:
        held, half, trained = (
            among(rows, ids) for ids in (plan.perturb.relabelled, plan.perturb.distorted, plan.perturb.trained)
        )
        for position in relabelled if held.any() else ():
            outcome = tables.as_column(tables.column_at(table, position))
            tracer.trace.relabelled += _reorder(table, position, _donors(outcome, held, trained, is_outcome=True))
        for position in distorted if half.any() else ():
            tracer.trace.distorted += _change(table, position, half, trained, not plan.perturb.gently)


def at_outcome(tracer: Tracer, value: Any) -> Any:
    """Shuffle an outcome that shares a source with the features, at the step that turns it into classes."""
    shadow = tracer.shadows.with_rows(value)
    if shadow is None or tracer.trace.relabelled or tables.kind(value) not in ("array", "series"):
        return value
    if (
        shadow.total() & tracer.provenance.origins == tracer.plan.shuffle.outcome
        and value.ndim == 1
        and value.dtype.kind in "biu"
    ):
        value = value.copy()
        order = np.random.default_rng(tracer.job.seed + tracer.plan.redraw.reseed + 1).permutation(len(value))
        tracer.trace.relabelled += _reorder(value, 0, order)
        tracer.shadows.put(value, shadow.but())
    return value


def tallied(tracer: Tracer, site: int, result: Any) -> Any:
    """Record a count, or give back the one of the unperturbed run: the size of a class is no leak."""
    event = tracer.event(site, "tally")
    keyed = tables.kind(result) == "series" or isinstance(result, dict)
    if event[1] > _TALLIES_PER_SITE or tables.length(result) > _FEW_VALUES or (keyed and len(result) > _FEW_VALUES):
        return result
    if keyed and all(isinstance(count, (int, float, np.number)) for _, count in result.items()):
        tracer.trace.tallies[event] = {str(key): count for key, count in result.items()}
        for key in list(result.keys()) if event in tracer.plan.replay.tallies else ():
            result[key] = tracer.plan.replay.tallies[event].get(str(key), result[key])
    elif isinstance(result, (int, float, np.number, np.ndarray)):
        tracer.trace.tallies[event] = np.array(result)
        before = tracer.plan.replay.tallies.get(event)
        if before is not None and np.shape(before) == np.shape(result):
            return before.copy() if np.ndim(before) else type(result)(before)
    return result


def _digests(table: Any, positions: Array) -> dict[str, int]:
    part, keys = tables.take(table, positions), tables.column_keys(table) or [0]
    return {str(key): tables.digest(tables.row_hashes(tables.column_at(part, n))) for n, key in enumerate(keys)}


def _marked(tracer: Tracer, kind: str) -> Marks:
    return sum(either_way(lesson.bit) for lesson in tracer.trace.lessons if lesson.kind == kind)


def compare_digests(tracer: Tracer, site: int, table: Any, name: str) -> None:
    """Mark as a lesson the first step that passes changed values to training rows, or outcomes to features."""
    shadow = tracer.shadows.with_rows(table)
    if shadow is None or shadow.rows is None or shadow.flipped or not tables.is_table(table):
        return
    event, hidden = (
        tracer.event(site, "digest"),
        ~among(shadow.rows, early) if len(early := tracer.plan.watch.early) else tracer.hidden(shadow.rows),
    )
    if len(table.shape) > 2 or tables.kind(table) == "sparse":
        return
    found = tracer.trace.digests[event] = (
        _digests(table, np.flatnonzero(~hidden)),
        _digests(table, np.flatnonzero(hidden)),
    )
    expected = (tracer.plan.watch.digests or {}).get(event)
    if expected is None or expected == found:
        return
    if list(expected[0]) != list(found[0]):
        if not shadow.total() & _marked(tracer, "unexplained"):
            shadow.marks |= indirectly(tracer.learn(site, "unexplained", name, shadow.rows).bit)
        return
    marks = dict(zip(tables.column_keys(table) or [0], shadow.by_position(table)))
    others = tracer.provenance.origins & ~sum(origin.bit for origin in tracer.plan.perturb.outcomes)
    features = [key for key in marks if not tracer.plan.perturb.features and (marks[key] & others or name in _RUNNING)]
    for kind, keys, before, after in zip(("unexplained", "own"), (list(marks), features), expected, found):
        known = _marked(tracer, kind)
        for key in (key for key in keys if before[str(key)] != after[str(key)] and not marks[key] & known):
            marks[key] |= tracer.learn(site, kind, name, shadow.rows).bit
            if tables.width(table):
                shadow.columns = marks
            else:
                shadow.marks |= marks[key]
