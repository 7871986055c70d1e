"""Split a difference in mean score among the words, and each word's part into how often and how it is used.

A word adds its rate times its mean score to a group's mean. With bars for the mean of the two groups:

    change in (rate × score) = change in rate × score̅ + change in score × rate̅

This is the word shift of Gallagher et al. 2021. The intervals are the jackknife's, by the delta method.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import stdtrit

from connote.analysis.findings.estimates import with_interval
from connote.analysis.findings.jackknife import ALONE, UPPER, Jackknife, quotient, row_sums
from connote.analysis.findings.sums import combined
from connote.lexicon.scorer import UNITS_PER_POINT
from connote.runtime.kernels import Array

USES, POINTS = "uses", "points"  # a post's sums for a word
FIRST, SECOND = range(2)
SIGNS = np.array([[-1.0], [1.0]])  # by side


class Gradient(NamedTuple):
    """Of a word's figure, by side and word."""

    by_rate: Array
    by_mean: Array  # its points for each post


class WordCells:
    """`cells` have `group`, which is their side, and `row`, which is their word. `posts` is of all posts."""

    def __init__(self, cells: pl.DataFrame, clusters: Array, words: int, posts: Jackknife) -> None:
        self.cells, self.clusters, self.posts, self.words = cells, clusters, posts, words
        self.places = cells["group"].cast(pl.Int64).to_numpy(), cells["row"].to_numpy()
        self.rates, self.means = (self._by_word(cells[name].to_numpy()) / UNITS_PER_POINT for name in (USES, POINTS))
        self.rates, self.means = self.rates / posts.totals[:, None], self.means / posts.totals[:, None]

    def _by_word(self, values: Array) -> Array:
        return np.bincount(self.places[0] * self.words + self.places[1], values, 2 * self.words).reshape(2, -1)

    def variance(self, gradient: Gradient) -> Array:
        """Most clusters lack most words. With the square of an influence multiplied out, no such pair is visited."""
        posts, (sides, rows), is_lone = self.posts, self.places, self.clusters == ALONE
        weights = {
            name: slope[self.places] / UNITS_PER_POINT for name, slope in zip((USES, POINTS), gradient, strict=True)
        }
        sums, squares = combined(self.cells, weights)
        means = gradient.by_rate * self.rates + gradient.by_mean * self.means

        lone_posts, lone_leverage = (
            posts.by_group(posts.is_lone * each)[:, None] for each in (posts.posts, posts.leverage)
        )
        spread = self._by_word(is_lone * squares) - 2 * means * self._by_word(is_lone * sums) + lone_posts * means**2
        variance = (lone_leverage**2 * spread).sum(0)

        leverage = posts.by_cluster(posts.leverage).toarray()
        expected = posts.by_cluster(posts.leverage * posts.posts).toarray()  # of a cluster's influence, for a mean of 1
        sides, rows, clusters = sides[~is_lone], rows[~is_lone], self.clusters[~is_lone]
        influence = csr_array(
            (sums[~is_lone] * leverage[sides, clusters], (rows, clusters)), (self.words, posts.shape[1])
        )
        variance += row_sums(influence * influence) - 2 * ((influence @ expected.T).T * means).sum(0)
        return (variance + (means * (expected @ expected.T @ means)).sum(0)).clip(0)


def word_shift(cells: WordCells, degrees: float) -> tuple[dict[str, Array], Array]:
    """The columns of the parts with their intervals, and each side's mean score for each word, or NaN."""
    rates, means = cells.rates, cells.means
    own_scores, is_shared = quotient(means, rates), (rates > 0).all(0)
    scores = np.where(rates > 0, own_scores, own_scores[::-1])  # a word that one side lacks is only used more
    contribution = means[SECOND] - means[FIRST]
    used_differently = np.where(is_shared, (scores[SECOND] - scores[FIRST]) * rates.mean(0), 0)

    whole = Gradient(np.zeros_like(rates), SIGNS * np.ones_like(rates))
    by_mean = np.where(is_shared, SIGNS * quotient(rates.mean(0), rates), 0)
    differently = Gradient(is_shared * (scores[SECOND] - scores[FIRST]) / 2 - by_mean * scores, by_mean)
    more = Gradient(whole.by_rate - differently.by_rate, whole.by_mean - differently.by_mean)

    columns: dict[str, Array] = {}
    for name, prefix, values, gradient in (
        ("contribution", "", contribution, whole),
        ("used_more", "used_more_", contribution - used_differently, more),
        ("used_differently", "used_differently_", used_differently, differently),
    ):
        reach = stdtrit(degrees, UPPER) * np.sqrt(cells.variance(gradient))
        columns |= with_interval(name, values, (values - reach, values + reach), prefix)
    return columns, own_scores
