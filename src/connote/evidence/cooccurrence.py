"""The graph of Chetviorkin and Loukachevitch 2014 (5.1): words that stand close together tend to share a sign."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from connote.runtime.kernels import Array, kernel
from connote.store.corpus import Block, Corpus
from connote.text import tokenizer as tok

# Two words co-occur when they are in one sentence and at most this far apart. By chance their mean distance is
# then a little over 4, where the paper's weight reaches zero, so only pairs that are closer than chance count.
WINDOW = 8


@dataclass(frozen=True)
class Pairs:
    first: Array
    second: Array
    counts: Array
    distances: Array  # the mean
    negated: Array  # the share with a negator or contrast between them


@kernel
def _pairs(rows: Array, flags: Array, flips: Array, window: int, out: Array) -> int:
    count = 0
    for at in range(len(rows)):
        flipped = False
        for other in range(at + 1, min(len(rows), at + window + 1) if rows[at] >= 0 else at):
            if flags[other] & tok.SENTENCE:
                break
            if rows[other] >= 0 and rows[other] != rows[at]:
                out[count, 0], out[count, 1] = min(rows[at], rows[other]), max(rows[at], rows[other])
                out[count, 2], out[count, 3] = other - at, flipped
                count += 1
            flipped |= flips[other]
    return count


def cooccurrences(corpus: Corpus, ids: Array, window: int = WINDOW) -> Pairs:
    """Between the words `ids`, which are known by their position there."""
    size, language = len(ids), corpus.language
    rows = np.full(len(corpus.vocabulary), -1, np.int64)
    rows[ids] = np.arange(size)
    flips = corpus.vocabulary.words.is_in(f"{language.negators} {language.contrasts}".split()).to_numpy()

    def counted(block: Block) -> list[csr_array]:
        found = rows[block.ids]
        out = np.empty((window * np.count_nonzero(found >= 0), 4), np.int32)
        first, second, distances, negated = out[: _pairs(found, block.flags, flips[block.ids], window, out)].T
        # One more than the truth for `negated`, so that no sum is zero and all three have one pattern.
        return [csr_array((v * 1.0, (first, second)), (size, size)) for v in (distances > 0, distances, negated + 1)]

    totals = [csr_array((size, size))] * 3
    for sums in corpus.map(counted):
        totals = [total + more for total, more in zip(totals, sums, strict=True)]
    counts, distances, negated = (total.sorted_indices().tocoo() for total in totals)
    return Pairs(counts.row, counts.col, counts.data, distances.data / counts.data, negated.data / counts.data - 1)


def edge_weights(pairs: Pairs) -> Array:
    """The paper's s(i, j), which is zero for a pair that was seen once.

    >>> edge_weights(Pairs(None, None, np.array([10, 10, 1]), np.array([1, 1, 1]), np.array([0, 1, 0]))).round(1)
    array([ 3., -3.,  0.])
    """
    closeness = np.maximum(0.5 - pairs.distances / (pairs.distances + 4), 0)
    return pairs.counts * (pairs.counts > 1) * closeness * np.where(pairs.negated > 0.5, -1, 1)


def graph_of(pairs: Pairs, size: int) -> csr_array:
    upper = csr_array((edge_weights(pairs), (pairs.first, pairs.second)), (size, size))
    graph = upper + upper.T
    graph.eliminate_zeros()
    return graph


def normalised(graph: csr_array) -> csr_array:
    """Each edge over the root of its ends' total weights. No eigenvalue then passes 1, however large the corpus."""
    scale = diags_array(1 / np.sqrt(np.maximum(abs(graph).sum(1), 1)))
    return csr_array(scale @ graph @ scale)
