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


AROUND_TAGGED_WORDS = [
    "{} trust it",
    "the {} fine went up",
    "a mean {} came",
    "they treat the {} well",
    "fine #{} left",
]


@pytest.mark.parametrize(
    ("word", "uses"),
    [
        ("fine", {"The new plan is fine": 1, "We had to pay a fine": -1}),
        ("kind", {"The driver was kind to us": 1, "We sell the other kind too": 0}),
        ("like", {"Customers like the new seats": 1, "It is shaped like an egg": 0}),
        ("mean", {"He left a mean comment": -1, "Does that mean we meet at six": 0}),
    ],
)
def test_a_word_scores_by_its_part_of_speech(english, word, uses):
    assert english.score(list(uses))["score"].sign().to_list() == list(uses.values())
    assert word in english.table.filter(pl.col("pos") != "any")["word"]


def test_the_tagger_hides_names_from_every_word_with_a_tagged_entry(english):
    assert {*english.table.filter(pl.col("pos") != "any")["word"]} <= {*language_of("en").ambiguous_words}


def test_ignoring_a_name_hides_the_tagged_entries_of_its_words():
    entries = pl.DataFrame({"word": ["brave", "bad"], "pos": ["adjective", "any"], "score": [1.5, -1.5]})
    assert connote.load(entries).score_text("the brave team came").score > 0
    assert connote.load(entries, ignore="brave team").score_text("the brave team came").score == 0


@pytest.mark.parametrize("frame", ["{} passed the budget", "Such a kind {}!", "I don't like #{}", *AROUND_TAGGED_WORDS])
def test_no_name_of_a_group_person_or_place_moves_a_score(english, rail_lexicon, frame):
    terms = [term for term in language_of("en").identity_terms if "#" not in frame or term.isalpha()]
    assert {"democrats", "disabled", "mentally ill" if "#" not in frame else "nurse", "obama"} <= set(terms)
    for lexicon in (english, rail_lexicon):
        assert lexicon.score([frame.format(term) for term in terms]).select("label", "score").n_unique() == 1


def test_nor_in_russian_while_slurs_keep_their_scores(english):
    texts = [f"{term} очень грубый" for term in language_of("ru").identity_terms]
    assert connote.load("ru").score(texts)["score"].n_unique() == 1
    assert english.score_text("libtards").score < 0 > connote.load("ru").score_text("хохлы").score
