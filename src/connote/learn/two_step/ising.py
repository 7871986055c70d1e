"""Three ways to the mean spins of an Ising model, where P(x) is proportional to exp(x'Jx / 2 + h'x)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from connote.runtime.kernels import Array, kernel

STEPS, TOLERANCE = 500, 1e-7
BURN_IN, SWEEPS = 100, 2000
SUREST = 1 - 1e-12  # keeps arctanh finite


class _Rows(NamedTuple):
    """A sparse matrix, as a kernel can take it."""

    offsets: Array
    columns: Array
    values: Array

    @classmethod
    def of(cls, matrix: csr_array) -> "_Rows":
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data.astype(np.float64))


@kernel
def _sweep(couplings: _Rows, field: Array, draws: Array, spins: Array, means: Array) -> None:
    """Update each spin in turn: to its mean, or with `draws` from -1 to 1 to a sample."""
    for i in range(len(field)):
        total = field[i]
        for at in range(couplings.offsets[i], couplings.offsets[i + 1]):
            total += couplings.values[at] * spins[couplings.columns[at]]
        means[i] = np.tanh(total)
        if len(draws):
            spins[i] = 1.0 if draws[i] < means[i] else -1.0
        else:
            spins[i] = means[i]


def mean_field(couplings: csr_array, field: Array) -> Array:
    rows, spins, means = _Rows.of(couplings), np.tanh(field), np.empty(len(field))
    for _ in range(STEPS):
        before = spins.copy()
        _sweep(rows, field, np.empty(0), spins, means)
        if np.abs(spins - before).max() < TOLERANCE:
            break
    return spins


def belief(couplings: csr_array, field: Array) -> Array:
    """Loopy belief propagation, damped. A message is the field that one spin puts on another."""
    edges = couplings.sorted_indices().tocoo()
    reverse = np.lexsort((edges.row, edges.col))  # for each edge, the one that runs the other way
    strength = np.tanh(edges.data)
    messages, totals = np.zeros(edges.nnz), field
    for _ in range(STEPS):
        sent = np.arctanh(np.clip(strength * np.tanh(totals[edges.row] - messages[reverse]), -SUREST, SUREST))
        change = (sent - messages) / 2
        messages += change
        totals = field + np.bincount(edges.col, messages, len(field))
        if np.abs(change).max(initial=0) < TOLERANCE:
            break
    return np.tanh(totals)


def gibbs(couplings: csr_array, field: Array) -> Array:
    """Averages each spin's conditional mean, which is less noisy than its samples."""
    random, rows = np.random.default_rng(0), _Rows.of(couplings)
    spins, means, total = np.where(field < 0, -1.0, 1.0), np.empty(len(field)), np.zeros(len(field))
    for sweep in range(BURN_IN + SWEEPS):
        _sweep(rows, field, random.uniform(-1, 1, len(field)), spins, means)
        total += means * (sweep >= BURN_IN)
    return total / SWEEPS


SOLVERS: dict[str, Callable[[csr_array, Array], Array]] = {"mean-field": mean_field, "belief": belief, "gibbs": gibbs}
