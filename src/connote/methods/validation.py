"""Folds that keep a stem's forms together, calibration, and the measures that a build reports."""

from typing import Any

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from connote.runtime.kernels import Array
from connote.text.language import Language

CALIBRATION_BINS = 10


def stem_groups(words: pl.Series, language: Language) -> Array:
    """A number for each stem. With no stemmer for the language, a word's first five letters are its stem."""
    import Stemmer

    bare = words.str.replace(r"^#|'s$", "")
    if language.stemmer in Stemmer.algorithms():
        stems = pl.Series(Stemmer.Stemmer(language.stemmer, 0).stemWords(bare.to_list()), dtype=pl.String)
    else:
        stems = bare.str.slice(0, 5)
    return stems.rank("dense").to_numpy().astype(np.int64)


def grouped_folds(groups: Array, classes: Array, count: int, seed: int = 0) -> Array:
    """Each row's fold. A group stays in one, and the classes are spread evenly."""
    _, firsts, inverse = np.unique(groups, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(firsts)), classes[firsts]))
    return (np.argsort(order) % count)[inverse]


class Calibrator:
    """Multinomial logistic regression from a classifier's held-out outputs to the three probabilities."""

    def __init__(self, outputs: Array, classes: Array, weights: Array | None = None, penalty: float = 0.1) -> None:
        self.absent = np.where(np.bincount(classes, minlength=3) > 0, 0, -1e4)
        inputs, wanted = self._with_bias(outputs), np.eye(3)[classes]
        weights = (np.ones(len(classes)) if weights is None else weights)[:, None]

        def loss(flat: Array) -> tuple[float, Array]:
            logs = log_softmax(inputs @ flat.reshape(-1, 3) + self.absent, axis=1)
            gradient = inputs.T @ ((np.exp(logs) - wanted) * weights)
            return penalty * flat @ flat / 2 - (logs * wanted * weights).sum(), gradient.ravel() + penalty * flat

        start = np.zeros(3 * inputs.shape[1])
        self.weights = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7}).x.reshape(-1, 3)

    @staticmethod
    def _with_bias(outputs: Array) -> Array:
        return np.column_stack([outputs, np.ones(len(outputs))])

    def __call__(self, outputs: Array) -> Array:
        return softmax(self._with_bias(outputs) @ self.weights + self.absent, axis=1)


def confusion(truth: Array, predicted: Array) -> Array:
    return np.bincount(3 * truth.astype(np.int64) + predicted, minlength=9).reshape(3, 3)


def kappa(table: Array) -> float:
    """Cohen's kappa of a confusion table.

    >>> kappa(np.array([[20, 5], [10, 15]]))
    0.4
    """
    chance = table.sum(0) @ table.sum(1)
    return float((table.trace() * table.sum() - chance) / max(1, table.sum() ** 2 - chance))


def macro_recall(table: Array) -> float:
    present = table.sum(1) > 0
    return float((table.diagonal()[present] / table.sum(1)[present]).mean())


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


def reliability(truth: Array, probabilities: Array) -> list[dict[str, float]]:
    """For each band of confidence that occurs: its words, their mean confidence, and the share that was right."""
    confidence, right = probabilities.max(1), probabilities.argmax(1) == truth
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return [
        {"words": int(held.sum()), "confidence": float(confidence[held].mean()), "accuracy": float(right[held].mean())}
        for held in (bins == k for k in np.unique(bins))
    ]


def calibration_error(truth: Array, probabilities: Array) -> float:
    bands = reliability(truth, probabilities)
    return sum(band["words"] * abs(band["confidence"] - band["accuracy"]) for band in bands) / len(truth)


def word_quality(truth: Array, probabilities: Array) -> dict[str, Any] | None:
    """For the card, from held-out seed words."""
    if len(truth) < 20:
        return None
    table = confusion(truth, probabilities.argmax(1))
    return {
        "words": len(truth),
        "accuracy": round(float(table.trace() / table.sum()), 4),
        "kappa": round(kappa(table), 4),
        "calibration_error": round(calibration_error(truth, probabilities), 4),
        "reliability": [{k: round(v, 4) for k, v in band.items()} for band in reliability(truth, probabilities)],
    }


def post_quality(truth: Array, scores: Array, predicted: Array) -> dict[str, float | None]:
    """AUC over the polar posts, and the mean recall of the classes that occur."""
    polar = truth != 1
    ranking = auc(truth[polar] == 2, scores[polar])
    recall = macro_recall(confusion(truth, predicted))
    return {"auc": None if np.isnan(ranking) else round(ranking, 4), "macro_recall": round(recall, 4)}
