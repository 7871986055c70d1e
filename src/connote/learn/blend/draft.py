"""A lexicon while its scores are being fitted."""

from dataclasses import dataclass

import polars as pl

from connote.runtime.kernels import Array

SCORES, BANDS = range(2)  # the columns of an array of entries' values


@dataclass(frozen=True)
class Draft:
    # Beside the usual columns: `start`, the score before any post was seen, and `row`, the word's among the features.
    entries: pl.DataFrame
    values: Array  # each entry's score and band, which overrule those columns

    @property
    def is_movable(self) -> Array:
        """A column. A correction is the user's last word."""
        return (self.entries["source"] != "corrected").to_numpy()[:, None]

    def by_entry(self, by_word: Array) -> Array:
        """Rows of features for the entries, with zeros for those that have none, such as phrases."""
        rows = self.entries["row"]
        return by_word[rows.fill_null(0).to_numpy()] * rows.is_not_null().to_numpy()[:, None]

    def table(self) -> pl.DataFrame:
        return self.entries.with_columns(score=self.values[:, SCORES], band=self.values[:, BANDS])
