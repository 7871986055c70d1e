"""The SGD-SO and PMI-SO time series of Bravo-Marquez et al. 2016 (3.2), and their features (3.3)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from connote.corpus.corpus import Block
from connote.errors import ConnoteError
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import LabelledBlock, Labels
from connote.runtime.kernels import Array, kernel, subroutine
from connote.runtime.threads import together

LEARNING_RATE, REGULARISATION = 0.1, 1e-4  # as in the paper
PAPER_WINDOW = 1000  # posts
FEWEST_POINTS, MOST_POINTS = 100, 2000
MOST_VALUES = 50_000_000  # of one series over all words
SUREST = 0.998  # a soft label's log odds must be finite
TRIMMED_SHARE = 0.1  # at each end, for the truncated mean
SERIES_FEATURES = ("mean", "trunc.mean", "median", "last.element", "sd", "iqr", "sg", "sg.diff")

# What all words share, as the posts stream past.
_PROGRESS = np.dtype(
    [
        ("posts", np.int64),
        ("positive", np.float64),  # their weight
        ("negative", np.float64),
        ("bias", np.float64),
        ("shrinkage", np.float64),  # the factor by which regularisation has shrunk every weight
    ]
)


class _Stream(NamedTuple):
    progress: Array  # one record of _PROGRESS
    weights: Array  # by word, before the shrinkage, so that an idle word's series is flat
    positive: Array  # by word, the weight of its posts
    negative: Array
    sgd: Array  # as in Series
    pmi: Array


class _Posts(NamedTuple):
    offsets: Array
    words: Array
    labels: Array
    weights: Array


@subroutine
def pmi_so(positive: float, negative: float, all_positive: float, all_negative: float) -> float:
    """
    >>> float(pmi_so(8, 2, 100, 100))
    2.0
    """
    return np.log2((positive * all_negative) / (all_positive * negative))


@subroutine
def sgd_step(label: float, output: float, words: int, weight: float) -> float:
    """The change to each weight: by hinge loss for a hard label, by squared loss on log2 odds for a soft one."""
    rate = LEARNING_RATE * weight
    exact_rate = 1 / (words + 1)  # which would close the whole gap, since the words and the bias all move
    if abs(label) == 1:
        return label * min(rate, max(LEARNING_RATE, 2 * exact_rate)) if label * output < 1 else 0.0
    bounded = max(-SUREST, min(SUREST, label))
    target = np.log2((1 + bounded) / (1 - bounded))
    return (target - output) * min(rate, exact_rate)


@kernel
def _advance(posts: _Posts, window: int, all_posts: int, stream: _Stream) -> None:
    so_far = stream.progress[0]
    for post in range(len(posts.labels)):
        label, weight = posts.labels[post], posts.weights[post]
        words = posts.words[posts.offsets[post] : posts.offsets[post + 1]]
        positive, output = weight * (1 + label) / 2, 0.0
        for word in words:
            output += stream.weights[word]
            stream.positive[word] += positive
            stream.negative[word] += weight - positive
        so_far["positive"] += positive
        so_far["negative"] += weight - positive
        so_far["posts"] += 1

        step = sgd_step(label, output * so_far["shrinkage"] + so_far["bias"], len(words), weight)
        so_far["shrinkage"] *= 1 - LEARNING_RATE * REGULARISATION / so_far["posts"]
        so_far["bias"] += step
        for word in words:
            stream.weights[word] += step / so_far["shrinkage"]

        if so_far["posts"] % window == 0 or so_far["posts"] == all_posts:
            point = (so_far["posts"] - 1) // window
            for word in range(len(stream.weights)):
                stream.sgd[point, word] = stream.weights[word]
                stream.pmi[point, word] = pmi_so(
                    stream.positive[word], stream.negative[word], so_far["positive"], so_far["negative"]
                )


def series_features(series: Array) -> Array:
    """The SERIES_FEATURES of each column. One sort serves the median, the quartiles and the truncated mean.

    >>> series_features(np.array([[1.0], [-1], [1], [3]])).round(2)[0]
    array([1.  , 1.  , 1.  , 3.  , 1.63, 1.  , 0.5 , 0.25], dtype=float32)
    """
    size, ordered = len(series), np.sort(np.ascontiguousarray(series.T), axis=1)
    trimmed = int(TRIMMED_SHARE * size)

    def quantile(share: float) -> Array:
        low, rest = divmod(share * (size - 1), 1)
        return ordered[:, int(low)] * (1 - rest) + ordered[:, min(int(low) + 1, size - 1)] * rest

    def sign_changes(values: Array) -> Array:
        return (values[1:] * values[:-1] < 0).sum(0) / size

    features = {
        "mean": ordered.mean(1),
        "trunc.mean": ordered[:, trimmed : size - trimmed].mean(1),
        "median": quantile(0.5),
        "last.element": series[-1],
        "sd": ordered.std(1, ddof=min(1, size - 1)),
        "iqr": quantile(0.75) - quantile(0.25),
        "sg": sign_changes(series),
        "sg.diff": sign_changes(np.diff(series, axis=0)),
    }
    return np.stack([features[name] for name in SERIES_FEATURES], 1).astype(np.float32)


@dataclass(frozen=True)
class Series:
    sgd: Array  # a row for each window, and a column for each word
    pmi: Array
    window: int

    @property
    def points(self) -> int:
        return self.pmi.shape[0]

    @property
    def word_count(self) -> int:
        return self.pmi.shape[1]

    def features(self) -> tuple[Array, Array]:
        """Of SGD-SO, and of PMI-SO."""
        sgd, pmi = together(lambda: series_features(self.sgd), lambda: series_features(self.pmi))
        return sgd, pmi


def _default_window(posts: int, most_points: int) -> int:
    """The paper's window, unless it gives too few points to describe or too many to hold."""
    return max(1, min(PAPER_WINDOW, posts // FEWEST_POINTS), math.ceil(posts / most_points))


def orientation_series(
    labels: Labels,
    items_of: Callable[[Block], Array],
    size: int,
    window: int | None,
    *,
    most_points: int = MOST_POINTS,
    without: Origin = Origin.NONE,
) -> Series:
    """`items_of` numbers a block's tokens under `size`, with -1 for those that have no series."""
    weights = labels.weights()
    weights[without] = 0
    posts, room = int(labels.counts[weights > 0].sum()), MOST_VALUES // size
    window = window or _default_window(posts, min(most_points, room))
    points = max(1, math.ceil(posts / window))
    if points > room:
        raise ConnoteError(f"a window of {window} is too small to hold; use {math.ceil(posts / room)} or more")

    # Every count starts at 1, which is Laplace's correction.
    so_far = np.zeros(1, _PROGRESS)
    so_far["positive"] = so_far["negative"] = so_far["shrinkage"] = 1
    sgd, pmi = np.zeros((2, points, size), np.float32)
    stream = _Stream(so_far, weights=np.zeros(size), positive=np.ones(size), negative=np.ones(size), sgd=sgd, pmi=pmi)

    def posts_of(part: LabelledBlock) -> _Posts:
        part = part.take(np.flatnonzero(weights[part.origins]))
        presence = part.presence(items_of(part.block), size)
        return _Posts(presence.offsets, presence.items, part.labels, weights[part.origins])

    for block_posts in labels.map(posts_of) if posts else ():
        _advance(block_posts, window, posts, stream)
    return Series(sgd, pmi, window)
