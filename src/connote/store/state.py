"""A folder that holds what a build needs to go on.

Files are only ever added, under names made from their content. The manifest names those that count and is
replaced in one step, so a kill at any moment leaves the old state or the new one.
"""

import hashlib
import io
import json
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import polars as pl
from filelock import FileLock, Timeout

from connote.corpus.markup import composed
from connote.corpus.scales import Scale
from connote.corpus.tally import Tally
from connote.errors import ConnoteError
from connote.runtime.files import PathLike, atomic
from connote.runtime.kernels import Array, Index
from connote.store.ingest import Intake, Stored
from connote.store.shard import packed_text, unpacked_text
from connote.text.keys import keys_of
from connote.text.languages import language_of

FORMAT_VERSION = 1
MANIFEST, LOCK, PARTS = "state.json", "state.lock", "parts"
STARTED = ".connote"  # marks the folder as ours before it has a manifest


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, BadZipFile, ValueError, EOFError, KeyError, TypeError, pl.exceptions.PolarsError) as error:
        raise ConnoteError(f"{path} is missing or damaged; restore the state, or build it again") from error


class _ShardFile(Mapping[str, Array]):
    """Opened for each read, since a state can have more shards than a process can have open files."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __getitem__(self, name: str) -> Array:
        with _reading(self.path), np.load(self.path, allow_pickle=False) as arrays:
            return arrays[name]

    def __iter__(self) -> Iterator[str]:
        with _reading(self.path), np.load(self.path, allow_pickle=False) as arrays:
            return iter(arrays.files)

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _migrated(shard: _ShardFile) -> Mapping[str, Array]:
    """Version 0.1.0 kept some letters, such as Hindi's with a dot, in two spellings. The next commit stores the one."""
    sizes = shard["spelling_sizes"]
    words = unpacked_text(shard["spellings"], sizes, np.arange(len(sizes)))
    if (respelled := composed(words)).equals(words):
        return shard
    merged = Index(keys := keys_of(respelled))
    spellings, sizes = packed_text(respelled.gather(merged.firsts))
    return {
        **shard,
        "ids": merged.ids[shard["ids"]].astype(np.uint32),
        "keys": keys[merged.firsts],
        "counts": np.bincount(merged.ids, shard["counts"]).astype(np.int32),
        "kinds": shard["kinds"][merged.firsts],
        "spellings": spellings,
        "spelling_sizes": sizes,
    }


class State:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest: dict[str, Any] = {}
        if (folder / MANIFEST).exists():
            with _reading(folder / MANIFEST):
                self.manifest = json.loads((folder / MANIFEST).read_bytes())
                newer = self.manifest["format_version"] > FORMAT_VERSION
            if newer:
                raise ConnoteError(f"{folder} is from a later version of connote; upgrade to use it")

    @property
    def needs_migration(self) -> bool:
        """Whether version 0.1.0 wrote it last. Only later ones record how the posts were read."""
        return "read_as" not in self.manifest

    def path(self, part: str) -> Path:
        path = self.folder / PARTS / part
        if not path.resolve().is_relative_to((self.folder / PARTS).resolve()):
            raise ConnoteError(f"{self.folder / MANIFEST} names a file outside the state: {part}")
        return path

    def keep(self, files: dict[str, bytes], name: str) -> str:
        """Store files in a folder of their own, and return the path of `name` there."""
        digest = hashlib.sha256(repr(sorted(files)).encode() + b"".join(files.values())).hexdigest()[:32]
        for file, data in files.items():
            path = self.path(f"{digest}/{file}")
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic(path) as temporary:
                temporary.write_bytes(data)
        return f"{digest}/{name}"

    def keep_table(self, table: pl.DataFrame, name: str) -> str:
        table.write_parquet(data := io.BytesIO())
        return self.keep({name: data.getvalue()}, name)

    def table(self, part: str) -> pl.DataFrame:
        with _reading(path := self.path(part)):
            return pl.read_parquet(path.read_bytes())

    def keep_file(self, path: Path) -> str:
        """Its name is kept too, since a word list's name can say what it holds."""
        inside = sorted(file for file in path.iterdir() if file.is_file()) if path.is_dir() else [path]
        return self.keep({file.relative_to(path.parent).as_posix(): file.read_bytes() for file in inside}, path.name)

    def intake(self) -> Intake:
        stored = self.manifest
        shards = []
        for digest, scale in stored["shards"]:
            file = _ShardFile(self.path(f"{digest}.npz"))
            shards.append(Stored(_migrated(file) if self.needs_migration else file, digest, scale and tuple(scale)))
        tally = Tally(stored["read"], Counter(stored["dropped"]), Counter(stored["notes"]))
        tally.read_as = stored.get("read_as", {})
        values, count = stored["ratings"]["values"], stored["ratings"]["count"]
        counts = stored["ratings"].get("counts") or [count // len(values) for _ in values]
        ratings = Scale(Counter(dict(zip(values, counts, strict=True))), count)
        return Intake(language_of(stored["language"]), shards, tally, Counter(stored["inputs"]), ratings)

    def commit(self, intake: Intake, **entries: Any) -> None:
        """Make `intake` and `entries` the state. Entries name kept files by the paths that `keep` gave."""
        (self.folder / PARTS).mkdir(exist_ok=True)
        for shard in intake.shards:
            if not isinstance(shard.arrays, _ShardFile):
                with atomic(self.path(f"{shard.digest}.npz")) as temporary, temporary.open("wb") as file:
                    np.savez(file, allow_pickle=False, **shard.arrays)
        inputs: Counter[str] = Counter()
        for name, posts in intake.inputs.items():
            inputs[Path(name).name] += posts
        manifest = {
            "format_version": FORMAT_VERSION,
            "language": intake.language.code,
            "read": intake.tally.read,
            "dropped": intake.tally.dropped,
            "notes": intake.tally.notes,
            "inputs": inputs,
            "read_as": intake.tally.read_as,
            "ratings": {
                "values": sorted(intake.ratings.values),
                "counts": [count for _, count in sorted(intake.ratings.values.items())],
                "count": intake.ratings.count,
            },
            "shards": [(shard.digest, shard.scale) for shard in intake.shards],
            **entries,
        }
        text = json.dumps(manifest, indent=1, ensure_ascii=False)
        with atomic(self.folder / MANIFEST) as temporary:
            temporary.write_text(text, encoding="utf-8")
        self.manifest = manifest
        for part in (self.folder / PARTS).iterdir():
            if part.name.removesuffix(".npz") not in text:
                shutil.rmtree(part) if part.is_dir() else part.unlink()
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
