"""The distinct words among some tokens."""

from typing import NamedTuple

import polars as pl

from connote.runtime.hashing import Index
from connote.runtime.kernels import Array
from connote.text.markup import column_of
from connote.text.tokenizer import Tokens


class Types(NamedTuple):
    """A batch's own vocabulary."""

    ids: Array  # of each token
    spellings: tuple[Array, Array]  # their UTF-8 end to end, and where each starts
    keys: Array
    firsts: Array  # each word's first token

    @property
    def words(self) -> pl.Series:
        return column_of(*self.spellings)


def types_of(tokens: Tokens) -> Types:
    index = Index(tokens.keys)
    return Types(index.ids, tokens.utf8_spellings(index.firsts), tokens.keys[index.firsts], index.firsts)
