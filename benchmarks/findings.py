"""Whether the intervals hold, how well targets are scored, and what findings cost beside `score`."""

import numpy as np
import polars as pl
from common import DATA, LARGE, SCRATCH, corpus, figures, process, run, seconds, table, texts, train_set

import connote
from connote.analysis.comparison import figures_of
from connote.schema import CLASSES

ENGLISH, BLANK = connote.load("en"), connote.load({"blank": 0.01})
TIMELINE = 100  # in general_2019, each person's posts follow each other
STUDIES, CHECKS, LABELS = 2000, 400, 200
# How many posts each author has.
SIZES = {
    "log-normal": lambda random, authors: np.ceil(random.lognormal(2, 1.5, authors)),
    "Zipf": lambda random, authors: np.ceil(400 / np.arange(1, authors + 1)),
    "two write most": lambda random, authors: np.r_[500, 300, random.integers(1, 10, authors - 2)],
}


def holds(rows: pl.DataFrame, truth: float, prefix: str = "") -> pl.Series:
    return (rows[f"{prefix}low"] <= truth) & (truth <= rows[f"{prefix}high"])


def _studies(timelines: pl.Series, sizes, authors: int) -> pl.DataFrame:
    """Each has two groups of real people, and some of each one's posts."""
    random = np.random.default_rng(1)
    counts = np.concatenate([sizes(random, authors) for _ in range(STUDIES)]).astype(int)
    author = np.repeat(np.arange(len(counts)), counts)
    person = random.integers(len(timelines) // TIMELINE, size=len(counts))[author]
    text = timelines.gather(person * TIMELINE + random.integers(TIMELINE, size=len(author)))
    return pl.DataFrame(
        {"text": text, "author": author, "study": author // authors // 2, "side": author // authors % 2}
    )


def intervals() -> None:
    timelines = texts(corpus("general_2019"))
    truth = connote.measure(timelines, lexicon=ENGLISH).table.row(0, named=True)

    def rows():
        for authors in (12, 50):
            for name, sizes in SIZES.items():
                posts = _studies(timelines, sizes, authors)
                found = connote.measure(posts, ["study", "side"], lexicon=ENGLISH)
                naive = connote.measure(posts, ["study", "side"], lexicon=ENGLISH, cluster="none").table
                shares = pl.concat(holds(found.table, truth[each], f"{each}_") for each in CLASSES)
                held = (
                    holds(found.table, truth["valence"]),
                    shares,
                    holds(found.difference, 0),
                    holds(naive, truth["valence"]),
                )
                yield authors, name, *(f"{each.mean():.1%}" for each in held)

    header = ["authors", "their posts", "valence", "shares", "difference", "valence, with `--cluster none`"]
    table("Intervals that hold the truth", header, rows())


def _wilson_width(labels: pl.Series) -> float:
    shares, size, z = np.array([(labels == name).mean() for name in CLASSES]), len(labels), 1.96
    return float(np.mean(2 * z * np.sqrt(shares * (1 - shares) / size + (z / 2 / size) ** 2) / (1 + z**2 / size)))


def _width(row: pl.DataFrame) -> float:
    return np.mean([(row[f"{name}_high"] - row[f"{name}_low"]).item() for name in CLASSES])


def _checked(
    draw, lexicon_for=lambda sample: ENGLISH, checks: int = CHECKS, *, is_simple: bool = True
) -> tuple[str, ...]:
    """`draw` gives some posts, and the true shares that they stand for.

    The labels' own interval is Wilson's for a simple sample, and else ours with a lexicon that knows nothing.
    """
    held, widths, errors = [], [], []
    for seed in range(checks):
        posts, truth = draw(np.random.default_rng(seed))
        sample = connote.sample(posts, LABELS, seed=seed, keep=["label"], language="en")
        sample = sample.select("text", label="label_kept")
        row = connote.measure(posts, checked=sample, lexicon=lexicon_for(sample)).table
        held += [holds(row, truth[name], f"{name}_").item() for name in CLASSES]
        alone = (
            _wilson_width(sample["label"])
            if is_simple
            else _width(connote.measure(posts, checked=sample, lexicon=BLANK).table)
        )
        widths.append(_width(row) / alone)
        errors.append(
            [[abs(row[kind + name].item() - truth[name]) for name in CLASSES] for kind in ("uncorrected_", "")]
        )
    return f"{np.mean(held):.1%}", f"{np.mean(widths):.2f}", *(f"{each:.3f}" for each in np.mean(errors, (0, 2)))


def _shares(posts: pl.DataFrame) -> dict[str, float]:
    return {name: (posts["label"] == name).mean() for name in CLASSES}


def checked() -> None:
    sets = {name: pl.read_csv(train_set(name)).drop_nulls() for name in ("airlines", "finance")}
    airlines, by_class = sets["airlines"], sets["airlines"].sort("label")
    sizes = np.array([(airlines["label"] == name).sum() for name in CLASSES])

    def with_retweets(random):
        """Complaints are passed on more."""
        copies = np.minimum(random.zipf(np.where(airlines["label"] == "negative", 2.2, 2.6)), 1000)
        posts = airlines[np.repeat(np.arange(len(airlines)), copies)]
        return posts, _shares(posts)

    def with_authors(random):
        """Each has a leaning, and the truth is that of all who might have written."""
        author = np.repeat(np.arange(100), SIZES["log-normal"](random, 100).astype(int))
        leanings = random.dirichlet(5 * sizes / sizes.sum(), 100)
        classes = (random.random((len(author), 1)) > leanings.cumsum(1)[author, :-1]).sum(1)
        rows = (np.cumsum(sizes) - sizes)[classes] + random.integers(sizes[classes])
        return by_class[rows].with_columns(author=author), _shares(airlines)

    def rows():
        for name, posts in sets.items():
            yield name, *_checked(lambda _, posts=posts: (posts, _shares(posts)))
        yield "airlines, with retweets", *_checked(with_retweets, is_simple=False)
        yield "airlines, by 100 authors", *_checked(with_authors, is_simple=False)
        built = _checked(lambda _: (airlines, _shares(airlines)), connote.build, CHECKS // 10)
        yield "airlines, by a lexicon built from the sample", *built

    header = ["posts", "held", "width beside the labels' own", "mean error before", "after"]
    table("Shares with `--checked` and 200 labels", header, rows())


def targets() -> None:
    def measured(posts: pl.DataFrame, lexicon=None, **target) -> tuple[float, float]:
        """A post in which its target isn't found counts as neutral."""
        scores = (
            connote.load(lexicon)
            .score(posts.drop("label"), **target)
            .with_columns(pl.col("label").fill_null("neutral"))
        )
        truth, labels = (each["label"].replace_strict(CLASSES, range(3)).to_numpy() for each in (posts, scores))
        result = figures_of(truth, {"score": scores["score"].to_numpy(), "label": labels})
        return result["auc"], result["macro_recall"]

    results = {}
    for name in ("laptops", "restaurants", "tweets", "news"):
        train, test = (pl.read_csv(DATA / "targets" / f"{name}_{part}.csv") for part in ("train", "test"))
        built = connote.build(train.drop("target"))
        results[name] = [measured(test), *(measured(test, each, target_column="target") for each in (None, built))]
    results["**mean**"] = np.mean(list(results.values()), axis=0)
    rows = ((name, *(figures(*each) for each in row)) for name, row in results.items())
    header = ["test set", "the whole post", "toward it", "the same, by a build from its training file"]
    table("Sentiment toward a target (AUC / macro-recall)", header, rows)


def _load_and_score(posts, **options):
    return connote.load().score(posts, **options)


def speed() -> None:
    posts, random = texts(*LARGE).to_frame(), np.random.default_rng(0)
    posts = posts.with_columns(
        side=random.integers(2, size=len(posts)),
        writer=(random.pareto(0.7, len(posts)) * 3000).astype(np.int64) % 300_000,
        created_at=pl.from_epoch(pl.Series(random.integers(1_700_000_000, 1_730_000_000, len(posts)))),
    )
    posts.write_parquet(large := SCRATCH / "large.parquet")
    posts.sample(10_000, seed=0).write_csv(small := SCRATCH / "small.csv")
    out, clustered = ["-o", SCRATCH / "out.csv"], {"cluster": "writer"}
    jobs = [
        ("score", {}),
        ("score", {"target": "work"}),
        ("measure", {"by": "side"}),
        ("measure", {"by": "month"} | clustered),
        ("compare", {"by": "side"}),
        ("compare", {"by": "side"} | clustered),
        ("targets", {}),
        ("targets", clustered),
    ]

    def rows():
        scoring = None
        for name, options in jobs:
            flags = [each for key, value in options.items() for each in (f"--{key}", value)]
            time, memory = process(name, large, *flags, *out, repeats=2)
            scoring, call = scoring or time, _load_and_score if name == "score" else getattr(connote, name)
            quick = process(name, small, *flags, *out, repeats=2)[0], seconds(lambda: call(small, **options), 2)  # noqa: B023
            yield (
                f"`{' '.join([name, *flags])}`",
                f"{time:.1f} s, {memory:.2f} GB",
                f"{time / scoring:.2f}",
                *(f"{each:.2f} s" for each in quick),
            )

    header = ["job", "large corpus", "times `score`", "10,000 posts", "the same in Python"]
    table("Findings, as whole processes", header, rows())


if __name__ == "__main__":
    run(intervals, checked, targets, speed)
