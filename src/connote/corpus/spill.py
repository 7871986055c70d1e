"""Arrays that stay in memory up to a budget, and go to a temporary file beyond it."""

import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping
from io import BufferedRandom
from typing import NamedTuple

import numpy as np

from connote.errors import ConnoteError
from connote.runtime.kernels import Array

BUDGET = 48 << 20  # bytes


class _Extent(NamedTuple):
    """Where an array lies in the file."""

    position: int
    length: int
    dtype: np.dtype


class SpillFile:
    """The file has no name, so it goes away however the process ends."""

    def __init__(self) -> None:
        self._free = BUDGET
        self._file: BufferedRandom | None = None
        self._lock = threading.Lock()

    def put(self, **arrays: Array) -> "Spilled":
        size = sum(array.nbytes for array in arrays.values())
        with self._lock:
            if size <= self._free:
                self._free -= size
                return Spilled(self, dict(arrays))
            try:
                return Spilled(self, {name: self._write(array) for name, array in arrays.items()})
            except OSError as error:
                raise ConnoteError(f"no room for temporary files ({error.strerror}); set TMPDIR elsewhere") from error

    def _write(self, array: Array) -> _Extent:
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        start = self._file.seek(0, 2)
        self._file.write(np.ascontiguousarray(array).view(np.uint8).data)
        return _Extent(start, len(array), array.dtype)

    def read(self, start: int, length: int, dtype: np.dtype) -> Array:
        array = np.empty(length, dtype)
        with self._lock:
            assert self._file is not None
            self._file.seek(start)
            self._file.readinto(array.view(np.uint8).data)
        return array


class Spilled(Mapping[str, Array]):
    """Named flat arrays, wherever they are kept."""

    def __init__(self, file: SpillFile, held: dict[str, Array | _Extent]) -> None:
        self._file, self._held = file, held

    def part(self, name: str, start: int, end: int | None) -> Array:
        held = self._held[name]
        if not isinstance(held, _Extent):
            return held[start:end]
        length = (held.length if end is None else end) - start
        return self._file.read(held.position + start * held.dtype.itemsize, length, held.dtype)

    def __getitem__(self, name: str) -> Array:
        return self.part(name, 0, None)

    def __contains__(self, name: object) -> bool:
        return name in self._held  # a Mapping's own would read the array

    def __iter__(self) -> Iterator[str]:
        return iter(self._held)

    def __len__(self) -> int:
        return len(self._held)
