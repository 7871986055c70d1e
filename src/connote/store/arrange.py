"""From shards to a corpus: one vocabulary, no duplicates, and posts by time and then by hash.

Each step is an external sort or merge, so memory holds a bounded part of the corpus at a time.
"""

from collections.abc import Iterator, Mapping
from copy import deepcopy

import numpy as np
import polars as pl

from connote.corpus.labels import resolved
from connote.corpus.tally import listed_counts
from connote.errors import ConnoteError
from connote.runtime import progress
from connote.runtime.kernels import SCRAMBLE, Array, Index, offsets_of
from connote.runtime.threads import parallel, together
from connote.store.corpus import ID_SHIFT, LARGEST_VOCABULARY, RARE, Block, Corpus, Vocabulary, joined
from connote.store.ingest import Intake, Stored
from connote.store.shard import POST, unpacked_text
from connote.store.shelf import Record, Shelf
from connote.text.language import Language
from connote.text.tokenizer import PLACEHOLDER

DUPLICATE = "duplicate or retweet"
TRACKED_WORDS = 2_000_000
POSTS_AT_ONCE = 4_000_000
RUN_TOKENS, BLOCK_TOKENS = 4_000_000, 1_000_000


def _posts(shard: Stored) -> Array:
    posts = shard.arrays["posts"].copy()
    posts["label"] = resolved(posts["label"], posts["rating"], shard.scale)
    return posts


def _vocabulary(shards: list[Stored], language: Language) -> Vocabulary:
    """Exact up to TRACKED_WORDS distinct words. Past that, the rarest so far are forgotten as it goes."""

    def merged(parts: list[tuple[Array, Array]], most: int) -> tuple[Array, Array]:
        keys, counts = map(np.concatenate, zip(*parts, strict=True))
        index = Index(keys)
        keys, counts = keys[index.firsts], np.bincount(index.ids, counts)
        order = np.argsort(keys)
        order = order[np.argsort(-counts[order], kind="stable")[:most]]
        return keys[order], counts[order]

    parts: list[tuple[Array, Array]] = []
    pending = 0
    for shard in shards:
        parts.append((shard.arrays["keys"], shard.arrays["counts"]))
        pending += len(parts[-1][0])
        if pending > 2 * TRACKED_WORDS:
            parts, pending = [merged(parts, TRACKED_WORDS)], 0
    keys = np.concatenate([[1], merged(parts, LARGEST_VOCABULARY - 1)[0]])
    index, missing, kinds = Index(keys), np.arange(len(keys)) != RARE, np.full(len(keys), PLACEHOLDER, np.uint8)
    found, words = [np.array([RARE])], [pl.Series(["RARE"])]
    for shard in shards:
        ids = index.find(shard.arrays["keys"])
        new = np.flatnonzero((ids >= 0) & missing[ids])
        missing[ids[new]], kinds[ids[new]] = False, shard.arrays["kinds"][new]
        found.append(ids[new])
        words.append(unpacked_text(shard.arrays["spellings"], shard.arrays["spelling_sizes"], new))
    return Vocabulary(pl.concat(words).gather(np.argsort(np.concatenate(found))).rename("word"), keys, kinds, language)


def block_of(shard: Stored, vocabulary: Vocabulary) -> Block:
    """A shard's posts, with the corpus's word ids in place of its own."""
    posts = _posts(shard)
    ids = np.maximum(vocabulary.index.find(shard.arrays["keys"]), RARE).astype(np.uint32) << ID_SHIFT
    return Block(offsets_of(posts["length"]), ids[shard.arrays["ids"]] | shard.arrays["marks"], posts)


def _first_copies(shards: list[Stored], keep_duplicates: bool) -> list[Array]:
    """For each shard, a bit for each post that stays: one of those with each gist and label.

    A hash picks it. The earliest would crowd much-copied posts into the first days, which drift would take for a trend.
    """
    if keep_duplicates:
        return [np.packbits(shard.arrays["posts"]["gist"] != 0) for shard in shards]
    sizes = [len(shard.arrays["posts"]) for shard in shards]
    kept = [np.zeros((size + 7) // 8, np.uint8) for size in sizes]
    slices = -(-sum(sizes) // POSTS_AT_ONCE)
    for part in range(slices):
        chosen, columns = [], []
        for posts in map(_posts, shards):
            chosen.append(np.flatnonzero(((posts["gist"] >> 16) % slices == part) & (posts["gist"] != 0)))
            keys = posts["gist"] ^ (np.nan_to_num(posts["label"], nan=2) * 1000).astype(np.int64) << 20
            columns.append([column[chosen[-1]] for column in (keys, posts["time"], posts["content"])])
        keys, times, contents = map(np.concatenate, zip(*columns, strict=True))
        groups = Index(keys).ids
        stays = np.bincount(groups)[groups] == 1
        rivals = np.flatnonzero(~stays)
        rivals = rivals[np.lexsort((contents[rivals], (times[rivals] ^ keys[rivals]) * SCRAMBLE))]
        stays[rivals[Index(keys[rivals]).firsts]] = True
        cuts = offsets_of(np.array([len(rows) for rows in chosen]))[1:-1]
        for bits, size, rows, staying in zip(kept, sizes, chosen, np.split(stays, cuts), strict=True):
            mask = np.zeros(size, bool)
            mask[rows[staying]] = True
            bits |= np.packbits(mask)
    return kept


def _rank(posts: Array) -> Array:
    """The order of posts as one integer, but for ties."""
    return np.clip(posts["time"], -(1 << 31), (3 << 31) - 1) << 30 | posts["content"] >> 32 & ((1 << 30) - 1)


def _sorted(block: Block) -> Block:
    posts = block.posts
    order = np.argsort(ranks := _rank(posts))
    tied = np.flatnonzero(np.diff(ranks[order], prepend=-1) * 1.0 * np.diff(ranks[order], append=-1) == 0)
    rows = order[tied]
    order[tied] = rows[np.lexsort((posts["label"][rows], posts["content"][rows], ranks[rows]))]
    return block.take(order)


def _runs(shards: list[Stored], kept: list[Array]) -> Iterator[list[tuple[Stored, Array]]]:
    run, tokens = [], 0
    for shard, bits in zip(shards, kept, strict=True):
        run.append((shard, bits))
        tokens += int(shard.arrays["counts"].sum())
        if tokens >= RUN_TOKENS:
            yield run
            run, tokens = [], 0
    if run:
        yield run


def _boundaries(shards: list[Stored], kept: list[Array]) -> tuple[Array, int, int]:
    """Ranks that cut the corpus into blocks of like size; how many posts stay, and how many have no words."""
    samples, size, wordless, tokens = [], 0, 0, 0
    for shard, bits in zip(shards, kept, strict=True):
        posts = shard.arrays["posts"]
        wordless += int((posts["gist"] == 0).sum())
        stays = np.unpackbits(bits, count=len(posts)).view(bool)
        size, tokens = size + int(stays.sum()), tokens + int(posts["length"][stays].sum())
        # A post's chance to be sampled grows with its length, so equal shares of the sample hold equal tokens.
        samples.append(_rank(posts[stays & (posts["content"] & 0x1FFF < posts["length"])]))
    sample, blocks = np.sort(np.concatenate(samples)), -(-tokens // BLOCK_TOKENS)
    return np.unique(sample[np.arange(1, blocks if len(sample) else 0) * len(sample) // blocks]), size, wordless


def arrange(intake: Intake, *, keep_duplicates: bool = False) -> Corpus:
    shards, tally = intake.shards, deepcopy(intake.tally)
    if not shards:
        raise ConnoteError(
            f"there are no posts in the input (skipped records: {listed_counts(tally.dropped) or 'none'})"
        )
    progress.step("dropping duplicates and ordering posts")
    vocabulary, kept = together(
        lambda: _vocabulary(shards, intake.language), lambda: _first_copies(shards, keep_duplicates)
    )
    boundaries, size, wordless = _boundaries(shards, kept)
    tally.drop("no words", wordless)
    tally.drop(DUPLICATE, intake.inputs.total() - wordless - size)
    if not size:
        raise ConnoteError(
            f"none of the posts has any words: {tally.named('text')} is empty, or only links, numbers and signs"
        )
    staging, shelf = Shelf(), Shelf()

    def distributed(run: list[tuple[Stored, Array]]) -> tuple[Record, Array, Array]:
        blocks = [block_of(shard, vocabulary) for shard, _ in run]
        stays = np.concatenate([np.unpackbits(bits, count=len(b)) for b, (_, bits) in zip(blocks, run, strict=True)])
        block, rows = joined(blocks), np.flatnonzero(stays)
        parts = np.searchsorted(boundaries, _rank(block.posts)[rows], side="right").astype(np.uint32)
        block = block.take(rows[np.argsort(parts, kind="stable")])
        cuts = offsets_of(np.bincount(parts, minlength=len(boundaries) + 1))
        return staging.put(tokens=block.tokens, posts=block.posts), cuts, block.offsets[cuts]

    runs = list(parallel(distributed, _runs(shards, kept)))

    def gathered(part: int) -> Mapping[str, Array]:
        posts = np.concatenate([run.part("posts", *cuts[part : part + 2]) for run, cuts, _ in runs], dtype=POST)
        tokens = np.concatenate([run.part("tokens", *edges[part : part + 2]) for run, _, edges in runs])
        block = _sorted(Block(offsets_of(posts["length"]), tokens, posts))
        return shelf.put(tokens=block.tokens, posts=block.posts)

    return Corpus(intake.language, vocabulary, list(parallel(gathered, range(len(boundaries) + 1))), size, tally)
