"""The default lexicon: the English one, with the other bundled ones behind it."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import polars as pl

from connote.lexicon.by_language import ScorerByLanguage, language_of_one
from connote.lexicon.explanation import Explanation, unread
from connote.lexicon.lexicon import Lexicon, one_text
from connote.lexicon.scorer import UNREAD, Score, Scorer
from connote.lexicon.storage import read_lexicon
from connote.lexicon.toward.scoring import TargetNames
from connote.runtime.forks import fork_safe
from connote.text import recognition
from connote.text.languages import WITH_LEXICONS
from connote.text.tokenizer import tokenize_one

_LOADING = {code: threading.Lock() for code in WITH_LEXICONS}  # or each thread would load it


@fork_safe
def bundled_lexicon(code: str, ignored: Sequence[str] = ()) -> Lexicon | None:
    """None for a language that has none."""
    return Lexicon(*read_lexicon(code, None)).without(list(ignored)) if code in WITH_LEXICONS else None


class Multilingual(Lexicon):
    """Scores and explains each post in its own language. In all else, corrections too, it is the English one."""

    recognises_languages = True

    def __init__(self, table: pl.DataFrame, card: dict[str, Any], ignored: Sequence[str] = ()) -> None:
        super().__init__(table, card)
        self.ignored = list(ignored)  # as they were typed, for the other languages
        self._others: dict[str, Lexicon | None] = {}

    def with_table(self, table: pl.DataFrame) -> "Multilingual":
        return Multilingual(table, self.card, self.ignored)

    @fork_safe
    def without(self, words: list[str]) -> "Multilingual":
        return Multilingual(super().without(words).entries, self.card, self.ignored + words)

    @cached_property
    def batch_scorer(self) -> ScorerByLanguage:
        return ScorerByLanguage(self._scorer_of)

    def _scorer_of(self, code: str) -> Scorer | None:
        if code not in WITH_LEXICONS:
            return None
        with _LOADING[code]:
            lexicon = self if code == self.language else self._other(code)
            return None if lexicon is None else lexicon.scorer

    def _other(self, code: str) -> Lexicon | None:
        if code not in self._others:
            self._others[code] = bundled_lexicon(code, self.ignored)
        return self._others[code]

    def _score_in_other_language(self, text: str, column: int) -> Score:
        other = self._other(recognition.model().codes[column])
        return UNREAD if other is None else other.score_text(text)

    def _score_text_by_steps(self, text: str | None, target: TargetNames) -> Score:
        if (code := language_of_one(tokenize_one(one_text(text)))) == self.language:
            return super()._score_text_by_steps(text, target)
        return UNREAD if (other := self._other(code)) is None else other.score_text(text, target=target)

    @fork_safe
    def explain(self, text: str, *, target: TargetNames = None) -> Explanation:
        if (code := language_of_one(tokenize_one(one_text(text)))) == self.language:
            return super().explain(text, target=target)
        return unread(text, code) if (other := self._other(code)) is None else other.explain(text, target=target)

    def __reduce__(self) -> tuple[Any, ...]:
        return Multilingual, (self.entries, self.card, self.ignored)
