"""Kernels and formulas against plain versions and exact answers."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy import stats
from scipy.sparse import csr_array
from sklearn import metrics

import connote
from connote.learn.blend import likelihood
from connote.learn.blend.likelihood import Likelihood, TrainingPosts
from connote.learn.blend.regression import Objective, fit_values
from connote.learn.blend.score_prior import GaussianPrior
from connote.learn.features import cooccurrence
from connote.learn.features.series import orientation_series, series_features, sgd_step
from connote.learn.two_step.field import Field
from connote.learn.two_step.ising import SOLVERS
from connote.learn.two_step.polarity import balanced_spins
from connote.learn.validation import calibrated, calibration_of, cross_calibrated, grouped_folds, stem_groups
from connote.lexicon.rules import plain_band
from connote.metrics import auc, calibration_error, confusion, corrected_t_test, kappa, macro_f1, macro_recall
from connote.runtime.runs import offsets_of
from connote.text.languages import ENGLISH


def test_both_series_match_a_plain_loop(rail_posts, prepare):
    posts = pl.read_csv(rail_posts).filter(pl.col("label") != "neutral")
    labels = prepare(posts, labels="column").labels
    size = len(labels.corpus.vocabulary)
    series = orientation_series(labels, lambda block: block.ids, size, 100)
    (part,) = labels.blocks()
    w, bias, counts, totals = np.zeros(size), 0.0, np.ones((2, size)), np.ones(2)
    for post, label in enumerate(part.labels[:300]):
        words = np.unique(part.block.ids[part.block.offsets[post] : part.block.offsets[post + 1]])
        step = 0.1 * label * (label * (w[words].sum() + bias) < 1 - 1e-9)
        w *= 1 - 0.1 * 1e-4 / (post + 1)
        w[words] += step
        bias += step
        counts[int(label < 0), words] += 1
        totals[int(label < 0)] += 1
    np.testing.assert_allclose(series.pmi[2], np.log2(counts[0] * totals[1] / (counts[1] * totals[0])), atol=1e-5)
    np.testing.assert_allclose(series.sgd[2], w, atol=1e-3)


def test_a_soft_step_never_overshoots():
    assert sgd_step(0.6, 0.0, 3, 1.0) == pytest.approx(0.1 * np.log2(0.8 / 0.2))
    assert 101 * sgd_step(0.6, 0.0, 100, 1.0) == pytest.approx(2)


def test_series_features_match_scipy():
    series = np.random.default_rng(0).normal(size=(37, 5))
    expected = [
        series.mean(0),
        stats.trim_mean(series, 0.1),
        np.median(series, 0),
        series[-1],
        series.std(0, ddof=1),
        stats.iqr(series, 0),
    ]
    np.testing.assert_allclose(series_features(series)[:, :6], np.transpose(expected), atol=1e-6)
    assert series_features(np.array([[1.0], [2], [2], [3]]))[0, 7] == 0


@pytest.mark.parametrize(("solver", "tolerance"), [("mean-field", 0.03), ("belief", 0.005), ("gibbs", 0.015)])
def test_solvers_match_enumeration(solver, tolerance):
    random = np.random.default_rng(1)
    upper = np.triu(random.uniform(-0.25, 0.25, (8, 8)) * (random.random((8, 8)) < 0.5), 1)
    upper[:, 7] = 0
    couplings, field = upper + upper.T, random.uniform(-0.6, 0.6, 8)
    states = np.array(list(product((-1, 1), repeat=8)))
    chances = np.exp(((states @ couplings) * states).sum(1) / 2 + states @ field)
    exact, spins = chances @ states / chances.sum(), SOLVERS[solver](csr_array(couplings), field)
    assert np.abs(exact - np.tanh(field)).max() > 0.05
    np.testing.assert_allclose(spins, exact, atol=tolerance)
    assert spins[7] == pytest.approx(np.tanh(field[7]))


def test_cooccurrence_counts_distance_and_negation(prepare):
    corpus = prepare(["fine and dandy", "fine not very dandy", "dandy. fine", "fine dandy ok"]).corpus
    pairs = cooccurrence.cooccurrences(corpus, corpus.vocabulary.ids_of(pl.Series(["fine", "dandy"])))
    assert (pairs.counts[0], pairs.distances[0], pairs.negated[0]) == pytest.approx((3, 2, 1 / 3))


@pytest.mark.parametrize("count", [2, 10**6])
def test_the_network_does_not_collapse_at_any_size(count):
    random = np.random.default_rng(0)
    first, second = np.nonzero(np.triu(random.random((300, 300)) < 0.2, 1))
    ones, field = np.ones(len(first)), random.normal(0.02, 0.2, 300)
    pairs = cooccurrence.Pairs(first, second, count * ones, 2 * ones, 0 * ones)
    spins = balanced_spins(
        cooccurrence.normalised_graph(pairs, np.ones(300)), Field(field, np.full(300, 100)), "mean-field", 0.4
    )
    assert 0.35 < np.mean(spins > 0) < 0.7
    assert np.mean(SOLVERS["mean-field"](0.4 * cooccurrence.literal_graph(pairs, 300), 0.4 * field) > 0) in (0, 1)


def test_the_fit_recovers_scores_through_negation():
    words = ["good", "bad", "table", "fine"]
    truth = np.array([2.0, -2, 0, 1])
    lexicon = connote.load(dict(zip(words, truth, strict=True)))
    texts = pl.Series([f"it is {negator} {word}" for word in words for negator in ("now", "not")])
    shares = lexicon.score(texts).select("p_negative", "p_neutral", "p_positive").to_numpy()
    posts = training_posts_of(lexicon, texts, 5000 * shares)
    size = len(lexicon.scorer.entries)
    deviations = np.outer(np.arange(size) < len(words), [1.0, 0])
    prior = GaussianPrior(np.zeros((size, 2)), deviations, np.zeros((size, 1), np.float32), np.zeros((1, 2)))
    np.testing.assert_allclose(fit_values(posts, prior).values[:4, 0], truth, atol=0.08)


def training_posts_of(lexicon, texts, targets):
    tokens = ENGLISH.tokenize(texts)
    matches, posts = lexicon.scorer.matcher.match_tokens(tokens), np.zeros(len(texts), likelihood.POST)
    posts["targets"], posts["plain_band"], posts["may_be_neutral"] = targets, plain_band(np.diff(tokens.offsets)), True
    posts["sharpness"] = 1
    return TrainingPosts(matches.offsets, likelihood.terms_of(matches.records), posts)


@pytest.mark.parametrize("may_be_neutral", [True, False])
@pytest.mark.parametrize("threaded_from", [0, 10**9])
def test_the_gradient_of_the_loss_matches_finite_differences(may_be_neutral, threaded_from, monkeypatch):
    monkeypatch.setattr(likelihood, "THREADED_FROM", threaded_from)
    random = np.random.default_rng(0)
    offsets = offsets_of(random.integers(0, 6, 60))
    terms, records = np.zeros(offsets[-1], likelihood.TERM), np.zeros(60, likelihood.POST)
    terms["entry"], terms["band_weight"] = random.integers(7, size=len(terms)), random.random(len(terms)) / 4
    terms["up"], terms["down"] = random.normal(size=(2, len(terms)))
    records["targets"], records["may_be_neutral"] = random.random((60, 3)) * [1, may_be_neutral, 1], may_be_neutral
    records["plain_band"], records["positive"], records["sharpness"] = 2.5, random.random(60), 0.8
    posts = TrainingPosts(offsets, terms, records)
    features = random.normal(size=(7, 3)).astype(np.float32)
    prior = GaussianPrior(random.normal(size=(7, 2)), random.random((7, 2)), features, random.random((3, 2)))
    objective = Objective(Likelihood(posts), prior, with_bias=True)

    point, steps = random.normal(size=len(objective.widths)), 1e-3 * np.eye(len(objective.widths))
    differences = [(objective(point + step)[0] - objective(point - step)[0]) / 2e-3 for step in steps]
    assert np.median(np.abs(differences)) > 0.1
    np.testing.assert_allclose(objective(point)[1], differences, atol=2e-3)


def test_the_loss_is_that_of_the_probabilities_that_scoring_gives(monkeypatch):
    monkeypatch.setattr(likelihood, "SOFTNESS", 1e-9)
    lexicon = connote.load({"good": 2, "bad": -2, "fine": 0.5})
    texts = pl.Series(["good", "not good", "very bad", "fine", "good but bad", "good good, not bad", "bad. fine"])
    values = lexicon.scorer.entries.select("score", "band").to_numpy()
    for name, targets in zip(("p_negative", "p_neutral", "p_positive"), np.eye(3), strict=True):
        of_class = Likelihood(training_posts_of(lexicon, texts, targets))
        of_class.loss(values)
        np.testing.assert_allclose(np.exp(-of_class.by_post["loss"]), lexicon.score(texts)[name], atol=3e-4)


def test_a_calibrator_is_measured_on_rows_that_it_did_not_see():
    random = np.random.default_rng(0)
    noise, classes = random.normal(size=(90, 40)), random.integers(3, size=90)
    assert np.mean(calibrated(noise, calibration_of(noise, classes)).argmax(1) == classes) > 0.8
    unseen = cross_calibrated(noise, classes, folds=np.arange(90) % 5)
    assert calibration_error(classes, unseen) > 0.3


def test_measures_match_scikit_learn():
    truth, guess, scores = np.random.default_rng(0).integers(3, size=(3, 200))
    table = confusion(truth, guess)
    assert kappa(table) == pytest.approx(metrics.cohen_kappa_score(truth, guess))
    assert macro_recall(table) == pytest.approx(metrics.balanced_accuracy_score(truth, guess))
    assert macro_f1(table) == pytest.approx(metrics.f1_score(truth, guess, average="macro"))
    assert auc(truth == 2, scores) == pytest.approx(metrics.roc_auc_score(truth == 2, scores))


def test_the_corrected_t_test_widens_the_plain_one():
    gains = np.random.default_rng(0).normal(0.5, 1, 100)
    t = stats.ttest_1samp(gains, 0).statistic / np.sqrt(1 + 100 / 9)
    assert corrected_t_test(gains, 10) == pytest.approx(2 * stats.t.sf(t, 99))


def test_a_stem_stays_in_one_fold():
    words = pl.Series(["love", "hate", "loved", "rain", "#loving", "hates"])
    folds = grouped_folds(stem_groups(words, ENGLISH), np.zeros(6, int), 3)
    assert folds[0] == folds[2] == folds[4] != folds[1] == folds[5] != folds[3]
