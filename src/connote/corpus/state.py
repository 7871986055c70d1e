"""A folder that holds what a build needs to go on.

Files are only ever added, under names made from their content. The manifest names those that count and is
replaced in one step, so a kill at any moment leaves the old state or the new one.
"""

import hashlib
import io
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import polars as pl
from filelock import FileLock, Timeout

from connote.errors import ConnoteError
from connote.runtime.files import PathLike, atomic
from connote.runtime.kernels import Array

FORMAT_VERSION = 4
MANIFEST, LOCK, PARTS = "state.json", "state.lock", "parts"
STARTED = ".connote"  # marks the folder as ours before it has a manifest


@contextmanager
def reading_state(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, BadZipFile, ValueError, EOFError, KeyError, TypeError, pl.exceptions.PolarsError) as error:
        raise ConnoteError(f"{path} is missing or damaged; restore the state, or build it again") from error


def npz_bytes(arrays: Mapping[str, Array]) -> bytes:
    np.savez(file := io.BytesIO(), allow_pickle=False, **arrays)
    return file.getvalue()


class State:
    """A part is a kept file, known by its path under PARTS. The manifest's entries name parts."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest: dict[str, Any] = {}
        self.format_version = FORMAT_VERSION
        if (folder / MANIFEST).exists():
            with reading_state(folder / MANIFEST):
                self.manifest = json.loads((folder / MANIFEST).read_bytes())
                self.format_version = int(self.manifest["format_version"])
        if self.format_version > FORMAT_VERSION:
            raise ConnoteError(f"{folder} is from a later version of connote; upgrade to use it")

    def path(self, part: str) -> Path:
        path = self.folder / PARTS / part
        if not path.resolve().is_relative_to((self.folder / PARTS).resolve()):
            raise ConnoteError(f"{self.folder / MANIFEST} names a file outside the state: {part}")
        return path

    def entry(self, name: str) -> Any:
        with reading_state(self.folder / MANIFEST):
            return self.manifest[name]

    def table(self, entry: str) -> pl.DataFrame:
        with reading_state(path := self.path(self.entry(entry))):
            return pl.read_parquet(path.read_bytes())

    def arrays(self, entry: str) -> dict[str, Array]:
        with reading_state(path := self.path(self.entry(entry))), np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)

    def write(self, part: str, data: bytes) -> None:
        path = self.path(part)
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic(path) as temporary:
            temporary.write_bytes(data)

    def _keep(self, files: dict[str, bytes], name: str) -> str:
        """Store files in a folder of their own, and return the part for `name` there."""
        digest = hashlib.sha256(repr(sorted(files)).encode() + b"".join(files.values())).hexdigest()[:32]
        for file, data in files.items():
            self.write(f"{digest}/{file}", data)
        return f"{digest}/{name}"

    def keep_table(self, table: pl.DataFrame, name: str) -> str:
        table.write_parquet(file := io.BytesIO())
        return self._keep({name: file.getvalue()}, name)

    def keep_arrays(self, arrays: Mapping[str, Array], name: str) -> str:
        return self._keep({name: npz_bytes(arrays)}, name)

    def keep_file(self, path: Path) -> str:
        """A file or a folder of them. Its name is kept too, since a word list's name can say what it holds."""
        inside = sorted(file for file in path.iterdir() if file.is_file()) if path.is_dir() else [path]
        return self._keep({file.relative_to(path.parent).as_posix(): file.read_bytes() for file in inside}, path.name)

    def commit(self, entries: dict[str, Any]) -> None:
        """Make these entries the manifest, and delete the parts that they don't name."""
        manifest = {"format_version": FORMAT_VERSION, **entries}
        text = json.dumps(manifest, indent=1, ensure_ascii=False)
        with atomic(self.folder / MANIFEST) as temporary:
            temporary.write_text(text, encoding="utf-8")
        self.manifest, self.format_version = manifest, FORMAT_VERSION

        for part in (self.folder / PARTS).iterdir():
            if f'"{part.name}/' in text or f'"{part.stem}"' in text:  # a folder of kept files, or a shard
                continue
            if part.is_dir():
                shutil.rmtree(part)
            else:
                part.unlink()
        for unfinished in list(self.folder.rglob(".*.tmp")):  # of a writer that was killed
            unfinished.unlink()


@contextmanager
def locked(folder: PathLike, *, create: bool) -> Iterator[State]:
    """The system holds the lock, and lets it go when the process ends in any way."""
    path = Path(folder)
    if not (path / MANIFEST).is_file():
        if not create:
            raise ConnoteError(f"{folder} holds no state; make one with `connote build --state`")
        if path.exists() and not (path.is_dir() and ((path / STARTED).exists() or not any(path.iterdir()))):
            raise ConnoteError(f"{folder} holds other files; give --state a new or empty folder")
        path.mkdir(parents=True, exist_ok=True)
        (path / STARTED).touch()
    try:
        lock = FileLock(path / LOCK).acquire(blocking=False)
    except Timeout:
        raise ConnoteError(f"{folder} is being written by another connote; wait for it to finish") from None
    with lock:
        yield State(path)
