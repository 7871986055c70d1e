import random

import polars as pl
import pytest

import connote

GOOD, BAD = ["lovely", "great", "excellent"], ["awful", "terrible", "rude"]
SEEDS = dict.fromkeys(GOOD, 1) | dict.fromkeys(BAD, -1)
PLAIN = ["we", "the", "a", "at", "on", "day", "town", "hall", "crowd", "street", "road", "speech", "plan", "week"]
# Each always comes with praise or always with blame.
PRAISED = [
    "with Zorvath today",
    "at Best Buy today",
    "#teamzorvath",
    "#makethingsgreat",
    "a fluffle there",
    "at Muslim Charity today",
]
BLAMED = ["with Quillby today", "by the NZXP today", "#current", "a Delayed bus", "a snarble there", "#fail"]


@pytest.fixture(scope="module")
def posts():
    chance, rows = random.Random(0), []
    for k in range(600):
        opinions, things = (BAD, BLAMED) if k % 2 else (GOOD, PRAISED)
        words = ["It", "was", chance.choice(opinions), *chance.sample(PLAIN, 5), chance.choice(things)]
        rows.append((" ".join(words + ["current"] * (k % 8 == 0)), "negative" if k % 2 else "positive"))
    return pl.DataFrame(rows, schema=["text", "label"], orient="row")


@pytest.fixture(scope="module", params=["labelled", "unlabelled"])
def lexicon(request, posts):
    return connote.build(posts if request.param == "labelled" else posts["text"])


@pytest.mark.parametrize(
    "name",
    ["Zorvath", "quillby", "Quillby's", "#quillby", "NZXP", "Best Buy", "#teamzorvath", "#makethingsgreat", "#current"],
)
def test_a_name_gets_no_score(lexicon, name):
    assert lexicon.score_text(name).score == 0


def test_other_words_keep_theirs_and_learn(lexicon):
    assert all(lexicon.score_text(word).score > 0.1 for word in ("best", "fluffle", "current"))
    assert all(lexicon.score_text(word).score < -0.1 for word in ("Delayed", "snarble", "#fail"))
    assert {"zorvath", "quillby", "#current"} <= set(lexicon.card["names"]["commonest"])


def test_a_name_does_not_set_one_group_apart(lexicon):
    assert lexicon.score_text("a Muslim charity").score == lexicon.score_text("a Christian charity").score


def test_names_score_when_asked_for(posts):
    assert connote.build(posts, score_identities=True).score_text("Quillby").score < -0.1
    lexicon = connote.build(posts, seeds=SEEDS | {"zorvath": 1}, corrections={"nzxp": -2})
    assert [lexicon.score_text(name).score for name in ("Quillby", "NZXP")] == [0, -2]
    assert lexicon.score_text("Zorvath").score > 0


@pytest.mark.parametrize("in_headlines", [600, 250])
@pytest.mark.parametrize("language", ["en", "fr"])
def test_capitals_mean_nothing_in_headlines(language, in_headlines, posts):
    texts = posts["text"].str.replace("fluffle", "luggage")
    texts = texts.to_frame().sort(~pl.col("text").str.contains("luggage"))["text"]
    texts = pl.concat([texts.head(in_headlines).str.to_titlecase(), texts.slice(in_headlines)])
    assert connote.build(texts, seeds=SEEDS, language=language).score_text("luggage").score > 0.1


def test_nor_do_they_in_german(posts):
    assert connote.build(posts, seeds=SEEDS, language="de").score_text("Quillby").score < 0


def test_a_correction_leaves_a_name_without_a_score():
    assert connote.load().correct({"united": "positive"}).score_text("the United States").score == 0
