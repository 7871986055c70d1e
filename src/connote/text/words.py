"""From tokens to the words that a lexicon lists: lemmas where the language has them."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from connote.runtime.kernels import Array, Index
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.tokenizer import Tokens, by_post


class Types(NamedTuple):
    """A batch's own vocabulary."""

    ids: Array  # of each token
    words: pl.Series
    keys: Array
    firsts: Array  # each word's first token


def types_of(tokens: Tokens, rewrite: Callable[[pl.Series], pl.Series] | None = None) -> Types:
    """The distinct words among the tokens, after `rewrite` has seen each spelling once."""
    index = Index(tokens.keys)
    words = tokens.spellings(index.firsts)
    if rewrite is None:
        return Types(index.ids, words, tokens.keys[index.firsts], index.firsts)
    words = rewrite(words)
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
