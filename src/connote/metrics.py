"""Measures of agreement, calibration and significance.

scikit-learn has the first few too, and the tests compare them. These are called thousands of times in a bootstrap,
where its checks of the input would cost more than the work.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import stdtr

from connote.runtime.kernels import Array
from connote.schema import CLASSES, NEUTRAL, POSITIVE

CALIBRATION_BINS = 10
INFORMATION_BINS = 10
SIGNIFICANT = 0.05


def confusion(truth: Array, predicted: Array) -> Array:
    """A row for each true class, and a column for each predicted one."""
    size = len(CLASSES)
    return np.bincount(size * truth.astype(np.int64) + predicted, minlength=size**2).reshape(size, size)


def accuracy(table: Array) -> float:
    return float(table.trace() / table.sum())


def kappa(table: Array) -> float:
    """Cohen's kappa of a confusion table.

    >>> kappa(np.array([[20, 5], [10, 15]]))
    0.4
    """
    chance = table.sum(0) @ table.sum(1)
    return float((table.trace() * table.sum() - chance) / max(1, table.sum() ** 2 - chance))


def macro_recall(table: Array) -> float:
    """Over the classes that occur."""
    present = table.sum(1) > 0
    return float((table.diagonal()[present] / table.sum(1)[present]).mean())


def macro_f1(table: Array) -> float:
    """Over the classes that occur."""
    present = table.sum(1) > 0
    return float((2 * table.diagonal()[present] / (table.sum(0) + table.sum(1))[present]).mean())


def auc(is_positive: Array, scores: Array) -> float:
    """The chance that a positive outscores a negative, with ties as halves. NaN without both.

    >>> auc(np.array([True, True, False]), np.array([2, 1, 1]))
    0.75
    """
    positive, negative = np.sort(scores[is_positive]), np.sort(scores[~is_positive])
    if not (len(positive) and len(negative)):
        return float("nan")
    below = np.searchsorted(negative, positive, "left") + np.searchsorted(negative, positive, "right")
    return float(below.mean() / (2 * len(negative)))


def relative_ranks(values: Array) -> Array:
    """Each value's rank as a share of their number. Ties get their mean rank.

    >>> relative_ranks(np.array([7, 0, 7, 9]))
    array([0.625, 0.25 , 0.625, 1.   ])
    """
    return pl.Series(values).rank().to_numpy() / len(values)


def polar_auc(truth: Array, scores: Array) -> float:
    """Of the positive class against the negative one."""
    polar = truth != NEUTRAL
    return auc(truth[polar] == POSITIVE, scores[polar])


def precision_recall(truth: Array, predicted: Array) -> dict[str, float]:
    """Precision, recall and F1 of one mask against another."""
    hits, actual, called = int((truth & predicted).sum()), int(truth.sum()), int(predicted.sum())
    return {
        "precision": hits / max(1, called),
        "recall": hits / max(1, actual),
        "f": 2 * hits / max(1, called + actual),
    }


class ConfidenceBin(NamedTuple):
    words: int
    confidence: float  # the mean probability of the predicted class
    accuracy: float


def reliability(truth: Array, probabilities: Array) -> list[ConfidenceBin]:
    """The points of a reliability diagram."""
    confidence, is_right = probabilities.max(1), probabilities.argmax(1) == truth
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    masks = (bins == number for number in np.unique(bins))
    return [ConfidenceBin(int(m.sum()), float(confidence[m].mean()), float(is_right[m].mean())) for m in masks]


def calibration_error(truth: Array, probabilities: Array) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy."""
    bins = reliability(truth, probabilities)
    return sum(each.words * abs(each.confidence - each.accuracy) for each in bins) / len(truth)


def corrected_t_test(differences: Array, folds: int) -> float:
    """The two-sided p of Nadeau and Bengio's resampled t-test, which allows for training sets that overlap."""
    differences = differences[~np.isnan(differences)]
    if len(differences) < 2 or not differences.any():
        return 1.0
    test_to_train = 1 / (folds - 1)
    variance = (1 / len(differences) + test_to_train) * differences.var(ddof=1)
    t = abs(differences.mean()) / np.sqrt(variance + 1e-30)
    return float(2 * stdtr(len(differences) - 1, -t))


def significance_mark(difference: float, p: float) -> str:
    """+ or - for significantly better or worse."""
    return "" if p >= SIGNIFICANT else "+" if difference > 0 else "-"


def _entropy(values: Array) -> float:
    counts = np.bincount(values)
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log2(shares))


def information_gain(values: Array, classes: Array, *, nominal: bool = False) -> float:
    """In bits. Numbers are cut into bins of equal size.

    >>> information_gain(np.array([0, 0, 1, 1]), np.array([0, 0, 2, 2]), nominal=True)
    1.0
    """
    shares = np.arange(1, INFORMATION_BINS) / INFORMATION_BINS
    bins = values if nominal else np.searchsorted(np.quantile(values, shares), values)
    return _entropy(classes) + _entropy(bins) - _entropy(len(CLASSES) * bins + classes)
