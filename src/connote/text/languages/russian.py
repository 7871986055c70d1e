"""Russian has lemmas and tags, both from pymorphy3."""

import re
from functools import cache, lru_cache
from typing import Any

import numpy as np
import polars as pl

from connote.runtime.files import BUNDLED
from connote.runtime.kernels import Array, Index
from connote.text.keys import keys_of
from connote.text.language import Language
from connote.text.tags import TAGS
from connote.text.tokenizer import KIND_SHIFT, WORD, Tokens

_TAGS = {"NOUN": "N", "NPRO": "O", "NUMR": "$", "PREP": "P", "CONJ": "&", "PRCL": "T", "INTJ": "!"}
_TAGS |= dict.fromkeys(("ADJF", "ADJS", "COMP"), "A") | dict.fromkeys(("ADVB", "PRED"), "R")
_TAGS |= dict.fromkeys(("VERB", "INFN", "PRTF", "PRTS", "GRND"), "V")
_PROPER = frozenset({"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"})
LONGEST_WORD = 40


@cache
def _analyzer() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer(result_type=None)


@lru_cache(maxsize=1 << 19)
def _parse(word: str) -> tuple[str, int]:
    """The likeliest lemma and tag (or -1) of a word, with е for ё."""
    if "ё" in word:
        return _parse(word.replace("ё", "е"))
    if not "а" <= word[:1] <= "я" or len(word) > LONGEST_WORD:
        return word, -1
    _, tag, lemma, *_ = _analyzer().parse(word)[0]
    spelled = re.sub(r"(.)\1\1+", r"\1\1", lemma.replace("ё", "е"))
    return spelled, TAGS.index("^" if _PROPER & tag.grammemes else _TAGS.get(tag.POS, "G"))


def _lemma(word: str) -> str:
    # Guessed lemmas can have lemmas of their own. Following them lets a lexicon's words be read again unchanged.
    seen: list[str] = []
    while word not in seen and len(seen) < 8:
        seen.append(word)
        word = _parse(word)[0]
    return min(seen[seen.index(word) :]) if word in seen else word


def analysed(words: pl.Series) -> pl.DataFrame:
    rows = [(word, _lemma(word), _parse(word)[1]) for word in words]
    return pl.DataFrame(rows, schema={"word": pl.String, "lemma": pl.String, "tag": pl.Int8}, orient="row")


class _Forms:
    """pymorphy3's answers for common words, which are bundled since it takes 50 microseconds a word."""

    def __init__(self) -> None:
        table = pl.read_parquet(BUNDLED / "ru" / "forms.parquet", glob=False)
        self.index, self.lemmas = Index(keys_of(table["word"])), table["lemma"]
        self.columns = {"key": keys_of(self.lemmas), "tag": table["tag"].to_numpy()}

    def of(self, tokens: Tokens, column: str, otherwise: Array) -> Array:
        rows = self.index.find(tokens.keys)
        values = np.where(rows >= 0, self.columns[column][rows], otherwise)
        rest = np.flatnonzero((rows < 0) & (tokens.flags >> KIND_SHIFT == WORD))
        if len(rest):
            distinct = Index(tokens.keys[rest])
            new = analysed(tokens.spellings(rest[distinct.firsts]))
            values[rest] = (keys_of(new["lemma"]) if column == "key" else new["tag"].to_numpy())[distinct.ids]
        return values


_forms = cache(_Forms)


class Russian(Language):
    has_tags = has_lemmas = True

    def lemmas(self, words: pl.Series) -> pl.Series:
        rows = _forms().index.find(keys_of(words))
        rest = np.flatnonzero(rows < 0)
        return _forms().lemmas.gather(np.maximum(rows, 0)).scatter(rest, analysed(words.gather(rest))["lemma"])

    def lemma_keys(self, tokens: Tokens) -> Array:
        return _forms().of(tokens, "key", tokens.keys)

    def tags(self, tokens: Tokens, wanted: Array | None = None) -> Array:
        by_kind = super().tags(tokens)
        parsed = _forms().of(tokens, "tag", by_kind)
        return np.where(parsed < 0, by_kind, parsed).astype(np.uint8)

    def ambiguous(self, words: list[str], tag_counts: Array) -> Array:
        parts = ({_TAGS.get(tag.POS) for tag in _analyzer().tag(word[:LONGEST_WORD])} for word in words)
        return np.array([len(part) > 1 for part in parts], bool)
