"""The first paper's word classifier: an RBF SVM with a grid search, calibrated on cross-validated margins."""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from connote.learn.validation import calibrated, calibration_of, cross_calibrated, grouped_folds
from connote.metrics import auc
from connote.runtime.kernels import Array
from connote.runtime.threads import parallel
from connote.schema import CLASSES

PAIRS = list(combinations(range(len(CLASSES)), 2))  # in the order of scikit-learn's one-against-one margins
SEARCH_FOLDS, CALIBRATION_FOLDS, OUTLIER_FOLDS = 3, 5, 10
BINARY_SCALE = 0.4  # standardising a tag's 0 or 1 would put the words of a rare tag far from all others
FURTHEST = 6  # standard deviations
# The paper weighs no class, and its largest is under twice its smallest. The bundled seeds are far more neutral.
MOST_IMBALANCE = 2
VOTE_SHARPNESS = 5  # a pair's vote is nearly whole, and its margin settles ties


class Setting(NamedTuple):
    cost: float
    width: float  # gamma, times the number of features


class _Search(NamedTuple):
    grid: list[Setting]
    words: int  # that it is run on


FULL_SEARCH = _Search([Setting(cost, width) for cost in (0.5, 4.0, 32.0) for width in (0.1, 0.4, 1.6)], words=2400)
QUICK_SEARCH = _Search([Setting(cost, width=0.4) for cost in (1.0, 8.0)], words=900)


def _class_weights(classes: Array) -> dict[int, float]:
    """Just enough to bring each class within MOST_IMBALANCE of the largest.

    >>> _class_weights(np.repeat([0, 1, 2], [10, 80, 50]))
    {0: 4.0, 1: 1.0, 2: 1.0}
    """
    present, sizes = np.unique(classes, return_counts=True)
    weights = np.maximum(sizes.max() / (MOST_IMBALANCE * sizes), 1)
    return dict(zip(present.tolist(), weights.tolist(), strict=True))


def _margins(features: Array, classes: Array, unseen: Array, setting: Setting) -> Array:
    """Train, and give the `unseen` rows a margin for each of PAIRS: above 0 for its first class, 0 if one is absent."""
    from sklearn.svm import SVC

    margins, present = np.zeros((len(unseen), len(PAIRS))), tuple(np.unique(classes))
    if len(present) < 2 or not len(unseen):
        return margins
    gamma, weights = setting.width / features.shape[1], _class_weights(classes)
    svm = SVC(C=setting.cost, gamma=gamma, decision_function_shape="ovo", class_weight=weights, tol=0.01, cache_size=80)
    decisions = svm.fit(features, classes).decision_function(unseen)
    if len(present) == len(CLASSES):
        return decisions
    margins[:, PAIRS.index(present)] = -decisions  # with two classes, scikit-learn's sign is the other way
    return margins


def _voted(margins: Array) -> Array:
    votes, is_present = np.zeros((len(margins), len(CLASSES))), np.zeros((len(margins), len(CLASSES)), bool)
    for (first, second), of_pair in zip(PAIRS, margins.T, strict=True):
        votes[:, first] += np.tanh(VOTE_SHARPNESS * of_pair)
        votes[:, second] -= np.tanh(VOTE_SHARPNESS * of_pair)
        is_present[:, [first, second]] |= of_pair[:, None] != 0
    return np.where(is_present, votes, -np.inf).argmax(1)


def _separation(margins: Array, classes: Array) -> float:
    """The sum of each pair's AUC. Kappa is so noisy that it would often choose a setting that overfits."""
    areas = []
    for pair, of_pair in zip(PAIRS, margins.T, strict=True):
        is_in_pair = np.isin(classes, pair)
        areas.append(auc(classes[is_in_pair] == pair[0], of_pair[is_in_pair]))
    return float(np.nansum(areas))


class Svm:
    """A `quick` one searches less, and calibrates on the words of its search alone."""

    def __init__(
        self,
        features: Array,
        classes: Array,
        groups: Array,
        *,
        quick: bool = False,
        remove_outliers: bool = False,
        known_setting: Setting | None = None,  # which spares the full search
    ) -> None:
        is_binary = ((features == 0) | (features == 1)).all(0)
        self.mean, self.scale = features.mean(0), np.where(is_binary, BINARY_SCALE, features.std(0) + 1e-6)
        self.features, self.classes, self.groups = self._scaled(features), classes, groups
        self.map: Callable[..., Iterator[Array]] = map if quick else parallel  # quick ones run side by side
        self.is_training = np.ones(len(classes), bool)

        if quick:
            self.setting, rows, margins = self._searched(QUICK_SEARCH)
        else:
            self.setting = known_setting or self._searched(FULL_SEARCH)[0]
        if remove_outliers:
            self.is_training = _voted(self._cross_validated(OUTLIER_FOLDS)) == classes
            # The outliers are still calibrated on, or every entry would claim near certainty.
            rows, margins = np.arange(len(classes)), self._cross_validated(CALIBRATION_FOLDS, seed=1)
        elif not quick:
            rows, margins = np.arange(len(classes)), self._cross_validated(CALIBRATION_FOLDS)
        self.calibration = calibration_of(margins, classes[rows])
        self._rows, self._margins = rows, margins

    @property
    def out_of_fold(self) -> Array:
        """The training words' probabilities, by an SVM and a calibrator that left their `groups` out."""
        classes = self.classes[self._rows]
        return cross_calibrated(
            self._margins, classes, grouped_folds(self.groups[self._rows], classes, CALIBRATION_FOLDS)
        )

    def _scaled(self, features: Array) -> Array:
        return np.clip((features - self.mean) / self.scale, -FURTHEST, FURTHEST)

    def _tested(self, train: Array, test: Array, setting: Setting) -> Array:
        return _margins(self.features[train], self.classes[train], self.features[test], setting)

    def _searched(self, search: _Search) -> tuple[Setting, Array, Array]:
        """The best setting, the rows that it was tried on, and their cross-validated margins."""
        folds = grouped_folds(self.groups, self.classes, SEARCH_FOLDS)
        is_drawn = np.random.default_rng(0).permutation(len(folds)) < search.words

        def cross_validated(setting: Setting) -> Array:
            margins = np.zeros((len(folds), len(PAIRS)))
            for fold in range(SEARCH_FOLDS):
                test = is_drawn & (folds == fold)
                margins[test] = self._tested(is_drawn & ~test, test, setting)
            return margins[is_drawn]

        tried = list(self.map(cross_validated, search.grid))
        best = int(np.argmax([_separation(margins, self.classes[is_drawn]) for margins in tried]))
        return search.grid[best], np.flatnonzero(is_drawn), tried[best]

    def _cross_validated(self, count: int, seed: int = 0) -> Array:
        folds = grouped_folds(self.groups, self.classes, count, seed)
        tests = [folds == fold for fold in range(count)]
        results = self.map(lambda test: self._tested(self.is_training & ~test, test, self.setting), tests)
        margins = np.zeros((len(folds), len(PAIRS)))
        for test, result in zip(tests, results, strict=True):
            margins[test] = result
        return margins

    def probabilities(self, features: Array) -> Array:
        training = self.is_training
        margins = _margins(self.features[training], self.classes[training], self._scaled(features), self.setting)
        return calibrated(margins, self.calibration)
