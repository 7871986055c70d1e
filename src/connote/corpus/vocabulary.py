"""A corpus's words, and the ids that they keep from one update to the next."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.shard import Shard
from connote.lexicon.matcher import Matcher
from connote.runtime.hashing import Index
from connote.runtime.kernels import Array
from connote.text import tokenizer as tok
from connote.text.keys import code_points, keys_of
from connote.text.language import Language

LARGEST_VOCABULARY = 400_000
TRACKED_WORDS = 2_000_000  # past this many distinct words, the rarest so far are forgotten while counting
RARE = 0  # the id of every word that is not among the commonest
RARE_KEY = 1  # which no word's hash can be


class Fallbacks(NamedTuple):
    """By word id, the key that the matcher tries second, as the tokenizer gives it for a plain or a stretched token."""

    plain: Array
    stretched: Array


@dataclass(frozen=True)
class Vocabulary:
    """A word's id is its position in each array. Ids mean nothing, so nothing that is learned may depend on them."""

    words: pl.Series
    keys: Array
    kinds: Array
    language: Language
    wildcards: Array | None = None  # see `as_read_by`

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def index(self) -> Index:
        return Index(self.keys)

    def ids_of(self, words: pl.Series) -> Array:
        """-1 for a word that the corpus lacks."""
        return self.index.find(keys_of(words))

    def is_among(self, words: Iterable[str]) -> Array:
        """A mask by id."""
        return self.words.is_in(list(words)).to_numpy()

    @cached_property
    def fallbacks(self) -> Fallbacks:
        stretched = keys_of(self.words, tok.SKELETON)
        plain = np.where(self.kinds == tok.EMOTICON, stretched, self.keys)
        hashtags = self.kinds == tok.HASHTAG
        may_inflect = hashtags | ((self.kinds == tok.WORD) & (self.language.morphology is not None))
        plain[may_inflect] = self.language.fallback_keys(self.words.filter(may_inflect))
        stretched[hashtags] = plain[hashtags]
        percentages = (self.kinds == tok.NUMBER) & self.words.str.ends_with("%").to_numpy()
        plain[percentages] = keys_of(pl.Series(["%"]))
        if self.wildcards is not None:
            plain, stretched = (np.where(self.wildcards != 0, self.wildcards, keys) for keys in (plain, stretched))
        return Fallbacks(plain, stretched)

    def as_read_by(self, matcher: Matcher) -> "Vocabulary":
        """With the key of the wildcard that covers each word, if the matcher has any."""
        if not matcher.has_wildcards:
            return self
        keys, lengths = matcher.wildcards_over(self.words)
        return replace(self, wildcards=np.where(lengths > 0, keys, 0))

    @cached_property
    def spellings(self) -> tuple[Array, Array]:
        """The words' letters end to end, and where each word starts."""
        return code_points(self.words)


class _Counts(NamedTuple):
    keys: Array
    counts: Array


def _merged(parts: list[_Counts], most: int) -> _Counts:
    """The `most` commonest keys, commonest first."""
    keys, counts = map(np.concatenate, zip(*parts, strict=True))
    index = Index(keys)
    keys, counts = keys[index.firsts], np.bincount(index.ids, counts)
    by_key = np.argsort(keys)
    order = by_key[np.argsort(-counts[by_key], kind="stable")[:most]]
    return _Counts(keys[order], counts[order])


def _commonest_keys(shards: list[Shard]) -> Array:
    parts: list[_Counts] = []
    pending = 0
    for shard in shards:
        parts.append(_Counts(shard.arrays["keys"], shard.arrays["counts"]))
        pending += len(parts[-1].keys)
        if pending > 2 * TRACKED_WORDS:
            parts, pending = [_merged(parts, TRACKED_WORDS)], 0
    return np.concatenate([[RARE_KEY], _merged(parts, LARGEST_VOCABULARY - 1).keys])


def _stable_ids(keys: Array, earlier_keys: Array) -> Array:
    """A word keeps its earlier id. New words get the next ones, or those of words that became too rare to keep.

    >>> _stable_ids(np.array([30, 50, 10, 40]), earlier_keys=np.array([10, 20, 30])).tolist()
    [2, 1, 0, 3]
    """
    ids = Index(earlier_keys[: len(keys)]).find(keys)
    is_free = np.ones(len(keys), bool)
    is_free[ids[ids >= 0]] = False
    ids[ids < 0] = np.flatnonzero(is_free)
    return ids


def vocabulary_of(shards: list[Shard], language: Language, earlier_keys: Array | None) -> Vocabulary:
    """`earlier_keys` are those of the vocabulary that this one grows out of."""
    keys = _commonest_keys(shards)
    if earlier_keys is not None:
        keys = keys[np.argsort(_stable_ids(keys, earlier_keys))]

    # Each word's spelling and kind come from the first shard that has it.
    index, kinds = Index(keys), np.full(len(keys), tok.PLACEHOLDER, np.uint8)
    is_missing = np.arange(len(keys)) != RARE
    spelled_ids, spellings = [np.array([RARE])], [pl.Series(["RARE"])]
    for shard in shards:
        ids = index.find(shard.arrays["keys"])
        new = np.flatnonzero((ids >= 0) & is_missing[ids])
        is_missing[ids[new]] = False
        kinds[ids[new]] = shard.arrays["kinds"][new]
        spelled_ids.append(ids[new])
        spellings.append(shard.spellings(new))
    words = pl.concat(spellings).gather(np.argsort(np.concatenate(spelled_ids))).rename("word")
    return Vocabulary(words, keys, kinds, language)
