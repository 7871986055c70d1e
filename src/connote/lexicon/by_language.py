"""Score each post by the bundled lexicon of its own language."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from connote.lexicon.scorer import CACHED_BYTES, Scorer, as_frame, joined, unlabelled
from connote.runtime.kernels import Array
from connote.schema import SENTIMENT
from connote.text import recognition
from connote.text.languages import ENGLISH, commonest, shares_in
from connote.text.tokenizer import Tokens, tokenize_in_pieces


def language_of_one(tokens: Tokens) -> str:
    """With no other posts to go by, English is expected."""
    return recognition.model().codes[recognition.likeliest(tokens, recognition.prior_expecting(ENGLISH.code))[0]]


@dataclass(frozen=True)
class ScorerByLanguage:
    of: Callable[[str], Scorer | None]  # by a language's code; None if it has no lexicon

    def _by_commonest(self, texts: pl.Series, shares: Array) -> tuple[Array, Array]:
        """Each post's language, and its totals as if it were in the commonest. One pass serves most files."""
        language, prior = commonest(shares), recognition.prior_of(shares)
        scorer, columns, totals = self.of(language.code), [], []
        for tokens in tokenize_in_pieces(texts, language.conventions, CACHED_BYTES):
            columns.append(recognition.likeliest(tokens, prior))
            totals.append(scorer.score_tokens(tokens).totals if scorer else unlabelled(len(columns[-1])))
        return np.concatenate(columns), joined(totals)

    def languages_and_totals(self, texts: pl.Series) -> tuple[pl.Series, Array]:
        codes, shares = recognition.model().codes, shares_in(texts)
        columns, totals = self._by_commonest(texts, shares)
        for column in np.setdiff1d(np.flatnonzero(np.bincount(columns)), shares.argmax()):
            rows, scorer = np.flatnonzero(columns == column), self.of(codes[column])
            totals[rows] = scorer.totals_of(texts.gather(rows)) if scorer else unlabelled(len(rows))
        return pl.Series(codes).gather(columns), totals

    def score_texts(self, texts: pl.Series) -> pl.DataFrame:
        """The columns of `Score`, and `language`."""
        languages, totals = self.languages_and_totals(texts)
        is_empty = pl.lit(texts.str.len_bytes().fill_null(0) == 0)
        return as_frame(totals, SENTIMENT).with_columns(language=pl.when(~is_empty).then(languages))
