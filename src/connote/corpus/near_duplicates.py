"""Posts that are nearly the same. A test post with such a twin among the training posts is no test.

Words count by their rarity (IDF), since rare words are what a model learns by heart, and a footer that every post has
makes no two alike. An inverted index of words and pairs of words finds the posts that are worth comparing. MinHash
would miss a post that is cut short or quoted, since it measures only the overlap of two whole posts.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from connote.corpus.corpus import presence_of
from connote.corpus.shard import bare_hashes, hashed_posts, retweet_key
from connote.lexicon.lookup import extended
from connote.lexicon.words import KeyedText
from connote.runtime.hashing import Index
from connote.runtime.kernels import Array, inlined, int64, kernel
from connote.runtime.runs import offsets_of, owners, runs, sums_by_run
from connote.text import tokenizer as tok
from connote.text.tokenizer import Tokens

COMPARED_WORDS = 64  # at the start of each post
# Two posts are alike if their shared words make up this much of each, or this much of the smaller one.
SIMILAR_SHARE, CONTAINED_SHARE = 0.5, 0.7
# They must also share more than chance gives, in words of the highest rarity. "thank you" is inside many posts.
FEWEST_SIMILAR, FEWEST_CONTAINED = 1, 2
LONE_WORD_WEIGHT = 0.3  # a word that no other post holds teaches nothing, so copies that differ by it are still copies
# The index lists this many posts under a word or pair, which keeps the time linear. Copies share rarer ones too.
MOST_LISTED = 16
CANDIDATE_SHARE = 0.25  # hits in the index for each word of the shorter post, to be compared in full


class PostWords(NamedTuple):
    """The keys of some posts' words, hashtags and faces."""

    offsets: Array
    keys: Array

    @classmethod
    def of(cls, text: KeyedText | Tokens) -> "PostWords":
        is_word = (text.flags >> tok.KIND_SHIFT <= tok.EMOJI) & (text.keys != retweet_key())
        offsets = offsets_of(is_word)[text.offsets]
        is_early = np.arange(offsets[-1]) - offsets[owners(offsets)] < COMPARED_WORDS
        return cls(offsets_of(is_early)[offsets], text.keys[is_word][is_early])

    def take(self, rows: Array) -> "PostWords":
        offsets, positions = runs(self.offsets, rows)
        return PostWords(offsets, self.keys[positions])

    def distinct(self) -> "PostWords":
        """With each word once in a post."""
        index = Index(self.keys)
        presence = presence_of(self.offsets, index.ids, len(index.firsts))
        return PostWords(presence.offsets, self.keys[index.firsts][presence.items])

    def with_pairs(self) -> "PostWords":
        """With, after each word, the pair that it ends."""
        keys = np.empty(2 * len(self.keys), np.int64)
        _add_pairs(self, keys)
        return PostWords(2 * self.offsets, keys)


@kernel
def _add_pairs(words: PostWords, out: Array) -> None:
    for post in range(len(words.offsets) - 1):
        previous = int64(0)
        for at in range(words.offsets[post], words.offsets[post + 1]):
            out[2 * at], out[2 * at + 1] = words.keys[at], extended(previous, words.keys[at])
            previous = words.keys[at]


class Rarities:
    """Each word's inverse document frequency in some posts."""

    def __init__(self, posts: PostWords) -> None:
        size = len(posts.offsets) - 1
        self._index = Index(posts.distinct().keys)
        self.highest = float(np.log(size + 1))
        counts = np.append(np.bincount(self._index.ids), 1)  # the last is for a word that they lack
        self._values = np.log((size + 1) / counts) * np.where(counts == 1, LONE_WORD_WEIGHT, 1)

    def of(self, keys: Array) -> Array:
        return self._values[self._index.find(keys)]


class _Posts(NamedTuple):
    """Posts ready to compare. Words and pairs go by their numbers in the index, or -1."""

    probe_offsets: Array
    probes: Array  # every word and pair
    word_offsets: Array
    words: Array  # the distinct ones
    rarities: Array  # of each of those
    weights: Array  # by post, their sum


class _Lists(NamedTuple):
    """The indexed posts under each word and pair, in their order."""

    offsets: Array
    posts: Array


class _Scratch(NamedTuple):
    hits: Array  # by indexed post
    candidates: Array
    holders: Array  # by word, the last query that held it


class Twins(NamedTuple):
    """The first post on the other side that each is like, or that side's size if there is none."""

    of_queries: Array
    of_indexed: Array


@inlined
def _find_candidates(queries: _Posts, query: int, lists: _Lists, scratch: _Scratch) -> int:
    """Count the hits on each indexed post, and list those that have any. Returns how many they are."""
    count = 0
    for probe in queries.probes[queries.probe_offsets[query] : queries.probe_offsets[query + 1]]:
        if probe >= 0:
            start = lists.offsets[probe]
            for post in lists.posts[start : min(start + MOST_LISTED, lists.offsets[probe + 1])]:
                if scratch.hits[post] == 0:
                    scratch.candidates[count] = post
                    count += 1
                scratch.hits[post] += 1
    return count


@inlined
def _are_alike(queries: _Posts, query: int, indexed: _Posts, post: int, holders: Array, highest_rarity: float) -> bool:
    shared = 0.0
    for at in range(indexed.word_offsets[post], indexed.word_offsets[post + 1]):
        if holders[indexed.words[at]] == query:
            shared += indexed.rarities[at]
    smaller = min(queries.weights[query], indexed.weights[post])
    larger = max(queries.weights[query], indexed.weights[post])
    is_similar = shared >= max(SIMILAR_SHARE * larger, FEWEST_SIMILAR * highest_rarity)
    return is_similar or shared >= max(CONTAINED_SHARE * smaller, FEWEST_CONTAINED * highest_rarity)


@kernel
def _find_twins(
    queries: _Posts, indexed: _Posts, lists: _Lists, highest_rarity: float, scratch: _Scratch, out: Twins
) -> None:
    for query in range(len(queries.weights)):
        words = queries.words[queries.word_offsets[query] : queries.word_offsets[query + 1]]
        for word in words:
            if word >= 0:
                scratch.holders[word] = query
        for post in scratch.candidates[: _find_candidates(queries, query, lists, scratch)]:
            shorter = min(len(words), indexed.word_offsets[post + 1] - indexed.word_offsets[post])
            is_candidate, scratch.hits[post] = scratch.hits[post] >= CANDIDATE_SHARE * shorter, 0
            if is_candidate and _are_alike(queries, query, indexed, post, scratch.holders, highest_rarity):
                out.of_queries[query] = min(out.of_queries[query], post)
                out.of_indexed[post] = min(out.of_indexed[post], query)


class NearDuplicates:
    """An index of some posts, in which the twins of any others can be looked up."""

    def __init__(self, posts: PostWords, rarities: Rarities) -> None:
        probes = posts.with_pairs()
        self._rarities, self._index = rarities, Index(probes.keys)
        self._posts = self._comparable(posts)
        shape = len(probes.offsets) - 1, len(self._index.firsts)
        by_probe = csr_array((np.ones(len(probes.keys), bool), self._index.ids, probes.offsets), shape).tocsc()
        self._lists = _Lists(by_probe.indptr.astype(np.int64), by_probe.indices.astype(np.int32))

    def _comparable(self, posts: PostWords) -> _Posts:
        probes, words = posts.with_pairs(), posts.distinct()
        rarities = self._rarities.of(words.keys)
        return _Posts(
            probe_offsets=probes.offsets,
            probes=self._index.find(probes.keys),
            word_offsets=words.offsets,
            words=self._index.find(words.keys),
            rarities=rarities,
            weights=sums_by_run(rarities, words.offsets),
        )

    def twins(self, posts: PostWords | None = None) -> Twins:
        """Of these posts, or else of the indexed ones among themselves."""
        queries = self._posts if posts is None else self._comparable(posts)
        asked, indexed = len(queries.weights), len(self._posts.weights)
        scratch = _Scratch(
            np.zeros(indexed, np.int32), np.empty(indexed, np.int32), np.full(len(self._index.firsts), -1)
        )
        out = Twins(of_queries=np.full(asked, indexed), of_indexed=np.full(indexed, asked))
        _find_twins(queries, self._posts, self._lists, self._rarities.highest, scratch, out)
        return out


def copy_hashes(text: KeyedText | Tokens) -> Array:
    """The same for posts that differ only by hashtags or faces, however common their words: "thanks #a", "thanks #b".

    Those count where they outnumber the words.
    """
    kinds = text.flags >> tok.KIND_SHIFT
    is_mostly_words = 2 * sums_by_run(kinds == tok.WORD, text.offsets) >= sums_by_run(kinds <= tok.EMOJI, text.offsets)
    return np.where(is_mostly_words, bare_hashes(text), hashed_posts(text)["words_hash"])


def leaders_of(text: KeyedText | Tokens) -> Array:
    """For each post, the row of the post that stands for its group of near-duplicates.

    A post follows its twin of smallest hash, and that one its own. Joining all twins of twins instead would chain
    short posts into one vast group.
    """
    posts, hashes = PostWords.of(text), copy_hashes(text)
    order = np.lexsort((hashed_posts(text)["words_hash"], hashes))  # so that the posts' own order changes nothing
    twins = NearDuplicates(posts.take(order), Rarities(posts)).twins()
    first_copies = np.searchsorted(hashes[order], hashes[order])
    followed = np.minimum.reduce([first_copies, twins.of_queries, twins.of_indexed])
    while not np.array_equal(further := followed[followed], followed):
        followed = further
    leaders = np.empty_like(order)
    leaders[order] = order[followed]
    return leaders


def groups_of(text: KeyedText | Tokens) -> Array:
    """For each post, its leader's hash."""
    return hashed_posts(text)["words_hash"][leaders_of(text)]
