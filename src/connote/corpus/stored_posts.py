"""The posts in a state folder: a file for each shard, and their counts in the manifest."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from connote.corpus.ingest import RawPosts
from connote.corpus.migration import migrated
from connote.corpus.shard import SHARD_POST, TEXT_ARRAYS, Shard, posts_digest
from connote.corpus.spill import SpillFile
from connote.corpus.state import MANIFEST, State, npz_bytes, reading_state
from connote.errors import ConnoteError
from connote.io.scales import Scale
from connote.io.tally import Tally
from connote.runtime.kernels import Array
from connote.text.languages import language_of

FIRST_WITH_LEMMAS = 3  # the format; older shards are migrated


class _ShardFile(Mapping[str, Array]):
    """Opened for each read, since a state can have more shards than a process can have open files."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __getitem__(self, name: str) -> Array:
        with reading_state(self.path), np.load(self.path, allow_pickle=False) as arrays:
            return arrays[name].view(SHARD_POST) if name == "posts" else arrays[name]  # the layout counts, not names

    def __iter__(self) -> Iterator[str]:
        with reading_state(self.path), np.load(self.path, allow_pickle=False) as arrays:
            return iter(arrays.files)

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _ratings(stored: dict[str, Any]) -> Scale:
    values, count = stored["values"], stored["count"]
    counts = stored.get("counts") or [count // len(values) for _ in values]  # format 1 has only their sum
    return Scale(Counter(dict(zip(values, counts, strict=True))), count)


def load_posts(state: State) -> RawPosts:
    manifest = state.manifest
    with reading_state(state.folder / MANIFEST):
        listed = [(name, scale and tuple(scale)) for name, scale in manifest["shards"]]
        tally = Tally(manifest["read"], Counter(manifest["dropped"]), Counter(manifest["notes"]))
        tally.read_as = manifest.get("read_as", {})
        code, inputs, ratings = manifest["language"], Counter(manifest["inputs"]), _ratings(manifest["ratings"])
    shards = [Shard(_ShardFile(state.path(f"{name}.npz")), name, scale) for name, scale in listed]
    language = language_of(code)
    if state.format_version < FIRST_WITH_LEMMAS:
        storage = SpillFile()
        shards = [migrated(shard, language, storage) for shard in shards]
    return RawPosts(language, shards, tally, inputs, ratings)


def keep_posts(state: State, raw: RawPosts, *, with_texts: bool) -> dict[str, Any]:
    """Write the shards that the state lacks. Returns the manifest's entries for them."""
    stored = {name for name, _ in state.manifest.get("shards", []) if state.format_version < FIRST_WITH_LEMMAS}
    for shard in raw.shards:
        if not isinstance(shard.arrays, _ShardFile):
            was_stored = shard.name in stored  # and has been migrated
            names = [name for name in shard.arrays if with_texts or was_stored or name not in TEXT_ARRAYS]
            state.write(f"{shard.name}.npz", npz_bytes({name: shard.arrays[name] for name in names}))
    inputs: Counter[str] = Counter()
    for name, posts in raw.inputs.items():
        inputs[Path(name).name] += posts
    ratings = dict(sorted(raw.ratings.values.items()))
    return {
        "language": raw.language.code,
        "read": raw.tally.read,
        "dropped": raw.tally.dropped,
        "notes": raw.tally.notes,
        "inputs": inputs,
        "read_as": raw.tally.read_as,
        "ratings": {"values": list(ratings), "counts": list(ratings.values()), "count": raw.ratings.count},
        "shards": [(shard.name, shard.scale) for shard in raw.shards],
    }


def refuse_to_forget(state: State, raw: RawPosts) -> None:
    """A new build may replace a state only if it has all the state's posts: their files may be long gone."""
    held = {posts_digest(name) for name, _ in state.manifest.get("shards", [])}
    if held - {shard.digest for shard in raw.shards}:
        raise ConnoteError(
            f"{state.folder} holds other posts than these; add to it with `connote update`, or delete it to start anew"
        )
