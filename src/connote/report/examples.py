"""Example posts for a page: drawn at random, cut around what they show, and masked."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.corpus.corpus import SAMPLING
from connote.corpus.ingest import RawPosts
from connote.learn.labels.origins import TEACHING, Origin
from connote.learn.labels.post_labels import LabelledBlock
from connote.report.masking import masked_excerpts, with_marks
from connote.runtime.kernels import Array, kernel
from connote.runtime.threads import parallel
from connote.schema import classes_of

LETTERS_IN_ALL, MOST_LETTERS = 6_000_000, 120  # of a page's excerpts, which keeps it under 10 MB; on one side of each
FEWEST_LETTERS = 25
MARGIN = 150  # letters more are masked than are shown, so that no link or number that was cut is shown
POSTS_AT_ONCE = 10_000
GOLDEN = 0.6180339887  # its multiples spread evenly, so that the words of one post don't all draw it
DRAWN = np.dtype(
    [
        ("priority", np.float64),  # the lowest are kept
        ("start", np.int64),  # among the post's tokens
        ("length", np.int64),
        ("time", np.int64),
        ("shard", np.int32),
        ("row", np.int32),
        ("label", np.float32),
        ("origin", np.int32),
    ]
)


class Places(NamedTuple):
    """Where in a block some items stand, once for each post that holds one."""

    items: Array
    posts: Array
    starts: Array  # among the block's tokens
    lengths: Array


@kernel
def _keep_best(places: Places, posts: Array, offsets: Array, worst: Array, kept: Array) -> None:
    """`posts` are of DRAWN, with each one's chance and tier as its priority. `kept` has each item's, best first."""
    for at in range(len(places.items)):
        item, post = places.items[at], places.posts[at]
        tier, chance = np.floor(posts[post]["priority"]), posts[post]["priority"] + GOLDEN * item
        priority = tier + chance - np.floor(chance)
        if priority < worst[item]:
            turn = kept.shape[1] - 1
            while turn and priority < kept[item, turn - 1]["priority"]:
                kept[item, turn] = kept[item, turn - 1]
                turn -= 1
            kept[item, turn] = posts[post]
            drawn = kept[item, turn]
            drawn["priority"], drawn["length"] = priority, places.lengths[at]
            drawn["start"] = places.starts[at] - offsets[post]
            worst[item] = kept[item, -1]["priority"]


class Draw:
    """Keeps a few places of each item, at random. Posts with given labels come before the others."""

    GIVEN, GUESSED, WITHOUT_TEXT = range(3)  # the tiers of posts, of which the last is never drawn

    def __init__(self, raw: RawPosts, items: int, each: int) -> None:
        self._has_texts, self._kept = raw.shards_with_texts, np.zeros((items, each), DRAWN)
        self._kept["priority"] = self.WITHOUT_TEXT
        self._worst = self._kept["priority"][:, -1].copy()  # apart, so that it stays in the processor's cache

    def add(self, part: LabelledBlock, places: Places) -> None:
        block, posts = part.block, np.empty(len(part.block), DRAWN)
        tiers = np.where(np.isin(part.origins, TEACHING), self.GIVEN, self.GUESSED)
        tiers[~self._has_texts[block.posts["shard"]]] = self.WITHOUT_TEXT
        posts["priority"] = tiers + SAMPLING.fractions(block.words_hashes)
        posts["label"], posts["origin"] = part.labels, part.origins
        for name in ("time", "shard", "row"):
            posts[name] = block.posts[name]
        places = Places(*(np.ascontiguousarray(column, np.int32) for column in places))
        _keep_best(places, posts, block.offsets, self._worst, self._kept)

    @property
    def has_any(self) -> Array:
        """By item."""
        return self._kept["priority"][:, 0] < self.WITHOUT_TEXT

    def table(self) -> pl.DataFrame:
        """The fields of DRAWN, with each place's `item` and its `turn` among that one's."""
        items, turns = np.nonzero(self._kept["priority"] < self.WITHOUT_TEXT)
        return pl.DataFrame(self._kept[items, turns]).with_columns(item=items, turn=turns)


def _excerpts(raw: RawPosts, drawn: pl.DataFrame, letters: int) -> pl.DataFrame:
    posts = drawn.select("shard", "row").to_numpy(structured=True)
    texts = raw.texts_of(posts)
    text = raw.language.analyse(raw.language.tokenize(texts), spells_all=False)
    offsets, spans = text.words.offsets, text.words.spans
    # A state's older posts may have been cut into other words.
    first = np.minimum(offsets[:-1] + drawn["start"].to_numpy(), offsets[1:] - 1)
    last = np.minimum(first + drawn["length"].to_numpy(), offsets[1:]) - 1
    cuts = pl.DataFrame({"text": with_marks(texts, text.written), "start": spans[first, 0], "end": spans[last, 1]})

    marked, start, end, reach = pl.col("text"), pl.col("start"), pl.col("end"), letters + MARGIN
    parts = cuts.select(
        before=marked.str.slice((start - reach).clip(0), start.clip(0, reach)),
        marked=marked.str.slice(start, (end - start).clip(0, reach)),
        after=marked.str.slice(end, reach),
    )
    return drawn.hstack(masked_excerpts(parts, letters, letters))


def quoted(raw: RawPosts, drawn: pl.DataFrame, *more: str) -> dict[str, Any]:
    """Rows of a `Draw`'s table for a page, with `more` of its columns. The more excerpts, the shorter is each."""
    letters = int(np.clip(LETTERS_IN_ALL // (2 * len(drawn)), FEWEST_LETTERS, MOST_LETTERS))
    pieces = drawn.sort("shard", "row").iter_slices(POSTS_AT_ONCE)
    table = pl.concat(parallel(lambda piece: _excerpts(raw, piece, letters), pieces)).sort("item", "priority")
    table = table.with_columns(label=classes_of(table["label"].to_numpy()))
    columns = table.select("item", "before", "marked", "after", "label", "origin", *more)
    return {"columns": columns, "origins": [origin.title for origin in Origin]}
