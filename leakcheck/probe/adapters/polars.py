"""polars. Its expressions are not followed, so a script that learns with them must be cleared by the experiment."""

from __future__ import annotations

from typing import Any

from ..core.tracer import UNCLAIMED, Call, Tracer
from .vocabulary import STATISTICS, WHOLE_COLUMN_FUNCTIONS

_ACROSS_ROWS = STATISTICS | WHOLE_COLUMN_FUNCTIONS | {"fill_null", "over"}


def claim(tracer: Tracer, call: Call) -> Any:
    if call.name in _ACROSS_ROWS and call.package == "polars":
        tracer.note_unseen(call.site, "a polars statistic was used, which leakcheck cannot follow", clearable=True)
    return UNCLAIMED
