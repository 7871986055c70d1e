"""From a post's matches to its score and label."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.corpus.labels import CLASSES
from connote.corpus.markup import composed, utf8
from connote.lexicon import rules
from connote.lexicon.matcher import Matcher, Matches
from connote.runtime.kernels import Array, kernel
from connote.text import tokenizer as tok
from connote.text.language import Language
from connote.text.tokenizer import Tokens

NO_LABEL = 3
LABELS = (*CLASSES, None)
# Contributions are whole numbers of these, so an explanation adds up to its score exactly.
UNITS = 10_000
CACHED_BYTES = 1 << 17  # of text at a time, so that its tokens stay in the processor's cache


class Score(NamedTuple):
    """`score` is `positive` + `negative`. The label is None for a text that is empty or in another script."""

    label: str | None
    score: float
    positive: float
    negative: float
    matched: int


_plain_band = kernel(rules.plain_band)


@kernel
def _totals(offsets: Array, matches: Matches, values: Array, multipliers: Array, each: Array, totals: Array) -> None:
    """A row of `totals` is a post's class, its two sums, its number of matches and its band."""
    for post in range(len(offsets) - 1):
        tokens = offsets[post + 1] - offsets[post]
        positive, negative, band = 0, 0, _plain_band(tokens)
        for at in range(matches.offsets[post], matches.offsets[post + 1]):
            score = values[matches.entries[at], 0]
            each[at] = np.rint(score * multipliers[matches.rules[at], np.int64(score < 0)] * UNITS)
            positive, negative = positive + max(each[at], 0), negative + min(each[at], 0)
            band += 0 if matches.rules[at] & rules.REPEATED else values[matches.entries[at], 1]
        band = max(band, rules.NARROWEST_BAND)
        totals[post, 0] = rules.class_of(positive / UNITS, -negative / UNITS, band) if tokens else NO_LABEL
        totals[post, 1], totals[post, 2], totals[post, 4] = positive, negative, np.rint(band * UNITS)
        totals[post, 3] = matches.offsets[post + 1] - matches.offsets[post]


@kernel
def _unlabel_foreign(tokens: Tokens, first_letter: int, last_letter: int, totals: Array) -> None:
    """Finding nothing in a script that the lexicon doesn't cover is no sign of neutrality."""
    for post in range(len(totals)):
        if totals[post, 0] == 1:
            balance = 0
            for at in range(tokens.offsets[post], tokens.offsets[post + 1]):
                if tokens.flags[at] >> tok.KIND_SHIFT == tok.WORD:
                    balance += 1 if first_letter <= tokens.letters[tokens.edges[at]] <= last_letter else -1
            totals[post, 0] = NO_LABEL if balance < 0 else 1


def as_score(totals: Array) -> Score:
    label, positive, negative, matched, _ = totals.tolist()
    return Score(LABELS[label], (positive + negative) / UNITS, positive / UNITS, negative / UNITS, matched)


class Scorer:
    def __init__(self, table: pl.DataFrame, language: Language) -> None:
        self.language = language
        self.matcher = Matcher(table["word"], table["pos"], language, table["count"].to_numpy())
        self.values = table.select("score", "band").to_numpy(order="c", writable=True)
        self.multipliers = rules.multipliers()
        # Work that is done once a word type pays better on a large piece.
        self.step = 1 << 30 if self.matcher.rewrites else CACHED_BYTES

    def add_up(self, offsets: Array, matches: Matches) -> tuple[Array, Array]:
        """Each match's contribution and each post's totals, in UNITS."""
        each, totals = np.empty(len(matches.entries), np.int64), np.empty((len(offsets) - 1, 5), np.int64)
        _totals(offsets, matches, self.values, self.multipliers, each, totals)
        return each, totals

    def run(self, tokens: Tokens) -> tuple[Matches, Array, Array]:
        matches = self.matcher.match_tokens(tokens)
        each, totals = self.add_up(tokens.offsets, matches)
        _unlabel_foreign(tokens, *self.language.script, totals)
        return matches, each, totals

    def score(self, texts: pl.Series) -> pl.DataFrame:
        data, starts = utf8(composed(texts))
        cuts = [*np.unique(np.searchsorted(starts[:-1], np.arange(0, len(data) + 1, self.step))).tolist(), len(texts)]
        parts = (
            tok.tokenize_bytes(data, starts[low : high + 1], self.language.brackets) for low, high in pairwise(cuts)
        )
        label, positive, negative, matched, _ = np.concatenate([self.run(tokens)[2] for tokens in parts]).T
        columns = (pl.Series(LABELS).gather(label), (positive + negative) / UNITS, positive / UNITS, negative / UNITS)
        return pl.DataFrame(dict(zip(Score._fields, (*columns, matched.copy()), strict=True)))
