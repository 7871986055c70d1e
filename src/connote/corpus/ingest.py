"""Read posts into shards, and settle their language and the scale of their labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.foreign import Census
from connote.corpus.shard import TEXT_ARRAYS, Shard, shard_of
from connote.corpus.spill import Storage
from connote.corpus.workers import Threads
from connote.io.columns import Request
from connote.io.mapping import map_batches
from connote.io.reader import Batch, peek, read_batches
from connote.io.scales import Scale, settle
from connote.io.sources import Source
from connote.io.tally import Tally
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.text.language import Language
from connote.text.languages import language_of, recognise

SAMPLED_FILES = 4  # to recognise the language
NOBODY = Census(0, Counter())


class ShardSize(NamedTuple):
    posts: int
    tokens: int
    words: int
    census: Census

    @classmethod
    def of(cls, shard: Shard) -> "ShardSize":
        counts = shard.arrays["counts"]
        return cls(len(shard.arrays["posts"]), int(counts.sum()), len(counts), Census.of(shard.arrays))


class _Read(NamedTuple):
    """A shard, and what the driver must know of it without fetching its arrays."""

    shard: Shard
    posts: int
    ratings: Scale


@dataclass
class RawPosts:
    """Posts as they were read, duplicates and all."""

    language: Language
    shards: list[Shard] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    inputs: Counter[str] = field(default_factory=Counter)  # posts by source
    ratings: Scale = field(default_factory=Scale)
    workers: Threads = field(default_factory=Threads)
    outside: Census = NOBODY  # of the corpus's other posts, if these are only some

    def extended(self, new: "RawPosts") -> "RawPosts":
        if not new.shards:
            return replace(self, workers=new.workers)
        tally, ratings = deepcopy(self.tally), deepcopy(self.ratings)
        tally.add(new.tally)
        ratings.add(new.ratings)
        shards, inputs = self.shards + new.shards, self.inputs + new.inputs
        return RawPosts(self.language, shards, tally, inputs, ratings, new.workers)

    @cached_property
    def reachable_shards(self) -> list[Shard]:
        """For the workers, which may not see a state's."""
        return [replace(shard, arrays=self.workers.within_reach(shard.arrays)) for shard in self.shards]

    @cached_property
    def sizes(self) -> list[ShardSize]:
        return list(self.workers.map(ShardSize.of, self.reachable_shards))

    def forget_shards(self) -> None:
        self.shards.clear()
        self.reachable_shards.clear()

    @cached_property
    def census(self) -> Census:
        return Census.total([self.outside, *(size.census for size in self.sizes)])

    def with_texts(self, texts: Mapping[str, Mapping[str, Array]]) -> "RawPosts":
        """Posts that are read again bring their texts, which a state may lack. `texts` is by digest."""
        shards = [
            replace(shard, arrays={**shard.arrays, **texts[shard.digest]})
            if shard.digest in texts and "texts" not in shard.arrays
            else shard
            for shard in self.shards
        ]
        return replace(self, shards=shards)

    def columns_of(self, posts: Array) -> pl.DataFrame:
        """A row for each of a block's `posts`: its `time`, and any `id` and kept columns, as the reader names them."""
        return self._gathered(posts, Shard.columns)

    @property
    def shards_with_texts(self) -> Array:
        """A mask. A state keeps the texts only of runs that needed them."""
        return np.array(["texts" in shard.arrays for shard in self.shards])

    def has_texts(self, posts: Array) -> Array:
        """For each of a block's `posts`, whether its text was kept."""
        return self.shards_with_texts[posts["shard"]]

    def texts_of(self, posts: Array) -> pl.Series:
        return self._gathered(posts, lambda shard, rows: shard.texts(rows).to_frame("text"))["text"]

    def _gathered(self, posts: Array, of_shard: Callable[[Shard, Array], pl.DataFrame]) -> pl.DataFrame:
        order = np.argsort(posts["shard"], kind="stable")
        numbers, starts = np.unique(posts["shard"][order], return_index=True)
        rows = np.split(posts["row"][order], starts[1:])
        tables = [of_shard(self.shards[number], rows[k]) for k, number in enumerate(numbers)]
        return pl.concat(tables, how="diagonal_relaxed")[np.argsort(order)] if tables else pl.DataFrame()


def language_for(
    sources: list[Source], code: str | None, request: Request, tally: Tally
) -> tuple[Language, list[Source]]:
    """The language with this code, or else the posts' own, and the sources with nothing taken from them."""
    if code:
        return language_of(code), sources
    batches = peek(sources, replace(request, labels=False, times=False, keep=()), SAMPLED_FILES)
    if not batches:
        begun = read_batches(sources[:1], request, tally)
        batches = list(islice(begun, 1))
        sources = [replace(sources[0], frames=None, batches=chain(batches, begun)), *sources[1:]]
    return recognise(pl.concat([pl.Series([""]), *(batch.posts["text"] for batch in batches)])), sources


def _read(make_shard: Callable[[Batch], Shard], storage: Storage | None, batch: Batch) -> _Read:
    shard, ratings = make_shard(batch), Scale()
    ratings.see(shard.arrays["posts"]["rating"])
    return _Read(replace(shard, arrays=storage.put(**shard.arrays)) if storage else shard, len(batch.posts), ratings)


def ingest(
    sources: list[Source],
    request: Request,
    language_code: str | None,
    *,
    earlier: RawPosts | None = None,
    with_tags: bool = True,
    with_text: bool = False,
    workers: Threads | None = None,
) -> RawPosts:
    """With `earlier`, the result holds its posts, and the batches that it lacks."""
    tally = Tally()
    language, sources = language_for(sources, language_code, request, tally)
    workers = workers or Threads()
    raw, storage = RawPosts(language, tally=tally, workers=workers), workers.storage()
    known = {shard.digest for shard in earlier.shards} if earlier else set()
    texts_again: dict[str, Mapping[str, Array]] = {}
    scales: dict[str, Scale] = defaultdict(Scale)
    label_values = {source.name: source.label_values(request.reading, request.classes) for source in sources}

    make_shard = partial(shard_of, language.code, with_tags=with_tags, with_text=with_text)
    read = partial(_read, make_shard, storage if workers.readers_can_store else None)
    for shard, posts, ratings in map_batches(read, sources, request, tally, workers.scheduler):
        arrays = shard.arrays if workers.readers_can_store else storage.put(**shard.arrays)
        if shard.digest in known:
            tally.read -= posts
            if with_text:
                texts_again[shard.digest] = storage.put(**{name: arrays[name] for name in TEXT_ARRAYS})
            continue
        raw.inputs[shard.source] += posts
        progress.step(f"reading: {raw.inputs.total():,} posts")
        scales[shard.source].add(ratings)
        raw.shards.append(replace(shard, arrays=arrays, label_values=label_values[shard.source]))

    ends = settle(scales, tally, request.classes, earlier.ratings if earlier else None)
    raw.shards = [replace(shard, scale=ends.get(shard.source)) for shard in raw.shards]
    for scale in scales.values():
        raw.ratings.add(scale)
    tally.warn_of_damage()
    return earlier.with_texts(texts_again).extended(raw) if earlier else raw
