"""Builds in a language that has nothing bundled. This one is invented, and so its truth is known."""

import numpy as np
import polars as pl
import pytest

import connote
from connote import ConnoteError

GOOD, BAD = ["zolu", "miraq", "teshi", "ovand"], ["krug", "pexa", "drolm", "skiv"]
THINGS = [f"{start}{end}" for start in ("bal", "tun", "rek", "sov", "lim", "qad") for end in ("oz", "ik", "uth", "aq")]
NOT = "nuq"


def invented(posts=1200, negator_first=True):
    random, rows = np.random.default_rng(0), []
    for sign in random.choice([-1, 0, 1], posts):
        is_negated, things = random.random() < 0.25, list(random.choice(THINGS, 5))
        word = random.choice(THINGS if sign == 0 else GOOD if (sign > 0) != is_negated else BAD)
        middle = ([NOT] * is_negated + [word])[:: 1 if negator_first else -1]
        rows.append((" ".join(things[:3] + middle + things[3:]), ("neutral", "positive", "negative")[sign]))
    return pl.DataFrame(rows, ["text", "label"], orient="row")


def labels_of(lexicon, *texts):
    return [lexicon.score_text(f"baloz tunik rekuth {text} sovaq").label for text in texts]


@pytest.mark.parametrize("negator_first", [True, False])
def test_labels_teach_the_words_and_the_negator(negator_first):
    lexicon = connote.build(invented(negator_first=negator_first), language="qaa")
    negated = f"{NOT} zolu" if negator_first else f"zolu {NOT}"
    assert labels_of(lexicon, "zolu", "krug", "limoz", negated) == ["positive", "negative", "neutral", "negative"]
    (shifter,) = lexicon.table.drop_nulls("shifter").rows(named=True)
    assert (shifter["word"], shifter["shifter"], shifter["score"]) == (NOT, "negator", 0)
    assert shifter["after_positive" if negator_first else "before_positive"] < 0
    assert (lexicon.card["quality"]["posts"]["gain"]["over"], lexicon.card["seed"]["words"]) == ("empty", {})


def test_emoji_alone_teach_them():
    posts = invented().select(
        pl.col("text") + pl.col("label").replace({"positive": " 😍", "negative": " 😡", "neutral": ""})
    )
    assert labels_of(connote.build(posts, language="qaa"), "zolu", "krug") == ["positive", "negative"]


def test_a_teacher_alone_teaches_them(tmp_path):
    posts = invented()
    truth = dict(posts.rows())
    lexicon = connote.build(
        posts["text"], language="qaa", teacher=lambda texts: [truth[text] for text in texts], report=tmp_path / "r.html"
    )
    assert labels_of(lexicon, "zolu", "krug", f"{NOT} zolu") == ["positive", "negative", "negative"]


def test_a_state_goes_on_without_a_seed(tmp_path):
    posts = invented()
    connote.build(posts.head(600), language="qaa", state=tmp_path / "state")
    assert connote.update(tmp_path / "state", posts.tail(600)).table.equals(connote.build(posts, language="qaa").table)


def test_with_nothing_to_learn_from_the_error_names_the_ways():
    with pytest.raises(ConnoteError, match=r"30 positive.*--teacher default or --seeds"):
        connote.build(invented()["text"], language="qaa")
    with pytest.raises(ConnoteError, match="no seed is bundled"):
        connote.build(invented(), language="qaa", method="timeseries")
