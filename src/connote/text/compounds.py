"""Split letters that were written without blanks, as in a hashtag, into words."""

from typing import NamedTuple

import numpy as np

from connote.runtime.hashing import add_to_sieve, may_be_in, mix, slot_of
from connote.runtime.kernels import Array, int64, subroutine
from connote.text.tokenizer import EMPTY_KEY

LONGEST_WORD, LONGEST_COMPOUND = 20, 48  # letters
MOST_PIECES = 8
COST_STEPS = 8  # to a unit of natural logarithm, so that a cost fits a byte
NO_PIECE = 255  # the cost of an empty slot, and of a word that is too short and rare to be a piece
SIEVE_BYTES = 1 << 17
NO_SPLIT = 1 << 30
SPLIT = np.dtype([("cost", np.int64), ("end", np.int64), ("key", np.int64)])  # of the words from one letter onward


class WordCosts(NamedTuple):
    keys: Array  # of words, open-addressed
    costs: Array  # by slot: minus the log of the word's frequency, or NO_PIECE
    sieve: Array  # most runs of letters are no word


def word_costs_of(keys: Array, costs: Array) -> WordCosts:
    add_to_sieve(sieve := np.zeros(SIEVE_BYTES, np.uint8), keys[costs != NO_PIECE])
    return WordCosts(keys, costs, sieve)


def new_splits() -> Array:
    return np.empty(LONGEST_COMPOUND + 1, SPLIT)


@subroutine
def split_words(pieces: WordCosts, letters: Array, start: int, end: int, splits: Array) -> bool:
    """Find the likeliest words that spell these letters, by Viterbi's algorithm, and say whether there are any.

    `splits[0]` is then the first word, `splits[its end]` the second, and so on.
    """
    size = end - start
    if size > LONGEST_COMPOUND:
        return False
    splits[size]["cost"] = 0
    for first in range(size - 1, -1, -1):
        best, key = splits[first], int64(EMPTY_KEY)
        best["cost"] = NO_SPLIT
        for stop in range(first + 1, min(size, first + LONGEST_WORD) + 1):
            key = mix(key, letters[start + stop - 1])
            if (splits[stop]["cost"] < best["cost"]) & may_be_in(pieces.sieve, key):
                cost = pieces.costs[slot_of(pieces.keys, key)]
                if cost != NO_PIECE and cost + splits[stop]["cost"] < best["cost"]:
                    best["cost"], best["end"], best["key"] = cost + splits[stop]["cost"], stop, key
    count, at = 0, 0
    while splits[0]["cost"] < NO_SPLIT and at < size:
        count, at = count + 1, splits[at]["end"]
    return 1 < count <= MOST_PIECES
