"""The signs of the words that stand near each word: the second paper's graph, with the seed's signs spread over it."""

from typing import NamedTuple

import numpy as np

from connote.corpus.corpus import Corpus
from connote.learn.features.cooccurrence import WINDOW, flipping_words
from connote.learn.validation import grouped_folds, stem_groups
from connote.runtime.kernels import Array, kernel
from connote.runtime.runs import positions_of
from connote.text import tokenizer as tok

NEIGHBOUR_TOKENS = 6_000_000  # a sample of this size serves
FOLDS = 8
PRIOR_WEIGHT = 2  # of average neighbours, that every word starts with
GUESS_SLOPE, SUREST_GUESS = 2, 0.5  # from a word's first lean to what it passes on; a seed word passes on 1 or -1


class _Text(NamedTuple):
    """By token."""

    rows: Array  # of its word, or -1
    flags: Array
    flips: Array  # whether it is a negator or a contrast


@kernel
def _add_neighbours(text: _Text, signs: Array, sums: Array, sizes: Array) -> None:
    """A neighbour counts by its nearness, and the other way beyond a flip. The edges are never stored."""
    for at in range(len(text.rows)):
        row, side = text.rows[at], 1
        for other in range(at + 1, min(len(text.rows), at + WINDOW + 1) if row >= 0 else 0):
            if text.flags[other] & tok.SENTENCE:
                break
            neighbour, nearness = text.rows[other], np.float32(1 / (other - at))
            if neighbour >= 0 and neighbour != row:
                for fold in range(FOLDS):
                    sums[row, fold] += side * nearness * signs[neighbour, fold]
                    sums[neighbour, fold] += side * nearness * signs[row, fold]
                    sizes[row, fold] += nearness * abs(signs[neighbour, fold])
                    sizes[neighbour, fold] += nearness * abs(signs[row, fold])
            if text.flips[other]:
                side = -1


def _leans(text: _Text, signs: Array) -> Array:
    """How much more positive each word's neighbours are than any word's."""
    sums, sizes = np.zeros_like(signs), np.zeros_like(signs)
    _add_neighbours(text, signs, sums, sizes)
    average = sums.sum(0) / np.maximum(sizes.sum(0), 1)
    return (sums - average * sizes) / (sizes + PRIOR_WEIGHT)


def neighbour_lean(corpus: Corpus, ids: Array, seed_signs: Array) -> Array:
    """For the words `ids`, whose `seed_signs` are 1, 0, -1 or NaN. It goes two steps, the second by way of any word.

    Each fold of stems has a column, in which its own signs are hidden, or they would come back to it.
    """
    posts, vocabulary, flips = corpus.sample(NEIGHBOUR_TOKENS), corpus.vocabulary, flipping_words(corpus)
    text = _Text(positions_of(ids, len(vocabulary))[posts.ids], posts.flags, flips[posts.ids])

    folds = grouped_folds(stem_groups(vocabulary.words.gather(ids), corpus.language), np.zeros(len(ids)), FOLDS)
    is_given = ~np.isnan(seed_signs)[:, None] & (folds[:, None] != np.arange(FOLDS))
    given = np.where(is_given, seed_signs[:, None], 0).astype(np.float32)
    guesses = SUREST_GUESS * np.tanh(GUESS_SLOPE * _leans(text, given))
    return _leans(text, np.where(is_given, given, guesses))[np.arange(len(ids)), folds]
