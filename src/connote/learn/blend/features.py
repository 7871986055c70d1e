"""The features by which blend tells one word from another."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from connote.corpus.corpus import Corpus
from connote.learn.coverage import frequent_words
from connote.learn.features.context_sentiment import context_sentiment
from connote.learn.features.context_vectors import context_vectors
from connote.learn.features.neighbour_lean import neighbour_lean
from connote.learn.features.pretrained_vectors import Embedded
from connote.learn.features.series import SERIES_FEATURES, Series, orientation_series
from connote.learn.features.usage import usage_features
from connote.learn.features.word_features import WordFeatures
from connote.learn.labels.origins import TEACHING, Origin
from connote.learn.labels.post_labels import Labels
from connote.learn.method import WordClassOptions
from connote.learn.prior import Prior
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.runtime.runs import positions_of
from connote.runtime.threads import together
from connote.schema import ANY, NEUTRAL, NO_CLASS
from connote.text.tags import FUNCTION_TAGS, TAGS

MOST_WORDS = 60_000
SERIES_POINTS = 48  # blend uses only their level and spread, for which few points serve
SERIES_TOKENS = 12_000_000  # of each kind of label; a series takes its posts in turn, so no cluster can share it out
HALF_RELIABLE = 10  # posts; what the corpus shows of a word seen this often counts half
HALF_USED = 2  # posts
COMMONEST_WORDS = 150
OUTLIER = 3  # standard deviations, towards which larger values are squashed
# How far each kind of feature sets two words apart, where pretrained vectors count 1.
CONTEXT_VECTOR_WEIGHT = 0.35
ORIENTATION_WEIGHT = 0.15  # for each of its four columns
TAG_WEIGHT = 0.2
CONTEXT_SENTIMENT_WEIGHT = 0.2
NEIGHBOUR_WEIGHT = 0.08
USAGE_WEIGHT = 0.06  # for each of its four columns
RELIABILITY_WEIGHT = 0.2
WITHOUT_PRETRAINED = 2.5  # the corpus's features then have to fill the kernel's width alone


def _standardised(values: Array, reliability: Array) -> Array:
    """Centred and scaled on the words that are seen often, and drawn to zero for the others."""
    weights = reliability + 1e-9
    centred = values - np.average(values, 0, weights)
    deviations = np.sqrt(np.average(centred**2, 0, weights)) + 1e-3
    return np.tanh(centred / deviations / OUTLIER) * OUTLIER * reliability[:, None]


@dataclass(frozen=True)
class BlendFeatures(WordFeatures):
    """Those from the corpus are zero for the words that are not frequent in it."""

    context_sentiment: Array
    context_vectors: Array
    pretrained: Embedded | None
    # The second paper's evidence. It adds nothing to pretrained vectors, so beside those these have no columns.
    neighbours: Array
    usage: Array

    @property
    def is_content(self) -> Array:
        """Whether each is a frequent word of the corpus, and no stop word."""
        return (np.arange(len(self.words)) < self.series.word_count) & ~self.is_stop_word

    @property
    def is_stop_word(self) -> Array:
        """A function word, or one of the language's commonest verbs, such as "did" and "get"."""
        is_function_word = self.tags[:, [TAGS.index(tag) for tag in FUNCTION_TAGS]].sum(1) >= 0.5
        if self.pretrained is None:
            return is_function_word
        is_common = self.pretrained.is_known & (self.pretrained.ranks < COMMONEST_WORDS)
        return is_function_word | (is_common & (self.tags.argmax(1) == TAGS.index("V")))

    def reliability(self, rows: Array) -> Array:
        """From 0 to 1: how far a general guess at each word applies, by how much the corpus uses it."""
        return (self.counts[rows] / (self.counts[rows] + HALF_USED)).astype(np.float32)

    @cached_property
    def combined(self) -> Array:
        """All side by side, each scaled to its share of the distance between two words."""
        is_frequent = np.arange(len(self.words)) < self.series.word_count
        reliability = is_frequent * self.counts / (self.counts + HALF_RELIABLE)
        mean, deviation = SERIES_FEATURES.index("mean"), SERIES_FEATURES.index("sd")
        orientation = np.column_stack([self.sgd[:, mean], self.sgd[:, deviation], self.pmi[:, mean], self.last_pmi])
        from_corpus = [
            self.context_vectors * reliability[:, None] * CONTEXT_VECTOR_WEIGHT,
            _standardised(orientation, reliability) * ORIENTATION_WEIGHT,
            self.tags * np.sqrt(reliability)[:, None] * TAG_WEIGHT,
            _standardised(self.context_sentiment, reliability) * CONTEXT_SENTIMENT_WEIGHT,
            _standardised(self.neighbours, reliability) * NEIGHBOUR_WEIGHT,
            _standardised(self.usage, reliability) * USAGE_WEIGHT,
        ]
        frequency = RELIABILITY_WEIGHT * reliability[:, None]
        if self.pretrained is None:
            return np.hstack([*(part * WITHOUT_PRETRAINED for part in from_corpus), frequency], dtype=np.float32)
        return np.hstack([*from_corpus, frequency, self.pretrained.vectors], dtype=np.float32)


def blend_series(options: WordClassOptions, labels: Labels, ids: Array) -> Series:
    """Transferred labels would only echo the model's words. They count through the context's sentiment instead."""
    rows = positions_of(ids, len(labels.corpus.vocabulary))
    return orientation_series(
        labels.thinned(TEACHING, SERIES_TOKENS),
        lambda block: rows[block.ids],
        len(ids),
        options.window,
        most_points=SERIES_POINTS,
        without=Origin.TRANSFER,
    )


def _neighbours_and_usage(corpus: Corpus, prior: Prior, ids: Array) -> tuple[Array, Array]:
    if prior.vectors or not prior.has_seed:  # without a seed, no word is classified
        return np.empty((len(ids), 0)), np.empty((len(ids), 0))
    classes = prior.seed_classes(corpus.vocabulary.words.gather(ids))
    lean = neighbour_lean(corpus, ids, np.where(classes == NO_CLASS, np.nan, classes - NEUTRAL))
    return lean[:, None], np.column_stack(list(usage_features(corpus, ids).values()))


def blend_features(
    options: WordClassOptions, corpus: Corpus, labels: Labels, prior: Prior, other_words: pl.Series
) -> BlendFeatures:
    """For the corpus's frequent words, and then for the `other_words` that are not among them."""
    progress.step("gathering evidence for each word")
    ids = frequent_words(corpus, prior, options, MOST_WORDS)
    frequent = corpus.vocabulary.words.gather(ids)
    words = pl.concat([frequent, other_words.filter(~other_words.is_in(frequent.implode())).unique().sort()])

    def padded(values: Array) -> Array:
        return np.pad(values, ((0, len(words) - len(ids)), (0, 0)))

    series, sentiment, vectors, (neighbours, usage) = together(
        partial(blend_series, options, labels, ids),
        partial(context_sentiment, labels, ids),
        partial(context_vectors, corpus, ids),
        partial(_neighbours_and_usage, corpus, prior, ids),
    )
    sgd, pmi = series.features()
    tag_counts = corpus.counts.by_tag[ids]
    return BlendFeatures(
        words=pl.DataFrame({"word": words, "pos": ANY, "count": corpus.posts_with(words)}),
        classes=prior.seed_classes(words),
        series=series,
        sgd=padded(sgd),
        pmi=padded(pmi),
        tags=padded((tag_counts / tag_counts.sum(1, keepdims=True)).astype(np.float32)),
        context_sentiment=padded(sentiment),
        context_vectors=padded(vectors),
        pretrained=prior.vectors.embed(words) if prior.vectors else None,
        neighbours=padded(neighbours),
        usage=padded(usage),
    )
