import json
import shutil
import signal
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import connote
from connote.errors import ConnoteError
from connote.learn.methods import METHODS

SEEDS = {
    "positive": "good great lovely love thanks happy best nice brilliant perfect friendly clean",
    "negative": "bad awful terrible hate worst late broken dirty rude sick useless cold",
    "neutral": "train station ticket the a to at on platform today seat coach",
}
# Runs the command, and is killed just before the first `event` whose arguments hold `name`.
DOOMED = """
import os, signal, sys
from connote.cli.main import main
event, name, *arguments = sys.argv[1:]
sys.addaudithook(lambda now, details: now == event and name in str(details) and os.kill(os.getpid(), signal.SIGKILL))
main(arguments)
"""


def write_inputs(folder, rail_posts):
    posts = pl.read_csv(rail_posts)
    posts[::2].write_csv(folder / "old.csv")
    pl.concat([posts[1::2], posts[:10]]).write_csv(folder / "new.csv")  # not later than the old, and some repeated
    rows = [f"{word},{label}" for label, words in SEEDS.items() for word in words.split()]
    (folder / "seeds.csv").write_text("\n".join(["word,label", *rows]))
    return folder / "old.csv", folder / "new.csv", folder / "seeds.csv"


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def made(tmp_path_factory, rail_posts):
    """A state before and after an update, and the file that was added."""
    folder = tmp_path_factory.mktemp("made")
    old, new, seeds = write_inputs(folder, rail_posts)
    connote.build(old, seeds=seeds, state=folder / "before")
    connote.update(shutil.copytree(folder / "before", folder / "after"), new).save(folder / "after.tsv")
    return folder


@pytest.fixture
def state(made, tmp_path):
    return shutil.copytree(made / "before", tmp_path / "state")


@pytest.mark.parametrize("method", [method.name for method in METHODS])
def test_an_update_equals_one_build_without_the_old_files(method, run, rail_posts, tmp_path):
    old, new, seeds = write_inputs(tmp_path, rail_posts)
    (ignored := tmp_path / "ignore.txt").write_text("cake\n")
    (fixes := tmp_path / "fixes.csv").write_text("word,label\nrammed,positive\ntrolley,remove\n")
    options = ["--seeds", seeds, "--method", method, "--ignore", ignored, "--corrections", fixes]
    assert run("build", old, new, *options, "-o", tmp_path / "whole.tsv")[0] == 0
    assert run("build", old, *options, "--state", tmp_path / "state")[0] == 0
    for path in (old, seeds, ignored, fixes):
        path.unlink()
    status, _, err = run("update", tmp_path / "state", new, "-o", tmp_path / "updated.tsv")
    assert status == 0
    assert "Read 1,010 posts" in err and "Entered: " in err
    for suffix in ("tsv", "card.json"):
        assert (tmp_path / f"updated.{suffix}").read_bytes() == (tmp_path / f"whole.{suffix}").read_bytes()


def test_changes_are_listed_and_the_same_file_again_changes_nothing(made, state):
    before = {(word, pos): label for word, pos, label, *_ in connote.update(state, made / "old.csv").table.rows()}
    assert files_of(state) == files_of(made / "before")
    after = connote.update(state, made / "new.csv")
    in_posts = after.table.filter((pl.col("count") > 0) | (pl.col("source") == "corrected")).rows()
    expected = {(w, p, before.get((w, p)), label) for w, p, label, *_ in in_posts if before.get((w, p)) != label}
    assert set(after.changes.select("word", "pos", "before", "label").rows()) == expected != set()
    assert connote.update(state, made / "new.csv").changes.is_empty()
    assert files_of(state) == files_of(made / "after")


def test_some_of_its_own_posts_again_change_no_entry(made, state):
    before = connote.update(state, made / "old.csv").table
    assert connote.update(state, pl.read_csv(made / "old.csv").head(40)).table.equals(before)


def test_corrections_add_up_and_survive(made, state):
    connote.update(state, made / "old.csv", corrections={"rammed": "positive", "staff": "negative", "late": "remove"})
    connote.update(state, made / "old.csv", corrections={"staff": "positive"})
    lexicon = connote.update(state, made / "new.csv")
    corrected = lexicon.table.filter(source="corrected")
    assert dict(corrected.select("word", "label").rows()) == {"rammed": "positive", "staff": "positive"}
    assert "late" not in lexicon


def test_stored_helper_posts_keep_their_labels_whatever_the_label_values(rail_posts, tmp_path):
    posts = pl.read_csv(rail_posts).with_columns(
        pl.col("label").replace({"negative": "0", "neutral": "1", "positive": "2"})
    )
    seeds = {label: words.split() for label, words in SEEDS.items()}
    options = {"seeds": seeds, "transfer_from": posts[:500], "label_values": "0=negative,1=neutral,2=positive"}
    connote.build(posts["text"][500:900], state=tmp_path, **options)
    assert connote.update(tmp_path, posts["text"][900:]).table.equals(
        connote.build(posts["text"][500:], **options).table
    )


def test_an_update_with_opposed_labels_is_refused_and_changes_nothing(made, state):
    flipped = pl.read_csv(made / "new.csv").with_columns(
        pl.col("label").replace({"positive": "negative", "negative": "positive"})
    )
    with pytest.raises(ConnoteError, match="oppose the starting lexicon"):
        connote.update(state, flipped)
    assert files_of(state) == files_of(made / "before")


def test_the_state_holds_no_pickle_and_no_text(made):
    for name, data in files_of(made / "after").items():
        assert name.suffix in (".json", ".npz", ".parquet", ".csv") or not data
        assert b"Doors shut on my pram" not in data
        if name.suffix == ".npz":
            with np.load(made / "after" / name, allow_pickle=False) as arrays:
                assert not any(array.dtype.hasobject for array in arrays.values())
                if "columns" in arrays:
                    assert pl.read_parquet(arrays["columns"].tobytes()).columns == ["id"]


@pytest.mark.parametrize(
    ("event", "name", "left"),
    [("os.rename", ".npz", "before"), ("os.rename", "state.json", "before"), ("shutil.rmtree", "parts", "after")],
)
def test_a_kill_while_writing_leaves_the_old_state_or_the_new(event, name, left, made, state):
    command = [sys.executable, "-c", DOOMED, event, name, "update", state, made / "new.csv"]
    assert subprocess.run(command, capture_output=True).returncode == -signal.SIGKILL
    assert files_of(made / left).items() < files_of(state).items()
    connote.update(state, made / "new.csv")
    assert files_of(state) == files_of(made / "after")


def test_a_second_writer_is_refused_until_the_first_is_killed(made, state, run):
    command = [sys.executable, "-m", "connote", "update", state, "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as first:
        try:
            first.stdin.write(b"more than a pipe holds, so it has the lock by now\n" * 5000)
            first.stdin.flush()
            for second in (["update", state], ["build", "--state", state]):
                status, _, err = run(*second, made / "new.csv")
                assert status == 1 and "is being written by another connote" in err
        finally:
            first.kill()
    assert files_of(state) == files_of(made / "before")
    piped = subprocess.run(command, input=(made / "new.csv").read_bytes(), capture_output=True, check=True)
    assert piped.stdout == (made / "after.tsv").read_bytes()


def rewrite(state, **entries):
    manifest = json.loads((state / "state.json").read_text())
    (state / "state.json").write_text(json.dumps(manifest | entries))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda state: rewrite(state, format_version=99), "later version of connote"),
        (lambda state: (state / "state.json").write_text("{"), "missing or damaged"),
        (lambda state: (state / "state.json").unlink(), "holds no state"),
        (lambda state: next(state.glob("parts/*.npz")).write_bytes(b"PK"), "missing or damaged"),
        (lambda state: rewrite(state, ratings=None), "missing or damaged"),
        (lambda state: next(state.rglob("lexicon.parquet")).write_bytes(b"PAR1"), "missing or damaged"),
        (lambda state: next(state.rglob("seeds.csv")).unlink(), "seeds.csv"),
    ],
)
def test_a_state_that_cannot_be_read_is_refused_and_left_alone(harm, message, made, state):
    harm(state)
    before = files_of(state)
    with pytest.raises(ConnoteError, match=message):
        connote.update(state, made / "new.csv")
    assert files_of(state) == before


def test_a_build_forgets_no_posts_and_takes_over_no_folder(made, state):
    for folder, message in ((state, "holds other posts"), (made, "holds other files")):
        with pytest.raises(ConnoteError, match=message):
            connote.build(made / "new.csv", state=folder)
    assert files_of(state) == files_of(made / "before")
