import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import connote
from connote.errors import ConnoteError
from connote.sklearn import LexiconFeatures

ENTRIES = [
    ("good", "any", "positive", 1.5, 9),
    ("bad", "any", "negative", -2.0, 8),
    ("can't wait", "any", "positive", 2.5, 3),
    ("<3", "any", "positive", 1.0, 2),
    ("fine", "verb", "negative", -1.0, 1),
    ("fine", "adjective", "positive", 1.0, 5),
]


@pytest.fixture(scope="module")
def lexicon():
    table = pl.DataFrame(ENTRIES, ["word", "pos", "label", "score", "count"], orient="row")
    return connote.load(table.with_columns(language=pl.lit("en")))


def test_look_up(lexicon):
    assert len(lexicon) == 6
    assert list(lexicon) == [entry[0] for entry in ENTRIES]
    assert [word in lexicon for word in ("GOOD", "Can’t  wait", "train", "", None, 3)] == [True] * 2 + [False] * 4
    assert (lexicon["Bad"]["score"], lexicon["fine"]["pos"]) == (-2, "adjective")
    assert (lexicon.get("fine", "verb")["score"], lexicon.get("good", "verb")["score"]) == (-1, 1.5)
    assert lexicon.get("fine", "adverb") is None
    for absent in ("train", None, 0):
        with pytest.raises(KeyError):
            lexicon[absent]


def test_data_frames_and_pickling(lexicon):
    assert pl.from_pandas(lexicon.to_pandas()).to_dicts() == lexicon.to_polars().to_dicts() == lexicon.table.to_dicts()
    assert lexicon.top(1)["word"].to_list() == ["can't wait", "bad"]
    copy = pickle.loads(pickle.dumps(lexicon))
    assert copy.table.equals(lexicon.table)
    assert copy.score_text("good, bad").score == -0.5


def test_pandas_in_gives_pandas_out_with_the_callers_index(lexicon):
    posts = pd.DataFrame({"text": ["good", "bad", None, "bad", "good"]}, index=list("abccd"))[1:]
    for given in (posts, posts.text, [posts[:1], posts[1:]], iter([posts[:2], posts[2:]])):
        assert posts.assign(score=lexicon.score(given)["score"])["score"].tolist() == [-2, 0, -2, 1.5]
    assert connote.read(posts).index.equals(posts.index)
    assert connote.tag(posts.text, language="en").loc["b", "tokens"] == ["bad"]
    assert lexicon.score(posts[:0]).columns.tolist() == lexicon.score(["a"]).columns
    assert isinstance(lexicon.score(pl.Series(["good"])), pl.DataFrame)


@pytest.mark.parametrize(
    "form", [list, iter, lambda texts: pd.Series(texts, dtype=object), lambda texts: {"text": texts}]
)
def test_lone_surrogates_and_missing_values(lexicon, form):
    texts = ["good \ud83d", pd.NA, np.float32("nan")]
    assert (
        list(lexicon.score(form(texts))["score"]) == [lexicon.score_text(text).score for text in texts] == [1.5, 0, 0]
    )
    assert (lexicon.explain(texts[0]).score, "\ud83d" in lexicon) == (1.5, False)


def test_a_string_in_a_list_is_a_post_unless_it_leads_to_a_file(lexicon, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for texts in (["node.js"], ["Vue.js", "d3.js"], ["and/or"], ["."], ["*"], ["42"]):
        assert len(lexicon.score(texts)) == len(texts)
    with pytest.warns(match="no file 'posts.csv'"):
        assert lexicon.score(["posts.csv"])["score"].to_list() == [0]
    file("text\ngood\n")
    assert lexicon.score(["posts.csv"])["score"].to_list() == [1.5]
    with pytest.raises(ConnoteError, match=r"psots\.csv: no such file"):
        lexicon.score(["posts.csv", "psots.csv"])


def test_notebook_html_is_escaped(lexicon):
    assert repr(lexicon) == "<Lexicon of 6 entries (en): 2 negative, 4 positive>"
    assert "<td>&lt;3</td><td>any</td><td>+1.00</td>" in lexicon._repr_html_()
    html = lexicon.explain('good <3 &lt;img src=x&gt; "so"')._repr_html_()
    assert "good<sub> +1.50</sub>" in html
    assert "&lt;img src=x&gt; &quot;so&quot;" in html
    assert "<3" not in html


def test_an_explanation_names_its_rules(lexicon):
    explanation = lexicon.explain("😀 Not good &amp; so, but very BAD")
    parts = [(explanation.text[part.start : part.end], part.rules, part.contribution) for part in explanation.parts]
    assert parts == [
        ("good", ("negated", "before a contrast"), round(1.5 * -0.5 * 0.7, 4)),
        ("BAD", ("intensified", "after a contrast"), round(-2 * 1.3 * 1.1, 4)),
    ]
    assert repr(explanation).startswith(f"negative, score {explanation.score:+g}")
    assert [lexicon.explain(text).label for text in ("", None, float("nan"), pd.NA, pd.NaT)] == [None] * 5


def test_explanations_add_up_to_the_scores(rail_posts):
    english, texts = connote.load("en"), pl.read_csv(rail_posts)["text"].head(150)
    for text, (label, score) in zip(texts, english.score(texts).select("label", "score").rows(), strict=True):
        explanation = english.explain(text)
        assert (explanation.label, explanation.score) == (label, score)
        assert sum(part.contribution for part in explanation.parts) == pytest.approx(score)
        assert "".join(piece for piece, _ in explanation.pieces()) == explanation.text


@pytest.mark.parametrize("form", [list, np.array, pd.Series, pd.DataFrame, pl.Series, lambda x: np.array(x)[:, None]])
def test_features_of_any_column(lexicon, form):
    features = clone(LexiconFeatures(lexicon)).fit_transform(form(["good, bad", "posts.csv", ""]))
    assert features.tolist() == [[-0.5, 1.5, -2, 2], [0] * 4, [0] * 4]


def test_features_in_a_pipeline(rail_posts):
    posts = pd.read_csv(rail_posts).query("label != 'neutral'")
    model = make_pipeline(LexiconFeatures(), LogisticRegression())
    assert cross_val_score(model, posts["text"], posts["label"], cv=3).min() > 0.7
    columns = make_column_transformer((LexiconFeatures({"cake": "positive"}), "text")).set_output(transform="pandas")
    features = pickle.loads(pickle.dumps(columns.fit(posts))).transform(posts)
    assert features.index.equals(posts.index)
    assert features["lexiconfeatures__score"].head(2).tolist() == [0, 1.5]


def test_features_refuse_what_is_no_column(lexicon):
    with pytest.raises(NotFittedError):
        LexiconFeatures(lexicon).transform(["good"])
    for wrong in ("good", pd.DataFrame({"a": ["good"], "b": ["bad"]}), np.array([["good", "bad"]])):
        with pytest.raises(ConnoteError, match="column of texts"):
            LexiconFeatures(lexicon).fit_transform(wrong)
