"""Updates that don't fit all the posts again. The example is small, so the least size for them is lowered."""

import json
import shutil

import polars as pl
import pytest
from test_state import files_of

import connote
from connote.errors import ConnoteError
from connote.learn.blend import Blend
from connote.updating import full_fit

THINGS = ["train", "driver", "journey", "service", "morning", "carriage", "guard", "trip"]
NEW_POSTS = [
    *(f"the {thing} was zorpy, lovely and wonderful :)" for thing in THINGS),
    *(f"blargh {thing}, awful and rude :(" for thing in THINGS),
    *(f"we got to Quillby by the {thing}" for thing in THINGS),
]


@pytest.fixture(autouse=True, scope="module")
def any_size():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(full_fit, "FEWEST_POSTS", 0)
        yield


@pytest.fixture(scope="module")
def old(rail_posts):
    """Two thirds have no label."""
    return pl.read_csv(rail_posts).with_columns(label=pl.when(pl.int_range(pl.len()) % 3 == 0).then("label"))


@pytest.fixture(scope="module")
def made(any_size, tmp_path_factory, old):
    folder = tmp_path_factory.mktemp("made")
    return folder, connote.build(old, state=folder)


@pytest.fixture
def state(made, tmp_path):
    return shutil.copytree(made[0], tmp_path / "state")


class FullFitError(Exception):
    pass


@pytest.fixture
def no_full_fit(monkeypatch):
    def refuse(*_):
        raise FullFitError

    monkeypatch.setattr(Blend, "fit", refuse)


def test_new_words_are_learned_and_the_others_stay(made, state, no_full_fit):
    before, after = made[1], connote.update(state, NEW_POSTS)
    assert after["blargh"]["score"] < -0.1 < 0.1 < after["zorpy"]["score"]
    assert after["zorpy"]["count"] == len(THINGS) and "zorpy" in after.changes["word"]
    assert after.score_text("to Quillby").score == after.score_text("to").score
    assert after.card["names"]["found"] == before.card["names"]["found"] + 1

    both = before.table.join(after.table, on=["word", "pos"]).filter(pl.col("count") > 2 * len(NEW_POSTS))
    assert len(both) > 20 and both["score"].equals(both["score_right"])
    assert after["train"]["count"] == before["train"]["count"] + 3
    assert after.card["quality"] == before.card["quality"] and "--refit" in after.card["notes"][-1]


def test_the_posts_are_counted_as_by_one_build(state, old):
    labelled, unlabelled = old.drop_nulls("label")["text"], old.filter(pl.col("label").is_null())["text"]
    new = pl.DataFrame({"text": [*NEW_POSTS, NEW_POSTS[0], labelled[0], unlabelled[0], unlabelled[1], "123"]})
    new = new.with_columns(label=pl.when(pl.col("text") == unlabelled[1]).then(pl.lit("negative")))
    fixes = {"lovely": "negative", "quillby": "positive"}
    updated = connote.update(state, new, corrections=fixes)
    whole = connote.update(state, new, refit=True)

    assert updated.card["last_full_fit"] == {"posts": whole.card["posts"]["used"] - len(NEW_POSTS)}
    assert "last_full_fit" not in whole.card
    assert [updated.card[key] for key in ("posts", "inputs")] == [whole.card[key] for key in ("posts", "inputs")]
    assert all(updated.card["labels"][origin] == whole.card["labels"][origin] for origin in ("column", "emoticons"))
    assert sum(sum(counts.values()) for counts in updated.card["labels"].values()) == whole.card["posts"]["used"]
    assert updated.card["post_hashes"] == whole.card["post_hashes"]
    for word, label in fixes.items():
        assert (updated[word]["label"], updated[word]["count"]) == (label, whole[word]["count"])
    assert all(updated[word]["score"] * whole[word]["score"] > 0 for word in ("zorpy", "blargh"))


def test_how_the_posts_are_split_among_updates_changes_nothing(state, tmp_path, no_full_fit):
    at_once = connote.update(shutil.copytree(state, tmp_path / "other"), NEW_POSTS)
    connote.update(state, NEW_POSTS[1::2])
    assert connote.update(state, NEW_POSTS[::2]).table.equals(at_once.table)
    before = files_of(state)
    assert connote.update(state, NEW_POSTS[::2]).changes.is_empty() and files_of(state) == before


@pytest.mark.parametrize("posts", [["123"], ["Это был очень хороший день, и поезд пришёл вовремя"], 3, 1000])
def test_posts_that_add_nothing_change_no_entry(posts, made, state, old, no_full_fit):
    updated = connote.update(state, old.head(posts) if isinstance(posts, int) else posts)
    assert updated.table.equals(made[1].table) and updated.card["posts"]["used"] == made[1].card["posts"]["used"]
    assert updated.card["posts"]["read"] == 1000 + sum(updated.card["posts"]["dropped"].values())
    assert "last_full_fit" not in updated.card


def test_an_update_says_what_it_did_and_needs_no_posts_to_refit(state, run):
    assert "nothing to update with" in run("update", state)[2]
    (new := state.parent / "new.txt").write_text("\n".join([*NEW_POSTS, "123"]))
    assert "read 25 new posts, and uses 24 more than before; it started from" in run("update", state, new)[2]
    status, _, err = run("update", state, "--refit")
    assert status == 0 and "read 0 new posts, and uses 0 more than before; it fitted all the posts again" in err


def from_another_version(state):
    manifest = json.loads((state / "state.json").read_text("utf-8"))
    manifest["fit_card"]["made_with"] = "connote 0.0.1"
    (state / "state.json").write_text(json.dumps(manifest))
    return NEW_POSTS


@pytest.mark.parametrize(
    "posts_for",
    [
        lambda _: [f"a {first} and a {second}" for first in THINGS for second in THINGS],
        lambda _: {"text": NEW_POSTS, "label": ["positive"] * 8 + ["negative"] * 8 + ["neutral"] * 8},
        from_another_version,
    ],
    ids=["many posts", "many labels", "another version"],
)
def test_what_calls_for_a_full_fit(posts_for, state, no_full_fit):
    with pytest.raises(FullFitError):
        connote.update(state, posts_for(state))


def test_a_few_opposed_labels_are_refused(state, old):
    before, few = files_of(state), old.filter(pl.col("label") != "neutral").head(16)
    with pytest.raises(ConnoteError, match="oppose the starting lexicon"):
        connote.update(
            state, few.with_columns(pl.col("label").replace(["positive", "negative"], ["negative", "positive"]))
        )
    assert files_of(state) == before


@pytest.mark.parametrize("part", ["statistics.npz", "parameters.npz", "entries.parquet", "names.parquet"])
def test_a_damaged_fit_is_refused(part, state):
    next(state.rglob(part)).write_bytes(b"")
    with pytest.raises(ConnoteError, match="missing or damaged"):
        connote.update(state, NEW_POSTS)
