"""Keep some of the user's labels back, to measure a build. The near-duplicates of a tested post go with it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from connote.corpus.corpus import HOLDING_OUT
from connote.corpus.given_labels import Examples
from connote.corpus.near_duplicates import NearDuplicates, PostWords, Rarities, copy_hashes, leaders_of
from connote.corpus.spill import SpillFile
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import LabelledBlock, Labels
from connote.lexicon.words import KeyedText
from connote.runtime.kernels import Array

FEWEST_TO_SPLIT = 100
HELD_OUT_SHARE, MOST_HELD_OUT = 0.2, 8000
LARGEST_GROUP = 0.05  # of the posts; holding out a larger group would cost training too much for one test post
FEWEST_HELD_OUT = 5


class Split(NamedTuple):
    training: Labels  # in which the held-out posts, and any like them, have no label
    held_out: Examples | None  # one post of each group of near-duplicates, so that no much-copied post decides
    share: float  # of the user's labels that `training` lacks


def _own_labels(labels: Labels, share: float) -> Examples:
    """A share of the user's labelled posts, drawn by the same bits of their hashes that hold posts out."""

    def drawn(part: LabelledBlock) -> Examples:
        is_drawn = HOLDING_OUT.fractions(part.block.words_hashes) < share
        return Examples(part.block, part.labels).take(np.flatnonzero(is_drawn & (part.origins == Origin.COLUMN)))

    return Examples.joined(labels.map(drawn))


def _rows_to_hold_out(text: KeyedText, hashes: Array, share: float) -> Array:
    leaders, sizes = np.unique(leaders_of(text), return_counts=True)
    rows = leaders[(HOLDING_OUT.fractions(hashes[leaders]) < share) & (sizes <= LARGEST_GROUP * len(hashes))]
    return rows[np.argsort(hashes[rows])]


def _without(labels: Labels, hashes: Array, near_duplicates: NearDuplicates) -> Labels:
    """Take the user's labels from the posts whose `copy_hashes` are among `hashes`, or a twin in the index."""
    vocabulary, storage = labels.corpus.vocabulary, SpillFile()

    def unlabelled(part: LabelledBlock) -> Mapping[str, Array]:
        own = np.flatnonzero(part.origins == Origin.COLUMN)
        text = part.block.take(own).keyed(vocabulary)
        has_twin = near_duplicates.twins(PostWords.of(text)).of_queries < len(hashes)
        rows = own[has_twin | np.isin(copy_hashes(text), hashes)]
        values, origins = part.labels.copy(), part.origins.copy()
        values[rows], origins[rows] = 0, Origin.NONE
        return storage.put(labels=values, origins=origins)

    return replace(labels, stored_blocks=list(labels.map(unlabelled)))


def split_labels(labels: Labels) -> Split:
    own, no_split = labels.posts(Origin.COLUMN), Split(labels, None, share=0)
    if own < FEWEST_TO_SPLIT:
        return no_split
    share = min(HELD_OUT_SHARE, MOST_HELD_OUT / own)
    # To bound the memory, only so many posts are grouped that the usual share of them is held out.
    pool = _own_labels(labels, share / HELD_OUT_SHARE)
    text = pool.block.keyed(labels.corpus.vocabulary)
    rows = _rows_to_hold_out(text, pool.block.words_hashes, share)
    if len(rows) < FEWEST_HELD_OUT:
        return no_split
    words = PostWords.of(text)
    training = _without(labels, copy_hashes(text)[rows], NearDuplicates(words.take(rows), Rarities(words)))
    return Split(training, pool.take(rows), share=max(share, 1 - training.posts(Origin.COLUMN) / own))
