"""Where words lie, by their general vectors, on the axis from one pole's seed words to the other's."""

from typing import NamedTuple

import numpy as np
import polars as pl

from connote.learn.features.pretrained_vectors import PretrainedVectors, unit_rows
from connote.runtime.kernels import Array

USUAL_WORDS = 30_000  # the commonest, against which leans are measured
BROAD_AXES_POWER = 0.15  # of their variances; what many words differ in is likelier to be meant than a seed's quirks
NEIGHBOURS = 20  # that each seed word is averaged with, for the same reason
RELEVANCE, MOST_RELEVANCE = 0.25, 2  # a word that is near both poles' seeds is about the dimension, and counts more
NEAR_SEEDS, FAR_SHARE = (0.42, 0.67), 0.1  # cosines, between which nearness rises from that share to 1
MOST_JUDGED = 200  # seed words that are each left out in turn; among more, one makes no difference


class Places(NamedTuple):
    leans: Array  # in standard deviations
    nearness: Array  # to any seed word, up to 1. "Rude" leans as "overpriced" does, but is near no word of price.
    has_vector: Array

    @classmethod
    def unknown(cls, words: int) -> "Places":
        return cls(np.zeros(words), np.ones(words), np.zeros(words, bool))


class SeedAxis:
    def __init__(self, pretrained: PretrainedVectors) -> None:
        self._pretrained, usual = pretrained, pretrained.vectors[:USUAL_WORDS]
        self._mean = usual.mean(0)
        variances, axes = np.linalg.eigh(np.cov(usual.T))
        self._axes = (axes * variances.clip(0) ** BROAD_AXES_POWER).astype(np.float32)
        self._usual = self._placed(usual)
        self._covariance = np.cov(self._usual.T)

    def _placed(self, vectors: Array) -> Array:
        return unit_rows((vectors - self._mean) @ self._axes)

    def _with_neighbours(self, seeds: Array) -> Array:
        if len(seeds) > MOST_JUDGED:
            return seeds
        nearest = np.argpartition(-seeds @ self._usual.T, NEIGHBOURS)[:, :NEIGHBOURS]
        return unit_rows(seeds + self._usual[nearest].mean(1))

    def _standardised(self, axis: Array) -> Array:
        """Scaled so that the usual words' places on it have a standard deviation of 1."""
        return axis / (np.sqrt(axis @ self._covariance @ axis) + 1e-9)

    def _between(self, vectors: Array, seeds: Array, scores: Array) -> Array:
        """The two ends count alike, however closely each one's seed words lie together."""
        high, low = (self._standardised(np.clip(sign * scores, 0, None) @ seeds) for sign in (1, -1))
        leans = vectors @ self._standardised(high - low)
        if not low.any():
            return leans
        relevance = (vectors @ self._standardised(high + low)).clip(-MOST_RELEVANCE, MOST_RELEVANCE)
        return leans * np.exp(RELEVANCE * relevance)

    def places(self, words: pl.Series, seed_scores: Array) -> Places:
        """The lean of a seed word is by the other seed words alone."""
        embedded = self._pretrained.embed(words)
        # A vector that was borrowed from a word's letters is a poor guess, but a phrase's or a hashtag's is its words'.
        has_vector = embedded.is_known | (words.str.contains("^#| ").to_numpy() & embedded.vectors.any(1))
        vectors, rows = self._placed(embedded.vectors), np.flatnonzero((seed_scores != 0) & has_vector)
        if not len(rows):
            return Places.unknown(len(words))
        seeds, scores = self._with_neighbours(vectors[rows]), seed_scores[rows]
        leans, usual = self._between(vectors, seeds, scores), self._between(self._usual, seeds, scores)
        for place, row in enumerate(rows if len(rows) <= MOST_JUDGED else ()):
            others = np.arange(len(rows)) != place
            is_alone = not (scores[others] * scores[place] > 0).any()
            leans[row] = leans[row] if is_alone else self._between(vectors[row], seeds[others], scores[others])
        leans /= usual.std()

        nearest = (vectors @ seeds[:MOST_JUDGED].T).max(1)
        nearness = np.interp(nearest, NEAR_SEEDS, (FAR_SHARE, 1))
        return Places(leans * has_vector, np.where(has_vector, nearness, 1), has_vector)
