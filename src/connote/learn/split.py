"""Keep some of the user's labels back, to measure a build."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from connote.corpus.given_labels import Examples
from connote.learn.labels.origins import Origin
from connote.learn.labels.post_labels import Labels

FEWEST_TO_SPLIT = 100
HELD_OUT_SHARE, MOST_HELD_OUT = 0.2, 8000


class Split(NamedTuple):
    training: Labels  # in which the held-out posts have no label
    held_out: Examples | None
    share: float  # of the user's labels that `training` lacks


def split_labels(labels: Labels) -> Split:
    own = labels.posts(Origin.COLUMN)
    if own < FEWEST_TO_SPLIT:
        return Split(labels, None, 0)
    training = replace(labels, held_share=min(HELD_OUT_SHARE, MOST_HELD_OUT / own))
    parts = (part.take(np.flatnonzero(training.is_held(part))) for part in labels.blocks())
    return Split(training, Examples.joined(Examples(part.block, part.labels) for part in parts), training.held_share)
