"""Which posts stay: one of those with the same words and label.

A labelled post takes the place of an unlabelled copy, since a sample that was labelled stands beside its corpus.
Copies have one hash of their words, so posts that are partitioned by that hash can be filtered a partition at a time.
"""

from typing import NamedTuple

import numpy as np

from connote.corpus.shard import UNDATED
from connote.runtime.hashing import SCRAMBLE, Index
from connote.runtime.kernels import Array
from connote.schema import classes_of

UNLABELLED = 2  # stands for a missing label in a key


class Staying(NamedTuple):
    posts: Array
    replaced: int  # unlabelled copies that labelled posts took the place of
    disagreements: int


def duplicate_keys(posts: Array) -> Array:
    thousandths = (np.nan_to_num(posts["label"], nan=UNLABELLED) * 1000).astype(np.int64)
    return posts["words_hash"] ^ thousandths << 20


def one_of_each(posts: Array) -> Array:
    """A hash picks the copy: the earliest would crowd the first days, which drift would take for a trend."""
    keys = duplicate_keys(posts)
    groups = Index(keys).ids
    stays = np.bincount(groups)[groups] == 1
    copies = np.flatnonzero(~stays)
    random_keys = (posts["time"][copies] ^ keys[copies]) * SCRAMBLE
    copies = copies[np.lexsort((posts["text_hash"][copies], random_keys))]
    stays[copies[Index(keys[copies]).firsts]] = True
    return posts.compress(stays)


def _replaced_copies(posts: Array) -> Array:
    """For each labelled post that has unlabelled copies, the row of one."""
    hashes, is_labelled = np.ascontiguousarray(posts["words_hash"]), ~np.isnan(posts["label"])
    copies = np.flatnonzero(~is_labelled & (Index(hashes[is_labelled]).find(hashes) >= 0))
    copies = copies[np.lexsort((posts["text_hash"][copies], posts["time"][copies]))]
    return copies[Index(hashes[copies]).firsts]


def _lend_times(replaced: Array, posts: Array) -> None:
    """An undated post gets the time of the copy that it replaced."""
    copies = Index(replaced["words_hash"].copy()).find(posts["words_hash"].copy())
    is_lent = (copies >= 0) & (posts["time"] == UNDATED)
    posts["time"][is_lent] = replaced["time"][copies[is_lent]]


def _disagreements(posts: Array) -> int:
    """How many posts have labels of more than one class."""
    labelled = posts.compress(~np.isnan(posts["label"]))
    hashes = np.ascontiguousarray(labelled["words_hash"])
    one_of_each_class = Index(hashes ^ classes_of(labelled["label"])).firsts
    return int((np.bincount(Index(hashes[one_of_each_class]).ids) > 1).sum())


def posts_to_keep(posts: Array, *, keep_duplicates: bool) -> Staying:
    """Of one partition's."""
    posts = posts if keep_duplicates else one_of_each(posts)
    if len(copies := _replaced_copies(posts)):
        replaced, posts = posts.take(copies), np.delete(posts, copies)
        _lend_times(replaced, posts)
    return Staying(posts, len(copies), _disagreements(posts))
