"""Step two (section 5): each word is a spin, pulled by the labels of its posts and by its neighbours in the graph."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from connote.learn.labels.post_labels import LabelledBlock, Labels
from connote.learn.two_step.ising import SOLVERS
from connote.runtime.kernels import Array, positions_of
from connote.runtime.threads import summed

# Normalised edges and a standardised field have no scale of their own. These give them one at which the usual beta lets
# the neighbours overrule a weak field, but not a strong one.
COUPLING, FIELD_STRENGTH = 10.0, 1.5
PRIOR_POSTS = 50  # of average rating, that every word starts with
MOST_SHIFT = 0.12  # of the share of positive words, from that under the field alone
WEAKENING, WEAKEST_COUPLING = 0.6, 0.1


class Field(NamedTuple):
    strengths: Array  # by word
    posts: Array  # the weight of those behind each


def external_field(labels: Labels, ids: Array) -> Field:
    """The paper's h(i) = E(c | w) - E(c): how much more positive the posts with a word are than all."""
    rows, origin_weights = positions_of(ids, len(labels.corpus.vocabulary)), labels.weights()

    def totals(part: LabelledBlock) -> tuple[Array, Array]:
        """The posts' weight and their weighted labels, summed by word and in all."""
        presence = part.block.presence(rows[part.block.ids], len(ids))
        weights = origin_weights[part.origins]
        both = weights, weights * part.labels
        by_word = [np.bincount(presence.items, values[presence.posts], len(ids)) for values in both]
        return np.array(by_word), np.array([values.sum() for values in both], np.float64)

    (posts, label_sums), (all_posts, label_sum) = summed(labels.map(totals))
    strengths = label_sums / np.maximum(posts, 1) - label_sum / max(all_posts, 1)
    return Field(np.where(posts > 0, strengths, 0), posts)


def balanced_spins(graph: csr_array, field: Field, solver: str, beta: float) -> Array:
    """Each word's mean spin; one without edges has its field alone.

    A network that starts to tip towards one sign is solved again with weaker edges, so it can't collapse.
    """
    shrunk = field.strengths * field.posts / (field.posts + PRIOR_POSTS)
    strengths = beta * FIELD_STRENGTH * shrunk / (np.abs(shrunk).mean() + 1e-9)
    coupling = beta * COUPLING
    while True:
        spins = SOLVERS[solver](coupling * graph, strengths)
        shift = abs(np.mean(spins > 0) - np.mean(strengths > 0))
        if shift <= MOST_SHIFT or coupling < WEAKEST_COUPLING:
            return spins
        coupling *= WEAKENING
