"""Ends every process that a run started, those that detached themselves included."""

from __future__ import annotations

import os
import signal
import struct
import sys
import time
from contextlib import suppress

from ..sandbox import kernel

# From winnt.h: the size of JOBOBJECT_EXTENDED_LIMIT_INFORMATION for each size of pointer, its class, and its flag.
_LIMITS_BYTES, _EXTENDED_LIMITS, _KILL_ON_CLOSE = {4: 112, 8: 144}, 9, 0x2000


def adopt() -> None:
    with suppress(OSError):
        kernel.adopt_orphans()


def _children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as status:
            if int(status.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


def end_all() -> None:
    """After `adopt`, the children of each child that ends become this process's own."""
    with suppress(OSError):  # raised when none is left
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for child in _children():
                    with suppress(ProcessLookupError):
                        os.kill(child, signal.SIGKILL)
                time.sleep(0.002)


def end_with_this_process() -> None:
    """On Windows, join a job, which the system empties when this process ends."""
    if sys.platform == "win32":
        import ctypes

        windows, handle = ctypes.WinDLL("kernel32"), ctypes.c_void_p
        windows.CreateJobObjectW.restype = windows.GetCurrentProcess.restype = handle
        job = handle(windows.CreateJobObjectW(None, None))
        limits = struct.pack("=16xI", _KILL_ON_CLOSE).ljust(_LIMITS_BYTES[struct.calcsize("P")], b"\0")
        windows.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
        windows.AssignProcessToJobObject(job, handle(windows.GetCurrentProcess()))
