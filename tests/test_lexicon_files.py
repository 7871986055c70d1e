"""Seeds, corrections and lexicons in each format. All samples are made up."""

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import connote
from connote import ConnoteError
from connote.io.writing import FORMATS, write_frames
from connote.lexicon.entries import UNMATCHABLE, completed, respelled, rounded
from connote.lexicon.seeds import load_seeds
from connote.schema import ENTRY_COLUMNS
from connote.text.languages import ENGLISH

BOTH = {"zesty": "positive", "soggy": "negative"}
ALL = BOTH | {"plate": "neutral"}
MPQA = "type={}subj len=1 word1={} pos1=adj stemmed1=n priorpolarity={}\n"
NRC = "{0}\tanticipation\t{1}\n{0}\tnegative\t{2}\n{0}\tpositive\t{3}\n"
SAMPLES = {
    "clues.tff": (MPQA.format("strong", "zesty", "positive") + MPQA.format("weak", "soggy", "negative"), BOTH),
    "positive-words.txt": (
        ";;;\n; Opinion Lexicon: Positive\n;\n\nzesty\nword\n",
        {"zesty": "positive", "word": "positive"},
    ),
    "negative.txt": ("soggy\ncatch 22\n# the end", {"soggy": "negative", "catch 22": "negative"}),
    "AFINN-1.txt": ("zesty\t3\nsoggy\t-2\nsome plate\t0\n", BOTH),
    "nrc.txt": (
        "".join(NRC.format(*row.split()) for row in ("zesty 1 0 1", "soggy 0 1 0", "plate 0 0 0", "soon 1 0 0")),
        ALL,
    ),
    "vader_lexicon.txt": ("zesty\t1.9\t0.5\t[2, 2, 1]\r\nsoggy\t-1.2\t0.4\t[-1, -1, -2]", BOTH),
    "SentiWordNet.txt": (
        "# POS\tID\tPosScore\tNegScore\tSynsetTerms\tGloss\na\t00000001\t0.5\t0\tzesty#1\tlively\n"
        'a\t00000002\t0\t0.5\tsoggy#1 zesty#2\t"wet\nn\t00000003\t0\t0\tplate#1\ta dish\n\t\t\t\t#\t\n',
        ALL,
    ),
    "EmotionLookupTable.txt": (
        "zest*\t3\tnote\nsoggy\t-2\nplate\t1\n",
        {"zest*": "positive", "soggy": "negative", "plate": "neutral"},
    ),
    "rusentilex.txt": (
        "! словарь\nвкусный, Adj, вкусный, positive, opinion\nкислый, Adj, кислый, positive/negative, fact\n",
        {"вкусный": "positive"},
    ),
    "STSLex.csv": (
        "word\tPOS\tlabel\tnegative\tneutral\tpositive\nA-zesty\tadjective\tpositive\t0.1\t0.2\t0.7\n"
        "A-soggy\tadjective\tnegative\t0.6\t0.3\t0.1\nN-plate\tcommon.nouns\tneutral\t0.1\t0.8\t0.1\n",
        ALL,
    ),
    "finance.csv": (
        "Word,Seq_num,Negative,Positive,Uncertainty\nZESTY,1,0,2009,0\nSOGGY,2,2011,0,0\nPLATE,3,-2020,0,2009\n",
        ALL,
    ),
    "tidy.csv": ("word,sentiment\nzesty,joy\nzesty,positive\nsoggy,negative\nplate,litigious\n", BOTH),
    "2007.dic": (
        "%\r1\tfunct\r7\tnegate\r126\tposemo\r127\tnegemo\r%\rzest*\t1\t126\rsoggy\t<of>1/127\rplate\t(1 7)126/7\r",
        {"zest*": "positive", "soggy": "negative", "plate": "neutral"},
    ),
    "2015.dic": (
        "%\n30\taffect (Affect)\n\t31\tposemo (Positive Emotions)\n\t32\tnegemo (Negative Emotions)\n%\n"
        "(so) zesty*\t30\t31\n(53) plate\t31\nsoggy\t30\t32\n",
        {"so zesty": "positive", "soggy": "negative"},
    ),
    "senses.txt": (
        NRC.format("zesty--a, b", 1, 0, 1) + NRC.format("soggy--c", 0, 1, 0) + NRC.format("soggy--d", 0, 0, 0),
        BOTH,
    ),
    "warriner.csv": (",Word,V.Mean.Sum,V.SD.Sum\n1,zesty,6.9,1\n2,soggy,3.5,1\n3,plate,5.2,1\n", ALL),
    "22.dicx": ("DicTerm,Affect,tone_pos,tone_neg\nzesty,X,X,\nsoggy,X,,X\nplate,,,\n", ALL),
    "sourced.csv": ("word,score,source\nzesty,9,mine\nsoggy,1,mine\nplate,5,mine\n", ALL),
    "words_with_pos.csv": ("word,pos,score\nzesty,adj,9\nsoggy,adj,1\nplate,noun,5\n", ALL),
    "signs.csv": ("word,polarity,weight\nzesty,1,2\nsoggy,-1,3\nplate,0,1\n", ALL),
    "sevens.csv": ("word,score\nzesty,7\nsoggy,1\nplate,4\nfine,6\n", ALL | {"fine": "positive"}),
    "signed.tsv": ("term\tvalence\tarousal\nzesty\t0.9\t0\nsoggy\t-0.5\t0\nplate\t0.03\t0\n", ALL),
    "totals.csv": ("word,score\nzesty,2\nsoggy,-1\nplate,0\nTotal,1\n", ALL),
    "excel.csv": ("\ufeffMy words;\r\n;\r\nTerm;Polarity\r\nZesty ;POS\r\nsoggy;Negative\r\nplate;neutral\r\n", ALL),
    "pandas.csv": (",word,score\n0,zesty,2\n1,soggy,-1\n2,plate,0\n", ALL),
    "commas.csv": ("zesty;1,5\nsoggy;−0,5\nplate;0\n", ALL),
    "ratings.tsv": ("word\tvalence\nzesty\t8.1\nsoggy\t2.2\nplate\t5.2\n", ALL),
    "bare.csv": ("zesty,positive\nterm,negative\n", {"zesty": "positive", "term": "negative"}),
    "blanks.txt": ("zesty positive\nsoggy negative\n", BOTH),
    "mixed.lex": ("# made up\nwell_done\tpositive\nsoggy   negative\n", {"well done": "positive", "soggy": "negative"}),
    "quotes.tsv": ('"a\t1\nsoggy\t-1\nb"\t1\n', {'" a': "positive", "soggy": "negative", 'b "': "positive"}),
    "words.jsonl": ('{"word": "zesty", "score": 1}\n{"word": "soggy", "score": -1}\n', BOTH),
    "classes.json": ('{"positive": ["zesty"], "negative": ["soggy"]}', BOTH),
    "words.json": ('{"zesty": 2, "soggy": -1, "plate": 0}', ALL),
}


def labels(table):
    return dict(table.select("word", "label").rows())


@pytest.mark.filterwarnings("ignore:.*check that its words got the right signs")
@pytest.mark.parametrize("name", SAMPLES)
def test_formats(name, file):
    text, expected = SAMPLES[name]
    table = connote.load(file(text, name)).table
    assert labels(table) == expected
    assert table["score"].sign().to_list() == [("negative", "neutral", "positive").index(x) - 1 for x in table["label"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no entries"),
        ("zesty\nsoggy\n", "without labels"),
        ("word,label\nzesty,yum\n", "'zesty' has the label 'yum'"),
        ("word,score\nzesty,#DIV/0!\n", "not a number"),
        ("word,score\nzesty,3\nfine,2\n", "where negative ends"),
        ("word,label\nsoggy,0\nplate,1\nzesty,2\n", "where negative ends"),
        ("word,weight\npoor,1\nnasty,3\nhorrific,5\n", "weights without signs"),
        ("word,score\npoor,1\nbad,2\nawful,4\nhorrific,5\n", "'awful', 'horrific' the wrong sign"),
        ("word,rating\ngood,1\ngreat,3\nexcellent,5\n", "'good' the wrong sign"),
        ("word,rating\ngood,4\nbad,2\ngreat,5\nawful,1\ntable,3\nodd,-1\n", "as signed by its -1"),
        ("word,rating\nsoggy,1\nplate,3\nfine,4\nzesty,5\nodd,9\n", "the rating 9 is off the scale"),
        ("word,pos,label\nzesty,thing,positive\n", "unknown part of speech"),
        ("word,label\nzesty,positive,extra\n", "line 2: 3 cells"),
        ("word,label,score,source\nzesty,negative,2,seed\n", "change one of the two"),
    ],
)
def test_faults_name_the_entry(text, message, file):
    with pytest.raises(ConnoteError, match=message):
        connote.load(file(text, "words.csv"))


def test_seeds_fuse_where_they_agree(file):
    first = file("word,label,score\nZesty,positive,\nSick,negative,1\nsoggy,negative,1\n", "a.csv")
    seed, clashes = load_seeds([first, {"sick": "positive", "soggy": "neg", "plate": "neutral"}], ENGLISH)
    assert seed.rows() == [("plate", "neutral", 0), ("soggy", "negative", -1.5), ("zesty", "positive", 1.5)]
    assert clashes == 1


@pytest.mark.parametrize(
    "text",
    [
        "word,label\nzesty,remove\nsoggy,positive\nplate,positive\nplate,negative\n",
        "\ufeffWord;Label;Score;Note\r\nZesty ;Remove;;no\r\n;;;\r\nSOGGY;Pos;;\r\nplate;;-1,5;\r\n",
        "word\tlabel\tremove\nzesty\t\tx\nsoggy\tpositive\tFALSE\nplate\tnegative\t\n",
        "zesty,remove\nsoggy,positive\nplate,negative",
        "zesty,remove\nsoggy,2\nplate,-1",
    ],
)
def test_corrections_as_typed(text, file):
    corrected = connote.load(ALL).correct(file(text, "fixes.csv"))
    assert labels(corrected.table) == {"soggy": "positive", "plate": "negative"}
    assert set(corrected.table["source"]) == {"corrected"}


def test_a_lexicon_that_went_through_a_spreadsheet(tmp_path):
    lexicon = connote.load({"=)": 2, "-_-": -1.25, "true": 1, "null": -1, "café": 0})
    lexicon.save(tmp_path / "a.tsv")
    cells = pl.read_csv(tmp_path / "a.tsv", separator="\t").with_columns(pl.col("word").replace("true", "TRUE"))
    (tmp_path / "b.csv").write_bytes(cells.write_csv(separator=";", decimal_comma=True).encode("cp1252"))
    write_frames([cells], tmp_path / "c.xlsx")
    for name in ("b.csv", "c.xlsx"):
        assert connote.load(tmp_path / name).table.rows() == lexicon.table.rows()


WORDS = st.sampled_from(["=)", "-_-", "+1", "null", "word", "! a", "; b", "# c", '"', "a_b", "1.0", "'", "good*"])
WORDS |= st.text("ab '\"#;,!=-+@:)_*", min_size=1, max_size=5) | st.text(min_size=1, max_size=4)


@pytest.mark.parametrize("kind", FORMATS)
@settings(max_examples=20, derandomize=True, database=None, deadline=None)
@given(st.dictionaries(WORDS, st.integers(-4000, 4000), max_size=12))
@example(scores={"'=": 0, "=)": 1})
def test_save_and_load_round_trip(tmp_path_factory, kind, scores):
    rows = [(word, "negative" if n < 0 else "positive", n / 1000, abs(n)) for word, n in {**scores, "a": 1}.items()]
    table = respelled(pl.DataFrame(rows, ["word", "label", "score", "count"], orient="row"), ENGLISH)
    table = table.filter(~pl.any_horizontal(UNMATCHABLE.values())).drop("typed")
    lexicon = connote.Lexicon(rounded(completed(table.unique("word"), ENGLISH)), {"note": "é"})
    lexicon.save(path := tmp_path_factory.getbasetemp() / f"trip.{kind}")
    loaded = connote.load(path)
    assert loaded.table.schema == ENTRY_COLUMNS
    assert loaded.table.rows() == lexicon.table.rows()
    assert loaded.card["note"] == "é"


@pytest.mark.parametrize(("card", "message"), [("[]", "not a lexicon's card"), ('{"format_version": 99}', "upgrade")])
def test_cards_that_cannot_be_used(card, message, file, tmp_path):
    connote.load(ALL).save(tmp_path / "a.tsv")
    file(card, "a.card.json")
    with pytest.raises(ConnoteError, match=message):
        connote.load(tmp_path / "a.tsv")
