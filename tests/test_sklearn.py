import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

import connote
from connote.sklearn import LexiconClassifier

SEED = {"lovely": 2, "great": 2, "good": 1, "thanks": 1, "awful": -2, "late": -1, "terrible": -2, "cancelled": -1}
TEXTS = ["Awful and terrible and late", "Lovely and great, thanks"]


@pytest.fixture(scope="module")
def posts(rail_posts):
    return pl.read_csv(rail_posts).select("text", "label")


def test_two_columns_build_what_a_table_does_and_the_classifier_agrees(posts):
    texts, labels = posts["text"].to_list(), pd.Series(posts["label"].to_list(), index=range(len(posts), 0, -1))
    lexicon = connote.build(texts, labels, seeds=SEED)
    assert_frame_equal(lexicon.table, connote.build(posts, seeds=SEED).table)

    model = pickle.loads(pickle.dumps(clone(LexiconClassifier(seeds=SEED)).fit(texts, labels)))
    assert_frame_equal(model.lexicon_.table, lexicon.table)
    scores = lexicon.score(texts)
    assert (model.predict(texts) == scores["label"].to_numpy()).mean() > 0.995
    np.testing.assert_allclose(model.predict_proba(texts), scores.select("^p_.*$"), atol=1e-3)
    assert model.predict(["", None]).tolist() == ["neutral"] * 2


@pytest.mark.parametrize(
    ("coding", "options", "classes", "predicted"),
    [
        ((0, 1, 2), {}, [0, 1, 2], [0, 2]),
        ((False, None, True), {}, [False, True], [False, True]),
        ((1.0, np.nan, 5.0), {}, [1, 5], [1, 5]),
        (("sad", "?", "glad"), {"label_values": "sad=negative,glad=positive"}, ["glad", "sad"], ["sad", "glad"]),
    ],
)
def test_classes_come_back_as_they_were_given(coding, options, classes, predicted, posts):
    codes = dict(zip(("negative", "neutral", "positive"), coding, strict=True))
    model = LexiconClassifier(seeds=SEED, **options).fit(posts["text"], [codes[label] for label in posts["label"]])
    assert model.classes_.tolist() == classes and model.predict(TEXTS).tolist() == predicted
    np.testing.assert_allclose(model.predict_proba(TEXTS).sum(1), 1)


def test_cross_validation_and_grid_search(posts):
    polar = posts.filter(pl.col("label") != "neutral")
    texts, labels = polar["text"].to_numpy(), (polar["label"] == "positive").to_numpy().astype(int)
    assert cross_val_score(LexiconClassifier(seeds=SEED), texts, labels, cv=2, scoring="roc_auc").min() > 0.8
    search = GridSearchCV(LexiconClassifier(seeds=SEED), {"vocabulary_size": [10, None]}, cv=2, scoring="roc_auc")
    assert search.fit(texts, labels).best_params_ == {"vocabulary_size": None}


def test_misuse_says_why():
    with pytest.raises(NotFittedError):
        LexiconClassifier().predict(TEXTS)
    for labels, message in (
        (["ham", "spam"], "unknown labels"),
        ([1, 1], "a negative and a positive"),
        ([0, 1, 1], "2 texts"),
    ):
        with pytest.raises(ValueError, match=message):
            LexiconClassifier().fit(TEXTS, labels)
