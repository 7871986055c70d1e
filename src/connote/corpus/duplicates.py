"""Which posts stay: one of those with the same words and label.

A labelled post takes the place of an unlabelled copy, since a sample that was labelled stands beside its corpus.
"""

import math

import numpy as np

from connote.corpus.shard import NO_WORDS, Shard
from connote.runtime.kernels import SCRAMBLE, Array, Index

POSTS_AT_ONCE = 4_000_000  # more are taken in several passes, each over a share of the hashes
UNLABELLED = 2  # stands for a missing label in a key


def _duplicate_keys(hashes: Array, labels: Array) -> Array:
    thousandths = (np.nan_to_num(labels, nan=UNLABELLED) * 1000).astype(np.int64)
    return hashes ^ thousandths << 20


def _one_of_each(keys: Array, times: Array, text_hashes: Array) -> Array:
    """A mask. A hash picks the copy: the earliest would crowd the first days, which drift would take for a trend."""
    groups = Index(keys).ids
    stays = np.bincount(groups)[groups] == 1
    copies = np.flatnonzero(~stays)
    random_keys = (times[copies] ^ keys[copies]) * SCRAMBLE
    copies = copies[np.lexsort((text_hashes[copies], random_keys))]
    stays[copies[Index(keys[copies]).firsts]] = True
    return stays


def _staying(hashes: Array, labels: Array, times: Array, text_hashes: Array, keep_duplicates: bool) -> Array:
    """A mask."""
    stays = (
        np.ones(len(hashes), bool)
        if keep_duplicates
        else _one_of_each(_duplicate_keys(hashes, labels), times, text_hashes)
    )
    is_labelled = ~np.isnan(labels)
    if is_labelled.any() and not is_labelled.all():
        copies = np.flatnonzero(stays & ~is_labelled & (Index(hashes[is_labelled]).find(hashes) >= 0))
        copies = copies[np.lexsort((text_hashes[copies], times[copies]))]
        stays[copies[Index(hashes[copies]).firsts]] = False
    return stays


def posts_to_keep(shards: list[Shard], keep_duplicates: bool) -> list[Array]:
    """For each shard, a packed bit for each post. Posts without words never stay."""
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
            columns_by_shard.append([posts[name][rows] for name in ("words_hash", "label", "time", "text_hash")])

        hashes, labels, times, text_hashes = map(np.concatenate, zip(*columns_by_shard, strict=True))
        stays = _staying(hashes, labels, times, text_hashes, keep_duplicates)
        stays_by_shard = np.split(stays, np.cumsum([len(rows) for rows in rows_by_shard])[:-1])
        for bits, size, rows, staying in zip(kept, sizes, rows_by_shard, stays_by_shard, strict=True):
            mask = np.zeros(size, bool)
            mask[rows[staying]] = True
            bits |= np.packbits(mask)
    return kept
