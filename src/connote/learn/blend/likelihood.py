"""How unlikely the posts' labels are under some entries' values: the cross-entropy of the lexicon's probabilities.

`d_x` is the loss's derivative with respect to x.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from connote.corpus.corpus import Block
from connote.learn.blend.draft import SCORES, WIDENINGS, entry_values
from connote.learn.labels.post_labels import LabelledBlock
from connote.learn.labels.taught import pole_shares, shares_of
from connote.lexicon.matcher import Matches
from connote.lexicon.rules import (
    NARROWEST_BAND,
    ONE_SIDED_SHARPNESS,
    SATURATION,
    SHARPNESS,
    WEAKER_SIDE_SHARE,
    logits_of,
    one_sided_band,
    plain_band,
    softmax_of,
    spread_of,
)
from connote.lexicon.shifter_kinds import SCORE
from connote.lexicon.shifters import OF_NEGATIVE, OF_POSITIVE
from connote.runtime.kernels import Array, inlined, kernel
from connote.runtime.runs import offsets_of
from connote.runtime.threads import parallel
from connote.schema import CLASSES, NEGATIVE, NEUTRAL, POSITIVE, classes_of

SOFTNESS = 0.05  # rounds the corner where a score changes sign
FEWEST_NEUTRAL = 0.02  # a smaller share of neutral labels can't place a band
MOST_CLASS_WEIGHT = 40  # or a class of a few posts would be learned by heart
THREADED_FROM, PIECES = 500_000, 4  # matches, from which threads pay
OUT_OF_REACH = 50  # log odds that leave the neutral class no probability
MATCHED_TOKENS = 200_000

# An entry's parts: its score's size where it is positive, the same where it is negative, and its widening.
UP, DOWN, WIDENING = range(3)
# A match: its entry, what a size of 1 contributes for the parts UP and DOWN, and the share of WIDENING that counts.
TERM = np.dtype([("entry", np.int32), ("up", np.float32), ("down", np.float32), ("band_weight", np.float32)])
POST = np.dtype(
    [
        ("targets", np.float64, len(CLASSES)),  # the label's share of each class, times the post's weight
        ("plain_band", np.float64),
        ("positive", np.float64),  # the size of what is not being fitted, on each side
        ("negative", np.float64),
        ("sharpness", np.float64),  # as a share of the usual; noisy labels follow a post's score less closely
        ("may_be_neutral", np.bool_),  # false where the labels have two classes
        ("is_one_sided", np.bool_),  # its low pole's logit is then 0, as in `one_sided_probability`
    ],
    align=True,
)
# For each post, the loss, its derivatives by the two sums' sizes and by the bias, and its curvature in the score.
POST_LOSS = np.dtype([(name, np.float64) for name in ("loss", "d_positive", "d_negative", "d_bias", "curvature")])


class TrainingPosts(NamedTuple):
    offsets: Array  # where each post's terms start
    terms: Array  # of TERM
    posts: Array  # of POST

    @property
    def weights(self) -> Array:
        return self.posts["targets"].sum(1)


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


def balanced(shares: Array, most_weight: float = np.inf) -> Array:
    """Weigh the posts so that the classes weigh alike, since each one's recall counts alike."""
    totals = shares.sum(0, dtype=np.float64)
    even = totals.sum() / np.count_nonzero(totals)
    weights = shares @ np.minimum(even / np.maximum(totals, 1e-9), MOST_CLASS_WEIGHT)
    return shares * (weights * min(1, most_weight / weights.sum()))[:, None]


def terms_of(matches: Array) -> Array:
    """From records of MATCH."""
    terms = np.empty(len(matches), TERM)
    terms["entry"], terms["band_weight"] = matches["entry"], matches["band_weight"]
    terms["up"], terms["down"] = matches["factors"][:, OF_POSITIVE], -matches["factors"][:, OF_NEGATIVE]
    return terms


def _slices(size: int, pieces: int) -> list[slice]:
    return [slice(*ends) for ends in pairwise(np.linspace(0, size, min(pieces, size) + 1).astype(int))]


def _shown_terms(part: LabelledBlock, matches: Matches, values: Array, posts: Array) -> tuple[Array, Array]:
    """Each post's number of terms, and the terms. What a shifter calls up in place of a score goes into `posts`."""
    terms = terms_of(matches.records)
    called_up = np.flatnonzero(matches.records["value"] != SCORE)
    value = values[terms["entry"][called_up], matches.records["value"][called_up]]
    added = np.abs(value) * np.where(value > 0, terms["up"][called_up], terms["down"][called_up])
    their_posts = np.searchsorted(matches.offsets, called_up, "right") - 1
    posts["positive"] = np.bincount(their_posts, added.clip(0), len(posts))
    posts["negative"] = np.bincount(their_posts, (-added).clip(0), len(posts))
    terms["up"][called_up] = terms["down"][called_up] = 0

    is_shown = ~part.is_hidden()[matches.starts]
    return np.diff(offsets_of(is_shown)[matches.offsets]), terms[is_shown]


def class_shares(labels: Array) -> Array:
    """Labels from -1 to 1 as shares of three classes, or of the two poles if next to none is neutral."""
    classes = classes_of(labels)
    if has_neutral(np.bincount(classes, minlength=len(CLASSES))):
        return shares_of(labels)
    return pole_shares(np.where(classes == NEUTRAL, labels, np.sign(labels)))


def posts_to_fit(lengths: Array, targets: Array, sharpness: float, *, is_one_sided: bool) -> Array:
    """A POST record for each post, from its number of tokens and its row of `targets`."""
    posts = np.zeros(len(targets), POST)
    posts["targets"], posts["may_be_neutral"] = targets, targets[:, NEUTRAL].any()
    posts["plain_band"], posts["is_one_sided"] = (one_sided_band if is_one_sided else plain_band)(lengths), is_one_sided
    posts["sharpness"] = sharpness * (ONE_SIDED_SHARPNESS if is_one_sided else 1)
    return posts


def training_posts(
    sample: LabelledBlock, posts: Array, match: Callable[[Block], Matches], values: Array
) -> TrainingPosts:
    """`posts` are of POST. `values` has the entries' VALUE_COLUMNS, of which only the scores will be fitted."""

    def of_part(rows: slice) -> tuple[Array, Array]:
        part = sample.take(np.arange(rows.start, rows.stop))
        return _shown_terms(part, match(part.block), values, posts[rows])

    # A match takes five times the memory of its term, so a few posts are matched at a time.
    counts, terms = zip(
        *parallel(of_part, _slices(len(posts), 1 + len(sample.block.tokens) // MATCHED_TOKENS)), strict=True
    )
    return TrainingPosts(offsets_of(np.concatenate(counts)), np.concatenate(terms), posts)


@inlined
def _post_loss(post: Array, positive: float, negative: float, band: float, bias: float, out: Array) -> float:
    """Fill in `out`, and return the derivative by the band."""
    spread, targets = spread_of(positive, negative, post["plain_band"]), post["targets"]
    low, high = logits_of(positive, negative, band, spread)
    has_low = not post["is_one_sided"]
    low, high = post["sharpness"] * low * has_low, post["sharpness"] * high
    lift = 0.0 if post["may_be_neutral"] else OUT_OF_REACH - min(low, high)
    z_low, z_high = low - bias + lift, high + bias + lift
    p_low, p_middle, p_high = softmax_of(z_low, z_high)
    weight, slope = targets[NEGATIVE] + targets[NEUTRAL] + targets[POSITIVE], post["sharpness"] * SHARPNESS / spread
    log_total = max(z_low, 0.0, z_high) - np.log(max(p_low, p_middle, p_high))  # of the odds, by one logarithm
    out["loss"] = weight * log_total - targets[NEGATIVE] * z_low - targets[POSITIVE] * z_high

    d_low, d_high = (weight * p_low - targets[NEGATIVE]) * has_low, weight * p_high - targets[POSITIVE]
    through_spread = -(d_low * low + d_high * high) / spread * SATURATION
    out["d_positive"] = slope * (d_high - WEAKER_SIDE_SHARE * d_low) + through_spread
    out["d_negative"] = slope * (d_low - WEAKER_SIDE_SHARE * d_high) + through_spread
    out["d_bias"] = d_high - d_low
    rate = slope * (1 + WEAKER_SIDE_SHARE * has_low) / 2  # how fast the two logits move with a score, on average
    out["curvature"] = weight * (p_high + p_low - (p_high - p_low) ** 2) * rate**2
    return -slope * (d_high + d_low)


@kernel
def _cross_entropy(training: TrainingPosts, parts: Array, bias: float, d_parts: Array, out: Array) -> None:
    """Fill `out` with each post's POST_LOSS, and add the gradient to `d_parts`."""
    for row in range(len(training.posts)):
        post = training.posts[row]
        positive, negative, band = post["positive"], post["negative"], post["plain_band"]
        for at in range(training.offsets[row], training.offsets[row + 1]):
            term = training.terms[at]
            up, down = parts[term["entry"], UP], parts[term["entry"], DOWN]
            positive += up * max(term["up"], 0.0) + down * max(term["down"], 0.0)
            negative -= up * min(term["up"], 0.0) + down * min(term["down"], 0.0)
            band += parts[term["entry"], WIDENING] * term["band_weight"]

        d_band = _post_loss(post, positive, negative, max(band, NARROWEST_BAND), bias, out[row])
        d_band *= band > NARROWEST_BAND
        d_positive, d_negative = out[row]["d_positive"], out[row]["d_negative"]
        for at in range(training.offsets[row], training.offsets[row + 1]):
            term = training.terms[at]
            d_parts[term["entry"], UP] += term["up"] * (d_positive if term["up"] > 0 else -d_negative)
            d_parts[term["entry"], DOWN] += term["down"] * (d_positive if term["down"] > 0 else -d_negative)
            d_parts[term["entry"], WIDENING] += d_band * term["band_weight"]


class Likelihood:
    def __init__(self, training: TrainingPosts) -> None:
        self.training = training
        self.by_post = np.empty(len(training.posts), POST_LOSS)  # at the values that `loss` saw last
        pieces = 1 if len(training.terms) < THREADED_FROM else PIECES
        self._pieces = _slices(len(training.posts), pieces)

    def loss(self, values: Array, bias: float = 0) -> Loss:
        scores = values[:, SCORES]
        sizes = np.sqrt(scores**2 + SOFTNESS**2)  # a smooth abs
        up, down = (sizes + scores - SOFTNESS) / 2, (sizes - scores - SOFTNESS) / 2
        parts = np.stack([up, down, values[:, WIDENINGS]], 1)
        training = self.training

        def of_piece(rows: slice) -> Array:
            piece = training._replace(offsets=training.offsets[rows.start :], posts=training.posts[rows])
            _cross_entropy(piece, parts, float(bias), d_parts := np.zeros_like(parts), self.by_post[rows])
            return d_parts

        d_parts = np.sum(list(parallel(of_piece, self._pieces)), axis=0)
        d_scores = (d_parts[:, UP] * (scores / sizes + 1) + d_parts[:, DOWN] * (scores / sizes - 1)) / 2
        d_values = entry_values(scores=d_scores, widenings=d_parts[:, WIDENING])
        return Loss(self.by_post["loss"].sum(), d_values, self.by_post["d_bias"].sum())

    def typical_slope(self, sums: float) -> float:
        """The log odds for a point of score, in a post of average length whose scores' sizes add up to `sums`."""
        posts = self.training.posts
        return posts["sharpness"].mean() * SHARPNESS / spread_of(sums, 0.0, posts["plain_band"].mean())

    def post_derivatives(self) -> PostDerivatives:
        """At the values that `loss` saw last."""
        by_post = self.by_post
        return PostDerivatives((by_post["d_positive"] - by_post["d_negative"]) / 2, by_post["curvature"].copy())
