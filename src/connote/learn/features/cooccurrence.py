"""The graph of Chetviorkin and Loukachevitch 2014 (5.1): words that stand close together tend to share a sign."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from connote.corpus.corpus import Block, Corpus
from connote.runtime.kernels import Array, kernel
from connote.runtime.runs import positions_of
from connote.runtime.threads import summed
from connote.text import tokenizer as tok

# Two words co-occur when they are in one sentence and at most this far apart. By chance their mean distance is
# then a little over 4, where the paper's weight reaches zero, so only pairs that are closer than chance count.
WINDOW = 8
PAPER_REACH = 4  # the mean distance at which its weight reaches zero
LEAST_DEGREE = 0.05  # added to each, or a word's one faint edge would be scaled up to a strong one
POWER_STEPS = 30


@dataclass(frozen=True)
class Pairs:
    first: Array
    second: Array
    counts: Array
    distances: Array  # the mean
    negated: Array  # the share with a negator or contrast between them


class _Cooccurrences(NamedTuple):
    """Each time that two words stood together."""

    first: Array
    second: Array
    distances: Array
    is_negated: Array


@kernel
def _list_cooccurrences(rows: Array, flags: Array, flips: Array, out: _Cooccurrences) -> int:
    """For each token, `rows` has its word's row or -1, and `flips` whether it is a negator or contrast."""
    count = 0
    for at in range(len(rows)):
        if rows[at] < 0:
            continue
        is_negated = False
        for other in range(at + 1, min(len(rows), at + WINDOW + 1)):
            if flags[other] & tok.SENTENCE:
                break
            if rows[other] >= 0 and rows[other] != rows[at]:
                out.first[count], out.second[count] = min(rows[at], rows[other]), max(rows[at], rows[other])
                out.distances[count], out.is_negated[count] = other - at, is_negated
                count += 1
            is_negated |= flips[other]
    return count


def flipping_words(corpus: Corpus) -> Array:
    """By word id: the negators and contrasts, between whose two sides signs differ."""
    shifters = corpus.language.shifters
    return corpus.vocabulary.is_among(shifters.negators + shifters.final_negators + shifters.contrasts)


def cooccurrences(corpus: Corpus, ids: Array) -> Pairs:
    """Between the words `ids`, which are known by their position there."""
    rows, shape = positions_of(ids, len(corpus.vocabulary)), (len(ids), len(ids))
    flips = flipping_words(corpus)

    def sums(block: Block) -> list[csr_array]:
        token_rows = rows[block.ids]
        room = np.empty((len(_Cooccurrences._fields), WINDOW * np.count_nonzero(token_rows >= 0)), np.int32)
        count = _list_cooccurrences(token_rows, block.flags, flips[block.ids], _Cooccurrences(*room))
        seen = _Cooccurrences(*room[:, :count])
        # One more than the truth for `is_negated`, so that no sum is zero and all three matrices have the same cells.
        values = np.ones(count), seen.distances * 1.0, seen.is_negated + 1.0
        return [csr_array((each, (seen.first, seen.second)), shape) for each in values]

    counts, distances, negated = (total.sorted_indices().tocoo() for total in summed(corpus.map(sums)))
    return Pairs(counts.row, counts.col, counts.data, distances.data / counts.data, negated.data / counts.data - 1)


def edge_weights(pairs: Pairs) -> Array:
    """The paper's s(i, j).

    >>> edge_weights(Pairs(None, None, np.array([10, 10, 10]), np.array([1, 1, 4]), np.array([0, 1, 0]))).round(1)
    array([ 3., -3.,  0.])
    """
    closeness = np.maximum(0.5 - pairs.distances / (pairs.distances + PAPER_REACH), 0)
    return pairs.counts * closeness * np.where(pairs.negated > 0.5, -1, 1)


def _symmetric(pairs: Pairs, weights: Array, size: int) -> csr_array:
    upper = csr_array((weights, (pairs.first, pairs.second)), (size, size))
    graph = upper + upper.T
    graph.eliminate_zeros()
    return graph


def literal_graph(pairs: Pairs, size: int) -> csr_array:
    """The paper's: an edge for each pair that was seen more than once, whose weight grows with the corpus."""
    return _symmetric(pairs, edge_weights(pairs) * (pairs.counts > 1), size)


def is_connected(graph: csr_array) -> Array:
    """Whether each word has an edge."""
    return np.diff(graph.indptr) > 0


def _spectral_radius(graph: csr_array) -> float:
    """Of the edges' sizes, by power iteration. 1 for a graph with none."""
    sizes, vector, radius = abs(graph), np.ones(graph.shape[0]), 1.0
    for _ in range(POWER_STEPS if graph.nnz else 0):
        vector = sizes @ (vector / np.linalg.norm(vector))
        radius = float(np.linalg.norm(vector))
    return radius


def normalised_graph(pairs: Pairs, opinion: Array) -> csr_array:
    """Each edge over the root of its ends' degrees, and the whole scaled to a spectral radius of 1.

    An edge counts by how surely its ends carry `opinion`, since a neutral word's sign is noise. Dividing by the
    degrees would undo that for a word whose edges are all faint, so it is applied again there.
    """
    sureness = opinion / opinion.max()
    weights = edge_weights(pairs) * sureness[pairs.first] * sureness[pairs.second]
    graph = _symmetric(pairs, weights, len(opinion))
    scale = diags_array(sureness / np.sqrt(abs(graph).sum(1) + LEAST_DEGREE))
    graph = csr_array(scale @ graph @ scale)
    return graph / _spectral_radius(graph)
