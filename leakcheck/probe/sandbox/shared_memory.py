"""Semaphores need /dev/shm, and the kernel cannot tell them from files. A run that keeps files there gets neither."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from .landlock import SHARED_MEMORY
from .recording import Recording

_OF_RUNTIMES = re.compile(r"sem\.|psm_|torch_|__KMP_|nccl-|cuda\.shm")
_KEY = ("shared memory",)


def _own_files() -> set[tuple[str, int]]:
    found = set()
    for folder, folders, files in os.walk(SHARED_MEMORY):
        for path in (os.path.join(folder, name) for name in folders + files if not _OF_RUNTIMES.match(name)):
            with suppress(OSError):
                if (status := os.lstat(path)).st_uid == os.getuid():
                    found.add((path, status.st_ctime_ns))
    return found


def is_free_of_writes(recording: Recording) -> bool:
    """Whether nothing was left or changed there since the first run began, however the script came by the path."""
    if recording.is_first:
        recording.keep(_KEY, _own_files())
        return True
    before = recording.take(_KEY)
    return before is not None and _own_files() <= recording.unpack(before)
