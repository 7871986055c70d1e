"""Speed and memory of every command and call, with the peers measured in the same run."""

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
    corpus,
    held_out_set,
    process,
    run,
    seconds,
    table,
    texts,
    vader_rate,
)
from playwright.sync_api import sync_playwright

import connote
from connote.io.columns import Request
from connote.io.reader import read_batches
from connote.io.sources import sources_of
from connote.io.tally import Tally
from connote.runtime.threads import parallel
from connote.settings import Reading
from connote.text.languages import ENGLISH

TWEETS, LEXICON, SCORES = corpus("sentiment140"), SCRATCH / "lexicon.tsv", SCRATCH / "scores.csv"
RUSSIAN = corpus("ru_tweets"), corpus("ru_political_tweets")


def _whole(measured: tuple[float, float]) -> str:
    return f"{measured[0]:.1f} s, {measured[1]:.2f} GB"


def _saved(name: str, posts: pl.Series):
    posts.to_frame("text").write_csv(path := SCRATCH / f"{name}.csv")
    return path


def scoring() -> None:
    english, default = connote.load("en"), connote.load()
    english.score(["warm up like this"])

    def row(title: str, posts: int, time: float, rate: float, target: str = ""):
        return title, f"{posts / time:,.0f}", f"{rate:,.0f}", f"{posts / time / rate:.1f}", target

    def rows():
        from afinn import Afinn

        tweets, rate = texts(TWEETS), vader_rate(TWEETS)
        yield row("`Lexicon.score`, Sentiment140", len(tweets), seconds(lambda: english.score(tweets), 5), rate, "25")
        time = seconds(lambda: default.score(tweets), 5)
        yield row("the same, with each post's language recognised", len(tweets), time, rate)
        some = tweets.sample(30_000, seed=0).to_list()
        yield row(
            "`score_text` in a loop", len(some), seconds(lambda: list(map(english.score_text, some)), 3), rate, "1"
        )
        batches = [tweets.slice(start, 20_000) for start in range(0, len(tweets), 20_000)]
        time = seconds(lambda: list(parallel(lambda batch: ENGLISH.tags(ENGLISH.tokenize(batch)), batches)), 5)
        yield row("tokenize and tag", len(tweets), time, rate, "15")
        afinn = Afinn().score
        yield row("AFINN, for comparison", 3000, seconds(lambda: list(map(afinn, some[:3000]))), rate)
        for flags in ([], ["--lexicon", "en"]):
            time, memory = process("score", *LARGE, *flags, "-o", SCORES, repeats=3)
            title = f"`{' '.join(['connote score', *flags])}`, large corpus ({memory:.2f} GB)"
            yield row(title, len(texts(*LARGE)), time, vader_rate(*LARGE), "20")
        for name, sample in (("emoji_2023", 30_000), ("movie_reviews", 300)):
            posts = texts(corpus(name))
            time = seconds(lambda posts=posts: english.score(posts), 3)
            yield row(f"`Lexicon.score`, {name}", len(posts), time, vader_rate(corpus(name), posts=sample))

    table("Scoring and tagging (posts a second)", ["job", "connote", "VADER", "times VADER", "target"], rows())


def _opening(page: Path) -> float:
    """The seconds until its table is drawn, in Chromium."""
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        tab.goto(page.absolute().as_uri())
        tab.wait_for_selector("body[data-ready]")
        return time.perf_counter() - start


def building() -> None:
    vader = len(texts(*LARGE)) / vader_rate(*LARGE)

    def rows():
        paper = ["--method", "timeseries", "--seeds", PAPER_SEED]
        yield "timeseries, Sentiment140", _whole(process("build", TWEETS, *paper, "-o", LEXICON)), "30 s, 1 GB"
        plain = process("build", *LARGE, "-o", LEXICON, repeats=2)
        yield "blend, large corpus", _whole(plain), f"{vader / 2:.0f} s (half VADER's), 2 GB"
        reported = process("build", *LARGE, "-o", LEXICON, "--report", page := SCRATCH / "report.html", repeats=2)
        yield "the same with a report", _whole(reported), "5 s more"
        yield "that page", f"{page.stat().st_size / 1e6:.1f} MB; opens in {_opening(page):.1f} s", "10 MB; 2 s"
        for method, target in (("two-step", f"{vader:.0f} s (VADER's), 2 GB"), ("timeseries", "")):
            yield f"{method}, large corpus", _whole(process("build", *LARGE, "--method", method, "-o", LEXICON)), target
        yield "blend, 25,000 long reviews", _whole(process("build", corpus("movie_reviews"), "-o", LEXICON)), ""
        yield "blend, 115,951 Russian tweets", _whole(process("build", *RUSSIAN, "-o", LEXICON)), ""
        yield "`drift`, 261,167 stock tweets", _whole(process("drift", corpus("stocks_2020_2022"), "-o", SCORES)), ""
        yield "`tag`, Sentiment140", _whole(process("tag", TWEETS, "-o", SCRATCH / "tags.jsonl")), ""
        yield (
            "`evaluate words`, Sentiment140",
            _whole(process("evaluate", "words", TWEETS, "--seeds", PAPER_SEED)),
            "60 s",
        )
        yield "`evaluate posts`, semeval2013", _whole(process("evaluate", "posts", held_out_set("semeval2013"))), "5 s"

    table("Large jobs, as whole processes", ["job", "connote", "target"], rows())


def _small_jobs(code: str, source, text: str):
    lexicon, posts = connote.load(code), _saved(code, texts(source).sample(10_000, seed=0))
    yield "`score`, 1 post", ["score", "--lexicon", code, "--text", text], partial(lexicon.score_text, text), "1.5"
    yield "`explain`, 1 post", ["explain", "--lexicon", code, text], partial(lexicon.explain, text), ""
    yield "`score`, 10,000 posts", ["score", posts, "--lexicon", code], partial(lexicon.score, posts), ""
    yield "`tag`, 10,000 posts", ["tag", posts], partial(connote.tag, posts), ""
    yield "`export`", ["export", code, "--format", "afinn", "-o", SCORES], partial(lexicon.export, SCORES, "afinn"), ""
    for method in ("blend", "timeseries", "two-step"):
        call, target = partial(connote.build, posts, method=method), "8" * (method == "blend")
        yield f"{method}, 10,000 posts", ["build", posts, "--method", method], call, target


def small() -> None:
    warnings.filterwarnings("ignore", "the entries are lemmas")

    def rows():
        yield "`--help`", f"{process('--help', repeats=3)[0]:.2f}", "", "0.3"
        for code, *given in (("en", corpus("general_2019"), "not bad at all"), ("ru", RUSSIAN[0], "очень неплохо")):
            for title, arguments, call, target in _small_jobs(code, *given):
                time = seconds(call, 2)
                yield f"{code}: {title}", f"{process(*arguments)[0]:.2f}", f"{time:.2g}", target
        (folder := SCRATCH / "files").mkdir()
        for number, part in enumerate(texts(TWEETS).head(10_000).to_frame().iter_slices(10)):
            part.write_csv(folder / f"{number}.csv")
        english = connote.load("en")
        yield (
            "`score`, 1,000 small files",
            f"{process('score', folder)[0]:.2f}",
            f"{seconds(lambda: english.score(folder)):.2g}",
            "",
        )

    table("Small jobs (seconds)", ["job", "command", "Python call", "target for the command"], rows())


def reading() -> None:
    posts = texts(*LARGE).sample(1_000_000, seed=0).to_frame().with_row_index("id")

    def rows():
        for kind, name in (("csv", "csv"), ("jsonl", "ndjson"), ("parquet", "parquet")):
            getattr(posts, f"write_{name}")(path := SCRATCH / f"million.{kind}")
            ours = seconds(lambda path=path: all(read_batches(sources_of(path), Request(Reading()), Tally())), 3)
            theirs = seconds(lambda path=path, name=name: getattr(pl, f"read_{name}")(path), 3)
            yield kind, ours, theirs, f"{ours / theirs:.1f}", "2"

    table("Reading 1,000,000 posts (seconds)", ["format", "connote", "polars", "ratio", "target"], rows())


def first_run() -> None:
    def rows():
        for title, arguments in (
            ("score --text", ["score", "--text", "like"]),
            ("build", ["build", ROOT / "examples" / "rail_posts.csv"]),
        ):
            fresh = {"NUMBA_CACHE_DIR": str(SCRATCH / "cache")}
            first, second = (process(*arguments, environment=fresh)[0] for _ in range(2))
            shutil.rmtree(SCRATCH / "cache")
            yield f"`{title}`", f"{first - second:.0f}", "30"

    table("Compiling on the first run (seconds)", ["command", "connote", "target"], rows())


if __name__ == "__main__":
    run(scoring, building, small, reading, first_run)
