"""Running sums for each group and cluster, in bounded memory.

A cell has its keys, its `cluster`, its `posts`, the sum of each quantity, and the sum of each product of two. The posts
that have no cluster share a cell, and its products give their spread. Quantities are whole numbers, so that their sums
are exact in any order.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement

import polars as pl

from connote.runtime.kernels import Array

MOST_CELLS = 1_000_000
ALL_BITS, FEWEST_BITS, NO_BITS = 64, 7, 0  # of the hash that a cluster is known by
CLUSTER = pl.col("cluster")


def product_of(first: str, second: str) -> str:
    return "*".join(sorted((first, second)))


def moments(*quantities: str) -> list[pl.Expr]:
    """What to aggregate for quantities that will be combined."""
    pairs = combinations_with_replacement(quantities, 2)
    return [pl.col(quantities).sum(), *((pl.col(a) * pl.col(b)).sum().alias(product_of(a, b)) for a, b in pairs)]


def cells_of(posts: pl.DataFrame, keys: Sequence[str], *sums: pl.Expr) -> pl.DataFrame:
    return posts.group_by(*keys, "cluster").agg(pl.len().cast(pl.Float64).alias("posts"), *sums)


def combined(cells: pl.DataFrame, weights: Mapping[str, float | Array]) -> tuple[Array, Array]:
    """Each cell's sum of a weighted sum of quantities, and its sum of the squares of that."""
    sums = sum(weight * cells[name].to_numpy() for name, weight in weights.items())
    squares = sum(weights[a] * weights[b] * cells[product_of(a, b)].to_numpy() for a in weights for b in weights)
    return sums, squares  # type: ignore[return-value]


def _folded(bits: int) -> pl.Expr:
    """The cluster's hash with so many bits; with none, no post has a cluster."""
    if bits == NO_BITS:
        return pl.lit(None, pl.UInt64)
    return CLUSTER if bits == ALL_BITS else CLUSTER % (1 << bits)


class Sums:
    """Past MOST_CELLS, clusters are merged at random, by dropping bits of their hashes.

    Posts of different clusters then count as if they might be alike, so an interval still holds.
    """

    def __init__(self, keys: Sequence[str]) -> None:
        self.keys, self.bits = list(keys), ALL_BITS
        self._parts: list[pl.DataFrame] = []
        self._room = MOST_CELLS  # until the next merge

    def add(self, cells: pl.DataFrame) -> None:
        self._parts.append(cells)
        self._room -= len(cells)
        if self._room < 0:
            self._room = max(MOST_CELLS, len(self.cells()))

    @property
    def is_empty(self) -> bool:
        return not any(map(len, self._parts))

    @property
    def clusters(self) -> pl.Expr:
        """What becomes of a `cluster` in these sums."""
        return _folded(self.bits)

    def _most_bits_that_fit(self, cells: pl.DataFrame) -> int:
        keys = cells.select(*self.keys, CLUSTER.is_null()).hash_rows().to_frame("keys").with_columns(cells["cluster"])

        def are_too_many(bits: int) -> bool:
            return keys.select((pl.col("keys") + _folded(bits).fill_null(0)).n_unique()).item() > MOST_CELLS

        # More bits than it takes to number the cells would merge next to none.
        choices = range(FEWEST_BITS + 1, min(self.bits, MOST_CELLS.bit_length()))
        return FEWEST_BITS + bisect_left(choices, True, key=are_too_many)

    def _merged(self, cells: pl.DataFrame) -> pl.DataFrame:
        return cells.with_columns(cluster=self.clusters).group_by(*self.keys, "cluster").sum()

    def cells(self, bits: int = ALL_BITS) -> pl.DataFrame:
        """From now on with no more than these bits."""
        self.bits = min(bits, self.bits)
        cells = self._merged(pl.concat(self._parts))
        if len(cells) > MOST_CELLS and self.bits > FEWEST_BITS and cells["cluster"].n_unique() > 1 << FEWEST_BITS:
            self.bits = self._most_bits_that_fit(cells)
            cells = self._merged(cells)
        self._parts = [cells]
        return cells
