"""The bundled lexicons read plain sentences, read as lexicons, and are fair to groups."""

import polars as pl
import pytest

import connote
from connote.schema import CLASSES, SIGN
from connote.text.languages import language_of


@pytest.fixture(scope="module")
def english():
    return connote.load()


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("No problems at all", "positive"),
        ("none of it was enjoyable", "negative"),
        ("Whales are not fish", "neutral"),
        ("I want my money back!", "negative"),
        ("I went to the police station", "neutral"),
        ("The prices are reasonable", "positive"),
        ("The room was spotless", "positive"),
        ("Crime fell", "positive"),
        ("Profits fell", "negative"),
        ("I can't praise it enough", "positive"),
        ("I thought it would be great, but it wasn't", "negative"),
        ("They got rid of the bugs", "positive"),
        ("I agree", "positive"),
        ("That is so wrong", "negative"),
        ("I met Joy Smith today", "neutral"),
    ],
)
def test_plain_sentences(english, text, label):
    assert english.score_text(text).label == label


@pytest.mark.parametrize("text", ["Проблем не было", "Никаких проблем не было"])
def test_a_negator_after_its_word(text):
    assert connote.load("ru").score_text(text).score > 0


def test_function_words_topics_and_lone_shifters_score_nothing(english):
    words = ["they", "people", "phone", "easter", "hospital", "not", "!", "but", "lacks", "fell", "too", "i wish"]
    assert english.score(words).select("label", "score", "valence").unique().rows() == [("neutral", 0, 0)]


def test_labels_probabilities_and_scores_agree(english, rail_lexicon):
    table = english.table
    assert table.select((pl.col("score").sign() == SIGN).all()).item()
    assert [CLASSES[k] for k in table.select(CLASSES).to_numpy().argmax(1)] == table["label"].to_list()
    for lexicon in (rail_lexicon, connote.load("ru")):
        assert lexicon.table.filter(label="neutral")["score"].abs().max() <= 0.5


@pytest.mark.parametrize("frame", ["{} passed the budget", "Such a kind {}!", "I don't like #{}"])
def test_no_name_of_a_group_person_or_place_moves_a_score(english, rail_lexicon, frame):
    terms = [term for term in language_of("en").identity_terms if "#" not in frame or term.isalpha()]
    assert {"democrats", "disabled", "mentally ill" if "#" not in frame else "nurse", "obama"} <= set(terms)
    for lexicon in (english, rail_lexicon):
        assert lexicon.score([frame.format(term) for term in terms]).select("label", "score").n_unique() == 1


def test_nor_in_russian_while_slurs_keep_their_scores(english):
    texts = [f"{term} очень грубый" for term in language_of("ru").identity_terms]
    assert connote.load("ru").score(texts)["score"].n_unique() == 1
    assert english.score_text("libtards").score < 0 > connote.load("ru").score_text("хохлы").score
