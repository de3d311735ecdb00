"""The parts of pandera that check a polars frame, loaded without the rest."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pandera.api.checks import Check
    from pandera.api.polars.types import PolarsData
    from pandera.backends.polars.checks import PolarsCheckBackend

_LOADING = Lock()


class Pandera(NamedTuple):
    Check: type[Check]
    Backend: type[PolarsCheckBackend]
    Data: type[PolarsData]


@cache
def load_pandera() -> Pandera:
    """`import pandera` also loads pandas, pydantic and hypothesis, which takes as long as checking a million rows."""
    with _LOADING:
        if "pandera" not in sys.modules:
            with suppress(ImportError), _bare_package():  # a later release may need its own __init__
                return _import_parts()
        return _import_parts()


def _import_parts() -> Pandera:
    from pandera.api.checks import Check
    from pandera.api.polars.types import PolarsData
    from pandera.backends.polars.checks import PolarsCheckBackend

    import_module("pandera.backends.polars.builtin_checks")
    return Pandera(Check, PolarsCheckBackend, PolarsData)


@contextmanager
def _bare_package() -> Iterator[None]:
    """pandera without its __init__. It is forgotten afterwards, so a later `import pandera` gets all of it."""
    spec = find_spec("pandera")
    if spec is None:
        raise ModuleNotFoundError("pandera")
    sys.modules["pandera"] = module_from_spec(spec)
    hypothesis = sys.modules.setdefault("hypothesis", None)  # type: ignore[arg-type]  # None: as if not installed
    try:
        yield
    finally:
        for name in [name for name in list(sys.modules) if name.partition(".")[0] == "pandera"]:
            del sys.modules[name]
        if hypothesis is None:
            del sys.modules["hypothesis"]
