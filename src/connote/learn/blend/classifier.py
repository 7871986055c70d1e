"""Train blend's word classifier: kernel ridge regression on the features, and ridge regression on the spelling.

Each predicts the two poles. A calibrator, fitted to their cross-validated outputs, joins them into probabilities.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

from connote.corpus.corpus import Corpus
from connote.errors import ConnoteError
from connote.learn.blend.features import BlendFeatures
from connote.learn.blend.word_classes import WordClasses, basis_of, outputs_of, similarities
from connote.learn.coverage import min_count
from connote.learn.features.spelling import letter_grams
from connote.learn.method import WordClassOptions
from connote.learn.validation import calibration_of, cross_calibrated, grouped_folds, stem_groups
from connote.runtime.kernels import Array
from connote.runtime.threads import parallel
from connote.schema import CLASSES, NEUTRAL, NO_CLASS, POLES
from connote.text.keys import keys_of

FOLDS = 4
# The kernel is an RBF, approximated on some of the training words (Nystroem's method).
CENTRES = 1500  # the time grows with their square
POLAR_PREFERENCE = 3  # polar words are the rarer and the more varied, so they are this much likelier to be centres
KERNEL_RIDGE, PLAIN_RIDGE = 0.3, 0.05  # on the kernel's norm, and on every coefficient
ROUNDING_RIDGE = 2.5 * np.finfo(np.float32).eps
SPELLING_RIDGE, SPELLING_STEPS = 1.0, 12
RARE_WEIGHT = 0.2  # in the calibration, of a seed word that the corpus hardly holds: new words are all frequent


def _spelling_weights(grams: csr_array, targets: Array) -> Array:
    if not len(targets):
        return np.zeros((grams.shape[1], targets.shape[1]), np.float32)
    ridge = Ridge(SPELLING_RIDGE, fit_intercept=False, solver="lsqr", max_iter=SPELLING_STEPS)
    return ridge.fit(grams, targets).coef_.T


class _Basis:
    """The kernel's centres, drawn from the training words."""

    def __init__(self, words: pl.Series, features: Array, classes: Array) -> None:
        draw_order = (keys_of(words) >> 16 & 0xFFFFFF) / np.where(classes == NEUTRAL, 1, POLAR_PREFERENCE)
        self.centres = features[np.argsort(draw_order, kind="stable")[:CENTRES]]
        self.kernel = similarities(self.centres, self.centres)
        self.mean = self.kernel.mean(0)

    def penalty(self, gram: Array) -> Array:
        """Words that the corpus lacks are all alike, so the ridge must also outweigh the rounding of `gram`."""
        centres, width = self.centres.shape
        penalty = np.eye(centres + width + 1, dtype=np.float32) * max(PLAIN_RIDGE, ROUNDING_RIDGE * gram.trace())
        penalty[:centres, :centres] += KERNEL_RIDGE * self.kernel
        return penalty


class _Fold(NamedTuple):
    """One fold's words, and their share of the normal equations. Leaving them out is then a subtraction."""

    rows: Array
    basis: Array
    gram: Array  # X'X
    moments: Array  # X'y


class _Regressions(NamedTuple):
    of_basis: Array
    of_spelling: Array


class _Trainer:
    """Fits both regressions to all the training words, or to all but a fold's.

    The folds share their work, so this takes 0.6 s on the bundled seed where scikit-learn's Ridge takes 2.7 s.
    """

    def __init__(self, words: pl.Series, features: Array, classes: Array, folds: Array, is_training: Array) -> None:
        self.basis, self.grams, self.is_training = _Basis(words, features, classes), letter_grams(words), is_training
        one_hot = np.eye(len(CLASSES), dtype=np.float32)[classes]
        self.targets = np.ascontiguousarray((one_hot - one_hot.mean(0))[:, POLES])
        rows_by_fold = (np.flatnonzero(folds == fold) for fold in range(FOLDS))
        self.folds = list(parallel(lambda rows: self._fold(rows, features[rows]), rows_by_fold))
        gram = np.asarray(sum(fold.gram for fold in self.folds))
        self.gram = gram + self.basis.penalty(gram)
        self.moments = np.asarray(sum(fold.moments for fold in self.folds))

    def _fold(self, rows: Array, features: Array) -> _Fold:
        basis, is_training = basis_of(features, self.basis.centres, self.basis.mean), self.is_training[rows]
        training = basis if is_training.all() else basis[is_training]
        return _Fold(rows, basis, training.T @ training, training.T @ self.targets[rows[is_training]])

    def fit(self, left_out: _Fold | None) -> _Regressions:
        rows, gram, moments = np.flatnonzero(self.is_training), self.gram, self.moments
        if left_out is not None:
            rows, gram, moments = np.setdiff1d(rows, left_out.rows), gram - left_out.gram, moments - left_out.moments
        of_basis = cho_solve(cho_factor(gram, check_finite=False), moments, check_finite=False)
        return _Regressions(of_basis, _spelling_weights(self.grams[rows], self.targets[rows]))


class Trained(NamedTuple):
    word_classes: WordClasses
    out_of_fold: Array  # the training words' probabilities, from the folds that left their groups out


def _trained(
    words: pl.Series, features: Array, classes: Array, groups: Array, weights: Array, is_training: Array
) -> Trained:
    """`weights` count in the calibration. A word for which `is_training` is false is used only to calibrate."""
    folds = grouped_folds(groups, classes, FOLDS)
    trainer = _Trainer(words, features, classes, folds, is_training)
    *by_fold, of_all = parallel(trainer.fit, [*trainer.folds, None])
    outputs = np.zeros((len(words), 2 * len(POLES)))
    for fold, regressions in zip(trainer.folds, by_fold, strict=True):
        outputs[fold.rows] = outputs_of(fold.basis, trainer.grams[fold.rows], *regressions)
    calibration = calibration_of(outputs, classes, weights)
    word_classes = WordClasses(trainer.basis.centres, trainer.basis.mean, *of_all, calibration)
    return Trained(word_classes, cross_calibrated(outputs, classes, folds, weights))


def train_classifier(
    options: WordClassOptions, corpus: Corpus, features: BlendFeatures, is_allowed: Array
) -> tuple[Trained, Array]:
    """On the allowed seed words of which anything is known. Also returns their rows."""
    classes = features.training_classes()
    is_known = (features.counts > 0) | (features.pretrained.is_known if features.pretrained else True)
    rows = np.flatnonzero(is_allowed & is_known & (classes != NO_CLASS))
    classes = classes[rows]
    if not np.isin(POLES, classes).all():
        raise ConnoteError(
            "the posts need both positive and negative words of the seed; add posts, or words to --seeds"
        )
    words = features.words["word"].gather(rows)
    is_frequent = features.counts[rows] >= min_count(corpus, options)
    weights, groups = np.where(is_frequent, 1, RARE_WEIGHT), stem_groups(words, corpus.language)

    train = partial(_trained, words, features.combined[rows], classes, groups, weights)
    classifier = train(is_training=np.ones(len(rows), bool))
    if options.remove_outliers:
        classifier = train(is_training=classifier.out_of_fold.argmax(1) == classes)
    return classifier, rows
