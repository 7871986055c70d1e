"""A corpus as blocks of flat integer arrays, and the counts that every method needs."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from connote.corpus.shard import TAG_SHIFT
from connote.corpus.vocabulary import Fallbacks, Vocabulary
from connote.corpus.workers import Threads
from connote.io.tally import Tally
from connote.lexicon.matcher import Matcher, Matches
from connote.lexicon.scorer import Scored, Scorer
from connote.lexicon.words import KeyedText
from connote.runtime.kernels import Array, kernel
from connote.runtime.runs import offsets_of, owners, positions_of, taken_runs
from connote.runtime.threads import summed
from connote.schema import IS_PHRASE_OR_TAGGED
from connote.text import tokenizer as tok
from connote.text.language import Language
from connote.text.tags import FUNCTION_TAGS, TAGS

Result = TypeVar("Result")
# A token is one integer: its word's id, then its tag, then its flag byte.
ID_SHIFT = 13
TAG_VALUES = 1 << (ID_SHIFT - TAG_SHIFT)
FEWEST_BLOCKS_A_SHARE = 16
POST = np.dtype(
    [
        ("time", np.int64),
        ("words_hash", np.int64),
        ("length", np.int32),
        ("shard", np.int32),  # with `row`, where its id and kept columns are: see `RawPosts.columns_of`
        ("row", np.int32),
    ]
)


class HashBits(NamedTuple):
    """Posts are drawn by their hashes, so their order doesn't matter and more posts change no earlier draw."""

    shift: int
    bits: int

    def fractions(self, hashes: Array) -> Array:
        """A number from 0 to 1 for each hash."""
        return (hashes >> self.shift & ((1 << self.bits) - 1)) / (1 << self.bits)


# Draws that must not depend on each other use different bits.
HOLDING_OUT, SAMPLING = HashBits(shift=0, bits=16), HashBits(shift=24, bits=24)
CHECKING, FOLDING = HashBits(shift=48, bits=14), HashBits(shift=16, bits=8)  # for the checks of the user's labels


@kernel
def _keyed(tokens: Array, keys: Array, fallbacks: Fallbacks, out: KeyedText) -> None:
    for at in range(len(tokens)):
        word = out.spellings[at] = tokens[at] >> ID_SHIFT
        out.keys[at] = keys[word]
        out.fallbacks[at] = fallbacks.stretched[word] if tokens[at] & tok.STRETCHED else fallbacks.plain[word]
        out.flags[at] = tokens[at] & 0xFF


class Presence(NamedTuple):
    """Which items each post holds, however often: the rows of a sparse matrix."""

    offsets: Array
    items: Array
    places: Array  # for each token, where its item stands in `items`, or -1

    @property
    def posts(self) -> Array:
        """The post of each of `items`."""
        return owners(self.offsets)

    @property
    def first_tokens(self) -> Array:
        """Where each of `items` first stands."""
        highest = np.maximum.accumulate(self.places)  # an item's first token raises it by one
        return np.flatnonzero(np.diff(highest, prepend=-1))


@kernel
def _distinct(offsets: Array, items: Array, last_place: Array, out: Presence) -> int:
    count = out.offsets[0] = 0
    for post in range(len(offsets) - 1):
        for at in range(offsets[post], offsets[post + 1]):
            item = items[at]
            if item >= 0 and last_place[item] < out.offsets[post]:
                last_place[item], out.items[count] = count, item
                count += 1
            out.places[at] = last_place[item] if item >= 0 else -1
        out.offsets[post + 1] = count
    return count


def presence_of(offsets: Array, items: Array, size: int) -> Presence:
    """`items` has a number under `size` for each token, or -1 to leave it out."""
    out = Presence(np.empty_like(offsets), np.empty(len(items), np.int32), np.empty(len(items), np.int32))
    count = _distinct(offsets, items, np.full(size, -1, np.int32), out)
    return out._replace(items=out.items[:count])


@dataclass(frozen=True)
class Block:
    """Some posts of a corpus."""

    offsets: Array  # where each post's tokens start
    tokens: Array
    posts: Array  # of POST

    @classmethod
    def of(cls, tokens: Array, posts: Array) -> "Block":
        return cls(offsets_of(posts["length"]), tokens, posts)

    @classmethod
    def read(cls, stored: Mapping[str, Array]) -> "Block":
        return cls.of(stored["tokens"], stored["posts"])

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> "Block":
        tokens = np.concatenate([block.tokens for block in blocks])
        return cls.of(tokens, np.concatenate([block.posts for block in blocks]))

    def __len__(self) -> int:
        return len(self.posts)

    @property
    def lengths(self) -> Array:
        return self.posts["length"]

    @cached_property
    def words_hashes(self) -> Array:
        return np.ascontiguousarray(self.posts["words_hash"])

    @cached_property
    def ids(self) -> Array:
        return (self.tokens >> ID_SHIFT).view(np.int32)

    @cached_property
    def tags(self) -> Array:
        return (self.tokens >> TAG_SHIFT).astype(np.uint8) & (TAG_VALUES - 1)

    @cached_property
    def flags(self) -> Array:
        return self.tokens.astype(np.uint8)

    def take(self, rows: Array) -> "Block":
        return Block(*taken_runs(self.tokens, self.offsets, rows), self.posts.take(rows))

    def is_sampled(self, share: float | Array) -> Array:
        return SAMPLING.fractions(self.words_hashes) < share

    def presence(self, items: Array, size: int) -> Presence:
        return presence_of(self.offsets, items, size)

    def keyed(self, vocabulary: Vocabulary) -> KeyedText:
        size = len(self.tokens)
        keys, fallbacks, flags = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.uint8)
        text = KeyedText(self.offsets, keys, fallbacks, flags, *vocabulary.spellings, np.empty(size, np.int32))
        _keyed(self.tokens, vocabulary.keys, vocabulary.fallbacks, text)
        return text

    def matches(self, matcher: Matcher, vocabulary: Vocabulary) -> Matches:
        return matcher.match(self.keyed(vocabulary), lambda _: self.tags)

    def scored(self, scorer: Scorer, vocabulary: Vocabulary) -> Scored:
        return scorer.add_up(self.offsets, self.matches(scorer.matcher, vocabulary))


class WordCounts(NamedTuple):
    """By word id."""

    posts: Array  # that hold it
    by_tag: Array  # its tokens

    @property
    def tokens(self) -> Array:
        return self.by_tag.sum(1, dtype=np.int64)

    def tag_share(self, tags: str) -> Array:
        """The share of each word's tokens that have one of these tags."""
        return self.by_tag[:, [TAGS.index(tag) for tag in tags]].sum(1) / np.maximum(self.tokens, 1)

    @property
    def is_function_word(self) -> Array:
        """In half of its uses or more."""
        return self.tag_share(FUNCTION_TAGS) >= 0.5


@kernel
def _count(offsets: Array, tokens: Array, last_post: Array, counts: WordCounts) -> None:
    for post in range(len(offsets) - 1):
        for at in range(offsets[post], offsets[post + 1]):
            word, tag = tokens[at] >> ID_SHIFT, tokens[at] >> TAG_SHIFT & (TAG_VALUES - 1)
            counts.posts[word] += last_post[word] != post
            counts.by_tag[word, tag] += 1
            last_post[word] = post


def with_corrections_counted(entries: pl.DataFrame, count: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
    """Count the entries that corrections added, which no method has seen."""
    is_new = (pl.col("source") == "corrected") & (pl.col("count") == 0)
    return pl.concat([entries.filter(~is_new), count(entries.filter(is_new))])


def _word_counts(words: int, stored_blocks: list[Mapping[str, Array]]) -> WordCounts:
    counts = WordCounts(np.zeros(words, np.int64), np.zeros((words, len(TAGS)), np.uint32))
    for block in map(Block.read, stored_blocks):
        _count(block.offsets, block.tokens, np.full(words, -1, np.int32), counts)
    return counts


@dataclass(frozen=True)
class Corpus:
    """Posts by time and then by hash. It holds no labels, so it can be shown to any method."""

    vocabulary: Vocabulary
    stored_blocks: list[Mapping[str, Array]]  # each with `tokens` and `posts`
    size: int
    token_count: int
    tally: Tally
    workers: Threads

    @property
    def language(self) -> Language:
        return self.vocabulary.language

    def of_posts(self, block: Block) -> "Corpus":
        """These alone, with the same vocabulary."""
        stored: list[Mapping[str, Array]] = [{"tokens": block.tokens, "posts": block.posts}]
        return replace(self, stored_blocks=stored, size=len(block), token_count=len(block.tokens))

    def blocks(self) -> Iterator[Block]:
        return map(Block.read, self.stored_blocks)

    def posts(self) -> Iterator[Array]:
        """Each block's, without reading its tokens."""
        return (stored["posts"] for stored in self.stored_blocks)

    def map(self, function: Callable[[Block], Result]) -> Iterator[Result]:
        """A cluster is sent all that the function refers to."""
        return self.workers.map(lambda stored: function(Block.read(stored)), self.stored_blocks)

    def _shares(self) -> list[list[Mapping[str, Array]]]:
        """The blocks, dealt out among the workers, for a job whose results are too large to have one a block."""
        count = min(self.workers.count, math.ceil(len(self.stored_blocks) / FEWEST_BLOCKS_A_SHARE))
        return [self.stored_blocks[first::count] for first in range(count)]

    def total(self, function: Callable[[Block], Array]) -> Array:
        """Of integers, whose sum doesn't depend on the number of workers."""
        totals = self.workers.map(lambda share: sum(map(function, map(Block.read, share))), self._shares())
        return np.asarray(sum(totals))

    def sample(self, tokens: int) -> Block:
        """All posts, or as many as hold about `tokens`."""
        share = tokens / self.token_count
        return Block.joined(list(self.map(lambda block: block.take(np.flatnonzero(block.is_sampled(share))))))

    @cached_property
    def counts(self) -> WordCounts:
        return WordCounts(*summed(self.workers.map(partial(_word_counts, len(self.vocabulary)), self._shares())))

    @cached_property
    def ranks(self) -> Array:
        """Each word's place by its number of tokens, from 0. Keys settle ties, since ids must not."""
        return positions_of(np.lexsort((self.vocabulary.keys, -self.counts.tokens)), len(self.vocabulary))

    def posts_with(self, words: pl.Series) -> Array:
        """How many posts hold each word."""
        ids = self.vocabulary.ids_of(words)
        return np.where(ids >= 0, self.counts.posts[ids], 0)

    def with_counts(self, entries: pl.DataFrame) -> pl.DataFrame:
        """Set each entry's `count` of posts."""
        return self.with_phrase_counts(entries.with_columns(count=self.posts_with(entries["word"])))

    def with_corrected_counts(self, entries: pl.DataFrame) -> pl.DataFrame:
        return with_corrections_counted(entries, self.with_counts)

    def with_phrase_counts(self, entries: pl.DataFrame) -> pl.DataFrame:
        """Set the `count` of each phrase and tagged word, which only matching can give."""
        rows = entries.select(IS_PHRASE_OR_TAGGED.arg_true()).to_series().to_numpy()
        if not len(rows):
            return entries
        matcher = Matcher(entries[rows].select("word", "pos", "label"), self.language, guesses=False)
        vocabulary = self.vocabulary

        def count(block: Block) -> Array:
            matches = block.matches(matcher, vocabulary)
            return np.bincount(matches.entries[matches.records["is_first"]], minlength=len(rows))

        counts = entries["count"].to_numpy().copy()
        counts[rows] = self.total(count)
        return entries.with_columns(count=counts)
