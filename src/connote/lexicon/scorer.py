"""Add up a post's matches. Every score, label and probability comes from here."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from connote.lexicon.matcher import Matcher, Matches
from connote.lexicon.rules import (
    NARROWEST_BAND,
    class_of,
    logits_of,
    one_sided_band,
    one_sided_probability,
    plain_band,
    softmax_of,
    spread_of,
)
from connote.lexicon.shifter_kinds import VALUE_COLUMNS
from connote.lexicon.shifters import OF_NEGATIVE, OF_POSITIVE, with_any_shifters
from connote.poles import Classes
from connote.runtime.kernels import Array, inlined, kernel_sized_by
from connote.schema import IS_PURE_SHIFTER, NEGATIVE, NEUTRAL, NO_CLASS, POSITIVE, TOTALS, classes_in
from connote.text import tokenizer as tok
from connote.text.language import Language
from connote.text.morphology import Analysed
from connote.text.tokenizer import Tokens

# Contributions and probabilities are rounded to whole numbers of these, so that they add up exactly.
UNITS_PER_POINT = 10_000
PROBABILITIES = ("p_negative", "p_neutral", "p_positive", "valence")
# For one_text.py: the letters that it has room for, and its word for a text in the scorer's language.
LONGEST_QUICK_TEXT, OWN_LANGUAGE = 4000, -1
ENTRY_VALUES = np.dtype([("values", np.float64, len(VALUE_COLUMNS)), ("band", np.float64), ("is_counted", np.int64)])


class Score(NamedTuple):
    """One text's result. `score` is `positive` + `negative`, and `valence` is `p_positive` - `p_negative`.

    `matched` counts the entries that were found, but not those that only shift others. The label, the probabilities
    and the valence are None for a text that is empty, or in a script or language that can't be read. On another
    dimension than sentiment, positive stands for the high pole; a one-sided one's `valence` is `p_positive`.
    """

    label: str | None
    score: float
    positive: float
    negative: float
    matched: int
    p_negative: float | None
    p_neutral: float | None
    p_positive: float | None
    valence: float | None


UNREAD = Score(None, 0.0, 0.0, 0.0, 0, None, None, None, None)


class Scored(NamedTuple):
    matches: Matches
    contributions: Array  # what each match adds to its post's score
    totals: Array  # of TOTALS, for each post


@inlined
def _unlabel(total: Array) -> None:
    total["label"] = NO_CLASS
    total["p_negative"] = total["p_neutral"] = total["p_positive"] = total["valence"] = np.nan


@inlined
def _classify_one_sided(total: Array, high: float) -> None:
    up = np.rint(one_sided_probability(high) * UNITS_PER_POINT)
    total["label"] = POSITIVE if 2 * up > UNITS_PER_POINT else NEGATIVE
    total["p_negative"], total["p_neutral"] = (UNITS_PER_POINT - up) / UNITS_PER_POINT, 0
    total["p_positive"] = total["valence"] = up / UNITS_PER_POINT


@inlined
def _classify(total: Array, low: float, high: float) -> None:
    """Set a post's label and probabilities from its two logits."""
    label = total["label"] = class_of(low, high)
    if label == NEUTRAL:  # also where two strong sides tie
        low, high = min(low, 0.0), min(high, 0.0)

    # The label takes what rounding down leaves of the others, so that it stays the likeliest.
    p_negative, p_neutral, p_positive = softmax_of(low, high)
    down, even, up = _share(p_negative), _share(p_neutral), _share(p_positive)
    rest = UNITS_PER_POINT - down - even - up
    down, even, up = (
        down + rest * (label == NEGATIVE),
        even + rest * (label == NEUTRAL),
        up + rest * (label == POSITIVE),
    )
    total["p_negative"], total["p_positive"] = down / UNITS_PER_POINT, up / UNITS_PER_POINT
    total["p_neutral"], total["valence"] = even / UNITS_PER_POINT, (up - down) / UNITS_PER_POINT


@inlined
def _share(probability: float) -> float:
    return np.floor(probability * UNITS_PER_POINT)


@kernel_sized_by("contributions")
def add_up_all(
    offsets: Array, matches: Matches, entries: Array, is_one_sided: bool, contributions: Array, totals: Array
) -> None:
    for post in range(len(totals)):
        positive = negative = 0.0  # in whole units, and so exact
        widening, matched = 0.0, 0
        for at in range(matches.offsets[post], matches.offsets[post + 1]):
            match = matches.records[at]
            entry = entries[match["entry"]]
            value = entry["values"][match["value"]]
            factor = match["factors"][OF_NEGATIVE if value < 0 else OF_POSITIVE]
            units = np.rint(value * factor * UNITS_PER_POINT) + 0.0  # never -0.0
            contributions[at] = units / UNITS_PER_POINT
            positive += max(units, 0.0)
            negative += min(units, 0.0)
            widening += entry["band"] * match["band_weight"]
            matched += entry["is_counted"]

        total, length = totals[post], offsets[post + 1] - offsets[post]
        plain = one_sided_band(length) if is_one_sided else plain_band(length)
        band = max(plain + widening, NARROWEST_BAND)
        total["score"] = (positive + negative) / UNITS_PER_POINT
        total["positive"] = positive / UNITS_PER_POINT
        total["negative"] = negative / UNITS_PER_POINT
        total["matched"], total["widening"] = matched, widening
        total["band"] = np.rint(band * UNITS_PER_POINT) / UNITS_PER_POINT
        if not length:
            _unlabel(total)
            continue
        up, down = total["positive"], -total["negative"]
        low, high = logits_of(up, down, band, spread_of(up, down, plain))
        if is_one_sided:
            _classify_one_sided(total, high)
        else:
            _classify(total, low, high)


@kernel_sized_by("totals")
def unlabel_foreign(tokens: Tokens, script: tuple[int, int], is_one_sided: bool, totals: Array) -> None:
    """Finding nothing in a script that the lexicon doesn't cover is no sign that there is nothing to find."""
    (first_letter, last_letter), blank = script, NEGATIVE if is_one_sided else NEUTRAL
    for post in range(len(totals)):
        if totals[post]["label"] != blank:
            continue
        balance = 0  # words in the script, less those in others
        for at in range(tokens.offsets[post], tokens.offsets[post + 1]):
            if tokens.flags[at] >> tok.KIND_SHIFT == tok.WORD:
                balance += 1 if first_letter <= tokens.letters[tokens.edges[at]] <= last_letter else -1
        if balance < 0:
            _unlabel(totals[post])


def put(totals: Array, rows: Array, some: Array) -> None:
    """As plain bytes, NumPy copies them far faster than as records."""
    whole = np.dtype((np.void, TOTALS.itemsize))
    totals.view(whole)[rows] = some.view(whole)


def unlabelled(posts: int) -> Array:
    """The totals of posts that no lexicon can read."""
    total = np.zeros(1, TOTALS)
    total["label"] = NO_CLASS
    for name in PROBABILITIES:
        total[name] = np.nan
    return np.tile(total.view(np.int64), posts).view(TOTALS)


def result_names(classes: Classes) -> dict[str, str]:
    """The fields of `Score` that a dimension's results have, and their names there."""
    if classes.is_one_sided:
        return {"label": "label", "score": "score", "matched": "matched", "p_positive": classes.columns.positive}
    names = classes.columns.names
    names |= {f"p_{ours}": column for ours, column in classes.probability_columns.items()}
    return {field: names.get(field, field) for field in Score._fields}


def as_frame(totals: Array, classes: Classes) -> pl.DataFrame:
    """NO_CLASS counts from the end."""
    columns = {name: np.ascontiguousarray(totals[field]) for field, name in result_names(classes).items()}
    return pl.DataFrame(columns | {"label": pl.Series([*classes, None]).gather(columns["label"])}, nan_to_null=True)


def _entry_values(entries: pl.DataFrame) -> Array:
    values = np.empty(len(entries), ENTRY_VALUES)
    values["values"] = entries.select(pl.col(VALUE_COLUMNS).fill_null(0)).to_numpy()
    values["band"] = entries["band"].to_numpy()
    values["is_counted"] = entries.select(~IS_PURE_SHIFTER).to_series().to_numpy()
    return values


class Scorer:
    """For a lexicon's table. `entries` is that table, with its language's shifters if it has none of its own.

    It may be given the `matcher` of a table that is the same `as_matched`.
    """

    def __init__(self, table: pl.DataFrame, language: Language, matcher: Matcher | None = None) -> None:
        self.entries = with_any_shifters(table, language)
        self.matcher = matcher or Matcher(self.entries, language)
        self.language = self.matcher.language
        self.values = _entry_values(self.entries)
        self.classes = classes_in(table)
        self._labels, self._is_one_sided = (*self.classes, None), self.classes.is_one_sided  # NO_CLASS is the last

    @cached_property
    def first_entries(self) -> Array:
        """For each entry, the first that has its word. A word may have one for each part of speech."""
        return self.entries.with_row_index().select(pl.col("index").min().over("word")).to_series().to_numpy().copy()

    def add_up(self, offsets: Array, matches: Matches) -> Scored:
        """`offsets` says where each post's tokens start."""
        contributions, totals = np.empty(len(matches.records)), np.empty(len(offsets) - 1, TOTALS)
        add_up_all(offsets, matches, self.values, self._is_one_sided, contributions, totals)
        return Scored(matches, contributions, totals)

    def score_matches(self, words: Tokens, matches: Matches) -> Scored:
        scored = self.add_up(words.offsets, matches)
        unlabel_foreign(words, self.language.script, self._is_one_sided, scored.totals)
        return scored

    def score_words(self, text: Analysed) -> Scored:
        return self.score_matches(text.words, self.matcher.match_words(text))

    def analyse(self, tokens: Tokens) -> Analysed:
        """As far as scoring needs."""
        return self.language.analyse(tokens, spells_all=self.matcher.has_wildcards)

    def score_tokens(self, tokens: Tokens) -> Scored:
        return self.score_words(self.analyse(tokens))

    def as_score(self, totals: Array) -> Score:
        """Of a single post. Unpacking is several times quicker than reading the fields by name."""
        fields = totals.item()
        return self.score_of(fields[0], fields[1 : len(Score._fields)])

    def score_of(self, label: int, numbers: tuple[Any, ...]) -> Score:
        """From a class, and the other fields of `Score`."""
        if label == NO_CLASS:
            numbers = numbers[: -len(PROBABILITIES)] + (None,) * len(PROBABILITIES)
        return tuple.__new__(Score, (self._labels[label], *numbers))

    def scores_of(self, words: pl.Series) -> Array:
        """What each of some words or phrases scores by itself."""
        return self.score_tokens(self.language.tokenize(words)).totals["score"]
