"""Keep some of the user's labels back, to measure a build. Near-duplicates stay on one side of the split."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from connote.corpus.corpus import HOLDING_OUT, Block
from connote.corpus.given_labels import Examples
from connote.corpus.near_duplicates import NearDuplicates, groups_in_block, signatures_of
from connote.corpus.spill import SpillFile
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import LabelledBlock, Labels
from connote.runtime.kernels import Array, Index

FEWEST_TO_SPLIT = 100
HELD_OUT_SHARE, MOST_HELD_OUT = 0.2, 8000
LARGEST_GROUP = 0.05  # of the posts; a larger group would be most of the test, and so is left to train on
FEWEST_GROUPS = 5  # to measure on


class Split(NamedTuple):
    training: Labels  # in which the held-out posts, and any like them, have no label
    held_out: Examples | None
    share: float  # of the user's labels that `training` lacks


def _candidates(labels: Labels, share: float) -> Examples:
    """A share of the user's labelled posts, by the hash that also holds posts out."""

    def drawn(part: LabelledBlock) -> Examples:
        is_drawn = HOLDING_OUT.fractions(part.block.words_hashes) < share
        return Examples(part.block, part.labels).take(np.flatnonzero(is_drawn & (part.origins == Origin.COLUMN)))

    return Examples.joined(labels.map(drawn))


def _held_out(labels: Labels, share: float) -> Examples | None:
    """Whole groups of near-duplicates. Of very many posts only some are grouped, which bounds the memory."""
    candidates = _candidates(labels, share / HELD_OUT_SHARE)
    hashes = groups_in_block(candidates.block, labels.corpus.vocabulary)
    _, groups, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
    is_held = (HOLDING_OUT.fractions(hashes) < share) & (sizes[groups] <= LARGEST_GROUP * len(hashes))
    return candidates.take(np.flatnonzero(is_held)) if len(np.unique(groups[is_held])) >= FEWEST_GROUPS else None


def _without(labels: Labels, held_out: Block) -> Labels:
    vocabulary, storage = labels.corpus.vocabulary, SpillFile()
    by_hash = held_out.take(np.argsort(held_out.words_hashes))
    hashes, twins = Index(by_hash.words_hashes), NearDuplicates(signatures_of(by_hash.keyed(vocabulary)))

    def unlabelled(part: LabelledBlock) -> Mapping[str, Array]:
        own = np.flatnonzero(part.origins == Origin.COLUMN)
        posts = part.block.take(own)
        is_held = hashes.find(posts.words_hashes) >= 0
        is_held[twins.pairs(signatures_of(posts.keyed(vocabulary)))[0]] = True
        values, origins = part.labels.copy(), part.origins.copy()
        values[own[is_held]], origins[own[is_held]] = 0, Origin.NONE
        return storage.put(labels=values, origins=origins)

    return replace(labels, stored_blocks=list(labels.map(unlabelled)))


def split_labels(labels: Labels) -> Split:
    own = labels.posts(Origin.COLUMN)
    share = min(HELD_OUT_SHARE, MOST_HELD_OUT / max(1, own))
    held_out = _held_out(labels, share) if own >= FEWEST_TO_SPLIT else None
    if held_out is None:
        return Split(labels, None, share=0)
    training = _without(labels, held_out.block)
    return Split(training, held_out, share=max(share, 1 - training.posts(Origin.COLUMN) / own))
