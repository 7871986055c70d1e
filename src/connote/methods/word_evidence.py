"""Words with their features and seed classes: what a word classifier, or its evaluation, works on."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from connote.evidence.series import FEATURES, Series
from connote.runtime.kernels import Array

PAPER_VOCABULARY = 10_000
FEWEST_NEUTRAL = 0.05


@dataclass
class WordEvidence:
    words: pl.DataFrame  # `word`, `pos` and `count`; those of the corpus first, by falling count
    classes: Array  # by the seed, or -1
    series: Series
    features: dict[str, Array] = field(default_factory=dict)

    def paper_features(self, *names: str) -> Array:
        """Any of "sgd", "pmi", "pos" and "pmi.last", side by side."""
        last = self.features["pmi"][:, FEATURES.index("last.element")]
        return np.column_stack([last if name == "pmi.last" else self.features[name] for name in names])

    def training_classes(self) -> Array:
        """As `classes`, but a seed with few or no neutral words gets some.

        Most of the frequent words that a seed leaves out are neutral. Those with a strong orientation may not be,
        and stay unlabelled.
        """
        classes, seen = self.classes.copy(), (self.words["count"] > 0).to_numpy()
        polar = np.count_nonzero((classes >= 0) & (classes != 1) & seen)
        if np.count_nonzero((classes == 1) & seen) >= FEWEST_NEUTRAL * polar:
            return classes
        wanted = max(int(polar), 10)
        unlisted = np.flatnonzero((classes < 0) & seen)[: 3 * wanted]
        orientation = np.abs(self.paper_features("pmi.last")[unlisted, 0])
        mild = unlisted[orientation <= np.quantile(orientation, 0.7)] if len(unlisted) else unlisted
        classes[mild[np.random.default_rng(0).permutation(len(mild))[:wanted]]] = 1
        return classes
