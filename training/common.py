"""Where the training scripts read and write."""

import os
from pathlib import Path

import polars as pl

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("CONNOTE_DATA", ROOT.parent / "shared" / "data"))
BUNDLED = ROOT / "src" / "connote" / "data"
SOURCES = ROOT / "training" / "sources"
CACHE = ROOT / "training" / "cache"
CACHE.mkdir(exist_ok=True)

TWEETS = ("sentiment140", "general_2019", "emoji_2023", "stocks_2020_2022")


def corpus(name: str) -> Path:
    return DATA / "corpora" / f"{name}.parquet"


def texts(name: str) -> pl.Series:
    """The distinct texts of a corpus, in a fixed random order."""
    column = pl.read_parquet(corpus(name))["text"].drop_nulls()
    return column.unique(maintain_order=True).shuffle(seed=0)


def read_conll(path: Path) -> list[tuple[list[str], list[str]]]:
    """Each post's tokens and tags."""
    posts = [[line.split("\t") for line in post.split("\n")] for post in path.read_text("utf-8").strip().split("\n\n")]
    return [([token for token, _ in post], [tag for _, tag in post]) for post in posts]


def oct27() -> list[tuple[list[str], list[str]]]:
    return [post for part in ("train", "dev", "test") for post in read_conll(DATA / "pos" / f"oct27.{part}")]


def prepared(posts, **options):
    """A corpus and its prior, as a method gets them."""
    from connote.learn.config import Config
    from connote.pipeline import read_and_prepare

    return read_and_prepare(posts, Config.of(options))
