"""Three ways to the mean spins of an Ising model, where P(x) is proportional to exp(x'Jx / 2 + h'x)."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from connote.runtime.kernels import Array, kernel

STEPS, TOLERANCE = 500, 1e-7
BURN_IN, SWEEPS = 100, 2000
SUREST = 1 - 1e-12


@kernel
def _sweep(
    starts: Array, others: Array, weights: Array, field: Array, draws: Array, spins: Array, means: Array
) -> None:
    """Update each spin in turn: to its mean, or with `draws` to a sample."""
    for i in range(len(field)):
        total = field[i]
        for at in range(starts[i], starts[i + 1]):
            total += weights[at] * spins[others[at]]
        means[i] = np.tanh(total)
        spins[i] = means[i] if len(draws) == 0 else 1.0 if draws[i] < means[i] else -1.0


def _arrays(couplings: csr_array) -> tuple[Array, Array, Array]:
    return couplings.indptr.astype(np.int64), couplings.indices.astype(np.int32), couplings.data.astype(np.float64)


def mean_field(couplings: csr_array, field: Array) -> Array:
    spins, means, graph = np.tanh(field), np.empty(len(field)), _arrays(couplings)
    for _ in range(STEPS):
        before = spins.copy()
        _sweep(*graph, field, np.empty(0), spins, means)
        if np.abs(spins - before).max() < TOLERANCE:
            break
    return spins


def belief(couplings: csr_array, field: Array) -> Array:
    """Loopy belief propagation, damped. A message is the field that one spin puts on another."""
    edges = couplings.sorted_indices().tocoo()
    reverse, strength = np.lexsort((edges.row, edges.col)), np.tanh(edges.data)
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
    random, graph = np.random.default_rng(0), _arrays(couplings)
    spins, means, total = np.where(field < 0, -1.0, 1.0), np.empty(len(field)), np.zeros(len(field))
    for sweep in range(BURN_IN + SWEEPS):
        _sweep(*graph, field, random.uniform(-1, 1, len(field)), spins, means)
        total += means * (sweep >= BURN_IN)
    return total / SWEEPS


SOLVERS: dict[str, Callable[[csr_array, Array], Array]] = {"mean-field": mean_field, "belief": belief, "gibbs": gibbs}
