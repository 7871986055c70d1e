"""Blend's word classifier, once it is trained. It is arrays alone, so that a state can keep it for updates."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from connote.learn.features.spelling import letter_grams
from connote.learn.validation import calibrated
from connote.runtime.kernels import Array
from connote.runtime.threads import parallel

ROWS_AT_ONCE, CACHED_ROWS = 2048, 256
GAMMA = 0.4  # unrelated words lie about 2 apart in squared distance, where this gives a similarity of a half


def similarities(features: Array, centres: Array) -> Array:
    """The RBF kernel, exp(-GAMMA * squared distance), with the square multiplied out."""
    exponent = features @ (2 * GAMMA * centres.T)
    exponent -= GAMMA * (features**2).sum(1, keepdims=True)
    exponent -= GAMMA * (centres**2).sum(1)
    return np.exp(exponent, out=exponent)


def basis_of(features: Array, centres: Array, mean_similarities: Array) -> Array:
    """What the regression is linear in: the features' similarity to each centre, themselves, and 1."""
    count, width = centres.shape
    basis = np.empty((len(features), count + width + 1), np.float32)
    for start in range(0, len(features), CACHED_ROWS):
        rows = slice(start, start + CACHED_ROWS)
        np.subtract(similarities(features[rows], centres), mean_similarities, out=basis[rows, :count])
    basis[:, count:-1], basis[:, -1] = features, 1
    return basis


def outputs_of(basis: Array, grams: csr_array, of_basis: Array, of_spelling: Array) -> Array:
    """Of the two regressions, side by side."""
    return np.hstack([basis @ of_basis, grams @ of_spelling])


class WordClasses(NamedTuple):
    centres: Array
    mean_similarities: Array
    of_basis: Array  # this and the next are the regressions' weights
    of_spelling: Array
    calibration: Array

    def probabilities(self, words: pl.Series, features: Array) -> Array:
        def outputs(start: int) -> Array:
            basis = basis_of(features[start : start + ROWS_AT_ONCE], self.centres, self.mean_similarities)
            return outputs_of(basis, letter_grams(words.slice(start, ROWS_AT_ONCE)), self.of_basis, self.of_spelling)

        parts = parallel(outputs, range(0, max(1, len(words)), ROWS_AT_ONCE))
        return calibrated(np.concatenate(list(parts), dtype=np.float64), self.calibration)
