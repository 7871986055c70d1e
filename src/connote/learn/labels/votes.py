"""The second paper's post classifier (5.2): the majority of a post's polar words, with negation."""

from typing import NamedTuple

import numpy as np
import polars as pl

from connote.lexicon.entries import completed
from connote.lexicon.matcher import Matcher, Matches
from connote.lexicon.shifters import OF_POSITIVE, with_any_shifters
from connote.runtime.kernels import Array
from connote.runtime.runs import sums_by_run
from connote.schema import SIGN
from connote.text.language import Language


class Votes(NamedTuple):
    labels: Array  # for each post: -1, or 1 also on a tie or with no votes
    has_votes: Array


class Voters:
    """`words` has `word` and `label`, and perhaps `pos` and `count`. As in the paper, negation reverses a vote."""

    def __init__(self, words: pl.DataFrame, language: Language) -> None:
        entries = with_any_shifters(completed(words.select(pl.col("^(word|pos|label|count)$")), language), language)
        self.matcher = Matcher(entries, language, guesses=False)
        self.words = entries["word"]  # of the matcher's entries, shifters too
        self._signs = entries.select(SIGN).to_series().to_numpy()

    def votes(self, matches: Matches) -> Array:
        """1, -1 or 0 for each match. Of the declared shifters, only a negator has a multiplier below zero."""
        return self._signs[matches.entries] * np.sign(matches.records["factors"][:, OF_POSITIVE])

    def majority(self, matches: Matches) -> Votes:
        votes = self.votes(matches)
        balance = sums_by_run(votes, matches.offsets)
        return Votes(np.where(balance < 0, -1.0, 1.0), sums_by_run(votes != 0, matches.offsets) > 0)
