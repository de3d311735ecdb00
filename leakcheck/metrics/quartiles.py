"""Cutting a quantity into bands that a report can name."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from leakcheck.metrics.predictions import Array


def quartile_bands(values: Array) -> dict[str, Array]:
    """The rows of each band. Cuts are rounded to two digits of the values' spread, so that they quote no row."""
    low, *quartiles, high = np.quantile(values[np.isfinite(values)], [0.1, 0.25, 0.5, 0.75, 0.9])
    places = 1 - int(np.floor(np.log10(high - low or abs(high) or 1)))
    cuts = sorted({round(float(cut), places) + 0.0 for cut in quartiles})
    inner = {f"{a:.12g} to under {b:.12g}": (values >= a) & (values < b) for a, b in pairwise(cuts)}
    return {f"under {cuts[0]:.12g}": values < cuts[0], **inner, f"{cuts[-1]:.12g} and over": values >= cuts[-1]}
