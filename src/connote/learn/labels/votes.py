"""The second paper's post classifier (5.2): the majority of a post's polar words, with negation."""

from typing import NamedTuple

import numpy as np

from connote.lexicon.matcher import Matches
from connote.lexicon.rules import NEGATED
from connote.runtime.kernels import Array, sums_by_run


class Votes(NamedTuple):
    labels: Array  # for each post: -1, or 1 also on a tie or with no votes
    has_votes: Array


def majority(matches: Matches, signs: Array) -> Votes:
    """`signs` are the entries'."""
    votes = signs[matches.entries] * np.where(matches.rule_bits & NEGATED, -1, 1)
    balance = sums_by_run(votes, matches.offsets)
    return Votes(np.where(balance < 0, -1.0, 1.0), sums_by_run(votes != 0, matches.offsets) > 0)
