"""Gives every run the same standard input. The audit's own is read only as far as the first run asks for it."""

from __future__ import annotations

import io
import os
import select
import sys
from contextlib import suppress
from itertools import count
from typing import Any

_BINARY = getattr(os, "O_BINARY", 0)
_CHUNK = 1 << 16
_CHUNKS_FOR_A_COMMAND = 1024  # `yes` never ends
_PROMPTS_ANSWERED = 20
_PATIENCE_SECONDS = 10.0  # at a prompt, for a pipe that stays open and silent, as under many CI services
_plain_read = os.read


class StandardInput(io.RawIOBase):
    """Descriptor 0 is a file with all that has arrived. In the first run it grows from `source` on demand."""

    name = "<stdin>"

    def __init__(self, path: str, source: int | None) -> None:
        self.unanswered = 0
        self._patience: float | None = None
        self._source = os.dup(0) if source == 0 else source
        if source is not None:
            self._copy = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | _BINARY, 0o600)
        arrived = os.open(path if os.path.exists(path) else os.devnull, os.O_RDONLY | _BINARY)
        os.dup2(arrived, 0)
        os.close(arrived)
        encoding, errors = (getattr(sys.stdin, name, None) for name in ("encoding", "errors"))
        stream = io.TextIOWrapper(io.BufferedReader(self), encoding, errors, None if os.name == "nt" else "\n")
        vars(stream)["mode"] = "r"
        self._replaced = sys.stdin  # kept, so that nothing closes descriptor 0
        sys.stdin = sys.__stdin__ = stream  # type: ignore[misc]
        if source is not None:
            os.read = self._read_descriptor

    def _is_ready(self, seconds: float | None) -> bool:
        """Windows can ask this only of a socket."""
        return os.name == "nt" or bool(select.select([self._source or 0], [], [], seconds)[0])

    def _fetch(self) -> bool:
        if self._source is None:
            return False
        chunk = b""
        with suppress(OSError):
            chunk = _plain_read(self._source, _CHUNK) if self._is_ready(self._patience) else b""
        if not chunk:
            self._source = None
        while chunk:
            chunk = chunk[os.write(self._copy, chunk) :]
        return self._source is not None

    def fetch_ahead(self, is_certain: bool) -> None:
        """For a reader that goes to the descriptor itself. For one that may never read, nothing is waited for."""
        for _ in count() if is_certain else range(0 if os.name == "nt" else _CHUNKS_FOR_A_COMMAND):
            if self._source is None or not (is_certain or self._is_ready(0)) or not self._fetch():
                return

    def _read_descriptor(self, descriptor: int, size: int) -> bytes:
        data = _plain_read(descriptor, size)
        return _plain_read(0, size) if descriptor == 0 and size and not data and self._fetch() else data

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read_descriptor(0, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def fileno(self) -> int:
        self.fetch_ahead(is_certain=False)
        return 0

    def answer(self, prompt: object = "") -> str:
        """`input`. Past the end, press Enter for the absent user, but do not feed a loop that insists on more."""
        self._patience = _PATIENCE_SECONDS
        try:
            line = str(sys.stdin.readline())
        finally:
            self._patience = None
        self.unanswered += not line
        if self.unanswered > _PROMPTS_ANSWERED:
            raise EOFError("the script keeps asking for input")
        return line.removesuffix("\n")
