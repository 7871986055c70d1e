"""Copies of a post must not straddle a split, or a build would be measured on what it learned by heart."""

import numpy as np
import polars as pl
import pytest

import connote
from connote import pipeline
from connote.corpus.near_duplicates import groups_of
from connote.learn import split
from connote.learn.labels.checks import Verdict
from connote.learn.labels.origins import Origin
from connote.learn.split import split_labels
from connote.text.languages import ENGLISH


@pytest.fixture(scope="module")
def originals(rail_posts):
    return pl.read_csv(rail_posts).select("text", "label").sample(500, seed=0)


def copied(posts, endings=(" #one", " #two", " #three")):
    return pl.concat(posts.with_columns(pl.col("text") + ending) for ending in endings)


def groups(texts):
    return groups_of(ENGLISH.tokenize(pl.Series(texts)))


POST = "The late train to Leeds was dirty and cold again this morning"


@pytest.mark.parametrize(
    ("post", "other", "are_copies"),
    [
        (POST, f"RT @a: {POST} #fail 😡 http://x.com", True),
        (POST, POST.replace("Leeds", "York").lower(), True),
        (POST, f"Will somebody at head office please read what passengers write? RT @a: {POST}", True),
        (POST, POST[:35] + "…", True),
        ("the #a", "The! #b", True),
        ("Filthy carriage, yes", "Filthy carriage, wow", True),
        ("#rail #leeds #commute #gloomy #drizzle today", "#rail #leeds #commute #gloomy #drizzle again", True),
        ("#rail #leeds #commute #gloomy today", "#cake #york #picnic #sunny today", False),
        (POST, "The early bus to York was clean and warm this evening", False),
        (POST, "this morning", False),
    ],
)
def test_what_counts_as_a_copy(post, other, are_copies, originals):
    # Each word is in one more post, as in a larger corpus.
    first, second, *_ = groups([post, other, *post.split(), *other.split(), *originals["text"]])
    assert (first == second) == are_copies


def test_a_footer_makes_no_posts_alike(originals):
    footer = " This review was collected as part of a promotion, and its author had a chance to win a voucher for it."
    assert len(set(groups(originals["text"] + footer))) > 490


def test_groups_do_not_depend_on_the_order(originals):
    texts = copied(originals, ("", " yes", " no"))["text"]
    assert 490 < len(set(groups(texts))) <= 500
    assert np.array_equal(groups(texts), groups(texts.reverse())[::-1])


@pytest.mark.parametrize("most_held_out", [8000, 100])  # under the second, only some posts are grouped
def test_no_copy_of_a_held_out_post_is_trained_on(most_held_out, originals, prepare, monkeypatch):
    monkeypatch.setattr(split, "OWN", split.OWN._replace(most=most_held_out))
    training, ((_, held_out),), *_ = split_labels(prepare(copied(originals)).labels, may_cross_validate=False)
    taught = training.sample([Origin.COLUMN], 10**9).block
    tested, trained = ({*posts["row"] % 500} for posts in (held_out.block.posts, taught.posts))
    assert len(tested) > 50 and len(trained) > 300 and tested.isdisjoint(trained)


def test_copies_of_random_labels_teach_nothing(originals, monkeypatch):
    posts = copied(originals.with_columns(pl.col("label").shuffle(0)))
    assert connote.build(posts).card["quality"]["posts"] == {"unmeasured": "your labels were not used"}
    monkeypatch.setattr(pipeline, "check_own_labels", lambda *_: Verdict.USABLE)
    held_out = connote.build(posts).card["quality"]["posts"]
    assert 490 < held_out["posts"] <= 500 and held_out["lexicon"]["auc"] < 0.65


def test_copies_of_a_few_posts_get_no_figure_and_no_interval(originals):
    posts = copied(originals.head(8), [f" #tag{letter}" for letter in "abcdefghijklmnopqrst"])
    assert "too much alike" in connote.build(posts).card["quality"]["posts"]["unmeasured"]
    result = connote.evaluate_posts(posts)
    assert result["lexicons"]["en"]["auc_interval"] is None and "no intervals" in result["notes"][0]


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
