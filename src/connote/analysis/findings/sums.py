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
ALL_BITS, FEWEST_BITS = 64, 7  # of the hash that a cluster is known by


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


def folded(clusters: pl.Expr, bits: int) -> pl.Expr:
    return clusters if bits == ALL_BITS else clusters % (1 << bits)


def merged(cells: pl.DataFrame, keys: Sequence[str], clusters: pl.Expr) -> pl.DataFrame:
    """With these clusters in place of their own."""
    return cells.with_columns(cluster=clusters).group_by(*keys, "cluster").sum()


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

    def _fitting_bits(self, cells: pl.DataFrame) -> int:
        """The most. More than it takes to number the cells would merge next to none."""
        keys = (
            cells.select(*self.keys, pl.col("cluster").is_null())
            .hash_rows()
            .to_frame("keys")
            .with_columns(cells["cluster"])
        )

        def are_too_many(bits: int) -> bool:
            cell = pl.col("keys") + folded(pl.col("cluster").fill_null(0), bits)
            return keys.select(cell.n_unique()).item() > MOST_CELLS

        choices = range(FEWEST_BITS + 1, min(self.bits, MOST_CELLS.bit_length()))
        return FEWEST_BITS + bisect_left(choices, True, key=are_too_many)

    def cells(self, bits: int = ALL_BITS) -> pl.DataFrame:
        """With no more than these bits."""
        self.bits = min(bits, self.bits)
        cells = merged(pl.concat(self._parts), self.keys, folded(pl.col("cluster"), self.bits))
        if len(cells) > MOST_CELLS and self.bits > FEWEST_BITS and cells["cluster"].n_unique() > 1 << FEWEST_BITS:
            self.bits = self._fitting_bits(cells)
            cells = merged(cells, self.keys, folded(pl.col("cluster"), self.bits))
        self._parts = [cells]
        return cells
