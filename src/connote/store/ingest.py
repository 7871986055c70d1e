"""Read posts into shards, and settle their language and the scale of their labels."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from connote.corpus.columns import Request
from connote.corpus.labels import Ends, LabelValues
from connote.corpus.mapping import map_batches
from connote.corpus.reader import peek, read_batches
from connote.corpus.scales import Scale, settle
from connote.corpus.sources import Source
from connote.corpus.tally import Tally
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.store.shard import shard_of
from connote.store.shelf import Shelf
from connote.text.language import Language
from connote.text.languages import language_of, recognise

SAMPLED_FILES = 4


@dataclass(frozen=True)
class Stored:
    arrays: Mapping[str, Array]
    digest: str
    scale: Ends | None = None
    source: str = ""  # unless it comes from a state
    label_values: LabelValues | None = None  # likewise

    @property
    def has_unconfirmed_labels(self) -> bool:
        if self.label_values is None or self.label_values.is_confirmed:
            return False
        posts = self.arrays["posts"]
        return not (np.isnan(posts["label"]) & np.isnan(posts["rating"])).all()


@dataclass
class Intake:
    """Posts as they were read, duplicates and all."""

    language: Language
    shards: list[Stored] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    inputs: Counter[str] = field(default_factory=Counter)  # posts by source
    ratings: Scale = field(default_factory=Scale)


def recognised(sources: list[Source], request: Request, tally: Tally) -> tuple[Language, list[Source]]:
    """The posts' language, and the sources with nothing taken from them."""
    batches = peek(sources, Request(request.reading), SAMPLED_FILES)
    if not batches:
        begun = read_batches(sources[:1], request, tally)
        batches = list(islice(begun, 1))
        sources = [replace(sources[0], frames=None, batches=chain(batches, begun)), *sources[1:]]
    return recognise(pl.concat([pl.Series([""]), *(batch.posts["text"] for batch in batches)])), sources


def ingest(
    sources: list[Source],
    request: Request,
    language: str | None,
    *,
    earlier: Intake | None = None,
    with_tags: bool = True,
    with_text: bool = False,
    scheduler: Any = None,
) -> Intake:
    """With `earlier`, the result holds only the batches that it lacks."""
    tally = Tally()
    spoken, sources = (language_of(language), sources) if language else recognised(sources, request, tally)
    intake, shelf = Intake(spoken, tally=tally), Shelf()
    known = {shard.digest for shard in earlier.shards} if earlier else set()
    scales: dict[str, Scale] = defaultdict(Scale)
    stated = {source.name: source.label_values(request.reading) for source in sources}
    prepare = partial(shard_of, spoken.code, with_tags, with_text)
    for shard in map_batches(prepare, sources, request, tally, scheduler):
        posts = shard.arrays["posts"]
        if shard.digest in known:
            tally.read -= len(posts)
            continue
        intake.inputs[shard.source] += len(posts)
        progress.step(f"reading: {intake.inputs.total():,} posts")
        scales[shard.source].see(posts["rating"])
        intake.shards.append(
            Stored(
                shelf.put(**shard.arrays),
                shard.digest,
                source=shard.source,
                label_values=stated[shard.source],
            )
        )
    ends = settle(scales, tally, earlier.ratings if earlier else None)
    intake.shards = [replace(shard, scale=ends.get(shard.source)) for shard in intake.shards]
    for scale in scales.values():
        intake.ratings.add(scale)
    return intake
