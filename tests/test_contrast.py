"""The second paper's features of opinion words, on posts small enough to count by hand."""

import numpy as np
import polars as pl
import pytest

from connote.learn.features.contrast import (
    CONTRAST_FEATURES,
    Collections,
    Frequencies,
    contrast_features,
    counts_table,
    frequencies_from,
    split_frequencies,
    tfidf,
    weirdness,
)
from connote.learn.features.usage import usage_in

POSTS = [
    "It was very nice, not awful",
    "Nice food and not nice staff in Paris",
    "The food in Paris is so UNPLEASANT",
    "Not. Awful",
]


def by_word(corpus, values, *words):
    return values[corpus.vocabulary.ids_of(pl.Series(words))].tolist()


def test_weirdness_and_tfidf():
    special = Frequencies(np.array([30, 0]), np.array([20, 0]), all_tokens=1000, all_texts=100)
    general = Frequencies(np.array([10, 0]), np.array([9, 0]), all_tokens=10_000, all_texts=999)
    assert weirdness(special, general) == pytest.approx([(0.03 + 0.0005) / (0.001 + 0.0005), 1])
    assert tfidf(special, general) == pytest.approx([np.log(31) * np.log(1000 / 9.5), 0])


def test_usage_stays_within_a_clause(prepare):
    corpus = prepare(POSTS).corpus
    usage, words = usage_in(corpus), ("nice", "awful", "paris", "unpleasant")
    assert by_word(corpus, usage.inside_sentence, *words) == [2, 1, 2, 1]
    assert by_word(corpus, usage.capitalised, *words) == [0, 0, 2, 0]
    assert by_word(corpus, usage.after_negator, *words) == [1, 1, 0, 0]
    assert by_word(corpus, usage.after_intensifier, *words) == [1, 0, 0, 1]
    assert by_word(corpus, usage.ending_clause, *words) == [1, 2, 1, 1]


def test_posts_are_split_whole_and_long_texts_by_sentence(prepare):
    long_text = "The food was nice. " + "We had food at home. " * 20
    corpus = prepare([*POSTS, long_text]).corpus
    rich, contrast = split_frequencies(corpus, corpus.vocabulary.is_among(["nice"]))
    assert (rich.all_texts, contrast.all_texts) == (3, 22)
    assert (rich.all_tokens, contrast.all_tokens) == (7 + 8 + 5, 7 + 3 + 120)
    assert by_word(corpus, rich.tokens, "nice", "food") == [4, 2]
    assert by_word(corpus, rich.texts, "nice", "food") == [3, 2]
    assert by_word(corpus, contrast.tokens, "nice", "food") == [0, 21]


def test_each_feature_stands_under_its_name(prepare):
    corpus, news = prepare(POSTS).corpus, prepare(["Paris buys food", "food in Paris", "Paris votes"]).corpus
    words = pl.Series(["nice", "unpleasant", "food", "paris"])
    ids = corpus.vocabulary.ids_of(words)
    rich, contrast = (part.of(ids) for part in split_frequencies(corpus, corpus.vocabulary.is_among(["nice"])))
    general = frequencies_from(counts_table(news), words)
    assert (general.tokens.tolist(), general.all_tokens, general.all_texts) == ([0, 0, 2, 3], 8, 3)

    matrix = contrast_features(corpus, ids, Collections(rich, contrast, general))
    features = dict(zip(CONTRAST_FEATURES, matrix.T.tolist(), strict=True))
    assert (features["adjective"], features["noun"], features["prefix"]) == ([1, 1, 0, 0], [0, 0, 1, 1], [0, 1, 0, 0])
    assert features["capitalised"] == pytest.approx([0, 0, 0, 2 / 3])
    assert features["after negator"] == [1, 0.75, 0.375, 0.375]
    assert features["weirdness rich/general"] == [1, 0.75, 0.5, 0.25]
    assert features["log weirdness rich/contrast"][0] == pytest.approx(np.log((3 / 15 + 0.05) / 0.05))
