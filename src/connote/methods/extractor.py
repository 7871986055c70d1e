"""The bundled ensemble that says how likely a word is to carry opinion: logistic regression, boosting and a forest."""

from functools import cache

import numpy as np
from scipy.special import expit

from connote.runtime.files import BUNDLED
from connote.runtime.kernels import Array, kernel


@cache
def _model() -> dict[str, Array]:
    with np.load(BUNDLED / "opinion_words.npz") as arrays:
        return dict(arrays)


@kernel
def _walk(features: Array, roots: Array, links: Array, values: Array, sums: Array) -> None:
    """A node's links are its feature (-1 at a leaf) and its two children; its value is a threshold or an output."""
    for root in roots:
        for word in range(len(features)):
            node = root
            while links[node, 0] >= 0:
                node = links[node, 1 + (features[word, links[node, 0]] > values[node])]
            sums[word] += values[node]


def tree_sums(features: Array, roots: Array, links: Array, values: Array) -> Array:
    sums = np.zeros(len(features))
    _walk(features, roots, links, values, sums)
    return sums


def opinion_probabilities(features: Array) -> Array:
    model = _model()
    boosted, forest = (
        tree_sums(features, *(model[f"{name}_{part}"] for part in ("roots", "links", "values")))
        for name in ("boosting", "forest")
    )
    linear = expit(features @ model["weights"] + model["bias"])
    return (linear + expit(boosted) + forest / len(model["forest_roots"])) / 3
