"""A few posts for each point of a chart. They are chosen by their hashes, so they are typical and not the strongest."""

from collections.abc import Sequence

import polars as pl

from connote.text.markup import clean

PER_KEY = 3
MARGIN = 600  # letters on each side; a page shows fewer, so it shows no name or link that was cut here
LATEST_START = 50_000  # letters; finding a place in a text takes as long as reading up to it
MOST_KEPT = 100_000


def _first(examples: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    distinct = examples.sort("order", maintain_order=True).unique([*keys, "order"], keep="first", maintain_order=True)
    return distinct.filter(pl.int_range(pl.len()).over(keys) < PER_KEY)


def examples_among(rows: pl.DataFrame, keys: Sequence[str], texts: pl.Series) -> pl.DataFrame:
    """`rows` have their `post`, and the `start` and `end` of what is to be marked in its cleaned text."""
    rows = rows.select(*keys, "post", "start", "end").filter(pl.col("start") < LATEST_START)
    chosen = _first(rows.with_columns(order=texts.hash().gather(rows["post"])), keys)
    text, start, end = pl.lit(clean(texts).gather(chosen["post"])), pl.col("start"), pl.col("end")
    first = (start - MARGIN).clip(0)
    return chosen.select(
        *keys,
        "order",
        before=text.str.slice(first, start - first),
        marked=text.str.slice(start, (end - start).clip(0, MARGIN)),
        after=text.str.slice(end, MARGIN),
    )


class Examples:
    def __init__(self, keys: Sequence[str]) -> None:
        self.keys = keys
        self._parts: list[pl.DataFrame] = []

    def add(self, examples: pl.DataFrame | None) -> None:
        self._parts += [] if examples is None else [examples]
        if sum(map(len, self._parts)) > 2 * MOST_KEPT:
            self.table()

    def table(self) -> pl.DataFrame | None:
        if self._parts:
            self._parts = [_first(pl.concat(self._parts), self.keys).head(MOST_KEPT)]
        return next(iter(self._parts), None)
