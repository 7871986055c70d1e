import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import liwc
import nltk
import polars as pl
import pytest
from afinn import Afinn
from nltk.corpus.reader import SentiWordNetCorpusReader, WordNetCorpusReader
from nltk.sentiment.vader import SentimentIntensityAnalyzer as NltkVader
from nltk.sentiment.vader import VaderConstants
from vaderSentiment import vaderSentiment as vader

import connote
from conftest import CASES
from connote.errors import ConnoteError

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


def has_quanteda():
    command = ["Rscript", "-e", 'find.package("quanteda")']
    return shutil.which("Rscript") and subprocess.run(command, capture_output=True).returncode == 0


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


@pytest.fixture
def nltk_data(tmp_path, monkeypatch):
    """NLTK reads only from the folders on its path."""
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    return tmp_path


def test_both_vaders_load_the_bundled_lexicon_and_keep_their_rules(nltk_data):
    connote.load("en").export(path := nltk_data / "vader.txt", "vader")
    rule_words = {*vader.NEGATE, *vader.BOOSTER_DICT, *VaderConstants.NEGATE, *VaderConstants.BOOSTER_DICT, "least"}
    for analyser in (vader.SentimentIntensityAnalyzer(str(path)), NltkVader(path.name)):
        assert len(analyser.lexicon) > 10_000
        assert rule_words.isdisjoint(analyser.lexicon)
        negated, plain, boosted = (
            analyser.polarity_scores(f"{word} good")["compound"] for word in ("rarely", "", "quite")
        )
        assert negated < 0 < plain < boosted


def test_afinn_scores_with_our_entries(export):
    left_out, lines, path = export("afinn")
    afinn = Afinn()
    afinn.setup_from_file(path, word_boundary=False)
    assert afinn.scores("GOOD, vile, fine, on hold #fail :D 😀 table") == [2, -5, 1, -3, -2, 4, 2]
    assert left_out == {"other parts of speech of a word": 1, "wildcards": 1, "too weak for whole numbers": 4}
    assert len(lines) + sum(left_out.values()) == len(ENTRIES)


LIWC_LINES = ["#fail\t2", ":d\t1", "abandon*\t2", "fine\t1", "good\t1", "on hold\t2", "vile\t2", "😀\t1"]


def test_liwc_loads_in_its_reader_and_in_ours(export):
    left_out, lines, path = export("liwc")
    assert lines == ["%", "1\tpositive", "2\tnegative", "%", *LIWC_LINES]
    assert left_out == {"other parts of speech of a word": 1, "neutral": 4, "signs that the format reserves": 1}
    parse, _ = liwc.load_token_parser(path)
    assert [list(parse(word)) for word in ("good", "abandoned", "table")] == [["positive"], ["negative"], []]
    assert connote.load(path).score(["good", "abandoned", "on hold"])["score"].to_list() == [1.5, -1.5, -1.5]


def test_liwc_has_no_phrase_with_a_number(tmp_path):
    left_out = connote.load(CASES / "lexicons" / "digits.tsv").export(path := tmp_path / "out.dic", "liwc")
    assert left_out == {
        "phrases with a number, which would be read as a category": 3,
        "signs that the format reserves": 2,
    }
    assert path.read_text().splitlines()[4:] == ["us\t1"]


def test_letters_that_we_fold_are_exported_as_people_write_them(tmp_path):
    connote.load({"Spaß": 2, "κακός": -2}, language="de").export(path := tmp_path / "out.txt", "afinn")
    assert set(Afinn.read_word_file(str(path))) == {"spass", "spaß", "κακός"}


@pytest.mark.skipif(not has_quanteda(), reason="needs R and quanteda")
def test_quanteda_reads_every_entry_as_it_was_written(tmp_path):
    lexicon = connote.load("en").correct(CASES / "lexicons" / "digits.tsv")
    lexicon.export(path := tmp_path / "out.dic", "liwc")
    code = 'd <- quanteda::dictionary(file="out.dic"); writeLines(paste0(unlist(d), "\\t", rep(1:2, lengths(d))))'
    done = subprocess.run(
        ["Rscript", "-e", code], cwd=tmp_path, env=os.environ | {"LC_ALL": "C.UTF-8"}, capture_output=True, check=True
    )
    assert sorted(done.stdout.decode().splitlines()) == sorted(path.read_text("utf-8").splitlines()[4:])


def write_wordnet(folder, senses):
    """WordNet's files for some invented senses, each a tag and its words. An id is a position in a file."""
    folder.mkdir(parents=True)
    for name in WordNetCorpusReader._FILES:
        (folder / name).touch()
    (folder / "lexnames").write_text("00\tall\t0\n")
    for tag, name in {"a": "adj", "n": "noun", "r": "adv", "v": "verb"}.items():
        data, offsets = "  1 WordNet 3.0 Copyright none\n", {}
        for words in (words.split() for own, words in senses if own == tag):
            for word in words:
                offsets.setdefault(word, []).append(f"{len(data):08}")
            data += (
                f"{len(data):08} 00 {tag} {len(words):02x} {' 0 '.join(words)} 0 000 {'00 ' * (tag == 'v')}| made up\n"
            )
        (folder / f"data.{name}").write_text(data, newline="\n")
        lines = (f"{word} {tag} {len(ids)} 0 {len(ids)} 0 {' '.join(ids)}\n" for word, ids in offsets.items())
        (folder / f"index.{name}").write_text("".join(lines), newline="\n")


@pytest.mark.filterwarnings("ignore:The multilingual")
def test_nltk_finds_each_word_of_the_sentiwordnet_export(export, nltk_data, monkeypatch):
    senses = [("a", "blue"), ("a", "good"), ("a", "vile"), ("a", "fine"), ("a", "good vile"), ("v", "fine")]
    write_wordnet(folder := nltk_data / "corpora" / "wordnet", [*senses, ("r", "on_hold"), ("n", "chair")])
    monkeypatch.setattr(nltk.corpus, "wordnet", WordNetCorpusReader(str(folder), None))
    left_out, _, path = export("sentiwordnet")
    reader = SentiWordNetCorpusReader(str(nltk_data), [Path(path).name])

    def scores(word, tag):
        return [(sense.pos_score(), sense.neg_score()) for sense in reader.senti_synsets(word, tag)]

    assert scores("good", "a") == [(1, 0), (0.5, 0.5)]
    assert (scores("fine", "a"), scores("fine", "v"), scores("on_hold", "r")) == ([(1, 0)], [(0, 1)], [(0, 1)])
    assert scores("blue", "a") == scores("chair", "n") == []
    assert len(list(reader.all_senti_synsets())) == 6
    assert left_out["words that WordNet lacks"] == 6


def test_without_wordnet_the_ids_are_those_of_no_sense(export, monkeypatch):
    monkeypatch.setitem(sys.modules, "nltk.corpus", None)
    with pytest.warns(match="install nltk and its wordnet"):
        left_out, (header, *lines), path = export("sentiwordnet")
    assert header == "# POS\tID\tPosScore\tNegScore\tSynsetTerms\tGloss"
    assert all(re.fullmatch(r"[anrv]\t9\d{7}\t[01]\.\d+\t[01]\.\d+\t[^\s#]+#1\t.+", line) for line in lines)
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
