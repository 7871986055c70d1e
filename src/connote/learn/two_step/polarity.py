"""Step two (section 5): each word is a spin, pulled by the labels of its posts and by its neighbours in the graph."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from connote.learn.features.cooccurrence import Pairs, normalised_graph
from connote.learn.features.relatives import relatives_graph
from connote.learn.two_step.field import Field
from connote.learn.two_step.ising import SOLVERS
from connote.runtime.kernels import Array
from connote.text.language import Language

BETA = 0.4  # the paper's best
# Normalised edges and a standardised field have no scale of their own. These give them one at which the usual beta lets
# the neighbours overrule a weak field, but not a strong one.
COUPLING, FIELD_STRENGTH = 10.0, 1.5
RELATIVES_WEIGHT = 0.3
PRIOR_POSTS = 50  # of average rating, that every word starts with
MOST_SHIFT = 0.12
WEAKENING, WEAKEST_COUPLING = 0.6, 0.1


def adjusted_graph(pairs: Pairs, opinion: Array, words: pl.Series, language: Language) -> csr_array:
    """A rare word stands near few others, and so also needs its relatives."""
    return csr_array(normalised_graph(pairs, opinion) + RELATIVES_WEIGHT * relatives_graph(words, language))


def shift_of(spins: Array, field: Field) -> float:
    """How far the share of positive words is from that under the field alone."""
    return float(abs(np.mean(spins > 0) - np.mean(field.strengths > 0)))


def literal_spins(graph: csr_array, field: Field, solver: str, beta: float) -> Array:
    """Each word's mean spin, by the paper's equations 1 and 2."""
    return SOLVERS[solver](beta * graph, beta * field.strengths)


def balanced_spins(graph: csr_array, field: Field, solver: str, beta: float) -> Array:
    """Each word's mean spin, on the adjusted graph.

    A network that starts to tip towards one sign is solved again with weaker edges, until they hardly count.
    """
    shrunk = field.strengths * field.posts / (field.posts + PRIOR_POSTS)
    strengths = beta * FIELD_STRENGTH * shrunk / (np.abs(shrunk).mean() + 1e-9)
    coupling = beta * COUPLING
    while True:
        spins = SOLVERS[solver](coupling * graph, strengths)
        if shift_of(spins, field) <= MOST_SHIFT or coupling < WEAKEST_COUPLING:
            return spins
        coupling *= WEAKENING
