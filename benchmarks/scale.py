"""Fifty million posts, the driver's share of a cluster's work, updates, and drift with planted flips."""

import os
import re
import shutil
import string
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import psutil
from common import LARGE, SCRATCH, alternated, corpus, process, run, table, texts

import connote
from connote.text.languages import ENGLISH

LEXICON = SCRATCH / "lexicon.tsv"
COPIES = 32  # of the large corpus: 50 million posts
UPDATES, GROWTH, LATEST = 30, 0.01, 0.04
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
    mark = "".join(string.ascii_lowercase[k] for k in divmod(copy, len(string.ascii_lowercase)))
    return posts.with_columns(text=pl.col("text") + f" copy{mark}" + extra)


@cache
def _copies(count: int) -> Path:
    (folder := SCRATCH / f"copies-{count}").mkdir()
    for copy in range(count):
        for path in LARGE:
            _made_distinct(pl.read_parquet(path), copy).write_parquet(folder / f"{copy}-{path.name}")
    return folder


def fifty_million() -> None:
    posts = len(texts(*LARGE))

    def row(command: str, output: Path):
        once, _ = process(command, *LARGE, "-o", output, repeats=3)
        seconds, memory = process(command, _copies(COPIES), "-o", output)
        costs = f"{once / posts * 1e6:.1f}", f"{seconds / COPIES / posts * 1e6:.1f}", f"{seconds / COPIES / once:.2f}"
        return command, f"{seconds:.0f} s, {memory:.2f} GB", *costs

    header = ["job", "time and memory", "µs a post, large corpus", "µs a post", "ratio"]
    rows = map(row, ("build", "score"), (LEXICON, SCRATCH / "scores.parquet"))
    table(f"{COPIES * posts:,} posts, on threads", header, rows)


def _cpu_seconds(pids: list[int]) -> float:
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids)


def _peak_memory() -> float:
    """In GB, since this process began. That of `resource` may be its parent's."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1e6


def cluster() -> None:
    """The scheduler runs in this process, and the driver in one of its own."""
    from distributed import Client

    def row(client: Client, copies: int):
        folder, pids = _copies(copies), list(client.run(os.getpid).values())
        before = _cpu_seconds(pids), time.process_time(), os.times()
        seconds, memory = process("build", folder, "--scheduler", client.scheduler.address, "-o", LEXICON)
        workers, scheduler = _cpu_seconds(pids) - before[0], time.process_time() - before[1]
        driver = sum(os.times()[2:4]) - sum(before[2][2:4])
        costs = (f"{each:.0f}" for each in (seconds, workers, scheduler, driver))
        share, peak = driver / (workers + scheduler + driver), max(client.run(_peak_memory).values())
        return f"{copies * len(texts(*LARGE)):,}", *costs, f"{share:.0%}", f"{memory:.2f}", f"{peak:.2f}"

    header = ["posts", "seconds", "CPU seconds: workers", "scheduler", "driver", "driver's share"]
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        rows = [row(client, copies) for copies in (2, COPIES)]
    table("A build on a cluster of two workers", [*header, "GB: driver", "a worker"], rows)


def _dealt(edges: list[float]) -> list[Path]:
    """The large corpus in random parts, which end at these shares of it."""
    folders = [Path(tempfile.mkdtemp(dir=SCRATCH)) for _ in edges]
    for path in LARGE:
        posts = pl.read_parquet(path)
        parts = np.searchsorted(edges, np.random.default_rng(0).random(len(posts)))
        for number, folder in enumerate(folders):
            posts.filter(parts == number).write_parquet(folder / path.name)
    return folders


def _agreement(ours: Path, rebuilt: Path, before: Path, posts: pl.Series) -> list[str]:
    """Of the labels: of entries that both have or either has, of the polar words that are new, and of the posts."""
    lexicons, old_words = [connote.load(path) for path in (rebuilt, ours)], connote.load(before).table["word"]
    both = lexicons[0].table.join(lexicons[1].table, on=["word", "pos"], how="full")
    is_same, word = pl.col("label").eq_missing(pl.col("label_right")), pl.col("word")
    is_new = ~word.is_in(old_words.implode()) & ~word.str.contains(" ") & (pl.col("label") != "neutral")
    shares = both.select(
        shared=pl.col("label") == pl.col("label_right"), all=is_same, new=pl.when(is_new).then(is_same)
    )
    of_posts = pl.Series.eq_missing(*(lexicon.score(posts)["label"] for lexicon in lexicons))
    return [f"{same.mean():.1%}" for same in (*shares, of_posts)]


def _one_update(title: str, old: Path, new: Path, posts: pl.Series) -> list[tuple]:
    """Beside doing nothing, which is the figure to beat."""
    state, copied, before, updated = (SCRATCH / name for name in ("state", "copied", "before.tsv", "updated.tsv"))
    process("build", old, "--state", state, "-o", before)

    def once() -> float:
        shutil.rmtree(copied, ignore_errors=True)
        return process("update", shutil.copytree(state, copied), new, "-o", updated)[0]

    added, (rebuilt, _) = alternated(once, lambda: process("build", old, new, "-o", LEXICON), runs=3)
    shutil.rmtree(state)
    return [
        (title, f"{added:.1f} s", f"{added / rebuilt:.2f}", *_agreement(updated, LEXICON, before, posts)),
        ("the same with no update", "", "", *_agreement(before, LEXICON, before, posts)),
    ]


def _in_a_row(posts: pl.Series) -> list[tuple]:
    parts = _dealt([(1 + GROWTH) ** (k - UPDATES) for k in range(UPDATES + 1)])
    state, lexicons = SCRATCH / "in-a-row", [SCRATCH / f"{number}.tsv" for number in range(UPDATES + 1)]
    process("build", parts[0], "--state", state, "-o", lexicons[0])
    times = [process("update", state, parts[k], "-o", lexicons[k])[0] for k in range(1, UPDATES + 1)]
    full_fits = [k for k in range(1, UPDATES + 1) if "last_full_fit" not in connote.load(lexicons[k]).card]

    def row(title: str, number: int):
        rebuilt, _ = process("build", *parts[: number + 1], "-o", LEXICON)
        cost = f"{times[number - 1]:.1f} s", f"{times[number - 1] / rebuilt:.2f}"
        return title, *cost, *_agreement(lexicons[number], LEXICON, lexicons[0], posts)

    of_average_size, _ = process("build", *parts[: UPDATES // 2 + 1])
    mean = f"{np.mean(times):.1f} s", f"{np.mean(times) / of_average_size:.2f}"
    return [
        row(f"the {full_fits[-1] - 1}th in a row, just before a full fit", full_fits[-1] - 1),
        row(f"the {UPDATES}th" + ", a full fit" * (UPDATES in full_fits), UPDATES),
        (f"the mean of the {UPDATES}, of which {len(full_fits)} are full fits", *mean, *[""] * 4),
    ]


def update() -> None:
    posts, stocks = texts(*LARGE).sample(200_000, seed=0), pl.read_parquet(corpus("stocks_2020_2022"))
    stocks, cut = stocks.sort("created_at", maintain_order=True), int(len(stocks) / (1 + LATEST))
    stocks[:cut].write_parquet(earlier := SCRATCH / "earlier.parquet")
    stocks[cut:].write_parquet(later := SCRATCH / "later.parquet")
    rows = [
        *_one_update(f"a random {GROWTH:.0%} of the large corpus", *_dealt([1 / (1 + GROWTH), 1]), posts),
        *_in_a_row(posts),
        *_one_update(f"the latest {LATEST:.0%} of the stock tweets", earlier, later, stocks[cut:]["text"]),
    ]
    header = ["update", "time", "of a rebuild's", "shared entries", "all entries", "new polar words", "posts"]
    table("Updates: their cost, and the labels that are as in a rebuild", header, rows)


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
        "flips found within a month",
        "other words",
        "with dates shuffled",
    ]
    table("Drift, with planted flips", header, rows())


if __name__ == "__main__":
    run(fifty_million, cluster, update, drift)
