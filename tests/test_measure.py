"""Means and shares by group, their intervals, and their correction by labels."""

import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import connote
from connote.analysis.findings import sums
from connote.errors import ConnoteError
from connote.io import reader

WORDS = connote.load({"good": 2, "bad": -2, "fine": 1})


def measured(posts, by=(), **options):
    return connote.measure(posts, by, **{"lexicon": WORDS} | options)


@pytest.fixture(scope="module")
def posts():
    """Authors with leanings of their own and very unequal output, who write on both sides."""
    random = np.random.default_rng(0)
    author = np.minimum(random.zipf(1.4, 900), 30)
    is_good = random.random(900) < random.random(31)[author]
    text = np.where(random.random(900) < 0.2, "fine", np.where(is_good, "good", "bad"))
    return pl.DataFrame({"text": text, "author": author, "side": random.choice(["a", "b"], 900)})


def test_without_clusters_the_intervals_are_the_textbooks(posts):
    found, scores = measured(posts, "side", cluster="none"), WORDS.score(posts, keep=["side"])
    a, b = (scores.filter(side=side)["valence"] for side in "ab")
    assert found.table.select("valence", "low", "high").row(0) == pytest.approx(
        (a.mean(), *stats.ttest_1samp(a, 0).confidence_interval())
    )
    welch = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    assert found.difference.select("valence", "low", "high").row(0) == pytest.approx((b.mean() - a.mean(), *welch))
    wilson = stats.binomtest(len(scores.filter(side="a", label="negative")), len(a)).proportion_ci(method="wilson")
    assert found.table.select("negative_low", "negative_high").row(0) == pytest.approx(tuple(wilson), abs=5e-4)


def test_equal_clusters_give_the_interval_of_their_means_and_a_paired_difference():
    random = np.random.default_rng(1)
    posts = pl.DataFrame(
        {"text": random.choice(["good", "bad"], 240), "user_id": np.arange(240) // 20, "side": np.arange(240) % 2}
    )
    means = WORDS.score(posts)["valence"].to_numpy().reshape(12, 10, 2).mean(1)
    found = measured(posts, "side")
    assert found.table.select("low", "high").row(0) == pytest.approx(
        tuple(stats.ttest_1samp(means[:, 0], 0).confidence_interval())
    )
    paired = stats.ttest_rel(means[:, 1], means[:, 0]).confidence_interval()
    assert found.difference.select("low", "high").row(0) == pytest.approx(tuple(paired), rel=0.05)
    assert found["authors"].to_list() == [12, 12] and not found["too_small"].any()


def test_intervals_hold_with_twelve_unequal_authors():
    random, studies = np.random.default_rng(2), 1500
    author = np.repeat(np.arange(12 * studies), np.ceil(random.lognormal(1.5, 1.3, 12 * studies)).astype(int))
    text = np.where(random.random(len(author)) < random.beta(2, 2, 12 * studies)[author], "good", "bad")
    posts = pl.DataFrame({"text": text, "author": author, "study": author // 12})

    def held(**options):
        return (
            measured(posts, "study", **options).table.select((pl.col("low") < 0) & (pl.col("high") > 0)).mean().item()
        )

    assert 0.93 <= held() <= 0.97 and held(cluster="none") < 0.8


def test_the_author_column_is_the_default_and_the_summary_says_so(posts, run, tmp_path):
    posts.write_csv(path := tmp_path / "posts.csv")
    status, _, err = run("measure", path, "--by", "side", "-o", tmp_path / "out.csv")
    assert status == 0 and "clustered by 'author' (the default" in err and "Difference, b less a" in err
    assert pl.read_csv(tmp_path / "out.difference.csv").select("first", "second").rows() == [("a", "b")]


def test_a_single_author_is_measured_by_their_posts(posts):
    found = measured(posts, "author")
    assert_frame_equal(found.table, measured(posts, "author", cluster="none").table)
    assert "single author" in found.summary[-1]
    assert measured(posts, "author", cluster="author")["low"].null_count() == len(found)


def test_deleted_authors_are_not_one_person(posts):
    found = measured(posts.with_columns(author=pl.when(pl.col("author") > 1).then(pl.lit("[deleted]"))))
    assert_frame_equal(found.table, measured(posts, cluster="none").table)


def test_small_groups_are_marked_and_nothing_is_lost():
    sides = ["big"] * 40 + [" big "] + ["few"] * 3 + ["one", None, ""]
    table = measured({"text": ["good"] * 47, "side": sides}, "side").table
    assert table.select("side", "posts", "too_small").rows() == [
        ("big", 41, False),
        ("few", 3, True),
        ("one", 1, True),
        (None, 2, True),
    ]
    assert table["low"].is_null().to_list() == [False, False, True, False]
    assert table["positive_low"][0] < 0.95


def test_groups_that_look_alike():
    found = measured({"text": ["good"] * 3, "side": ["café", "cafe\u0301", "CAFÉ"]}, "side")
    assert found["posts"].to_list() == [1, 2] and "'CAFÉ' and 'café' count as two groups" in found.summary[-1]


def test_periods():
    posts = {"text": ["good"] * 4, "date": ["2024-12-31T23:30:00-05:00", "2024-12-29", "2024-11-02", None]}
    for period, starts in {
        "year": ["2024-01-01", "2025-01-01"],
        "week": ["2024-10-28", "2024-12-23", "2024-12-30"],
    }.items():
        assert measured(posts, period)[period].cast(pl.String).to_list() == [*starts, None]
    with pytest.raises(ConnoteError, match="needs dates"):
        measured(["good"], "month")


def test_a_column_with_a_periods_name():
    posts = {"text": ["good"] * 2, "Year": [10, 9], "date": ["01/02/2024", "01/03/2024"]}
    assert measured(posts, "year")["year"].to_list() == [9, 10]
    assert len(measured(posts, "year", time_column="date", date_order="day-first")) == 1


@pytest.mark.parametrize("names", [["1", "1.0", "1.9", "1.10", "2.0.1"], ["0.25", "0.5", "10"], ["wave 2", "wave 10"]])
def test_groups_keep_their_names_and_go_by_their_numbers(names):
    assert measured({"text": ["good"] * len(names), "x": names[::-1]}, "x")["x"].to_list() == names


def test_chosen_groups_give_the_differences_direction():
    posts = {"text": ["bad", "good", "fine"], "when": ["pre", "post", "during"]}
    found = measured(posts, "when", groups="pre,post")
    assert found["when"].to_list() == ["pre", "post"] and found.difference["valence"].item() > 0


def test_an_author_column_of_lists_is_no_default():
    assert "authors" not in measured({"text": ["good", "bad"], "author": [["a", "b"], ["c"]]}).table.columns


def test_a_column_with_a_results_name(tmp_path):
    posts = {"text": ["good"], "posts": ["x"], "input_posts": ["y"], "*": ["z"]}
    assert measured(posts, ["posts", "input_posts", "*"], report=tmp_path / "a.html").table.row(0)[:3] == (
        "x",
        "y",
        "z",
    )
    assert measured({"text": ["good"], "posts": ["x"]}, "posts").table.row(0)[:2] == ("x", 1)


def test_by_file_and_by_language(file):
    paths = [file("text\nThis is a very good day\n", "a.csv"), file("text\nDas ist ein sehr schlechter Tag\n", "b.csv")]
    table = connote.measure(paths, ["language", "file"]).table
    assert [(code, name[-5:]) for code, name in table.select("language", "file").rows()] == [
        ("de", "b.csv"),
        ("en", "a.csv"),
    ]


def test_every_format_order_and_batch_size_gives_one_result(posts, tmp_path, monkeypatch):
    expected = measured(posts.rename({"side": "user.side"}), "user.side").table
    nested = posts.select("text", user=pl.struct("side", id="author")).sample(fraction=1, shuffle=True, seed=0)
    nested.write_parquet(tmp_path / "a.parquet"), nested.write_ndjson(tmp_path / "a.jsonl")
    monkeypatch.setattr(reader, "BATCH_BYTES", 4000)
    for source in (nested, tmp_path / "a.parquet", tmp_path / "a.jsonl"):
        assert_frame_equal(measured(source, "user.side").table, expected, check_exact=True)


def test_retweets_count_unless_they_are_dropped(monkeypatch):
    posts = {"text": ["good day", "RT @ann: good day", "bad", "good day"] * 50, "side": ["a", "a", "a", "b"] * 50}
    monkeypatch.setattr(reader, "BATCH_BYTES", 1000)
    assert measured(posts, "side")["posts"].to_list() == [150, 50]
    assert measured(posts, "side", drop_duplicates=True)["posts"].to_list() == [2, 1]


def test_very_many_clusters_are_merged(monkeypatch):
    random = np.random.default_rng(3)
    posts = pl.DataFrame({"text": np.repeat(random.choice(["good", "bad"], 3000), 4), "author": np.arange(12_000) // 4})
    exact = measured(posts).table.row(0, named=True)
    monkeypatch.setattr(sums, "MOST_CELLS", 600)
    monkeypatch.setattr(reader, "BATCH_BYTES", 50_000)
    merged = measured(posts).table.row(0, named=True)
    assert merged["authors"] is None and merged["valence"] == pytest.approx(exact["valence"])
    assert merged["high"] - merged["low"] == pytest.approx(exact["high"] - exact["low"], rel=0.1)


@pytest.mark.parametrize(
    ("posts", "options", "message"),
    [
        ([], {}, "no posts"),
        ([None, ""], {}, "none of the 2 posts"),
        (["good"], {"target": "tea"}, "names 'tea'"),
        ({"text": ["good"]}, {"by": "party"}, "no column 'party'"),
        ({"text": ["good"], "tags": [["a"]]}, {"by": "tags"}, "one name or number"),
        (["good"], {"by": 3}, "names of columns"),
        (["good"], {"clusters": "a"}, "unknown setting"),
    ],
)
def test_what_cannot_be_measured(posts, options, message):
    with pytest.raises(ConnoteError, match=message):
        measured(posts, **options)


def spelled(number):
    nouns = ("table", "house", "road", "water", "window", "garden", "letter", "river", "street", "door")
    return " ".join(nouns[int(digit)] for digit in f"{number:04}")


@pytest.fixture(scope="module")
def sarcastic():
    """On side b, half of the praise is sarcasm."""
    random = np.random.default_rng(4)
    word, side = random.choice(["good", "bad"], 4000), random.choice(["a", "b"], 4000)
    is_negative = (word == "bad") | ((side == "b") & (random.random(4000) < 0.5))
    text = [f"{each} {spelled(number)}" for number, each in enumerate(word)]
    return pl.DataFrame({"text": text, "side": side, "label": np.where(is_negative, "negative", "positive")})


def test_each_group_is_corrected_by_its_own_labels(sarcastic):
    found = measured(sarcastic, "side", checked=sarcastic.head(400))
    truth = sarcastic.group_by("side").agg((pl.col("label") == "negative").mean()).sort("side")["label"]
    table = found.table
    assert ((table["negative_low"] < truth) & (truth < table["negative_high"])).all()
    assert table["uncorrected_negative"][1] < table["negative_low"][1] - 0.1
    assert table.select(pl.sum_horizontal("negative", "neutral", "positive")).to_series().to_list() == pytest.approx(
        [1, 1]
    )
    assert table["negative_high"][0] - table["negative_low"][0] < 0.6 * 2 * 1.96 * np.sqrt(0.25 / table["checked"][0])
    assert found.difference["negative_low"].item() > 0.1 and "Angelopoulos" in found.methods


def test_retweets_weigh_in_the_correction(sarcastic):
    is_sarcasm = pl.col("text").str.starts_with("good") & (pl.col("label") == "negative")
    posts = pl.concat([sarcastic, *[sarcastic.filter(is_sarcasm)] * 9])
    row = measured(posts, checked=sarcastic.head(300)).table.row(0, named=True)
    assert row["negative_low"] < (posts["label"] == "negative").mean() < row["negative_high"]
    assert row["negative_low"] > (sarcastic["label"] == "negative").mean() + 0.1


def test_an_unlabelled_viral_post_widens_the_interval_until_it_is_labelled(sarcastic):
    posts = pl.concat([sarcastic, *[sarcastic.tail(1)] * 2000], rechunk=True)

    def width(checked):
        return measured(posts, checked=checked).table.select(pl.col("negative_high") - pl.col("negative_low")).item()

    assert width(sarcastic.head(200)) > 3 * width(pl.concat([sarcastic.head(199), sarcastic.tail(1)]))


def test_copies_of_every_post_and_merged_texts_leave_the_interval_alone(sarcastic, monkeypatch):
    def interval(posts):
        return measured(posts, checked=sarcastic.head(300)).table.select("negative_low", "negative_high").row(0)

    plain = interval(sarcastic)
    assert interval(pl.concat([sarcastic] * 2)) == pytest.approx(plain, abs=0.005)
    monkeypatch.setattr(sums, "MOST_CELLS", 1100)
    assert interval(sarcastic) == pytest.approx(plain, abs=0.01)


def test_a_sample_that_is_not_random_is_noticed(sarcastic):
    assert not measured(sarcastic, checked=sarcastic.head(200)).account.notes
    assert "unlike the rest" in measured(sarcastic, checked=sarcastic.filter(label="negative").head(200)).summary[-1]


def test_labels_that_built_the_lexicon_do_not_check_it(rail_posts, tmp_path):
    posts = pl.read_csv(rail_posts)
    taught, fresh = posts.head(200).select("text", "label"), posts.tail(200)
    connote.build([posts.select("text"), taught]).save(path := tmp_path / "built.tsv")
    found = connote.measure(posts, checked=taught, lexicon=path)
    assert "may have been built from the checked labels" in found.summary[-1]
    shares = ["negative", "negative_low", "negative_high"]
    assert_frame_equal(found.table[shares], connote.measure(posts, checked=taught, lexicon="en").table[shares])
    assert not connote.measure(posts, checked=fresh, lexicon=path).account.notes

    (tmp_path / "built.card.json").unlink()
    assert connote.measure(posts, checked=fresh, lexicon=path).account.notes


def test_a_group_with_too_few_labels_has_no_shares(sarcastic):
    checked = pl.concat([sarcastic.filter(side="a").head(50), sarcastic.filter(side="b").head(3)])
    table = measured(sarcastic, "side", checked=checked).table
    assert table.select("checked", "too_few_checked", pl.col("negative").is_null()).rows() == [
        (50, False, False),
        (3, True, True),
    ]


def test_a_sample_of_other_posts_or_without_labels_is_refused(sarcastic):
    with pytest.raises(ConnoteError, match="only 0 of the 50 checked posts"):
        measured(sarcastic.head(100), checked=sarcastic.tail(50))
    with pytest.raises(ConnoteError, match="has no labels"):
        measured(sarcastic, checked=connote.sample(sarcastic, 20))


def test_no_output_replaces_the_checked_labels(run, file, rail_posts):
    path = file(json.dumps({"text": "a", "label": "positive"}), "checked.jsonl")
    assert "also an input" in run("measure", rail_posts, "--checked", path, "-o", path)[2]
