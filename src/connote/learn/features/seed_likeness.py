"""How much each word is like the seed's polar words, in the words around it and in its spelling."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import lsqr

from connote.corpus.corpus import Corpus
from connote.learn.features.context_vectors import context_vectors
from connote.learn.features.spelling import letter_grams
from connote.learn.validation import grouped_folds, stem_groups
from connote.metrics import auc, relative_ranks
from connote.runtime.kernels import Array
from connote.runtime.threads import parallel

LIKENESS_FEATURES = ("contexts like the seed's", "spelling like the seed's")
FOLDS = 4
RIDGE, RIDGE_STEPS = 1.0, 15
HALF_RELIABLE = 10  # posts; the vector of a word that is seen this often has half its variance


def _held_out_likeness(features: Array | csr_array, is_polar: Array, folds: Array) -> Array:
    """Ridge regression from the other folds' words, so that no word of the seed speaks for itself or its stem."""
    targets = is_polar - is_polar.mean()

    def of_fold(fold: int) -> Array:
        training = np.flatnonzero(folds != fold)
        weights = lsqr(features[training], targets[training], damp=np.sqrt(RIDGE), iter_lim=RIDGE_STEPS)[0]
        return np.where(folds == fold, features @ weights, 0)

    likeness = np.sum(list(parallel(of_fold, range(FOLDS))), axis=0)
    # A seed that is too small to find its own words says nothing of others.
    trust = np.nan_to_num(2 * auc(is_polar, likeness) - 1).clip(0)
    return trust * (relative_ranks(likeness) - 0.5)


def likeness_features(corpus: Corpus, ids: Array, is_polar: Array) -> Array:
    """The LIKENESS_FEATURES of the words `ids`, which are in order of falling frequency. Each is from -0.5 to 0.5."""
    words, posts = corpus.vocabulary.words.gather(ids), corpus.counts.posts[ids]
    folds = grouped_folds(stem_groups(words, corpus.language), is_polar, FOLDS)
    contexts = context_vectors(corpus, ids) * np.sqrt(posts / (posts + HALF_RELIABLE))[:, None]
    columns = [_held_out_likeness(features, is_polar, folds) for features in (contexts, letter_grams(words))]
    return np.column_stack(columns).astype(np.float32)
