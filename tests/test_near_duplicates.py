"""Copies of a post must not straddle a split, or a build would be measured on what it learned by heart."""

from itertools import product

import numpy as np
import polars as pl
import pytest

import connote
from connote.corpus.near_duplicates import groups_in_texts
from connote.learn import split
from connote.learn.labels.origins import Origin
from connote.learn.split import split_labels
from connote.text.languages import ENGLISH


@pytest.fixture(scope="module")
def originals(rail_posts):
    return pl.read_csv(rail_posts).select("text", "label").sample(500, seed=0)


def copied(posts, endings=(" #one", " #two", " #three")):
    return pl.concat(posts.with_columns(pl.col("text") + ending) for ending in endings)


def groups(texts):
    return groups_in_texts(ENGLISH.tokenize(pl.Series(texts)))


@pytest.mark.parametrize(
    "copy",
    [
        "RT @a: The late train to Leeds was dirty and cold again this morning #fail 😡 http://x.com",
        "the late train to York was dirty and cold again this morning",
        "So true! The late train to Leeds was dirty and cold again this morning",
        "The late train to Leeds was dirty and cold again th…",
    ],
)
def test_what_counts_as_a_copy(copy):
    others = ["The early bus to Leeds was clean and warm this evening", "😡 #fail", "😀"]
    found = groups(["The late train to Leeds was dirty and cold again this morning", copy, *others])
    assert found[0] == found[1] and len(set(found)) == 4


def test_groups_do_not_depend_on_the_order(originals):
    texts = copied(originals, ("", " yes", " no"))["text"]
    assert 500 <= len(set(groups(texts))) < 510
    assert np.array_equal(groups(texts), groups(texts.reverse())[::-1])


@pytest.mark.parametrize("most_held_out", [8000, 100])  # under the second, only some posts are grouped
def test_no_copy_of_a_held_out_post_is_trained_on(most_held_out, originals, prepare, monkeypatch):
    monkeypatch.setattr(split, "MOST_HELD_OUT", most_held_out)
    training, held_out, _ = split_labels(prepare(copied(originals)).labels)
    taught = training.sample([Origin.COLUMN], 10**9).block
    tested, trained = ({*posts["row"] % 500} for posts in (held_out.block.posts, taught.posts))
    assert len(tested) > 50 and len(trained) > 300 and tested.isdisjoint(trained)


def test_copies_of_random_labels_teach_nothing(originals):
    card = connote.build(copied(originals.with_columns(pl.col("label").shuffle(0)))).card
    assert card["quality"]["posts"] == {"unmeasured": "your labels were not used"}


def test_copies_do_not_raise_the_measured_quality(originals):
    is_shuffled = pl.int_range(pl.len()) % 3 == 0
    noisy = originals.with_columns(pl.when(is_shuffled).then(pl.col("label").shuffle(0)).otherwise("label"))
    assert connote.build(copied(noisy)).card["quality"]["posts"]["lexicon"]["auc"] < 0.9


def test_posts_of_one_template_are_not_measured():
    opinions = [("good", "positive"), ("bad", "negative")]
    template = "we took the morning train from {} to the city and the whole trip was {}"
    rows = [
        (template.format("".join(town), word), label)
        for town in product("bcdfglmn", "aeiou", "st")
        for word, label in opinions
    ]
    quality = connote.build(pl.DataFrame(rows, ["text", "label"], orient="row")).card["quality"]
    assert "too much alike" in quality["posts"]["unmeasured"]


def test_evaluation_counts_copies_as_one_post(originals):
    once, thrice = (connote.evaluate_posts(posts)["lexicons"]["en"] for posts in (originals, copied(originals)))
    widths = [np.ptp(result["macro_recall_interval"]) for result in (once, thrice)]
    assert widths[1] == pytest.approx(widths[0], rel=0.2)
    few = pl.concat(originals.filter(label=label).head(5) for label in ("positive", "negative"))
    with pytest.raises(connote.ConnoteError, match="not counting near-duplicates"):
        connote.evaluate_posts(copied(few), protocol="paper")


def test_evaluation_notices_copies_of_the_training_posts(originals, rail_lexicon):
    (note,) = connote.evaluate_posts(copied(originals, [" #new 😀"]), {"rail": rail_lexicon})["notes"]
    assert note.startswith("rail was built from about 100% of these posts")
