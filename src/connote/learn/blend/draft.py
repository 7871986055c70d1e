"""A lexicon while its scores are being fitted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from connote.runtime.kernels import Array

SCORES, WIDENINGS = range(2)  # an entry's two values: its score, and what it adds to a post's band


def entry_values(*, scores: Any, widenings: Any) -> Array:
    """The two side by side, as SCORES and WIDENINGS number them."""
    return np.stack([scores, widenings], axis=-1)


@dataclass(frozen=True)
class Draft:
    # Beside the usual columns: `start`, the score before any post was seen, and `row`, the word's among the features.
    entries: pl.DataFrame
    values: Array  # a row for each entry, which overrules its `score` and `band`

    @property
    def is_movable(self) -> Array:
        """Whether a fit may change each entry, as a column. A correction is the user's last word."""
        return (self.entries["source"] != "corrected").to_numpy()[:, None]

    def per_entry(self, by_word: Array) -> Array:
        """Rows of features for the entries, with zeros for those that have none, such as phrases."""
        rows = self.entries["row"]
        return by_word[rows.fill_null(0).to_numpy()] * rows.is_not_null().to_numpy()[:, None]

    def table(self) -> pl.DataFrame:
        return self.entries.with_columns(score=self.values[:, SCORES], band=self.values[:, WIDENINGS])
