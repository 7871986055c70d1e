"""A corpus's commonest words, and their ids."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.exchange import Exchange, Parcel, by_hash, joined
from connote.corpus.shard import Shard
from connote.corpus.workers import Threads
from connote.lexicon.matcher import Matcher
from connote.runtime.hashing import Index
from connote.runtime.kernels import Array
from connote.text import tokenizer as tok
from connote.text.keys import code_points, keys_of
from connote.text.language import Language

LARGEST_VOCABULARY = 400_000
PARTITION_WORDS = 2_000_000  # of the shards' own vocabularies
# Hashes spread the commonest words evenly, so each partition need only offer its share of them and so many more.
SPARE_SHARE, SPARE_WORDS = 0.1, 1000
# A word, its tokens, and where it first stands: in which shard, and where among that one's words.
_COUNTED = np.dtype([("key", np.int64), ("count", np.int64), ("shard", np.int32), ("place", np.int32)])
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


def _merged(words: Array) -> Array:
    """Of _COUNTED, with a record for each key."""
    index = Index(words["key"].copy())
    merged = words.take(index.firsts)
    merged["count"] = np.bincount(index.ids, words["count"])
    return merged


def _commonest(words: Array, most: int) -> Array:
    """Commonest first. Keys settle ties."""
    by_key = np.argsort(words["key"].copy())
    return words.take(by_key[np.argsort(-words["count"][by_key], kind="stable")[:most]])


def _counted(run: dict[int, Shard]) -> Parcel:
    parts = []
    for number, shard in run.items():
        keys = shard.arrays["keys"]
        parts.append(words := np.empty(len(keys), _COUNTED))
        words["key"], words["count"] = keys, shard.arrays["counts"]
        words["shard"], words["place"] = number, np.arange(len(keys))
    return Parcel(_merged(np.concatenate(parts)))


def _commonest_words(runs: list[dict[int, Shard]], shards_words: int, workers: Threads) -> Array:
    partitions, most = shards_words // PARTITION_WORDS + 1, LARGEST_VOCABULARY - 1
    exchange = Exchange.among(partitions, by_hash("key", partitions), workers)
    received = exchange.received(workers.map(lambda run: exchange.send(_counted(run)), runs))
    offered = int(most / partitions * (1 + SPARE_SHARE)) + SPARE_WORDS
    offers = workers.map(lambda pieces: _commonest(_merged(joined(pieces).records), offered), received)
    return _commonest(np.concatenate([np.empty(0, _COUNTED), *offers]), most)


def _spelled(wanted: tuple[Shard, Array]) -> tuple[pl.Series, Array]:
    """The spellings and kinds of the words at some places in a shard."""
    shard, places = wanted
    return shard.spellings(places), shard.arrays["kinds"][places]


def vocabulary_of(runs: list[dict[int, Shard]], shards_words: int, language: Language, workers: Threads) -> Vocabulary:
    """`runs` has the shards by their numbers."""
    commonest = _commonest_words(runs, shards_words, workers)
    shards = {number: shard for run in runs for number, shard in run.items()}

    # Each word's spelling and kind come from the first shard that has it.
    by_shard = np.argsort(commonest["shard"], kind="stable")
    numbers, starts = np.unique(commonest["shard"][by_shard], return_index=True)
    places = np.split(commonest["place"][by_shard], starts[1:])
    spelled = list(workers.map(_spelled, [(shards[number], places[k]) for k, number in enumerate(numbers)]))
    words = pl.concat([pl.Series("word", ["RARE"]), *(spellings for spellings, _ in spelled)])
    kinds = np.concatenate([np.array([tok.PLACEHOLDER], np.uint8), *(kinds for _, kinds in spelled)])

    keys, rows = np.append(RARE_KEY, commonest["key"]), np.append(RARE, np.argsort(by_shard) + 1)
    return Vocabulary(words.gather(rows), keys, kinds[rows], language)
