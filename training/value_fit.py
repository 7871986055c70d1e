"""Fit the entries' scores, bands, potentials and values when rising, with the shifters held as they are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from trust import Trust

from connote.learn.blend.draft import SCORES, WIDENINGS, entry_values
from connote.learn.blend.likelihood import Likelihood, TrainingPosts, terms_of
from connote.learn.blend.regression import Fit, fit_values
from connote.learn.blend.score_prior import GaussianPrior
from connote.lexicon.matcher import Matcher, Matches
from connote.lexicon.shifter_kinds import POTENTIAL, RISING, SCORE, VALUE_COLUMNS
from connote.runtime.kernels import Array
from connote.runtime.runs import offsets_of
from connote.schema import IS_PHRASE
from connote.text.language import Language
from connote.text.morphology import Analysed
from connote.text.tokenizer import Tokens

IS_FACE = ~pl.col("word").str.contains(r"\p{L}{2}|[\p{Han}\p{Hangul}]")
GRADES = (-3, -2, -1, -0.5, 0.5, 1, 2, 3)
UNKNOWN = 1e-3  # the start of a value whose sign nobody listed
SCORE_PER_GRADE = 1.1
# Standard deviations of the prior: of an entry's own part, and of the coefficients that entries share.
OWN_CALLED_UP, OWN_UNKNOWN = 0.5, 0.3
BY_GRADE, BY_VECTOR = 0.5, 1.0


@dataclass(frozen=True)
class Sample:
    """Labelled posts."""

    language: Language
    analysed: Analysed
    posts: Array  # of the likelihood's POST

    @property
    def tokens(self) -> Tokens:
        return self.analysed.words

    @cached_property
    def tags(self) -> Array:
        return self.language.word_tags(self.analysed)

    @cached_property
    def text(self):
        return Matcher(pl.DataFrame({"word": ["a"], "label": ["neutral"]}), self.language).keyed(self.analysed)

    def matches(self, matcher: Matcher) -> Matches:
        return matcher.match(self.text, lambda _: self.tags)

    def training(self, matches: Matches, entries: int) -> TrainingPosts:
        """An entry has a row for each of its values: see `stacked`. Its band is in the first."""
        value = matches.records["value"].astype(np.int32)
        copies = np.where(value == SCORE, 1, 2)
        terms, firsts = np.repeat(terms_of(matches.records), copies), offsets_of(copies)
        called_up = firsts[:-1][value != SCORE]
        terms["up"][called_up] = terms["down"][called_up] = terms["band_weight"][called_up + 1] = 0
        terms["entry"][called_up + 1] += value[value != SCORE] * entries
        return TrainingPosts(firsts[matches.offsets], terms, self.posts)

    def likelihood(self, matches: Matches, entries: int) -> Likelihood:
        return Likelihood(self.training(matches, entries))


def stacked(table: pl.DataFrame) -> Array:
    """All the entries' scores and bands, then their potentials, and then their values when rising."""
    scores = np.concatenate([table[name].fill_null(0).to_numpy() for name in VALUE_COLUMNS])
    return entry_values(scores=scores, widenings=np.pad(table["band"].to_numpy(), (0, len(scores) - len(table))))


def with_values(table: pl.DataFrame, values: Array) -> pl.DataFrame:
    """The reverse of `stacked`. A blank stays blank."""
    columns = zip(VALUE_COLUMNS, np.split(values[:, SCORES], len(VALUE_COLUMNS)), strict=True)
    fitted = (pl.when(pl.col(name).is_not_null()).then(pl.Series(column)).alias(name) for name, column in columns)
    return table.with_columns(fitted, band=values[: len(table), WIDENINGS])


def value_prior(start: pl.DataFrame, vectors: Array, trust: Trust) -> GaussianPrior:
    """A value is expected to be like those of the entries with its grade, and with vectors like its own."""
    grades = stacked(start)[:, SCORES]
    column = np.repeat(np.arange(len(VALUE_COLUMNS)), len(start))
    is_phrase = np.tile(start.select(IS_PHRASE).to_series().to_numpy(), len(VALUE_COLUMNS))
    is_score, is_polar = column == SCORE, grades != 0

    by_grade = [(grades == grade) & (column == value) for grade in GRADES for value in range(len(VALUE_COLUMNS))]
    is_second_value = np.tile(start["score"].to_numpy() != 0, len(VALUE_COLUMNS)) & ~is_score
    by_grade += [
        is_second_value & (column == value) & (grades * sign > 0) for sign in (-1, 1) for value in (POTENTIAL, RISING)
    ]
    by_grade += [is_phrase & is_score & (grades * sign > 0) for sign in (-1, 1)]
    by_vector = [
        np.tile(vectors, (len(VALUE_COLUMNS), 1)) * (is_score & (grades * sign > 0))[:, None] for sign in (-1, 1)
    ]
    features = np.column_stack([*by_grade, *by_vector]).astype(np.float32)
    shared = np.repeat([BY_GRADE, BY_VECTOR], [len(by_grade), features.shape[1] - len(by_grade)])

    is_face = np.tile(start.select(IS_FACE).to_series().to_numpy(), len(VALUE_COLUMNS))
    own_scores = np.where(np.abs(grades) < 1, trust.own_leaning, trust.own_score)
    own = np.select([is_face, is_score, grades == UNKNOWN], [trust.own_face, own_scores, OWN_UNKNOWN], OWN_CALLED_UP)
    # No other neutral word may tip a label, or a name or a topic could.
    is_grammar = (start["shifter"].is_not_null() | start["is_common"]).to_numpy()
    has_band = is_score & (is_polar | np.tile(is_grammar, len(VALUE_COLUMNS)))
    return GaussianPrior(
        means=entry_values(scores=grades * np.where(is_score, SCORE_PER_GRADE, 1), widenings=0 * grades),
        deviations=entry_values(scores=is_polar * own, widenings=has_band * trust.own_band),
        features=features,
        coefficient_deviations=entry_values(scores=shared, widenings=shared / 4),
    )


def fitted_values(sample: Sample, table: pl.DataFrame, prior: GaussianPrior, earlier: Fit | None) -> Fit:
    training = sample.training(sample.matches(Matcher(table, sample.language)), len(table))
    return fit_values(training, prior, earlier=earlier)
