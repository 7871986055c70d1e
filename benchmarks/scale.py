"""Ten times the large corpus, updates, drift with planted flips, and the driver's share of a cluster's work."""

import string
import time

import numpy as np
import polars as pl
from common import LARGE, SCRATCH, corpus, process, run, table, texts

import connote
from connote import pipeline
from connote.io.sources import sources_of
from connote.learn.config import Config
from connote.text.languages import ENGLISH

LEXICON = SCRATCH / "lexicon.tsv"
MONTHS, FLIPS = 12, 20


def _made_distinct(posts: pl.DataFrame, copy: int) -> pl.DataFrame:
    """Add a word that marks the copy, and to a fifth of the posts a coinage from a long-tailed supply."""
    random = np.random.default_rng(copy)
    coined = (
        pl.Series(random.zipf(1.1, len(posts)))
        .cast(pl.String)
        .str.replace_many(list(string.digits), list("bakedfilou"))
    )
    extra = pl.when(pl.Series(random.random(len(posts)) < 0.2)).then(" zz" + coined).otherwise(pl.lit(""))
    return posts.with_columns(text=pl.col("text") + f" copy{string.ascii_lowercase[copy]}" + extra)


def tenfold() -> None:
    (folder := SCRATCH / "tenfold").mkdir()
    for copy in range(10):
        for path in LARGE:
            _made_distinct(pl.read_parquet(path), copy).write_parquet(folder / f"{copy}-{path.name}")

    def rows():
        for title, command, output, target in (
            ("build", "build", LEXICON, "11, 3 GB"),
            ("score", "score", SCRATCH / "s.parquet", "1 GB"),
        ):
            (once, _), (tenfold, memory) = (
                process(command, *LARGE, "-o", output),
                process(command, folder, "-o", output),
            )
            yield title, f"{once:.1f} s", f"{tenfold:.1f} s", f"{tenfold / once:.1f}", f"{memory:.2f} GB", target

    table("Ten times the large corpus", ["job", "once", "ten times", "ratio", "memory", "target"], rows())


def update() -> None:
    old, new = [], []
    for path in LARGE:
        posts = pl.read_parquet(path)
        is_new = np.random.default_rng(0).random(len(posts)) < 0.01
        for paths, part, name in ((old, ~is_new, "old"), (new, is_new, "new")):
            paths.append(SCRATCH / f"{name}-{path.name}")
            posts.filter(part).write_parquet(paths[-1])
    process("build", *old, "--state", SCRATCH / "state", "-o", LEXICON)
    added = process("update", SCRATCH / "state", *new, "-o", SCRATCH / "updated.tsv")[0]
    rebuilt = process("build", *old, *new, "-o", LEXICON)[0]
    updated, whole = (connote.load(path).table for path in (SCRATCH / "updated.tsv", LEXICON))
    both = whole.join(updated, on=["word", "pos"], how="full")
    agreement = both["label"].eq_missing(both["label_right"]).mean()
    row = f"{added:.1f} s", f"{rebuilt:.1f} s", f"{added / rebuilt:.2f}", f"{agreement:.1%}", "0.33, 99%"
    table("Adding 1% to the large corpus", ["update", "rebuild", "ratio", "labels that agree", "target"], [row])


def _planted(seed: int) -> tuple[pl.DataFrame, dict[str, int]]:
    """Sentiment140 with random dates. Each chosen word's positive posts are then dated before a month, and its
    negative ones from that month on, or the reverse. The texts and labels stay as they were."""
    random = np.random.default_rng(seed)
    posts = connote.read(corpus("sentiment140")).select("text", "label")
    words = posts["text"].str.to_lowercase().str.extract_all(r"[@#]?[\w']+").list.unique()
    counts = posts.with_columns(word=words).explode("word").group_by("word").agg(pl.len(), pl.col("label").mean())
    fitting = counts.filter(
        pl.col("len").is_between(200, 400), pl.col("label").abs() < 0.3, pl.col("word").str.contains("^[a-z]{4,}$")
    )
    fitting = fitting.filter(~pl.col("word").is_in(ENGLISH.identity_terms))  # drift leaves them out
    months, positive, flips = random.integers(MONTHS, size=len(posts)), (posts["label"] > 0).to_numpy(), {}
    for word in fitting["word"].sort().sample(FLIPS, seed=seed):
        flips[word] = month = int(random.integers(3, MONTHS - 2))
        rows = np.flatnonzero(words.list.contains(word))
        early = positive[rows] ^ (len(flips) % 2 == 0)
        months[rows] = np.where(
            early, random.integers(month, size=len(rows)), random.integers(month, MONTHS, len(rows))
        )
    return posts.with_columns(created_at=pl.date(2024, pl.Series(months) + 1, 15)), flips


def drift() -> None:
    posts, flips = _planted(0)
    faces = pl.when(pl.col("label") > 0).then(pl.lit(" :)")).otherwise(pl.lit(" :("))
    versions = {
        "its column": posts,
        "emoticons (the default, without the column)": posts.select("created_at", pl.col("text") + faces),
        "transfer (the default, without either)": posts.drop("label"),
    }

    def rows():
        for title, version in versions.items():
            moved = dict(connote.drift(version, by="month").moved.select("word", pl.col("when").dt.month() - 1).rows())
            found = sum(abs(moved.get(word, -9) - month) <= 1 for word, month in flips.items())
            shuffled = connote.drift(version.with_columns(pl.col("created_at").shuffle(0)), by="month")
            yield (
                title,
                f"{found} of {FLIPS}",
                len(moved.keys() - flips.keys()),
                len(shuffled.moved) + len(shuffled.new),
            )
        stocks = pl.read_parquet(corpus("stocks_2020_2022"))
        shuffled = connote.drift(stocks.with_columns(pl.col("created_at").shuffle(0)))
        yield "stock tweets, nothing planted", "", "", len(shuffled.moved) + len(shuffled.new)

    header = [
        "labels from",
        "flips found within a month (target 18)",
        "other words",
        "with dates shuffled (target 1 or 0)",
    ]
    table("Drift, with planted flips", header, rows())


def driver_share() -> None:
    start = time.process_time()
    config = Config.of({"language": "en"})
    raw = pipeline.read(sources_of(LARGE), config)
    read = time.process_time()
    pipeline.build(raw, config)
    built, posts = time.process_time(), len(texts(*LARGE))
    size = sum(array.nbytes for shard in raw.shards for array in shard.arrays.values())
    row = f"{(read - start) / posts * 1e6:.1f}", f"{built - read:.0f}", f"{size / posts:.0f}"
    table(
        "Costs of building the large corpus", ["workers: CPU µs a post", "driver: CPU seconds", "bytes a post"], [row]
    )


if __name__ == "__main__":
    run(tenfold, update, drift, driver_share)
