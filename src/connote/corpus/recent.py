"""The posts that came after a fit, and a bounded sample of those before it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from connote.corpus.arrange import DUPLICATE, REPLACED
from connote.corpus.corpus import SAMPLING
from connote.corpus.duplicates import duplicate_keys
from connote.corpus.foreign import Census
from connote.corpus.ingest import RawPosts
from connote.corpus.shard import NO_WORDS, Shard
from connote.io.tally import Tally
from connote.runtime.hashing import Index
from connote.runtime.kernels import Array
from connote.runtime.threads import parallel

SEARCHED_SHARDS = 128
USUAL_TOKENS, WANTED_TOKENS = 150_000, 1_000_000  # at most, of the two kinds of earlier post


class Recent(NamedTuple):
    posts: RawPosts  # but for those that the fit had already, which its tally counts as dropped
    relabelled: Array  # the hashes of those posts that the fit had without a label


def _earlier_copies(fitted: Sequence[Shard], hashes: Array) -> Array:
    """Only the old posts' hashes are read."""
    index = Index(hashes[hashes != NO_WORDS])

    def copies_in(shard: Shard) -> Array:
        posts = shard.posts()
        return posts.compress(index.find(posts["words_hash"].copy()) >= 0)

    return np.concatenate(list(parallel(copies_in, fitted)))


def _only(raw: RawPosts, shards: list[Shard], tally: Tally, outside: Census) -> RawPosts:
    inputs = Counter({"": sum(len(shard.arrays["posts"]) for shard in shards)})
    return RawPosts(raw.language, shards, tally, inputs, raw.ratings, outside=outside)


def recent_posts(raw: RawPosts, fitted_shards: int, census: Census, *, keep_duplicates: bool) -> Recent:
    """`census` is that of the first `fitted_shards`."""
    shards = raw.shards[fitted_shards:] or [raw.shards[0].take(np.arange(0))]
    tally = Tally(read_as=raw.tally.read_as)
    by_shard = [shard.posts() for shard in shards]
    posts = np.concatenate(by_shard)
    copies = _earlier_copies(raw.shards[:fitted_shards], hashes := posts["words_hash"].copy())
    has_labelled_copy = np.isin(hashes, copies["words_hash"][~np.isnan(copies["label"])])

    is_labelled = ~np.isnan(posts["label"])
    is_duplicate = np.isin(duplicate_keys(posts), duplicate_keys(copies)) & (not keep_duplicates)
    is_replaced = ~is_duplicate & ~is_labelled & has_labelled_copy
    is_relabelled = is_labelled & np.isin(hashes, copies["words_hash"]) & ~has_labelled_copy
    tally.drop(DUPLICATE, is_duplicate.sum())
    tally.drop(REPLACED, is_replaced.sum())

    stays = np.split(~is_duplicate & ~is_replaced, np.cumsum(list(map(len, by_shard)))[:-1])
    kept = [shard.take(np.flatnonzero(mask)) for shard, mask in zip(shards, stays, strict=True)]
    return Recent(_only(raw, kept, tally, census), np.unique(hashes[is_relabelled]))


def _evenly_spaced(count: int, most: int) -> list[int]:
    return np.unique(np.linspace(0, count - 1, most).astype(int)).tolist()


def with_earlier_sample(recent: RawPosts, fitted: Sequence[Shard], word_keys: Array) -> RawPosts:
    """The recent shards, and then earlier posts: those with one of these words, and others that show what is usual."""
    searched, wanted = _evenly_spaced(len(fitted), SEARCHED_SHARDS), Index(word_keys)

    def sampled(shard: Shard) -> Shard:
        posts, is_wanted = shard.arrays["posts"], wanted.find(shard.arrays["keys"]) >= 0
        holders = np.searchsorted(np.cumsum(posts["length"]), np.flatnonzero(is_wanted[shard.arrays["ids"]]), "right")
        holders, fractions = np.unique(holders), SAMPLING.fractions(posts["words_hash"]) * len(searched)
        is_drawn = fractions * posts["length"].sum() < USUAL_TOKENS
        is_drawn[holders] |= fractions[holders] * posts["length"][holders].sum() < WANTED_TOKENS
        return shard.take(np.flatnonzero(is_drawn))

    shards = [*recent.shards, *parallel(sampled, [fitted[number] for number in searched])]
    return _only(recent, shards, Tally(read_as=recent.tally.read_as), recent.outside)
