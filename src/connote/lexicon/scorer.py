"""Apply the rules to matches and add them up. Every score and label comes from here."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from connote.lexicon.matcher import Matcher, Matches
from connote.lexicon.rules import OF_NEGATIVE, OF_POSITIVE, REPEATED, Band, Rules, class_of, plain_band
from connote.runtime.kernels import Array, kernel
from connote.schema import NEUTRAL, NO_CLASS, SENTIMENT, TOTALS, Classes
from connote.text import tokenizer as tok
from connote.text.language import Language
from connote.text.markup import composed, utf8
from connote.text.tokenizer import Tokens

# Contributions are rounded to whole numbers of these, so that an explanation adds up to its score exactly.
UNITS_PER_POINT = 10_000
CACHED_BYTES = 1 << 17  # of text at a time, so that its tokens stay in the processor's cache
ALL_BYTES = 1 << 30


class Score(NamedTuple):
    """One text's result. `score` is `positive` + `negative`, and `matched` counts the entries that were found.

    The label is None for a text that is empty or in another script.
    """

    label: str | None
    score: float
    positive: float
    negative: float
    matched: int


class Scored(NamedTuple):
    matches: Matches
    contributions: Array  # what each match adds to its post's score
    totals: Array  # of TOTALS, for each post


_plain_band = kernel(plain_band)


@kernel
def _add_up(
    offsets: Array,
    matches: Matches,
    scores: Array,
    bands: Array,
    products: Array,
    band: Band,
    contributions: Array,
    totals: Array,
) -> None:
    for post in range(len(totals)):
        length = offsets[post + 1] - offsets[post]
        positive = negative = 0.0  # in whole units, and so exact
        edge = plain_edge = _plain_band(band, length)
        for at in range(matches.offsets[post], matches.offsets[post + 1]):
            entry, rule_bits = matches.entries[at], matches.rule_bits[at]
            side = OF_NEGATIVE if scores[entry] < 0 else OF_POSITIVE
            units = np.rint(scores[entry] * products[rule_bits, side] * UNITS_PER_POINT) + 0.0  # never -0.0
            contributions[at] = units / UNITS_PER_POINT
            positive += max(units, 0.0)
            negative += min(units, 0.0)
            edge += 0.0 if rule_bits & REPEATED else bands[entry]

        total = totals[post]
        total["widening"] = edge - plain_edge
        edge = max(edge, band.narrowest)
        total["score"] = (positive + negative) / UNITS_PER_POINT
        total["positive"] = positive / UNITS_PER_POINT
        total["negative"] = negative / UNITS_PER_POINT
        total["matched"] = matches.offsets[post + 1] - matches.offsets[post]
        total["band"] = np.rint(edge * UNITS_PER_POINT) / UNITS_PER_POINT
        total["label"] = (
            class_of(total["positive"], -total["negative"], edge, band.weaker_side_share) if length else NO_CLASS
        )


@kernel
def _unlabel_foreign(tokens: Tokens, first_letter: int, last_letter: int, totals: Array) -> None:
    """Finding nothing in a script that the lexicon doesn't cover is no sign of neutrality."""
    for post in range(len(totals)):
        if totals[post]["label"] != NEUTRAL:
            continue
        balance = 0  # words in the script, less those in others
        for at in range(tokens.offsets[post], tokens.offsets[post + 1]):
            if tokens.flags[at] >> tok.KIND_SHIFT == tok.WORD:
                balance += 1 if first_letter <= tokens.letters[tokens.edges[at]] <= last_letter else -1
        if balance < 0:
            totals[post]["label"] = NO_CLASS


class Scorer:
    """`entries` has `word`, `pos`, `count`, `score` and `band`."""

    def __init__(self, entries: pl.DataFrame, language: Language, rules: Rules, classes: Classes = SENTIMENT) -> None:
        self.language, self.rules = language, rules
        self.matcher = Matcher(entries, language, rules)
        self.scores = entries["score"].to_numpy(writable=True)
        self.bands = entries["band"].to_numpy(writable=True)
        self._labels = (*classes, None)  # NO_CLASS counts from the end

    def add_up(self, offsets: Array, matches: Matches) -> Scored:
        """`offsets` says where each post's tokens start."""
        contributions, totals = np.empty(len(matches.entries)), np.empty(len(offsets) - 1, TOTALS)
        _add_up(offsets, matches, self.scores, self.bands, self.rules.products, self.rules.band, contributions, totals)
        return Scored(matches, contributions, totals)

    def score_tokens(self, tokens: Tokens) -> Scored:
        scored = self.add_up(tokens.offsets, self.matcher.match_tokens(tokens))
        _unlabel_foreign(tokens, *self.language.script, scored.totals)
        return scored

    def as_score(self, totals: Array) -> Score:
        """Of a single post. Unpacking is several times quicker than reading the fields by name."""
        label, score, positive, negative, matched, _band, _widening = totals.item()
        return Score(self._labels[label], score, positive, negative, matched)

    def score_texts(self, texts: pl.Series) -> pl.DataFrame:
        """A row for each text, with the columns of `Score`."""
        data, starts = utf8(composed(texts))
        # Work that is done once for each distinct word pays better on a large piece.
        piece_bytes = ALL_BYTES if self.matcher.rewrites_words else CACHED_BYTES
        first_texts = np.unique(np.searchsorted(starts[:-1], np.arange(0, len(data) + 1, piece_bytes)))
        pieces = (
            tok.tokenize_bytes(data, starts[first : end + 1], self.language.brackets)
            for first, end in pairwise([*first_texts.tolist(), len(texts)])
        )
        totals = [self.score_tokens(tokens).totals for tokens in pieces]
        columns = {name: np.concatenate([piece[name] for piece in totals]) for name in Score._fields}
        return pl.DataFrame(columns | {"label": pl.Series(self._labels).gather(columns["label"])})
