"""Cross-validation in folds that keep like items together, and calibration on its results."""

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from connote.runtime.kernels import Array
from connote.text.language import Language

STEM_LETTERS = 5


def stem_groups(words: pl.Series, language: Language) -> Array:
    """A number for each stem. With no stemmer for the language, a word's first letters are its stem."""
    import Stemmer

    bare = words.str.replace(r"^#|'s$", "")
    if language.stemmer in Stemmer.algorithms():
        stems = pl.Series(Stemmer.Stemmer(language.stemmer, 0).stemWords(bare.to_list()), dtype=pl.String)
    else:
        stems = bare.str.slice(0, STEM_LETTERS)
    return stems.rank("dense").to_numpy().astype(np.int64)


def grouped_folds(groups: Array, classes: Array, count: int, seed: int = 0) -> Array:
    """Each row's fold. A group stays in one, and the classes are spread evenly."""
    _, firsts, inverse = np.unique(groups, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(firsts)), classes[firsts]))
    return (np.argsort(order) % count)[inverse]


def repeated_tests(groups: Array, classes: Array, folds: int, repeats: int) -> list[Array]:
    """A mask of the test rows, for each fold of each repeat."""
    splits = [grouped_folds(groups, classes, folds, seed) for seed in range(repeats)]
    return [split == fold for split in splits for fold in range(folds)]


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
