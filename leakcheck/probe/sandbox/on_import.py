"""Patches a module now if it is loaded, or else as it is imported."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial, wraps
from types import ModuleType
from typing import Any

Patch = Callable[[Any], None]


def wrap(owner: Any, name: str, handler: Callable[..., Any]) -> None:
    """Replace a function, if this system has it. `handler` takes the original, then the arguments of the call."""
    original = getattr(owner, name, None)
    if original is not None:
        stand_in = wraps(original)(lambda *args, **kwargs: handler(original, *args, **kwargs))
        if isinstance(owner, ModuleType):
            stand_in.__module__ = owner.__name__  # where pickle will look for it
        setattr(owner, name, stand_in)


class _Finder:
    def __init__(self) -> None:
        self.patches: dict[str, list[Patch]] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> Any:
        if name not in self.patches:
            return None
        finders = [finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec")]
        spec: Any = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        # A loader that is a class serves all built-in modules, and must stay as it is.
        if spec and hasattr(spec.loader, "exec_module") and not isinstance(spec.loader, type):
            spec.loader.exec_module = partial(self._execute, spec.loader.exec_module)
        return spec

    def _execute(self, execute: Callable[[ModuleType], None], module: ModuleType) -> None:
        execute(module)
        for patch in self.patches.get(module.__name__, ()):
            patch(module)


_finder = _Finder()


def patch_on_import(patches: Mapping[str, Patch]) -> None:
    for name, patch in patches.items():
        if sys.modules.get(name):
            patch(sys.modules[name])
        _finder.patches.setdefault(name, []).append(patch)
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
