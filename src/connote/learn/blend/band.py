"""The neutral band of a lexicon that had no neutral labels to fit it. It is inherited, and the scores must suit it."""

from dataclasses import replace

import numpy as np
import polars as pl

from connote.corpus.corpus import Block, Corpus
from connote.learn.blend.draft import SCORES, Draft, entry_values
from connote.learn.blend.likelihood import has_neutral
from connote.learn.labels.origins import TEACHING, Origin
from connote.learn.labels.post_labels import Labels
from connote.lexicon.rules import margin_of
from connote.lexicon.scorer import Scorer
from connote.runtime.kernels import Array

SCALE = "scale"  # its name among a model's parameters
SAMPLE_TOKENS = 300_000
LEAST_POLAR, MOST_POLAR = 0.6, 0.97  # of the posts; whoever labels none as neutral expects few neutral ones
LEAST_SCALE, MOST_SCALE = 0.5, 4  # beyond these, the sample is more likely odd than the fit


def _reaches(draft: Draft, posts: Block, corpus: Corpus) -> Array:
    """Each post's margin, as a share of its band. From 1, it is polar."""
    totals = posts.scored(Scorer(draft.table(), corpus.language), corpus.vocabulary).totals
    positive, negative = totals["positive"], -totals["negative"]
    return np.maximum(margin_of(positive, negative), margin_of(negative, positive)) / totals["band"]


def _score_scale(fitted: Array, start: Array) -> float:
    """A fit to two classes is free to shrink or swell. This calls as many posts polar as the start did."""
    polar_share = np.clip(np.mean(start >= 1), LEAST_POLAR, MOST_POLAR)
    reach = np.quantile(fitted, 1 - polar_share)
    return float(np.clip(1 / (reach + 1e-6), LEAST_SCALE, MOST_SCALE))


def scale_to_band(fitted: Draft, start: Draft, labels: Labels, *, has_seed: bool) -> float:
    """Without a seed, the scores have no scale but that of the labels, whoever gave them."""
    origins = [Origin.COLUMN] if has_seed else TEACHING
    last = next((origin for origin in origins if labels.has_both_signs(origin)), None)
    if last is None or labels.classes.is_one_sided or has_neutral(labels.counts[last]):
        return 1
    corpus = labels.corpus
    posts = corpus.sample(SAMPLE_TOKENS)
    return _score_scale(_reaches(fitted, posts, corpus), _reaches(start, posts, corpus))


def rescaled(draft: Draft, scale: float) -> Draft:
    scales = np.where(draft.is_movable[:, SCORES], scale, 1)
    entries = draft.entries.with_columns(pl.col("potential", "rising") * scales)
    values = draft.values * entry_values(scores=scales, widenings=np.ones_like(scales))
    return replace(draft, entries=entries, values=values)
