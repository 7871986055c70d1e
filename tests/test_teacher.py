import json
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import connote
from connote.io.labels import label_values_of
from connote.learn.labels.origins import Origin
from connote.learn.teacher import asking, sources
from connote.learn.teacher.answers import answers_of, understood
from connote.learn.teacher.fingerprint import fingerprint
from connote.runtime import progress

SEED = {"lovely": 2, "great": 2, "good": 1, "thanks": 1, "awful": -2, "late": -1, "terrible": -2, "cancelled": -1}


@pytest.fixture(scope="module")
def posts(rail_posts):
    return pl.read_csv(rail_posts)


class Oracle:
    """It knows the right labels, and notes what it is asked."""

    def __init__(self, posts, fails_after=None):
        self.labels, self.asked, self.fails_after = dict(posts.select("text", "label").rows()), [], fails_after

    def __call__(self, texts):
        if self.fails_after is not None and len(self.asked) >= self.fails_after:
            raise ConnectionError("the service is down")
        self.asked += texts
        return [self.labels[text] for text in texts]


def probabilities(output, meanings=None):
    hashes = np.arange(1, len(output) + 1)
    return understood(answers_of(output, hashes), label_values_of(meanings)).of(hashes).round(2)


ONE_OF_EACH = np.eye(3)
SOFT = np.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]])


@pytest.mark.parametrize(
    ("output", "meanings", "expected"),
    [
        (["NEGATIVE", " Neutral.", "pos"], None, ONE_OF_EACH),
        (["LABEL_0", "LABEL_1", "LABEL_2"], None, ONE_OF_EACH),
        (["LABEL_2", "LABEL_0", "LABEL_1"], "LABEL_2=negative,0=neutral,1=positive", ONE_OF_EACH),
        (np.array([-1, 0, 1]), None, ONE_OF_EACH),
        (["1 star", "3 stars", "5 stars"], None, ONE_OF_EACH),
        (pl.Series([2, 4, 7]), "1..7", ONE_OF_EACH),
        (["**Negative**", ("neutral", 0.9), {"sentiment": "positive", "confidence": 0.9}], None, ONE_OF_EACH),
        ([{"neg": 0.25, "neu": 0.75, "pos": 0.0, "compound": -0.3}], None, [[0.25, 0.75, 0]]),
        (["positive"] * 40 + ["I can't say", [3.0, 4.0]], None, [[0, 0, 1]] * 40 + [[np.nan] * 3] * 2),
        ([False, True], None, ONE_OF_EACH[[0, 2]]),
        (["anger", "other", "joy"], "anger=negative,other=neutral,joy=positive", ONE_OF_EACH),
        ([{"label": "NEGATIVE", "score": 0.9}], None, ONE_OF_EACH[:1]),
        ([[{"label": "pos", "score": 0.75}, {"label": "neg", "score": 0.25}]], None, [[0.25, 0, 0.75]]),
        (SOFT, None, SOFT),
        (pd.DataFrame(SOFT[:, ::-1], columns=["positive", "neutral", "negative"]), None, SOFT),
        ([[0.2, 0.8]], None, [[0.2, 0, 0.8]]),
        ([0.8, 0.1], None, [[0.2, 0, 0.8], [0.9, 0, 0.1]]),
        ([-0.5, 1.0], None, [[0.5, 0.5, 0], [0, 0, 1]]),
        ([None, "negative", float("nan")], None, [[np.nan] * 3, [1, 0, 0], [np.nan] * 3]),
    ],
)
def test_answers_of_every_form(output, meanings, expected):
    np.testing.assert_array_equal(probabilities(output, meanings), expected)


@pytest.mark.parametrize(
    ("teacher", "message"),
    [
        (lambda texts: "positive", "to return a list"),
        (lambda texts: ["positive"], "1 answers for 256 texts"),
        (lambda texts: ["joy"] * len(texts), "'joy'.*--teacher-labels"),
        (lambda texts: [[2.5, -1.0]] * len(texts), "not probabilities"),
        (lambda texts: [["a", "b"]] * len(texts), "an answer is a label"),
        (lambda texts: [None] * len(texts), "no label to any"),
        (lambda texts: -connote.load().score(texts)["valence"], "oppose the starting lexicon"),
        ("./nowhere", "no folder ./nowhere"),
        (3, "a model's name, a folder or a function"),
    ],
)
def test_a_teacher_that_makes_no_sense_says_why(teacher, message, posts):
    with pytest.raises(connote.ConnoteError, match=message):
        connote.build(posts["text"], seeds=SEED, teacher=teacher)


def test_a_build_learns_what_the_teacher_knows(posts, monkeypatch):
    steps, teacher = [], Oracle(posts)
    monkeypatch.setattr(progress, "listeners", [lambda *step: steps.append(step)])
    lexicon = connote.build(posts["text"], teacher=teacher, teacher_posts=900)
    assert len(teacher.asked) == len(set(teacher.asked)) == lexicon.card["teacher"]["asked"] == 900
    assert lexicon.score_text("Replacement bus").label == "negative"
    held = lexicon.card["quality"]["teacher"]
    assert 60 < held["posts"] < 120 and held["lexicon"]["auc"] > held["bundled"]["auc"]
    assert any(" left" in text and (done, total) == (256, 900) for text, done, total in steps)


def test_it_is_asked_about_no_copy_and_no_post_that_has_a_label(posts, prepare):
    some = posts.head(80)
    copies = some.with_columns(pl.col("text") + " #ad")
    teacher, unlabelled = Oracle(pl.concat([posts, copies])), pl.concat([some, copies]).select("text")
    labels = prepare([unlabelled, posts.tail(40)], teacher=teacher).labels
    assert len(teacher.asked) == labels.posts(Origin.TEACHER) == 80 and labels.posts(Origin.COLUMN) == 40


def test_random_labels_are_not_learned(posts, prepare):
    prepared = prepare(posts["text"], teacher=Oracle(posts.with_columns(pl.col("label").shuffle(0))))
    assert prepared.labels.posts(Origin.TEACHER) == 0 and "were not used" in prepared.notes[0]


def test_no_answer_is_paid_for_twice(posts, tmp_path, monkeypatch):
    monkeypatch.setattr(asking, "BATCH", 100)
    texts = connote.sample(posts, 550)["text"]  # without near-duplicates
    first, second, third = (texts.slice(start, size) for start, size in ((0, 400), (400, 100), (500, 50)))
    build = partial(connote.build, first, seeds=SEED, state=tmp_path)
    with pytest.raises(ConnectionError):
        build(teacher=Oracle(posts, fails_after=300))
    lexicon = build(teacher=(teacher := Oracle(posts)))
    assert 95 < len(teacher.asked) <= 100
    assert_frame_equal(lexicon.table, build(teacher=Oracle(posts, fails_after=0)).table)

    updated = connote.update(tmp_path, second, teacher=(teacher := Oracle(posts)))
    assert set(teacher.asked) <= set(second) and sum(updated.card["labels"]["teacher"].values()) > 490
    without = connote.update(tmp_path, third)
    assert sum(without.card["labels"]["teacher"].values()) > 490 and "no teacher saw" in without.card["notes"][0]
    connote.update(tmp_path, third, teacher=(teacher := Oracle(posts)))
    assert len(teacher.asked) > 45 and set(teacher.asked) <= set(third)
    assert not any("texts" in np.load(shard) for shard in (tmp_path / "parts").glob("*.npz"))


def test_posts_that_an_outage_left_unanswered_are_counted_and_asked_again(posts, tmp_path):
    oracle = Oracle(posts)

    def ask(texts):
        answers = oracle(texts)
        return [None] * len(texts) if len(oracle.asked) == 300 else answers

    build = partial(connote.build, posts["text"], seeds=SEED, teacher=ask, teacher_posts=300, state=tmp_path)
    assert build().card["notes"] == ["the teacher gave no usable answer for 44 posts"]
    card = build().card
    assert (card["teacher"]["asked"], sum(card["labels"]["teacher"].values())) == (44, 300)


def test_an_update_keeps_each_teachers_meanings(posts, tmp_path):
    connote.build(posts.head(100), seeds=SEED, teacher=Oracle(posts), state=tmp_path)
    assert "no teacher saw 1 posts" in connote.update(tmp_path, ["A new text"]).card["notes"][0]
    moods = Oracle(posts.with_columns(pl.col("label").replace({"positive": "glad", "negative": "sad"})))
    connote.update(
        tmp_path, posts["text"][100:300], teacher=moods, teacher_labels="glad=positive,sad=negative,neutral=neutral"
    )
    card = connote.update(tmp_path, posts["text"][300:400], teacher=Oracle(posts)).card
    assert sum(card["labels"]["teacher"].values()) > 290 and "an earlier teacher" in card["notes"][0]


def test_another_teacher_has_another_fingerprint(tmp_path):
    def asker(model):
        calls = 0

        def ask(texts):
            nonlocal calls
            calls += 1
            return [model] * len(texts)

        return ask

    (tmp_path / "weights").write_text("a")
    teachers = [asker("small"), asker("large"), lambda _: 1, lambda _: 2, partial(print, "a"), partial(print, "b")]
    teachers += [partial(print, temperature=heat) for heat in (0, 1)]
    teachers += [partial(print, config={"model": name}) for name in "cd"] + [
        lambda _, *, model=name: 1 for name in "ab"
    ]
    fitted = (make_pipeline(CountVectorizer(), LogisticRegression()).fit(["good", "bad"], y) for y in ([0, 1], [1, 0]))
    teachers += [model.predict for model in fitted]
    prints = list(map(fingerprint, [*teachers, "a/b", "default", tmp_path]))
    (tmp_path / "weights").write_text("ab")
    assert len({*prints, fingerprint(tmp_path)}) == len(prints) + 1
    teachers[0](["a text"])
    assert fingerprint(teachers[0]) == prints[0]


def test_the_command_names_the_extra_and_a_card_has_no_path(posts, rail_posts, run, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "find_spec", lambda name: None)
    status, _, said = run("build", rail_posts, "--teacher", "default")
    assert status and "connote[teacher]" in said
    assert "no effect without --teacher" in run("build", rail_posts, "--teacher-posts", 100)[2]

    monkeypatch.setattr(sources, "find_spec", lambda name: True)
    monkeypatch.setattr(asking, "open_teacher", lambda source: Oracle(posts))
    (tmp_path / "model").mkdir()
    options = ["--labels", "transfer", "--teacher", tmp_path / "model", "-o", tmp_path / "l.tsv"]
    assert "Agreement with the teacher on" in run("build", rail_posts, *options)[2]
    assert json.loads((tmp_path / "l.card.json").read_text())["settings"]["teacher"] == "model"
