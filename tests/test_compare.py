"""The words behind a difference."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import connote
from connote.errors import ConnoteError

WORDS = connote.load({"good": 2, "bad": -2, "rare": 1})


def compared(posts, by="side", groups=None, **options):
    return connote.compare(posts, by, groups, lexicon=WORDS, **options)


def test_contributions_add_up_in_any_languages(rail_posts):
    german = pl.DataFrame({"text": ["Das war leider wirklich nicht gut"], "label": ["negative"]})
    posts = pl.concat([pl.read_csv(rail_posts), german], how="diagonal")
    found = connote.compare(posts, "label", ["positive", "negative"])
    means = dict(connote.load().score(posts, keep=["label"]).group_by("input_label").agg(pl.mean("score")).rows())
    assert found["contribution"].sum() == pytest.approx(means["negative"] - means["positive"], abs=1e-12)
    assert found.difference["score"] == pytest.approx(found["contribution"].sum(), abs=1e-12)
    np.testing.assert_allclose(found["used_more"] + found["used_differently"], found["contribution"], atol=1e-12)
    assert set(found["language"]) == {"en", "de"} and not found.table.select("word", "language").is_duplicated().any()


def test_used_more_and_used_differently():
    texts = ["good", "good bad", "x", "x", "good", "not good bad bad", "bad", "rare"]
    table = compared({"text": texts, "side": list("aaaabbbb")}).table
    rows = {row["word"]: row for row in table.rows(named=True)}
    assert (rows["good"]["used_more"], rows["good"]["used_differently"]) == (0, -0.75)
    assert [rows["good"][name] for name in ("rate_a", "score_a", "rate_b", "score_b")] == [0.5, 2, 0.5, 0.5]
    assert (rows["rare"]["used_more"], rows["rare"]["used_differently"], rows["rare"]["score_a"]) == (0.25, 0, None)


def test_a_repeat_is_not_used_differently():
    table = compared({"text": ["good", "good good good"], "side": ["a", "b"]}).table
    assert table["used_differently"].item() == pytest.approx(0, abs=1e-3) and table["used_more"].item() > 0.5


@pytest.mark.parametrize("cluster", ["none", "author"])
def test_the_intervals_are_those_of_leaving_each_cluster_out(cluster):
    random = np.random.default_rng(0)
    texts = random.choice(["good", "not good", "very good", "bad", "nothing"], 240)
    posts = pl.DataFrame({"text": texts, "side": np.arange(240) % 2, "author": np.arange(240) // 12})
    units = np.arange(240) if cluster == "none" else posts["author"].to_numpy()
    uses, points = (
        np.char.endswith(texts, "good"),
        WORDS.score(posts)["score"].to_numpy() * np.char.endswith(texts, "good"),
    )

    def parts(kept):
        rates, means = (np.array([each[side::2][kept[side::2]].mean() for side in (0, 1)]) for each in (uses, points))
        return np.diff(means)[0], np.diff(rates)[0] * (means / rates).mean(), np.diff(means / rates)[0] * rates.mean()

    left_out = np.array([parts(units != unit) for unit in np.unique(units)])
    errors = left_out.std(0) * np.sqrt(len(left_out) - 1)
    row = compared(posts, cluster=cluster).table.filter(word="good").row(0, named=True)
    reaches = [(row[f"{prefix}high"] - row[f"{prefix}low"]) / 2 for prefix in ("", "used_more_", "used_differently_")]
    assert reaches == pytest.approx(errors * stats.t.ppf(0.975, len(left_out) - 1), rel=0.04)


DATED = {
    "text": ["good"] * 4,
    "date": ["2023-12-30", "2024-01-15", "2024-02-01", "2024-02-29"],
    "stars": [1.0, 2.0, 4.0, None],
    "place": ["Paris, Texas", "Rome", "Rome", "Oslo"],
}


@pytest.mark.parametrize(
    ("by", "groups", "sizes"),
    [
        ("year", None, [1, 3]),
        ("year", [2024, 2023], [3, 1]),
        ("month", "2024-01,2024-02-10", [1, 2]),
        ("year", "..2024-02-01,2024-02-02..", [3, 1]),
        ("week", "2023,2024-02", [1, 2]),
        ("day", "..2024-01,2024-02-02..", [2, 1]),
        ("stars", "1..2,4", [2, 1]),
        ("place", '"Paris, Texas", Rome', [1, 2]),
        ("place", "Oslo", [3, 1]),
    ],
)
def test_choosing_the_groups(by, groups, sizes):
    assert compared(DATED, by, groups).groups["posts"].to_list() == sizes


@pytest.mark.parametrize(
    ("by", "groups", "message"),
    [
        ("place", None, "more than two groups .'Oslo'"),
        ("place", "Oslo,rome", "no scored post has 'rome' as its place; it has 'Oslo'"),
        ("place", "Oslo,Oslo", "takes two groups"),
        ("stars", "1..2,2..4", "overlap"),
        ("text", None, "two groups"),
        ("stars", "..1.1,1.9..", "whole numbers or dates"),
        ("stars", [[1, 2], [4]], "takes two groups"),
        (["place", "year"], None, "by one column"),
    ],
)
def test_groups_that_cannot_be_compared(by, groups, message):
    with pytest.raises(ConnoteError, match=message):
        compared(DATED, by, groups)


def test_posts_without_any_entry(tmp_path):
    found = compared({"text": ["one day", "two days"], "side": ["a", "b"]}, report=tmp_path / "page.html")
    assert len(found) == 0 and found.difference["score"] == 0
