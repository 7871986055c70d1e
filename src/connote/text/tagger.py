"""An English part-of-speech tagger: a small network over a window of five tokens.

A tag depends on no other tag, so scoring can tag just the few tokens whose entry depends on it.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from connote.runtime.files import BUNDLED
from connote.runtime.kernels import Array, Index, int64, kernel, mix, slot_of
from connote.text import tokenizer as tok
from connote.text.tags import TAGS
from connote.text.tokenizer import Tokens, hash_of

FEATURES, WIDTH, WINDOW, HIDDEN, OUTPUTS = 10, 32, 5, 64, 32
REACH = WINDOW // 2
TAG_COUNT = len(TAGS)
CACHED_WORDS = 1 << 14


class Network(NamedTuple):
    slots: Array  # a hash table from feature to row of `embeddings`
    rows: Array
    embeddings: Array
    window: Array  # from a word's embedding to what it adds to each neighbour's hidden layer
    cases: Array  # the same for its capitals
    borders: Array  # the hidden layer's bias, by distance to the post's ends
    output: Array
    bias: Array


@cache
def network() -> Network:
    with np.load(BUNDLED / "en" / "tagger.npz") as arrays:
        index = Index(arrays["features"])
        return Network(index.slots, index.numbers, *(arrays[name] for name in Network._fields[2:]))


@kernel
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


@kernel
def case_of(flags: int) -> int:
    return (flags & (tok.CAPITAL | tok.SHOUTED)) | (4 if flags & tok.SENTENCE else 0)


@kernel
def border_of(token: int, start: int, end: int) -> int:
    return min(token - start, REACH) * (REACH + 1) + min(end - 1 - token, REACH)


@kernel
def _project(net: Network, features: Array, embedding: Array, out: Array) -> None:
    for d in range(WIDTH):
        embedding[d] = 0
    for feature in features:
        row = net.rows[slot_of(net.slots, feature)]
        if row >= 0:
            for d in range(WIDTH):
                embedding[d] += net.embeddings[row, d]
    for h in range(WINDOW * HIDDEN):
        total = np.float32(0)
        for d in range(WIDTH):
            total += embedding[d] * net.window[d * WINDOW * HIDDEN + h]
        out[h] = total


@kernel
def _best_tag(net: Network, hidden: Array, scores: Array) -> int:
    for k in range(len(scores)):
        scores[k] = net.bias[k]
    for h in range(0, HIDDEN, 4):
        a, b = max(hidden[h], np.float32(0)), max(hidden[h + 1], np.float32(0))
        c, d = max(hidden[h + 2], np.float32(0)), max(hidden[h + 3], np.float32(0))
        weights = net.output[h * OUTPUTS :]
        for k in range(len(scores)):
            scores[k] += (a * weights[k] + b * weights[OUTPUTS + k]) + (
                c * weights[2 * OUTPUTS + k] + d * weights[3 * OUTPUTS + k]
            )
    best = 0
    for k in range(1, TAG_COUNT):
        best = k if scores[k] > scores[best] else best
    return best


@kernel
def _tag(
    net: Network, tokens: Tokens, wanted: Array, known: Array, cached: Array, features: Array, work: Array, tags: Array
) -> None:
    hidden, scores, embedding = work[:HIDDEN], work[HIDDEN : HIDDEN + OUTPUTS], work[HIDDEN + OUTPUTS :]
    for post in range(len(tokens.offsets) - 1):
        start, end = tokens.offsets[post], tokens.offsets[post + 1]
        for token in range(start, end):
            if not wanted[token]:
                continue
            border = net.borders[border_of(token, start, end)]
            for h in range(len(hidden)):
                hidden[h] = border[h]
            for other in range(max(start, token - REACH), min(end, token + REACH + 1)):
                place = (tokens.keys[other] >> 8) & (len(known) - 1)
                if known[place] != tokens.keys[other]:
                    known[place] = tokens.keys[other]
                    word_features(tokens, other, features)
                    _project(net, features, embedding, cached[place])
                part = (other - token + REACH) * HIDDEN
                word, case = cached[place, part:], net.cases[case_of(tokens.flags[other]), part:]
                for h in range(len(hidden)):
                    hidden[h] += word[h] + case[h]
            tags[token] = _best_tag(net, hidden, scores)


def tag(tokens: Tokens, wanted: Array | None = None) -> Array:
    """Each token's place in TAGS. With `wanted`, only those tokens are tagged."""
    wanted = np.ones(len(tokens.keys), np.bool_) if wanted is None else wanted
    size = min(CACHED_WORDS, 8 << int(np.count_nonzero(wanted)).bit_length())
    known, cached = np.zeros(size, np.int64), np.empty((size, WINDOW * HIDDEN), np.float32)
    features, work = np.empty(FEATURES, np.int64), np.empty(HIDDEN + OUTPUTS + WIDTH, np.float32)
    tags = np.zeros(len(tokens.keys), np.uint8)
    _tag(network(), tokens, wanted, known, cached, features, work, tags)
    return tags
