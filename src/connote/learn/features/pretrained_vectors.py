"""The bundled word vectors, and vectors for the hashtags and misspellings that they lack."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.runtime.kernels import Array, Index, int64, kernel, mix, slot_of
from connote.text.keys import code_points, keys_of
from connote.text.tokenizer import SEED_SHIFT, SPELLING, hash_of

LONGEST_PART, LONGEST_COMPOUND = 20, 40  # letters
LONG_PART = 5  # a part's vector counts by the square of its letters, up to this many


def unit_rows(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-6))


class Embedded(NamedTuple):
    vectors: Array
    is_known: Array  # whether each is the word's own


class _Cuts(NamedTuple):
    """For each start of a word: the cost of its best cut into known words, and that cut's last part."""

    costs: Array
    starts: Array
    rows: Array


class PretrainedVectors:
    """`words` are in order of falling frequency."""

    def __init__(self, words: pl.Series, vectors: Array) -> None:
        self._stored, self.index = vectors, Index(keys_of(words))

    @cached_property
    def vectors(self) -> Array:
        return unit_rows(self._stored.astype(np.float32))

    def embed(self, words: pl.Series) -> Embedded:
        """An unknown word borrows from the known words that spell it."""
        rows = self.index.find(keys_of(words))
        vectors, unknown = self.vectors[rows] * (rows >= 0)[:, None], np.flatnonzero(rows < 0)
        spelled = words.gather(unknown).str.replace_all(r"^#|'s$|[-_ ]", "")
        borrowed = np.zeros((len(unknown), self.vectors.shape[1]), np.float32)
        size = LONGEST_COMPOUND + 1
        cuts = _Cuts(np.empty(size), np.empty(size, np.int64), np.empty(size, np.int64))
        _borrow(*code_points(spelled), self.index.slots, self.index.numbers, self.vectors, cuts, borrowed)
        vectors[unknown] = unit_rows(borrowed)
        return Embedded(vectors, rows >= 0)


@kernel
def _row_of(letters: Array, start: int, end: int, slots: Array, rows: Array) -> int:
    """A spelling's row, or else that of the spelling with its doubled letters made single, or with one of them."""
    row = rows[slot_of(slots, hash_of(letters, start, end, int64(SPELLING)))]
    for skipped in range(start, end if row < 0 and end - start > 3 else start):
        key = int64(SPELLING) << SEED_SHIFT
        for at in range(start, end):
            if at == start or letters[at] != letters[at - 1] or (skipped != start and at != skipped):
                key = mix(key, letters[at])
        found = rows[slot_of(slots, key)]
        row = found if found >= 0 and (row < 0 or found < row) else row
    return row


@kernel
def _cut(letters: Array, first: int, size: int, slots: Array, rows: Array, cuts: _Cuts) -> None:
    """Viterbi's search for the likeliest known words that spell this one. A word's row is its frequency rank."""
    cuts.costs[0] = 0
    for end in range(1, size + 1):
        cuts.costs[end] = np.inf
        for start in range(max(0, end - LONGEST_PART), end):
            is_whole = start == 0 and end == size
            if is_whole:
                row = _row_of(letters, first, first + size, slots, rows)
            else:
                row = rows[slot_of(slots, hash_of(letters, first + start, first + end, int64(SPELLING)))]
            rarest = 12 ** (end - start) + 20  # rare words of a few letters would spell anything
            if row >= 0 and (is_whole or row < rarest):
                cost = cuts.costs[start] + np.log(10.0 * row + 100)  # by Zipf's law, -log of its probability
                if cost < cuts.costs[end]:
                    cuts.costs[end], cuts.starts[end], cuts.rows[end] = cost, start, row


@kernel
def _borrow(letters: Array, edges: Array, slots: Array, rows: Array, vectors: Array, cuts: _Cuts, out: Array) -> None:
    """Add up the vectors of each spelling's parts."""
    for word in range(len(out)):
        end = edges[word + 1] - edges[word]
        if end > LONGEST_COMPOUND:
            continue
        _cut(letters, edges[word], end, slots, rows, cuts)
        while end > 0 and cuts.costs[end] < np.inf:
            row, start = cuts.rows[end], cuts.starts[end]
            for d in range(out.shape[1]):
                out[word, d] += vectors[row, d] * min(end - start, LONG_PART) ** 2
            end = start
