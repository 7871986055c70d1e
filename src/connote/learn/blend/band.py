"""The neutral band of a lexicon that had no neutral labels to fit it. It is inherited, and the scores must suit it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.corpus import Block, Corpus
from connote.learn.blend.draft import SCORES, Draft, entry_values
from connote.learn.blend.likelihood import has_neutral
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import Labels
from connote.lexicon.rules import margin_of, plain_band
from connote.lexicon.scorer import Scorer
from connote.runtime.kernels import Array

SAMPLE_TOKENS = 300_000
LEAST_POLAR, MOST_POLAR = 0.6, 0.97  # of the posts; whoever labels none as neutral expects few neutral ones
LEAST_SCALE, MOST_SCALE = 0.5, 4  # beyond these, the sample is more likely odd than the fit
FEWEST_POSTS = 2000  # a smaller corpus may just be factual, so its bands stay
BAND_SHARES = np.linspace(1, 0, 11)


class _Margins(NamedTuple):
    """A post is polar when its `margin` reaches its plain band and its `widening`."""

    margin: Array
    plain: Array
    widening: Array

    def polar_share(self, score_scale: float = 1, band_share: float = 1) -> float:
        return float(np.mean(score_scale * self.margin >= self.plain + band_share * self.widening))


def _margins(draft: Draft, posts: Block, corpus: Corpus) -> _Margins:
    totals = posts.scored(Scorer(draft.table(), corpus.language), corpus.vocabulary).totals
    positive, negative = totals["positive"], -totals["negative"]
    margin = np.maximum(margin_of(positive, negative), margin_of(negative, positive))
    plain = plain_band(posts.lengths)
    return _Margins(margin, plain, totals["band"] - plain)


def _score_scale(fitted: _Margins, start: _Margins) -> float:
    """A fit to two classes is free to shrink or swell. This calls as many posts polar as the start did."""
    polar_share = np.clip(start.polar_share(), LEAST_POLAR, MOST_POLAR)
    reach = np.quantile(fitted.margin / (fitted.plain + fitted.widening), 1 - polar_share)
    return float(np.clip(1 / (reach + 1e-6), LEAST_SCALE, MOST_SCALE))


def rescaled_to_band(fitted: Draft, start: Draft, labels: Labels) -> Draft:
    corpus, was_fitted = labels.corpus, labels.column_has_both_signs
    if was_fitted and has_neutral(labels.counts[Origin.COLUMN]):
        return fitted
    posts = corpus.sample(SAMPLE_TOKENS)
    margins = _margins(fitted, posts, corpus)
    score_scale = _score_scale(margins, _margins(start, posts, corpus)) if was_fitted else 1.0

    # In news nearly every post has words that widen the band, such as "says". Shrink that until enough are polar.
    band_share = 1.0
    if corpus.size >= FEWEST_POSTS:
        band_share = next((share for share in BAND_SHARES if margins.polar_share(score_scale, share) >= LEAST_POLAR), 0)
    rescaled = fitted.values * entry_values(scores=score_scale, widenings=band_share)
    entries = fitted.entries.with_columns(
        pl.col("potential", "rising") * np.where(fitted.is_movable[:, SCORES], score_scale, 1)
    )
    return replace(fitted, entries=entries, values=np.where(fitted.is_movable, rescaled, fitted.values))
