"""How unlikely the posts' labels are under some entries' values: the scoring rules, made smooth.

Scoring calls a post positive when its positive sum, less a share of its negative sum, reaches the band. Here that
margin, the negative one and the band are the three logits of a softmax, and the loss is the cross-entropy.
`d_x` is the loss's derivative with respect to x.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from connote.learn.blend.draft import SCORES, WIDENINGS, entry_values
from connote.learn.labels.post_labels import LabelledBlock
from connote.lexicon.matcher import Matches
from connote.lexicon.rules import OF_NEGATIVE, OF_POSITIVE, REPEATED, Band, Rules, plain_band
from connote.runtime.kernels import Array, kernel, offsets_of
from connote.runtime.threads import parallel
from connote.schema import CLASSES, NEGATIVE, NEUTRAL, POSITIVE, classes_of

SHARPNESS = 0.8  # log odds for a point of score, in a post of usual length
LONG_POST = 1.5  # times the usual length
SOFTNESS = 0.05  # rounds the corner where a score changes sign
FEWEST_NEUTRAL = 0.02  # a smaller share of neutral labels can't place a band
NO_BAND = -1e6  # gives the neutral class no probability
MOST_CLASS_WEIGHT = 40  # or a class of a few posts would be learned by heart
THREADED_FROM, PIECES = 500_000, 4  # matches, from which threads pay

# An entry's parts: its score's size where it is positive, the same where it is negative, and its widening.
UP, DOWN, WIDENING = range(3)
# For each set of rule bits, the factors by which those parts go into a post's two sums and its band.
UP_TO_POSITIVE, DOWN_TO_POSITIVE, UP_TO_NEGATIVE, DOWN_TO_NEGATIVE, TO_BAND = range(5)


class TrainingPosts(NamedTuple):
    offsets: Array  # where each post's matches start
    entries: Array  # by match
    rule_bits: Array
    plain_bands: Array  # by post: its band, before its entries widen it
    targets: Array  # by post and class: the label's share of that class, times the post's weight


class Link(NamedTuple):
    """From a post's sums to its logits."""

    slope: float
    weaker_share: float  # see Band
    bias: float


class PostDerivatives(NamedTuple):
    """The loss's first and second derivatives with respect to each post's score."""

    gradients: Array
    curvatures: Array


class Loss(NamedTuple):
    total: float
    d_values: Array
    d_bias: float


def has_neutral(class_sizes: Array) -> bool:
    return bool(class_sizes[NEUTRAL] >= max(1, FEWEST_NEUTRAL * class_sizes.sum()))


def slope_for(lengths: Array, band: Band) -> float:
    """A long text's score strays further by chance, so each point of it says less."""
    return SHARPNESS * min(1.0, (LONG_POST * band.usual_length / lengths.mean()) ** 0.5)


def _balanced(shares: Array, most_weight: float) -> Array:
    """Weigh the posts so that the classes weigh alike, since each one's recall counts alike."""
    totals = shares.sum(0, dtype=np.float64)
    even = totals.sum() / np.count_nonzero(totals)
    weights = shares @ np.minimum(even / np.maximum(totals, 1e-9), MOST_CLASS_WEIGHT)
    return shares * (weights * min(1, most_weight / weights.sum()))[:, None]


def training_posts(sample: LabelledBlock, matches: Matches, band: Band, most_weight: float = np.inf) -> TrainingPosts:
    """`matches` are those of the sample. All its posts together count as `most_weight` at most."""
    labels, classes = sample.labels, classes_of(sample.labels)
    if has_neutral(np.bincount(classes, minlength=len(CLASSES))):
        shares = np.stack([np.maximum(-labels, 0), 1 - np.abs(labels), np.maximum(labels, 0)], 1).astype(np.float64)
        bands = plain_band(band, sample.block.lengths)
    else:
        leans = np.where(classes == NEUTRAL, labels, np.sign(labels))
        shares = np.stack([1 - leans, np.zeros_like(leans), 1 + leans], 1) / 2.0
        bands = np.full(len(labels), NO_BAND)
    is_shown = ~sample.is_hidden()[matches.starts]
    offsets = offsets_of(is_shown)[matches.offsets]
    targets = _balanced(shares, most_weight)
    return TrainingPosts(offsets, matches.entries[is_shown], matches.rule_bits[is_shown], bands, targets)


@kernel
def _cross_entropy(
    posts: TrainingPosts, parts: Array, factors: Array, link: Link, d_parts: Array, out: PostDerivatives
) -> float:
    """Returns the loss, and adds its gradient to `d_parts`. `out` is with respect to the logits, not yet the score."""
    slope, weaker_share, bias = link
    total = 0.0
    for post in range(len(posts.plain_bands)):
        positive, negative, band = 0.0, 0.0, posts.plain_bands[post]
        for at in range(posts.offsets[post], posts.offsets[post + 1]):
            factor, entry = factors[posts.rule_bits[at]], posts.entries[at]
            positive += parts[entry, UP] * factor[UP_TO_POSITIVE] + parts[entry, DOWN] * factor[DOWN_TO_POSITIVE]
            negative += parts[entry, UP] * factor[UP_TO_NEGATIVE] + parts[entry, DOWN] * factor[DOWN_TO_NEGATIVE]
            band += parts[entry, WIDENING] * factor[TO_BAND]

        low = slope * (negative - weaker_share * positive) - bias
        middle = slope * band
        high = slope * (positive - weaker_share * negative) + bias
        top = max(low, middle, high)  # taken out before exp, which would overflow
        odds_low, odds_middle, odds_high = np.exp(low - top), np.exp(middle - top), np.exp(high - top)
        all_odds, target = odds_low + odds_middle + odds_high, posts.targets[post]
        weight = target[NEGATIVE] + target[NEUTRAL] + target[POSITIVE]
        log_all_odds = top + np.log(all_odds)
        total += weight * log_all_odds - target[NEGATIVE] * low - target[NEUTRAL] * middle - target[POSITIVE] * high

        p_low, p_high = odds_low / all_odds, odds_high / all_odds
        d_low, d_high = weight * p_low - target[NEGATIVE], weight * p_high - target[POSITIVE]
        d_positive = slope * (d_high - weaker_share * d_low)
        d_negative = slope * (d_low - weaker_share * d_high)
        d_band = -slope * (d_high + d_low)  # since the three logits' gradients sum to zero
        for at in range(posts.offsets[post], posts.offsets[post + 1]):
            factor, entry = factors[posts.rule_bits[at]], posts.entries[at]
            d_parts[entry, UP] += d_positive * factor[UP_TO_POSITIVE] + d_negative * factor[UP_TO_NEGATIVE]
            d_parts[entry, DOWN] += d_positive * factor[DOWN_TO_POSITIVE] + d_negative * factor[DOWN_TO_NEGATIVE]
            d_parts[entry, WIDENING] += d_band * factor[TO_BAND]
        out.gradients[post] = d_high - d_low
        out.curvatures[post] = weight * (p_high + p_low - (p_high - p_low) ** 2)
    return total


def _factors(rules: Rules) -> Array:
    up, down = rules.products[:, OF_POSITIVE], -rules.products[:, OF_NEGATIVE]  # signed contributions, for a size of 1
    is_first = (np.arange(len(up)) & REPEATED) == 0  # a repeated entry widens the band once
    return np.column_stack([np.maximum(up, 0), np.maximum(down, 0), np.maximum(-up, 0), np.maximum(-down, 0), is_first])


class Likelihood:
    def __init__(self, posts: TrainingPosts, rules: Rules, slope: float) -> None:
        self.posts, self.slope, self.weaker_share = posts, slope, rules.band.weaker_side_share
        self._factors = _factors(rules)
        size = len(posts.plain_bands)
        self._d_logits = PostDerivatives(np.empty(size), np.empty(size))
        pieces = 1 if len(posts.entries) < THREADED_FROM else PIECES
        self._pieces = [slice(*ends) for ends in pairwise(np.linspace(0, size, pieces + 1).astype(int))]

    def loss(self, values: Array, bias: float) -> Loss:
        scores = values[:, SCORES]
        sizes = np.sqrt(scores**2 + SOFTNESS**2)  # a smooth abs
        parts = np.stack([(sizes + scores - SOFTNESS) / 2, (sizes - scores - SOFTNESS) / 2, values[:, WIDENINGS]], 1)
        posts, link = self.posts, Link(float(self.slope), self.weaker_share, float(bias))

        def of_piece(rows: slice) -> tuple[float, Array]:
            piece = posts._replace(
                offsets=posts.offsets[rows.start :], plain_bands=posts.plain_bands[rows], targets=posts.targets[rows]
            )
            d_parts, out = np.zeros_like(parts), PostDerivatives(*(each[rows] for each in self._d_logits))
            return _cross_entropy(piece, parts, self._factors, link, d_parts, out), d_parts

        totals, gradients = zip(*parallel(of_piece, self._pieces), strict=True)
        d_parts = np.sum(gradients, axis=0)
        d_scores = (d_parts[:, UP] * (scores / sizes + 1) + d_parts[:, DOWN] * (scores / sizes - 1)) / 2
        d_values = entry_values(scores=d_scores, widenings=d_parts[:, WIDENING])
        return Loss(np.sum(totals), d_values, self._d_logits.gradients.sum())

    def post_derivatives(self) -> PostDerivatives:
        """At the values that `loss` saw last."""
        rate = self.slope * (1 + self.weaker_share) / 2  # how fast the two outer logits move with a score, on average
        return PostDerivatives(self._d_logits.gradients * rate, self._d_logits.curvatures * rate**2)
