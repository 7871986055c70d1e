"""Rebuild data/en/lexicon.parquet and data/ru/lexicon.parquet. Name a language to rebuild only that."""

import sys
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import polars as pl
from common import BUNDLED, prepared
from labelled import IS_HELD_OUT, labelled
from scipy.special import expit
from shifter_fit import with_fitted_multipliers, with_fitted_reaches
from starting_entries import seed_opinions, starting_entries
from value_fit import UNKNOWN, Sample, fitted_values, stacked, value_prior, with_values

import connote
from connote.analysis.held_out import post_quality
from connote.corpus.corpus import presence_of
from connote.learn.blend.draft import SCORES
from connote.learn.blend.likelihood import POST, balanced
from connote.learn.blend.regression import Fit
from connote.learn.blend.score_prior import GaussianPrior
from connote.learn.config import Config
from connote.learn.knowledge import bundled_knowledge
from connote.lexicon.entries import completed, holds_any, rounded
from connote.lexicon.matcher import Matcher
from connote.lexicon.rules import plain_band
from connote.lexicon.scorer import Scorer
from connote.lexicon.shifter_kinds import POTENTIAL, VALUE_COLUMNS
from connote.schema import CLASSES, ENTRY_COLUMNS, HAS_CONTEXT, IS_PHRASE, IS_SHIFTER, SIGN, label_of
from connote.text.language import Language
from connote.text.languages import language_of
from connote.text.tags import TAGS
from connote.text.words import words_of

SCORE = pl.col("score")
FAMILY = pl.col("source").str.extract("^(graded|written|teacher)").fill_null(pl.col("source")).alias("family")
# What a post counts for, if not 1. Natural text confounds "not" with complaint, so the shifters trust it less.
VALUE_WEIGHTS = {
    "graded": 2,
    "written": 3,
    "dynasent": 2,
    "sst": 1.5,
    "teacher": 0.5,
    "app_reviews": 0.3,
    "smileys": 0.1,
}
SHIFTER_WEIGHTS = VALUE_WEIGHTS | {"written": 8}
FAMILY_SHARPNESS = {
    "written": 1.8,
    "graded": 1.2,
    "teacher": 1.2,
    "smileys": 0.5,
}  # clean labels follow a score more closely
ALREADY_EVEN = ("teacher", "written")  # the other families' classes are weighed alike
BAND_WORDS = 1000  # the commonest, which may widen or narrow the neutral band
ROUNDS = 2
COPULAS = ["be", "am", "is", "are", "was", "were", "been", "being", "быть"]
LEAST_POTENTIAL = 0.25  # how far it must be from the score to be worth a cell
OFTEN_NEGATED = 5  # times
LONGEST_ENTRY = 30  # letters
NEGLIGIBLE_SCORE, NEGLIGIBLE_BAND = 0.15, 0.05


def sample_of(posts: pl.DataFrame, language: Language, weights: dict[str, float]) -> Sample:
    tokens, records = language.tokenize(posts["text"]), np.zeros(len(posts), POST)
    records["plain_band"] = plain_band(np.maximum(np.diff(tokens.offsets), 1))
    shares, families = posts.select(CLASSES).to_numpy(), posts.select(FAMILY).to_series()
    for family in families.unique():
        rows = (families == family).to_numpy()
        records["targets"][rows] = (shares[rows] if family in ALREADY_EVEN else balanced(shares[rows])) * weights.get(
            family, 1
        )
        records["sharpness"][rows] = FAMILY_SHARPNESS.get(family, 1)
        records["may_be_neutral"][rows] = posts["neutral"].filter(rows).sum() > 0
    return Sample(language, tokens, records)


def commonest_words(sample: Sample) -> pl.Series:
    words = words_of(sample.tokens, sample.language)
    return words.words.gather(np.argsort(-np.bincount(words.ids), kind="stable")[:BAND_WORDS])


def with_own_potentials(start: pl.DataFrame, sample: Sample) -> pl.DataFrame:
    """A word that is often negated learns what it is then worth: "no problem" is good, and "can't play" is bad.

    That holds for opinions, and for verbs, adjectives and adverbs. A negated noun is mostly a plain fact.
    """
    words = words_of(sample.tokens, sample.language)
    is_predicate = np.isin(sample.tags, [TAGS.index(tag) for tag in "VAR"])
    predicates = words.words.filter(2 * np.bincount(words.ids, is_predicate) > np.bincount(words.ids)).to_frame("word")
    predicates = predicates.filter(~holds_any(sample.language.identity_terms + COPULAS))
    new = predicates.join(start, on="word", how="anti", maintain_order="left").with_columns(
        label=pl.lit("neutral"), is_ignored=False
    )
    table = pl.concat([start, completed(new, sample.language, "learned")], how="diagonal")

    unlisted = pl.when(SCORE != 0).then(SCORE).when(pl.col("word").is_in(predicates["word"].implode())).then(UNKNOWN)
    trial = pl.coalesce("potential", pl.when(~IS_SHIFTER).then(unlisted))
    matches = sample.matches(Matcher(table.with_columns(trial), sample.language))
    negated = np.bincount(matches.entries[matches.records["value"] == POTENTIAL], minlength=len(table))
    is_often = pl.Series(negated >= OFTEN_NEGATED)
    table = table.with_columns(potential=pl.when(is_often).then(trial).otherwise("potential"))
    return table.filter((pl.col("source") != "learned") | is_often)


def without_unproven(prior: GaussianPrior, start: pl.DataFrame, fit: Fit) -> GaussianPrior:
    """Hold at zero each value that the posts made negligible, or turned against the sign that it was listed with."""
    listed, values = stacked(start)[:, SCORES], fit.values[:, SCORES]
    is_kept = np.where(
        listed == UNKNOWN, np.abs(values) >= LEAST_POTENTIAL, values * np.sign(listed) >= NEGLIGIBLE_SCORE
    )
    # An opinion's potential may be anything, as long as it is one.
    by_column = is_kept.reshape(len(VALUE_COLUMNS), len(start))
    has_both = start.select((SCORE != 0) & pl.col("potential").is_not_null()).to_series().to_numpy()
    by_column[POTENTIAL, has_both] |= by_column[0, has_both]

    means, deviations = prior.means.copy(), prior.deviations.copy()
    means[~is_kept, SCORES] = deviations[~is_kept, SCORES] = 0
    return replace(prior, means=means, deviations=deviations, features=prior.features * is_kept[:, None])


def fitted(posts: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Fit the values and the shifters by turns."""
    for_values, for_shifters = (sample_of(posts, language, weights) for weights in (VALUE_WEIGHTS, SHIFTER_WEIGHTS))
    start = starting_entries(seed_opinions(language, commonest_words(for_values)), language)
    start = with_own_potentials(start, for_values)
    vectors = bundled_knowledge(language, Config.of({})).vectors
    prior = value_prior(start, vectors.embed(start["word"]).vectors if vectors else np.empty((len(start), 0)))

    table, fit = with_values(start, prior.means), None
    for _ in range(ROUNDS):
        fit = fitted_values(for_values, table, prior, fit)
        table = with_fitted_multipliers(for_shifters, with_values(table, fit.values), start)
        table = with_fitted_reaches(for_shifters, table)
    table = with_fitted_multipliers(for_shifters, table, start)
    fit = fitted_values(for_values, table, prior, fit)
    prior = without_unproven(prior, start, fit)
    table = with_values(table, np.where(prior.deviations > 0, fit.values, 0))
    table = with_values(table, fitted_values(for_values, table, prior, fit).values)
    return finished(table.with_columns(score=pl.when(SCORE * start["score"] > 0).then(SCORE).otherwise(0)), for_values)


def finished(table: pl.DataFrame, sample: Sample) -> pl.DataFrame:
    """An entry's label and probabilities follow from its score. One that does nothing is left out."""
    table = table.with_columns(score=pl.when(SCORE.abs() >= NEGLIGIBLE_SCORE).then(SCORE).otherwise(0))
    table = table.with_columns(
        potential=pl.when((pl.col("potential") - SCORE).abs() >= LEAST_POTENTIAL).then("potential"),
        rising=pl.when(pl.col("rising").abs() >= NEGLIGIBLE_SCORE).then("rising"),
        label=label_of(SCORE),
        band=pl.when(pl.col("band").abs() >= NEGLIGIBLE_BAND).then("band").otherwise(0),
    )
    polar = pl.Series(expit(table["score"].abs().to_numpy()))
    table = table.with_columns(negative=polar * (SIGN < 0), positive=polar * (SIGN > 0))
    table = table.filter((SCORE != 0) | (pl.col("band") != 0) | HAS_CONTEXT | IS_PHRASE)

    matches = sample.matches(Matcher(table, sample.language))
    in_posts = presence_of(matches.offsets, np.ascontiguousarray(matches.entries), len(table))
    counts = np.bincount(in_posts.items, minlength=len(table))
    return rounded(table.with_columns(count=counts).select(*ENTRY_COLUMNS))


def quality_by_family(table: pl.DataFrame, posts: pl.DataFrame, language: Language) -> dict[str, dict]:
    scorer, result = Scorer(table, language), {}
    for (family,), rows in posts.group_by(FAMILY, maintain_order=True):
        totals = scorer.score_tokens(language.tokenize(rows["text"])).totals
        truth = rows.select(CLASSES).to_numpy().argmax(1)
        result[family] = {"posts": len(rows), **post_quality(truth, totals["score"], totals["label"])}
    return result


def build(language: Language) -> connote.Lexicon:
    posts = labelled(language.code)
    training = posts.filter(~IS_HELD_OUT)
    table = fitted(training, language)
    labels = training.select("text", label=pl.col("positive") - pl.col("negative"))
    card = {
        "made_with": f"connote {version('connote')}, training/lexicons.py",
        "language": {"code": language.code, "name": language.name},
        "inputs": [
            {"name": name, "posts": size} for name, size in training["source"].value_counts().sort("source").rows()
        ],
        "entries": dict(table["label"].value_counts().sort("label").rows()),
        "quality": {"held_out": quality_by_family(table, posts.filter(IS_HELD_OUT), language)},
        "post_hashes": prepared(labels, language=language.code, labels="column").post_hashes,
    }
    return connote.Lexicon(table, card)


def main() -> None:
    for code in sys.argv[1:] or ("en", "ru"):
        lexicon = build(language_of(code))
        lexicon.save(BUNDLED / code / "lexicon.parquet")
        print(lexicon, lexicon.card["quality"])


if __name__ == "__main__":
    main()
