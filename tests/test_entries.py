"""An entry scores as it was written and matches its own text, and a correction means one thing."""

import logging
import warnings

import pandas as pd
import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from test_tokenizer import ANY_TEXT

import connote
from conftest import CASES
from connote import ConnoteError, EntryWarning
from connote.schema import WILDCARD

WORDS = CASES / "lexicons"


def scores(lexicon):
    return dict(lexicon.table.select("word", "score").rows())


def scored(lexicon, *texts):
    return [lexicon.score_text(text).score for text in texts]


def test_weights_take_their_sign_from_the_files_name():
    assert list(scores(connote.load(WORDS / "negative.csv")).values()) == [-1, -2, -3, -4, -5]
    assert list(scores(connote.load(WORDS / "positive.csv")).values()) == [1, 2, 3, 4, 5]


def test_ratings_beside_labels_are_no_sizes():
    table = pl.DataFrame({"word": ["awful", "poor", "superb"], "label": ["neg", "neg", "pos"], "score": [1, 2, 5]})
    assert scores(connote.load(table)) == {"awful": -3, "poor": -1.5, "superb": 3}


@pytest.mark.parametrize(
    "kept",
    [
        "word score",
        "word label score",
        "word pos label score",
        "word pos score negative neutral positive",
        "word pos label score negative neutral positive",
        "word pos score language",
    ],
)
def test_deleted_columns_change_no_score(kept, rail_lexicon, file):
    table = rail_lexicon.table.filter(pl.col("word").is_unique() & ~pl.col("word").str.contains("_"))
    with warnings.catch_warnings(action="error"):
        loaded = connote.load(file(table.select(kept.split()).write_csv(separator="\t"), "trimmed.tsv"))
    assert loaded.table["word", "score"].equals(table["word", "score"])


def test_a_deleted_language_column_is_made_up_for_by_the_card(tmp_path):
    lexicon = connote.load({"bon": 2}, language="fr")
    connote.Lexicon(lexicon.table, {"language": {"code": "fr"}}).save(tmp_path / "a.tsv")
    lexicon.table.drop("language").write_csv(tmp_path / "a.tsv", separator="\t")
    assert connote.load(tmp_path / "a.tsv").language == "fr"


@pytest.mark.parametrize(
    ("word", "label", "score"),
    [("rammed", "neutral", 0), ("rammed", "positive", 1.5), ("the", "negative", -1.5), ("lovely", "neutral", 0)],
)
def test_an_edited_label_takes_effect(word, label, score, rail_lexicon):
    edited = rail_lexicon.table.with_columns(label=pl.when(word=word).then(pl.lit(label)).otherwise("label"))
    with pytest.warns(EntryWarning, match=f"labels of '{word}'"):
        entry = connote.load(edited)[word]
    assert (entry["label"], entry["score"], entry[label]) == (label, score, 1)


def test_an_edited_label_is_not_hidden_by_phrases(rail_lexicon):
    edited = rail_lexicon.table.with_columns(label=pl.when(word="love").then(pl.lit("negative")).otherwise("label"))
    with pytest.warns(EntryWarning):
        lexicon = connote.load(edited)
    assert scores(lexicon) == scores(rail_lexicon.correct({"love": "negative"}))
    assert lexicon.score_text("I love it #love").label == "negative"


def test_a_guess_at_signs_that_no_known_word_bears_out_is_a_warning():
    with pytest.warns(EntryWarning, match="as ratings from 1 to 5; check"):
        connote.load({"hidas": 1, "täynnä": 3, "katastrofi": 5}, language="fi")


def test_a_table_of_shares_is_saved_and_loaded_unchanged(file, tmp_path):
    lexicon = connote.load(file("word,negative,neutral,positive\nok,10,70,20\nbad,90,5,5\n", "shares.csv"))
    lexicon.save(tmp_path / "saved.tsv")
    assert scores(connote.load(tmp_path / "saved.tsv")) == pytest.approx(scores(lexicon))


def test_a_deleted_band_is_a_warning(rail_lexicon):
    with pytest.warns(EntryWarning, match="lacks its column band"):
        connote.load(rail_lexicon.table.drop("band"))


@pytest.mark.parametrize(
    "table",
    [
        {"word": ["good", "bad"], "score": [2, -2]},
        pd.Series([2, -2], ["good", "bad"]),
        pd.DataFrame({"score": [2, -2]}, ["good", "bad"]),
    ],
)
def test_tables_by_columns_and_by_index(table):
    assert scores(connote.load(table)) == {"good": 2, "bad": -2}


def test_an_edited_label_without_probabilities_and_an_edited_score(rail_lexicon):
    with pytest.warns(EntryWarning, match="'rammed'"):
        assert scores(connote.load(WORDS / "label_neutral.tsv")) == {"rammed": 0, "lovely": 3.4}
    assert scores(connote.load(WORDS / "trimmed_lexicon.tsv")) == {"rammed": -2.104, "lovely": 3.4, "bus": -0.3}
    edited = rail_lexicon.table.with_columns(score=pl.when(word="the").then(-2).otherwise("score"))
    assert connote.load(edited)["the"]["score"] == -2


@pytest.mark.parametrize(
    ("name", "note"),
    [("seed_1to7.csv", "ratings from 1 to 7"), ("sentiws.txt", "multiplied by"), ("negative.csv", "are negative")],
)
def test_the_command_and_the_log_say_how_numbers_were_read(name, note, run, caplog):
    assert note in run("explain", "a", "--lexicon", WORDS / name)[2]
    caplog.clear()
    with caplog.at_level(logging.INFO, "connote"):
        connote.load(WORDS / name)
    assert note in caplog.text


def test_what_is_left_out_or_overruled_is_named(file):
    with pytest.warns(EntryWarning) as caught:
        lexicon = connote.load(file("word,score\n@ann,2\na b c d e f g h i,2\nsick,-2\nsick,3\n", "words.csv"))
    assert [word in str(warning.message) for word, warning in zip(("a b c", "@ann", "sick"), caught, strict=True)] == [
        True
    ] * 3
    assert scored(lexicon, "sick", "@bob") == [3, 0]


def test_mpqa_with_its_tags_and_sentiws_with_its_inflections():
    mpqa, sentiws = connote.load(WORDS / "mpqa_pos.tff"), connote.load(WORDS / "sentiws.txt")
    assert scored(mpqa, "a fine day", "they mocked us", "they fined us", "a mock exam") == [1, -2, -1, 0]
    assert scored(mpqa, "mocked", "they did #mock") == [-2, -2]
    assert sentiws.language == "de"
    assert [sentiws.score_text(text).label for text in ("ein herrlicher Tag", "nur Pannen")] == ["positive", "negative"]


def test_a_bare_list_takes_a_language_and_words_to_ignore(run, file):
    options = ["--lexicon", WORDS / "french_words.csv", "--language", "fr"]
    out = run("score", WORDS / "french_posts.csv", *options)[1]
    assert pl.read_csv(out.encode())["score"].to_list() == [2, 2.6, -1]
    assert "score +0" in run("explain", "c'est bon", *options, "--ignore", "bon")[1]
    labelled = file("text,label\nce n'est pas bon,negative\nc'est bon,positive\n")
    assert '"auc": 1.0' in run("evaluate", "posts", labelled, *options, "--json")[1]
    assert '"auc": 0.5' in run("evaluate", "posts", labelled, *options, "--ignore", "bon", "--json")[1]
    assert scored(connote.load({"échec": -2}, language="fr"), "l'échec", "d’échec") == [-2, -2]
    assert connote.load(language="ru").language == "ru"
    with pytest.raises(ConnoteError, match="is for English"):
        connote.load("en", language="fr")


def test_an_ignored_word_gets_no_score_in_any_form(file):
    assert scored(connote.load(ignore=file("spirit, love, great\n", "names.txt")), "loooove", "great") == [0, 0]
    assert connote.load(ignore="god")["good"] == connote.load()["good"]
    assert scored(connote.load(ignore="love"), "love", "#love", "I love") == [
        0,
        0,
        connote.load().score_text("I").score,
    ]
    assert scored(connote.load({"annoy*": -2}, ignore=["annoying"]), "annoying", "annoyed") == [0, -2]


def test_composed_and_decomposed_entries_match_both():
    lexicon = connote.load(WORDS / "hindi_words.csv", language="hi")
    assert lexicon.score(connote.read(WORDS / "hindi_posts.csv"))["label"].to_list() == ["negative"] * 2


PARTS = "пиррова победа плохо ёжики не l'échec l' bon wait can't hard #fail soooo st. a.m :) 😀 ( ) , ! - 2 İ ß 한국 Ⓜ"
ENTRY = st.lists(st.sampled_from(PARTS.split()), min_size=1, max_size=4).map(" ".join) | ANY_TEXT
ENTRY |= st.sampled_from(["wait*", "плох*", "hard work*", "Can*", "écha*"])


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.lists(ENTRY, min_size=1, max_size=12), st.sampled_from(["en", "ru", "fr", "hi"]))
@example(["пиррова победа", "победа"], "ru")
@example(["#fail whale", "fail", "st. john", "wait*", "can't wait", "Schlußstrich"], "en")
def test_every_entry_matches_its_own_text(entries, language):
    typed = [" ".join(entry.splitlines()).strip() for entry in ["a", *entries]]
    table = pl.DataFrame({"word": typed, "label": "positive", "score": 2.0, "language": language})
    with warnings.catch_warnings(record=True, action="always") as caught:
        lexicon = connote.load(table)
    for word, is_wild in lexicon.table.select("word", wild=pl.col("word").str.contains(WILDCARD)).rows():
        text = word[:-1] + "zz" if is_wild else word
        assert [part.word for part in lexicon.explain(text).parts] == [word]
    for text in typed:
        if text and not text.endswith("*") and (text in lexicon or not caught):
            assert [part.word for part in lexicon.explain(text).parts] == [lexicon[text]["word"]]


@pytest.mark.parametrize("code", ["en", "ru"])
def test_every_bundled_entry_matches_its_own_text(code):
    lexicon = connote.load(code)
    table = lexicon.table.with_row_index().filter(pl.col("word").is_unique(), pos="any")
    matches = lexicon.scorer.matcher.match_tokens(lexicon.scorer.language.tokenize(table["word"]))
    found = lexicon.table["word"].gather(matches.entries.tolist())
    # A text is a whole clause, so the same words with a full stop at an end may come first.
    assert found.str.strip_chars(". ").to_list() == table["word"].str.strip_chars(". ").to_list()


def test_corrections_mean_the_same_in_correct_and_in_build(rail_posts, rail_lexicon):
    fixes = {"love": "remove", "replacement": "neutral", "on time": "neutral", "delay*": "remove"}
    for lexicon in (rail_lexicon.correct(fixes), connote.build(rail_posts, corrections=fixes)):
        parts = lexicon.explain("I love it #love, fell in love, replacement bus, on time, flight delayed").parts
        touched = [part for part in parts if any(word.rstrip("*") in part.word for word in fixes)]
        assert [(part.word, part.contribution) for part in touched] == [("replacement", 0), ("on time", 0)]


def test_a_removed_word_falls_back_on_nothing_and_a_hashtag_spares_its_word():
    lexicon = connote.load({"annoy*": -2, "fail": -2}).correct({"annoying": "remove", "#fail": "remove"})
    assert scored(lexicon, "annoying", "annoyed", "#fail", "fail") == [0, -2, 0, -2]


def test_no_corrections_change_nothing(rail_posts, rail_lexicon, file):
    header_only = WORDS / "corrections_header_only.csv"
    for nothing in ({}, {"@ann": "remove"}, header_only, file("", "a.csv"), file("[]", "a.json"), pl.DataFrame()):
        assert rail_lexicon.correct(nothing).table.equals(rail_lexicon.table)
    assert connote.build(rail_posts, corrections=header_only).table.equals(rail_lexicon.table)


@pytest.mark.parametrize(("word", "message"), [("a b c d e f g h i", "over the limit of 8"), ("@ann", "a mention")])
def test_a_correction_that_could_never_match_is_an_error(word, message, rail_lexicon):
    with pytest.raises(ConnoteError, match=f"'{word}' is {message}"):
        rail_lexicon.correct({word: "negative"})
