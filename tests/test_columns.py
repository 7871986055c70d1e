"""Content decides which columns can hold the text and the labels, and the summary names them."""

import json

import polars as pl
import pytest

import connote
from conftest import CASES
from connote import ConnoteError
from connote.io import streams

POSTS = ["The train was awful today", "A lovely trip to the sea"]


@pytest.mark.parametrize(
    ("name", "column"), [("fb", "Description"), ("ticket", "Description"), ("feedback", "verified_reviews")]
)
def test_the_column_of_sentences_is_scored_and_named(name, column, run):
    status, out, err = run("score", CASES / "posts" / f"{name}.csv")
    assert (status, f"text from {column!r}" in err) == (0, True)
    assert ",neutral," not in out


@pytest.mark.parametrize(
    "decoy",
    [
        {"text": [140, 12]},
        {"comment": [True, False]},
        {"message": ["Sent", "Sent"]},
        {"status": ["Open", "Closed"]},
        {"status": ["Waiting on customer"] * 2},
        {"post": ["https://example.com/a/b", "https://example.com/c"]},
        {"tweet": ["1763500000000000001", "t3_abc12"]},
        {"review": ["positive", "negative"]},
        {"content": ["Wed Mar 13 21:30:00 +0000 2024", "March 14th, 2024 at 9:30 pm"]},
        {"comments": ['[{"text": "not the post at all"}]', "[]"]},
        {"body": [None, None]},
        {"name": ["Mary Ann Smith", "John Paul Jones"]},
    ],
)
@pytest.mark.parametrize("kind", ["csv", "ndjson", "parquet"])
def test_no_name_makes_a_column_the_text(decoy, kind, tmp_path):
    getattr(pl.DataFrame(decoy | {"what": POSTS}), f"write_{kind}")(path := tmp_path / f"posts.{kind}")
    assert connote.read(path)["text"].to_list() == POSTS


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"bio": ["I write about trains a lot", "Mum of two and a runner"], "comment": POSTS}, POSTS),
        ({"text": ["Good", "Bad"], "question": ["How was your trip with us?"] * 2}, ["Good", "Bad"]),
        ({"product": ["Echo Dot smart speaker with Alexa"] * 4, "review": ["Good", "Bad"] * 2}, ["Good", "Bad"] * 2),
        (
            {"reply": [f"Thank you for writing, dear {k}" for k in range(12)], "content": list("abcdefghijkl")},
            list("abcdefghijkl"),
        ),
        ({"status": ["Open", "Closed"] * 9, "what": POSTS * 9}, POSTS * 9),
        ({"text": [None, None], "product": POSTS}, [None, None]),
        ({"user": ["ann", "bob"], "comment": ["😀", "meh"]}, ["😀", "meh"]),
        (
            {"status": ["完了", "保留"], "内容": ["電車がとても快適でした", "遅延がひどくて最悪です"]},
            ["電車がとても快適でした", "遅延がひどくて最悪です"],
        ),
    ],
)
def test_a_name_chooses_among_those_that_can(columns, expected):
    assert connote.read(columns)["text"].to_list() == expected


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        ("user,feedback\nann,1\nbob,0\n", "a.csv", "no column looks like text"),
        ("1763500000000000001\n1763500000000000002\n", "ids.txt", "no column looks like text"),
        (
            "question,comment\nHow was your trip with us?,Good\nHow was the food on board?,Bad\n",
            "a.csv",
            "comment or question",
        ),
    ],
)
def test_a_file_without_a_clear_text_stops(data, name, message, file):
    with pytest.raises(ConnoteError, match=f"{message}.*--text-column"):
        connote.read(file(data, name))


def test_stars_called_score_are_labels_and_votes_are_not():
    assert connote.read(CASES / "posts" / "app_store.csv")["label"].to_list() == [1, -1, 0, 0.5, -0.5]
    for votes in ({"score": [1, 5], "subreddit": ["a", "a"]}, {"score": [5, 120]}, {"class": ["Economy", "First"]}):
        assert connote.read({"body": POSTS} | votes)["label"].to_list() == [None, None]


def test_a_column_that_may_hold_ratings_is_pointed_out(rail_posts, run, tmp_path):
    stars = pl.col("label").replace_strict({"negative": 1, "neutral": 3, "positive": 5})
    pl.read_csv(rail_posts).head(60).select("text", zufriedenheit=stars).write_csv(path := tmp_path / "posts.csv")
    assert "Not used as labels: 'zufriedenheit'; to use one, name it with --label-column" in run("build", path)[2]


@pytest.mark.parametrize(
    "command",
    [["build"], ["score"], ["tag"], ["drift"], ["evaluate", "posts"], ["evaluate", "words", "--method", "two-step"]],
)
def test_every_summary_names_the_columns_and_the_encoding(command, rail_posts, run, file):
    posts = pl.read_csv(rail_posts).head(300).rename({"text": "said"})
    status, _, err = run(*command, file(posts.write_csv().encode("utf-16")))
    assert status == 0
    assert "Columns: text from 'said'" in err and "Encoding: utf-16." in err
    assert ("label from 'label'" in err) == (command[0] not in ("score", "tag"))


@pytest.mark.parametrize("chunk", [4000, streams.CHUNK])
@pytest.mark.parametrize("name", ["label", "mood"])
@pytest.mark.parametrize("layout", ["lines", "null lines", "pages", "document", "csv", "parquet"])
def test_a_field_is_found_however_late_it_starts(layout, name, chunk, file, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK", chunk)
    early = {"text": "The train has left"} | dict.fromkeys([name, "date", "note"] * (layout == "null lines"))
    records = [early] * 2500 + [{"text": POSTS[0], name: "negative", "date": "2024-03-13", "note": "x"}] * 100
    frame = pl.DataFrame(records, infer_schema_length=None)
    if layout == "parquet":
        frame.write_parquet(path := file("", "posts.parquet"))
    elif layout in ("csv", "document"):
        path = file(frame.write_csv()) if layout == "csv" else file(json.dumps(records), "posts.json")
    else:
        path = file("\n".join(json.dumps({"data": [r]} if layout == "pages" else r) for r in records), "posts.jsonl")
    for reading in ({}, {"label_column": name}):
        posts = connote.read(path, **reading)
        assert (len(posts), posts["label"].count(), posts["time"].count()) == (2600, 100, 100)
    assert connote.load({"awful": -2}).score(path, keep=["note"])["note"].count() == 100
    with pytest.raises(ConnoteError, match="has no column 'absent'"):
        connote.read(path, label_column="absent")


def test_a_text_that_starts_late_does_not_lose_to_another_column_in_silence(file, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK", 2000)
    rows = [f"Sent from office number {k},{POSTS[0] + str(k) if k > 300 else ''}" for k in range(400)]
    with pytest.raises(ConnoteError, match="origin or review"):
        connote.read(file("\n".join(["origin,review", *rows])))


def test_the_summary_counts_posts_that_got_no_label(run, file):
    assert "Scored 2 posts (1 with no label" in run("score", file("id,text\n1,good\n2,\n"))[2]
