"""Files that version 0.1.0 wrote must open in every later one. Never write them again."""

import shutil
from pathlib import Path

import pytest

import connote

STORED = Path(__file__).parent / "data" / "format-1"


def test_a_lexicon_scores_as_it_did():
    lexicon = connote.load(STORED / "lexicon.tsv")
    assert (lexicon.card["format_version"], lexicon["=)"]["source"]) == (1, "corrected")
    assert lexicon.score_text("not late, but very cosy =)").score == 2.81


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
