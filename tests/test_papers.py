"""What is particular to the two papers' methods, and their options from the command line."""

import json

import numpy as np
import polars as pl
import pytest

import connote
from connote.learn.features.neighbour_lean import neighbour_lean
from connote.learn.features.seed_likeness import likeness_features
from connote.learn.two_step.field import adjusted_field, literal_field
from connote.learn.two_step.fit import LEAST_OPINION
from connote.schema import SIGN

OPINIONS = ["good", "bad", "nice", "awful", "fine", "poor", "great", "sad", "cute", "dull", "neat", "vile"]


def ids_of(corpus, *words):
    return corpus.vocabulary.ids_of(pl.Series(words))


def labelled(**posts):
    return pl.DataFrame(
        [(text, label) for label, texts in posts.items() for text in texts], ["text", "label"], orient="row"
    )


@pytest.fixture(scope="module")
def two_step(rail_posts):
    return connote.build(rail_posts, method="two-step")


@pytest.fixture
def build(run, tmp_path):
    def from_the_command_line(*arguments):
        status, _, said = run("build", *arguments, "-o", tmp_path / "lexicon.tsv")
        assert status == 0, said
        return connote.load(tmp_path / "lexicon.tsv")

    return from_the_command_line


def test_the_literal_field_is_the_papers(prepare):
    posts = labelled(positive=["so fast so fast", "fast bus", "slow day"], negative=["not fast"])
    labels = prepare(posts, labels="column").labels
    field = literal_field(labels, ids_of(labels.corpus, "fast", "slow"))
    assert field.strengths == pytest.approx([1 / 3 - 1 / 2, 1 - 1 / 2])
    assert field.posts.tolist() == [3, 1]


def test_our_field_reverses_a_negated_word_and_trusts_a_short_post_more(prepare):
    posts = labelled(positive=["fast bus", "not slow"], negative=["not fast", "a fast bus went by at some time"])
    labels = prepare(posts, labels="column").labels
    field = adjusted_field(labels, ids_of(labels.corpus, "fast", "slow"))
    short, long = 1, 0.5  # by the root of their lengths, 2 and 8
    mean = (2 * short * (1 + 1 - 1) - 8 * long) / (3 * 2 * short + 8 * long)
    fast = (short * (1 - mean) - short * (-1 - mean) + long * (-1 - mean)) / (2 * short + long)
    assert field.strengths == pytest.approx([fast, -(1 - mean)])


def test_every_connected_opinion_word_has_a_sign(two_step):
    learned = two_step.table.filter(source="learned")
    opinions = learned.filter(pl.col("neutral") < 1 - LEAST_OPINION - 1e-3)
    assert len(opinions.filter(pl.col("score").abs() < 0.3)) > 10
    assert opinions.select((SIGN != 0) & (pl.col("score") * SIGN >= 0)).to_series().all()
    assert two_step["platform"]["label"] == "neutral" and abs(two_step["platform"]["score"]) < 0.3
    assert two_step.score_text("I, it, the, not very").score == 0


def test_a_word_with_no_edge_is_left_out(rail_posts):
    alone = labelled(positive=[f"zorpy. {k} {'a ' * k}" for k in range(1, 9)])
    lexicon = connote.build([pl.read_csv(rail_posts).select("text", "label"), alone], method="two-step")
    assert "zorpy" not in lexicon and "rammed" in lexicon


def test_posts_of_one_word_are_too_short_for_two_step():
    with pytest.raises(connote.ConnoteError, match="stand together"):
        connote.build(OPINIONS * 5, method="two-step", keep_duplicates=True)


def test_no_seed_word_is_like_the_seed_by_its_own_sign(rail_posts, prepare):
    corpus = prepare(rail_posts).corpus
    ids = np.argsort(corpus.ranks)[:200]
    signs = np.random.default_rng(0).choice([-1.0, 1.0], len(ids))
    changed = np.where(np.arange(len(ids)) == 20, -signs, signs)
    before, after = (neighbour_lean(corpus, ids, each) for each in (signs, changed))
    assert before[20] == after[20] and (before != after).mean() > 0.5
    assert np.abs(likeness_features(corpus, ids, signs > 0)).max() < 0.1
    assert not likeness_features(corpus, ids, signs > 1).any()


def test_a_word_leans_as_its_neighbours_do_and_against_them_beyond_a_contrast(prepare):
    corpus = prepare(["good and zorpy", "bad but zorpy", "bad and blargh", "good but blargh"]).corpus
    lean = neighbour_lean(corpus, ids_of(corpus, "good", "bad", "zorpy", "blargh"), np.array([1, -1, np.nan, np.nan]))
    assert lean[2] > 0 > lean[3]


@pytest.mark.parametrize("solver", ["mean-field", "belief", "gibbs"])
def test_each_solver_finds_much_the_same_signs(solver, build, rail_posts, two_step):
    lexicon = build(rail_posts, "--method", "two-step", "--solver", solver)
    both = lexicon.table.join(two_step.table.filter(SIGN != 0), on="word")
    assert (both["label"] == both["label_right"]).mean() > 0.9
    assert np.allclose(both["score"], both["score_right"]) == (solver == "mean-field")


def test_combined_adds_the_seed_and_the_papers_weights_need_pairs_seen_twice(build, rail_posts, two_step):
    combined = build(rail_posts, "--method", "two-step", "--combined")
    assert combined["atrocious"]["source"] == "seed" and "atrocious" not in two_step
    literal = build(rail_posts, "--method", "two-step", "--paper-weights", "--beta", 0.5)
    assert {*literal.table["word"]} < {*two_step.table["word"]}


def test_a_network_that_collapses_says_so():
    random = np.random.default_rng(0)
    posts = [" ".join(random.choice(OPINIONS, 3, replace=False)) for _ in range(1000)]  # all words meet all others
    literal, ours = (connote.build(posts, method="two-step", paper_weights=flag) for flag in (True, False))
    assert "one sign" in literal.card["notes"][0] and not ours.card["notes"]
    assert ours["awful"]["score"] < 0 < ours["great"]["score"]


@pytest.mark.parametrize(("method", "option"), [("timeseries", "transfer_from"), ("two-step", "contrast")])
def test_a_second_corpus_must_be_in_the_same_language(method, option, rail_posts):
    russian = labelled(positive=["Поезд пришёл вовремя, и мы очень довольны"], negative=["Вагон был ужасно грязный"])
    with pytest.raises(connote.ConnoteError, match="are in Russian, and the posts in English"):
        connote.build(rail_posts, method=method, **{option: russian})


def test_transfer_from_and_outlier_removal(build, rail_posts, tmp_path):
    pl.read_csv(rail_posts).select("text").write_csv(bare := tmp_path / "bare.csv")
    lexicon = build(
        bare, "--method", "timeseries", "--labels", "transfer", "--transfer-from", rail_posts, "--remove-outliers"
    )
    assert list(lexicon.card["labels"]) == ["transfer"]
    assert lexicon["rammed"]["negative"] > lexicon["rammed"]["positive"]
    # Calibrating without the outliers would make nearly every entry this sure.
    assert (
        lexicon.table.filter(source="learned").select(pl.max_horizontal("negative", "positive") > 0.95).mean().item()
        < 0.2
    )
    assert lexicon.card["quality"]["words"]["calibration_error"] < 0.08


def test_a_thorough_evaluation_of_words(run, rail_posts):
    options = "--method", "timeseries", "--thorough", "--folds", 2, "--repeats", 2, "--vocabulary-size", 500
    status, printed, _ = run("evaluate", "words", rail_posts, *options, "--json")
    result = json.loads(printed)
    assert (status, result["repeats"], result["folds"]) == (0, 2, 2)
    assert result["tasks"]["PosNeg"]["ALL"]["auc"] > 0.8
