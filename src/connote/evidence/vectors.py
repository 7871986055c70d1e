"""Word vectors: general ones from the bundled table, and the corpus's own from the company that words keep."""

from functools import cache

import numpy as np
import polars as pl

from connote.runtime.kernels import Array, Index, int64, kernel, mix, positions_of, slot_of
from connote.runtime.threads import parallel
from connote.store.corpus import Block
from connote.text.keys import code_points, keys_of
from connote.text.language import Language
from connote.text.tokenizer import SEED_SHIFT, SPELLING, hash_of

CONTEXTS, REACH, DIMENSIONS = 1000, 3, 64
BASIS_WORDS, ROWS_AT_ONCE = 6000, 4096
LONGEST_PART, LONGEST_COMPOUND = 20, 40


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-6))


class GeneralVectors:
    def __init__(self, words: pl.Series, vectors: Array) -> None:
        self.words, self.vectors = words, unit(vectors.astype(np.float32))
        self.index = Index(keys_of(words))

    def of(self, words: pl.Series) -> tuple[Array, Array]:
        """Each word's vector, and whether it is the word's own. Others borrow from the known words that spell them."""
        rows = self.index.find(keys_of(words))
        vectors, unknown = self.vectors[rows] * (rows >= 0)[:, None], np.flatnonzero(rows < 0)
        spelled = words.gather(unknown).str.replace_all(r"^#|'s$|[-_ ]", "")
        borrowed = np.zeros((len(unknown), self.vectors.shape[1]), np.float32)
        work = np.empty((3, LONGEST_COMPOUND + 1))
        _borrow(*code_points(spelled), self.index.slots, self.index.numbers, self.vectors, work, borrowed)
        vectors[unknown] = unit(borrowed)
        return vectors, rows >= 0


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
def _borrow(letters: Array, edges: Array, slots: Array, rows: Array, vectors: Array, work: Array, out: Array) -> None:
    """Cut each spelling into the likeliest known words, by Zipf's law, and add up their vectors."""
    cost, cut, part = work[0], work[1], work[2]
    for word in range(len(out)):
        first, size = edges[word], edges[word + 1] - edges[word]
        if size > LONGEST_COMPOUND:
            continue
        cost[0] = 0
        for end in range(1, size + 1):
            cost[end] = np.inf
            for start in range(max(0, end - LONGEST_PART), end):
                whole = start == 0 and end == size
                if whole:
                    row = _row_of(letters, first, first + size, slots, rows)
                else:
                    row = rows[slot_of(slots, hash_of(letters, first + start, first + end, int64(SPELLING)))]
                # Rare short words spell anything.
                if row >= 0 and (whole or row < 12 ** (end - start) + 20):
                    total = cost[start] + np.log(10.0 * row + 100)
                    if total < cost[end]:
                        cost[end], cut[end], part[end] = total, start, row
        end = size if cost[size] < np.inf else 0
        while end > 0:
            row, start = int64(part[end]), int64(cut[end])
            for d in range(out.shape[1]):
                out[word, d] += vectors[row, d] * min(end - start, 5) ** 2
            end = start


@cache
def general_vectors(language: Language) -> GeneralVectors | None:
    if not (path := language.bundled("vectors.npz")):
        return None
    with np.load(path) as arrays:
        return GeneralVectors(pl.Series(arrays["words"].tobytes().decode().split("\n")), arrays["vectors"])


@kernel
def _count_contexts(offsets: Array, ids: Array, rows: Array, low: int, counts: Array) -> None:
    for post in range(len(offsets) - 1):
        for at in range(offsets[post], offsets[post + 1]):
            row = rows[ids[at]] - low
            if 0 <= row < len(counts):
                for other in range(max(offsets[post], at - REACH), min(offsets[post + 1], at + REACH + 1)):
                    if other != at and ids[other] < CONTEXTS:
                        counts[row, ids[other]] += REACH + 1 - abs(other - at)


def corpus_vectors(posts: Block, ids: Array, vocabulary_size: int) -> Array:
    """Positive PMI with the commonest words nearby, on its main axes. `ids` are in order of falling frequency."""
    rows = positions_of(ids, vocabulary_size)
    chance = np.bincount(np.minimum(posts.ids, CONTEXTS), minlength=CONTEXTS + 1)[:CONTEXTS] ** 0.75 + 1
    inverse = (chance.sum() / chance).astype(np.float32)

    def ppmi(low: int, high: int) -> Array:
        counts = np.zeros((min(high, len(ids)) - low, CONTEXTS), np.float32)
        _count_contexts(posts.offsets, posts.ids, rows, low, counts)
        counts *= inverse
        counts /= counts @ (1 / inverse)[:, None] + 1
        return unit(np.log(np.maximum(counts, 1, out=counts), out=counts))

    basis = ppmi(0, BASIS_WORDS)
    centre = basis.mean(0)
    basis -= centre
    axes = np.linalg.eigh(basis.T @ basis)[1][:, -DIMENSIONS:]
    starts = range(BASIS_WORDS, len(ids), ROWS_AT_ONCE)
    rest = parallel(lambda low: (ppmi(low, low + ROWS_AT_ONCE) - centre) @ axes, starts)
    return unit(np.concatenate([basis @ axes, *rest]))
