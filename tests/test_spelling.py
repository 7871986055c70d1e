"""Joined hashtags, emoji shortcodes and misspellings."""

import pytest

import connote


@pytest.fixture(scope="module")
def lexicon():
    entries = {"happy": 2, "terrible": -2, "waste of money": -3, "perfect": 2, "hobbies": 1, "👍": 1, "sad": -1}
    entries |= {"joy": 2}
    return connote.load(entries)


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("#sohappy", 2.6),
        ("#WasteOfMoney", -3),
        ("#nothappy happy", -1 + 2),
        ("not #sohappy", 2.6),
        ("#happyandsad", 1),
        ("#sadiqkhan", 0),
        ("#ambassador", 0),
        (":thumbsup:", 1),
        ("ok:+1::skin-tone-3:", 1),
        (":Thumbs-Up:", 1),
        ("key:thumbsup:value", 0),
        ("terible", -2),
        ("terrrible", -2),
        ("terribble", -2),
        ("terrable", -2),
        ("terrilbe", -2),
        ("tetrible", -2),
        ("trerible", -2),
        ("waste of #moneytalks", 0),
        ("not perfekt", -1),
        ("Terible day", -2),
        ("terabel", 0),
        ("prefect", 0),  # a real word
        ("hobbles", 0),  # a rare one
        ("we met Terrille", 0),  # a name
        ("Happe spoke", 0),
        ("we met Joy", 0),
        ("Joy! such joy", 2 + 2.6),
    ],
)
def test_scores(lexicon, text, score):
    explanation = lexicon.explain(text)
    assert explanation.score == pytest.approx(score)
    assert "".join(piece for piece, _ in explanation.pieces()) == explanation.text


def test_a_corpus_is_read_as_a_text_is(lexicon, prepare):
    texts = ["so terible a trip", "a trip #WasteOfMoney", "fine trip :thumbsup:"]
    corpus = prepare(texts).corpus
    (block,) = corpus.blocks()
    assert sorted(block.scored(lexicon.scorer, corpus.vocabulary).totals["score"]) == [-3, -2.6, 1]


def test_an_exact_entry_is_never_guessed(lexicon):
    exact = lexicon.correct({"word": ["terrible"], "exact": [1]})
    assert [exact.score_text(text).score for text in ("terible", "#terribleday", "#terrible")] == [0, 0, -2]


def test_an_ignored_word_is_not_read_as_another(lexicon, rail_posts):
    for ignoring in (
        connote.load(lexicon, ignore="happn,happymeal"),
        connote.build(rail_posts, ignore="happn,happymeal"),
    ):
        assert [ignoring.score_text(text).score for text in ("happn", "#happymeal")] == [0, 0]
