"""The bundled word vectors, and vectors for the hashtags and misspellings that they lack."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.runtime.hashing import Index, mix, slot_of
from connote.runtime.kernels import Array, inlined, int64, kernel, subroutine
from connote.text.compounds import (
    COST_STEPS,
    LONGEST_COMPOUND,
    NO_PIECE,
    WordCosts,
    new_splits,
    split_words,
    word_costs_of,
)
from connote.text.keys import code_points, keys_of
from connote.text.tokenizer import EMPTY_KEY, SPELLING, hash_of

LONG_PART = 5  # a part's vector counts by the square of its letters, up to this many


def unit_rows(vectors: Array) -> Array:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))  # np.linalg.norm makes a copy of them all
    return vectors / np.maximum(lengths, np.float32(1e-6))[:, None]


class Embedded(NamedTuple):
    vectors: Array
    ranks: Array  # each word's place by its frequency in general, or -1

    @property
    def is_known(self) -> Array:
        """Whether each vector is the word's own."""
        return self.ranks >= 0


class _Words(NamedTuple):
    """An open-addressed table."""

    pieces: WordCosts
    rows: Array  # by slot


class PretrainedVectors:
    """`words` are in order of falling frequency."""

    def __init__(self, words: pl.Series, vectors: Array) -> None:
        self.words, self._stored, self.index = words, vectors, Index(keys_of(words))
        self._lengths = words.str.len_chars().to_numpy()

    @cached_property
    def _words(self) -> _Words:
        ranks = np.arange(len(self._lengths))
        costs = COST_STEPS * np.log(10.0 * ranks + 100)  # by Zipf's law
        is_piece = ranks < 12.0**self._lengths + 20  # rare words of a few letters would spell anything
        by_row = np.append(np.where(is_piece, costs, NO_PIECE), NO_PIECE)  # an empty slot's row is -1
        return _Words(word_costs_of(self.index.slots, by_row[self.index.numbers].astype(np.uint8)), self.index.numbers)

    @cached_property
    def vectors(self) -> Array:
        return unit_rows(self._stored.astype(np.float32))

    def embed(self, words: pl.Series) -> Embedded:
        """An unknown word borrows from the known words that spell it."""
        rows = self.index.find(keys_of(words))
        vectors, unknown = self.vectors[rows] * (rows >= 0)[:, None], np.flatnonzero(rows < 0)
        spelled = words.gather(unknown).str.replace_all(r"^#|'s$|[-_ ]", "")
        borrowed = np.zeros((len(unknown), self.vectors.shape[1]), np.float32)
        _borrow(*code_points(spelled), self._words, self.vectors, new_splits(), borrowed)
        vectors[unknown] = unit_rows(borrowed)
        return Embedded(vectors, rows)


@subroutine
def _row_of(letters: Array, start: int, end: int, slots: Array, rows: Array) -> int:
    """A spelling's row, or else that of the spelling with its doubled letters made single, or with one of them."""
    row = rows[slot_of(slots, hash_of(letters, start, end, int64(SPELLING)))]
    for skipped in range(start, end if row < 0 and end - start > 3 else start):
        key = int64(EMPTY_KEY)
        for at in range(start, end):
            if at == start or letters[at] != letters[at - 1] or (skipped != start and at != skipped):
                key = mix(key, letters[at])
        found = rows[slot_of(slots, key)]
        row = found if found >= 0 and (row < 0 or found < row) else row
    return row


@kernel
def _borrow(letters: Array, edges: Array, words: _Words, vectors: Array, splits: Array, out: Array) -> None:
    """Give each spelling the vector of the word that it stretches, or else add up those of its parts."""
    for word in range(len(out)):
        start, end = edges[word], edges[word + 1]
        if end - start > LONGEST_COMPOUND:
            continue
        row, at = _row_of(letters, start, end, words.pieces.keys, words.rows), 0
        if row >= 0:
            _add_vector(vectors[row], 1, out[word])
        elif split_words(words.pieces, letters, start, end, splits):
            while at < end - start:
                row = words.rows[slot_of(words.pieces.keys, splits[at]["key"])]
                _add_vector(vectors[row], min(splits[at]["end"] - at, LONG_PART) ** 2, out[word])
                at = splits[at]["end"]


@inlined
def _add_vector(vector: Array, weight: int, total: Array) -> None:
    for dimension in range(len(total)):
        total[dimension] += vector[dimension] * weight
