import re

import polars as pl
import pytest
from afinn import Afinn
from vaderSentiment import vaderSentiment as vader

import connote
from connote.errors import ConnoteError
from connote.lexicon.exports import VADER_RULE_WORDS

ENTRIES = [
    ("good", "any", "positive", 1.5),
    ("vile", "any", "negative", -9.0),
    ("fine", "any", "positive", 0.75),
    ("fine", "verb", "negative", -1.5),
    ("on hold", "any", "negative", -2.25),
    ("#fail", "any", "negative", -1.5),
    ("abandon*", "any", "negative", -1.5),
    (":D", "emoticon", "positive", 3.0),
    (":(", "any", "negative", -1.5),
    ("😀", "any", "positive", 1.5),
    ("!", "any", "neutral", 0.2),
    ("not", "any", "neutral", -0.3),
    ("very", "any", "neutral", 0.1),
    ("table", "any", "neutral", 0.0),
]


@pytest.fixture
def export(tmp_path):
    table = pl.DataFrame(ENTRIES, ["word", "pos", "label", "score"], orient="row").with_columns(language=pl.lit("en"))
    path = tmp_path / "exported.txt"
    return lambda format: (connote.load(table).export(path, format), path.read_text("utf-8").splitlines(), str(path))


def test_vader_scores_with_our_entries_and_its_own_rules(export):
    left_out, lines, path = export("vader")
    analyser = vader.SentimentIntensityAnalyzer(path)
    assert analyser.lexicon == {"good": 1.8, "vile": -4, "fine": 0.9, ":d": 3.6, ":(": -1.8}
    sums = {
        "Good.": 1.8,
        "not good": 1.8 * vader.N_SCALAR,
        "very good": 1.8 + vader.B_INCR,
        "ha :D": 3.6 + vader.C_INCR,
    }
    for text, total in sums.items():
        assert analyser.polarity_scores(text)["compound"] == round(vader.normalize(total), 4)
    once = ["other parts of speech of a word", "phrases", "wildcards", "emoji", "punctuation", "hashtags and the like"]
    assert left_out == dict.fromkeys([*once, "no score"], 1) | {"negators and intensifiers": 2}
    assert len(lines) + sum(left_out.values()) == len(ENTRIES)
    assert VADER_RULE_WORDS.issubset([*vader.NEGATE, *vader.BOOSTER_DICT])


def test_afinn_scores_with_our_entries(export):
    left_out, lines, path = export("afinn")
    afinn = Afinn()
    afinn.setup_from_file(path, word_boundary=False)
    assert afinn.scores("GOOD, vile, fine, on hold #fail :D 😀 table") == [2, -5, 1, -3, -2, 4, 2]
    assert left_out == {"other parts of speech of a word": 1, "wildcards": 1, "too weak for whole numbers": 4}
    assert len(lines) + sum(left_out.values()) == len(ENTRIES)


def test_liwc_layout(export):
    left_out, lines, _ = export("liwc")
    assert lines[:4] == ["%", "1\tpositive", "2\tnegative", "%"]
    assert lines[4:] == ["#fail\t2", ":d\t1", "abandon*\t2", "fine\t1", "good\t1", "on hold\t2", "vile\t2", "😀\t1"]
    assert left_out == {"other parts of speech of a word": 1, "neutral": 4, "signs that the format reserves": 1}


def test_sentiwordnet_layout(export):
    left_out, (header, *lines), path = export("sentiwordnet")
    assert header == "# POS\tID\tPosScore\tNegScore\tSynsetTerms\tGloss"
    assert all(re.fullmatch(r"[anrv]\t\d{8}\t[01]\.\d+\t[01]\.\d+\t[^\s#]+#1\t\w+", line) for line in lines)
    assert left_out == {"parts of speech that WordNet lacks": 1, "hashtags": 1, "wildcards": 1}
    assert len({line.split("\t")[1] for line in lines}) == len(lines) == 4 * 10
    again = connote.load(path)
    labels = [again.get(*entry)["label"] for entry in (("fine", "verb"), ("fine", "adjective"), ("on hold",))]
    assert labels == ["negative", "positive", "negative"]


@pytest.mark.parametrize("code", ["en", "ru"])
def test_a_bundled_lexicon_loads_whole_in_both_tools(code, run, tmp_path):
    for format, read in (
        ("vader", lambda p: vader.SentimentIntensityAnalyzer(p).lexicon),
        ("afinn", Afinn.read_word_file),
    ):
        status, _, err = run("export", code, "-o", path := str(tmp_path / format), "--format", format)
        assert status == 0
        assert f"Exported {len(read(path)):,} of {len(connote.load(code)):,} entries" in err
        assert ("lemmatise" in err) == (code == "ru")


def test_nothing_to_export_and_an_unknown_format(tmp_path):
    lexicon, path = connote.load({"table": "neutral"}), tmp_path / "out.txt"
    assert lexicon.export(path, "afinn") == {"too weak for whole numbers": 1}
    assert Afinn.read_word_file(str(path)) == {}
    with pytest.raises(ConnoteError, match="'nrc'; choose from vader"):
        lexicon.export(path, "nrc")
