"""numpy: the calls whose kind is known, and need not be measured."""

from __future__ import annotations

import numpy as np

from ..core.tracer import Call

MAPS = {
    "array", "asarray", "asanyarray", "ascontiguousarray", "astype", "copy", "where", "clip", "round", "nan_to_num",
    "zeros_like", "ones_like", "empty_like", "full_like", "isin", "select", "tolist", "float32", "float64", "transpose",
    "delete", "filled", "any", "all",
}  # fmt: skip
POSITIONS = {"where", "nonzero", "flatnonzero", "argwhere", "setdiff1d", "intersect1d", "union1d"}


def is_map(call: Call) -> bool:
    return call.name in MAPS or (isinstance(call.function, np.ufunc) and call.function.signature is None)
