"""An English part-of-speech tagger: a small network over a window of five tokens.

A tag depends on no other tag, so scoring can tag just the few tokens whose entry depends on it.
"""

import threading
from functools import cache
from typing import NamedTuple

import numpy as np

from connote.runtime.files import BUNDLED
from connote.runtime.kernels import Array, Index, inlined, int64, kernel, mix, slot_of
from connote.runtime.simd import adder, aligned, multiplier, rectifier
from connote.text import tokenizer as tok
from connote.text.tags import TAGS
from connote.text.tokenizer import Tokens, hash_of

FEATURES, WIDTH, WINDOW, HIDDEN, OUTPUTS = 10, 32, 5, 96, 32
REACH = WINDOW // 2
TAG_COUNT = len(TAGS)
CACHED_WORDS = 1 << 15
WINDOW_SHIFT, OUTPUT_SHIFT = 10, 10  # the binary places of the two weight matrices
UNSURE = 255


class Network(NamedTuple):
    """In integers, so that every machine gives the same tags."""

    slots: Array  # a hash table from feature to row of `embeddings`
    rows: Array
    sure: Array  # by row: the tag of a word that has only one
    embeddings: Array
    window: Array  # from a word's embedding to what it adds to each neighbour's hidden layer
    cases: Array  # the same for its capitals
    borders: Array  # the hidden layer's bias, by distance to the post's ends
    output: Array
    bias: Array


@cache
def network() -> Network:
    with np.load(BUNDLED / "en" / "tagger.npz") as arrays:
        index, stored = Index(arrays["features"]), [arrays[name] for name in Network._fields[2:]]
    weights = [aligned(array.shape, array.dtype) for array in stored]
    for place, array in zip(weights, stored, strict=True):
        place[:] = array
    return Network(index.slots, index.numbers, *weights)


@inlined
def word_features(tokens: Tokens, token: int, out: Array) -> None:
    """Hashes of the word, its shape, and its first and last letters."""
    start, end = tokens.edges[token], tokens.edges[token + 1]
    shape = int64(tokens.flags[token] >> tok.KIND_SHIFT)
    for at in range(start, end):
        letter = tokens.letters[at]
        shape |= 8 * (48 <= letter <= 57) | 16 * (letter == 45) | 32 * (letter == 39) | 64 * (letter > 127)
    out[0], out[1] = tokens.keys[token], mix(shape, min(end - start, 6) << 8)
    for size in range(1, 6):
        out[1 + size] = hash_of(tokens.letters, max(start, end - size), end, 10 + size)
    for size in range(1, 4):
        out[6 + size] = hash_of(tokens.letters, start, min(end, start + size), 20 + size)


@inlined
def case_of(flags: int) -> int:
    return (flags & (tok.CAPITAL | tok.SHOUTED)) | (4 if flags & tok.SENTENCE else 0)


@kernel
def border_of(token: int, start: int, end: int) -> int:
    return min(token - start, REACH) * (REACH + 1) + min(end - 1 - token, REACH)


_add_embedding, _project = adder(WIDTH), multiplier(WIDTH, HIDDEN, WINDOW_SHIFT)
_set_hidden, _add_hidden, _rectify = adder(HIDDEN, onto=False), adder(HIDDEN), rectifier(HIDDEN)
_add_bias, _classify = adder(OUTPUTS), multiplier(HIDDEN, OUTPUTS, OUTPUT_SHIFT)


@inlined
def _word_vectors(net: Network, features: Array, embedding: Array, out: Array) -> None:
    for d in range(WIDTH):
        embedding[d] = 0
    for k in range(FEATURES):  # all look-ups first, so that their cache misses overlap
        features[k] = net.rows[slot_of(net.slots, features[k])]
    for k in range(FEATURES):
        if features[k] >= 0:
            _add_embedding(net.embeddings[features[k]], embedding)
    for position in range(WINDOW):
        _project(embedding, net.window[position], out[position])


@kernel
def _tag(net: Network, tokens: Tokens, wanted: Array, known: Array, cached: Array, tags: Array) -> None:
    """`known` has the keys of the words in `cached`. Both have room at the end to work in."""
    size = len(cached) - 1
    hidden, scores, embedding, features = cached[size, 0], cached[size, 1], cached[size, 2], known[size:]
    for post in range(len(tokens.offsets) - 1):
        start, end = tokens.offsets[post], tokens.offsets[post + 1]
        for token in range(start, end):
            if not wanted[token]:
                continue
            row = net.rows[slot_of(net.slots, tokens.keys[token])]
            if row >= 0 and net.sure[row] != UNSURE:
                tags[token] = net.sure[row]
                continue
            _set_hidden(net.borders[border_of(token, start, end)], hidden)
            for other in range(max(start, token - REACH), min(end, token + REACH + 1)):
                place, position = (tokens.keys[other] >> 8) & (size - 1), other - token + REACH
                if known[place] != tokens.keys[other]:
                    known[place] = tokens.keys[other]
                    word_features(tokens, other, features)
                    _word_vectors(net, features, embedding, cached[place])
                _add_hidden(cached[place, position], hidden)
                _add_hidden(net.cases[case_of(tokens.flags[other]), position], hidden)
            _rectify(hidden)
            _classify(hidden, net.output, scores)
            _add_bias(net.bias, scores)
            best = -(1 << 30)
            for k in range(TAG_COUNT):
                best = max(best, scores[k] * OUTPUTS + k)
            tags[token] = best & (OUTPUTS - 1)


class _Memory(threading.local):
    """Each thread keeps the vectors of the words that it has seen."""

    def __init__(self) -> None:
        self.known = np.zeros(CACHED_WORDS + FEATURES, np.int64)
        self.cached = aligned((CACHED_WORDS + 1, WINDOW, HIDDEN), np.int16)


_memory = _Memory()


def tag(tokens: Tokens, wanted: Array | None = None) -> Array:
    """Each token's place in TAGS. With `wanted`, only those tokens are tagged."""
    tags = np.zeros(len(tokens.keys), np.uint8)
    _tag(network(), tokens, tags == 0 if wanted is None else wanted, _memory.known, _memory.cached, tags)
    return tags
