"""The bundled ensemble that says how likely a word is to carry opinion: logistic regression, boosting and a forest."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from connote.runtime.kernels import Array, kernel

FEATURE, LEFT, RIGHT = range(3)  # the columns of `Trees.links`


class Trees(NamedTuple):
    roots: Array
    links: Array  # by node; a leaf's feature is negative
    values: Array  # by node: its threshold, or a leaf's output

    def sums(self, features: Array) -> Array:
        sums = np.zeros(len(features))
        _walk(self, features, sums)
        return sums


@kernel
def _walk(trees: Trees, features: Array, sums: Array) -> None:
    for root in trees.roots:
        for word in range(len(features)):
            node = root
            while trees.links[node, FEATURE] >= 0:
                is_above = features[word, trees.links[node, FEATURE]] > trees.values[node]
                node = trees.links[node, RIGHT if is_above else LEFT]
            sums[word] += trees.values[node]


class OpinionModel(NamedTuple):
    """scikit-learn fitted it. It is stored as plain arrays, since a pickle would tie it to one version."""

    weights: Array
    bias: Array
    boosting: Trees
    forest: Trees

    @classmethod
    def of(cls, arrays: Mapping[str, Array]) -> "OpinionModel":
        boosting, forest = (
            Trees(*(arrays[f"{name}_{part}"] for part in Trees._fields)) for name in ("boosting", "forest")
        )
        return cls(arrays["weights"], arrays["bias"], boosting, forest)

    def probabilities(self, features: Array) -> Array:
        """The mean of the three models', from two-step's features of each word."""
        linear = expit(features @ self.weights + self.bias)
        boosted = expit(self.boosting.sums(features))
        voted = self.forest.sums(features) / len(self.forest.roots)
        return (linear + boosted + voted) / 3
