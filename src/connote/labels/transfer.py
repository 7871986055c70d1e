"""Models that label posts: a lexicon, or the paper's logistic regression on another corpus's words."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.errors import ConnoteError
from connote.lexicon.scorer import UNITS, Scorer
from connote.runtime.kernels import Array, owners
from connote.store.corpus import Block, Corpus, Presence, Vocabulary


class Verdicts(NamedTuple):
    log_odds: Array  # of each post being positive
    pulls: Array  # what each token adds to them

    def without_each(self, presence: Presence) -> Array:
        """For each word of each post, the label that the post would get without it.

        A word that the model knows would otherwise vote for itself.
        """
        own = np.bincount(presence.places + 1, self.pulls, len(presence.items) + 1)[1:]
        return soft_labels(self.log_odds[owners(presence.offsets)] - own)


Teacher = Callable[[Block], Verdicts]


def soft_labels(log_odds: Array) -> Array:
    """P(positive) - P(negative)."""
    return np.tanh(log_odds.astype(np.float32) / 2)


def lexicon_teacher(table: pl.DataFrame, corpus: Corpus) -> Teacher:
    scorer = Scorer(table, corpus.language)

    def verdicts(block: Block) -> Verdicts:
        matches = block.matches(scorer.matcher, corpus.vocabulary)
        each, totals = scorer.add_up(block.offsets, matches)
        pulls = np.zeros(len(block.tokens), np.float32)
        pulls[matches.starts] = each / UNITS
        for step in range(1, matches.lengths.max(initial=0)):  # each word of a phrase owns all of it
            starts = matches.starts[matches.lengths > step]
            pulls[starts + step] = pulls[starts]
        return Verdicts((totals[:, 1] + totals[:, 2]) / UNITS, pulls)

    return verdicts


def unigram_teacher(posts: Block, visible: Array, labels: Array, source: Vocabulary, target: Vocabulary) -> Teacher:
    """L2 logistic regression with C = 1 on which `visible` words a post holds."""
    from scipy.sparse import csr_array
    from sklearn.linear_model import LogisticRegression

    if not ((labels > 0).any() and (labels < 0).any()):
        raise ConnoteError("--transfer-from needs both positive and negative posts, by label or by emoticon")
    polar = np.flatnonzero(np.abs(labels) > 0)
    held = posts.presence(visible, len(source))
    matrix = csr_array((np.ones(len(held.items)), held.items, held.offsets.astype(np.int32)), (len(posts), len(source)))
    model = LogisticRegression(C=1, max_iter=300, class_weight="balanced").fit(matrix[polar], labels[polar] > 0)
    ids = source.ids_of(target.words)
    weights = np.where(ids > 0, model.coef_[0][ids], 0).astype(np.float32)

    def verdicts(block: Block) -> Verdicts:
        places = block.presence(block.ids, len(target)).places
        pulls = weights[block.ids] / np.bincount(places)[places]
        return Verdicts(np.add.reduceat(pulls, block.offsets[:-1]) + model.intercept_[0], pulls)

    return verdicts
