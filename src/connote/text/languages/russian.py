"""Russian has tags, from pymorphy3."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
import polars as pl

from connote.runtime.files import BUNDLED
from connote.runtime.hashing import Index
from connote.runtime.kernels import Array
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.tags import TAGS
from connote.text.tokenizer import KIND_SHIFT, WORD, Tokens

_TAGS = {"NOUN": "N", "NPRO": "O", "NUMR": "$", "PREP": "P", "CONJ": "&", "PRCL": "T", "INTJ": "!"}
_TAGS |= dict.fromkeys(("ADJF", "ADJS", "COMP"), "A") | dict.fromkeys(("ADVB", "PRED"), "R")
_TAGS |= dict.fromkeys(("VERB", "INFN", "PRTF", "PRTS", "GRND"), "V")
_PROPER = frozenset({"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"})
LONGEST_WORD = 40
NO_TAG = -1


@cache
def _analyzer() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer(result_type=None)


@lru_cache(maxsize=1 << 19)
def tag_of(word: str) -> int:
    """The likeliest, or NO_TAG."""
    word = word.replace("ё", "е")
    if not "а" <= word[:1] <= "я" or len(word) > LONGEST_WORD:
        return NO_TAG
    tag = _analyzer().parse(word)[0][1]
    return TAGS.index("^" if _PROPER & tag.grammemes else _TAGS.get(tag.POS, "G"))


@cache
def _common_tags() -> tuple[Index, Array]:
    """They are bundled, since pymorphy3 takes 50 microseconds a word."""
    table = pl.read_parquet(BUNDLED / "ru" / "tags.parquet", glob=False)
    return Index(keys_of(table["word"])), table["tag"].to_numpy()


class Russian(Language):
    has_tags = True

    def tags(self, tokens: Tokens, wanted: Array | None = None) -> Array:
        index, common = _common_tags()
        rows = index.find(tokens.keys)
        tags = np.where(rows >= 0, common[rows], NO_TAG)
        rest = np.flatnonzero((rows < 0) & (tokens.flags >> KIND_SHIFT == WORD))
        if len(rest):
            distinct = Index(tokens.keys[rest])
            tags[rest] = np.array(list(map(tag_of, tokens.spellings(rest[distinct.firsts]))))[distinct.ids]
        return np.where(tags == NO_TAG, super().tags(tokens), tags).astype(np.uint8)

    def ambiguous(self, words: list[str], tag_counts: Array) -> Array:
        parts = ({_TAGS.get(tag.POS) for tag in _analyzer().tag(word[:LONGEST_WORD])} for word in words)
        return np.array([len(part) > 1 for part in parts], bool)
