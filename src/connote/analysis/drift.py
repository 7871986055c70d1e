"""The words whose orientation moved in dated posts, and the words that are new."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.special import logit

from connote.analysis.change_points import (
    SMALLEST_CHANGE,
    NullModel,
    PeriodCounts,
    Steps,
    frequency_steps,
    null_model,
    orientation_steps,
    orientations,
    signed,
)
from connote.corpus.campaigns import originals
from connote.corpus.corpus import Corpus
from connote.corpus.shard import UNDATED
from connote.errors import ConnoteError
from connote.io import dates
from connote.io.writing import write_frames
from connote.learn.coverage import frequent_words
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import LabelledBlock, Labels
from connote.learn.labels.transfer import TransferModel
from connote.learn.method import VocabularyOptions
from connote.learn.prepared import Prepared
from connote.runtime import progress
from connote.runtime.files import PathLike, beside
from connote.runtime.forks import fork_safe
from connote.runtime.kernels import Array
from connote.runtime.runs import positions_of
from connote.runtime.threads import summed

PERIODS = {name: dates.PERIODS[name] for name in ("day", "week", "month")}
DAY = 86400  # seconds
MOST_DAYS = {"day": 45, "week": 270}  # with posts, for which each is the default period
FEWEST_POSTS, SMALL_CORPUS_SHARE = 40, 30  # a word needs that many posts, or one in this many
MOST_CELLS = 4_000_000  # words times periods
NEAR_DUPLICATE = "near-duplicate or from a template"


@dataclass(frozen=True)
class Drift:
    """What `connote.drift` found. docs/scale.md describes the columns."""

    moved: pl.DataFrame
    new: pl.DataFrame
    timeline: pl.DataFrame  # `period`, `posts`, `mean_label` and, where a model scored them, `mean_score`
    paths: pl.DataFrame  # each moved or new word's `posts` and `orientation` in each period
    summary: dict[str, Any]

    @fork_safe
    def save(self, path: PathLike) -> Path:
        """Write the words that moved, and the new ones beside them.

        Args:
            path: A file, whose extension picks the format.

        Returns:
            The second file's path: NAME.new.csv for NAME.csv.

        Example:
            >>> import connote
            >>> connote.drift("examples/rail_posts.csv").save("drift.csv").name
            'drift.new.csv'
        """
        write_frames([self.new], second := new_words_path(path))
        write_frames([self.moved], path)
        return second


def new_words_path(path: PathLike) -> Path:
    return beside(path, "new")


class _Timeline(NamedTuple):
    """Sums over all posts, by period."""

    posts: Array
    labels: Array  # from 0 to 1
    scores: Array  # the transfer model's, or NaN


def _period_starts(corpus: Corpus, by: str | None) -> tuple[pl.Series, str]:
    """The first day of each period that has posts, and the kind of period."""
    times = (posts["time"] for posts in corpus.posts())
    days = np.unique(np.concatenate([np.unique(time[time != UNDATED] // DAY) for time in times]))
    if not len(days):
        raise ConnoteError("drift needs dated posts, and none has a date; name the column with --time-column")
    by = by or next((period for period, most in MOST_DAYS.items() if len(days) <= most), "month")
    if by not in PERIODS:
        raise ConnoteError(f"by is {by!r}; choose from {', '.join(PERIODS)}")
    starts = pl.Series(days).cast(pl.Date).dt.truncate(PERIODS[by]).unique().sort()
    if len(starts) < 2:
        raise ConnoteError(f"all the posts fall in one {by}; drift needs two or more (see --by)")
    return starts, by


def usable_rows(part: LabelledBlock) -> Array:
    return np.flatnonzero((part.origins != Origin.NONE) & (part.block.posts["time"] != UNDATED))


def _block_sums(
    part: LabelledBlock, transfer: TransferModel | None, rows: Array, shape: tuple[int, int], start_times: Array
) -> tuple[PeriodCounts, _Timeline]:
    """`rows` gives each word id's row, or -1, and `shape` is words by periods."""
    word_count, period_count = shape
    part = part.take(usable_rows(part))
    periods = np.searchsorted(start_times, part.block.posts["time"], "right") - 1
    presence = part.presence(rows[part.block.ids], word_count)
    word_labels, scores = part.labels[presence.posts], np.full(len(part.block), np.nan)
    if transfer and len(part.block):
        prediction = transfer.predict(part.block)
        is_by_transfer = part.origins[presence.posts] == Origin.TRANSFER
        word_labels = np.where(is_by_transfer, prediction.labels_without_each(presence), word_labels)
        scores = prediction.log_odds

    word_labels = (word_labels + 1) / 2
    cells = np.ravel_multi_index((presence.items, periods[presence.posts]), shape)
    counts = PeriodCounts(
        posts=np.bincount(cells, minlength=math.prod(shape)).reshape(shape),
        sums=np.bincount(cells, word_labels, math.prod(shape)).reshape(shape),
        squares=np.bincount(presence.items, word_labels**2, word_count),
    )
    timeline = _Timeline(
        posts=np.bincount(periods, minlength=period_count),
        labels=np.bincount(periods, (part.labels + 1) / 2, period_count),
        scores=np.bincount(periods, scores, period_count),
    )
    return counts, timeline


def _tabulated(labels: Labels, ids: Array, starts: pl.Series) -> tuple[PeriodCounts, _Timeline]:
    rows, shape = positions_of(ids, len(labels.corpus.vocabulary)), (len(ids), len(starts))
    start_times = starts.cast(pl.Int64).to_numpy() * DAY
    counts = PeriodCounts(np.zeros(shape), np.zeros(shape), np.zeros(len(ids)))
    timeline = _Timeline(np.zeros(len(starts)), np.zeros(len(starts)), np.zeros(len(starts)))
    for more_counts, more_timeline in labels.map(
        lambda part: _block_sums(part, labels.transfer, rows, shape, start_times)
    ):
        counts, timeline = PeriodCounts(*summed([counts, more_counts])), _Timeline(*summed([timeline, more_timeline]))
    return counts, timeline


def _discoveries(steps: Steps, words: pl.Series, starts: pl.Series, false_discovery_rate: float) -> pl.DataFrame:
    """By Benjamini and Hochberg's procedure. `row` is the word's place in `words`."""
    from scipy.stats import false_discovery_control

    table = pl.DataFrame({"word": words, "when": starts.gather(steps.periods), **steps.columns})
    table = table.with_columns(pl.col(pl.Float64).round(4), row=pl.int_range(pl.len()))
    table = table.with_columns(pl.col("^posts_.*$").cast(pl.Int64), q_value=false_discovery_control(steps.p_values))
    return table.filter(pl.col("q_value") <= false_discovery_rate)


def _paths(rows: Array, words: pl.Series, counts: PeriodCounts, null: NullModel, starts: pl.Series) -> pl.DataFrame:
    places, periods = np.nonzero(counts.posts[rows])
    cells = rows[places], periods
    posts, sums = counts.posts[cells], counts.sums[cells]
    return pl.DataFrame(
        {
            "word": words.gather(rows[places]),
            "period": starts.gather(periods),
            "posts": posts.astype(int),
            "orientation": orientations(
                posts[:, None], sums[:, None], null.mood[periods, None], null.usual_moods[rows[places]]
            ),
        }
    )


def _timeline_table(timeline: _Timeline, starts: pl.Series) -> pl.DataFrame:
    posts = np.where(timeline.posts > 0, timeline.posts, np.nan)
    means = {"mean_label": signed(timeline.labels / posts), "mean_score": timeline.scores / posts}
    return pl.DataFrame({"period": starts, "posts": timeline.posts.astype(int), **means}).fill_nan(None)


def without_campaigns(labels: Labels) -> Labels:
    """Of the dated posts that share their wording, only one keeps its label."""

    def copies(part: LabelledBlock) -> Array:
        rows = usable_rows(part)
        return np.delete(rows, originals(part.block.take(rows), labels.corpus.vocabulary))

    return labels.without(copies)


def find_drift(
    prepared: Prepared, labels: Labels, options: VocabularyOptions, by: str | None, false_discovery_rate: float
) -> Drift:
    """`labels` are those of `prepared` that count."""
    corpus = prepared.corpus
    starts, by = _period_starts(corpus, by)
    progress.step("following words through time")
    fewest_posts = min(FEWEST_POSTS, corpus.size // SMALL_CORPUS_SHARE)
    ids = frequent_words(corpus, prepared.prior, options, MOST_CELLS // len(starts), fewest_posts)
    counts, timeline = _tabulated(labels, ids, starts)
    copies = labels.posts(Origin.NONE) - prepared.labels.posts(Origin.NONE)
    if np.count_nonzero(timeline.posts) < 2:
        remedy = "most repeat each other's wording, so try --keep-duplicates" if copies else "try --labels auto"
        raise ConnoteError(f"drift needs posts with both a date and a label in two {by}s or more; {remedy}")

    null = null_model(counts, mood=logit((timeline.labels + 0.5) / (timeline.posts + 1)))
    words = corpus.vocabulary.words.gather(ids)
    moved = _discoveries(orientation_steps(counts, null), words, starts, false_discovery_rate)
    moved = moved.filter(pl.col("change").abs() >= SMALLEST_CHANGE).sort("q_value", "word")
    arrivals = frequency_steps(counts, timeline.posts)
    arrivals.columns["orientation"] = signed(counts.sums.sum(1) / counts.totals)
    new = _discoveries(arrivals, words, starts, false_discovery_rate).sort(-pl.col("posts_after"), "word")

    used = int(timeline.posts.sum())
    summary = {
        "by": by,
        "classes": list(labels.classes),
        "periods": len(starts),
        "words_tested": len(ids),
        "posts": used,
        "undated_or_unlabelled": corpus.size - used - copies,
        "dropped": dict(corpus.tally.dropped) | ({NEAR_DUPLICATE: copies} if copies else {}),
        "labels": labels.described(),
        "read_as": corpus.tally.read_as,
        "notes": prepared.notes,
    }
    paths = _paths(np.union1d(moved["row"], new["row"]), words, counts, null, starts)
    return Drift(moved.drop("row"), new.drop("row"), _timeline_table(timeline, starts), paths, summary)
