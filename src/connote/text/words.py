"""The distinct words among some tokens."""

from typing import NamedTuple

import polars as pl

from connote.runtime.hashing import Index
from connote.runtime.kernels import Array
from connote.text.tokenizer import Tokens


class Types(NamedTuple):
    """A batch's own vocabulary."""

    ids: Array  # of each token
    words: pl.Series
    keys: Array
    firsts: Array  # each word's first token


def types_of(tokens: Tokens) -> Types:
    index = Index(tokens.keys)
    return Types(index.ids, tokens.spellings(index.firsts), tokens.keys[index.firsts], index.firsts)
