"""How far each kind of label is trusted."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from connote.corpus.corpus import Block
from connote.learn.blend.likelihood import balanced, class_shares, posts_to_fit
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import LabelledBlock, Labels
from connote.learn.labels.taught import pole_shares
from connote.metrics import polar_auc
from connote.runtime.kernels import Array
from connote.schema import NEUTRAL

MOST_TOKENS = 8_000_000

# Emoticons mark a writer's mood more than a post's, and most of them are happy.
FEWEST_EMOTICON_POSTS = 30  # of each sign
EMOTICON_TOKENS = 1_500_000
EMOTICON_WEIGHT = 30_000  # of all together at most, or mere numbers would drown the prior
EMOTICON_SHARPNESS, EMOTICON_STEP = 0.5, 0.35

TEACHER_WEIGHT = 3  # a model is steadier than a person, and its probabilities say more than a label
# A teacher is followed further, the better the lexicon so far ranks its labels: both are then likely to be right.
TEACHER_AUCS, TEACHER_STEPS = (0.75, 0.95), (0.45, 0.8)
TWO_CLASS_STEP = 0.5  # of that, since such a teacher must take a side on every neutral post


class Supervision(NamedTuple):
    """Labelled posts, and how to learn from them."""

    name: str
    sample: LabelledBlock
    targets: Array  # each post's shares of the classes, times its weight
    sharpness: float = 1  # see likelihood.py
    with_bias: bool = False  # whether the labels' overall mood is kept out of the scores
    step_share: float = 1  # of the way to the fit; labels that measure something a little different shouldn't win
    is_one_sided: bool = False

    def posts(self, rows: Array | None = None) -> Array:
        """Records of POST, for all the sample's posts or some."""
        chosen = slice(None) if rows is None else rows
        lengths, targets = self.sample.block.lengths[chosen], self.targets[chosen]
        return posts_to_fit(lengths, targets, self.sharpness, is_one_sided=self.is_one_sided)


def by_own_labels(labels: Labels) -> Supervision | None:
    if not labels.has_both_signs(Origin.COLUMN):
        return None
    sample = labels.sample([Origin.COLUMN], MOST_TOKENS)
    is_one_sided = labels.classes.is_one_sided
    shares = pole_shares(sample.labels) if is_one_sided else class_shares(sample.labels)
    return Supervision("labels", sample, balanced(shares), is_one_sided=is_one_sided)


def by_emoticons(labels: Labels) -> Supervision | None:
    if not labels.has_both_signs(Origin.EMOTICONS, FEWEST_EMOTICON_POSTS):
        return None
    sample = labels.sample([Origin.EMOTICONS], EMOTICON_TOKENS)
    targets = balanced(class_shares(sample.labels), EMOTICON_WEIGHT)
    return Supervision("emoticons", sample, targets, EMOTICON_SHARPNESS, with_bias=True, step_share=EMOTICON_STEP)


def by_teacher(labels: Labels, scores_of: Callable[[Block], Array]) -> Supervision | None:
    """`scores_of` scores posts by the lexicon so far."""
    if not labels.has_both_signs(Origin.TEACHER):
        return None
    sample = labels.sample([Origin.TEACHER], MOST_TOKENS)
    probabilities = labels.taught.of(sample.block.words_hashes)
    if labels.classes.is_one_sided:  # whose scores must reach a fixed threshold, so it has no bias
        return Supervision("teacher", sample, TEACHER_WEIGHT * balanced(probabilities), is_one_sided=True)
    step = np.interp(
        np.nan_to_num(polar_auc(probabilities.argmax(1), scores_of(sample.block))), TEACHER_AUCS, TEACHER_STEPS
    )
    if not probabilities[:, NEUTRAL].any():
        step *= TWO_CLASS_STEP
    return Supervision("teacher", sample, TEACHER_WEIGHT * balanced(probabilities), with_bias=True, step_share=step)
