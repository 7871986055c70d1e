"""Each bundled language: its quality, builds in it, recognising it, and its speed."""

import subprocess
import sys

import numpy as np
import polars as pl
from common import SCRATCH, figures, held_out_set, quality, run, table, train_set, vader_rate

import connote
from connote.text.languages import language_of

TWEETS = [f"{code}_tweets" for code in ("ar", "de", "es", "fr", "it", "pt")]
OTHERS = ["id_reviews", "ja_reviews", "ko_reviews", "nl_headlines", "pl_reviews", "tr_tweets", "uk_posts", "zh_reviews"]
ALL = [*TWEETS, *OTHERS, "ru_tweets"]
# Character 1-4-grams with logistic regression, trained on each set's training file: AUC and macro-recall.
TF_IDF = {
    "ar": (0.913, 0.645),
    "de": (0.850, 0.645),
    "fr": (0.865, 0.639),
    "it": (0.814, 0.574),
    "pt": (0.882, 0.608),
    "id": (0.953, 0.845),
    "ja": (0.972, 0.744),
    "ko": (0.892, 0.619),
    "nl": (0.828, 0.564),
    "pl": (0.900, 0.729),
    "tr": (0.915, 0.632),
    "uk": (0.904, 0.633),
    "zh": (0.969, 0.689),
}
UNDECLARED = "qaa"  # a code that is reserved for private use
TIMED_POSTS = 100_000


def _title(name: str) -> str:
    return f"{language_of(name[:2]).name}, {name[3:]}"


def bundled() -> None:
    def rows(names: list[str], mean: str):
        results = [connote.evaluate_posts(held_out_set(name), {"it": name[:2]}) for name in names]
        measured = [result["lexicons"]["it"] for result in results]
        for name, result, each in zip(names, results, measured, strict=True):
            cells = ("{:.3f} ({:.3f} to {:.3f})".format(each[key], *each[f"{key}_interval"]) for key in keys)
            yield _title(name), f"{result['posts']:,}", *cells
        yield mean, "", *(np.mean([each[key] for each in measured]) for key in keys)

    keys = ("auc", "macro_recall")
    table(
        "Bundled lexicons, with 95% intervals",
        ["test set", "posts", "AUC", "macro-recall"],
        [
            *rows(TWEETS, "**mean of these six**"),
            *rows(OTHERS, "**mean of these eight**"),
        ],
    )


def built() -> None:
    def rows():
        for name in (name for name in ALL if name[:2] in TF_IDF):
            with_all, with_nothing = (connote.build(train_set(name), language=code) for code in (name[:2], UNDECLARED))
            is_unspaced = name[:2] in ("ja", "zh")
            alone = "" if is_unspaced else figures(*quality(with_nothing, name))
            yield _title(name), figures(*quality(with_all, name)), figures(*TF_IDF[name[:2]]), alone

    table(
        "Builds from each training file (AUC / macro-recall)", ["set", "built", "TF-IDF", "from labels alone"], rows()
    )


def mixed() -> None:
    def scored(name: str) -> pl.DataFrame:
        texts = connote.read(held_out_set(name)).select("text")
        code = name[:2] if name in ALL else "en"
        return texts.with_columns(own=connote.load(code).score(texts)["label"], code=pl.lit(code))

    posts = pl.concat(map(scored, [*ALL, "sanders"])).sample(fraction=1, shuffle=True, seed=0)
    found = connote.load().score(posts["text"])
    posts = posts.with_columns(
        is_same=found["label"].eq_missing(posts["own"]), is_found=found["language"] == posts["code"]
    )
    worst = posts.group_by("code").agg(pl.col("is_same").mean()).sort("is_same").row(0)
    row = [f"{len(posts):,}", f"{posts['is_found'].mean():.1%}", f"{posts['is_same'].mean():.1%}"]
    table(
        "All the test sets, shuffled into one file",
        ["posts", "language found", "the same label as by its own lexicon", "in the worst language"],
        [[*row, f"{worst[1]:.1%} ({language_of(worst[0]).name})"]],
    )


# Python has started and the compiled code is loaded, by scoring a word in another language.
_FIRST_CALL = """import sys, time, connote, polars as pl
code, texts = sys.argv[1], pl.read_parquet(sys.argv[2])["text"]
connote.load("id" if code != "id" else "tr").score(["a"])
start = time.perf_counter()
lexicon = connote.load(code)
lexicon.score(texts)
print(time.perf_counter() - start)
start = time.perf_counter()
lexicon.score(texts)
print(time.perf_counter() - start)"""


def speed() -> None:
    def rows():
        for name in ALL:
            texts, path = connote.read(held_out_set(name)).select("text"), SCRATCH / f"{name}.parquet"
            texts.sample(TIMED_POSTS, with_replacement=True, seed=0).write_parquet(path)
            runs = (subprocess.check_output([sys.executable, "-c", _FIRST_CALL, name[:2], path]) for _ in range(3))
            first, later = TIMED_POSTS / np.min([list(map(float, each.split())) for each in runs], axis=0)
            vader = vader_rate(path, posts=5000)
            yield _title(name), f"{round(first, -3):,.0f}", f"{first / vader:.1f}", f"{later / vader:.1f}"

    header = ["posts", "a second, first call", "times VADER's rate", "the same, later calls"]
    table("Scoring 100,000 posts, the loading of the language included", header, rows())


if __name__ == "__main__":
    run(bundled, built, mixed, speed)
