"""A first pass over the posts, which draws a sample of them and lets them all be read again."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from connote.corpus.spill import SpillFile
from connote.io.columns import Request
from connote.io.reader import Batch, read_batches
from connote.io.sources import Source
from connote.io.tally import MB, Tally
from connote.runtime import progress
from connote.runtime.kernels import Array

SAMPLE_BYTES = 4 * MB
SAMPLE_LETTERS = 3000  # of one post


class _Sample:
    """The distinct texts with the smallest hashes, so that their order and their files don't matter."""

    def __init__(self) -> None:
        self._rows, self._limit = pl.DataFrame(schema={"text": pl.String, "hash": pl.UInt64}), 2**64 - 1

    def add(self, texts: pl.Series) -> None:
        rows = texts.drop_nulls().to_frame("text").with_columns(hash=pl.col("text").hash())
        rows = rows.filter(pl.col("hash") < self._limit).with_columns(pl.col("text").str.head(SAMPLE_LETTERS))
        # A copy, since a few texts would keep all of their batch in memory.
        self._rows = pl.concat([self._rows, rows.with_columns(pl.col("text") + "")], rechunk=False)
        if self._rows["text"].str.len_bytes().sum() > 2 * SAMPLE_BYTES:
            self.texts()

    def texts(self) -> pl.Series:
        rows = self._rows.unique("hash").sort("hash")
        fitting = int((rows["text"].str.len_bytes().cum_sum() <= SAMPLE_BYTES).sum())
        self._rows, self._limit = rows.head(fitting), rows["hash"][fitting] if fitting < len(rows) else self._limit
        return self._rows["text"]


def _stored(batch: Batch, spill: SpillFile) -> tuple[Batch, Mapping[str, Array]]:
    batch.posts.drop("id", strict=False).write_ipc(file := io.BytesIO())
    return replace(batch, posts=pl.DataFrame()), spill.put(posts=np.frombuffer(file.getvalue(), np.uint8))


def _restored(stored: list[tuple[Batch, Mapping[str, Array]]]) -> Iterator[Batch]:
    return (replace(batch, posts=pl.read_ipc(arrays["posts"].tobytes())) for batch, arrays in stored)


def sampled(sources: list[Source], request: Request, tally: Tally) -> tuple[pl.Series, list[Source]]:
    """Some texts, and the sources for a second pass. `tally` counts those that can be read only once."""
    sample, spill, again, read = _Sample(), SpillFile(), [], 0
    for source in sources:
        stored = []
        for batch in read_batches([source], request, Tally() if source.can_be_reread else tally):
            sample.add(batch.posts["text"])
            stored += [] if source.can_be_reread else [_stored(batch, spill)]
            progress.step(f"reading: {(read := read + len(batch.posts)):,} posts")
        again.append(source if source.can_be_reread else replace(source, frames=None, batches=_restored(stored)))
    return sample.texts(), again
