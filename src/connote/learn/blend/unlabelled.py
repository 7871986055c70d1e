"""Learning without labels, from two views of a post: the words that the starting lexicon scores, and the others.

That lexicon's label can only echo the words that it knows. But the other words should agree with it, so their scores
are fitted to it by ridge regression. Each is a function of the word's features, plus a part of its own that is shrunk
towards zero: a word moves only as far as its posts warrant. Its connotation in general text is a third view.

An opinion word leans as the rest of its posts do, without its own vote.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, lsqr

from connote.corpus.corpus import Block, Corpus
from connote.learn.blend.draft import SCORES, Draft, entry_values
from connote.learn.blend.features import BlendFeatures
from connote.learn.features.context_sentiment import CONTEXT_LEAN, post_weights
from connote.learn.labels.transfer import Prediction, TransferModel
from connote.runtime.kernels import Array
from connote.runtime.runs import positions_of
from connote.runtime.threads import parallel, together
from connote.schema import HAS_CONTEXT

SAMPLE_TOKENS = 4_000_000
PREDICTED_TOKENS = 250_000  # at a time
# The prior's standard deviations, where a label's noise has 1: of a word's own part, and of the coefficients.
OWN_DEVIATION, VECTOR_DEVIATION, CONTEXT_DEVIATION, MOOD_DEVIATION = 0.12, 0.25, 0.15, 10
SOLVER_STEPS = 30
SCORE_PER_LEAN = 1.5  # a label runs from -1 to 1, and a score further
CONNOTATION_SHARE = 0.7  # the posts have told part of it already
BAND_PER_INTENSITY = -0.5  # a word of heated posts narrows the band


class _Design(NamedTuple):
    """The regression's matrix, in factors. Its columns are each word's own part, the features, and the mean."""

    posts: csr_array  # by word, times the roots of their weights
    features: Array  # by word
    roots: Array

    def of_words(self, parameters: Array) -> Array:
        own, coefficients = np.split(parameters[:-1].astype(np.float32), [len(self.features)])
        return OWN_DEVIATION * own + self.features @ coefficients

    def forward(self, parameters: Array) -> Array:
        return self.posts @ self.of_words(parameters) + MOOD_DEVIATION * parameters[-1] * self.roots

    def backward(self, errors: Array) -> Array:
        by_word = errors.astype(np.float32) @ self.posts
        return np.concatenate(
            [OWN_DEVIATION * by_word, by_word @ self.features, [MOOD_DEVIATION * errors @ self.roots]]
        )

    def fit(self, targets: Array) -> Array:
        """What each word adds to its posts' `targets`. Their mean, the corpus's mood, is no word's doing."""
        shape = len(targets), sum(self.features.shape) + 1
        matrix = LinearOperator(shape, self.forward, self.backward, dtype=np.float64)
        return self.of_words(lsqr(matrix, targets * self.roots, damp=1, iter_lim=SOLVER_STEPS)[0])


def _word_features(features: BlendFeatures, rows: Array) -> Array:
    parts = [CONTEXT_DEVIATION * features.context_vectors[rows]]
    if features.pretrained:  # a borrowed vector is a guess from the spelling, and often a bad one
        parts.append(VECTOR_DEVIATION * features.pretrained.vectors[rows] * features.pretrained.is_known[rows, None])
    return np.hstack(parts, dtype=np.float32) * features.reliability(rows)[:, None]


def _design(posts: Block, columns: Array, features: Array) -> _Design:
    presence, roots = posts.presence(columns, len(features)), np.sqrt(post_weights(posts), dtype=np.float32)
    matrix = csr_array((roots[presence.posts], presence.items, presence.offsets), (len(posts), len(features)))
    return _Design(matrix, features, roots)


def _agreeing_values(corpus: Corpus, transfer: TransferModel, features: BlendFeatures, rows: Array) -> Array:
    """A score and a widening for these `rows` of the features."""
    posts, vocabulary = corpus.sample(SAMPLE_TOKENS), corpus.vocabulary
    parts = np.array_split(np.arange(len(posts)), min(len(posts), 1 + len(posts.tokens) // PREDICTED_TOKENS))
    predictions = parallel(lambda rows: transfer.predict(posts.take(rows)), parts)
    prediction = Prediction(*map(np.concatenate, zip(*predictions, strict=True)))
    columns = positions_of(vocabulary.ids_of(features.words["word"].gather(rows)), len(vocabulary))[posts.ids]
    if transfer.knows_seed_words:  # "fed" is in the first view where it is part of "fed up"
        columns[prediction.contributions != 0] = -1

    design = _design(posts, columns, _word_features(features, rows))
    leans, intensities = together(partial(design.fit, prediction.labels), partial(design.fit, abs(prediction.labels)))
    return entry_values(scores=SCORE_PER_LEAN * leans, widenings=BAND_PER_INTENSITY * intensities)


def _general_values(connotations: pl.DataFrame, features: BlendFeatures, rows: Array) -> Array:
    listed = features.words[rows].join(connotations, on="word", how="left", maintain_order="left")
    return (
        CONNOTATION_SHARE * listed.select("score", "band").fill_null(0).to_numpy() * features.reliability(rows)[:, None]
    )


def unlabelled_moves(
    draft: Draft, corpus: Corpus, transfer: TransferModel, features: BlendFeatures, connotations: pl.DataFrame | None
) -> Array:
    """What to add to the draft's values. Function words and shifters stay as they are."""
    moves = np.zeros_like(draft.values)
    is_opinion = draft.entries.select((pl.col("source") != "learned") & (pl.col("start") != 0)).to_series().to_numpy()
    moves[is_opinion, SCORES] = draft.per_entry(features.context_sentiment)[is_opinion, CONTEXT_LEAN]

    is_open = draft.per_entry(features.is_content[:, None])[:, 0] & ~is_opinion & draft.is_movable[:, SCORES]
    is_open &= draft.entries.select(~HAS_CONTEXT).to_series().to_numpy()
    rows = draft.entries["row"].filter(is_open).to_numpy()
    moves[is_open] = _agreeing_values(corpus, transfer, features, rows)
    if connotations is not None:
        moves[is_open] += _general_values(connotations, features, rows)
    return moves
