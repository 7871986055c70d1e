import datetime
import json

import numpy as np
import polars as pl
import pytest

import connote

SMALL = {"good": "positive", "bad": "negative"}


def test_posts_as_used():
    posts = pl.DataFrame({"text": ["good", "bad", "fine", "a", "bad good b", "good c"], "label": [1, -1, 1, 0, -1, 0]})
    result = connote.evaluate_posts(posts, {"small": SMALL})
    small = result["lexicons"]["small"]
    assert (small["auc"], small["macro_recall"], small["coverage"]) == pytest.approx((0.875, 0.5, 4 / 6))
    assert small["auc_interval"][0] < 0.875 <= small["auc_interval"][1]
    assert small["subjectivity"] == pytest.approx({"precision": 0.75, "recall": 0.75, "f": 0.75})
    assert result["trivial"]["subjectivity"]["f"] == 0.8


def test_a_lexicon_knows_its_own_posts_and_the_protocol_marks_gains(rail_posts, rail_lexicon):
    lexicons = {"rail": rail_lexicon, "en": "en"}
    result = connote.evaluate_posts(rail_posts, lexicons, protocol="paper", seeds=SMALL)
    assert result["notes"] == ["rail was built from about 100% of these posts, so its figures are no test"]
    assert list(result["paper_protocol"]) == ["seed", "rail", "en", "ensemble"]
    assert result["paper_protocol"]["rail"]["marks"]["seed"] == "+"


def test_words(rail_posts, run, tmp_path):
    (rated := tmp_path / "rated.tsv").write_text("lovely\t3\nrammed\t-2\ntrain\t0\nawful\t-3\n")
    status, out, _ = run("evaluate", "words", rail_posts, "--folds", 3, "--rated", rated, "--json")
    result = json.loads(out)
    task = result["tasks"]["PosNegNeu"]
    assert (status, list(result["tasks"])) == (0, ["Neutrality", "PosNeg", "PosNegNeu"])
    assert list(task) == ["PMI-SO", "ALL", "SGD-SO.TS+POS", "PMI-SO.TS+POS", "PMI-SO+POS", "blend"]
    assert task["blend"]["kappa"] > 0.6 > task["PMI-SO"]["kappa"]
    assert len(result["information_gain"]["PosNeg"]) == 17
    assert result["rated"]["all entries"]["spearman"] > 0.75


def dated(count=12_000):
    """`flip` turns from good company to bad in July, `fresh` appears in October, and all posts darken in April."""
    random = np.random.default_rng(0)
    months = random.integers(1, 13, count)
    positive = random.random(count) < np.where(months < 4, 0.7, 0.4)
    filler = ["".join(random.choice(list("bcdfglmn"), 2)) + "a" for _ in range(4 * count)]
    texts = [
        " ".join(
            [*filler[4 * k : 4 * k + 4], ("awful", "great")[int(positive[k])]]
            + ["flip"] * bool(k % 15 == 0 and positive[k] == (months[k] < 7))
            + ["fresh"] * bool(k % 20 == 1 and months[k] >= 10)
        )
        for k in range(count)
    ]
    return pl.DataFrame({"text": texts, "label": positive * 1, "date": [datetime.date(2024, m, 9) for m in months]})


@pytest.mark.parametrize("dropped", [[], ["label"]])
def test_drift_finds_the_flip_and_not_the_mood(dropped):
    found = connote.drift(dated().drop(dropped), by="month", language="en")
    assert found.moved.select("word", "when").rows() == [("flip", datetime.date(2024, 7, 1))]
    assert found.moved["low"][0] < found.moved["change"][0] < found.moved["high"][0] < -0.5
    assert found.new.select("word", "when").rows() == [("fresh", datetime.date(2024, 10, 1))]


def test_drift_finds_nothing_in_shuffled_dates_and_needs_dates(run, tmp_path):
    dated().with_columns(pl.col("date").shuffle(0)).write_csv(posts := tmp_path / "posts.csv")
    assert run("drift", posts, "--by", "month", "-o", tmp_path / "drift.csv")[0] == 0
    assert len(pl.read_csv(tmp_path / "drift.csv")) + len(pl.read_csv(tmp_path / "drift.new.csv")) == 0
    with pytest.raises(connote.ConnoteError, match="--time-column"):
        connote.drift(dated(200).drop("date"))
    with pytest.raises(connote.ConnoteError, match="unknown setting 'method'"):
        connote.drift(dated(200), method="two-step")


def test_a_warning_points_at_the_callers_line(file, rail_posts):
    posts = file('{"text": "good", "label": 1}\n{"text": "bad", "label": -1}\n{"text": "cut\n', "posts.jsonl")
    for call in (
        connote.evaluate_posts,
        connote.load().score,
        lambda path: connote.build([rail_posts, path], method="two-step"),
    ):
        with pytest.warns(connote.DamageWarning) as caught:
            call(posts)
        assert caught[0].filename == __file__
    with pytest.warns(connote.EntryWarning) as caught:
        connote.load({"good": 2, "@someone": -2})
    assert caught[0].filename == __file__


def test_the_copy_that_stays_of_a_much_copied_post_is_of_any_date():
    posts = dated(400)
    copies = pl.concat(posts.with_columns(date=pl.col("date").shuffle(k)) for k in range(30))
    assert connote.drift(copies, by="month", language="en").timeline["posts"].max() < 100


def with_more(posts, texts, months, label):
    dates = [datetime.date(2024, months[k % len(months)], 9) for k in range(len(texts))]
    return pl.concat([posts, pl.DataFrame({"text": texts, "label": label, "date": dates})], how="vertical_relaxed")


def test_a_campaign_that_stops_moves_no_word():
    posts = (
        dated()
        .with_row_index()
        .with_columns(text=pl.when(pl.col("index") % 15 == 2).then(pl.col("text") + " pivot").otherwise("text"))
        .drop("index")
    )
    adverts = [f"{text} : see its next pivot point and join for free" for text in dated(900)["text"].str.reverse()]
    posts = with_more(posts, adverts, range(1, 7), 1)
    assert "pivot" in connote.drift(posts, by="month", language="en", keep_duplicates=True).moved["word"]
    assert connote.drift(posts, by="month", language="en").moved["word"].to_list() == ["flip"]


def test_a_word_that_misses_the_first_month_is_not_new():
    posts = dated()
    has_it = (pl.col("date").dt.month() > 1) & (pl.int_range(pl.len()) % 5 == 0)
    posts = posts.with_columns(text=pl.when(has_it).then(pl.col("text") + " minute").otherwise("text"))
    found = connote.drift(posts, by="month", language="en")
    assert found.new["word"].to_list() == ["fresh"]
    assert (
        max(found.paths["orientation"].abs().max(), *found.moved["before", "after"].select(pl.all().abs()).row(0)) <= 1
    )


def test_posts_that_share_a_stock_phrase_are_no_campaign():
    posts = dated(600).with_columns(text=pl.format("i do not want to x{} {}", pl.row_index(), "text"))
    assert connote.drift(posts, by="month", language="en").summary["posts"] > 0.9 * len(posts)
