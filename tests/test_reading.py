"""Posts from the files and objects that people have."""

import bz2
import gzip
import io
import json
import lzma
import os
import sys
import threading
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

import connote
from connote import ConnoteError, DamageWarning
from connote.io import streams
from connote.io.columns import Request
from connote.io.reader import read_posts
from connote.io.tally import Tally
from connote.settings import Reading

WILD = Path(__file__).parent / "data" / "wild"
TABLE = b"text,label\ngood,pos\nbad,neg\n"


def texts(posts, **reading):
    return connote.read(posts, **reading)["text"].to_list()


def dropped(posts):
    read_posts(posts, Request(Reading()), tally := Tally())
    return tally.dropped


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("name", sorted(os.listdir(WILD)))
def test_every_export_holds_the_same_posts(name, piped, monkeypatch):
    expected = [json.loads(line) for line in (WILD / "expected.jsonl").read_text("utf-8").splitlines()]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO((WILD / name).read_bytes()))))
    posts = connote.read("-" if piped else WILD / name)
    assert posts["text"].to_list() == [post["text"] for post in expected]
    assert posts["time"].to_list() == [datetime.fromisoformat(post["created_at"]) for post in expected]
    labelled = name.startswith(("expected", "sentiment140", "spreadsheet"))
    assert posts["label"].to_list() == ([-1, 1, 0, -1, 1, 0] if labelled else [None] * 6)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, streams.zstd.compress])
def test_compression(compress, file):
    assert texts(file(compress(TABLE) + compress(b"more,pos\n"), "posts")) == ["good", "bad", "more"]
    with pytest.raises(ConnoteError, match="cut off"):
        connote.read(file(compress(TABLE)[:-5]))


def test_zstandard_with_the_window_of_reddits_dumps(file):
    packer = streams.zstd.ZstdCompressor(options={streams.zstd.CompressionParameter.window_log: 31})
    assert texts(file(packer.compress(TABLE) + packer.flush(), "RC_2024.zst")) == ["good", "bad"]


def test_folders_and_globs(file, tmp_path):
    for name in ("b.csv", "a.csv", "more/c [1].txt", "README.txt", ".hidden.csv", "x.card.json", "notes.md"):
        file(f"text\n{name}\n", name)
    assert texts(tmp_path) == texts([str(tmp_path)]) == ["a.csv", "b.csv", "more/c [1].txt"]
    assert texts(str(tmp_path / "*.csv")) == ["a.csv", "b.csv"]
    assert texts([str(tmp_path / "more/c [1].txt"), tmp_path / "a.csv"]) == ["more/c [1].txt", "a.csv"]
    with pytest.raises(ConnoteError, match="no such file"):
        connote.read(str(tmp_path / "*.jsonl"))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("kind", ["csv", "ndjson", "parquet"])
def test_a_named_pipe_is_read_once(kind, tmp_path, run):
    getattr(pl.read_csv(TABLE), f"write_{kind}")(data := io.BytesIO())
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[data.getvalue()], daemon=True).start()
    assert pl.read_csv(run("score", pipe)[1].encode())["label"].to_list() == ["positive", "negative"]


THREE = ["good", None, "NA"]
LAYOUTS = ("dict", "list", "series", "split", "tight", "records", "index")


@pytest.mark.parametrize(
    "posts",
    [
        THREE,
        ("good", float("nan"), b"NA"),
        iter(["good", pd.NA, "NA"]),
        np.array(THREE, object),
        {"text": THREE, 1: [1, 2, 3]},
        [{"Text": "good"}, None, {"Text": "NA"}],
        [{"id_str": "1", "text": "go…", "extended_tweet": {"full_text": "good"}}, {"text": None}, {"text": "NA"}],
        *(pd.Series(THREE, index=[7, 3, 5], dtype=dtype) for dtype in (object, "string", "category")),
        pd.DataFrame({"id_str": list("123"), "text": THREE, "n": pd.array([1, None, 3], "Int64")}),
        pd.DataFrame([[text, 1, [2]] for text in THREE], columns=["text", "x", "x"]),
        iter([pd.DataFrame({"text": THREE[:1]}), pd.DataFrame({"text": THREE[1:]})]),
        *(
            pd.DataFrame({"text": THREE, "n": 1}, index).to_dict(way)
            for index in ([7, 3, 5], list("cab"))
            for way in LAYOUTS
        ),
        pd.Series(THREE, [7, 3, 5]).to_dict(),
        pd.DataFrame({"text": THREE, "vector": list(np.eye(3)), "tags": [["a"], None, []]}),
        [{"text": text, "vector": np.ones(2)} for text in THREE],
        pl.Series(THREE, dtype=pl.Categorical),
        pl.LazyFrame({"body": THREE}),
        pa.chunked_array([THREE[:1], THREE[1:]]),
        pa.table({"text": THREE}),
    ],
)
def test_python_objects_keep_every_row(posts):
    found = connote.read(posts)
    assert list(found["row"]) == [0, 1, 2]
    assert [None if pd.isna(text) else text for text in found["text"]] == THREE


@pytest.mark.parametrize(
    "posts",
    [
        None,
        b"text",
        [["a"]],
        ["a", ["b"]],
        pd.Series(["a", np.ones(2)]),
        pd.Series([1, 5]),
        np.array([["a"]]),
        {"text": ["a"], "x": []},
        pl.DataFrame({"text": [[1]]}),
    ],
)
def test_objects_that_hold_no_posts(posts):
    with pytest.raises(ConnoteError):
        connote.read(posts)


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for k, row in enumerate(rows):
                sheet.write_row(k + 1, 1, row)
    return path


def test_workbooks(tmp_path):
    when = datetime.fromisoformat("2024-03-01 09:30Z")
    rows = [["Survey"], [], ["ID", "Comment", "Stars", "Date"], [123456789012, "NA", 5, when.replace(tzinfo=None)]]
    rows += [[], [2, 42, 1.0, "2024-03-01 09:30"], [3, "null"]]
    path = workbook(tmp_path / "a.xlsx", Empty=[], Posts=rows)
    assert connote.read(path).rows() == [(0, "NA", 1, when), (1, "42", -1, when), (2, "null", None, None)]
    assert connote.load("en").score(path)["id"].to_list() == ["123456789012", "2", "3"]
    path = workbook(path, Notes=[["text"], ["read me"]], Posts=rows)
    assert texts(path, sheet="notes") == ["read me"]
    for sheet, message in ((None, "Notes, Posts; choose one with --sheet"), ("x", "no sheet 'x'")):
        with pytest.raises(ConnoteError, match=message):
            connote.read(path, sheet=sheet)


@pytest.mark.parametrize(
    "data",
    [
        '[{"text": "a"}, {"text": "b"}]',
        '["a", "b"]',
        '{"data": [\n{"text": "a"},\n{"text": "b"}\n]}\n',
        '{\n "text": "a"\n}\n{\n "text": "b"\n}\n',
        '[{"text": "a"}]\r\n\r\n[{"text": "b"}]\r\n',
        '{"count": 2, "reviews": [{"text": "a"}, {"text": "b"}]}\n',
        '{"text": ["a", "b"], "id": [1, 2]}',
        *(pd.DataFrame({"text": ["a", "b"]}).to_json(orient=way) for way in ("columns", "index", "split", "table")),
        '{"account": {"acct": "x"}, "content": "<p>a</p>"}\n{"content": "", "reblog": {"content": "b"}}\n',
        '{"kind": "Listing", "data": {"children": [{"kind": "t1", "data": {"subreddit": "x", "body": "a"}},'
        '{"kind": "t3", "data": {"title": "b", "selftext": "[removed]"}}]}}',
    ],
)
def test_json_layouts(data, file):
    assert texts(file(data, "posts.json")) == ["a", "b"]


def test_reddit_markup_is_not_text(file):
    records = [{"subreddit": "x", "title": "Title", "selftext": "See [this](https://example.com/a_(b))"}]
    records += [{"body": "&gt; you said\n\nNo >:("}, {"body": "[deleted]"}, {"body": ">_< ouch"}]
    path = file("\n".join(map(json.dumps, records)), "RS.jsonl")
    assert texts(path) == ["Title\nSee this", "No >:(", ">_< ouch"]
    assert dropped(path) == {"not a post": 1}


@pytest.mark.parametrize("damage", [b"", b"broken\n"])
def test_json_values_read_alike_with_and_without_damage_nearby(damage, file, recwarn):
    values = ["1763500000000000001", "1.5", "true", "null", '"x\\ud83d\\ude00"']
    path = file("".join(f'{{"text": "a", "id": {value}}}\n' for value in values).encode() + damage, "a.jsonl")
    assert connote.load("en").score(path)["id"].to_list() == [*values[:3], None, "x😀"]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        *(("a.jsonl", line) for line in (b'{"text": "cut', b"<html>", b'{"text": "\\ud83d"}', b'{"text": "\xff"}')),
        *(("a.jsonl", b'{"text": "%s"}' % half) for half in (rb"\uD83D\uDE00\uDBFF a", rb"\\\ud800\n", rb"\udc00")),
        ("a.jsonl", b"\0" * 50),
        ("a.jsonl", b'{"text": "a"}{"text": "b"}'),
        ("a.csv", b"too,many,cells"),
        ("a.csv", b"caf\xe9,pos"),
    ],
)
@pytest.mark.parametrize("chunk", [32, streams.CHUNK])
def test_damage_is_reported_with_its_line_and_the_rest_is_read(name, line, chunk, file, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK", chunk)
    head, good = ("text,label\n", "é😀,pos\n") if name == "a.csv" else ("\n", '{"text": "é😀"}\n')
    start = (head + good * 3).encode()
    for after, rows in ((b"\n" + good.encode(), [0, 1, 2, 4]), (b"", [0, 1, 2])):
        with pytest.warns(DamageWarning, match="1 damaged record: .*line 5"):
            posts = connote.read(file(start + line + after, name), encoding="utf-8")
        assert posts.select("row", "text").rows() == [(row, "é😀") for row in rows]
    with pytest.raises(ConnoteError, match="mostly damaged"):
        connote.read(file(start + (line + b"\n") * 4, name), encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.json", '[{"text": "a"}, {"te', "cut off"),
        ("a.parquet", "PAR1 and no more", "not a whole Parquet"),
        ("a.xlsx", "text", "not a readable workbook"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as CSV or xlsx"),
        ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(200)), "not a text file"),
        ("a.zip", "PK and no more", "cut off or is no archive"),
    ],
)
def test_files_that_cannot_be_read(name, data, message, file):
    with pytest.raises(ConnoteError, match=message):
        connote.read(file(data, name))


def test_scores_join_back(file):
    path = file("id,text,label,Note\n007,I love it,x,'=1\n,,,\n\n'-a,,y,NA\n9,I hate it,z,\n")
    scores = connote.load("en").score(path, keep=["label", "note"])
    assert scores.select("row", "id", "label", "input_label", "note").rows() == [
        (0, "007", "positive", "x", "=1"),
        (1, "-a", None, "y", "NA"),
        (2, "9", "negative", "z", None),
    ]
    assert dropped(path) == {"blank row": 2}


def test_scores_of_several_files_name_theirs(file, tmp_path):
    paths = [file("text\ngood\n"), tmp_path / "b.parquet"]
    pl.DataFrame({"id": [5, 6], "text": ["bad", None]}).write_parquet(paths[1])
    found = connote.load("en").score(paths).select("file", "row", "id").rows()
    assert found == [(str(paths[0]), 0, None), (str(paths[1]), 0, "5"), (str(paths[1]), 1, "6")]


def test_no_posts_give_the_same_columns(file):
    lexicon = connote.load("en")
    none, some = (lexicon.score(file(data), keep=["label", "text"]) for data in (b"text,label\n", TABLE))
    assert (len(none), none.columns) == (0, some.columns)
