"""The columns that `measure` and `targets` share: each group's mean valence and shares, with their intervals."""

from typing import NamedTuple

import numpy as np
import polars as pl

from connote.analysis.findings.jackknife import Jackknife, Means, cluster_numbers
from connote.analysis.findings.plan import sorted_groups
from connote.analysis.findings.sums import ALL_BITS, combined, moments
from connote.lexicon.scorer import UNITS_PER_POINT
from connote.poles import Classes
from connote.runtime.kernels import Array
from connote.schema import CLASSES

# A smaller group's intervals say little. The benchmarks check them down to this many clusters.
FEWEST_POSTS, FEWEST_CLUSTERS = 30, 12
CHANCES = ("p_negative", "p_positive")
POST_SUMS = [
    *moments(*CHANCES),
    *((pl.col("class") == k).sum().cast(pl.Float64).alias(c) for k, c in enumerate(CLASSES)),
]


def in_units(values: Array) -> Array:
    return np.rint(values * UNITS_PER_POINT)


def post_columns(totals: Array) -> dict[str, Array]:
    """What POST_SUMS adds up."""
    return {"class": totals["label"].astype(np.int8), **{name: in_units(totals[name]) for name in CHANCES}}


class Grouped(NamedTuple):
    groups: pl.DataFrame  # their keys, and their number in `group`
    cells: pl.DataFrame  # with that number


def grouped(cells: pl.DataFrame, keys: list[str]) -> Grouped:
    """In a fixed order, so that the results' last digits are too."""
    if not keys:
        return Grouped(pl.DataFrame({"group": [0]}), cells.sort("cluster").with_columns(group=0))
    groups = sorted_groups(cells.select(keys).unique(), keys).with_row_index("group")
    return Grouped(groups, in_groups(cells, groups).sort("group", "cluster"))


def in_groups(table: pl.DataFrame, groups: pl.DataFrame) -> pl.DataFrame:
    """With each row's `group`."""
    keys = [name for name in groups.columns if name != "group"]
    return table.join(groups, on=keys, nulls_equal=True, maintain_order="left") if keys else table.with_columns(group=0)


def jackknife_of(cells: pl.DataFrame, groups: int, more_clusters: pl.Series | None = None) -> tuple[Jackknife, Array]:
    """And the numbers of some more clusters, which it then has columns for."""
    more = cells["cluster"].clear() if more_clusters is None else more_clusters
    (clusters, others), count = cluster_numbers(cells["cluster"], more)
    return Jackknife(cells["group"].to_numpy(), clusters, cells["posts"].to_numpy(), (groups, count)), others


def valence_of(cells: pl.DataFrame, jackknife: Jackknife, classes: Classes) -> Means:
    low = 0 if classes.is_one_sided else -1
    return jackknife.means(*combined(cells, {"p_positive": 1 / UNITS_PER_POINT, "p_negative": low / UNITS_PER_POINT}))


def shares_of(cells: pl.DataFrame, jackknife: Jackknife) -> list[Means]:
    return [jackknife.means(cells[name].to_numpy(), cells[name].to_numpy()) for name in CLASSES]


def with_interval(name: str, values: Array, interval: tuple[Array, Array], prefix: str = "") -> dict[str, Array]:
    return {name: values, f"{prefix}low": interval[0], f"{prefix}high": interval[1]}


def valence_columns(valence: Means, ends: tuple[float, float]) -> dict[str, Array]:
    low, high = np.clip(valence.interval(), *ends)
    return with_interval("valence", valence.values, (low, high))


def size_columns(jackknife: Jackknife, *, is_clustered: bool, bits: int) -> dict[str, pl.Series]:
    """Once clusters have been merged, their number is unknown."""
    posts, authors = (pl.Series(counts).cast(pl.Int64) for counts in (jackknife.totals, jackknife.units))
    known = authors if bits == ALL_BITS else authors.clear(len(authors))
    return {"posts": posts, "authors": known} if is_clustered else {"posts": posts}


def are_too_small(jackknife: Jackknife) -> Array:
    return (jackknife.totals < FEWEST_POSTS) | (jackknife.units < FEWEST_CLUSTERS)
