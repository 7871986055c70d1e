"""Scoring speed beside other tools'. It needs `connote[peers]`, and downloads a model."""

import fasttext
import polars as pl
from afinn import Afinn
from common import SCRATCH, alternated, corpus, per_post_job, run, table, texts, timed, train_set, vader_job
from transformers import pipeline

import connote

TRANSFORMER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"  # the pipeline's default
TRANSFORMER_POSTS, BATCH = 320, 32


def _fasttext():
    """With word pairs, trained on SemEval-2016."""
    posts = pl.read_csv(train_set("semeval2016"))
    lines = "__label__" + posts["label"] + " " + posts["text"].str.replace_all(r"\s+", " ")
    (path := SCRATCH / "fasttext.txt").write_text("\n".join(lines), "utf-8")
    return fasttext.train_supervised(str(path), wordNgrams=2, verbose=0)


def peers() -> None:
    tweets, english = texts(corpus("sentiment140")), connote.load("en")
    lines, classifier = tweets.str.replace_all(r"\s+", " ").to_list(), _fasttext()
    transformer, few = pipeline("sentiment-analysis", TRANSFORMER), tweets.sample(TRANSFORMER_POSTS, seed=0).to_list()
    of_few = timed(lambda: transformer(few, batch_size=BATCH, truncation=True))
    jobs = {
        "connote, `Lexicon.score`": (2, timed(lambda: english.score(tweets))),
        "connote, `score_text` in a loop": (1, per_post_job(english.score_text, tweets, 100_000)),
        "fastText, `predict` on a list": (1, timed(lambda: classifier.predict(lines))),
        "VADER": (1, vader_job(tweets)),
        "AFINN": (1, per_post_job(Afinn().score, tweets, 3000)),
        "Hugging Face pipeline, DistilBERT": (2, lambda: of_few() * len(tweets) / len(few)),
    }
    times = dict(zip(jobs, alternated(*(job for _, job in jobs.values()), runs=7), strict=True))
    rows = (
        (name, jobs[name][0], f"{len(tweets) / time:,.0f}", f"{times['VADER'] / time:.2g}")
        for name, time in times.items()
    )
    table("Scoring Sentiment140", ["tool", "cores", "posts a second", "times VADER"], rows)


if __name__ == "__main__":
    run(peers)
