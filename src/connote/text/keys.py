"""The tokenizer's keys for words that are already spelled out."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from connote.runtime.hashing import mix
from connote.runtime.kernels import Array, kernel_sized_by
from connote.runtime.runs import offsets_of
from connote.text.tokenizer import SEED_SHIFT, SKELETON, SPELLING, hash_of

LONGEST_SHORT_WORD = 64  # letters


@kernel_sized_by("letters")
def _hash_runs(letters: Array, edges: Array, seed: int, keys: Array) -> None:
    for k in range(len(keys)):
        keys[k] = hash_of(letters, edges[k], edges[k + 1], seed)


def code_points(words: pl.Series) -> tuple[Array, Array]:
    """The words' letters end to end, and where each word starts."""
    letters = np.frombuffer(words.str.join("").item().encode("utf-32-le"), np.int32).copy()
    return letters, offsets_of(words.str.len_chars().to_numpy())


def _longest_first(edges: Array) -> Array:
    return np.argsort(-np.diff(edges).astype(np.int16), kind="stable")


def _keys_so_far(letters: Array, edges: Array, longest_first: Array, seed: int) -> Iterator[Array]:
    """As `hash_of`, for all the words' first letters at once, then their second, and so on.

    It gives the keys of the words that reach each position. They are the start of one array, which is updated.
    """
    lengths, starts = np.diff(edges), edges[longest_first]
    yield (keys := np.full(len(lengths), seed << SEED_SHIFT))
    for position, reaching in enumerate(len(lengths) - np.cumsum(np.bincount(lengths))[:-1]):
        at = starts[:reaching] + position
        counts = letters[at] != letters[at - 1] if seed == SKELETON and position else True
        np.copyto(keys[:reaching], mix(keys[:reaching], letters[at]), where=counts)
        yield keys[:reaching]


def _hash_by_position(letters: Array, edges: Array, seed: int) -> Array:
    order, keys = _longest_first(edges), np.empty(len(edges) - 1, np.int64)
    keys[order], *_ = _keys_so_far(letters, edges, order, seed)
    return keys


def keys_of_starts(words: pl.Series) -> Array:
    """Of every start of these short words, the whole ones included."""
    letters, edges = code_points(words)
    return np.concatenate([keys.copy() for keys in _keys_so_far(letters, edges, _longest_first(edges), SPELLING)])


def keys_of_runs(letters: Array, edges: Array, seed: int = SPELLING) -> Array:
    """Short words need no compiled code, and so a usual lexicon is loaded without any."""
    if np.diff(edges).max(initial=0) <= LONGEST_SHORT_WORD:
        return _hash_by_position(letters, edges, seed)
    _hash_runs(letters, edges, seed, keys := np.empty(len(edges) - 1, np.int64))
    return keys


def keys_of(words: pl.Series, seed: int = SPELLING) -> Array:
    """The keys of single words in their normal spelling."""
    return keys_of_runs(*code_points(words), seed)


def key_of(word: str) -> int:
    """For a constant, which is made on import and so must not use polars."""
    return int(keys_of_runs(np.array(list(map(ord, word))), np.array([0, len(word)]))[0])
