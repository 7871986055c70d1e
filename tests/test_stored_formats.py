"""Files that a version wrote must open in every later one, so never edit them.

Format 1 is 0.1.0's. Format 2 is 0.3.0's for a state, and 0.4.0's for a lexicon. Format 3 is 0.6.0's.
Format 4 is 0.7.0's.
"""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import connote

STORED = Path(__file__).parent / "data" / "format-1"


def test_a_lexicon_gets_its_rules_as_entries_and_labels_as_it_did(rail_posts, tmp_path):
    lexicon = connote.load(STORED / "lexicon.tsv")
    assert (lexicon.card["format_version"], lexicon["=)"]["source"]) == (1, "corrected")
    assert (lexicon["not"]["shifter"], lexicon["not"]["after_positive"]) == ("negator", -0.5)
    lexicon.save(tmp_path / "again.tsv")
    assert connote.load(tmp_path / "again.tsv").table.equals(lexicon.table)

    rail = connote.load(STORED / "rail.parquet")
    then, now = pl.read_csv(STORED / "rail-scores.csv"), rail.score(rail_posts)
    assert (then["label"] == now["label"]).mean() >= 0.995
    assert (then["score"] == now["score"]).mean() >= 0.95


def test_a_lexicon_of_format_2_scores_as_it_did():
    lexicon = connote.load(STORED.parent / "format-2" / "lexicon.tsv")
    score = lexicon.score_text("Is it good? It is not. Sales fell, but I can't call it bad enough!")
    assert (score.score, score.valence) == (-20.75, -0.9998)


def test_a_state_takes_more_posts_and_knows_its_own(tmp_path):
    state = shutil.copytree(STORED / "state", tmp_path / "state")
    posts = {"text": ["The train was late again", "RT @a: a lovely train, on time"], "label": ["negative", "positive"]}
    lexicon = connote.update(state, posts)
    assert (lexicon.card["posts"]["read"], lexicon.card["posts"]["used"]) == (6, 5)
    assert (lexicon["train"]["count"], lexicon["cosy"]["score"]) == (5, 1)


def test_a_state_with_two_spellings_of_a_letter_and_a_seed_of_unsigned_weights(tmp_path):
    state, posts = shutil.copytree(STORED / "hindi-state", tmp_path / "state"), ["यह \u095aलत बात है"]
    with pytest.warns(match="used as before"):
        lexicon = connote.update(state, posts)
    assert lexicon["\u0917\u093cलत"]["count"] == 4
    assert (lexicon["अच्छा"]["label"], lexicon["बुरा"]["label"]) == ("positive", "negative")
    assert connote.update(state, posts).table.equals(lexicon.table)


def test_a_lexicon_from_before_lemmas_keeps_every_form_as_an_entry(tmp_path):
    posts = ["Bu filmi seviyorum, güzel", "Bu filmi sevmiyorum, kötü", "Filmler güzeldi ve iyi"]
    lexicon, written = connote.load(STORED / "turkish.tsv"), pl.read_csv(STORED / "turkish.tsv", separator="\t")
    assert lexicon.table.head(len(written)).select("word", "score").equals(written.select("word", "score"))
    assert lexicon.score(posts)["score"].to_list() == [1.743, -1.725, 1.738]
    assert lexicon.correct({"güzeldi": "negative"}).score(["güzeldi", "güzel"])["score"].to_list() == [-1.5, 0.858]
    lexicon.save(tmp_path / "again.tsv")
    assert connote.load(tmp_path / "again.tsv").table.equals(lexicon.table)


def test_a_state_from_before_lemmas_gets_them(tmp_path):
    state, posts = shutil.copytree(STORED / "turkish-state", tmp_path / "state"), ["Filmleri sevmedim"]
    lexicon = connote.update(state, posts)
    assert [lexicon[word]["count"] for word in ("film", "sevmek", "değil")] == [5, 5, 3]
    assert connote.update(state, posts).table.equals(lexicon.table)


def test_a_state_from_before_lemmas_knows_its_posts(tmp_path):
    state = shutil.copytree(STORED / "turkish-state", tmp_path / "state")
    assert connote.update(state, STORED / "turkish-posts.csv").card["posts"]["read"] == 7


def test_format_3_scores_as_it_did_and_its_lemmas_are_todays(tmp_path):
    stored = STORED.parent / "format-3"
    assert connote.load(stored / "turkish.tsv").score_text("Filmleri sevmedim, kötüydü").score == -1.024
    assert (
        connote.update(shutil.copytree(stored / "turkish-state", tmp_path / "state"), ["filmde"])["film"]["count"] == 5
    )


@pytest.mark.parametrize("format", ["format-1", "format-2"])
def test_a_state_with_helper_files_updates_as_one_build_would(format, tmp_path):
    state = shutil.copytree(STORED.parent / format / "two-step-state", tmp_path / "state")
    first, options = json.loads((STORED / "two-step-inputs.json").read_text())
    second = {"text": ["a late and dirty train to the city", "a clean seat"], "label": ["negative", "positive"]}
    whole = connote.build([pl.DataFrame(first), pl.DataFrame(second)], **options)
    updated = connote.update(state, second)
    # The stored posts keep the tags of the tagger that read them, which moves the scores a little.
    tables = (each.table.select("word", "label", "score", "count").sort("word") for each in (updated, whole))
    assert_frame_equal(*tables, abs_tol=0.1)
    assert json.loads((state / "state.json").read_text())["format_version"] == 4
    assert connote.update(state, second).changes.is_empty()


def test_a_set_with_two_poles_and_with_one_scores_as_it_did():
    scores = connote.load(STORED.parent / "format-4" / "poles.tsv").score(["no hike, asap later"])
    assert scores.select("score", "p_dovish", "urgent").row(0) == (-0.525, 0.3483, 0.884)
