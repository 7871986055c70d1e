"""An entry's class, where only its score is known."""

import numpy as np
from scipy.special import softmax

from connote.runtime.kernels import Array

BORDERLINE = 0.5  # the size of a score that is as likely polar as neutral
CLASS_SLOPE = 3  # log odds for a point of score


def probabilities_by_score(scores: Array) -> Array:
    logits = np.stack([-scores - BORDERLINE, np.zeros_like(scores), scores - BORDERLINE], 1)
    return softmax(CLASS_SLOPE * logits, axis=1)
