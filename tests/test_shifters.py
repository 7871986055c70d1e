"""What each kind of shifter does, on a lexicon whose numbers can be followed by hand."""

import json

import polars as pl
import pytest

import connote

HEADER = "word,score,shifter,after_positive,after_negative,after_reach,before_positive,before_negative,before_reach,"
TABLE = f"""{HEADER}potential,rising,band
good,2
bad,-2
crime,-1,,,,,,,,,-2
sales,0,,,,,,,,,1
work,0,,,,,,,,1.5
why not,0.5
let ... down,-3
not,0,negator,-1,-0.5,3
нет,0,negator,-1,-1,2,-1,-1,2
very,0,intensifier,2,2,1
can't ... enough,0,intensifier,3,3,3
damn,-1,expletive,2,2,1
too,0,excess,-1,2,1
rose,0,rise,1,1,2,1,1,3
fell,0,fall,-1,-1,2,-1,-1,3
plunged,-1,fall,,,,-2,-2,3
down ... %,-1,fall,,,,-1,-1,3
lacks,0,removal,-1,-1,3
if,0,condition,0.25,0.25,clause
used to,0,past,-0.5,0,clause
?,0,question,,,,0.1,0.1,sentence
. is it,0,question,0.5,0.5,clause
but,0,contrast,2,2,sentence,0.5,0.5,sentence
not .,0,answer,,,,-1,-1,sentence
yes,0,answer,,,,1,1,sentence
!,0,exclamation,,,,1.5,1.5,sentence
and,0,boundary
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    rows = [line + "," * (11 - line.count(",")) for line in TABLE.splitlines()]
    (path := tmp_path_factory.mktemp("shifters") / "lexicon.csv").write_text("\n".join(rows), "utf-8")
    return path


@pytest.fixture(scope="module")
def lexicon(path):
    return connote.load(path, language="en")


SCORES = {
    "not good": -2,
    "not at all good": -2,
    "not at all that good": 2,
    "not cheap and good": 2,
    "not, good": 2,
    "not very bad": 2,
    "not not good": -2,  # the second ends the first one's reach
    "why not good": -1.5,  # the phrase scores, and still negates
    "work": 0,
    "does not work": -1.5,
    "lacks work": -1.5,
    "not lacks good": 1,  # the inner one makes it negative, and the outer one acts on that
    "bad нет": 2,
    "not bad нет": 1,
    "good нет bad": 4,  # it found something after it
    "too good": -2,
    "too bad": -4,
    "damn": -1,
    "damn good": 4,
    "can't call it good enough": 6,
    "can't call it good": 2,
    "they let us all down": -3,
    "they let, down": 0,
    "sales": 0,
    "sales rose": 1,
    "sales fell": -1,
    "sales down 5%": -1,
    "it is down 5%": -1,
    "crime": -1,
    "crime rose": -2,
    "crime plunged": 4,
    "it plunged": -1,
    "crime has not fell": -2,
    "good, then fell": 2,
    "good fell": 2,  # only things rise and fall
    "if it is cheap and good, bad": 0.5 - 2,
    "used to be good but is bad": -0.5 * 2 * 0.5 - 4,
    "used to be bad": 0,
    "bad. good?": -2 + 0.2,
    "good? it is not.": -2,
    "good? yes": 2,
    "good, but it is not": -2,
    "good, but it is not!": -3,
    "good, but it is not cheap": 1,
    "good. it is not.": 2,  # nothing was left open
    "good? well. it is not.": 0.2,
    'good, but it is not "cheap"': 1,
    "good, but it is not #cheap": 1,
    'not "good"': -2,
    "crime very fell": 4,
    "if bad. bad": -0.5 - 2,
    "#notgoingtodaygood": -2,
    "#notgoingtostaytodaygood": 2,
    "bad. is it good": -2 + 1,
    "this is it good": 2,
    "good!": 3,
    "good! good": 5,  # shifted differently, so no repeat
}


@pytest.mark.parametrize(("text", "score"), SCORES.items())
def test_scores_and_their_explanations(lexicon, text, score):
    explanation = lexicon.explain(text)
    assert explanation.score == lexicon.score_text(text).score == pytest.approx(score)
    assert sum(part.contribution for part in explanation.parts) == pytest.approx(score)
    for part in explanation.parts:
        product = pl.Series([1.0, *(shift.multiplier for shift in part.shifts)]).product()
        assert part.contribution == pytest.approx(part.entry_score * product, abs=1e-4)


@pytest.mark.filterwarnings("ignore::connote.LanguageWarning")
def test_no_shifter_reaches_into_another_post(lexicon):
    assert lexicon.score(list(SCORES))["score"].to_list() == pytest.approx(list(SCORES.values()))


def test_an_explanation_names_the_word_behind_each_multiplier(lexicon, path, run):
    text = "It used to be not VERY bad!"
    (part,) = lexicon.explain(text).parts
    assert [(text[s.start : s.end], s.rule, s.multiplier) for s in part.shifts] == [
        ("VERY", "intensified", 2),
        ("not", "negated", -0.5),
        ("used to", "in the past", -0.5),
        ("!", "exclaimed", 1.5),
    ]
    assert "bad  (-2 × 2 intensified: very × -0.5 negated: not" in run("explain", text, "--lexicon", path)[1]
    as_json = json.loads(run("explain", text, "--lexicon", path, "--json")[1])
    assert as_json["parts"][0]["shifts"][2]["word"] == "used to"


@pytest.mark.parametrize("ending", ["tsv", "csv", "parquet", "xlsx", "jsonl"])
def test_shifters_survive_saving(lexicon, tmp_path, ending):
    lexicon.save(tmp_path / f"saved.{ending}")
    again = connote.load(tmp_path / f"saved.{ending}")
    assert again.table.equals(lexicon.table)
    assert again.card["format_version"] == 4


@pytest.mark.parametrize(
    ("corrections", "text", "score"),
    [
        ({"not": "remove"}, "not good", 2),
        ({"not": -1}, "not good", -3),
        ({"hardly": "negator"}, "hardly good", -1),
        ({"very": "softener"}, "very good", 1.2),
        ({"word": ["not"], "after_positive": [-0.25]}, "not good. not bad", -0.5 + 1),
        ({"word": ["not"], "after_reach": [5]}, "not at all that good", -2),
        ({"word": ["damn"], "shifter": ["none"]}, "damn good", 1),
        ({"word": ["wages"], "rising": [2.5]}, "wages fell", -2.5),
        ({"word": ["good"], "potential": [0]}, "not good", 0),
        ({"word": ["very"], "before_negative": [2], "before_reach": [1]}, "crime fell very", 4),
        ({"word": ["very"], "before_negative": [2]}, "crime very fell", 4),
        ({"word": ["if"], "after_positive": [1], "after_negative": [0]}, "if bad. bad", -2),
        ({"far from": "negator", "sadly far from": -1}, "sadly far from good", -2),
        ({"word": ["sick", "sick"], "label": ["positive", None], "exact": [None, 1]}, "sick", 1.5),
        ({"used": "positive"}, "used to be good", -1),
        ({"very": "none"}, "very good", 2),
        ({"work": "neutral"}, "does not work", 0),
        ({"crime": -3}, "crime fell", 2),
        ({"crime": "neutral"}, "crime fell", 0),
    ],
)
def test_corrections(lexicon, corrections, text, score):
    assert lexicon.correct(corrections).score_text(text).score == score


def test_a_word_list_follows_its_language_and_can_add_to_it():
    plain = connote.load({"good": 2, "bad": -2})
    assert (len(plain), plain.score_text("not good").score) == (2, -1)
    assert plain.correct({"lacks": "removal"}).score_text("not good, lacks bad").score == pytest.approx(-1 + 1.4)
    assert plain.correct({"not": "remove"}).score_text("not good, never bad").score == pytest.approx(2 + 0.4)


def test_a_change_to_a_shifter_is_not_hidden_by_its_phrases(lexicon):
    changed = lexicon.correct({"not good": -3}).table.with_columns(source=pl.lit("learned"))
    assert connote.load(changed).correct({"word": ["not"], "after_positive": [-0.5]}).score_text("not good").score == -1


def test_a_cell_alone_leaves_the_score_as_it_was():
    plain = connote.load({"annoy*": -2, "good": 2}).correct({"word": ["annoyed"], "repeats": [1]})
    assert plain.score_text("annoyed annoyed").score == -4


def test_an_edited_label_or_a_deleted_column(lexicon):
    relabelled = pl.when(pl.col("word") == "crime").then(pl.lit("neutral")).otherwise("label")
    with pytest.warns(connote.EntryWarning, match="were edited"):
        assert connote.load(lexicon.table.with_columns(label=relabelled)).score_text("crime rose").score == 0
    with pytest.warns(connote.EntryWarning, match="lacks its column shifter"):
        assert connote.load(lexicon.table.drop("shifter")).score_text("not good").score == -1


def test_an_ignored_shifter_loses_only_its_score(lexicon):
    ignoring = connote.load(lexicon, ignore="damn,not,used")
    assert [ignoring.score_text(text).score for text in ("damn", "damn good", "not good", "used to be good")] == [
        0,
        4,
        -2,
        -1,
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("meh,0,negater,,", "kind 'negater'; use intensifier"),
        ("meh,0,negator,-1,far", "the reach 'far'"),
        ("meh,0,,-1,", "give it a `shifter`"),
        ("meh,0,question,,3", "needs after_positive"),
        ("meh,0,negator,minus,", "not a number"),
    ],
)
def test_a_mistyped_shifter_is_named(file, lexicon, row, message):
    path = file(f"word,score,shifter,after_positive,after_reach\nbad,-2,,,\n{row}\n")
    for use in (connote.load, lexicon.correct):
        with pytest.raises(connote.ConnoteError, match=f"'meh'.*{message}"):
            use(path)


def test_a_build_keeps_shifters_without_scores_and_takes_corrections_of_them(rail_lexicon, rail_posts, tmp_path):
    assert {rail_lexicon.score_text(text).score for text in ("not", "no", "!", "but", "very", "if", "?")} == {0}
    assert rail_lexicon["used to"]["shifter"] == "past"
    fixes = {"word": ["not"], "after_positive": [-2]}
    connote.build(rail_posts, corrections=fixes, state=tmp_path / "state")
    updated = connote.update(tmp_path / "state", ["one more lovely trip"])
    assert updated.explain("not lovely").parts[-1].shifts[0].multiplier == -2
