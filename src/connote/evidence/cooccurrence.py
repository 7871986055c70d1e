"""The graph of Chetviorkin and Loukachevitch 2014 (5.1): words that stand close together tend to share a sign."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from connote.runtime.kernels import Array, kernel, positions_of
from connote.store.corpus import Block, Corpus
from connote.text import tokenizer as tok

# Two words co-occur when they are in one sentence and at most this far apart. By chance their mean distance is
# then a little over 4, where the paper's weight reaches zero, so only pairs that are closer than chance count.
WINDOW = 8
POWER_STEPS = 30


@dataclass(frozen=True)
class Pairs:
    first: Array
    second: Array
    counts: Array
    distances: Array  # the mean
    negated: Array  # the share with a negator or contrast between them


@kernel
def _pairs(rows: Array, flags: Array, flips: Array, out: Array) -> int:
    count = 0
    for at in range(len(rows)):
        flipped = False
        for other in range(at + 1, min(len(rows), at + WINDOW + 1) if rows[at] >= 0 else at):
            if flags[other] & tok.SENTENCE:
                break
            if rows[other] >= 0 and rows[other] != rows[at]:
                out[count, 0], out[count, 1] = min(rows[at], rows[other]), max(rows[at], rows[other])
                out[count, 2], out[count, 3] = other - at, flipped
                count += 1
            flipped |= flips[other]
    return count


def cooccurrences(corpus: Corpus, ids: Array) -> Pairs:
    """Between the words `ids`, which are known by their position there."""
    size, language = len(ids), corpus.language
    rows = positions_of(ids, len(corpus.vocabulary))
    flips = corpus.vocabulary.words.is_in(f"{language.negators} {language.contrasts}".split()).to_numpy()

    def counted(block: Block) -> list[csr_array]:
        found = rows[block.ids]
        out = np.empty((WINDOW * np.count_nonzero(found >= 0), 4), np.int32)
        first, second, distances, negated = out[: _pairs(found, block.flags, flips[block.ids], out)].T
        # One more than the truth for `negated`, so that no sum is zero and all three have one pattern.
        return [csr_array((v * 1.0, (first, second)), (size, size)) for v in (distances > 0, distances, negated + 1)]

    totals = [csr_array((size, size))] * 3
    for sums in corpus.map(counted):
        totals = [total + more for total, more in zip(totals, sums, strict=True)]
    counts, distances, negated = (total.sorted_indices().tocoo() for total in totals)
    return Pairs(counts.row, counts.col, counts.data, distances.data / counts.data, negated.data / counts.data - 1)


def edge_weights(pairs: Pairs) -> Array:
    """The paper's s(i, j).

    >>> edge_weights(Pairs(None, None, np.array([10, 10, 10]), np.array([1, 1, 4]), np.array([0, 1, 0]))).round(1)
    array([ 3., -3.,  0.])
    """
    closeness = np.maximum(0.5 - pairs.distances / (pairs.distances + 4), 0)
    return pairs.counts * closeness * np.where(pairs.negated > 0.5, -1, 1)


def _symmetric(pairs: Pairs, weights: Array, size: int) -> csr_array:
    upper = csr_array((weights, (pairs.first, pairs.second)), (size, size))
    graph = upper + upper.T
    graph.eliminate_zeros()
    return graph


def literal_graph(pairs: Pairs, size: int) -> csr_array:
    """The paper's: an edge for each pair that was seen more than once, whose weight grows with the corpus."""
    return _symmetric(pairs, edge_weights(pairs) * (pairs.counts > 1), size)


def normalised_graph(pairs: Pairs, opinion: Array) -> csr_array:
    """Each edge over the root of its ends' total weights, and the whole scaled to a spectral radius of 1.

    An edge counts by how surely its ends carry `opinion`, since a neutral word's sign is noise.
    """
    sureness = opinion / opinion.max()
    graph = _symmetric(pairs, edge_weights(pairs) * (sureness[pairs.first] * sureness[pairs.second]) ** 2, len(opinion))
    scale = diags_array(sureness / np.sqrt(abs(graph).sum(1) + 0.05))
    graph = csr_array(scale @ graph @ scale)
    sizes, vector, radius = abs(graph), np.ones(len(opinion)), 1.0
    for _ in range(POWER_STEPS if graph.nnz else 0):
        vector = sizes @ (vector / np.linalg.norm(vector))
        radius = float(np.linalg.norm(vector))
    return graph / radius
