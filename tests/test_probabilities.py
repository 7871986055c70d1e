import numpy as np
import polars as pl
import pytest

import connote
from connote.vader import SentimentIntensityAnalyzer

COLUMNS = ("p_negative", "p_neutral", "p_positive")


@pytest.fixture(scope="module")
def texts(rail_posts):
    return [*pl.read_csv(rail_posts)["text"], "great awful", "!", "The meeting is on Tuesday"]


def test_the_label_is_the_likeliest_class_and_valence_the_difference(texts):
    scores = connote.load().score(texts)
    shares = scores.select(COLUMNS).to_numpy()
    np.testing.assert_allclose(shares.sum(1), 1)
    np.testing.assert_allclose(scores["valence"], shares[:, 2] - shares[:, 0], atol=1e-12)
    assert [COLUMNS[k][2:] for k in shares.argmax(1)] == scores["label"].to_list()
    assert (scores["valence"] * scores["score"] >= 0).all()


def test_the_probabilities_by_hand():
    # At 20 tokens the band is 1.2, and the spread 1.2 + 0.07 * 3.
    score = connote.load({"good": 2, "bad": -1}).score_text("good bad" + " word" * 18)
    odds = np.exp(1.1 * np.array([1 - 2 / 2 - 1.2, 0, 2 - 1 / 2 - 1.2]) / (1.2 + 0.07 * 3))
    np.testing.assert_allclose(score[5:8], odds / odds.sum(), atol=3e-4)


def test_two_strong_sides_that_tie_are_neutral():
    score = connote.load({"good": 9, "bad": -9}).score_text("good bad")
    assert (score.label, score.valence) == ("neutral", 0)
    assert score.p_neutral > score.p_positive


def test_a_text_without_a_label_has_no_probabilities():
    assert connote.load().score(["", "good"]).null_count().select(*COLUMNS, "valence").row(0) == (1,) * 4
    assert connote.load("en").score_text("очень плохо")[5:] == (None,) * 4


@pytest.mark.parametrize("text", ["The food was okay. ", "Great food, but rude staff! ", "It is not on Tuesday. "])
def test_valence_does_not_grow_with_length(text):
    once, often, padded = connote.load().score([text, text * 200, text + "We took the bus. " * 50])["valence"]
    assert often == pytest.approx(once, abs=0.05)
    assert abs(padded) <= abs(once)


def test_vaders_thresholds_give_our_labels(texts):
    analyzer, scores = SentimentIntensityAnalyzer(), connote.load().score(texts)
    results = pl.DataFrame(map(analyzer.polarity_scores, texts))
    compound = results["compound"].to_numpy()
    assert results.columns == ["neg", "neu", "pos", "compound"]
    assert np.abs(compound).max() <= 1 and 0.05 not in np.abs(compound)
    labels = np.where(compound >= 0.05, "positive", np.where(compound <= -0.05, "negative", "neutral"))
    assert labels.tolist() == scores["label"].to_list()
    np.testing.assert_allclose(results.select("neg", "neu", "pos"), scores.select(COLUMNS), atol=6e-4)


def test_vaders_way_to_change_words():
    analyzer = SentimentIntensityAnalyzer()
    analyzer.lexicon.update({"rammed": -3.0, "moon": 2.4})
    assert analyzer.lexicon.pop("great") > 0
    assert analyzer.lexicon["moon"] == pytest.approx(2.4)
    assert [np.sign(analyzer.polarity_scores(text)["compound"]) for text in ("rammed", "moon", "great")] == [-1, 1, 0]
