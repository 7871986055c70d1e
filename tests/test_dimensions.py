"""Dimensions other than sentiment: `--poles`."""

import json
import pickle

import numpy as np
import polars as pl
import pytest

import connote
from connote.learn.blend.likelihood import TERM, Likelihood, TrainingPosts, posts_to_fit
from connote.lexicon.seeds import load_seeds
from connote.poles import Classes
from connote.text.languages import ENGLISH

POLES = "slow,fast"
SEEDS = {
    "slow": ["slow", "crawling", "late", "delayed", "waiting", "stuck", "sluggish", "stopped"],
    "fast": ["fast", "quick", "early", "speedy", "rapid", "express", "swift", "prompt"],
}
ANGRY = ["angry", "furious", "fuming", "livid", "outraged", "annoyed", "mad", "raging"]


@pytest.fixture(scope="module")
def speed(rail_posts):
    return connote.build(rail_posts, poles=POLES, seeds=SEEDS)


@pytest.fixture(scope="module")
def anger(rail_posts):
    return connote.build(rail_posts, poles="anger", seeds=[*ANGRY, "sandwich", "qzxv"])


@pytest.fixture(scope="module")
def about_food(rail_posts):
    """Labels that have nothing to do with sentiment."""
    has_food = pl.col("text").str.contains(r"(?i)\b(coffee|tea|sandwich|trolley|cake|buffet|wifi|toilet|seat)\b")
    return pl.read_csv(rail_posts).with_columns(comfort=has_food.cast(pl.Int8))


def test_a_few_seed_words_spread(speed):
    assert [speed[word]["label"] for word in ("slowly", "quickly", "the")] == ["slow", "fast", "neutral"]
    assert speed["dawdling"]["score"] < 0 < speed["brisk"]["score"]  # in no post
    scores = speed.score(["so slow and late", "quick and early", "a train"])
    assert scores["label"].to_list() == ["slow", "fast", "neutral"]
    assert scores.columns[1:] == [
        "label",
        "score",
        "fast",
        "slow",
        "matched",
        "p_slow",
        "p_neutral",
        "p_fast",
        "valence",
    ]


def test_nothing_of_sentiment_leaks_in(speed, rail_posts):
    assert list(speed.card["labels"]) == ["transfer"] and speed.card["read_as"]["possible label"] == ["label"]
    assert set(speed.score(["I love it :)", "I hate it :(", "disgusting", "beautiful"])["label"]) == {"neutral"}
    unlabelled = pl.read_csv(rail_posts).drop("label")
    assert connote.build(unlabelled, poles=POLES, seeds=SEEDS).table.equals(speed.table)


def test_words_that_share_only_the_seeds_mood_stay_faint(rail_posts):
    seeds = {
        "cheap": ["cheap", "affordable", "bargain", "free"],
        "dear": ["expensive", "pricey", "costly", "overpriced"],
    }
    price = connote.build(rail_posts, poles="cheap,dear", seeds=seeds)
    assert 0 < price["rude"]["score"] < 0.5 and 0 < price["terrible"]["score"] < 0.5 < price["exorbitant"]["score"]


def test_shifters_carry_over(speed, anger):
    assert speed.score_text("not slow").score == -speed.score_text("not fast").score > 0
    assert speed.score_text("too fast").label == speed.score_text("I wish it were fast").label == "fast"
    added = speed.correct({"nae": "negator"})
    assert added.score_text("nae slow").score == pytest.approx(-added.score_text("nae fast").score, abs=0.05)
    texts = ["so very angry", "I am angry", "I am not angry", "I am here"]
    very, plain, denied, blank = anger.score(texts)["anger"]
    assert very > plain > 0.5 > 0.1 > blank > denied


def test_the_seed_gets_advice(anger, run, rail_posts, file, tmp_path):
    seed = anger.card["seed"]
    assert (seed["misfits"], seed["unknown"]) == (["sandwich"], ["qzxv"])
    assert seed["suggested"]["anger"] and not set(seed["suggested"]["anger"]) & set(ANGRY)
    words = file("\n".join([*ANGRY, "sandwich"]), "words.txt")
    status, _, err = run("build", rail_posts, "--poles", "anger", "--seeds", words, "-o", tmp_path / "a.tsv")
    assert status == 0 and "don't fit the others of their pole: 1: sandwich" in err
    assert "positive" not in err and "negative" not in err


@pytest.mark.parametrize(
    "files",
    [
        {"s.csv": "word,label\nlate,Slow\nquick,FAST\n"},
        {"s.csv": "late;slow\nquick;fast\n"},
        {"s.csv": "Fast,Slow\nquick,late\n"},
        {"s.json": '{"slow": ["late"], "fast": ["quick"]}'},
        {"slow.txt": "late\n", "fast_words.txt": "quick\n"},
    ],
)
def test_seeds_as_people_type_them(files, file):
    seed = load_seeds([file(text, name) for name, text in files.items()], ENGLISH, Classes.named(POLES))
    assert seed.words["word", "label"].rows() == [("late", "negative"), ("quick", "positive")]


@pytest.mark.parametrize("labels", [{1: 1, 0: 0}, {1: "Yes", 0: "no"}, {1: "comfort", 0: "timing"}])
def test_one_sided_labels(labels, about_food):
    column = "topic" if labels[1] == "comfort" else "comfort"
    posts = about_food.select("text", "label", pl.col("comfort").replace_strict(labels).alias(column))
    lexicon = connote.build(posts, poles="comfort")
    assert lexicon.card["labels"]["column"]["comfort"] == pytest.approx(about_food["comfort"].sum(), abs=2)
    assert lexicon.card["quality"]["posts"]["lexicon"]["auc"] > 0.9
    assert lexicon.score(["the coffee", "the driver"])["label"].to_list() == ["comfort", "not comfort"]


def test_a_teacher_names_the_poles(about_food):
    def teacher(texts):
        return ["Inside" if " the " in text else "outside" for text in texts]

    lexicon = connote.build(about_food["text"], poles=("outside", "inside"), teacher=teacher)
    assert lexicon.card["quality"]["teacher"]["lexicon"]["same_label"] > 0.8
    assert lexicon["the"]["score"] > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"poles": POLES}, "needs --seeds"),
        ({"poles": "a,b,c"}, "give one name, or two"),
        ({"poles": "negative,positive"}, "for sentiment, leave out --poles"),
        ({"poles": POLES, "seeds": {"fast": ["quick"]}}, "no word for slow"),
        ({"poles": POLES, "seeds": {"late": "slwo"}}, "use slow, neutral or fast"),
        ({"poles": POLES, "seeds": {"qzxv": "slow", "vxzq": "fast"}}, "no seed word is in these posts"),
        ({"poles": POLES, "seeds": {"lovely": "positive", "bad": "negative"}}, "use slow, neutral or fast"),
        ({"poles": POLES, "seeds": {"slow": ["late", "held"], "fast": ["held"]}}, "'held' stands under two labels"),
        ({"poles": "id,other", "label_column": "id"}, "say what the column 'id' means"),
        ({"poles": "negativ", "label_column": "label"}, "unknown label 'negative'"),
        ({"poles": POLES, "label_values": "1..5"}, "needs --seeds"),
        ({"poles": POLES, "labels": "emoticons"}, "knows only sentiment"),
        ({"poles": POLES, "method": "two-step"}, "knows only sentiment"),
        ({"poles": POLES, "label_column": "label"}, "unknown labels"),
    ],
)
def test_mistakes_are_named(options, message, rail_posts):
    with pytest.raises(connote.ConnoteError, match=message):
        connote.build(rail_posts, **options)


@pytest.mark.parametrize("extension", ["tsv", "parquet"])
def test_the_table_alone_keeps_the_poles(speed, anger, extension, rail_posts, tmp_path):
    for lexicon in (speed, anger):
        lexicon.save(path := tmp_path / f"l.{extension}")
        (tmp_path / "l.card.json").unlink()
        for again in (connote.load(path), pickle.loads(pickle.dumps(lexicon)), connote.load(lexicon.table)):
            assert again.score(rail_posts).equals(lexicon.score(rail_posts))


def test_corrections_edits_and_the_export_use_the_names(speed, tmp_path):
    corrected = speed.correct({"zorble": "fast", "late": "remove"})
    assert (corrected["zorble"]["label"], corrected["zorble"]["poles"], "late" in corrected) == ("fast", POLES, False)
    with pytest.raises(connote.ConnoteError, match="is fast with the score -2"):
        speed.correct({"word": ["late"], "label": ["fast"], "score": [-2]})
    with pytest.warns(connote.EntryWarning, match="were edited"):
        edited = connote.load(
            speed.table.with_columns(label=pl.when(word="late").then(pl.lit("fast")).otherwise("label"))
        )
    assert edited.score_text("late").label == "fast"

    speed.export(path := tmp_path / "speed.dic", "liwc")
    assert path.read_text().startswith("%\n1\tfast\n2\tslow\n%\n") and "\nlate\t2\n" in path.read_text()


def test_explanations_and_findings_use_the_names(speed, anger, run, tmp_path):
    anger.save(path := tmp_path / "anger.tsv")
    explained = json.loads(run("explain", "so angry", "--lexicon", path, "--json")[1])
    assert (explained["label"], explained["anger"]) == ("anger", anger.score(["so angry"])["anger"][0])
    assert repr(speed.explain("late")).startswith("slow, score -2")

    posts = pl.DataFrame(
        {"text": ["the bus is late", "furious at the bus", "quick bus", "a bus"] * 3, "side": list("aabb") * 3}
    )
    found = connote.measure(posts, "side", lexicon=speed, report=tmp_path / "m.html")
    assert found.table["slow"].to_list() == [0.5, 0] and "being fast less that of being slow" in found.methods
    found = connote.measure(posts, lexicon=anger, report=tmp_path / "m.html")
    assert found.table.select("valence", "anger").row(0) == pytest.approx((anger.score(posts)["anger"].mean(), 0.25))
    for lexicon, column in ((speed, "slow_words"), (anger, "anger_words")):
        assert column in connote.targets(posts, lexicon=lexicon, report=tmp_path / "t.html").table.columns
    by_anger = connote.targets(
        [*posts["text"], "a train", "the train", "my train"], lexicon=anger, rank="not_anger"
    ).table
    assert by_anger["target"].to_list() == ["train", "bus"] and by_anger["feeling"][0] < 0
    assert connote.compare(posts, "side", lexicon=anger).table["word"][0] == "furious"

    labelled = posts.with_columns(pace=pl.Series(["slow", "neutral", "fast", "neutral"] * 3))
    assert connote.evaluate_posts(labelled, [speed])["lexicons"]["lexicon 1"]["macro_recall"] == 1


def test_poles_may_be_called_like_columns():
    lexicon = connote.load({"word": ["up", "down"], "label": ["high", "low"], "poles": ["low,high"] * 2})
    row = connote.measure(["up", "up", "down", "so"], lexicon=lexicon).table.row(0, named=True)
    assert (row["high_pole"], row["low_pole"]) == (0.5, 0.25) and row["low"] < row["valence"] < row["high"]


def test_a_state_and_drift_keep_the_poles(about_food, tmp_path):
    connote.build(about_food[:700], poles="comfort", state=tmp_path / "state", corrections={"zorble": "comfort"})
    updated = connote.update(tmp_path / "state", about_food[700:], corrections={"blorp": "not comfort"})
    assert [updated[word]["label"] for word in ("zorble", "blorp")] == ["comfort", "not comfort"]
    assert set(updated.changes["label"]) <= set(updated.classes)

    found = connote.drift(about_food, poles=POLES, seeds=SEEDS, report=tmp_path / "d.html")
    assert list(found.summary["labels"]["transfer"]) == ["slow", "neutral", "fast"]
    assert "−1, slow, to +1, fast" in (tmp_path / "d.html").read_text("utf-8")


def test_a_state_keeps_the_posts_that_it_transfers_from(about_food, tmp_path):
    options = {"seeds": {"comfort": ["coffee", "seat"]}, "transfer_from": about_food[:600], "state": tmp_path / "state"}
    connote.build(about_food["text"][600:900], poles="comfort", **options)
    assert connote.update(tmp_path / "state", about_food["text"][900:]).card["posts"]["read"] == 400


def test_the_one_sided_loss_is_that_of_the_scorers_probability():
    lexicon = connote.load({"word": ["up", "down"], "score": [2.0, -1.0], "poles": ["high"] * 2, "band": [0, 0]})
    terms, posts = np.zeros(2, TERM), posts_to_fit(np.array([2]), np.array([[0, 0, 1]]), 1, is_one_sided=True)
    terms["entry"], terms["up"], terms["down"] = [0, 1], 1, -1
    likelihood, values = Likelihood(TrainingPosts(np.array([0, 2]), terms, posts)), np.array([[2.0, 0], [-1, 0]])
    loss = likelihood.loss(values)
    assert np.exp(-loss.total) == pytest.approx(lexicon.score_text("up down").valence, abs=0.01)
    for entry in range(2):
        step = np.zeros((2, 2))
        step[entry, 0] = 1e-6
        assert (likelihood.loss(values + step).total - loss.total) / 1e-6 == pytest.approx(
            loss.d_values[entry, 0], rel=1e-3
        )
