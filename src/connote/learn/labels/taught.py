"""A teacher's labels. Each is three probabilities, since a mixed post and a neutral one are not the same."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from connote.runtime.hashing import Index
from connote.runtime.kernels import Array
from connote.schema import CLASSES, NEGATIVE, POSITIVE


def shares_of(labels: Array) -> Array:
    """Labels from -1 to 1 as shares of the three classes.

    >>> shares_of(np.array([-1, 0.75])).tolist()
    [[1.0, 0.0, 0.0], [0.0, 0.25, 0.75]]
    """
    return np.stack([np.maximum(-labels, 0), 1 - np.abs(labels), np.maximum(labels, 0)], 1).astype(np.float64)


def pole_shares(labels: Array) -> Array:
    """The same where nothing is neutral.

    >>> pole_shares(np.array([0.5])).tolist()
    [[0.25, 0.0, 0.75]]
    """
    return np.stack([1 - labels, np.zeros_like(labels), 1 + labels], 1) / 2.0


class TaughtLabels(NamedTuple):
    hashes: Array  # the posts' `words_hash`
    probabilities: Array

    @classmethod
    def joined(cls, parts: Sequence["TaughtLabels"]) -> "TaughtLabels":
        hashes, probabilities = zip(NOT_TAUGHT, *parts, strict=True)
        return cls(np.concatenate(hashes), np.concatenate(probabilities))

    def without(self, hashes: Array) -> "TaughtLabels":
        stays = ~np.isin(self.hashes, hashes)
        return TaughtLabels(self.hashes[stays], self.probabilities[stays])

    def of(self, hashes: Array) -> Array:
        """These posts' probabilities, or NaN."""
        index = Index(self.hashes)  # of two teachers' labels for a post, the first counts
        return np.vstack([self.probabilities[index.firsts], np.full(len(CLASSES), np.nan)])[index.find(hashes)]

    def labels_of(self, hashes: Array) -> Array:
        """The same from -1 to 1."""
        probabilities = self.of(hashes)
        return probabilities[:, POSITIVE] - probabilities[:, NEGATIVE]


NOT_TAUGHT = TaughtLabels(np.empty(0, np.int64), np.empty((0, len(CLASSES))))
