"""A corpus as blocks of flat integer arrays, and the counts that every method needs."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl

from connote.corpus.tally import Tally
from connote.lexicon.matcher import Matcher, Matches, Text
from connote.lexicon.scorer import Scorer
from connote.runtime.kernels import Array, Index, kernel, offsets_of, runs
from connote.runtime.threads import parallel
from connote.text import tokenizer as tok
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.tags import TAGS

Result = TypeVar("Result")
# A token is one integer: its word's id, then its tag, then its flag byte.
ID_SHIFT, TAG_SHIFT = 13, 8
LARGEST_VOCABULARY = 400_000
RARE = 0  # the id of every word past that


@dataclass(frozen=True)
class Vocabulary:
    """Words by falling frequency. A word's id is its position."""

    words: pl.Series
    keys: Array
    kinds: Array
    language: Language

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def index(self) -> Index:
        return Index(self.keys)

    def ids_of(self, words: pl.Series) -> Array:
        """-1 for a word that the corpus lacks."""
        return self.index.find(keys_of(words))

    @cached_property
    def fallbacks(self) -> Array:
        """Each word's second key, as scoring has it: when the word is not stretched, and when it is."""
        skeletons, hashtags = keys_of(self.words, tok.SKELETON), self.kinds == tok.HASHTAG
        bare = keys_of(self.language.without_elision(self.words)) if self.language.elisions else self.keys
        both = np.stack([np.where(self.kinds == tok.EMOTICON, skeletons, bare), skeletons], 1)
        both[hashtags] = keys_of(self.words.filter(hashtags).str.slice(1))[:, None]
        return both


@kernel
def _keys(tokens: Array, keys: Array, fallbacks: Array, out: Text) -> None:
    for at in range(len(tokens)):
        word, out.flags[at] = tokens[at] >> ID_SHIFT, tokens[at] & 255
        out.keys[at], out.fallbacks[at] = keys[word], fallbacks[word, np.int64(tokens[at] & tok.STRETCHED != 0)]


@kernel
def _distinct(offsets: Array, items: Array, last_seen: Array, starts: Array, out: Array, places: Array) -> int:
    count = starts[0] = 0
    for post in range(len(offsets) - 1):
        for at in range(offsets[post], offsets[post + 1]):
            item = items[at]
            if item >= 0 and last_seen[item] < starts[post]:
                last_seen[item], out[count] = count, item
                count += 1
            places[at] = last_seen[item] if item >= 0 else -1
        starts[post + 1] = count
    return count


@dataclass(frozen=True)
class Presence:
    """Each post's distinct items, and for each token where its item stands among them."""

    offsets: Array
    items: Array
    places: Array


@dataclass(frozen=True)
class Block:
    offsets: Array
    tokens: Array
    posts: Array  # see shard.POST

    def __len__(self) -> int:
        return len(self.posts)

    @cached_property
    def ids(self) -> Array:
        return (self.tokens >> ID_SHIFT).view(np.int32)

    @cached_property
    def tags(self) -> Array:
        return (self.tokens >> TAG_SHIFT).astype(np.uint8) & 31

    @cached_property
    def flags(self) -> Array:
        return self.tokens.astype(np.uint8)

    def take(self, chosen: Array) -> "Block":
        offsets, positions = runs(self.offsets, chosen)
        return Block(offsets, self.tokens[positions], self.posts[chosen])

    def presence(self, items: Array, size: int) -> Presence:
        """`items` has a number under `size` for each token, or -1 to leave it out."""
        offsets, (out, places) = np.empty_like(self.offsets), np.empty((2, len(items)), np.int32)
        count = _distinct(self.offsets, items, np.full(size, -1, np.int32), offsets, out, places)
        return Presence(offsets, out[:count], places)

    def matches(self, matcher: Matcher, vocabulary: Vocabulary) -> Matches:
        size = len(self.tokens)
        text = Text(self.offsets, np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.uint8))
        _keys(self.tokens, vocabulary.keys, vocabulary.fallbacks, text)
        return matcher.match(text, lambda _: self.tags)

    def totals(self, scorer: Scorer, vocabulary: Vocabulary) -> Array:
        """A row for each post, as `Scorer.add_up` gives it."""
        return scorer.add_up(self.offsets, self.matches(scorer.matcher, vocabulary))[1]


def joined(blocks: list[Block]) -> Block:
    posts = np.concatenate([block.posts for block in blocks])
    return Block(offsets_of(posts["length"]), np.concatenate([block.tokens for block in blocks]), posts)


@kernel
def _count(offsets: Array, tokens: Array, last_seen: Array, posts: Array, tags: Array) -> None:
    for post in range(len(offsets) - 1):
        for at in range(offsets[post], offsets[post + 1]):
            word = tokens[at] >> ID_SHIFT
            posts[word] += last_seen[word] != post
            last_seen[word] = post
            tags[word, tokens[at] >> TAG_SHIFT & 31] += 1


@dataclass(frozen=True)
class Corpus:
    language: Language
    vocabulary: Vocabulary
    records: list[Mapping[str, Array]]
    size: int
    tally: Tally

    def blocks(self) -> Iterator[Block]:
        for record in self.records:
            posts = record["posts"]
            yield Block(offsets_of(posts["length"]), record["tokens"], posts)

    def map(self, function: Callable[[Block], Result]) -> Iterator[Result]:
        return parallel(function, self.blocks())

    def total(self, function: Callable[[Block], Array]) -> Array:
        return np.asarray(sum(self.map(function)))

    @cached_property
    def has_labels(self) -> bool:
        return not all(np.isnan(record["posts"]["label"]).all() for record in self.records)

    @cached_property
    def _counts(self) -> tuple[Array, Array]:
        size = len(self.vocabulary)
        posts, tags = np.zeros(size, np.int64), np.zeros((size, len(TAGS)), np.int64)
        for block in self.blocks():
            _count(block.offsets, block.tokens, np.full(size, -1, np.int32), posts, tags)
        return posts, tags

    @property
    def counts(self) -> Array:
        """The number of posts that hold each word."""
        return self._counts[0]

    @property
    def tag_counts(self) -> Array:
        """Each word's tokens by tag."""
        return self._counts[1]

    def counts_of(self, words: pl.Series) -> Array:
        ids = self.vocabulary.ids_of(words)
        return np.where(ids >= 0, self.counts[ids], 0)
