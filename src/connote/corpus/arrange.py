"""From shards to a corpus: one vocabulary, no duplicates, and posts by time and then by hash.

Three exchanges do it, and each task sees a bounded part of the corpus. The posts' hashes go to partitions, where the
duplicates are dropped. Word of those that stay goes back to their shards. And they go, with their tokens, to the
blocks of a sample sort.
"""

import math
from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from typing import NamedTuple

import numpy as np

from connote.corpus.corpus import ID_SHIFT, POST, Block, Corpus
from connote.corpus.duplicates import one_of_each, posts_to_keep
from connote.corpus.exchange import NO_TOKENS, Exchange, Parcel, Piece, by_hash, in_batches, joined
from connote.corpus.foreign import Census, by_code
from connote.corpus.given_labels import Examples, GivenLabels
from connote.corpus.ingest import RawPosts
from connote.corpus.shard import NO_WORDS, Shard
from connote.corpus.spill import Spilled, Storage
from connote.corpus.vocabulary import RARE, Vocabulary, vocabulary_of
from connote.errors import ConnoteError
from connote.io.tally import Tally, listed_counts
from connote.runtime import progress
from connote.runtime.kernels import Array
from connote.runtime.threads import together
from connote.text.languages import language_of

DUPLICATE, REPLACED = "duplicate or retweet", "unlabelled copy of a labelled post"
DISAGREEING = "with labels that disagree, which all count"
RUN_TOKENS, BLOCK_TOKENS, PARTITION_POSTS = 4_000_000, 1_000_000, 400_000
MOST_UNTHINNED_RUNS = 16  # in a larger corpus, the copies of one post could fill a partition beyond the memory
SAMPLED_TOKENS = 1 << 13  # one post is sampled for about this many tokens, to place the boundaries
HASH_BITS = 30  # of a sort key; the time takes the rest, which reaches from 1901 to 2174
# A post on its way to a block still has its label, and what settles ties in the order.
_STAGED = np.dtype([*POST.descr, ("text_hash", np.int64), ("label", np.float32)])


Run = dict[int, Shard]  # some shards that one task takes, by their numbers


class _Hashed(NamedTuple):
    """What was sent of a run's posts, and what was not."""

    pieces: list[Piece]
    wordless: int
    foreign: Counter[str]  # by the language's code


class _Filtered(NamedTuple):
    """What stays of a partition's posts."""

    pieces: list[Piece]
    posts: int
    tokens: int
    sample: Array  # of their sort keys
    replaced: int
    disagreements: int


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


def _hashed(run: Run, census: Census, to_partitions: Exchange, *, thins: bool) -> _Hashed:
    """It sends the posts that have words in the corpus's language. If it `thins` them, only one copy of each."""
    parts, wordless, foreign = [], 0, Counter[str]()
    for number, shard in run.items():
        posts = _converted(shard.posts(), _STAGED)
        posts["shard"], posts["row"] = number, np.arange(len(posts))
        may_stay = posts["words_hash"] != NO_WORDS
        wordless += int(np.count_nonzero(~may_stay))
        if "rivals" in shard.arrays:
            is_foreign = census.is_foreign(rivals := shard.arrays["rivals"]) & may_stay
            foreign.update(by_code(rivals[is_foreign]))
            may_stay &= ~is_foreign
        parts.append(posts.compress(may_stay))
    posts = np.concatenate(parts)
    return _Hashed(to_partitions.send(Parcel(one_of_each(posts) if thins else posts)), wordless, foreign)


def _filtered(partition: list[Piece], to_runs: Exchange, *, keep_duplicates: bool) -> _Filtered:
    posts, replaced, disagreements = posts_to_keep(joined(partition).records, keep_duplicates=keep_duplicates)
    # A post's chance to be sampled grows with its length, so equal shares of the sample hold equal tokens.
    sample = _sort_keys(posts.compress(posts["text_hash"] & (SAMPLED_TOKENS - 1) < posts["length"]))
    pieces, tokens = to_runs.send(Parcel(posts)), int(posts["length"].sum())
    return _Filtered(pieces, len(posts), tokens, sample, replaced, disagreements)


def _boundaries(partitions: Sequence[_Filtered]) -> Array:
    """Sort keys that cut the corpus into blocks of like size."""
    sample = np.sort(np.concatenate([each.sample for each in partitions]))
    blocks = math.ceil(sum(each.tokens for each in partitions) / BLOCK_TOKENS) if len(sample) else 1
    return np.unique(sample[np.arange(1, blocks) * len(sample) // blocks])


def _with_tokens(staying: tuple[Run, list[Piece]], vocabulary: Vocabulary, to_blocks: Exchange) -> list[Piece]:
    run, posts = staying[0], joined(staying[1]).records
    posts = posts.take(np.argsort(posts["shard"].astype(np.int64) << 32 | posts["row"]))
    rows = np.split(posts["row"], np.searchsorted(posts["shard"], list(run)[1:]))
    blocks = (examples_of(shard, vocabulary).block.take(each) for shard, each in zip(run.values(), rows, strict=True))
    return to_blocks.send(Parcel(posts, np.concatenate([block.tokens for block in blocks])))


def _stored_block(pieces: list[Piece], storage: Storage) -> tuple[Spilled, Spilled]:
    """The block, and its labels."""
    posts, tokens = joined(pieces)
    block = _sorted(Block.of(tokens, posts))
    stored = storage.put(tokens=block.tokens, posts=_converted(block.posts, POST))
    return stored, storage.put(labels=block.posts["label"].copy())


def _tally(raw: RawPosts, runs: Sequence[_Hashed], partitions: Sequence[_Filtered]) -> Tally:
    tally, census = deepcopy(raw.tally), raw.census
    foreign, wordless = sum((run.foreign for run in runs), Counter[str]()), sum(run.wordless for run in runs)
    staying, replaced = sum(each.posts for each in partitions), sum(each.replaced for each in partitions)
    for code, posts in foreign.items():
        tally.drop(f"in {language_of(code).name}", posts)
    for code, posts in census.others.most_common(1) if census.is_overruled else ():
        tally.notes[f"that seem to be in {language_of(code).name}"] = posts
    tally.drop("no words", wordless)
    tally.drop(REPLACED, replaced)
    tally.drop(DUPLICATE, raw.inputs.total() - staying - wordless - replaced - foreign.total())
    tally.notes[DISAGREEING] = sum(each.disagreements for each in partitions)
    return tally


def _refuse_too_few(raw: RawPosts, tally: Tally, staying: int) -> None:
    if raw.census.others and not raw.census.own and not raw.census.is_overruled:
        raise ConnoteError(
            f"none of the posts seems to be in {raw.language.name} ({listed_counts(tally.dropped)}); check --language"
        )
    if not staying:
        raise ConnoteError(
            f"none of the posts has any words: {tally.named('text')} is empty, or only links, numbers and signs"
        )


def _without_duplicates(
    raw: RawPosts, runs: list[Run], keep_duplicates: bool
) -> tuple[list[_Hashed], list[_Filtered], list[list[Piece]]]:
    """The last is what stays of each run that has any posts left."""
    workers, partitions = raw.workers, sum(size.posts for size in raw.sizes) // PARTITION_POSTS + 1
    to_partitions = Exchange.among(partitions, by_hash("words_hash", partitions), workers)
    thins = len(runs) > MOST_UNTHINNED_RUNS and not keep_duplicates
    hashed = list(workers.map(partial(_hashed, census=raw.census, to_partitions=to_partitions, thins=thins), runs))

    run_of_shard = np.repeat(np.arange(len(runs)), list(map(len, runs)))
    to_runs = Exchange.among(len(runs), lambda posts: run_of_shard[posts["shard"]], workers)
    received = to_partitions.received(each.pieces for each in hashed)
    filtered = list(workers.map(partial(_filtered, to_runs=to_runs, keep_duplicates=keep_duplicates), received))
    return hashed, filtered, to_runs.received(each.pieces for each in filtered)


def arrange(raw: RawPosts, *, keep_duplicates: bool = False, may_be_empty: bool = False) -> tuple[Corpus, GivenLabels]:
    """Make a corpus of the posts, and set their labels apart."""
    if not raw.shards:
        skipped = listed_counts(raw.tally.dropped) or "none"
        raise ConnoteError(f"there are no posts in the input (skipped records: {skipped})")
    progress.step("dropping duplicates and ordering posts")
    workers, tokens = raw.workers, (size.tokens for size in raw.sizes)
    runs = list(map(dict, in_batches(enumerate(raw.reachable_shards), tokens, RUN_TOKENS)))
    vocabulary, (hashed, filtered, by_run) = together(
        partial(vocabulary_of, runs, sum(size.words for size in raw.sizes), raw.language, workers),
        partial(_without_duplicates, raw, runs, keep_duplicates),
    )
    size, token_count = sum(each.posts for each in filtered), sum(each.tokens for each in filtered)
    tally = _tally(raw, hashed, filtered)
    if not may_be_empty:
        _refuse_too_few(raw, tally, size)
    if not size:
        nothing = Corpus(vocabulary, [{"tokens": NO_TOKENS, "posts": np.empty(0, POST)}], 0, 0, tally, workers)
        return nothing, GivenLabels(nothing, [{"labels": np.empty(0, np.float32)}])

    boundaries = _boundaries(filtered)
    to_blocks = Exchange.among(
        len(boundaries) + 1, lambda posts: np.searchsorted(boundaries, _sort_keys(posts), side="right"), workers
    )
    staying = [(runs[pieces[0].first_partition], pieces) for pieces in by_run]
    sent = workers.map(partial(_with_tokens, vocabulary=vocabulary, to_blocks=to_blocks), staying)
    by_block = to_blocks.received(sent)
    blocks, labels = zip(*workers.map(partial(_stored_block, storage=workers.storage()), by_block), strict=True)
    corpus = Corpus(vocabulary, list(blocks), size, token_count, tally, workers)
    return corpus, GivenLabels(corpus, list(labels))
