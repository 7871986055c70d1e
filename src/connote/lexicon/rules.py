"""From a post's sums to its label and probabilities. The constants belong to the lexicon format."""

from typing import Any

import numpy as np

from connote.runtime.kernels import inlined
from connote.schema import NEGATIVE, NEUTRAL, POSITIVE, USUAL_BAND

USUAL_LENGTH = 20.0  # tokens; the neutral band of a longer post is wider
LONG_POST = 30.0
NARROWEST_BAND = 0.2  # whatever a post's entries take from it
WEAKER_SIDE_SHARE = 0.5  # how much of a post's weaker side counts against its stronger one
# With these two, a plain word's score comes out near PLAIN_WORD, and long reviews are calibrated as short posts are.
SHARPNESS = 1.1  # log odds, for a margin that passes the band by one `spread_of`
SATURATION = 0.07  # how much each point of a post's two sums adds to that spread
ONE_SIDED_SHARPNESS = 3  # times the usual, so that a post with no entry has 4% and not a quarter


@inlined
def growth(times: Any) -> Any:
    """How much more a post weighs for being so many times as long, or an entry for occurring so many times.

    Since the two agree, a text that is written out twice keeps its probabilities.

    >>> float(growth(16))
    2.0
    """
    return np.sqrt(np.sqrt(times))


@inlined
def margin_of(own: Any, other: Any) -> Any:
    """What must reach the band for a post to take one side's sign, from the sizes of that side and the other."""
    return own - WEAKER_SIDE_SHARE * other


@inlined
def plain_band(tokens: Any) -> Any:
    """The neutral band of a post of this length, before its entries widen or narrow it.

    >>> float(plain_band(320))
    2.4
    """
    return USUAL_BAND * growth(tokens / USUAL_LENGTH)


@inlined
def one_sided_band(tokens: Any) -> Any:
    """Nothing cancels a long text's many faint words, as the other pole's would, so its threshold must grow faster.

    >>> round(float(one_sided_band(320)), 2)
    7.84
    """
    return plain_band(tokens) * np.sqrt(np.maximum(tokens / LONG_POST, 1))


@inlined
def spread_of(positive: float, negative: float, plain: float) -> float:
    """Margins are measured against this, so in a long text the balance of the sides counts, and not their size."""
    return plain + SATURATION * (positive + negative)


@inlined
def logits_of(positive: float, negative: float, band: float, spread: float) -> tuple[float, float]:
    """The log odds of negative and of positive against neutral, from the sizes of a post's two sums."""
    slope = SHARPNESS / spread
    return slope * (margin_of(negative, positive) - band), slope * (margin_of(positive, negative) - band)


@inlined
def one_sided_probability(high: float) -> float:
    """From the logit of positive. Such a post has no other pole to lean to."""
    return 1 / (1 + np.exp(-ONE_SIDED_SHARPNESS * high))


@inlined
def softmax_of(low: float, high: float) -> tuple[float, float, float]:
    """The probabilities of negative, neutral and positive, from the two logits."""
    top = max(low, 0.0, high)  # taken out before exp, which would overflow
    odds_low, odds_middle, odds_high = np.exp(low - top), np.exp(-top), np.exp(high - top)
    total = odds_low + odds_middle + odds_high
    return odds_low / total, odds_middle / total, odds_high / total


@inlined
def class_of(low: float, high: float) -> int:
    """The likeliest class, from the two logits. A tie of the poles is neutral.

    >>> class_of(-2.0, 0.5) == POSITIVE, class_of(-2.0, -0.1) == NEUTRAL
    (True, True)
    """
    if low == high or max(low, high) < 0:
        return NEUTRAL
    return POSITIVE if high > low else NEGATIVE
