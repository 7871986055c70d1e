"""From shards to a corpus: one vocabulary, no duplicates, and posts by time and then by hash.

It is a sample sort. Runs of shards are cut at common boundaries, and each block gathers its piece of every run. So
memory holds a bounded part of the corpus at a time.
"""

import math
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from connote.corpus.corpus import ID_SHIFT, POST, Block, Corpus
from connote.corpus.duplicates import Staying, posts_to_keep
from connote.corpus.foreign import Census
from connote.corpus.given_labels import Examples, GivenLabels
from connote.corpus.ingest import RawPosts
from connote.corpus.shard import NO_WORDS, Shard
from connote.corpus.spill import Spilled, SpillFile
from connote.corpus.vocabulary import RARE, Vocabulary, vocabulary_of
from connote.errors import ConnoteError
from connote.io.tally import Tally, listed_counts
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.runtime.runs import offsets_of
from connote.runtime.threads import parallel, together
from connote.text.languages import language_of

DUPLICATE = "duplicate or retweet"
RUN_TOKENS, BLOCK_TOKENS = 4_000_000, 1_000_000
SAMPLED_TOKENS = 1 << 13  # one post is sampled for about this many tokens, to place the boundaries
HASH_BITS = 30  # of a sort key; the time takes the rest, which reaches from 1901 to 2174
# A post on its way to a block still has its label, and what settles ties in the order.
_STAGED = np.dtype([*POST.descr, ("text_hash", np.int64), ("label", np.float32)])


class _Kept(NamedTuple):
    """A shard, and which of its posts stay."""

    number: int
    shard: Shard
    bits: Array

    def mask(self, size: int) -> Array:
        return np.unpackbits(self.bits, count=size).view(bool)


class _Run(NamedTuple):
    """Some shards' posts, grouped by the block that they go to."""

    arrays: Spilled
    post_offsets: Array  # by block
    token_offsets: Array

    def piece(self, block: int) -> Block:
        tokens = self.arrays.part("tokens", self.token_offsets[block], self.token_offsets[block + 1])
        return Block.of(tokens, self.arrays.part("posts", self.post_offsets[block], self.post_offsets[block + 1]))


class _Plan(NamedTuple):
    boundaries: Array  # sort keys that cut the corpus into blocks of like size
    posts: int  # that stay
    wordless: int


def examples_of(shard: Shard, vocabulary: Vocabulary) -> Examples:
    """A shard's posts, with the corpus's word ids in place of its own."""
    posts = shard.posts()
    ids = np.maximum(vocabulary.index.find(shard.arrays["keys"]), RARE).astype(np.uint32)
    tokens = (ids << ID_SHIFT)[shard.arrays["ids"]] | shard.arrays["marks"]
    return Examples(Block.of(tokens, posts), posts["label"])


def _converted(posts: Array, dtype: np.dtype) -> Array:
    """The fields that the two types share are copied."""
    converted = np.zeros(len(posts), dtype)
    for name in set(posts.dtype.names or ()).intersection(dtype.names or ()):
        converted[name] = posts[name]
    return converted


def _sort_keys(posts: Array) -> Array:
    """The order of posts as one integer, but for ties."""
    times = np.clip(posts["time"], -(1 << 31), (3 << 31) - 1)
    return times << HASH_BITS | posts["text_hash"] >> 32 & ((1 << HASH_BITS) - 1)


def _sorted(block: Block) -> Block:
    posts, keys = block.posts, _sort_keys(block.posts)
    order = np.argsort(keys)
    # A sort on all three columns takes several times as long, so only the ties get one.
    same_as_next = np.append(keys[order[1:]] == keys[order[:-1]], False)[: len(order)]
    tied = np.flatnonzero(same_as_next | np.roll(same_as_next, 1))
    rows = order[tied]
    order[tied] = rows[np.lexsort((posts["label"][rows], posts["text_hash"][rows], keys[rows]))]
    return block.take(order)


def _plan(shards: list[_Kept]) -> _Plan:
    samples, staying, wordless, tokens = [], 0, 0, 0
    for kept in shards:
        posts = kept.shard.arrays["posts"]
        stays = kept.mask(len(posts))
        staying += int(stays.sum())
        wordless += int((posts["words_hash"] == NO_WORDS).sum())
        tokens += int(posts["length"][stays].sum())
        # A post's chance to be sampled grows with its length, so equal shares of the sample hold equal tokens.
        is_sampled = posts["text_hash"] & (SAMPLED_TOKENS - 1) < posts["length"]
        samples.append(_sort_keys(posts[stays & is_sampled]))
    sample = np.sort(np.concatenate(samples))
    blocks = math.ceil(tokens / BLOCK_TOKENS) if len(sample) else 1
    boundaries = np.unique(sample[np.arange(1, blocks) * len(sample) // blocks])
    return _Plan(boundaries, staying, wordless)


def _in_runs(shards: list[_Kept]) -> Iterator[list[_Kept]]:
    run, tokens = [], 0
    for kept in shards:
        run.append(kept)
        tokens += int(kept.shard.arrays["counts"].sum())
        if tokens >= RUN_TOKENS:
            yield run
            run, tokens = [], 0
    if run:
        yield run


def _staged(kept: _Kept, vocabulary: Vocabulary) -> Block:
    block = examples_of(kept.shard, vocabulary).block
    posts = _converted(block.posts, _STAGED)
    posts["shard"], posts["row"] = kept.number, np.arange(len(posts))
    return replace(block, posts=posts)


def _distributed(
    run: list[_Kept], vocabulary: Vocabulary, staying: Staying, boundaries: Array, staging: SpillFile
) -> _Run:
    blocks = [_staged(kept, vocabulary) for kept in run]
    rows = np.flatnonzero(np.concatenate([kept.mask(len(block)) for kept, block in zip(run, blocks, strict=True)]))
    whole = Block.joined(blocks)
    staying.lend_times(whole.posts)
    targets = np.searchsorted(boundaries, _sort_keys(whole.posts)[rows], side="right").astype(np.uint32)
    grouped = whole.take(rows[np.argsort(targets, kind="stable")])
    offsets = offsets_of(np.bincount(targets, minlength=len(boundaries) + 1))
    return _Run(staging.put(tokens=grouped.tokens, posts=grouped.posts), offsets, grouped.offsets[offsets])


def _tally(raw: RawPosts, plan: _Plan, staying: Staying, census: Census) -> Tally:
    tally = deepcopy(raw.tally)
    for code, posts in staying.foreign.items():
        tally.drop(f"in {language_of(code).name}", posts)
    for code, posts in census.others.most_common(1) if census.is_overruled else ():
        tally.notes[f"that seem to be in {language_of(code).name}"] = posts
    tally.drop("no words", plan.wordless)
    tally.drop("unlabelled copy of a labelled post", len(staying.replaced))
    accounted_for = plan.posts + plan.wordless + len(staying.replaced) + staying.foreign.total()
    tally.drop(DUPLICATE, raw.inputs.total() - accounted_for)
    tally.notes["with labels that disagree, which all count"] = staying.disagreements
    if census.others and not census.own and not census.is_overruled:
        raise ConnoteError(
            f"none of the posts seems to be in {raw.language.name} ({listed_counts(tally.dropped)}); check --language"
        )
    if not plan.posts:
        raise ConnoteError(
            f"none of the posts has any words: {tally.named('text')} is empty, or only links, numbers and signs"
        )
    return tally


def arrange(raw: RawPosts, *, keep_duplicates: bool = False) -> tuple[Corpus, GivenLabels]:
    """Make a corpus of the posts, and set their labels apart."""
    if not raw.shards:
        skipped = listed_counts(raw.tally.dropped) or "none"
        raise ConnoteError(f"there are no posts in the input (skipped records: {skipped})")
    progress.step("dropping duplicates and ordering posts")
    census = raw.census()
    vocabulary, staying = together(
        lambda: vocabulary_of(raw.shards, raw.language, raw.word_keys),
        lambda: posts_to_keep(raw.shards, census, keep_duplicates),
    )
    shards = [_Kept(number, shard, staying.bits[number]) for number, shard in enumerate(raw.shards)]
    plan = _plan(shards)
    tally = _tally(raw, plan, staying, census)

    staging, storage = SpillFile(), SpillFile()
    runs = list(
        parallel(lambda run: _distributed(run, vocabulary, staying, plan.boundaries, staging), _in_runs(shards))
    )

    def gathered(number: int) -> tuple[Spilled, Spilled]:
        block = _sorted(Block.joined([run.piece(number) for run in runs]))
        stored = storage.put(tokens=block.tokens, posts=_converted(block.posts, POST))
        return stored, storage.put(labels=block.posts["label"].copy())

    blocks, labels = zip(*parallel(gathered, range(len(plan.boundaries) + 1)), strict=True)
    corpus = Corpus(vocabulary, list(blocks), plan.posts, tally)
    return corpus, GivenLabels(corpus, list(labels))
