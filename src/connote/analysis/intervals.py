"""95% intervals that hold on a few labelled posts, where a class may have ten and the bootstrap is far too sure."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri, stdtrit

from connote.runtime.kernels import Array
from connote.schema import NEGATIVE, POSITIVE

UPPER = 0.975
Z = float(ndtri(UPPER))
EDGE = 1e-9
# Outcomes that every sample is taken to hold besides its own, so that one without any errors is not certain.
ADDED_HITS = 1.0  # and as many misses, in each class; Price and Bonett 2004 add 2 over the number of classes
ADDED_PAIRS = 0.5  # that only one lexicon gets right, for each of the two: Agresti and Min 2005
ADDED_SWING = 0.25  # one post that changes places with this share of the other class


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def _around(value: float, centre: float, reach: float, lowest: float) -> Estimate:
    return Estimate(value, max(lowest, min(value, centre - reach)), min(1.0, max(value, centre + reach)))


def _placements(truth: Array, scores: Array) -> list[Array]:
    """For each positive post and each negative one, the share of the other class that it is ranked rightly against."""

    def share_below(values: Array, others: Array) -> Array:
        ordered = np.sort(others)
        return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2 / len(others)

    positive, negative = scores[truth == POSITIVE], scores[truth == NEGATIVE]
    return [share_below(positive, negative), 1 - share_below(negative, positive)]


def _has_both_signs(truth: Array) -> bool:
    return bool((truth == POSITIVE).any() and (truth == NEGATIVE).any())


def auc_estimate(truth: Array, scores: Array) -> Estimate | None:
    """By Newcombe 2006 (method 5): the values from which the observed one lies within Z of their own errors.

    >>> np.round(auc_estimate(np.array([0] * 20 + [2] * 20), np.arange(40)), 2).tolist()
    [1.0, 0.9, 1.0]
    """
    if not _has_both_signs(truth):
        return None
    of_positive, of_negative = _placements(truth, scores)
    observed, m, n = float(of_positive.mean()), len(of_positive), len(of_negative)

    def excess(auc: float) -> float:
        variance = auc * (1 - auc) / (m * n) * (1 + ((m + n) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc)))
        return abs(auc - observed) - Z * np.sqrt(variance)

    low = brentq(excess, 0, observed - EDGE) if observed > EDGE else 0.0
    high = brentq(excess, observed + EDGE, 1) if observed < 1 - EDGE else 1.0
    return Estimate(observed, low, high)


def auc_gain(truth: Array, scores: Array, other_scores: Array) -> Estimate | None:
    """By DeLong et al. 1988, with Student's t for the smaller class."""
    if not _has_both_signs(truth):
        return None
    changes = [new - old for new, old in zip(_placements(truth, scores), _placements(truth, other_scores), strict=True)]
    squares = [((each - each.mean()) ** 2).sum() + ADDED_SWING**2 for each in changes]
    variance = sum(total / max(1, len(each) - 1) / len(each) for total, each in zip(squares, changes, strict=True))
    gain, t = float(changes[0].mean()), stdtrit(max(1, min(map(len, changes)) - 1), UPPER)
    return _around(gain, gain, t * np.sqrt(variance), lowest=-1.0)


def _by_class(truth: Array, is_counted: Array) -> Array:
    """For the classes that occur."""
    return np.bincount(truth, is_counted)[np.unique(truth)]


def recall_estimate(truth: Array, predicted: Array) -> Estimate:
    """Of macro-recall."""
    hits, sizes = _by_class(truth, predicted == truth), np.unique_counts(truth).counts
    padded_sizes = sizes + 2 * ADDED_HITS
    recalls = (hits + ADDED_HITS) / padded_sizes
    error = np.sqrt((recalls * (1 - recalls) / padded_sizes).sum()) / len(sizes)
    return _around(float((hits / sizes).mean()), recalls.mean(), Z * error, lowest=0.0)


def recall_gain(truth: Array, predicted: Array, other_predicted: Array) -> Estimate:
    """Of macro-recall, from the posts that only one of the two gets right."""
    is_right, was_right, sizes = predicted == truth, other_predicted == truth, np.unique_counts(truth).counts
    won, lost = _by_class(truth, is_right & ~was_right), _by_class(truth, was_right & ~is_right)
    padded_sizes = sizes + 4 * ADDED_PAIRS
    gains = (won - lost) / padded_sizes
    error = np.sqrt((((won + lost + 2 * ADDED_PAIRS) / padded_sizes - gains**2) / padded_sizes).sum()) / len(sizes)
    return _around(float(((won - lost) / sizes).mean()), gains.mean(), Z * error, lowest=-1.0)
