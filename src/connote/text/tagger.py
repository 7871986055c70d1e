"""An English part-of-speech tagger: a small network over a window of five tokens.

A tag depends on no other tag, so scoring can tag just the few tokens whose entry depends on it.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.runtime.hashing import mix
from connote.runtime.kernels import Array, inlined, int64, kernel_sized_by
from connote.runtime.simd import adder, aligned, chooser, multiplier, rectifier
from connote.text import tokenizer as tok
from connote.text.tags import TAGS
from connote.text.tokenizer import Tokens, hash_of
from connote.text.window import AT_NAME, REACH, Vocabulary, row_of, sides_of

FEATURES, WIDTH, HIDDEN, OUTPUTS = 10, 32, 96, 32
WINDOW = 2 * REACH + 1
TAG_COUNT = len(TAGS)
CACHED_WORDS = 1 << 15
WINDOW_SHIFT, OUTPUT_SHIFT = 10, 10  # the binary places of the two weight matrices
UNSURE = 255


class Network(NamedTuple):
    """In integers, so that every machine gives the same tags."""

    vocabulary: Vocabulary  # whose rows are those of `embeddings`
    sure: Array  # by row: the tag of a word that has only one
    embeddings: Array
    window: Array  # from a word's embedding to what it adds to each neighbour's hidden layer
    cases: Array  # the same for its capitals
    borders: Array  # the hidden layer's bias, by the window's two sides
    output: Array
    bias: Array


def read_network(path: Path, ambiguous: pl.Series, names: pl.Series) -> Network:
    with np.load(path) as arrays:
        vocabulary = Vocabulary.of(arrays["features"], arrays["usual_tags"], ambiguous, names)
        stored = [arrays[name] for name in Network._fields[1:]]
    weights = [aligned(array.shape, array.dtype) for array in stored]
    for place, array in zip(weights, stored, strict=True):
        place[:] = array
    return Network(vocabulary, *weights)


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


_add_embedding, _project = adder(WIDTH), multiplier(WIDTH, HIDDEN, WINDOW_SHIFT)
_set_hidden, _add_hidden, _rectify = adder(HIDDEN, onto=False), adder(HIDDEN), rectifier(HIDDEN)
_add_bias, _classify = adder(OUTPUTS), multiplier(HIDDEN, OUTPUTS, OUTPUT_SHIFT)
_choose = chooser(OUTPUTS, TAG_COUNT, last_wins=True)


@inlined
def _word_vectors(net: Network, features: Array, embedding: Array, out: Array) -> None:
    for d in range(WIDTH):
        embedding[d] = 0
    for k in range(FEATURES):  # all look-ups first, so that their cache misses overlap
        features[k] = row_of(net.vocabulary, features[k])
    for k in range(FEATURES):
        if features[k] >= 0:
            _add_embedding(net.embeddings[features[k]], embedding)
    for position in range(WINDOW):
        _project(embedding, net.window[position], out[position])


@kernel_sized_by("wanted")
def tag_into(net: Network, tokens: Tokens, wanted: Array, known: Array, cached: Array, tags: Array) -> None:
    """`known` has the keys of the words in `cached`. Both have room at the end to work in."""
    size = len(cached) - 1
    hidden, scores, embedding, features = cached[size, 0], cached[size, 1], cached[size, 2], known[size:]
    for post in range(len(tokens.offsets) - 1):
        for token in range(tokens.offsets[post], tokens.offsets[post + 1]):
            if not wanted[token]:
                continue
            row = row_of(net.vocabulary, tokens.keys[token])
            if row >= 0 and net.sure[row] != UNSURE:
                tags[token] = net.sure[row]
                continue
            before, after = sides_of(net.vocabulary, tokens, token, row, post)
            _set_hidden(net.borders[before, after], hidden)
            for other in range(token - before % AT_NAME, token + after % AT_NAME + 1):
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
            tags[token] = _choose(scores)


def empty_memory() -> tuple[Array, Array]:
    """The `known` and `cached` of `tag_into`."""
    return np.zeros(CACHED_WORDS + FEATURES, np.int64), aligned((CACHED_WORDS + 1, WINDOW, HIDDEN), np.int16)


# The vectors of the words that were seen. A thread borrows one of these, since they outlast its short life.
_memories: list[tuple[Array, Array]] = []


def tag(network: Network, tokens: Tokens, wanted: Array | None = None) -> Array:
    """Each token's place in TAGS. With `wanted`, only those tokens are tagged."""
    tags = np.zeros(len(tokens.keys), np.uint8)
    try:
        memory = _memories.pop()
    except IndexError:
        memory = empty_memory()
    tag_into(network, tokens, tags == 0 if wanted is None else wanted, *memory, tags)
    _memories.append(memory)
    return tags
