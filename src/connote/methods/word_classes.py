"""Blend's word classifier: kernel ridge regression on all the evidence, joined with a model of spelling."""

import numpy as np
import polars as pl
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array

from connote.evidence.spelling import letter_grams
from connote.methods.validation import Calibrator, grouped_folds
from connote.runtime.kernels import Array
from connote.runtime.threads import parallel
from connote.text.keys import keys_of

FOLDS, ROWS_AT_ONCE = 4, 2048
CENTRES, SHARPNESS, RIDGE = 1500, 0.4, 0.3
SPELLING_RIDGE, SPELLING_STEPS = 1.0, 12


def _spelling_weights(grams: csr_array, targets: Array) -> Array:
    """Ridge regression by conjugate gradients, for all columns of `targets` at once."""
    dual, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
    for _ in range(SPELLING_STEPS):
        image, size = grams @ (grams.T @ direction) + SPELLING_RIDGE * direction, (residual**2).sum(0) + 1e-12
        step = size / ((direction * image).sum(0) + 1e-12)
        dual += step * direction
        residual -= step * image
        direction = residual + (residual**2).sum(0) / size * direction
    return grams.T @ dual


class WordClassifier:
    """`held_out` has the training words' probabilities from the folds that left their stems out."""

    def __init__(
        self, words: pl.Series, features: Array, classes: Array, groups: Array, heed: Array, kept: Array | None = None
    ) -> None:
        """`heed` weighs each word in the calibration. Words that are not `kept` serve for calibration alone."""
        kept = np.ones(len(words), bool) if kept is None else kept
        # Polar words are the rarer and the more varied, so they get more of the centres.
        luck = (keys_of(words) >> 16 & 0xFFFFFF) / np.where(classes == 1, 1, 3)
        self.centres = features[np.argsort(luck, kind="stable")[:CENTRES]]
        self.mean = self._similarities(self.centres).mean(0)
        targets = np.eye(3, dtype=np.float32)[classes]
        targets = (targets - targets.mean(0))[:, ::2].copy()
        folds = grouped_folds(groups, classes, FOLDS)
        tests = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
        grams = letter_grams(words)

        def moments(rows: Array) -> tuple[Array, Array, Array]:
            basis = self._basis(features[rows])
            taught = basis if kept.all() else basis[kept[rows]]
            return basis, taught.T @ taught, taught.T @ targets[rows[kept[rows]]]

        parts = list(parallel(moments, tests))
        squares, products = (np.asarray(sum(part[k] for part in parts)) for k in (1, 2))
        penalty = np.eye(len(squares), dtype=np.float32) * 0.05
        penalty[: len(self.centres), : len(self.centres)] += RIDGE * self._similarities(self.centres)
        squares += penalty

        def fitted(fold: int) -> tuple[Array, Array]:
            """Without one fold's words; past the last fold, with all."""
            _, own_squares, own_products = parts[fold] if fold < FOLDS else (None, 0, 0)
            train = np.flatnonzero(kept & (folds != fold))
            factor = cho_factor(squares - own_squares, overwrite_a=True, check_finite=False)
            weights = cho_solve(factor, products - own_products, check_finite=False)
            return weights, _spelling_weights(grams[train], targets[train])

        *models, (self.weights, self.spelling) = parallel(fitted, range(FOLDS + 1))
        outputs = np.zeros((len(words), 4))
        for rows, (basis, *_), (weights, spelling) in zip(tests, parts, models, strict=True):
            outputs[rows] = np.hstack([basis @ weights, grams[rows] @ spelling])
        self.calibrator = Calibrator(outputs, classes, heed)
        self.held_out = self.calibrator(outputs)

    def _similarities(self, features: Array) -> Array:
        exponent = features @ (2 * SHARPNESS * self.centres.T)
        exponent -= SHARPNESS * (features**2).sum(1, keepdims=True)
        exponent -= SHARPNESS * (self.centres**2).sum(1)
        return np.exp(exponent, out=exponent)

    def _basis(self, features: Array) -> Array:
        return np.hstack([self._similarities(features) - self.mean, features, np.ones((len(features), 1), np.float32)])

    def probabilities(self, words: pl.Series, features: Array) -> Array:
        def outputs(start: int) -> Array:
            basis = self._basis(features[start : start + ROWS_AT_ONCE])
            return np.hstack([basis @ self.weights, letter_grams(words.slice(start, ROWS_AT_ONCE)) @ self.spelling])

        return self.calibrator(
            np.concatenate([np.empty((0, 4)), *parallel(outputs, range(0, len(words), ROWS_AT_ONCE))])
        )
