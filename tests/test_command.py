import json
import subprocess
import sys

import pytest


def test_build_then_score_and_explain(run, rail_posts, tmp_path):
    lexicon = tmp_path / "lexicon.tsv"
    status, out, err = run("build", rail_posts, "-o", lexicon)
    assert (status, out) == (0, "")
    assert "Read 1,000 posts in English (recognised)" in err and "the bundled lexicon: AUC" in err
    assert json.loads((tmp_path / "lexicon.card.json").read_text())["format_version"] == 4
    header, row = run("score", "--text", "replacement bus again", "--lexicon", lexicon)[1].splitlines()
    assert (header, row[:11]) == (
        "row,label,score,positive,negative,matched,p_negative,p_neutral,p_positive,valence",
        "0,negative,",
    )
    explained = json.loads(run("explain", "replacement bus again", "--lexicon", lexicon, "--json")[1])
    assert explained["score"] == float(row.split(",")[2])
    assert "no test" in run("evaluate", "posts", rail_posts, "--lexicon", lexicon)[2]


def test_tables_are_printed(run, rail_posts):
    assert "PosNegNeu" in run("evaluate", "words", rail_posts, "--method", "timeseries", "--folds", 2)[1]
    assert "significantly above" in run("evaluate", "posts", rail_posts, "--protocol", "paper")[1]


def test_tag_writes_a_line_a_post(run, tmp_path):
    (posts := tmp_path / "posts.txt").write_text("I agree\n\n")
    lines = [json.loads(line) for line in run("tag", posts)[1].splitlines()]
    assert lines == [{"tokens": ["I", "agree"], "tags": ["O", "V"]}, {"tokens": [], "tags": []}]


def test_control_codes_in_a_post_do_not_reach_the_terminal(run):
    assert "\x1b" not in run("explain", "good \x1b[2J day")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["build", "absent.csv", "-o", "out.tsv"], "absent.csv: no such file"),
        (["build", "posts.csv", "-o", "posts.csv"], "also an input"),
        (["build", "posts.csv", "-o", "out.tsv", "--report", "out.tsv"], "two outputs"),
        (["build", "posts.csv", "-o", "out.doc"], "can't tell the format"),
        (["build", "posts.csv", "-o", "out.tsv", "--seeds", "absent.tsv"], "absent.tsv"),
        (["build", "posts.csv", "--threshold", "2"], "from 0.5 to 1"),
        (["build", "posts.csv", "--metod", "blend"], "--metod"),
        (["score"], "--text"),
    ],
)
def test_bad_input_gets_one_line_and_no_output(run, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.csv").write_text("text\ngood day\n")
    status, out, err = run(*arguments)
    assert status and not out and message in err and err.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["posts.csv"]


@pytest.mark.parametrize(("arguments", "heavy"), [(["--help"], "numpy"), (["score", "--text", "a"], "sklearn")])
def test_a_command_imports_only_what_it_needs(arguments, heavy):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "connote", *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0 and "connote.cli" in done.stderr and heavy not in done.stderr
