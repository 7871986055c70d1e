"""Tests for one step over time in a word's posts: in how positive they are, or in how many there are.

A label here runs from 0 to 1. A cut is a way to part the periods into those before and those after.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtr, xlogy

from connote.runtime.kernels import Array

FEWEST_ON_A_SIDE = 15  # posts
SMALLEST_CHANGE, LARGEST_CHANGE = 0.1, 2  # on the scale from -1 to 1
SUREST_MEAN = 0.002  # keeps the log odds finite
NEWTON_STEPS = 6
PRIOR_POSTS = 50  # of the median word's dispersion, that every word starts with
Z_95 = 1.96
NEW_RATIO = 0.05  # a word is new if it was at most this much as frequent before
BASELINE_PERIODS = 3  # that it must be missing from; many words skip one or two


class PeriodCounts(NamedTuple):
    posts: Array  # by word and period
    sums: Array  # of their labels
    squares: Array  # by word, the sum of its labels' squares

    @property
    def totals(self) -> Array:
        return np.maximum(self.posts.sum(1), 1)

    @property
    def means(self) -> Array:
        return np.clip(self.sums.sum(1) / self.totals, SUREST_MEAN, 1 - SUREST_MEAN)


class _Sides(NamedTuple):
    """Sums for each cut."""

    before: Array
    after: Array

    @classmethod
    def of(cls, by_period: Array) -> "_Sides":
        before = by_period.cumsum(-1)[..., :-1]
        return cls(before, by_period.sum(-1, keepdims=True) - before)

    def at(self, cuts: Array) -> "_Sides":
        """For each word, those of one cut."""
        return _Sides(_chosen(self.before, cuts), _chosen(self.after, cuts))


def _chosen(by_cut: Array, cuts: Array) -> Array:
    return by_cut[np.arange(len(cuts)), cuts]


def signed(labels: Array) -> Array:
    """From 0..1 to -1..1."""
    return 2 * labels - 1


def _levels(posts: Array, sums: Array, mood: Array) -> Array:
    """For each row of cells, the log odds above their `mood` that fit its labels best."""
    totals = np.maximum(posts.sum(1), 1)
    targets = np.clip(sums.sum(1) / totals, SUREST_MEAN, 1 - SUREST_MEAN)
    levels = logit(targets) - (posts * mood).sum(1) / totals
    for _ in range(NEWTON_STEPS):
        expected = expit(levels[:, None] + mood)
        gradient = targets * posts.sum(1) - (posts * expected).sum(1)
        levels += np.clip(gradient / ((posts * expected * (1 - expected)).sum(1) + 1e-9), -1, 1)
    return levels


def orientations(posts: Array, sums: Array, mood: Array, usual_mood: Array) -> Array:
    """The mean label, from -1 to 1, that each row's posts would have had in its `usual_mood`.

    The correction is made in log odds, so it can't push a mean past the ends of the scale.
    """
    return signed(expit(_levels(posts, sums, mood) + usual_mood))


class NullModel(NamedTuple):
    """No word moves: each keeps one level of log odds above the corpus's mood."""

    mood: Array  # by period, the log odds of all posts
    usual_moods: Array  # by word, the mean of that over its posts
    excess: Array  # by word and period, the labels' sum less what the model expects
    information: Array  # the variance of that, were the labels coin tosses


def null_model(counts: PeriodCounts, mood: Array) -> NullModel:
    expected = expit(_levels(counts.posts, counts.sums, mood)[:, None] + mood)
    excess, information = counts.sums - counts.posts * expected, counts.posts * expected * (1 - expected)
    return NullModel(mood, counts.posts @ mood / counts.totals, excess, information)


def _dispersions(counts: PeriodCounts) -> Array:
    """Each word's variance, as a share of a coin toss's: soft and neutral labels vary less."""
    means, totals = counts.means, counts.totals
    own = np.maximum(counts.squares / totals - means**2, 0) / (means * (1 - means))
    shrunk = (totals * own + PRIOR_POSTS * np.median(own)) / (totals + PRIOR_POSTS)
    return np.maximum(own, shrunk) + 1e-6  # a rare word's labels can agree by chance


def _z_scores(excess_after: Array, information: _Sides, dispersions: Array) -> Array:
    """The score test of a step at each cut."""
    # A continuity correction: a few posts of a rare class have heavier tails than the normal curve.
    evidence = np.maximum(np.abs(excess_after) - 0.5 * dispersions[:, None], 0)
    before, after = information
    variance = dispersions[:, None] * before * after / (before + after + 1e-9)
    return evidence / np.sqrt(variance + 1e-9)


def _moved_by_itself(counts: PeriodCounts, posts: _Sides, excess_after: Array) -> Array:
    """By cut. A word that stood still while the corpus's mood changed around it has not moved."""
    sums = _Sides.of(counts.sums)
    change = 2 * (sums.after / np.maximum(posts.after, 1) - sums.before / np.maximum(posts.before, 1))
    return change * np.sign(excess_after) >= SMALLEST_CHANGE / 2


def _step_sizes(counts: PeriodCounts, null: NullModel, cuts: Array, dispersions: Array) -> dict[str, Array]:
    """At each word's chosen cut: its orientation on both sides, free of the mood, and a 95% interval of the change."""
    is_before = np.arange(len(null.mood)) <= cuts[:, None]
    before, after = (
        orientations(counts.posts * side, counts.sums * side, null.mood, null.usual_moods)
        for side in (is_before, ~is_before)
    )
    posts, means, totals, change = _Sides.of(counts.posts).at(cuts), counts.means, counts.totals, after - before
    between = (change / 2) ** 2 * posts.before * posts.after / totals**2
    within = np.maximum(dispersions * means * (1 - means) - between, 1e-4)
    margin = 2 * Z_95 * np.sqrt(within * totals / np.maximum(posts.before * posts.after, 1))
    low, high = np.clip((change - margin, change + margin), -LARGEST_CHANGE, LARGEST_CHANGE)
    sizes = {"before": before, "after": after, "change": change, "low": low, "high": high}
    return sizes | {"posts_before": posts.before, "posts_after": posts.after}


class Steps(NamedTuple):
    """Each word's likeliest step."""

    periods: Array  # the first after it
    p_values: Array  # with Bonferroni's correction for the choice of the cut
    columns: dict[str, Array]


def orientation_steps(counts: PeriodCounts, null: NullModel) -> Steps:
    posts, excess_after, dispersions = _Sides.of(counts.posts), _Sides.of(null.excess).after, _dispersions(counts)
    is_testable = np.minimum(posts.before, posts.after) >= FEWEST_ON_A_SIDE
    z = _z_scores(excess_after, _Sides.of(null.information), dispersions)
    z *= is_testable & _moved_by_itself(counts, posts, excess_after)

    cuts = z.argmax(1)
    p_values = np.minimum(2 * ndtr(-_chosen(z, cuts)) * np.maximum(is_testable.sum(1), 1), 1)
    return Steps(cuts + 1, p_values, _step_sizes(counts, null, cuts, dispersions))


def _baseline(periods: int) -> int:
    """The periods that a new word must be missing from. A short corpus has fewer to spare.

    >>> [_baseline(periods) for periods in (2, 3, 5, 6, 36)]
    [1, 2, 2, 3, 3]
    """
    return min(BASELINE_PERIODS, max(2, periods // 2), periods - 1)


def frequency_steps(counts: PeriodCounts, volume: Array) -> Steps:
    """A likelihood-ratio test for one step up, from next to nothing, in each word's share of the `volume` of posts."""
    posts, volumes = _Sides.of(counts.posts), _Sides.of(volume)
    totals, share_before = counts.totals[:, None], np.clip(volumes.before / volume.sum(), 1e-9, 1 - 1e-9)
    log_ratios = xlogy(posts.before, posts.before / (totals * share_before))
    log_ratios += xlogy(posts.after, posts.after / (totals * (1 - share_before)))
    log_ratios *= posts.before * volumes.after <= NEW_RATIO * posts.after * volumes.before

    cuts = log_ratios.argmax(1)
    p_values = np.minimum(np.exp(-_chosen(log_ratios, cuts)) * len(share_before), 1)  # by Chernoff's bound
    p_values[cuts + 1 < _baseline(len(volume))] = 1
    posts = posts.at(cuts)
    return Steps(cuts + 1, p_values, {"posts_before": posts.before, "posts_after": posts.after})
