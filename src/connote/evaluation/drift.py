"""The words whose orientation moved in dated posts, and the words that are new."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit, ndtr, xlogy

from connote.corpus.writing import write_frames
from connote.errors import ConnoteError
from connote.evaluation.statistics import discoveries
from connote.labels.labelling import NONE, TRANSFER, Labelled
from connote.methods.materials import Materials
from connote.runtime import progress
from connote.runtime.files import PathLike
from connote.runtime.forks import fork_safe
from connote.runtime.kernels import Array, owners, positions_of
from connote.store.shard import UNDATED

PERIODS = {"day": "1d", "week": "1w", "month": "1mo"}
DAY = 86400
FEWEST_POSTS, FEWEST_ON_A_SIDE, MOST_CELLS = 40, 15, 4_000_000
SMALLEST_CHANGE = 0.1
NEW_RATIO = 0.05  # a word is new if it was at most this much as frequent before


@dataclass(frozen=True)
class Drift:
    moved: pl.DataFrame
    new: pl.DataFrame
    timeline: pl.DataFrame  # `period`, `posts`, `mean_label` and, where a model scored them, `mean_score`
    paths: pl.DataFrame  # each moved word's orientation in each period
    summary: dict[str, object]

    @fork_safe
    def save(self, path: PathLike) -> Path:
        """Write the words that moved, and the new ones beside them. Returns the second file's path."""
        write_frames([self.new], beside := new_words_path(path))
        write_frames([self.moved], path)
        return beside


def new_words_path(path: PathLike) -> Path:
    return Path(path).with_suffix(f".new{Path(path).suffix}")


def _period_starts(materials: Materials, by: str | None) -> tuple[Array, str]:
    times = (record["posts"]["time"] for record in materials.corpus.records)
    days = np.unique(np.concatenate([np.unique(time[time != UNDATED] // DAY) for time in times]))
    if not len(days):
        raise ConnoteError("drift needs dated posts, and none has a date; name the column with --time-column")
    by = by or ("month" if len(days) > 270 else "week" if len(days) > 45 else "day")
    if by not in PERIODS:
        raise ConnoteError(f"by is {by!r}; choose from {', '.join(PERIODS)}")
    starts = pl.Series(days).cast(pl.Date).dt.truncate(PERIODS[by]).unique().sort().cast(pl.Int64).to_numpy()
    if len(starts) < 2:
        raise ConnoteError(f"all the posts fall in one {by}; drift needs two or more (see --by)")
    return starts * DAY, by


def _tabulated(materials: Materials, ids: Array, starts: Array) -> tuple[Array, Array, Array]:
    """By word and period: posts, and their labels' sum. By word: the sum of squares. By period: totals.

    A label here runs from 0 to 1.
    """
    labelling, size, periods = materials.labelling, len(ids), len(starts)
    rows = positions_of(ids, len(materials.corpus.vocabulary))

    def sums(part: Labelled) -> tuple[Array, Array, Array]:
        part = part.take(np.flatnonzero((part.origins != NONE) & (part.block.posts["time"] != UNDATED)))
        block, period = part.block, np.searchsorted(starts, part.block.posts["time"], "right") - 1
        held, scores = block.presence(part.visible(rows[block.ids]), size), np.full(len(block), np.nan)
        posts = owners(held.offsets)
        labels = part.labels[posts]
        if labelling.teacher and len(block):
            verdicts = labelling.teacher(block)
            labels = np.where(part.origins[posts] == TRANSFER, verdicts.without_each(held), labels)
            scores = verdicts.log_odds
        labels, cells = (labels + 1) / 2, held.items.astype(np.int64) * periods + period[posts]
        table = np.stack([np.bincount(cells, values, size * periods) for values in (None, labels)])
        totals = np.stack([np.bincount(period, values, periods) for values in (None, (part.labels + 1) / 2, scores)])
        return table.reshape(2, size, periods), np.bincount(held.items, labels**2, size), totals

    table, squares, totals = np.zeros((2, size, periods)), np.zeros(size), np.zeros((3, periods))
    for more in labelling.map(sums):
        table, squares, totals = table + more[0], squares + more[1], totals + more[2]
    return table, squares, totals


def _sides(values: Array) -> tuple[Array, Array]:
    """For each way to cut the periods in two: the sums before the cut, and after."""
    before = values.cumsum(-1)[..., :-1]
    return before, values.sum(-1, keepdims=True) - before


def _moves(posts: Array, sums: Array, squares: Array, mood: Array) -> tuple[dict[str, Array], Array]:
    """A score test for one step in each word's log odds, beyond the corpus's mood. Also, mood-free sums."""
    total = np.maximum(posts.sum(1), 1)
    mean = np.clip(sums.sum(1) / total, 0.002, 0.998)
    level = logit(mean) - posts @ mood / total
    for _ in range(6):
        expected = expit(level[:, None] + mood)
        information = posts * expected * (1 - expected)
        level += np.clip((sums - posts * expected).sum(1) / (information.sum(1) + 1e-9), -1, 1)
    excess = sums - posts * expit(level[:, None] + mood)
    # Soft and neutral labels vary less than coin tosses. A rare word's own spread is not to be trusted alone.
    spread = np.maximum(squares / total - mean**2, 0) / (mean * (1 - mean))
    spread = np.maximum(spread, (total * spread + 50 * np.median(spread)) / (total + 50)) + 1e-6
    (early, late), (early_posts, late_posts), gain = _sides(information), _sides(posts), _sides(excess)[1]
    usable = np.minimum(early_posts, late_posts) >= FEWEST_ON_A_SIDE
    # A word that stood still while the corpus's mood changed around it has not moved.
    early_sums, late_sums = _sides(sums)
    plain_change = 2 * (late_sums / np.maximum(late_posts, 1) - early_sums / np.maximum(early_posts, 1))
    stirred = plain_change * np.sign(gain) >= SMALLEST_CHANGE / 2
    # Less half a post's worth, since a few posts of a rare class have heavier tails than the normal curve.
    evidence = np.maximum(np.abs(gain) - 0.5 * spread[:, None], 0)
    z = (usable & stirred) * evidence / np.sqrt(spread[:, None] * early * late / (early + late + 1e-9) + 1e-9)
    cut = z.argmax(1)
    gain, z, n_before, n_after = (v[np.arange(len(cut)), cut] for v in (gain, z, early_posts, late_posts))
    before, after = mean - gain / np.maximum(n_before, 1), mean + gain / np.maximum(n_after, 1)
    within = np.maximum(spread * mean * (1 - mean) - (after - before) ** 2 * n_before * n_after / total**2, 1e-4)
    margin = 2 * 1.96 * np.sqrt(within * total / np.maximum(n_before * n_after, 1))
    change = 2 * (after - before)
    columns = {"cut": cut + 1, "before": 2 * before - 1, "after": 2 * after - 1, "change": change}
    columns |= {"low": change - margin, "high": change + margin, "posts_before": n_before, "posts_after": n_after}
    return columns | {"p": np.minimum(2 * ndtr(-z) * np.maximum(usable.sum(1), 1), 1)}, excess + posts * mean[:, None]


def _arrivals(posts: Array, volume: Array) -> dict[str, Array]:
    """A likelihood-ratio test for one step up, from next to nothing, in each word's share of posts."""
    (early, late), (volume_before, volume_after) = _sides(posts), _sides(volume)
    total, share = np.maximum(early + late, 1), np.clip(volume_before / volume.sum(), 1e-9, 1 - 1e-9)
    ratio = xlogy(early, early / (total * share)) + xlogy(late, late / (total * (1 - share)))
    ratio *= early * volume_after <= NEW_RATIO * late * volume_before
    cut = ratio.argmax(1)
    ratio, early, late = (v[np.arange(len(cut)), cut] for v in (ratio, early, late))
    p = np.minimum(np.exp(-ratio) * len(share), 1)
    return {"cut": cut + 1, "posts_before": early, "posts_after": late, "p": p}


def find_drift(materials: Materials, by: str | None, false_discovery_rate: float) -> Drift:
    starts, by = _period_starts(materials, by)
    materials.labelling.check()
    progress.step("following words through time")
    ids = materials.frequent_words(MOST_CELLS // len(starts), min(FEWEST_POSTS, materials.corpus.size // 30))
    (posts, sums), squares, (volume, labels, scores) = _tabulated(materials, ids, starts)
    if np.count_nonzero(volume) < 2:
        raise ConnoteError(f"drift needs posts with both a date and a label in two {by}s or more; try --labels auto")
    words, periods = materials.corpus.vocabulary.words.gather(ids), pl.Series(starts // DAY).cast(pl.Date)
    mood = logit((labels + 0.5) / (volume + 1))
    moves, corrected = _moves(posts, sums, squares, mood)

    def significant(columns: dict[str, Array]) -> pl.DataFrame:
        q_values, passed = discoveries(columns.pop("p"), false_discovery_rate)
        table = pl.DataFrame({"word": words, "when": periods.gather(columns.pop("cut")), **columns})
        table = table.with_columns(pl.col(pl.Float64).round(4), row=pl.int_range(pl.len()))
        return table.with_columns(pl.col("^posts_.*$").cast(pl.Int64), q_value=q_values).filter(passed)

    moved = significant(moves).filter(pl.col("change").abs() >= SMALLEST_CHANGE).sort("q_value", "word")
    arrivals = _arrivals(posts, volume) | {"orientation": 2 * corrected.sum(1) / np.maximum(posts.sum(1), 1) - 1}
    new = significant(arrivals).sort(-pl.col("posts_after"), "word")
    rows, columns = np.nonzero(posts[moved["row"]])
    cells = moved["row"].to_numpy()[rows], columns
    paths = {"word": moved["word"].gather(rows), "period": periods.gather(columns), "posts": posts[cells].astype(int)}
    paths["orientation"] = 2 * corrected[cells] / posts[cells] - 1
    counted = np.where(volume > 0, volume, np.nan)
    timeline = {"period": periods, "posts": volume.astype(int), "mean_label": 2 * labels / counted - 1}
    summary = {"by": by, "periods": len(starts), "words_tested": len(ids), "posts": int(volume.sum())}
    summary |= {"undated_or_unlabelled": materials.corpus.size - int(volume.sum())}
    summary |= {"dropped": dict(materials.corpus.tally.dropped), "labels": materials.labelling.described()}
    summary |= {"read_as": materials.corpus.tally.read_as, "notes": materials.notes}
    timeline_table = pl.DataFrame(timeline | {"mean_score": scores / counted}).fill_nan(None)
    return Drift(moved.drop("row"), new.drop("row"), timeline_table, pl.DataFrame(paths), summary)
