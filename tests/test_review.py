"""`connote review` without a browser. tests/pages has the page."""

import base64
import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import polars as pl
import pytest

import connote

WORDS = {"good": 2, "late": -1, "delay*": -2}
CHANGE = {"put": [{"word": "Late", "pos": "any", "label": "neutral"}], "drop": []}


def send(served, name, fields=None, *, path=None, **headers):
    """The status and the text of the answer. Without `fields`, it is a GET."""
    address = urlsplit(served.url)
    connection = HTTPConnection(address.netloc, timeout=30)
    headers = {"Origin": f"http://{address.netloc}"} | {name.replace("_", "-"): cell for name, cell in headers.items()}
    connection.request(
        "GET" if fields is None else "POST",
        (path or address.path) + name,
        None if fields is None else json.dumps(fields),
        {name: value for name, value in headers.items() if value is not None},
    )
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def ask(served, request, **fields):
    status, text = send(served, request, fields)
    assert status == 200, text
    return json.loads(text)


def put(served, word, **cells):
    return ask(served, "change", put=[{"word": word, "pos": "any", **cells}], drop=[])


@pytest.fixture
def served(tmp_path):
    with connote.review(WORDS, corrections=tmp_path / "c.csv", output=tmp_path / "out.tsv") as served:
        yield served


@pytest.mark.parametrize(
    "stranger",
    [
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": None},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"path": "/"},
        {"path": "/guess/"},
    ],
)
def test_only_its_own_page_is_answered(served, stranger):
    assert send(served, "change", CHANGE, **stranger)[0] == 403
    assert not served.corrections.exists()
    assert send(served, "change", CHANGE)[0] == 200 and served.lexicon["late"]["score"] == 0


def test_the_page_needs_the_secret_and_our_host(served):
    assert [send(served, "", **how)[0] for how in ({}, {"path": "/"}, {"Host": "other.example"})] == [200, 403, 403]
    assert send(served, "explain", {"text": ""}, Content_Length=str(1 << 30))[0] == 413


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"word": "late", "label": "positive", "score": 1e6}, "scores run from −10 to 10"),
        ({"word": "late", "label": "positive", "score": -3}, "late"),
        ({"word": "@someone", "label": "positive"}, "@someone"),
    ],
)
def test_what_a_build_would_refuse_is_not_saved(served, row, message):
    status, text = send(served, "change", {"put": [row], "drop": []})
    assert (status, message in text, served.corrections.exists()) == (422, True, False)


def test_edits_by_hand_and_notes_are_kept(served, tmp_path):
    served.corrections.write_text("word,label,why\ngood,remove,too vague\n")
    put(served, "=)", label="positive")
    assert pl.read_csv(served.corrections)["word", "why"].rows() == [("good", "too vague"), ("'=)", None)]
    written = connote.load(tmp_path / "out.tsv")
    assert ("good" in written, written["=)"]["label"]) == (False, "positive")


def test_notes_stay_with_their_entries(served):
    served.corrections.write_text("Term,pos,rating,source\nGood,noun,0,a\ngood,adjective,3,b\nlate,,-2,c\n")
    ask(served, "change", put=[{"word": "good", "pos": "adjective", "score": 1}], drop=[{"word": "late", "pos": "any"}])
    saved = pl.read_csv(served.corrections)["word", "label", "score", "source"].rows()
    assert saved == [("Good", None, 0, "a"), ("late", "unchanged", None, "c"), ("good", "positive", 1, "b")]
    assert served.lexicon["late"]["score"] == WORDS["late"]


def test_the_output_follows_an_edit_by_hand_and_keeps_later_edits(tmp_path):
    with connote.review(WORDS, corrections=tmp_path / "c.csv", output=tmp_path / "out.tsv") as served:
        served.corrections.write_text("word,label\nlate,positive\n")
    edited = connote.load(tmp_path / "out.tsv").correct({"late": "intensifier"})
    with connote.review(edited, corrections=tmp_path / "d.csv") as served:
        put(served, "zorble", label="negative")
        assert (served.lexicon["late"]["label"], served.lexicon["late"]["shifter"]) == ("positive", "intensifier")


def test_a_chosen_file_is_read_as_a_build_reads_it(served):
    content = base64.b64encode("Word\tScore\nGrim\t-2,5\n".encode("utf-16")).decode()
    rows = ask(served, "parse", content=content)
    assert rows == [{"word": "grim", "pos": "any", "label": "negative", "score": -2.5}]


def test_a_builds_own_corrections_can_be_taken_back(rail_posts, tmp_path):
    plain = connote.build(rail_posts, method="two-step")
    corrections = {"rammed": "positive", "good": "remove", "zorble": "negative"}
    connote.build(rail_posts, method="two-step", corrections=corrections).save(tmp_path / "l.tsv")
    (tmp_path / "l.corrections.csv").write_text("word,label\nstaff,negative\n")
    with connote.review(tmp_path / "l.tsv") as served:
        rows = ask(served, "change", put=[], drop=[])["rows"]
        assert {row["word"]: row["label"] for row in rows} == corrections | {"staff": "negative"}
        ask(served, "change", put=[], drop=rows)
    with connote.review(tmp_path / "l.tsv") as served:
        assert served.lexicon.table.sort("word", "pos").equals(plain.table.sort("word", "pos"))


def test_figures_on_other_posts_are_those_of_evaluate(rail_posts, tmp_path):
    with connote.review(WORDS, rail_posts, corrections=tmp_path / "c.csv") as served:
        put(served, "rammed", label="negative")
        measured = ask(served, "measure")
        assert measured["after"]["auc"] > measured["before"]["auc"] and measured["mended"] > measured["spoiled"]
        (expected,) = connote.evaluate_posts(rail_posts, [served.lexicon])["lexicons"].values()
        assert measured["after"]["macro_recall"] == pytest.approx(expected["macro_recall"], abs=0.005)


def test_posts_that_the_lexicon_learned_from_are_not_called_held_out(rail_posts, rail_lexicon, tmp_path):
    with connote.review(rail_lexicon, pl.read_csv(rail_posts)[:700], corrections=tmp_path / "c.csv") as served:
        assert "are not held out" in ask(served, "measure")["about"]


def test_it_overwrites_no_input_and_takes_no_busy_port(served, file):
    lexicon = file("word,score\ngood,2\n", "words.csv")
    for outputs in ({"corrections": lexicon}, {"output": lexicon}):
        with pytest.raises(connote.ConnoteError, match="input"):
            connote.review(lexicon, **outputs)
    with pytest.raises(connote.ConnoteError, match="can't be used"):
        connote.review(lexicon, port=urlsplit(served.url).port)


def test_neutral_overrules_a_score_that_was_left_beside_it():
    with pytest.warns(connote.EntryWarning, match="labelled neutral"):
        corrected = connote.load(WORDS).correct({"word": ["late"], "label": ["neutral"], "score": [-3]})
    assert corrected.score_text("late").score == 0
