"""Rebuild each language's data/CODE/lexicon.parquet. Name some to rebuild only those."""

import sys
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import polars as pl
from common import BUNDLED, DATA, prepared
from labelled import IS_HELD_OUT, labelled
from recipes import BY_RECIPE, LEANING, RECIPES
from russian_build import built_on_bundled
from scipy.special import expit
from shifter_fit import with_fitted_multipliers, with_fitted_reaches, without_idle_shifters
from starting_entries import seed_opinions, starting_entries, with_common_words
from trust import Trust, trust_in
from value_fit import UNKNOWN, Sample, fitted_values, stacked, value_prior, with_values

import connote
from connote.analysis.comparison import figures_of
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
from connote.schema import CLASSES, ENTRY_COLUMNS, HAS_CONTEXT, IS_PHRASE, IS_SHIFTER, NEUTRAL, NO_CLASS, SIGN, label_of
from connote.text.language import Language
from connote.text.languages import language_of
from connote.text.tags import TAGS
from connote.text.words import types_of

SCORE = pl.col("score")
FAMILY = pl.col("source").str.extract("^(graded|written|teacher|corpus)").fill_null(pl.col("source")).alias("family")
TEACHER_STRIDE = 4  # the shifters have few parameters and a slow search, so they read one in so many of its posts
# Clean labels follow a score more closely.
FAMILY_SHARPNESS = {"written": 1.8, "seed": 1.5, "graded": 1.2, "teacher": 1.2, "smileys": 0.5}
ALREADY_EVEN = ("teacher", "corpus", "written", "seed")  # the other families' classes are weighed alike

ROUNDS = 2
# Their negation is as often a fact as a complaint.
LIGHT_VERBS = "be am is are was were been have has had do does did doing go goes going gonna get got see know быть"
LEAST_REVERSED = 0.4  # the share of an opinion's score that its potential must keep
LEAST_POTENTIAL = 0.25  # how far it must be from the score to be worth a cell
OFTEN_NEGATED = 5  # times
NEGLIGIBLE_SCORE, NEGLIGIBLE_BAND = 0.15, 0.08


def sample_of(posts: pl.DataFrame, language: Language, weights: dict[str, float]) -> Sample:
    text, records = language.analyse(language.tokenize(posts["text"])), np.zeros(len(posts), POST)
    records["plain_band"] = plain_band(np.maximum(np.diff(text.words.offsets), 1))
    shares, families = posts.select(CLASSES).to_numpy(), posts.select(FAMILY).to_series()
    for family in families.unique():
        rows = (families == family).to_numpy()
        even = shares[rows] if family in ALREADY_EVEN else balanced(shares[rows])
        records["targets"][rows] = even * weights.get(family, 1)
        records["sharpness"][rows] = FAMILY_SHARPNESS.get(family, 1)
        records["may_be_neutral"][rows] = posts["neutral"].filter(rows).sum() > 0
    return Sample(language, text, records)


def with_own_potentials(start: pl.DataFrame, sample: Sample) -> pl.DataFrame:
    """A word that is often negated learns what it is then worth: "no problem" is good, and "can't play" is bad.

    That holds for opinions, and for verbs, adjectives and adverbs. A negated noun is mostly a plain fact.
    """
    words = types_of(sample.tokens)
    is_predicate = np.isin(sample.tags, [TAGS.index(tag) for tag in "VAR"])
    predicates = words.words.filter(2 * np.bincount(words.ids, is_predicate) > np.bincount(words.ids)).to_frame("word")
    predicates = predicates.filter(~holds_any(sample.language.identity_terms + LIGHT_VERBS.split()))
    new = predicates.join(start, on="word", how="anti", maintain_order="left").with_columns(label=pl.lit("neutral"))
    table = pl.concat([start, completed(new, sample.language, "learned")], how="diagonal")

    # Natural text would say that "not awesome" is nothing, since a negator's reach often holds it by chance.
    is_praise = SCORE > 1
    unlisted = (
        pl.when(is_praise)
        .then(None)
        .when(SCORE != 0)
        .then(SCORE)
        .when(pl.col("word").is_in(predicates["word"].implode()))
        .then(UNKNOWN)
    )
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
    trust = trust_in(language.code)
    for_values = sample_of(posts, language, trust.value_weights)
    is_kept = ~FAMILY.is_in(["teacher", "corpus", "seed"]) | (pl.int_range(pl.len()) % TEACHER_STRIDE == 0)
    for_shifters = sample_of(posts.filter(is_kept), language, trust.shifter_weights)
    start = starting_entries(seed_opinions(language), language)
    start = with_common_words(with_own_potentials(start, for_values), trust.common_words, language)
    vectors = bundled_knowledge(language, Config.of({})).vectors
    prior = value_prior(start, vectors.embed(start["word"]).vectors if vectors else np.empty((len(start), 0)), trust)

    table, fit = with_values(start, prior.means), None
    for _ in range(ROUNDS):
        fit = fitted_values(for_values, table, prior, fit)
        table = with_fitted_multipliers(for_shifters, with_values(table, fit.values), start)
        table = with_fitted_reaches(for_shifters, table, may_drop=trust.drops_shifters)
    table = with_fitted_multipliers(for_shifters, table, start)
    fit = fitted_values(for_values, table, prior, fit)
    prior = without_unproven(prior, start, fit)
    table = with_values(table, np.where(prior.deviations > 0, fit.values, 0))
    table = with_values(table, fitted_values(for_values, table, prior, fit).values)
    return finished(table.with_columns(score=_bounded(table["score"], start["score"], trust)), for_values)


def _bounded(scores: pl.Series, grades: pl.Series, trust: Trust) -> pl.Series:
    """A clear opinion word must be able to decide a short sentence, and a word that only leans must not."""
    signs, levels = grades.sign(), grades.abs()
    least = levels.replace_strict(
        {float(grade): score for grade, score in trust.least_scores}, default=0, return_dtype=pl.Float64
    )
    sizes = (scores * signs).clip(0)
    sizes = sizes.clip(least * ((sizes > 0) | trust.keeps_opinions))
    return signs * sizes.zip_with(levels != LEANING["positive"], sizes.clip(0, trust.most_leaning))


def with_negative_concord(table: pl.DataFrame) -> pl.DataFrame:
    """A phrase that holds a negator keeps its sign beside another: "no lo recomiendo para nada"."""
    negators = table.filter(~IS_PHRASE, shifter="negator")["word"].to_list()
    is_negated = IS_PHRASE & ~IS_SHIFTER & (SCORE != 0) & holds_any(negators)
    return table.with_columns(potential=pl.when(is_negated).then(-SCORE).otherwise("potential"))


def finished(table: pl.DataFrame, sample: Sample) -> pl.DataFrame:
    """An entry's label and probabilities follow from its score. One that does nothing is left out."""
    table = table.with_columns(score=pl.when(SCORE.abs() >= NEGLIGIBLE_SCORE).then(SCORE).otherwise(0))
    # "don't hate" is never negative, whatever else stands near it in real posts.
    potential = (
        pl.when(pl.col("potential") / SCORE < LEAST_REVERSED, SCORE != 0)
        .then(SCORE * LEAST_REVERSED)
        .otherwise("potential")
    )
    table = table.with_columns(
        potential=pl.when((potential - SCORE).abs() >= LEAST_POTENTIAL).then(potential),
        rising=pl.when(pl.col("rising").abs() >= NEGLIGIBLE_SCORE).then("rising"),
        label=label_of(SCORE),
        band=pl.when(pl.col("band").abs() >= NEGLIGIBLE_BAND).then("band").otherwise(0),
    )
    if sample.language.code in BY_RECIPE:
        table = with_negative_concord(table)
    table = without_idle_shifters(with_classes_by_score(table))
    return counted(table.filter((SCORE != 0) | (pl.col("band") != 0) | HAS_CONTEXT | IS_PHRASE), sample)


def with_classes_by_score(table: pl.DataFrame) -> pl.DataFrame:
    """Set the probabilities of the two poles. Rounding gives the rest to the neutral class."""
    polar = pl.Series(expit(table["score"].abs().to_numpy()))
    return table.with_columns(negative=polar * (SIGN < 0), positive=polar * (SIGN > 0))


def counted(table: pl.DataFrame, sample: Sample) -> pl.DataFrame:
    """With each entry's count of posts, and rounded."""
    matches = sample.matches(Matcher(table, sample.language))
    in_posts = presence_of(matches.offsets, np.ascontiguousarray(matches.entries), len(table))
    counts = np.bincount(in_posts.items, minlength=len(table))
    return rounded(table.with_columns(count=counts).select(*ENTRY_COLUMNS))


def quality_by_family(table: pl.DataFrame, posts: pl.DataFrame, language: Language) -> dict[str, dict]:
    scorer, result = Scorer(table, language), {}
    for (family,), rows in posts.group_by(FAMILY, maintain_order=True):
        totals = scorer.score_tokens(language.tokenize(rows["text"])).totals
        truth = rows.select(CLASSES).to_numpy().argmax(1)
        labels = np.where(totals["label"] == NO_CLASS, NEUTRAL, totals["label"])
        result[family] = {"posts": len(rows), **figures_of(truth, {"score": totals["score"], "label": labels})}
    return result


def build(language: Language) -> connote.Lexicon:
    posts = labelled(language.code)
    training = posts.filter(~IS_HELD_OUT)
    table = fitted(training, language)
    held_out = quality_by_family(table, posts.filter(IS_HELD_OUT), language)
    if language.code in BY_RECIPE:  # they have too few labels to spare any
        table = fitted(training := posts, language)
    labels = training.filter(FAMILY != "seed").select("text", label=pl.col("positive") - pl.col("negative"))
    card = {
        "made_with": f"connote {version('connote')}, training/lexicons.py",
        "language": {"code": language.code, "name": language.name},
        "inputs": [
            {"name": name, "posts": size} for name, size in training["source"].value_counts().sort("source").rows()
        ],
        "entries": dict(table["label"].value_counts().sort("label").rows()),
        "quality": {"held_out": held_out},
        "post_hashes": prepared(labels, language=language.code, labels="column").post_hashes,
    }
    return connote.Lexicon(table, card)


def main() -> None:
    for code in sys.argv[1:] or ("en", *RECIPES):
        path, lexicon = BUNDLED / code / "lexicon.parquet", build(language_of(code))
        lexicon.save(path)
        if code == "ru":
            first_step = {name: lexicon.card[name] for name in ("inputs", "quality")}
            lexicon = built_on_bundled(connote.read(DATA / "labelled/train/ru_tweets.csv").select("text", "label"))
            # Without the comparison with the first step, which saw those posts.
            lexicon.card["quality"]["posts"] = {
                key: lexicon.card["quality"]["posts"][key] for key in ("posts", "lexicon")
            }
            connote.Lexicon(lexicon.table.select(*ENTRY_COLUMNS), lexicon.card | {"first_step": first_step}).save(path)
        print(lexicon)


if __name__ == "__main__":
    main()
