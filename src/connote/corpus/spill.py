"""Where a build keeps its arrays: in memory and then in a temporary file, or in a folder that a cluster shares."""

import tempfile
import threading
import uuid
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BufferedRandom
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol

import numpy as np

from connote.errors import ConnoteError
from connote.runtime.kernels import Array

BUDGET = 48 << 20  # bytes


class Storage(Protocol):
    def put(self, **arrays: Array) -> "Spilled": ...


class _Extent(NamedTuple):
    """Where an array lies in its file."""

    position: int
    length: int
    dtype: np.dtype


def _appended(file: IO[bytes], arrays: dict[str, Array]) -> dict[str, Array | _Extent]:
    extents: dict[str, Array | _Extent] = {}
    try:
        for name, array in arrays.items():
            extents[name] = _Extent(file.seek(0, 2), len(array), array.dtype)
            file.write(np.ascontiguousarray(array).view(np.uint8).data)
        file.flush()
    except OSError as error:
        raise ConnoteError(f"no room for temporary files ({error.strerror}); set TMPDIR elsewhere") from error
    return extents


class SpillFile:
    """Arrays stay in memory up to a budget. The file has no name, so it goes away however the process ends."""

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
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            return Spilled(self, _appended(self._file, arrays))

    @contextmanager
    def opened(self) -> Iterator[Any]:
        with self._lock:
            yield self._file


class _SharedFile(NamedTuple):
    path: Path

    @contextmanager
    def opened(self, mode: str = "rb") -> Iterator[Any]:
        try:
            with self.path.open(mode) as file:
                yield file
        except (FileNotFoundError, PermissionError) as error:
            raise ConnoteError(f"a worker can't use {self.path.parent}; every worker needs the same TMPDIR") from error


class SharedFolder(NamedTuple):
    """Each `put` makes a new file, so a task may die or run twice, and do no harm."""

    path: Path

    def put(self, **arrays: Array) -> "Spilled":
        shared = _SharedFile(self.path / uuid.uuid4().hex)
        with shared.opened("xb") as file:
            return Spilled(shared, _appended(file, arrays))


class Spilled(Mapping[str, Array]):
    """Named flat arrays, wherever they are kept."""

    def __init__(self, file: SpillFile | _SharedFile, held: dict[str, Array | _Extent]) -> None:
        self._file, self._held, self.is_shared = file, held, isinstance(file, _SharedFile)

    def part(self, name: str, start: int, end: int | None) -> Array:
        held = self._held[name]
        if not isinstance(held, _Extent):
            return held[start:end]
        array = np.empty((held.length if end is None else end) - start, held.dtype)
        with self._file.opened() as file:
            file.seek(held.position + start * held.dtype.itemsize)
            file.readinto(array.view(np.uint8).data)
        return array

    def __getitem__(self, name: str) -> Array:
        return self.part(name, 0, None)

    def __contains__(self, name: object) -> bool:
        return name in self._held  # a Mapping's own would read the array

    def __iter__(self) -> Iterator[str]:
        return iter(self._held)

    def __len__(self) -> int:
        return len(self._held)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process is sent the arrays themselves, unless it can read their file."""
        return (Spilled, (self._file, self._held)) if self.is_shared else (dict, (dict(self),))
