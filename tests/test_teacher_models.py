"""With real models, which are downloaded. `make teacher-check` runs these."""

import os

import numpy as np
import polars as pl
import pytest

import connote
from connote.learn.teacher.head import ENCODER
from connote.learn.teacher.sources import open_teacher

pytestmark = pytest.mark.skipif(not os.environ.get("CONNOTE_TEST_MODELS"), reason="`make teacher-check` runs them")
CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def test_a_classifier_by_name_and_from_a_folder(rail_posts, run, tmp_path):
    teacher = open_teacher(CLASSIFIER)
    teacher.model.save_pretrained(tmp_path / "model")
    teacher.tokenizer.save_pretrained(tmp_path / "model")
    posts = pl.read_csv(rail_posts).drop("label")
    posts.head(400).write_csv(tmp_path / "first.csv")

    options = ["--teacher", tmp_path / "model", "--state", tmp_path / "state", "-o", tmp_path / "l.tsv"]
    status, _, said = run("build", tmp_path / "first.csv", *options)
    assert status == 0 and "Agreement with the teacher" in said
    card = connote.update(tmp_path / "state", posts.tail(100)).card
    assert 95 < card["teacher"]["asked"] <= 100 and card["quality"]["teacher"]["lexicon"]["auc"] > 0.7


def test_a_long_text_is_read_past_its_first_window():
    neutral_start = "The train goes from the town to the coast. " * 12
    good, bad = open_teacher(CLASSIFIER)([neutral_start + ending * 60 for ending in ("I love it. ", "I hate it. ")])
    assert good["POSITIVE"] > 0.5 > bad["POSITIVE"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("sentence-transformers/all-MiniLM-L6-v2", "not a trained text classifier"), ("tests", "could not be loaded")],
)
def test_what_is_no_classifier_is_refused(name, message):
    with pytest.raises(connote.ConnoteError, match=message):
        open_teacher(name)


def test_the_default_teacher_reads_several_languages():
    from huggingface_hub import hf_hub_download

    texts = [
        ["The food was cold and nobody cared.", "The shop opens at nine.", "What a wonderful evening!"],
        ["Das Essen war kalt und niemand half.", "Der Laden öffnet um neun.", "Was für ein schöner Abend!"],
        ["Еда была ужасной.", "Магазин открывается в девять.", "Какой чудесный вечер!"],
    ]
    try:
        hf_hub_download(ENCODER, "config.json")
    except OSError:
        pytest.skip("the hub in use doesn't have the encoder")
    assert open_teacher("default")(np.ravel(texts).tolist()).argmax(1).tolist() == [0, 1, 2] * 3
