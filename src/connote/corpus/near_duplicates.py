"""Posts that are nearly the same. A test post with such a twin among the training posts is no test.

Two posts are alike if they share about half their words and pairs of words. MinHash estimates that share, and banding
finds the pairs that are worth comparing.
"""

import hashlib

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from connote.corpus.corpus import Block
from connote.corpus.shard import hashed_posts, retweet_key
from connote.corpus.vocabulary import Vocabulary
from connote.lexicon.lookup import extended
from connote.lexicon.matcher import KeyedText
from connote.runtime.kernels import Array, Index, inlined, int64, kernel
from connote.text import tokenizer as tok
from connote.text.tokenizer import Tokens

# With these, two posts that share 70% meet in some band 999 times in 1,000.
BAND_COUNT, BAND_WIDTH = 16, 3
HASHES = BAND_COUNT * BAND_WIDTH
LEAST_SIMILARITY = 0.5
_MULTIPLIERS = np.frombuffer(hashlib.shake_128().digest(4 * HASHES), "<u4") | np.uint32(1)  # arbitrary odd numbers


@inlined
def _see(key: int, multipliers: Array, smallest: Array) -> None:
    shingle = np.uint32(key >> 16)
    for k in range(len(multipliers)):
        smallest[k] = min(smallest[k], np.uint32(shingle * multipliers[k]))


@kernel
def _min_hashes(offsets: Array, keys: Array, kinds: Array, retweet: int, multipliers: Array, out: Array) -> None:
    for post in range(len(out)):
        # Hashtags and faces are what copies most often differ by, so they count only where there is no word.
        last_kind = tok.EMOJI
        for at in range(offsets[post], offsets[post + 1]):
            if kinds[at] == tok.WORD and keys[at] != retweet:
                last_kind = tok.WORD
        previous = int64(0)
        for at in range(offsets[post], offsets[post + 1]):
            if kinds[at] <= last_kind and keys[at] != retweet:
                _see(keys[at], multipliers, out[post])
                if previous:
                    _see(extended(previous, keys[at]), multipliers, out[post])
                previous = keys[at]


def signatures_of(text: KeyedText | Tokens) -> Array:
    """A row for each post. The share of two rows that agrees estimates their posts' Jaccard similarity."""
    smallest = np.full((len(text.offsets) - 1, HASHES), np.iinfo(np.uint32).max, np.uint32)
    _min_hashes(text.offsets, text.keys, text.flags >> tok.KIND_SHIFT, retweet_key(), _MULTIPLIERS, smallest)
    return smallest.astype(np.uint16)  # the low bits tell two minima apart well enough


def _band_keys(signatures: Array, band: int) -> Array:
    keys = np.ones(len(signatures), np.int64)  # an Index takes no 0
    for column in signatures[:, band * BAND_WIDTH : (band + 1) * BAND_WIDTH].T:
        keys = keys << 16 | column
    return keys


class NearDuplicates:
    """An index of some posts' signatures."""

    def __init__(self, signatures: Array) -> None:
        self._signatures = signatures
        self._bands = [Index(_band_keys(signatures, band)) for band in range(BAND_COUNT)]

    def pairs(self, signatures: Array) -> tuple[Array, Array]:
        """Rows of `signatures`, and rows of the indexed posts that they are like.

        In each band a post is compared with the first of its bucket alone, so the time stays linear.
        """
        rows, twins = [], []
        for band, index in enumerate(self._bands):
            buckets = index.find(_band_keys(signatures, band))
            found = np.flatnonzero(buckets >= 0)
            firsts = index.firsts[buckets[found]]
            is_alike = (signatures[found] == self._signatures[firsts]).sum(1) >= LEAST_SIMILARITY * HASHES
            rows.append(found[is_alike])
            twins.append(firsts[is_alike])
        return np.concatenate(rows), np.concatenate(twins)


def group_hashes(signatures: Array, words_hashes: Array) -> Array:
    """For each post, the smallest hash among the posts that a chain of near-duplicates links it to."""
    order = np.argsort(words_hashes)  # so that the posts' own order can't change the groups
    rows, twins = NearDuplicates(signatures[order]).pairs(signatures[order])
    links = coo_array((np.ones(len(rows), bool), (rows, twins)), shape=(len(order), len(order)))
    _, groups = connected_components(links, directed=False)
    _, firsts = np.unique(groups, return_index=True)
    hashes = np.empty_like(words_hashes)
    hashes[order] = words_hashes[order][firsts][groups]
    return hashes


def groups_in_block(block: Block, vocabulary: Vocabulary) -> Array:
    return group_hashes(signatures_of(block.keyed(vocabulary)), block.words_hashes)


def groups_in_texts(tokens: Tokens) -> Array:
    return group_hashes(signatures_of(tokens), hashed_posts(tokens)["words_hash"])
