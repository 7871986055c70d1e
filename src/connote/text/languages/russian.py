import re
from functools import cache, lru_cache
from typing import Any

import numpy as np

from connote.runtime.kernels import Array, Index
from connote.text.language import CYRILLIC, Language
from connote.text.tags import TAGS
from connote.text.tokenizer import Tokens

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
    return re.sub(r"(.)\1\1+", r"\1\1", lemma.replace("ё", "е")), TAGS.index(
        "^" if _PROPER & tag.grammemes else _TAGS.get(tag.POS, "G")
    )


def _lemma(word: str) -> str:
    # Guessed lemmas can have lemmas of their own. Following them lets a lexicon's words be read again unchanged.
    seen: list[str] = []
    while word not in seen and len(seen) < 8:
        seen.append(word)
        word = _parse(word)[0]
    return min(seen[seen.index(word) :]) if word in seen else word


class Russian(Language):
    def lemmas(self, words: list[str]) -> list[str]:
        return [_lemma(word) for word in words]

    def tags(self, tokens: Tokens, wanted: Array | None = None) -> Array:
        index = Index(tokens.keys)
        parsed = np.array([_parse(word)[1] for word in tokens.spellings(index.firsts)], np.int8)[index.ids]
        return np.where(parsed < 0, super().tags(tokens), parsed).astype(np.uint8)

    def ambiguous(self, words: list[str], tag_counts: Array) -> Array:
        parts = ({_TAGS.get(tag.POS) for tag in _analyzer().tag(word[:LONGEST_WORD])} for word in words)
        return np.array([len(part) > 1 for part in parts], bool)


RUSSIAN = Russian(
    "ru",
    "Russian",
    common="и что это как я но с меня мне ты все только очень было его она если уже когда еще или был в не на",
    negators="не нет ни нету никогда нисколько ничуть без нельзя",
    contrasts="но однако зато",
    intensifiers="очень оч весьма крайне абсолютно совершенно совсем слишком настолько невероятно безумно самый такой",
    softeners="немного слегка чуть немножко довольно почти",
    prefixes="не без бес недо пре анти сверх супер",
    script=CYRILLIC,
    brackets=True,
    stemmer="russian",
    has_tags=True,
    has_lemmas=True,
)
