"""What a method gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import polars as pl
from scipy.sparse import csr_array

from connote.learn.features.series import Series
from connote.learn.features.word_features import WordFeatures
from connote.learn.labels.post_labels import Labels
from connote.runtime.kernels import Array
from connote.schema import ENTRY_COLUMNS

WORD_COLUMNS = {name: ENTRY_COLUMNS[name] for name in ("word", "pos", "count")}


class SeedPredictions(NamedTuple):
    """Seed words' classes, and the probabilities that a classifier gave them without having seen them."""

    classes: Array
    probabilities: Array


@dataclass(frozen=True)
class Diagnostics:
    """What the card and the report show of a fit. None of it is stored."""

    # The words that the next three describe, in order.
    words: pl.DataFrame = field(default_factory=partial(pl.DataFrame, schema=WORD_COLUMNS))
    series: Series | None = None
    features: Array | None = None  # by which the report finds similar words
    graph: csr_array | None = None
    seed_predictions: SeedPredictions | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Model:
    entries: pl.DataFrame  # at full precision, and perhaps with words that the user ignores or corrects
    diagnostics: Diagnostics = Diagnostics()
    parameters: Mapping[str, Array] = field(default_factory=dict)  # that a state keeps with them, for `Method.update`

    def refitted(self, labels: Labels) -> "Model | None":
        """Learn from the held-out labels too, once they have measured this model. With None, `fit` is run again."""
        return None

    def trial_entries(self, labels: Labels) -> pl.DataFrame:
        """The entries of `refitted`, only to be scored with. A method may leave out what no score depends on."""
        if (model := self.refitted(labels)) is None:
            raise NotImplementedError("a method that learns the user's labels last needs a model with `refitted`")
        return model.entries

    def unfitted(self) -> "Model | None":
        """The model before any post moved its scores, if it has one. A build falls back on it if they did harm."""
        return None


@dataclass(frozen=True)
class WordTask:
    """Words to cross-validate on."""

    features: WordFeatures
    remove_outliers: bool
    # The method's own classifier, if it is not the paper's SVM: from a mask of training rows and the test rows, to
    # the test rows' probabilities.
    classify: Callable[[Array, Array], Array] | None = None
