"""Calls into Linux that Python does not offer. Each raises `OSError` where it cannot be made."""

from __future__ import annotations

import errno
import sys
from contextlib import suppress
from functools import cache
from typing import Any

_SET_CHILD_SUBREAPER, _NO_NEW_PRIVS = 36, 38  # from linux/prctl.h


@cache
def _libraries() -> tuple[Any, Any]:
    if sys.platform == "linux":
        with suppress(ImportError):  # a Python built without libffi
            import ctypes

            return ctypes, ctypes.CDLL(None, use_errno=True)
    raise OSError(errno.ENOSYS, "This is not Linux, or ctypes is missing")


def call(function: str, *arguments: int | bytes | None) -> int:
    ctypes, libc = _libraries()
    result = getattr(libc, function)(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"The kernel refused {function}")
    return int(result)


def address_of(data: bytes) -> int:
    ctypes, _ = _libraries()
    return int(ctypes.cast(data, ctypes.c_void_p).value)


def forgo_privileges() -> None:
    call("prctl", _NO_NEW_PRIVS, 1, 0, 0, 0)


def adopt_orphans() -> None:
    """Become the parent of every descendant whose own parent ends."""
    call("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)
