"""Keep labels back, to measure a build. The near-duplicates of a tested post go with it."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from connote.corpus.corpus import HOLDING_OUT
from connote.corpus.given_labels import Examples
from connote.corpus.near_duplicates import NearDuplicates, PostWords, Rarities, copy_hashes, leaders_of
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import LabelledBlock, Labels
from connote.learn.validation import grouped_folds
from connote.runtime.kernels import Array
from connote.schema import classes_of

FOLDS = 5
FEWEST_TO_CROSS_VALIDATE, MOST_TO_CROSS_VALIDATE = 50, 3000  # of the user's labels
FEWEST_TO_HOLD_OUT = 100
LARGEST_GROUP = 0.05  # of the posts; holding out a larger group would cost training too much for one test post
FEWEST_TESTED = 5


class _Holding(NamedTuple):
    """How many labels of one origin are held out."""

    origin: Origin
    share: float
    most: int


OWN, TAUGHT = _Holding(Origin.COLUMN, share=0.2, most=8000), _Holding(Origin.TEACHER, share=0.1, most=1000)


class Fold(NamedTuple):
    more_labels: Labels | None  # the user's, to be learned on top of the split's `training`
    tested: Examples  # one post of each group of near-duplicates, so that no much-copied post decides


class Split(NamedTuple):
    training: Labels  # in which the tested posts, and any like them, have no label
    folds: list[Fold]  # one, unless the user's labels are cross-validated
    for_refit: Labels | None  # with the user's labels back, if any were taken
    taught: Examples | None  # posts whose teacher's labels are never learned from


class _Pool:
    """Some posts with labels of one origin, in groups of near-duplicates."""

    def __init__(self, labels: Labels, origin: Origin, share: float = 1) -> None:
        def drawn(part: LabelledBlock) -> Examples:
            is_drawn = HOLDING_OUT.fractions(part.block.words_hashes) < share
            return Examples(part.block, part.labels).take(np.flatnonzero(is_drawn & (part.origins == origin)))

        self.origin, self.posts = origin, Examples.joined(labels.map(drawn))
        self.text, self.hashes = self.posts.block.keyed(labels.corpus.vocabulary), self.posts.block.words_hashes
        self.words = PostWords.of(self.text)
        self.rarities = Rarities(self.words)

    def testable_rows(self) -> Array:
        """The leaders of the groups, by their hashes."""
        leaders, sizes = np.unique(leaders_of(self.text), return_counts=True)
        rows = leaders[sizes <= LARGEST_GROUP * len(self.hashes)]
        return rows[np.argsort(self.hashes[rows])]

    def without(self, labels: Labels, rows: Array) -> Labels:
        """Take the label from these posts, and from their copies and twins."""
        hashes, index = copy_hashes(self.text)[rows], NearDuplicates(self.words.take(rows), self.rarities)
        vocabulary, count = labels.corpus.vocabulary, len(rows)

        def is_like(part: LabelledBlock) -> Array:
            text = part.block.keyed(vocabulary)
            return (index.twins(PostWords.of(text)).of_queries < count) | np.isin(copy_hashes(text), hashes)

        return _unlabelled(labels, self.origin, is_like)


def _unlabelled(labels: Labels, origin: Origin, is_chosen: Callable[[LabelledBlock], Array] | None = None) -> Labels:
    """Take the labels of this origin away: all, or the chosen ones."""

    def rows_of(part: LabelledBlock) -> Array:
        rows = np.flatnonzero(part.origins == origin)
        return rows[is_chosen(part.take(rows))] if is_chosen else rows

    return labels.without(rows_of)


def _hold_out(labels: Labels, holding: _Holding) -> tuple[Labels, Examples | None]:
    """The labels that are left, and the posts to test on."""
    if (count := labels.posts(holding.origin)) < FEWEST_TO_HOLD_OUT:
        return labels, None
    share = min(holding.share, holding.most / count)
    # To bound the memory, only so many posts are grouped that the usual share of them is held out.
    pool = _Pool(labels, holding.origin, share / holding.share)
    rows = pool.testable_rows()
    rows = rows[HOLDING_OUT.fractions(pool.hashes[rows]) < share]
    return (labels, None) if len(rows) < FEWEST_TESTED else (pool.without(labels, rows), pool.posts.take(rows))


def _folds(labels: Labels) -> list[Fold]:
    pool = _Pool(labels, Origin.COLUMN)
    if len(rows := pool.testable_rows()) < FOLDS * FEWEST_TESTED:
        return []
    folds = grouped_folds(pool.hashes[rows], classes_of(pool.posts.labels[rows]), FOLDS)
    own = labels.of_posts(pool.posts.block, pool.posts.labels, Origin.COLUMN)  # no fold need read the whole corpus
    return [Fold(pool.without(own, rows[folds == k]), pool.posts.take(rows[folds == k])) for k in range(FOLDS)]


def split_labels(labels: Labels, *, may_cross_validate: bool) -> Split:
    """A fifth of a few labels would say too little, so each of those is tested in its turn."""
    labels, taught = _hold_out(labels, TAUGHT)
    if taught is not None:
        labels = replace(labels, taught=labels.taught.without(taught.block.words_hashes))
    own = labels.posts(Origin.COLUMN)
    if may_cross_validate and FEWEST_TO_CROSS_VALIDATE <= own <= MOST_TO_CROSS_VALIDATE and (folds := _folds(labels)):
        return Split(_unlabelled(labels, Origin.COLUMN), folds, for_refit=labels, taught=taught)
    training, tested = _hold_out(labels, OWN)
    if tested is None:
        return Split(labels, [], for_refit=None, taught=taught)
    return Split(training, [Fold(None, tested)], for_refit=labels, taught=taught)
