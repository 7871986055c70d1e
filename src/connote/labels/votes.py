"""The second paper's post classifier (5.2): the majority of a post's polar words, with negation."""

import numpy as np

from connote.lexicon.matcher import Matches
from connote.lexicon.rules import NEGATED
from connote.runtime.kernels import Array, owners


def majority(matches: Matches, signs: Array) -> tuple[Array, Array]:
    """Each post's label, which is 1 on a tie or with no votes, and whether it has any. `signs` are the entries'."""
    votes = signs[matches.entries] * np.where(matches.rules & NEGATED, -1, 1)
    balance, cast = (np.bincount(owners(matches.offsets), v, len(matches.offsets) - 1) for v in (votes, votes != 0))
    return np.where(balance < 0, -1.0, 1.0), cast > 0
