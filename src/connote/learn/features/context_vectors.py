"""Word vectors from the corpus itself: positive PMI with the commonest words nearby, reduced by PCA."""

import numpy as np

from connote.corpus.corpus import Corpus
from connote.learn.features.pretrained_vectors import unit_rows
from connote.runtime.kernels import Array, kernel
from connote.runtime.runs import positions_of
from connote.runtime.threads import parallel

CONTEXTS = 1000  # the commonest words
REACH = 3  # tokens on each side
CONTEXT_SMOOTHING = 0.75  # a power of their counts, or rare contexts would get the highest PMI
DIMENSIONS = 64
PCA_WORDS = 6000  # the commonest, whose rows are the least noisy
ROWS_AT_ONCE = 4096
CONTEXT_TOKENS = 6_000_000  # a sample of this size serves


@kernel
def _count_contexts(offsets: Array, rows: Array, ranks: Array, first_row: int, counts: Array) -> None:
    """`rows` and `ranks` are by token. A nearer context counts more."""
    for post in range(len(offsets) - 1):
        start, end = offsets[post], offsets[post + 1]
        for at in range(start, end):
            row = rows[at] - first_row
            if 0 <= row < len(counts):
                for other in range(max(start, at - REACH), min(end, at + REACH + 1)):
                    if other != at and ranks[other] < CONTEXTS:
                        counts[row, ranks[other]] += REACH + 1 - abs(other - at)


def context_vectors(corpus: Corpus, ids: Array) -> Array:
    """A unit vector for each of the words `ids`, which are in order of falling frequency."""
    posts = corpus.sample(CONTEXT_TOKENS)
    rows, ranks = positions_of(ids, len(corpus.vocabulary))[posts.ids], corpus.ranks[posts.ids]
    smoothed = np.bincount(ranks, minlength=CONTEXTS)[:CONTEXTS] ** CONTEXT_SMOOTHING + 1
    rarity = (smoothed.sum() / smoothed).astype(np.float32)  # one over each context's probability

    def positive_pmi(first_row: int, most_rows: int) -> Array:
        ratios = np.zeros((min(most_rows, len(ids) - first_row), CONTEXTS), np.float32)
        _count_contexts(posts.offsets, rows, ranks, first_row, ratios)
        ratios *= rarity
        ratios /= ratios @ (1 / rarity)[:, None] + 1  # by the word's own count
        return unit_rows(np.log(np.maximum(ratios, 1, out=ratios), out=ratios))

    common = positive_pmi(0, PCA_WORDS)
    mean = common.mean(0)
    common -= mean
    axes = np.linalg.eigh(common.T @ common).eigenvectors[:, -DIMENSIONS:]
    starts = range(PCA_WORDS, len(ids), ROWS_AT_ONCE)
    rarer = parallel(lambda first_row: (positive_pmi(first_row, ROWS_AT_ONCE) - mean) @ axes, starts)
    return unit_rows(np.concatenate([common @ axes, *rarer]))
