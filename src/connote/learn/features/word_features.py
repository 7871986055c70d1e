"""Words with their features and seed classes: what a word classifier, or its evaluation, works on."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from connote.learn.features.series import SERIES_FEATURES, Series
from connote.runtime.kernels import Array
from connote.schema import NEUTRAL, NO_CLASS, POLES

PAPER_VOCABULARY = 10_000  # the commonest words, on which word classes are measured
FEWEST_NEUTRAL = 0.05  # a seed needs this many neutral words for each polar one, or gets stand-ins
FEWEST_STAND_INS, CANDIDATES_PER_STAND_IN = 10, 3
MILD_SHARE = 0.7  # of the candidates, by their orientation


@dataclass(frozen=True)
class WordFeatures:
    """The first paper's features. Each array has a row for each word."""

    words: pl.DataFrame  # `word`, `pos` and `count`; the frequent ones, which have series, come first, by falling count
    classes: Array  # by the seed, or NO_CLASS
    series: Series
    sgd: Array  # the SERIES_FEATURES of each series
    pmi: Array
    tags: Array  # the share of its tokens under each

    @property
    def counts(self) -> Array:
        return self.words["count"].to_numpy()

    @property
    def last_pmi(self) -> Array:
        """Plain PMI-SO, over all posts."""
        return self.pmi[:, SERIES_FEATURES.index("last.element")]

    @property
    def is_measured(self) -> Array:
        """Whether each is a seed word among the commonest words."""
        is_common = np.arange(len(self.words)) < min(PAPER_VOCABULARY, self.series.word_count)
        return is_common & (self.classes != NO_CLASS)

    def matrix(self, *names: str) -> Array:
        """Any of `sgd`, `pmi`, `last_pmi` and `tags`, side by side."""
        return np.column_stack([getattr(self, name) for name in names])

    def training_classes(self) -> Array:
        """As `classes`, but a seed with few or no neutral words gets some.

        Most of the frequent words that a seed leaves out are neutral. Those with a strong orientation may not be,
        and stay unlabelled.
        """
        classes, occurs = self.classes.copy(), self.counts > 0
        polar = int(np.count_nonzero(np.isin(classes, POLES) & occurs))
        if np.count_nonzero((classes == NEUTRAL) & occurs) >= FEWEST_NEUTRAL * polar:
            return classes
        wanted = max(polar, FEWEST_STAND_INS)
        candidates = np.flatnonzero((classes == NO_CLASS) & occurs)[: CANDIDATES_PER_STAND_IN * wanted]
        if len(candidates):
            orientation = np.abs(self.last_pmi[candidates])
            mild = candidates[orientation <= np.quantile(orientation, MILD_SHARE)]
            classes[np.random.default_rng(0).permutation(mild)[:wanted]] = NEUTRAL
        return classes
