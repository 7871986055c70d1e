"""Weigh the checked labels. `connote sample` draws a text once however often it was posted, while every post counts.

Texts are stratified by their number of copies, and a label stands for its stratum's posts over its stratum's labels.
That also holds for a sample that was drawn from all the posts.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from connote.runtime.kernels import Array

COPY_LEVELS = (2, 8, 32)  # a stratum starts at so many copies
FEWEST_IN_STRATUM = 4  # labels
STRATUM_SPREAD = 1 / 12  # the variance of a stratum's mean error, for a post's of 1; chosen by simulation


class Design(NamedTuple):
    weights: Array  # of each labelled text, with a mean of 1 in each group
    # By group: the pairs of its posts that share an error which no label shows. They are copies of one unlabelled
    # text or, times STRATUM_SPREAD, in a stratum that had too few labels.
    unseen_pairs: Array


def _by_stratum(groups: Array, copies: Array, values: Array | int, size: int) -> Array:
    sums = np.zeros((size, len(COPY_LEVELS) + 1))
    np.add.at(sums, (groups, np.digitize(copies, COPY_LEVELS)), values)
    return sums


def _stratum_weights(group: Array, copies: Array, labels: Array, posts: Array) -> Array:
    """A stratum joins the one below, if either it or all below it have too few labels."""
    strata, labels, posts = np.digitize(copies, COPY_LEVELS), labels.copy(), posts.copy()
    for level in range(len(COPY_LEVELS), 0, -1):
        joins = np.minimum(labels[:, level], labels[:, :level].sum(1)) < FEWEST_IN_STRATUM
        strata -= joins[group] & (strata == level)
        for counts in (labels, posts):
            counts[joins, level - 1] += counts[joins, level]
            counts[joins, level] = 0
    return posts[group, strata] / labels[group, strata]


def design_of(labelled: pl.DataFrame, texts: pl.DataFrame, groups: int, *, are_merged: bool) -> Design:
    """`labelled` texts have their `copies`, and all `texts` their `posts`. Merged texts have no strata."""
    group, copies = labelled["group"].to_numpy(), labelled["copies"].to_numpy()
    all_groups, all_copies = texts["group"].to_numpy(), texts["posts"].to_numpy()
    pairs = np.bincount(all_groups, all_copies * (all_copies - 1), groups)
    pairs -= np.bincount(group, copies * (copies - 1), groups)

    if are_merged:
        weights = np.minimum(copies, COPY_LEVELS[-1])
    else:
        labels, posts = _by_stratum(group, copies, 1, groups), _by_stratum(all_groups, all_copies, all_copies, groups)
        unseen = (posts - _by_stratum(group, copies, copies, groups)) * (labels < FEWEST_IN_STRATUM)
        pairs += STRATUM_SPREAD * (unseen**2).sum(1)
        weights = _stratum_weights(group, copies, labels, posts)
    return Design(weights * np.bincount(group)[group] / np.bincount(group, weights)[group], pairs)
