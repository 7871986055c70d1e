"""Score each post by the bundled lexicon of its own language."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.lexicon.scorer import Scorer
from connote.poles import SENTIMENT
from connote.runtime.kernels import Array
from connote.text import recognition
from connote.text.language import Language
from connote.text.languages import ENGLISH, commonest, shares_by_file, shares_in
from connote.text.tokenizer import Tokens, tokenize_in_pieces

CACHED_BYTES = 1 << 17  # of text at a time, so that its tokens stay in the processor's cache
LARGE_BYTES = 1 << 22


def language_of_one(tokens: Tokens) -> str:
    """With no other posts to go by, English is expected."""
    return recognition.model().codes[recognition.likeliest(tokens, recognition.prior_expecting(ENGLISH.code))[0]]


@dataclass(frozen=True)
class ScorerByLanguage:
    of: Callable[[str], Scorer | None]  # by a language's code; None if it has no lexicon
    classes = SENTIMENT


AnyScorer = Scorer | ScorerByLanguage


class Piece(NamedTuple):
    """Some posts of a batch, few enough to stay in the processor's cache, and the scorer for them."""

    scorer: Scorer
    tokens: Tokens
    rows: Array  # in the batch
    is_own: Array  # whether each is in the scorer's language; the others are not to be counted


class Pieces:
    """A batch's posts, but for those in a language that has no lexicon."""

    def __init__(self, scorer: AnyScorer, texts: pl.Series, files: Array | None = None) -> None:
        """If the posts are of several small `files`, that has each one's number."""
        self.scorer, self.texts, self.files = scorer, texts, files
        self._columns = np.zeros(len(texts), np.int64)  # of each post's language, in the model that recognises them

    def _cut(self, language: Language, texts: pl.Series, rows: Array) -> Iterator[tuple[Tokens, Array]]:
        # Work that is done once for each distinct word pays better on a large piece.
        has_wildcards = isinstance(self.scorer, Scorer) and self.scorer.matcher.has_wildcards
        for tokens in tokenize_in_pieces(texts, language.conventions, LARGE_BYTES if has_wildcards else CACHED_BYTES):
            posts = len(tokens.offsets) - 1
            yield tokens, rows[:posts]
            rows = rows[posts:]

    def _all_by(self, scorer: Scorer, texts: pl.Series, rows: Array) -> Iterator[Piece]:
        for tokens, its_rows in self._cut(scorer.language, texts, rows):
            yield Piece(scorer, tokens, its_rows, np.ones(len(its_rows), np.bool_))

    def _in_languages(self, scorers: ScorerByLanguage, columns: Array) -> Iterator[Piece]:
        """The posts that were recognised as in one of these."""
        for column in columns:
            if scorer := scorers.of(recognition.model().codes[column]):
                rows = np.flatnonzero(self._columns == column)
                yield from self._all_by(scorer, self.texts.gather(rows), rows)

    def _by_language(self, scorers: ScorerByLanguage) -> Iterator[Piece]:
        """One pass, as if all were in the commonest language, serves most files."""
        shares = shares_in(self.texts)
        language, prior = commonest(shares), recognition.prior_of(shares)
        for tokens, rows in self._cut(language, self.texts, np.arange(len(self.texts))):
            columns = self._columns[rows] = recognition.likeliest(tokens, prior)
            if scorer := scorers.of(language.code):
                yield Piece(scorer, tokens, rows, columns == shares.argmax())
        yield from self._in_languages(
            scorers, np.setdiff1d(np.flatnonzero(np.bincount(self._columns)), shares.argmax())
        )

    def _by_file_and_language(self, scorers: ScorerByLanguage, files: Array) -> Iterator[Piece]:
        """Each file's posts are recognised as if it were alone."""
        shares = shares_by_file(self.texts, files)
        priors, commonest_columns = recognition.prior_of(shares), shares.argmax(1)[files]
        for column in np.unique(commonest_columns):
            rows = np.flatnonzero(commonest_columns == column)
            tokens = commonest(shares[files[rows[0]]]).tokenize(self.texts.gather(rows))
            self._columns[rows] = recognition.likeliest(tokens, priors[files[rows]])
        yield from self._in_languages(scorers, np.unique(self._columns))

    def __iter__(self) -> Iterator[Piece]:
        if isinstance(self.scorer, Scorer):
            return self._all_by(self.scorer, self.texts, np.arange(len(self.texts)))
        if self.files is None:
            return self._by_language(self.scorer)
        return self._by_file_and_language(self.scorer, self.files)

    def languages(self) -> pl.Series | None:
        """Once the pieces have been read: each post's code, if they were recognised. An empty post has none."""
        if isinstance(self.scorer, Scorer):
            return None
        codes, is_empty = recognition.model().codes, self.texts.str.len_bytes().fill_null(0).to_numpy() == 0
        return pl.Series("language", [*codes, None]).gather(np.where(is_empty, len(codes), self._columns))
