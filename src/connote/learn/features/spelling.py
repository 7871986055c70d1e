"""Words as bags of hashed letter n-grams, through which inflections and misspellings borrow from known words."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from connote.runtime.kernels import Array, kernel
from connote.runtime.runs import offsets_of, owners
from connote.text.keys import code_points
from connote.text.tokenizer import hash_of

BUCKETS = 1 << 17
SHORTEST, LONGEST = 3, 6
LONGEST_WORD = 30
HASH_SEED = 3  # another than the tokenizer's two


@kernel
def _grams(letters: Array, edges: Array, seed: int, out: Array) -> None:
    count = 0
    for word in range(len(edges) - 1):
        for size in range(SHORTEST, LONGEST + 1):
            for start in range(edges[word], edges[word + 1] - size + 1):
                out[count] = hash_of(letters, start, start + size, seed) >> 8 & (BUCKETS - 1)
                count += 1


def letter_grams(words: pl.Series) -> csr_array:
    """A row of unit length for each word."""
    letters, edges = code_points("<" + words.str.strip_prefix("#").str.slice(0, LONGEST_WORD) + ">")
    counts = sum(np.maximum(np.diff(edges) - size + 1, 0) for size in range(SHORTEST, LONGEST + 1))
    offsets = offsets_of(np.asarray(counts))
    columns = np.empty(offsets[-1], np.int32)
    _grams(letters, edges, HASH_SEED, columns)
    values = np.diff(offsets).astype(np.float32)[owners(offsets)] ** -0.5
    return csr_array((values, columns, offsets.astype(np.int32)), (len(words), BUCKETS))
