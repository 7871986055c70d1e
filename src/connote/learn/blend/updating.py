"""Move a few of a fitted lexicon's scores by a few more posts. The others stay, and explain their part of a post."""

from dataclasses import replace

import numpy as np
import polars as pl

from connote.corpus.corpus import Corpus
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


def _moving(draft: Draft, is_moving: pl.Expr) -> Draft:
    return replace(draft, entries=draft.entries.with_columns(is_ignored=~is_moving))


def update_blend(
    options: WordClassOptions, model: Model, words: pl.Series, corpus: Corpus, labels: Labels, prior: Prior
) -> pl.DataFrame:
    """No phrase is added, since that takes the evidence of all the posts."""
    options = replace(options, min_count=min(options.min_count or FEWEST_POSTS, FEWEST_POSTS))
    features = blend_features(options, corpus, labels, prior, other_words=words.clear())
    # These posts' own vectors have other axes than those that the classifier was trained on.
    comparable = replace(features, context_vectors=np.zeros_like(features.context_vectors)).combined
    probabilities = WordClasses(**model.parameters).probabilities(features.words["word"], comparable)
    entries, stages = model.entries, ScoreStages(corpus, prior, features, probabilities, finds_phrases=False)

    is_open = pl.col("word").is_in(words.implode()) & (pl.col("pos") == ANY)
    is_new = ~pl.col("word").is_in(entries.filter(pos=ANY)["word"].implode()) & (pl.col("pos") == ANY)
    table = first_draft(entries, features, probabilities, prior).entries.filter(is_open | ~is_new)
    draft = Draft(table, table.select("score", "band").to_numpy())

    draft = stages.from_context(_moving(draft, is_open & is_new), labels)  # the others have had that step
    draft = stages.from_emoticons(_moving(draft, is_open), labels)
    draft = stages.from_own_labels(draft, labels)
    moved = reconciled(draft.table().filter(is_open)).select(entries.columns)
    return pl.concat([entries.filter(~is_open), moved], how="vertical_relaxed")
