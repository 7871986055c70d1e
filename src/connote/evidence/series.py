"""The SGD-SO and PMI-SO time series of Bravo-Marquez et al. 2016 (3.2), and their features (3.3)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from connote.errors import ConnoteError
from connote.labels.labelling import TRANSFER, Labelled, Labelling
from connote.runtime.kernels import Array, kernel
from connote.runtime.threads import together
from connote.store.corpus import Block

RATE, SHRINKAGE = 0.1, 1e-4
PAPER_WINDOW = 1000
MOST_VALUES = 50_000_000  # of one series over all words
SUREST = 0.998  # a soft label's log odds must be finite
FEATURES = ("mean", "trunc.mean", "median", "last.element", "sd", "iqr", "sg", "sg.diff")


class _Stream(NamedTuple):
    weights: Array  # before the shrinkage that all share, so that an idle word's series is flat
    counts: Array  # positive and negative, by word
    totals: Array
    state: Array  # the bias, the shared shrinkage, and the number of posts so far
    sgd: Array
    pmi: Array


@kernel
def pmi_so(positive: float, negative: float, all_positive: float, all_negative: float) -> float:
    """
    >>> pmi_so(8, 2, 100, 100)
    2.0
    """
    return np.log2((positive * all_negative) / (all_positive * negative))


@kernel
def sgd_step(label: float, output: float, words: int, weight: float) -> float:
    """The change to each weight: by hinge loss for a hard label, by squared loss on log2 odds for a soft one."""
    if abs(label) == 1:
        return label * min(RATE * weight, max(RATE, 2 / (words + 1))) if label * output < 1 else 0.0
    sure = max(-SUREST, min(SUREST, label))
    # A whole step would overshoot on a post of many words.
    return (np.log2((1 + sure) / (1 - sure)) - output) * min(RATE * weight, 1 / (words + 1))


@kernel
def _advance(
    offsets: Array, words: Array, labels: Array, weights: Array, shown: Array, window: int, last: int, s: _Stream
) -> None:
    for post in range(len(labels)):
        if weights[post] == 0:
            continue
        held = words[offsets[post] : offsets[post + shown[post]]]
        positive, output = weights[post] * (1 + labels[post]) / 2, 0.0
        for word in held:
            output += s.weights[word]
            s.counts[word, 0] += positive
            s.counts[word, 1] += weights[post] - positive
        s.totals[0] += positive
        s.totals[1] += weights[post] - positive
        s.state[2] += 1
        step = sgd_step(labels[post], output * s.state[1] + s.state[0], len(held), weights[post])
        s.state[1] *= 1 - RATE * SHRINKAGE / s.state[2]
        s.state[0] += step
        for word in held:
            s.weights[word] += step / s.state[1]
        seen = np.int64(s.state[2])
        if seen % window == 0 or seen == last:
            point = (seen - 1) // window
            for word in range(len(s.weights)):
                s.sgd[point, word] = s.weights[word]
                s.pmi[point, word] = pmi_so(s.counts[word, 0], s.counts[word, 1], s.totals[0], s.totals[1])


def features_of(series: Array) -> Array:
    """The eight FEATURES of each column.

    >>> features_of(np.array([[1.0], [-1], [1], [3]])).round(2)[0]
    array([1.  , 1.  , 1.  , 3.  , 1.63, 1.  , 0.5 , 0.25], dtype=float32)
    """
    size, ordered = len(series), np.sort(np.ascontiguousarray(series.T), axis=1)
    trimmed, changes = int(0.1 * size), np.diff(series, axis=0)

    def quantile(share: float) -> Array:
        low, rest = divmod(share * (size - 1), 1)
        return ordered[:, int(low)] * (1 - rest) + ordered[:, min(int(low) + 1, size - 1)] * rest

    def sign_changes(values: Array) -> Array:
        return (values[1:] * values[:-1] < 0).sum(0) / size

    middle = ordered.mean(1), ordered[:, trimmed : size - trimmed].mean(1), quantile(0.5), series[-1]
    spread = ordered.std(1, ddof=min(1, size - 1)), quantile(0.75) - quantile(0.25)
    return np.stack([*middle, *spread, sign_changes(series), sign_changes(changes)], 1).astype(np.float32)


@dataclass(frozen=True)
class Series:
    sgd: Array  # a row for each window, and a column for each word
    pmi: Array
    window: int

    def features(self) -> tuple[Array, Array]:
        sgd, pmi = together(lambda: features_of(self.sgd), lambda: features_of(self.pmi))
        return sgd, pmi


def default_window(posts: int, most_points: int) -> int:
    """The paper's window, unless it gives too few points to describe or too many to hold."""
    return max(1, min(PAPER_WINDOW, posts // 100), -(-posts // most_points))


def orientation_series(
    labelling: Labelling,
    items_of: Callable[[Block], Array],
    size: int,
    window: int | None,
    *,
    most_points: int = 2000,
    transferred: bool = True,
    held_out: float = 0.0,
) -> Series:
    """`items_of` numbers a block's tokens under `size`, with -1 for those that have no series."""
    weights = labelling.weights()
    weights[TRANSFER] *= transferred
    posts = int(labelling.counts[weights > 0].sum())
    window = window or default_window(posts, min(most_points, MOST_VALUES // size))
    points = max(1, -(-posts // window))
    if points * size > MOST_VALUES:
        raise ConnoteError(
            f"a window of {window} is too small to hold; use {-(-posts // (MOST_VALUES // size))} or more"
        )
    sgd, pmi = np.zeros((2, points, size), np.float32)
    stream = _Stream(np.zeros(size), np.ones((size, 2)), np.ones(2), np.array([0.0, 1, 0]), sgd, pmi)

    def prepared(part: Labelled) -> tuple[Array, ...]:
        held = part.block.presence(part.visible(items_of(part.block)), size)
        return held.offsets, held.items, part.labels, weights[part.origins], ~part.held_out(held_out)

    for arrays in labelling.map(prepared) if posts else ():
        _advance(*arrays, window, posts, stream)
    return Series(sgd, pmi, window)
