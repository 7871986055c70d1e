"""What blend expects of each entry's score and band before it sees the labelled posts: a Gaussian prior.

Each value is its present one, plus a linear function of the entry's features that all entries share, plus a residual
of its own. Through the shared part, a word that no labelled post holds still learns from the words like it.
The deviations were chosen on splits of the training sets in docs/benchmarks.md.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from connote.learn.blend.draft import SCORES, WIDENINGS, Draft
from connote.learn.blend.features import BlendFeatures
from connote.runtime.kernels import Array
from connote.schema import POLES

# Standard deviations of the residuals. A polar word's strength varies more by domain than a neutral word's.
SCORE_DEVIATION, POLAR_EXTRA_DEVIATION, BAND_DEVIATION = 0.25, 0.35, 0.3
NEUTRAL_VECTOR_SHARE, POLAR_EXTRA_VECTOR_SHARE = 0.3, 0.7  # likewise, a neutral word follows its vector less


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

    def extended(self, means: Array, deviations: Deviations) -> "GaussianPrior":
        """With more entries, which have no features."""
        return GaussianPrior(
            means=np.concatenate([self.means, means]),
            deviations=np.concatenate([self.deviations, np.tile(deviations, (len(means), 1))]),
            features=np.pad(self.features, ((0, len(means)), (0, 0))),
            coefficient_deviations=self.coefficient_deviations,
        )


def score_prior(draft: Draft, word_features: BlendFeatures, probabilities: Array) -> GaussianPrior:
    """`probabilities` are the word classifier's, for each row of the features."""
    scores, bands = draft.values[:, [SCORES]], draft.values[:, [WIDENINGS]]
    poles = draft.per_entry(probabilities[:, POLES].astype(np.float32))
    polarity = np.maximum(poles.sum(1, keepdims=True), np.minimum(np.abs(scores), 1)).astype(np.float32)  # 0 to 1
    vectors = draft.per_entry(
        word_features.pretrained.vectors if word_features.pretrained else word_features.context_vectors
    )
    has_vector = (
        draft.per_entry(word_features.pretrained.is_known[:, None])
        if word_features.pretrained
        else np.ones((1, 1), bool)
    )
    sides = np.hstack([np.maximum(scores, 0), np.minimum(scores, 0)])
    moved = scores - draft.entries["start"].to_numpy()[:, None]

    features = [
        # All positive or all negative scores may grow or shrink. A vector can take over part of a score, so the
        # entries without one need coefficients of their own.
        _Feature(sides * has_vector, Deviations(score=0.15, band=0.05)),
        _Feature(sides * ~has_vector, Deviations(score=0.05, band=0.02)),
        # The labels decide how much of the earlier stages' work stays, and how much of the inherited bands.
        _Feature(moved, Deviations(score=0.5, band=0)),
        _Feature(bands, Deviations(score=0, band=0.3)),
        # Every match may widen the band a little. A shift of every score would only count a post's word_features.
        _Feature(np.ones_like(scores), Deviations(score=0, band=0.02)),
        _Feature(poles, Deviations(score=0.3, band=0.1)),
        # Its values are small, so its coefficients may be large.
        _Feature(draft.per_entry(word_features.context_sentiment), Deviations(score=1, band=1)),
        _Feature(
            vectors * (NEUTRAL_VECTOR_SHARE + POLAR_EXTRA_VECTOR_SHARE * polarity), Deviations(score=0.3, band=0.3)
        ),
    ]
    deviations = np.hstack([SCORE_DEVIATION + POLAR_EXTRA_DEVIATION * polarity, np.full(scores.shape, BAND_DEVIATION)])
    matrix = np.hstack([feature.values for feature in features], dtype=np.float32)
    matrix *= draft.is_movable
    return GaussianPrior(
        means=draft.values,
        deviations=deviations * draft.is_movable,
        features=matrix,
        coefficient_deviations=np.vstack(
            [np.tile(each.coefficient_deviations, (each.values.shape[1], 1)) for each in features]
        ),
    )
