"""From tokens to the words that a lexicon lists: lemmas where the language has them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.runtime.kernels import Array, Index, kernel, offsets_of
from connote.text import tokenizer
from connote.text.language import Language
from connote.text.tokenizer import Tokens, by_post, hash_of


class Types(NamedTuple):
    """A batch's own vocabulary."""

    ids: Array  # of each token
    words: pl.Series
    keys: Array
    firsts: Array  # each word's first token


@kernel
def _hash_runs(letters: Array, edges: Array, seed: int, keys: Array) -> None:
    for k in range(len(keys)):
        keys[k] = hash_of(letters, edges[k], edges[k + 1], seed)


def code_points(words: pl.Series) -> tuple[Array, Array]:
    """The words' letters end to end, and where each word starts."""
    letters = np.frombuffer(words.str.join("").item().encode("utf-32-le"), np.int32).copy()
    return letters, offsets_of(words.str.len_chars().to_numpy())


def keys_of(words: pl.Series, seed: int = tokenizer.SPELLING) -> Array:
    """The keys of single words that are already in their normal spelling."""
    keys = np.empty(len(words), np.int64)
    _hash_runs(*code_points(words), seed, keys)
    return keys


def types_of(tokens: Tokens, rewrite: Callable[[list[str]], list[str]] | None = None) -> Types:
    """The distinct words among the tokens, after `rewrite` has seen each spelling once."""
    index = Index(tokens.keys)
    words = tokens.spellings(index.firsts)
    if rewrite is None:
        return Types(index.ids, words, tokens.keys[index.firsts], index.firsts)
    words = pl.Series(rewrite(words.to_list()), dtype=pl.String)
    keys = keys_of(words)
    merged = Index(keys)
    return Types(merged.ids[index.ids], words.gather(merged.firsts), keys[merged.firsts], index.firsts[merged.firsts])


def words_of(tokens: Tokens, language: Language) -> Types:
    return types_of(tokens, language.lemmas if language.has_lemmas else None)


def normalised(entries: pl.Series, language: Language, *, lemmas: bool = True) -> pl.Series:
    """Words and phrases as someone typed them, in the spelling that a lexicon uses.

    >>> from connote.text.languages import ENGLISH
    >>> normalised(pl.Series(["Can’t  WAIT", ":d", "❤️"]), ENGLISH).to_list()
    ["can't wait", ':D', '❤']
    """
    tokens = language.tokenize(entries)
    types = words_of(tokens, language) if lemmas else types_of(tokens)
    return by_post(types.words.gather(types.ids), tokens.offsets).list.join(" ").rename(entries.name)
