"""The headline figures, held just under what benchmarks/README.md reports. They need the public data sets."""

import os
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import connote
from connote.metrics import polar_auc
from connote.schema import CLASSES

DATA = Path(os.environ.get("CONNOTE_DATA", Path(__file__).parents[2] / "shared" / "data"))
pytestmark = [
    pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not here"),
    pytest.mark.usefixtures("real_builds"),
]


def quality(lexicon, *test_sets):
    """The mean AUC and macro-recall."""
    results = [connote.evaluate_posts(DATA / "labelled/test" / f"{name}.csv", {"it": lexicon}) for name in test_sets]
    return np.mean([[each["lexicons"]["it"][name] for name in ("auc", "macro_recall")] for each in results], axis=0)


def test_the_bundled_english_lexicon():
    auc, recall = quality(connote.load("en"), "6humancoded", "sanders", "semeval2013", "airlines")
    assert auc >= 0.923 and recall >= 0.687
    auc, recall = quality(connote.load("en"), "dynasent", "goemotions", "sst", "alexa", "debate", "finance")
    assert auc >= 0.881 and recall >= 0.611


def test_the_bundled_russian_lexicon():
    auc, recall = quality(connote.load("ru"), "ru_tweets")
    assert auc >= 0.928 and recall >= 0.711


@pytest.mark.parametrize(
    ("test_sets", "floors"),
    [
        ("ar_tweets de_tweets es_tweets fr_tweets it_tweets pt_tweets", (0.881, 0.624)),
        ("id_reviews ja_reviews ko_reviews nl_headlines pl_reviews tr_tweets uk_posts zh_reviews", (0.915, 0.662)),
    ],
)
def test_the_other_bundled_lexicons(test_sets, floors):
    assert (np.mean([quality(connote.load(name[:2]), name) for name in test_sets.split()], axis=0) >= floors).all()


def test_a_build_from_labelled_posts():
    auc, recall = quality(connote.build(DATA / "labelled/train/airlines.csv"), "airlines")
    assert auc >= 0.966 and recall >= 0.785


def test_a_build_from_unlabelled_posts():
    auc, recall = quality(connote.build(DATA / "corpora/stocks_2020_2022.parquet"), "finance")
    assert auc >= 0.9 and recall >= 0.626


@pytest.mark.parametrize("domain", ["alexa", "debate"])
def test_a_small_build_from_unlabelled_posts_gains(domain):
    lexicon = connote.build(connote.read(DATA / f"labelled/train/{domain}.csv")["text"])
    assert quality(lexicon, domain)[0] > quality(connote.load("en"), domain)[0]


def test_sentiment_toward_targets():
    posts = pl.read_csv(DATA / "targets/restaurants_test.csv")
    scores = connote.load("en").score(posts, target_column="target")["score"].to_numpy()
    assert polar_auc(posts["label"].replace_strict(CLASSES, range(3)).to_numpy(), scores) >= 0.915


def test_what_app_reviews_complain_of():
    found = connote.targets(DATA / "corpora/app_reviews.parquet", rank="negative", top=30)["target"].to_list()
    assert {"update", "ads"} <= set(found[:5]) and "login" in found and not {"worst", "not"} & set(found)
