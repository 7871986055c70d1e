"""A lexicon while its scores are being fitted."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from connote.runtime.kernels import Array
from connote.schema import IS_PURE_SHIFTER, classes_in

SCORES, WIDENINGS = range(2)  # an entry's two values: its score, and what it adds to a post's band
STEP = "step_"


def entry_values(*, scores: Any, widenings: Any) -> Array:
    """The two side by side, as SCORES and WIDENINGS number them."""
    return np.stack([scores, widenings], axis=-1)


@dataclass(frozen=True)
class Draft:
    # Beside the usual columns: `start`, the score before any post was seen; `row`, the word's among the features;
    # `is_ignored`, for an entry that only keeps a name from being scored by its words; and the `steps` of the stages.
    entries: pl.DataFrame
    values: Array  # a row for each entry, which overrules its `score` and `band`

    @property
    def is_movable(self) -> Array:
        """Whether a fit may change each of the `values`.

        "not" would get a score, since complaints hold it more than praise. But "falls" may, since a domain has things
        of its own that rise and fall.
        """
        is_free = ~pl.col("is_ignored").fill_null(False)
        has_bands = not classes_in(self.entries).is_one_sided  # "not angry" could cancel no band
        stays_zero = IS_PURE_SHIFTER & ~pl.col("shifter").is_in(["rise", "fall"])
        return self.entries.select(score=is_free & ~stays_zero, band=is_free & has_bands).to_numpy()

    def per_entry(self, by_word: Array) -> Array:
        """Rows of features for the entries, with zeros for those that have none, such as phrases."""
        rows = self.entries["row"]
        return by_word[rows.fill_null(0).to_numpy()] * rows.is_not_null().to_numpy()[:, None]

    @property
    def steps(self) -> Array:
        """A column for each stage so far, if any."""
        columns = [column.fill_null(0) for column in self.entries if column.name.startswith(STEP)]
        return np.reshape(columns, (len(columns), len(self.entries))).T

    def after(self, stage: str, before: Array) -> "Draft":
        """Note how far a stage moved each score from `before`, so that a later one can judge it."""
        step = pl.Series(STEP + stage, self.values[:, SCORES] - before[:, SCORES])
        return replace(self, entries=self.entries.with_columns(step))

    def table(self) -> pl.DataFrame:
        return self.entries.with_columns(score=self.values[:, SCORES], band=self.values[:, WIDENINGS])
