"""Significance and information, as the first paper measures them."""

import numpy as np
from scipy.special import stdtr

from connote.runtime.kernels import Array


def corrected_t_test(differences: Array, folds: int) -> float:
    """The two-sided p of Nadeau and Bengio's resampled t-test, which allows for training sets that overlap."""
    differences = differences[~np.isnan(differences)]
    if len(differences) < 2 or not differences.any():
        return 1.0
    variance = (1 / len(differences) + 1 / (folds - 1)) * differences.var(ddof=1)
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / np.sqrt(variance + 1e-30)))


def mark(difference: float, p: float) -> str:
    """+ or - for significantly better or worse at 0.05."""
    return "" if p >= 0.05 else "+" if difference > 0 else "-"


def entropy(counts: Array) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log2(shares))


def information_gain(values: Array, classes: Array, *, nominal: bool = False) -> float:
    """In bits. Numbers are cut into ten bins of equal size.

    >>> information_gain(np.array([0, 0, 1, 1]), np.array([0, 0, 2, 2]), nominal=True)
    1.0
    """
    bins = values if nominal else np.searchsorted(np.quantile(values, np.arange(1, 10) / 10), values)
    return entropy(np.bincount(classes)) + entropy(np.bincount(bins)) - entropy(np.bincount(3 * bins + classes))


def precision_recall(truth: Array, predicted: Array) -> dict[str, float]:
    hits = int((truth & predicted).sum())
    precision, recall = hits / max(1, int(predicted.sum())), hits / max(1, int(truth.sum()))
    return {"precision": precision, "recall": recall, "f": 2 * hits / max(1, int(predicted.sum() + truth.sum()))}


def discoveries(p_values: Array, rate: float) -> tuple[Array, Array]:
    """Benjamini and Hochberg's q-values, and which tests they let through at a false discovery rate.

    >>> discoveries(np.array([0.01, 0.5, 0.02]), 0.05)
    (array([0.03, 0.5 , 0.03]), array([ True, False,  True]))
    """
    order, q_values = np.argsort(p_values), np.empty(len(p_values))
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    q_values[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return q_values, q_values <= rate
