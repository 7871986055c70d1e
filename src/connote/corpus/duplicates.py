"""Which posts stay: one of those with the same words and label."""

import math

import numpy as np

from connote.corpus.shard import NO_WORDS, Shard
from connote.runtime.kernels import SCRAMBLE, Array, Index

POSTS_AT_ONCE = 4_000_000  # more are taken in several passes, each over a share of the hashes
UNLABELLED = 2  # stands for a missing label in a key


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


def posts_to_keep(shards: list[Shard], keep_duplicates: bool) -> list[Array]:
    """For each shard, a packed bit for each post. Posts without words never stay."""
    if keep_duplicates:
        return [np.packbits(shard.arrays["posts"]["words_hash"] != NO_WORDS) for shard in shards]
    sizes = [len(shard.arrays["posts"]) for shard in shards]
    kept = [np.packbits(np.zeros(size, bool)) for size in sizes]
    passes = math.ceil(sum(sizes) / POSTS_AT_ONCE)
    for this_pass in range(passes):
        rows_by_shard, columns_by_shard = [], []
        for shard in shards:
            posts = shard.posts()
            hashes = posts["words_hash"]
            rows = np.flatnonzero(((hashes >> 16) % passes == this_pass) & (hashes != NO_WORDS))
            rows_by_shard.append(rows)
            columns_by_shard.append((_duplicate_keys(posts)[rows], posts["time"][rows], posts["text_hash"][rows]))

        stays = _one_of_each(*map(np.concatenate, zip(*columns_by_shard, strict=True)))
        stays_by_shard = np.split(stays, np.cumsum([len(rows) for rows in rows_by_shard])[:-1])
        for bits, size, rows, staying in zip(kept, sizes, rows_by_shard, stays_by_shard, strict=True):
            mask = np.zeros(size, bool)
            mask[rows[staying]] = True
            bits |= np.packbits(mask)
    return kept
