"""Rows drawn or shuffled by numpy's generators, or by Python's."""

from __future__ import annotations

import copy
import random
from typing import Any

import numpy as np

from ..core import takes
from ..core.tracer import UNCLAIMED, Call, Tracer
from ..protocol.provenance import RANDOM
from . import loading
from .subscripts import adopt_list, is_record_list

RANDOM_METHODS = {"permutation", "shuffle", "choice", "sample", "choices"}


def random_method(tracer: Tracer, call: Call) -> Any:
    """Draw the row numbers with a copy of the generator, and let the script draw the rows with its own."""
    table, generator = call.args[0], call.function.__self__
    if tracer.shadows.with_rows(table) is None:
        adopt_list(tracer, call.site, table)
    twin = getattr(copy.deepcopy(generator), call.name)
    numbers: Any = list(range(len(table))) if isinstance(generator, random.Random) else np.arange(len(table))
    if call.name == "shuffle":
        before = copy.copy(table)
        tracer.shadows.put(before, tracer.shadows.get(table).but())  # type: ignore[union-attr]
    result = call.run()
    with tracer.watching(call.site):
        drawn = twin(numbers, *call.args[1:], **call.kwargs)
        how = ("draw", call.name)
        if call.name == "shuffle":
            shuffled = takes.select(tracer, call.site, how, before, table, np.asarray(numbers), RANDOM)
            if shuffled is not table:
                table[:] = shuffled
                tracer.shadows.put(table, tracer.shadows.get(shuffled))  # type: ignore[arg-type]
        elif np.ndim(drawn) == 1:
            result = takes.select(tracer, call.site, how, table, result, np.asarray(drawn, dtype=np.int64), RANDOM)
        else:
            tracer.touched.append((table, tracer.shadows.get(table)))  # type: ignore[arg-type]
    return result


def draws_rows(tracer: Tracer, call: Call) -> bool:
    table = call.args[0] if call.args else None
    return tracer.shadows.with_rows(table) is not None or (call.name == "shuffle" and is_record_list(table))


def claim(tracer: Tracer, call: Call) -> Any:
    is_draw = call.name in RANDOM_METHODS and loading.is_random(call) and draws_rows(tracer, call)
    return random_method(tracer, call) if is_draw else UNCLAIMED
