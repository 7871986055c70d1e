"""No stray value changes a scale, and no labels turn a lexicon upside down or spoil it."""

import re

import polars as pl
import pytest
from test_building import SEED, invented

import connote
from conftest import CASES
from connote import ConnoteError
from connote.learn.methods import METHODS

FLIP = pl.col("label").replace({"positive": "negative", "negative": "positive"})


def labels(values, **reading):
    return connote.read({"text": ["a"] * len(values), "rating": values}, **reading)["label"].to_list()


@pytest.mark.parametrize(
    ("values", "stray"),
    [
        ([1, 3, 5, 5, 9], 9),
        ([1, 2, 3, 4, 5] * 400 + [9], 9),
        ([1, 2, 3, 4, 5] * 20 + [9] * 10, 9),
        ([1, 2, 3, 4, 5] * 20 + [0], 0),
        ([0, 1, 1, 1, 4], 4),
        ([0, 1] * 6 + [-1], -1),
        ([0, 1] * 49 + [-1, -1], -1),
        ([0, 1] * 100 + [-0.5], -0.5),
        ([-2, -1, 0, 1, 2, 9], 9),
        ([-1, 0, 1] * 50 + [-2], -2),
        ([0.1, 0.5, 0.9] * 50 + [-1], -1),
    ],
)
def test_a_stray_value_is_named_and_can_be_skipped(values, stray):
    with pytest.raises(ConnoteError, match=f"but for {stray};.*--label-values.{stray}=skip"):
        labels(values)
    rest = [value for value in values if value != stray]
    assert labels(values, label_values=f"{stray}=skip")[: len(rest)] == pytest.approx(labels(rest))


@pytest.mark.parametrize("values", [[0, 1, 2] * 50 + [4], [1, 2, 3, 4, 5, 6, 7] * 50 + [9]])
def test_a_stray_value_makes_no_scale_either(values):
    with pytest.raises(ConnoteError, match=f"but for {values[-1]};"):
        labels(values)


@pytest.mark.parametrize("values", [[1, 2, 3, 4, 7, 8, 9, 10] * 9, [0, 4] * 9, [-1, 0, 0, 1, 1], [1] + [4, 5] * 99])
def test_a_gap_or_a_rare_class_is_no_stray_value(values):
    assert (min(labels(values)), max(labels(values))) == (-1, 1)


@pytest.mark.parametrize(("name", "expected"), [("total", [-1, 0, 1]), ("total2", [-1, 1, 1, 1, 1])])
def test_a_total_row_is_left_out(name, expected):
    assert connote.read(CASES / "posts" / f"{name}.csv")["label"].to_list() == expected


@pytest.mark.parametrize("footer", ["Total,9", "Grand Total:,9\n,", ",9", "TOTAL,9\n,3.0", "Итого,9"])
def test_no_footer_gives_a_label(footer, file):
    posts = connote.read(file(f"text,rating\nAn awful trip,1\nAverage,3\nA lovely trip,5\n{footer}\n"))
    assert posts.drop_nulls("text").select("text", "label").rows() == [
        ("An awful trip", -1),
        ("Average", 0),
        ("A lovely trip", 1),
    ]
    assert posts["label"].count() == 3


def test_label_values_name_every_number_or_a_scale():
    with pytest.raises(ConnoteError, match="unknown labels '0', '1'"):
        labels([0, 1, 2], label_values="2=positive")
    assert labels([1, 4, 7, 99], label_values="1..7,99=skip") == [-1, 0, 1, None]
    assert labels([1, 2, 5], label_values="5..1") == [1, 0.5, -1]
    assert labels(["pos", "bearish"], label_values="positive=negative,negative=positive") == [-1, 1]
    with pytest.raises(ConnoteError, match="unknown label '8'"):
        labels([1, 8], label_values="1..7")


@pytest.mark.parametrize(
    ("posts", "coding"),
    [
        (1000, {"negative": 1, "neutral": 0, "positive": 0}),
        (90, {"negative": 1, "neutral": 0, "positive": 0}),
        (25, {"negative": 5, "neutral": 3, "positive": 1}),
        (25, {"negative": "pos", "neutral": "neu", "positive": "neg"}),
    ],
)
def test_opposed_labels_stop_the_build_and_the_message_settles_it(posts, coding, rail_posts):
    table = pl.read_csv(rail_posts).head(posts).select("text", target=pl.col("label").replace_strict(coding))
    with pytest.raises(ConnoteError, match="labels in 'target' oppose the starting lexicon") as error:
        connote.build(table)
    flip, confirm = re.findall(r"--label-values (\S+),", str(error.value))
    flipped, confirmed = (connote.build(table, label_values=values) for values in (flip, confirm))
    assert flipped.card["notes"] == [] and flipped["lovely"]["score"] > 0
    assert "oppose the starting lexicon, and were used" in confirmed.card["notes"][0]


def test_four_posts_of_each_sign_can_show_it():
    words = ["great", "lovely", "superb", "perfect", "awful", "terrible", "horrible", "nasty"]
    texts = [f"The trip was {word}" for word in words]
    with pytest.raises(ConnoteError, match="oppose"):
        connote.build({"text": texts, "label": [0] * 4 + [1] * 4})


def test_one_opposed_input_among_others_is_named_and_helpers_are_checked():
    posts = invented()
    with pytest.raises(ConnoteError, match=r"table 2: .* oppose"):
        connote.build([posts[:1400], posts[1400:].with_columns(FLIP)], seeds=SEED)
    with pytest.raises(ConnoteError, match="oppose"):
        connote.build(posts["text"], seeds=SEED, transfer_from=posts.with_columns(FLIP))
    with pytest.raises(ConnoteError, match="teach nothing"):
        connote.build(posts["text"], seeds=SEED, transfer_from=posts.with_columns(pl.col("label").shuffle(0)))


@pytest.mark.parametrize("method", [method.name for method in METHODS])
def test_labels_that_teach_nothing_leave_the_unlabelled_lexicon(method):
    posts = invented().with_columns(pl.col("label").shuffle(0))
    options = {"method": method} if method == "timeseries" else {"method": method, "seeds": SEED}
    lexicon = connote.build(posts, **options)
    assert lexicon.table.equals(connote.build(posts["text"], **options).table)
    assert "teach nothing" in lexicon.card["notes"][0]
    with pytest.raises(ConnoteError, match="teach nothing"):
        connote.build(posts, labels="column", **options)


def test_numbers_that_only_new_words_explain_need_confirming():
    posts, seeds = invented(good=["good", "bad"], bad=["good", "bad"]), {"good": 2, "bad": -2}
    flags = posts.select("text", target=(pl.col("label") == "positive").cast(int))
    with pytest.raises(ConnoteError, match=r"'target' don't look like sentiment.*1=positive,0=negative,"):
        connote.build(flags, seeds=seeds)
    for lexicon in (connote.build(posts, seeds=seeds), connote.build(flags, seeds=seeds, label_values="1=pos,0=neg")):
        assert "may not measure sentiment" in lexicon.card["notes"][0]
        assert lexicon["blargh"]["score"] < 0 < lexicon["zorpy"]["score"]


def test_three_values_copied_from_the_example_confirm_nothing(rail_posts):
    coding = {"positive": 0, "neutral": 1, "negative": 2}
    posts = pl.read_csv(rail_posts).head(60).with_columns(pl.col("label").replace_strict(coding))
    with pytest.raises(ConnoteError, match=r"0=positive,1=neutral,2=negative, confirm .*2=positive,confirmed,"):
        connote.build(posts, label_values="0=negative,1=neutral,2=positive")
