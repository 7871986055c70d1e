"""The tokenizer's keys for words that are already spelled out."""

import numpy as np
import polars as pl

from connote.runtime.kernels import Array, kernel, mix, offsets_of
from connote.text.tokenizer import EMPTY_KEY, SPELLING, hash_of


@kernel
def _hash_runs(letters: Array, edges: Array, seed: int, keys: Array) -> None:
    for k in range(len(keys)):
        keys[k] = hash_of(letters, edges[k], edges[k + 1], seed)


def code_points(words: pl.Series) -> tuple[Array, Array]:
    """The words' letters end to end, and where each word starts."""
    letters = np.frombuffer(words.str.join("").item().encode("utf-32-le"), np.int32).copy()
    return letters, offsets_of(words.str.len_chars().to_numpy())


def keys_of(words: pl.Series, seed: int = SPELLING) -> Array:
    """The keys of single words in their normal spelling."""
    keys = np.empty(len(words), np.int64)
    _hash_runs(*code_points(words), seed, keys)
    return keys


def key_of(word: str) -> int:
    """For a constant: it compiles nothing, so importing stays quick."""
    key = EMPTY_KEY
    with np.errstate(over="ignore"):
        for letter in word:
            key = mix.py_func(np.int64(key), ord(letter))  # type: ignore[attr-defined]
    return int(key)
