"""Means with 95% intervals that hold when a few clusters, such as authors, have most of the posts.

The variance is that of the jackknife which leaves out one cluster at a time, scaled to be unbiased for independent
posts. The degrees of freedom are Satterthwaite's, as in Bell and McCaffrey 2002. Without clusters, this is Student's
interval.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import stdtrit

from connote.runtime.kernels import Array

UPPER = 0.975
ALONE = -1  # in place of a cluster


def quotient(top: Array | float, bottom: Array) -> Array:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


def least_variance(size: Array) -> Array:
    """A share of 0 or 1 is not certain. This is about its variance if one more outcome went the other way."""
    return 1 / (size + 2) ** 2


def row_sums(matrix: csr_array) -> Array:
    return np.asarray(matrix.sum(axis=1)).ravel()


class Means(NamedTuple):
    """One for each group. With a single cluster or post, the degrees of freedom and so the interval are NaN."""

    values: Array
    influence: csr_array  # by group and cluster: how far the cluster moves the mean
    lone_variance: Array  # what the posts without a cluster add
    degrees: Array

    @property
    def variance(self) -> Array:
        return row_sums(self.influence * self.influence) + self.lone_variance

    def take(self, rows: Array) -> "Means":
        return Means(self.values[rows], self.influence[rows], self.lone_variance[rows], self.degrees[rows])

    def plus(self, other: "Means", sign: int = 1) -> "Means":
        """The two may share clusters. As far as they do, their degrees of freedom don't add up."""
        first, second = self.variance, other.variance
        shared = row_sums(abs(self.influence * other.influence)) * np.sqrt(
            first * second / (self.degrees * other.degrees)
        )
        variance_of_variance = first**2 / self.degrees + second**2 / other.degrees + 2 * shared
        degrees = quotient((first + second) ** 2, variance_of_variance)
        return Means(
            values=self.values + sign * other.values,
            influence=self.influence + sign * other.influence,
            lone_variance=self.lone_variance + other.lone_variance,
            degrees=np.where(np.isnan(degrees), np.minimum(self.degrees, other.degrees), degrees),
        )

    def interval(self) -> tuple[Array, Array]:
        reach = stdtrit(self.degrees, UPPER) * np.sqrt(self.variance)
        return self.values - reach, self.values + reach

    def share_interval(self, posts: Array) -> tuple[Array, Array]:
        """Wilson's, for as many independent posts as would be as precise. `posts` serves for a share of 0 or 1."""
        share, t = self.values.clip(0, 1), stdtrit(self.degrees, UPPER)
        is_inside = (share > 0) & (share < 1) & (self.variance > 0)
        size = np.where(is_inside, quotient(share * (1 - share), self.variance), posts)
        padding = quotient(t**2, size)
        centre = (share + padding / 2) / (1 + padding)
        reach = np.sqrt(padding * share * (1 - share) + padding**2 / 4) / (1 + padding)
        return (centre - reach).clip(0, share), (centre + reach).clip(share, 1)


def cluster_numbers(*columns: pl.Series) -> tuple[list[Array], int]:
    """Numbers from 0 for the hashes in several columns, or ALONE; and how many there are."""
    numbers = (pl.concat(columns).rank("dense").cast(pl.Int64) - 1).fill_null(ALONE).to_numpy()
    return np.split(numbers, np.cumsum(list(map(len, columns)))[:-1]), int(numbers.max(initial=ALONE)) + 1


class Jackknife:
    """For cells with these numbers of their groups and clusters, and these posts. `shape` is groups by clusters."""

    def __init__(self, groups: Array, clusters: Array, posts: Array, shape: tuple[int, int]) -> None:
        self.groups, self.clusters, self.posts, self.shape = groups, clusters, posts, shape
        self.is_lone = clusters == ALONE
        # A unit is a cluster, or a post without one.
        sizes, repeats = np.where(self.is_lone, 1, posts), np.where(self.is_lone, posts, 1)
        self.totals, self.units = self.by_group(posts), self.by_group(repeats)

        total = self.totals[groups]
        others = np.where(self.units[groups] > 1, total - sizes, np.inf)
        inflation = self.by_group(repeats * sizes / others)  # of the jackknife's variance, were all posts independent
        self.leverage = np.nan_to_num(quotient(1 / others, np.sqrt(inflation[groups])))

        # With n a unit's posts and N its group's, the variance is the sum of w (unit's mean - mean)², where
        # w = (n / (N - n))². For independent posts those deviations have the covariance C = diag(1 / n) - 1 / N. With
        # M = diag(w) C, the degrees of freedom are tr(M)² / tr(M²). `rest` is what lies off the diagonal in tr(M²).
        weights = (sizes / others) ** 2
        diagonal = weights * (1 / sizes - 1 / total)
        rest = self.by_group(repeats * weights / total) ** 2 - self.by_group(repeats * (weights / total) ** 2)
        self.degrees = quotient(self.by_group(repeats * diagonal) ** 2, self.by_group(repeats * diagonal**2) + rest)

    def by_group(self, values: Array) -> Array:
        return np.bincount(self.groups, values, self.shape[0])

    def by_cluster(self, values: Array) -> csr_array:
        """A matrix of groups by clusters, without the lone posts."""
        kept = ~self.is_lone
        return csr_array((values[kept], (self.groups[kept], self.clusters[kept])), self.shape)

    def means(self, sums: Array, squares: Array) -> Means:
        """From each cell's sum of a quantity, and of its squares."""
        values = quotient(self.by_group(sums), self.totals)
        mean = values[self.groups]
        spread = (squares - 2 * mean * sums + self.posts * mean**2).clip(0)
        influence = self.by_cluster(self.leverage * (sums - self.posts * mean))
        return Means(values, influence, self.by_group(self.is_lone * self.leverage**2 * spread), self.degrees)
