"""Carries the redirect into Python subprocesses, such as joblib's workers, through `sitecustomize`."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from typing import Any

from . import disk

_STARTUP_FOLDER, _STARTED = "leakcheck-startup", "started"
_MODELLING = {"sklearn", "imblearn", "xgboost", "lightgbm", "catboost", "statsmodels", "torch", "keras", "tensorflow"}

# Any Python on the machine may run this, so it keeps to old syntax. The installation's own sitecustomize runs first.
_STARTUP = """\
import sys

sys.path[:] = [entry for entry in sys.path if entry != {folder!a}]
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this
if sys.version_info >= (3, 9):
    from importlib.util import module_from_spec, spec_from_file_location

    spec = spec_from_file_location("_leakcheck_sandbox", {package!a})
    sandbox = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(sandbox)
    sandbox.Sandbox(sandbox.Settings(*{settings!a}))
    sandbox.children.report({scratch!a})
elif {must_join}:
    __import__("os")._exit(1)
"""


class _ImportWatcher:
    def __init__(self, marker: str) -> None:
        self.marker = marker

    def find_spec(self, name: str, *_: Any) -> None:
        program = getattr(getattr(sys.modules["__main__"], "__spec__", None), "name", "")
        # joblib's workers serve a library call, which is traced as a whole.
        if name in _MODELLING and "loky" not in program:
            with open(self.marker, "w"):
                pass


def count_started(scratch: str) -> int:
    return (disk.version(os.path.join(scratch, _STARTED)) or (0, 0))[0]


def is_inherited(environment: Mapping[str, str]) -> bool:
    folders = environment.get("PYTHONPATH", "").split(os.pathsep)
    return os.path.basename(folders[0]) == _STARTUP_FOLDER


def report(scratch: str) -> None:
    """Count this interpreter, which nothing traces, and leave a mark if it loads a library that fits models."""
    with open(os.path.join(scratch, _STARTED), "ab") as tally:
        tally.write(b".")
    sys.meta_path.insert(0, _ImportWatcher(os.path.join(scratch, "forked")))


def inherit(scratch: str, settings: tuple[Any, ...], must_join: bool) -> None:
    """With `must_join`, a Python that is too old for the redirect exits at once."""
    folder = os.path.join(scratch, _STARTUP_FOLDER)
    package = os.path.join(os.path.dirname(os.path.abspath(__file__)), "__init__.py")
    os.makedirs(folder, exist_ok=True)
    with open(os.path.join(folder, "sitecustomize.py"), "w", encoding="ascii") as file:
        file.write(
            _STARTUP.format(folder=folder, package=package, scratch=scratch, settings=settings, must_join=must_join)
        )
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
