"""Cross-validation in folds that keep like items together, and calibration on its results."""

import numpy as np
import polars as pl
from scipy.special import softmax

from connote.runtime.kernels import Array
from connote.schema import CLASSES
from connote.text.language import Language

STEM_LETTERS = 5
INVERSE_PENALTY = 10  # weak: there are few coefficients, and it only keeps them finite on separable words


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
    """Each row's fold. A group stays in one, and the classes are spread evenly.

    scikit-learn's StratifiedGroupKFold takes over a second on a seed's stems, which is 500 times as long.
    """
    _, firsts, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    # The groups are dealt out like cards: class by class, and shuffled within each.
    order = np.lexsort((np.random.default_rng(seed).random(len(firsts)), classes[firsts]))
    return (np.argsort(order) % count)[group_of_row]


def repeated_tests(groups: Array, classes: Array, folds: int, repeats: int) -> list[Array]:
    """A mask of the test rows, for each fold of each repeat."""
    splits = [grouped_folds(groups, classes, folds, seed) for seed in range(repeats)]
    return [split == fold for split in splits for fold in range(folds)]


def calibration_of(outputs: Array, classes: Array, weights: Array | None = None) -> Array:
    """Multinomial logistic regression from some numbers: for each class, a row of coefficients and an intercept."""
    from sklearn.linear_model import LogisticRegression

    present, rows = np.unique(classes), np.zeros((len(CLASSES), outputs.shape[1] + 1))
    rows[np.setdiff1d(range(len(CLASSES)), present), -1] = -np.inf  # an absent class gets no probability
    if len(present) > 1:
        regression = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000).fit(outputs, classes, weights)
        # Of two classes, only the second has a row.
        rows[present[-len(regression.coef_) :]] = np.column_stack([regression.coef_, regression.intercept_])
    return rows


def calibrated(outputs: Array, calibration: Array) -> Array:
    """The three probabilities."""
    logits = outputs @ calibration[:, :-1].T + calibration[:, -1]
    return softmax(logits, axis=1) if len(logits) else logits


def cross_calibrated(outputs: Array, classes: Array, folds: Array, weights: Array | None = None) -> Array:
    """Each row's probabilities, by a calibrator that saw only the other folds. One that saw it would flatter itself."""
    probabilities = np.empty((len(outputs), len(CLASSES)))
    for fold in np.unique(folds):
        test, train = folds == fold, folds != fold
        calibration = calibration_of(outputs[train], classes[train], None if weights is None else weights[train])
        probabilities[test] = calibrated(outputs[test], calibration)
    return probabilities
