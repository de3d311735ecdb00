"""The trace that SMOTE leaves: rows on the straight line between two others."""

from __future__ import annotations

import numpy as np

from leakcheck.design.columns import Array, Columns, is_whole, sample, spread

MIN_ROWS = 20
TELLING_SHARE = 0.25


def measurements(columns: Columns) -> dict[str, Array]:
    """Up to 30 columns of numbers that are not all whole."""
    numeric = spread([name for name, column in columns.items() if column.dtype.kind == "f"], 200)
    fractional = [name for name in numeric if not is_whole(columns[name][:: len(columns[name]) // 20_000 + 1])]
    return {name: columns[name] for name in spread(fractional, 30)}


def share_on_lines(measures: Columns, rows: Array) -> float:
    if len(measures) < 3:
        return 0.0
    points = np.column_stack([column[rows[:50_000]] for column in measures.values()])
    points = points[(np.abs(points) < 1e100).all(axis=1)]
    if len(points) < MIN_ROWS:
        return 0.0
    points = points - points.mean(axis=0)
    scale = np.maximum(points.std(axis=0), 1e-12)
    probes = points[sample(np.arange(len(points)), 40)]
    distances = (points**2).sum(axis=1) - 2 * probes @ points.T
    count = min(25, len(points) - 1)
    on_line = 0
    for probe, nearest in zip(probes, np.argpartition(distances, count, axis=1)[:, :count], strict=True):
        steps = (np.unique(points[nearest], axis=0) - probe) / scale
        steps = steps[np.count_nonzero(steps, axis=1) >= 3]
        apart = np.linalg.norm(steps[:, None] - steps, axis=2)
        lengths = np.linalg.norm(steps, axis=1, keepdims=True)
        steps /= lengths
        # Seen from afar, a row and its jittered copy lie in one direction too.
        cosines = np.where(apart > 0.3 * np.maximum(lengths, lengths.T), steps @ steps.T, 0)
        # More dimensions make a chance alignment rarer, which leaves room for rounded values.
        tolerance = min(1e-3, 1e-6 ** (2 / (points.shape[1] - 1)))
        on_line += bool((np.abs(cosines) > 1 - tolerance).any())
    return on_line / len(probes)
