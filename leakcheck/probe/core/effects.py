"""Whether a call can be made a second time without an effect."""

from __future__ import annotations

import dis
import os
import random
import sys
from collections import Counter, deque
from types import CodeType, FunctionType, MappingProxyType
from typing import Any

import numpy as np

from . import flow
from .tracer import Call, Tracer

_OUTWARD = ("socket.", "subprocess.", "os.system", "os.exec", "os.fork", "os.posix_spawn", "sqlite3.")
_STORES = {"STORE_GLOBAL", "STORE_ATTR", "STORE_SUBSCR", "DELETE_SUBSCR"}
_CONTAINERS, _READERS = (list, set, Counter, deque), (tuple, frozenset, MappingProxyType)
_CHANGERS = set().union(*map(dir, _CONTAINERS)).difference(*map(dir, _READERS)) | {"write", "next", "input", "fit"}
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_DEEPEST = 3


def count_effects(tracer: Tracer) -> None:
    """Count each write, connection and new process, so that a call can be seen to have had one."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event.startswith(_OUTWARD) or (event == "open" and (arguments[2] or 0) & (os.O_WRONLY | os.O_RDWR)):
            tracer.effects += 1

    sys.addaudithook(note)


def _stores(code: CodeType) -> bool:
    changes = any(
        each.opname in _STORES or (each.opname == "STORE_DEREF" and each.argval in code.co_freevars)
        for each in dis.get_instructions(code)
    )
    inner = any(_stores(each) for each in code.co_consts if isinstance(each, CodeType))
    return changes or inner or bool(_CHANGERS & set(code.co_names))


def _is_pure(tracer: Tracer, value: Any, depth: int) -> bool:
    if isinstance(getattr(value, "__self__", value), _GENERATORS):
        return False
    if not callable(value) or not tracer.is_own(value):
        return True
    if not isinstance(value, FunctionType) or not depth:
        return False
    return not _stores(value.__code__) and all(
        _is_pure(tracer, each, depth - 1) for each in flow.captured(value).values()
    )


def can_repeat(tracer: Tracer, call: Call) -> bool:
    """Asked straight after the call."""
    if tracer.effects != call.effects_before or "out" in call.kwargs or tracer.is_own(call.function):
        return False
    return not any(hasattr(value, "__next__") for value in call.inputs()) and all(
        _is_pure(tracer, value, _DEEPEST) for value in call.inputs() if callable(value)
    )
