from pathlib import Path

import polars as pl
import pytest

import connote
from connote.runtime.runs import owners

ENTRIES = [
    ("good", "any", 2, 0),
    ("bad", "any", -2, 0),
    ("up", "any", 0.5, 0),
    ("fed up", "any", -1.5, 0),
    ("can't wait", "any", 2, 0),
    ("like", "verb", 1.5, 0),
    (":)", "any", 1, 0),
    ("announces", "any", 0, 3),
    ("annoy*", "any", -1, 0),
]
BEHAVIOUR = pl.read_csv(Path(__file__).parent / "data" / "behaviour.csv")


@pytest.fixture(scope="module")
def lexicon():
    table = pl.DataFrame(ENTRIES, schema={"word": str, "pos": str, "score": float, "band": float}, orient="row")
    label = pl.col("score").sign().replace_strict({-1: "negative", 0: "neutral", 1: "positive"})
    return connote.load(table.with_columns(label=label, language=pl.lit("en")))


@pytest.mark.parametrize(
    ("text", "score", "label"),
    [
        ("good", 2, "positive"),
        ("not good", -1, "negative"),
        ("not bad", 0.4, "neutral"),
        ("never was it ever so very good", 2.6, "positive"),
        ("no, good", 2, "positive"),
        ("not :)", 1, "positive"),
        ("very good", 2.6, "positive"),
        ("slightly bad", -1.2, "negative"),
        ("good but bad", 0.8 - 2.2, "negative"),
        ("good. but bad. good", 2 - 2.2 + 1, "positive"),
        ("good good", 3, "positive"),
        ("fed up", -1.5, "negative"),
        ("fed\nup", 0.5, "neutral"),
        ("can't wait for good", 4, "positive"),
        ("I like trains", 1.5, "positive"),
        ("it sounds like a train", 0, "neutral"),
        ("#good", 2, "positive"),
        ("baaaad :)))", -1, "negative"),
        ("annoying", -1, "negative"),
        ("announces good", 2, "neutral"),
        ("", 0, None),
        ("очень плохо", 0, None),
    ],
)
@pytest.mark.filterwarnings("ignore::connote.LanguageWarning")
def test_rules(lexicon, text, score, label):
    one = lexicon.score_text(text)
    assert (one.score, one.label) == (pytest.approx(score), label)
    assert lexicon.score(["bad", text]).row(1)[1:] == one
    assert sum(part.contribution for part in lexicon.explain(text).parts) == pytest.approx(score)


def test_the_band_grows_with_length_and_the_explanation_shows_it(lexicon):
    assert lexicon.score_text("good" + " word" * 19).label == "positive"
    assert lexicon.score_text("good" + " word" * 319).label == "neutral"
    explanation = lexicon.explain("announces" + " word" * 19)
    assert (explanation.band, explanation.parts[0].band) == (4.2, 3)


def test_many_posts_score_as_each_does_alone(rail_posts):
    texts, bundled = [*connote.read(rail_posts)["text"], "", None] * 3, connote.load()
    assert [row[1:-1] for row in bundled.score(texts).rows()] == [bundled.score_text(text) for text in texts]


@pytest.mark.parametrize(("text", "label", "shows"), BEHAVIOUR.rows())
def test_behaviour_of_the_bundled_lexicon(text, label, shows):
    assert connote.load().score_text(text).label == label, shows


@pytest.mark.parametrize(
    ("text", "label"),
    [("отличные фильмы", "positive"), ("ужасная погода((", "negative"), ("завтра в школу)))", "positive")],
)
def test_the_bundled_russian_lexicon(text, label):
    assert connote.load("ru").score_text(text).label == label


def test_another_language_is_reported():
    with pytest.warns(connote.LanguageWarning, match="Spanish"):
        connote.load("en").score(["el tren llega tarde y no es la primera vez, pero voy con mi hermano"])


def test_a_match_knows_its_clause_and_span(lexicon):
    texts = ["Good food but BAD service, so I'm fed  up", "bad :) good"]
    tokens = lexicon.scorer.language.tokenize(pl.Series(texts))
    matches = lexicon.scorer.matcher.match_tokens(tokens)
    written = [
        texts[post][start:end] for post, start, end in zip(owners(matches.offsets), *matches.spans(tokens), strict=True)
    ]
    assert written == ["Good", "but", "BAD", "so", "fed  up", "bad", ":)", "good"]
    assert matches.records["clause"].tolist() == [0, 1, 1, 2, 2, 0, 0, 1]


def test_a_wildcard_spares_negators_and_the_words_of_phrases():
    lexicon = connote.load({"hard*": "negative", "wait*": "negative", "good": "positive", "can't wait": "positive"})
    assert [lexicon.score_text(text).score for text in ("hardly good", "can't wait", "waiting")] == [-0.75, 1.5, -1.5]


def test_corrections_by_wildcard_and_by_tag():
    bundled = connote.load()
    fixed = bundled.correct({"delay*": "positive", "like": "negative"})
    assert fixed.score_text("delayed").score == 1.5
    assert fixed["like"]["count"] == bundled["like"]["count"]
