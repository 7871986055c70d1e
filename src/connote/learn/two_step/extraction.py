"""Step one (section 4): the words that are likeliest to carry opinion."""

from typing import NamedTuple

import numpy as np

from connote.corpus.corpus import Corpus
from connote.errors import ConnoteError
from connote.learn.coverage import frequent_words
from connote.learn.features.contrast import (
    CONTRAST_FEATURES,
    Collections,
    Frequencies,
    contrast_features,
    frequencies_from,
    frequencies_in,
    split_frequencies,
)
from connote.learn.features.seed_likeness import LIKENESS_FEATURES, likeness_features
from connote.learn.method import VocabularyOptions
from connote.learn.prior import Prior
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.text import tokenizer as tok

FEATURES = CONTRAST_FEATURES + LIKENESS_FEATURES
CANDIDATES, EXTRACTED = 40_000, 5000
FEWEST_POSTS = 4  # that a candidate must be in
FEWEST_CANDIDATES = 10


class OpinionWords(NamedTuple):
    ids: Array  # best first
    probabilities: Array


def _collections(corpus: Corpus, prior: Prior, ids: Array) -> Collections:
    words = corpus.vocabulary.words.gather(ids)

    def in_other(other: Corpus) -> Frequencies:
        return frequencies_in(other).of(other.vocabulary.ids_of(words))

    if "contrast" in prior.corpora:
        rich, contrast = frequencies_in(corpus).of(ids), in_other(prior.corpora["contrast"])
    else:
        subjective = prior.word_lists.get("subjective_words", prior.polar_seeds["word"])
        rich, contrast = (part.of(ids) for part in split_frequencies(corpus, corpus.vocabulary.is_among(subjective)))

    if "general" in prior.corpora:
        return Collections(rich, contrast, in_other(prior.corpora["general"]))
    if prior.news_counts is not None:
        return Collections(rich, contrast, frequencies_from(prior.news_counts, words))
    raise ConnoteError(
        f"two-step needs general texts in {corpus.language.name}, such as news; name them with --general"
    )


def candidate_features(options: VocabularyOptions, corpus: Corpus, prior: Prior) -> tuple[Array, Array]:
    """The candidates' word ids, and their FEATURES."""
    progress.step("comparing collections")
    ids = frequent_words(corpus, prior, options, CANDIDATES, FEWEST_POSTS)
    # Shifters act on opinion words, and the features count on that, so they are none themselves.
    is_shifter = corpus.vocabulary.is_among([word for kind in prior.language.shifters for word in kind])
    is_function_word = corpus.counts.is_function_word  # a small corpus's best words would include them
    ids = ids[((corpus.vocabulary.kinds == tok.WORD) & ~is_shifter & ~is_function_word)[ids]]
    if len(ids) < FEWEST_CANDIDATES:
        raise ConnoteError(
            f"two-step needs at least {FEWEST_CANDIDATES} words that recur; add posts, or use --method blend"
        )
    by_contrast = contrast_features(corpus, ids, _collections(corpus, prior, ids))
    by_likeness = likeness_features(corpus, ids, corpus.vocabulary.is_among(prior.polar_seeds["word"])[ids])
    return ids, np.hstack([by_contrast, by_likeness])


def opinion_words(options: VocabularyOptions, corpus: Corpus, prior: Prior) -> OpinionWords:
    ids, features = candidate_features(options, corpus, prior)
    probabilities = prior.opinion_model.probabilities(features)
    best = np.argsort(-probabilities, kind="stable")[:EXTRACTED]
    return OpinionWords(ids[best], probabilities[best])
