"""Speed and memory of every command and call. Each ratio is of the medians of alternating runs."""

import shutil
import time
import warnings
from functools import partial
from pathlib import Path

import polars as pl
from common import (
    LARGE,
    PAPER_SEED,
    ROOT,
    SCRATCH,
    alternated,
    corpus,
    held_out_set,
    per_post_job,
    process,
    run,
    table,
    texts,
    timed,
    vader_job,
)
from playwright.sync_api import sync_playwright

import connote
from connote.io.columns import Request
from connote.io.reader import read_batches
from connote.io.sources import sources_of
from connote.io.tally import Tally
from connote.settings import Reading
from connote.vader import SentimentIntensityAnalyzer

TWEETS, LEXICON, SCORES = corpus("sentiment140"), SCRATCH / "lexicon.tsv", SCRATCH / "scores.csv"
RUSSIAN = corpus("ru_tweets"), corpus("ru_political_tweets")
# Each with its language, and how many of its posts VADER is timed on.
COLUMNS = {
    "sentiment140": ("en", 20_000),
    "emoji_2023": ("en", 20_000),
    "app_reviews": ("en", 10_000),
    "movie_reviews": ("en", 300),
    "ru_tweets": ("ru", 20_000),
    "es_tweets": ("es", 20_000),
    "zh_reviews": ("zh", 20_000),
}
SMALL_INPUTS = {
    "en": (corpus("general_2019"), "not bad at all"),
    "ru": (RUSSIAN[0], "очень неплохо"),
    "zh": (corpus("zh_reviews"), "这本书非常好看"),
}


def _whole(measured: tuple[float, float]) -> str:
    return f"{measured[0]:.1f} s, {measured[1]:.2f} GB"


def _saved(name: str, posts: pl.Series) -> Path:
    posts.to_frame("text").write_csv(path := SCRATCH / f"{name}.csv")
    return path


def calls() -> None:
    def row(name: str, code: str, sampled: int):
        posts, named, default = texts(corpus(name)), connote.load(code), connote.load()
        loops = named.score_text, default.score_text, SentimentIntensityAnalyzer(code).polarity_scores
        vader, *ours = alternated(
            vader_job(posts, sampled),
            *(timed(partial(lexicon.score, posts)) for lexicon in (named, default)),
            *(per_post_job(score, posts, sampled) for score in loops),
            runs=7,
        )
        return name, f"{len(posts) / vader:,.0f}", *(f"{vader / time:.1f}" for time in ours)

    header = ["posts", "VADER, a second", "`score`", "language recognised"]
    header += ["`score_text` in a loop", "language recognised", "`connote.vader`"]
    table("Scoring in Python (times VADER's rate)", header, (row(name, *given) for name, given in COLUMNS.items()))


def large() -> None:
    posts = texts(*LARGE)
    jobs = {
        "`score`, from Parquet": ["score", *LARGE, "-o", SCORES],
        "`score`, from CSV": ["score", as_csv := _saved("large", posts), "-o", SCORES],
        "`score --lexicon en`, from Parquet": ["score", *LARGE, "--lexicon", "en", "-o", SCORES],
        "`score --lexicon en`, from CSV": ["score", as_csv, "--lexicon", "en", "-o", SCORES],
        "`build`": ["build", *LARGE, "-o", LEXICON],
    }
    vader, *ours = alternated(vader_job(posts), *(partial(process, *arguments) for arguments in jobs.values()))
    rows = [(title, _whole(each), f"{vader / each[0]:.1f}") for title, each in zip(jobs, ours, strict=True)]
    table(
        "The large corpus, as whole processes",
        ["job", "time and memory", "times VADER's scoring rate"],
        [*rows, ("VADER, scoring", f"{vader:.0f} s", "1")],
    )


def _opening(page: Path) -> float:
    """The seconds until its table is drawn, in Chromium."""
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        tab.goto(page.absolute().as_uri())
        tab.wait_for_selector("body[data-ready]")
        return time.perf_counter() - start


def others() -> None:
    page, paper = SCRATCH / "report.html", ["--seeds", PAPER_SEED]
    jobs = {
        "`build --report`, large corpus": ["build", *LARGE, "--report", page, "-o", LEXICON],
        "two-step, large corpus": ["build", *LARGE, "--method", "two-step", "-o", LEXICON],
        "timeseries, large corpus": ["build", *LARGE, "--method", "timeseries", "-o", LEXICON],
        "timeseries, Sentiment140, the paper's seed": ["build", TWEETS, "--method", "timeseries", *paper],
        "`build`, 25,000 long reviews": ["build", corpus("movie_reviews"), "-o", LEXICON],
        "`build`, 115,951 Russian tweets": ["build", *RUSSIAN, "-o", LEXICON],
        "`drift`, 261,167 stock tweets": ["drift", corpus("stocks_2020_2022"), "-o", SCORES],
        "`tag`, Sentiment140": ["tag", TWEETS, "-o", SCRATCH / "tags.jsonl"],
        "`sample`, large corpus": ["sample", *LARGE],
        "`evaluate words`, Sentiment140": ["evaluate", "words", TWEETS, *paper],
        "`evaluate posts`, semeval2013": ["evaluate", "posts", held_out_set("semeval2013")],
    }
    measured = [process(*arguments) for arguments in jobs.values()]
    opened = ("that report", f"{page.stat().st_size / 1e6:.1f} MB; opens in {_opening(page):.1f} s")
    first, *rest = zip(jobs, map(_whole, measured), strict=True)
    table("Other large jobs, as whole processes, once each", ["job", "time and memory"], [first, opened, *rest])


def _small_jobs(code: str, source: Path, text: str):
    lexicon, posts = connote.load(code), _saved(code, texts(source).sample(10_000, seed=0))
    yield "`score`, 1 post", ["score", "--text", text], partial(lexicon.score_text, text)
    yield "`explain`, 1 post", ["explain", text], partial(lexicon.explain, text)
    yield "`score`, 10,000 posts", ["score", posts], partial(lexicon.score, posts)
    yield "`sample`, 10,000 posts", ["sample", posts], partial(connote.sample, posts)
    yield "`export`", ["export", code, "--format", "afinn", "-o", SCORES], partial(lexicon.export, SCORES, "afinn")
    yield "`build`, 10,000 posts", ["build", posts], partial(connote.build, posts)
    for method in ("timeseries", "two-step") if code in ("en", "ru") else ():  # two-step needs general texts
        call = partial(connote.build, posts, method=method)
        yield f"{method}, 10,000 posts", ["build", posts, "--method", method], call


def small() -> None:
    warnings.filterwarnings("ignore", "the entries are lemmas")

    def cell(arguments: list, call) -> str:
        (command, _), in_python = alternated(partial(process, *arguments), timed(call), runs=3)
        return f"{command:.2f} ({in_python:.2g})"

    columns = [
        {title: cell(arguments, call) for title, arguments, call in _small_jobs(code, *given)}
        for code, given in SMALL_INPUTS.items()
    ]
    rows = [(title, *(column.get(title, "") for column in columns)) for title in columns[0]]
    (folder := SCRATCH / "files").mkdir()
    for number, part in enumerate(texts(TWEETS).head(10_000).to_frame().iter_slices(10)):
        part.write_csv(folder / f"{number}.csv")
    rows.append(("`score`, 1,000 small files", cell(["score", folder], partial(connote.load().score, folder)), "", ""))
    table("Small jobs: seconds of the command (and of the Python call)", ["job", *SMALL_INPUTS], rows)


def reading() -> None:
    posts = texts(*LARGE).sample(1_000_000, seed=0).to_frame().with_row_index("id")

    def row(kind: str, name: str):
        getattr(posts, f"write_{name}")(path := SCRATCH / f"million.{kind}")
        ours, theirs = alternated(
            timed(lambda: all(read_batches(sources_of(path), Request(Reading()), Tally()))),
            timed(lambda: getattr(pl, f"read_{name}")(path)),
            runs=9,
        )
        return kind, float(ours), float(theirs), f"{ours / theirs:.1f}"

    rows = map(row, ("csv", "jsonl", "parquet"), ("csv", "ndjson", "parquet"))
    table("Reading 1,000,000 posts (seconds)", ["format", "connote", "polars", "ratio"], rows)


def first_run() -> None:
    def first_and_second(*arguments: object) -> list[float]:
        fresh = {"NUMBA_CACHE_DIR": str(SCRATCH / "cache")}
        shutil.rmtree(SCRATCH / "cache", ignore_errors=True)
        return [process(*arguments, environment=fresh)[0] for _ in range(2)]

    example = ROOT / "examples" / "rail_posts.csv"
    jobs = {
        "`score --text`": partial(first_and_second, "score", "--text", "I like this"),
        "`score`, the example's 1,000 posts": partial(first_and_second, "score", example),
        "`build`, the same": partial(first_and_second, "build", example),
    }
    rows = zip(jobs, alternated(*jobs.values()), strict=True)
    table(
        "With nothing compiled yet (seconds)",
        ["command", "first run", "second run"],
        ((title, *(f"{each:.2f}" for each in times)) for title, times in rows),
    )


if __name__ == "__main__":
    run(calls, large, others, small, reading, first_run)
