"""The first paper's word classifier: an RBF SVM with a grid search, calibrated on held-out words."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

import numpy as np

from connote.methods.validation import Calibrator, confusion, grouped_folds, kappa
from connote.runtime.kernels import Array
from connote.runtime.threads import parallel

COSTS, WIDTHS = (0.5, 4.0, 32.0), (0.1, 0.4, 1.6)  # a width is gamma times the number of features
QUICK_COSTS, QUICK_WIDTHS = (1.0, 8.0), (0.4,)
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


def _outputs(features: Array, classes: Array, targets: Array, cost: float, width: float) -> Array:
    """The margin for each pair of classes, or 0 for a pair that training lacks."""
    from sklearn.svm import SVC

    outputs, present = np.zeros((len(targets), 3)), np.unique(classes)
    if len(present) < 2 or not len(targets):
        return outputs
    gamma = width / features.shape[1]
    model = SVC(C=cost, gamma=gamma, decision_function_shape="ovo", class_weight="balanced", tol=0.01, cache_size=80)
    margins = model.fit(features, classes).decision_function(targets)
    if len(present) == 3:
        return margins
    outputs[:, present.sum() - 1] = -margins
    return outputs


def _voted(outputs: Array) -> Array:
    votes = np.tanh(5 * outputs) @ np.array([[1, -1, 0], [1, 0, -1], [0, 1, -1]])
    return (votes - 9 * (np.abs(outputs) @ np.array([[1, 1, 0], [1, 0, 1], [0, 1, 1]]) == 0)).argmax(1)


class Svm:
    """`held_out` has the training words' probabilities from the folds that left them out."""

    def __init__(
        self, features: Array, classes: Array, groups: Array, *, quick: bool = False, remove_outliers: bool = False
    ) -> None:
        # Standardising a tag's 0 or 1 would put the words of a rare tag far from all others.
        binary = ((features == 0) | (features == 1)).all(0)
        self.centre, self.spread = features.mean(0), np.where(binary, 0.4, features.std(0) + 1e-6)
        self.features, self.classes, self.groups = self._scaled(features), classes, groups
        self.mapper: Mapper = map if quick else parallel  # quick fits are themselves run side by side
        self.kept = np.ones(len(classes), bool)
        drawn, outputs = self._search(quick)
        if not quick or remove_outliers:
            drawn, outputs = self.kept, self._cross_validated(10 if remove_outliers else 5)
        if remove_outliers:
            self.kept = _voted(outputs) == classes
            # The outliers are still calibrated on, or every entry would claim near certainty.
            outputs = self._cross_validated(5, seed=1)
        self.calibrator = Calibrator(outputs, classes[drawn])
        self.held_out = self.calibrator(outputs)

    def _scaled(self, features: Array) -> Array:
        return np.clip((features - self.centre) / self.spread, -6, 6)

    def _fold(self, train: Array, test: Array, cost: float, width: float) -> Array:
        return _outputs(self.features[train], self.classes[train], self.features[test], cost, width)

    def _search(self, quick: bool) -> tuple[Array, Array]:
        """Set the best cost and width. Returns the words it tried them on, and their held-out margins."""
        grid = list(product(QUICK_COSTS, QUICK_WIDTHS) if quick else product(COSTS, WIDTHS))
        folds = grouped_folds(self.groups, self.classes, 3)
        drawn = np.random.default_rng(0).permutation(len(folds)) < (900 if quick else 2400)

        def margins(point: tuple[float, float]) -> Array:
            outputs = np.zeros((len(folds), 3))
            for test in (drawn & (folds == fold) for fold in range(3)):
                outputs[test] = self._fold(drawn & ~test, test, *point)
            return outputs[drawn]

        tried = list(self.mapper(margins, grid))
        best = int(np.argmax([kappa(confusion(self.classes[drawn], _voted(outputs))) for outputs in tried]))
        self.cost, self.width = grid[best]
        return drawn, tried[best]

    def _cross_validated(self, count: int, seed: int = 0) -> Array:
        folds, outputs = grouped_folds(self.groups, self.classes, count, seed), np.zeros((len(self.classes), 3))
        tests = [folds == fold for fold in range(count)]
        results = self.mapper(lambda test: self._fold(self.kept & ~test, test, self.cost, self.width), tests)
        for test, result in zip(tests, results, strict=True):
            outputs[test] = result
        return outputs

    def probabilities(self, features: Array) -> Array:
        trained = self.features[self.kept], self.classes[self.kept]
        return self.calibrator(_outputs(*trained, self._scaled(features), self.cost, self.width))
