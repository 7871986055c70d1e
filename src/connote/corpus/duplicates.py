"""Which posts stay: one of those with the same words and label.

A labelled post takes the place of an unlabelled copy, since a sample that was labelled stands beside its corpus.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from connote.corpus.foreign import Census, by_code
from connote.corpus.shard import NO_WORDS, UNDATED, Shard
from connote.runtime.hashing import SCRAMBLE, Index
from connote.runtime.kernels import Array
from connote.schema import classes_of

POSTS_AT_ONCE = 4_000_000  # more are taken in several passes, each over a share of the hashes
UNLABELLED = 2  # stands for a missing label in a key


class Staying(NamedTuple):
    bits: list[Array]  # for each shard, a packed bit for each post
    replaced: Array  # of SHARD_POST: the unlabelled copies that labelled posts took the place of
    disagreements: int
    foreign: Counter[str]  # the posts that were left out for their language, by its code

    def lend_times(self, posts: Array) -> None:
        """An undated post gets the time of the copy that it replaced."""
        if len(self.replaced):
            copies = Index(self.replaced["words_hash"].copy()).find(posts["words_hash"].copy())
            is_lent = (copies >= 0) & (posts["time"] == UNDATED)
            posts["time"][is_lent] = self.replaced["time"][copies[is_lent]]


def _duplicate_keys(posts: Array) -> Array:
    thousandths = (np.nan_to_num(posts["label"], nan=UNLABELLED) * 1000).astype(np.int64)
    return posts["words_hash"] ^ thousandths << 20


def _one_of_each(keys: Array, times: Array, text_hashes: Array) -> Array:
    """A mask. A hash picks the copy: the earliest would crowd the first days, which drift would take for a trend."""
    groups = Index(keys).ids
    stays = np.bincount(groups)[groups] == 1
    copies = np.flatnonzero(~stays)
    random_keys = (times[copies] ^ keys[copies]) * SCRAMBLE
    copies = copies[np.lexsort((text_hashes[copies], random_keys))]
    stays[copies[Index(keys[copies]).firsts]] = True
    return stays


def _replaced_copies(posts: Array, stays: Array) -> Array:
    """For each labelled post that has unlabelled copies among those that stay, the row of one."""
    hashes, is_labelled = np.ascontiguousarray(posts["words_hash"]), ~np.isnan(posts["label"])
    copies = np.flatnonzero(stays & ~is_labelled & (Index(hashes[is_labelled]).find(hashes) >= 0))
    copies = copies[np.lexsort((posts["text_hash"][copies], posts["time"][copies]))]
    return copies[Index(hashes[copies]).firsts]


def _disagreements(posts: Array, stays: Array) -> int:
    """How many posts have labels of more than one class."""
    labelled = posts[stays & ~np.isnan(posts["label"])]
    hashes = np.ascontiguousarray(labelled["words_hash"])
    one_of_each_class = Index(hashes ^ classes_of(labelled["label"])).firsts
    return int((np.bincount(Index(hashes[one_of_each_class]).ids) > 1).sum())


def _may_stay(shard: Shard, hashes: Array, census: Census, foreign: Counter[str]) -> Array:
    """Of a shard's posts, those with words in the corpus's language. The `foreign` ones are counted."""
    has_words = hashes != NO_WORDS
    if "rivals" not in shard.arrays:
        return has_words
    is_foreign = census.is_foreign(rivals := shard.arrays["rivals"]) & has_words
    foreign.update(by_code(rivals[is_foreign]))
    return has_words & ~is_foreign


def posts_to_keep(shards: list[Shard], census: Census, keep_duplicates: bool) -> Staying:
    sizes = [len(shard.arrays["posts"]) for shard in shards]
    kept = [np.packbits(np.zeros(size, bool)) for size in sizes]
    passes, replaced, disagreements = math.ceil(sum(sizes) / POSTS_AT_ONCE), [], 0
    for this_pass in range(passes):
        rows_by_shard, posts_by_shard, foreign = [], [], Counter[str]()
        for shard in shards:
            posts = shard.posts()
            hashes = posts["words_hash"]
            may_stay = _may_stay(shard, hashes, census, foreign)
            rows_by_shard.append(np.flatnonzero(((hashes >> 16) % passes == this_pass) & may_stay))
            posts_by_shard.append(posts[rows_by_shard[-1]])

        posts = np.concatenate(posts_by_shard)
        stays = (
            np.ones(len(posts), bool)
            if keep_duplicates
            else _one_of_each(_duplicate_keys(posts), posts["time"], posts["text_hash"])
        )
        copies = _replaced_copies(posts, stays)
        stays[copies] = False
        replaced.append(posts[copies])
        disagreements += _disagreements(posts, stays)

        stays_by_shard = np.split(stays, np.cumsum([len(rows) for rows in rows_by_shard])[:-1])
        for bits, size, rows, staying in zip(kept, sizes, rows_by_shard, stays_by_shard, strict=True):
            mask = np.zeros(size, bool)
            mask[rows[staying]] = True
            bits |= np.packbits(mask)
    return Staying(kept, np.concatenate(replaced), disagreements, foreign)
