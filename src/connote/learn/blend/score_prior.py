"""What blend expects of each entry's score and band before it sees the labelled posts: a Gaussian prior.

Each value is its present one, plus a linear function of the entry's features that all entries share, plus a residual
of its own. Through the shared part, a word that no labelled post holds still learns from the words like it.
The deviations were chosen on splits of the training sets in benchmarks/README.md.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from connote.learn.blend.draft import SCORES, WIDENINGS, Draft
from connote.learn.blend.features import BlendFeatures
from connote.runtime.kernels import Array
from connote.schema import POLES

# Standard deviations of the residuals. A polar word's strength varies more by domain than a neutral word's.
SCORE_DEVIATION, POLAR_EXTRA_DEVIATION, BAND_DEVIATION = 0.2, 0.35, 0.3
NEUTRAL_VECTOR_SHARE, POLAR_EXTRA_VECTOR_SHARE = 0.3, 0.7  # likewise, a neutral word follows its vector less
STOP_WORD_SHARE = 0.5  # of all its deviations, or "did" and "been" would stand in for the mood of the whole corpus


class Deviations(NamedTuple):
    """Standard deviations, in the order of an entry's values. 0 holds one fixed."""

    score: float
    band: float


class _Feature(NamedTuple):
    values: Array  # a row for each entry
    coefficient_deviations: Deviations


@dataclass(frozen=True)
class GaussianPrior:
    means: Array  # a row of values for each entry
    deviations: Array  # of its residuals
    features: Array  # a row for each entry
    coefficient_deviations: Array  # a row for each feature

    def without_shared_part(self) -> "GaussianPrior":
        return replace(self, coefficient_deviations=np.zeros_like(self.coefficient_deviations))

    def extended(self, means: Array, deviations: Deviations) -> "GaussianPrior":
        """With more entries, which have no features."""
        return GaussianPrior(
            means=np.concatenate([self.means, means]),
            deviations=np.concatenate([self.deviations, np.tile(deviations, (len(means), 1))]),
            features=np.pad(self.features, ((0, len(means)), (0, 0))),
            coefficient_deviations=self.coefficient_deviations,
        )


def _shared_features(draft: Draft, words: BlendFeatures, poles: Array, polarity: Array) -> list[_Feature]:
    """The features whose coefficients all entries share, each with how large those may be."""
    scores, widenings = draft.values[:, [SCORES]], draft.values[:, [WIDENINGS]]
    sides = np.hstack([np.maximum(scores, 0), np.minimum(scores, 0)])
    steps = draft.steps
    if words.pretrained:
        vectors = draft.per_entry(words.pretrained.vectors)
        has_vector = draft.per_entry(words.pretrained.is_known[:, None])
    else:
        vectors, has_vector = draft.per_entry(words.context_vectors), np.ones((1, 1), bool)
    vector_share = NEUTRAL_VECTOR_SHARE + POLAR_EXTRA_VECTOR_SHARE * polarity

    return [
        # All positive or all negative scores may grow or shrink. A vector can take over part of a score, so the
        # entries without one need coefficients of their own.
        _Feature(sides * has_vector, Deviations(score=0.18, band=0.08)),
        _Feature(sides * ~has_vector, Deviations(score=0.1, band=0.05)),
        # The labels decide how much of each earlier stage's work stays, and how much of the inherited bands.
        _Feature(steps, Deviations(score=0.3, band=0)),
        _Feature(widenings, Deviations(score=0, band=0.3)),
        # Every match may widen the band a little. A shift of every score would only count a post's words.
        _Feature(np.ones_like(scores), Deviations(score=0, band=0.04)),
        _Feature(poles, Deviations(score=0.1, band=0.05)),
        # Its values are small, so its coefficients may be large.
        _Feature(draft.per_entry(words.context_sentiment), Deviations(score=1, band=1)),
        _Feature(vectors * vector_share, Deviations(score=0.4, band=0.45)),
    ]


def score_prior(draft: Draft, word_features: BlendFeatures, probabilities: Array | None) -> GaussianPrior:
    """`probabilities` are the word classifier's, for each row of the features. Without them, any word may be polar."""
    poles = np.zeros((len(draft.values), len(POLES)), np.float32)
    if probabilities is not None:
        poles = draft.per_entry(probabilities[:, POLES].astype(np.float32))
    # From 0 to 1: an entry is as polar as its class or its score says, whichever says more.
    by_class, by_score = poles.sum(1, keepdims=True), np.minimum(np.abs(draft.values[:, [SCORES]]), 1)
    polarity = np.maximum(1 if probabilities is None else by_class, by_score).astype(np.float32)

    features = _shared_features(draft, word_features, poles, polarity)
    matrix = np.hstack([feature.values for feature in features], dtype=np.float32)
    is_stop_word = (
        draft.per_entry(word_features.is_stop_word[:, None]) & (draft.entries["start"] == 0).to_numpy()[:, None]
    )
    shares = np.where(is_stop_word, STOP_WORD_SHARE, 1)
    matrix *= draft.is_movable[:, [SCORES]] * shares
    by_column = [np.tile(feature.coefficient_deviations, (feature.values.shape[1], 1)) for feature in features]

    deviations = np.hstack(
        [(SCORE_DEVIATION + POLAR_EXTRA_DEVIATION * polarity) * shares, np.full(polarity.shape, BAND_DEVIATION)]
    )
    is_movable = draft.is_movable
    return GaussianPrior(draft.values, deviations * is_movable, matrix, np.vstack(by_column) * is_movable.any(0))
