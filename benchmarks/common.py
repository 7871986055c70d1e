"""What the benchmarks share: the public data, the peers, timing, and tables in Markdown."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import connote
from connote.analysis.comparison import figures_of
from connote.learn.config import Config
from connote.pipeline import read_and_prepare
from connote.schema import CLASSES, classes_of

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("CONNOTE_DATA", ROOT.parent / "shared" / "data"))
_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)
PAPER_SEED = DATA / "seeds" / "paper_seed.tsv"
PAPER_SETS = ("6humancoded", "sanders", "semeval2013")


def corpus(name: str) -> Path:
    return DATA / "corpora" / f"{name}.parquet"


LARGE = [corpus(name) for name in ("sentiment140", "emoji_2023", "stocks_2020_2022", "general_2019")]


def texts(*paths: Path) -> pl.Series:
    return pl.concat(pl.read_parquet(path, columns=["text"])["text"] for path in paths)


def train_set(name: str) -> Path:
    return DATA / "labelled" / "train" / f"{name}.csv"


def held_out_set(name: str) -> Path:
    return DATA / "labelled" / "test" / f"{name}.csv"


def prepared(posts, **options):
    """The configuration, and what its method is given."""
    config = Config.of(options)
    return config, read_and_prepare(posts, config)


def figures(auc: float, recall: float) -> str:
    return f"{auc:.3f} / {recall:.3f}"


def quality(lexicon, name: str) -> tuple[float, float]:
    """AUC and macro-recall on a test set."""
    result = connote.evaluate_posts(held_out_set(name), {"it": lexicon})["lexicons"]["it"]
    return result["auc"], result["macro_recall"]


def _vader(texts: pl.Series, **options) -> tuple[np.ndarray, np.ndarray]:
    """Each text's compound score and class."""
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader = SentimentIntensityAnalyzer(**options)
    scores = np.array([vader.polarity_scores(text or "")["compound"] for text in texts])
    return scores, (scores > -0.05).astype(int) + (scores >= 0.05)


def vader_labels(texts: pl.Series) -> pl.Series:
    return pl.Series(CLASSES).gather(_vader(texts)[1])


def true_classes(name: str) -> np.ndarray:
    return classes_of(connote.read(held_out_set(name))["label"].to_numpy())


def vader_quality(name: str, **options) -> tuple[float, float]:
    scores, labels = _vader(pl.read_csv(held_out_set(name))["text"], **options)
    result = figures_of(true_classes(name), {"score": scores, "label": labels})
    return result["auc"], result["macro_recall"]


def alternated(*jobs: Callable[[], Any], runs: int = 5) -> list[Any]:
    """The median of what each job returns. They take turns, so that a slow spell of the machine hits all alike."""
    rounds = [[job() for job in jobs] for _ in range(runs)]
    return [np.median(results, axis=0) for results in zip(*rounds, strict=True)]


def timed(work: Callable[[], object]) -> Callable[[], float]:
    """A job that returns the seconds of this work."""

    def job() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return job


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median of some runs."""
    return float(alternated(timed(work), runs=repeats)[0])


def per_post_job(score: Callable[[str], object], posts: pl.Series, sampled: int) -> Callable[[], float]:
    """It returns the seconds that a loop over all the posts would take, from one over a random sample."""
    sample = posts.fill_null("").sample(min(sampled, len(posts)), seed=0).to_list()
    job = timed(lambda: [score(text) for text in sample])
    return lambda: job() * len(posts) / len(sample)


def vader_job(posts: pl.Series, sampled: int = 20_000) -> Callable[[], float]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return per_post_job(SentimentIntensityAnalyzer().polarity_scores, posts, sampled)


@cache
def vader_rate(*paths: Path, posts: int = 30_000) -> float:
    """Posts a second of `polarity_scores` in a loop, on a random sample."""
    column = texts(*paths)
    return len(column) / alternated(vader_job(column, posts), runs=3)[0]


# A child inherits its parent's peak memory, so a small parent starts the command.
_MEASURE = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6)"""


def process(*arguments: object, repeats: int = 1, environment: dict[str, str] | None = None) -> tuple[float, float]:
    """The seconds and the peak memory in GB of a whole `connote` process: the medians of some runs."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "connote", *map(str, arguments)]
    runs = []
    for _ in range(repeats):
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | (environment or {}))
        if done.returncode:
            raise RuntimeError(done.stderr)
        runs.append(tuple(map(float, done.stdout.split())))
    return tuple(np.median(runs, axis=0))


def table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    header = list(header)
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print("| " + " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in row) + " |", flush=True)


def run(*sections: Callable[[], None]) -> None:
    """All sections, or those named on the command line."""
    for section in sections:
        if section.__name__ in sys.argv or len(sys.argv) == 1:
            section()
