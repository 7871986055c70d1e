"""A random sample without near-duplicates. Posts are drawn by their hashes, so their order and files don't matter."""

import numpy as np

from connote.corpus.near_duplicates import leaders_of
from connote.lexicon.words import KeyedText
from connote.runtime.hashing import mix
from connote.runtime.kernels import Array, kernel
from connote.text.tokenizer import Tokens

# The candidates, among which near-duplicates are looked for. Up to the least, a larger sample holds a smaller one.
CANDIDATES_PER_POST, LEAST_CANDIDATES = 3, 20_000


@kernel
def _mix_all(hashes: Array, seed: int, out: Array) -> None:
    for at in range(len(hashes)):
        out[at] = mix(mix(hashes[at], seed), hashes[at])


def first_drawn(hashes: Array, size: int, seed: int = 0) -> Array:
    """The rows of the candidates for a sample of this size, in the order of the draw. Copies count once."""
    _mix_all(np.array(hashes), seed, keys := np.empty(len(hashes), np.int64))
    return np.unique(keys, return_index=True)[1][: max(CANDIDATES_PER_POST * size, LEAST_CANDIDATES)]


def varied_rows(candidates: KeyedText | Tokens, size: int) -> Array:
    """The first of each group of near-duplicates, until there are enough."""
    return np.sort(np.unique(leaders_of(candidates), return_index=True)[1])[:size]
