"""How much of a fold's way from source to score the trace saw. What it did not see, only an experiment can clear."""

from __future__ import annotations

from pathlib import PurePath

import numpy as np

from leakcheck.audit.evaluations.lineage import Lineage
from leakcheck.audit.evaluations.trials import Fold
from leakcheck.probe.protocol.provenance import OPAQUE, union

_CODE = (".py", ".ipynb")


def is_cut_off(lineage: Lineage, fold: Fold) -> bool:
    """Whether the test rows were put together from something that was read, in a way that lost their ids."""
    test = lineage.real(fold.rows)
    if not any(space.is_adrift for space in lineage.spaces(test)):
        return False
    behind = lineage.spaces(np.concatenate([test, lineage.relatives(test)]))
    reads = any(PurePath(file).suffix not in _CODE for file in lineage.trace.files_read)
    return reads and not any(space.kind == "file" for space in behind)


def unknown_step(lineage: Lineage, fold: Fold) -> str | None:
    """The first step that was neither known nor measured."""
    if not (fold.fit.features.followed and fold.predictions[0].features.followed):
        return "its features could not be followed from their source"
    if union(fold.train_columns + fold.test_columns) & OPAQUE:
        site = min(lineage.trace.opaque, default=fold.fit.key[0])
        return f"the step at {lineage.place(site)} could not be measured"
    if any(fit.runs_own_code for fit in fold.fits):
        return "it runs code of the author's that the trace does not enter"
    test = lineage.real(fold.rows)
    if len({space.kind for space in lineage.spaces(test)}) > 1:
        return "its test rows come from sources of different kinds"
    if any(space.is_adrift or space.plain for space in lineage.spaces(test)) and lineage.trace.files_read:
        return "its rows passed through plain Python lists"
    return None


def is_known(lineage: Lineage, fold: Fold) -> bool:
    return unknown_step(lineage, fold) is None
