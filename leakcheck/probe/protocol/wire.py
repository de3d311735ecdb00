"""Records on disk, readable across Python and numpy versions."""

from __future__ import annotations

import io
import os
import pickle
from typing import IO, Any

import numpy as np

from . import interventions, records


class _Writer(pickle.Pickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, protocol=4)
        self.arrays: dict[int, tuple[int, records.Array, records.Array]] = {}

    def persistent_id(self, obj: Any) -> Any:
        if isinstance(obj, np.generic):
            return ("value", obj.item())
        if isinstance(obj, np.ndarray):
            if id(obj) not in self.arrays:
                self.arrays[id(obj)] = len(self.arrays), obj, obj.astype(str) if obj.dtype == object else obj
            number, _, plain = self.arrays[id(obj)]
            return ("array", (number, plain.dtype.str, plain.shape))
        return None


class _Reader(pickle.Unpickler):
    def __init__(self, file: IO[bytes], arrays: io.BufferedReader) -> None:
        super().__init__(file)
        self.stream = arrays
        self.arrays: list[records.Array] = []

    def persistent_load(self, pid: Any) -> Any:
        kind, value = pid
        if kind == "value":
            return value
        number, dtype, shape = value
        if number == len(self.arrays):
            self.arrays.append(np.empty(shape, dtype))
            self.stream.readinto(self.arrays[-1].reshape(-1).view(np.uint8).data)
        return self.arrays[number]

    def find_class(self, module: str, name: str) -> Any:
        # The probe has another package name inside the author's interpreter.
        return getattr(interventions if module.endswith("interventions") else records, name)


def save(record: Any, path: str) -> None:
    with open(path + ".part", "wb") as file:
        writer = _Writer(file)
        writer.dump(record)
    with open(path + ".arrays", "wb") as file:
        for *_, array in writer.arrays.values():
            file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    os.replace(path + ".part", path)


def load(path: str) -> Any:
    with open(path, "rb") as file, open(path + ".arrays", "rb") as arrays:
        return _Reader(file, arrays).load()
