"""Example posts for a page: drawn at random, cut around what they show, and masked."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.corpus.corpus import SAMPLING
from connote.corpus.ingest import RawPosts
from connote.learn.labels.origins import TEACHING, Origin
from connote.learn.labels.post_labels import LabelledBlock
from connote.report.masking import masked_excerpts
from connote.runtime.kernels import Array
from connote.runtime.threads import parallel
from connote.schema import classes_of
from connote.text.markup import clean

LETTERS_IN_ALL, MOST_LETTERS = 6_000_000, 120  # of a page's excerpts, which keeps it under 10 MB; on one side of each
FEWEST_LETTERS = 25
MARGIN = 150  # letters more are masked than are shown, so that no link or number that was cut is shown
POSTS_AT_ONCE = 10_000
GOLDEN = 0.6180339887  # its multiples spread evenly, so that the words of one post don't all draw it


class Places(NamedTuple):
    """Where in a block some items stand, once for each post that holds one."""

    items: Array
    posts: Array
    starts: Array  # among the block's tokens
    lengths: Array

    def take(self, rows: Array) -> "Places":
        return Places(*(column[rows] for column in self))


class Draw:
    """Keeps a few places of each item, whatever the order of the blocks. Posts with given labels come first."""

    def __init__(self, raw: RawPosts, items: int, each: int) -> None:
        self.raw, self.each = raw, each
        self._worst = np.full(items, np.inf)  # the priority that an item's next place must beat
        self.table = pl.DataFrame()

    def add(self, part: LabelledBlock, places: Places) -> None:
        posts = part.block.posts
        chances = SAMPLING.fractions(part.block.words_hashes)[places.posts] + GOLDEN * places.items
        priorities = chances - np.floor(chances) + ~np.isin(part.origins, TEACHING)[places.posts]
        rows = np.flatnonzero((priorities < self._worst[places.items]) & self.raw.has_texts(posts)[places.posts])
        places, priorities = places.take(rows), priorities[rows]
        found = {
            "item": places.items.astype(np.int64),
            "priority": priorities,
            "start": places.starts - part.block.offsets[places.posts],
            "length": places.lengths.astype(np.int64),
            "label": part.labels[places.posts],
            "origin": part.origins[places.posts],
            **{name: posts[name][places.posts] for name in ("shard", "row", "time")},
        }
        table = pl.concat([self.table, pl.DataFrame(found)], how="diagonal").sort("item", "priority", "shard", "row")
        turn = pl.int_range(pl.len()) - pl.col("item").search_sorted(pl.col("item"))
        self.table = table.with_columns(turn=turn).filter(pl.col("turn") < self.each)
        full = self.table.filter(turn=self.each - 1)
        self._worst[full["item"].to_numpy()] = full["priority"].to_numpy()


def _excerpts(raw: RawPosts, drawn: pl.DataFrame, letters: int) -> pl.DataFrame:
    """`drawn` are of one shard."""
    rows, posts = np.unique(drawn["row"], return_inverse=True)
    texts = raw.shards[drawn["shard"][0]].texts(rows)
    words = raw.language.words_in(texts)
    # A state's older posts may have been cut into other words.
    first = np.minimum(words.offsets[posts] + drawn["start"].to_numpy(), words.offsets[posts + 1] - 1)
    last = np.minimum(first + drawn["length"].to_numpy(), words.offsets[posts + 1]) - 1
    cuts = pl.DataFrame(
        {"text": clean(texts).gather(posts), "start": words.spans[first, 0], "end": words.spans[last, 1]}
    )

    text, start, end, reach = pl.col("text"), pl.col("start"), pl.col("end"), letters + MARGIN
    parts = cuts.select(
        before=text.str.slice((start - reach).clip(0), start.clip(0, reach)),
        marked=text.str.slice(start, (end - start).clip(0, reach)),
        after=text.str.slice(end, reach),
    )
    return drawn.hstack(masked_excerpts(parts, letters, letters))


def quoted(raw: RawPosts, drawn: pl.DataFrame, *more: str) -> dict[str, Any]:
    """Rows of a `Draw`'s table for a page, with `more` of its columns. The more excerpts, the shorter is each."""
    letters = int(np.clip(LETTERS_IN_ALL // (2 * len(drawn)), FEWEST_LETTERS, MOST_LETTERS))
    pieces = (piece for shard in drawn.partition_by("shard") for piece in shard.iter_slices(POSTS_AT_ONCE))
    table = pl.concat(parallel(lambda piece: _excerpts(raw, piece, letters), pieces)).sort("item", "priority")
    table = table.with_columns(label=classes_of(table["label"].to_numpy()))
    columns = table.select("item", "before", "marked", "after", "label", "origin", *more)
    return {"columns": columns, "origins": [origin.title for origin in Origin]}
