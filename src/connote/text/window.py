"""Which of its neighbours the tagger sees around a token.

The score of "kind" or "like" depends on its tag, and a name should move no score. So the window of such a word
ends at whatever is or may be a name. The tagger learns that one stands there, and never which.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from connote.runtime.hashing import numbered, slot_of, slots_of
from connote.runtime.kernels import Array, inlined
from connote.text import tokenizer as tok
from connote.text.keys import keys_of
from connote.text.tags import PROPER_TAGS, TAGS
from connote.text.tokenizer import Tokens

REACH = 2  # tokens on each side
# One side of a window is told by how many tokens are seen there, plus AT_NAME if a name ends it.
AT_NAME = REACH + 1
SIDES = AT_NAME + REACH
IS_AMBIGUOUS, STARTS_NAME, ENDS_NAME, NAME_IF_CAPITAL = 1, 2, 4, 8
NAME_KINDS = sum(1 << kind for kind in (tok.HASHTAG, tok.CASHTAG, tok.PLACEHOLDER))


class Vocabulary(NamedTuple):
    """The words and other features that the tagger knows."""

    slots: Array  # a hash table from a feature to its row
    rows: Array
    marks: Array  # by row, and a last one for any unknown word

    @classmethod
    def of(cls, features: Array, usual_tags: Array, ambiguous: pl.Series, names: pl.Series) -> "Vocabulary":
        """The `ambiguous` words and the `names` are in their normal spelling."""
        marks = np.zeros(len(features) + 1, np.uint8)
        marks[:-1][np.isin(usual_tags, [TAGS.index(tag) for tag in PROPER_TAGS])] = STARTS_NAME | ENDS_NAME
        marks[:-1][np.isin(usual_tags, [TAGS.index(tag) for tag in "NAV"])] = NAME_IF_CAPITAL
        slots, rows = numbered(features)

        def rows_of(words: pl.Series) -> Array:
            return rows[slots_of(slots, keys_of(words))]

        marks[rows_of(ambiguous)] |= IS_AMBIGUOUS
        marks[rows_of(names.str.split(" ").list.first())] |= STARTS_NAME
        marks[rows_of(names.str.split(" ").list.last())] |= ENDS_NAME
        marks[-1] = STARTS_NAME | ENDS_NAME
        return cls(slots, rows, marks)


@inlined
def row_of(vocabulary: Vocabulary, key: int) -> int:
    """-1 if it is unknown."""
    return vocabulary.rows[slot_of(vocabulary.slots, key)]


@inlined
def _side(vocabulary: Vocabulary, tokens: Tokens, token: int, step: int, room: int) -> int:
    """Before an ambiguous token if `step` is -1, and after it if 1. `room` is how many tokens its post has there."""
    name_mark = STARTS_NAME if step > 0 else ENDS_NAME
    for seen in range(room):
        other = token + step * (seen + 1)
        flags, marks = tokens.flags[other], vocabulary.marks[row_of(vocabulary, tokens.keys[other])]
        is_named_by_capital = marks & NAME_IF_CAPITAL and tok.looks_like_name(flags)
        if marks & name_mark or is_named_by_capital or NAME_KINDS >> (flags >> tok.KIND_SHIFT) & 1:
            return AT_NAME + seen
    return room


@inlined
def sides_of(vocabulary: Vocabulary, tokens: Tokens, token: int, row: int, post: int) -> tuple[int, int]:
    """Before and after a token, whose word has this `row`."""
    before, after = min(token - tokens.offsets[post], REACH), min(tokens.offsets[post + 1] - 1 - token, REACH)
    if vocabulary.marks[row] & IS_AMBIGUOUS:
        return _side(vocabulary, tokens, token, -1, before), _side(vocabulary, tokens, token, 1, after)
    return before, after
