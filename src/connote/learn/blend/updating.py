"""Move a few of a fitted lexicon's scores by a few more posts. The others stay, and explain their part of a post."""

from dataclasses import replace

import numpy as np
import polars as pl

from connote.corpus.corpus import Corpus
from connote.learn.blend.band import SCALE, rescaled
from connote.learn.blend.draft import Draft
from connote.learn.blend.entries import first_draft
from connote.learn.blend.features import blend_features
from connote.learn.blend.reconcile import reconciled
from connote.learn.blend.stages import ScoreStages
from connote.learn.blend.word_classes import WordClasses
from connote.learn.labels.post_labels import Labels
from connote.learn.method import WordClassOptions
from connote.learn.model import Model
from connote.learn.prior import Prior
from connote.schema import ANY

FEWEST_POSTS = 3  # of these, for a word to be described


def _draft_of(entries: pl.DataFrame) -> Draft:
    return Draft(entries, entries.select("score", "band").to_numpy())


def _moving(draft: Draft, is_moving: pl.Expr) -> Draft:
    return replace(draft, entries=draft.entries.with_columns(is_ignored=~is_moving))


def update_blend(
    options: WordClassOptions, model: Model, words: pl.Series, corpus: Corpus, labels: Labels, prior: Prior
) -> pl.DataFrame:
    options = replace(options, min_count=min(options.min_count or FEWEST_POSTS, FEWEST_POSTS))
    features = blend_features(options, corpus, labels, prior, other_words=words.clear())
    word_classes = WordClasses(*(model.parameters[name] for name in WordClasses._fields))
    # These posts' own vectors have other axes than those that the classifier was trained on.
    comparable = replace(features, context_vectors=np.zeros_like(features.context_vectors)).combined
    probabilities = word_classes.probabilities(features.words["word"], comparable)
    entries, stages = model.entries, ScoreStages(corpus, prior, features, probabilities, is_update=True)

    is_open = pl.col("word").is_in(words.implode()) & (pl.col("pos") == ANY)
    is_new = ~pl.col("word").is_in(entries.filter(pos=ANY)["word"].implode()) & (pl.col("pos") == ANY)
    scale = float(model.parameters[SCALE])  # scores are fitted at the size that they had before it
    unscaled = rescaled(_draft_of(entries.with_columns(is_ignored=False)), 1 / scale).table().drop("is_ignored")
    draft = _draft_of(first_draft(unscaled, features, probabilities, prior).entries.filter(is_open | ~is_new))

    draft = stages.from_context(_moving(draft, is_open & is_new), labels)  # the others have had that step
    draft = stages.from_emoticons(_moving(draft, is_open), labels)
    draft = stages.from_own_labels(draft, labels)
    moved = reconciled(rescaled(draft, scale).table().filter(is_open)).select(entries.columns)
    return pl.concat([entries.filter(~is_open), moved], how="vertical_relaxed")
