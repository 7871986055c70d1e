"""Fit entries' scores to labelled posts, through the very rules that will score with them.

An entry has two values: its score, and what it adds to the neutral band. Each is its starting value, plus a shared
function of the entry's features, plus a shrunk residual of its own.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from connote.corpus.labels import classes_of
from connote.labels.labelling import Labelled
from connote.lexicon import rules
from connote.lexicon.matcher import Matcher
from connote.runtime.kernels import Array, kernel, offsets_of, owners
from connote.runtime.threads import parallel
from connote.store.corpus import Vocabulary

SHARPNESS = 0.8  # log odds for a point of score, in a post of usual length
SOFTNESS = 0.05  # rounds the corner where a score changes sign
FEWEST_NEUTRAL = 0.02
SHARED_FROM = 500_000  # matches, from which threads pay
FIRST_STEPS, STEPS = 30, 60


class Posts(NamedTuple):
    offsets: Array
    entries: Array
    rules: Array
    bands: Array  # infinitely low where the labels have no neutral class
    shares: Array  # of each class in the label, times the post's weight


@dataclass(frozen=True)
class Prior:
    start: Array  # a row of two values for each entry
    spread: Array  # how far they may move by themselves; 0 fixes them
    features: Array
    scales: Array  # how large each feature's two coefficients may be

    def extended(self, start: Array, spread: Array) -> "Prior":
        features = np.pad(self.features, ((0, len(start)), (0, 0)))
        spreads = np.concatenate([self.spread, np.tile(spread, (len(start), 1))])
        return Prior(np.concatenate([self.start, start]), spreads, features, self.scales)


@dataclass(frozen=True)
class Fit:
    values: Array
    errors: Array  # for each post, the slope of its loss against its score
    curvatures: Array
    residuals: Array
    coefficients: Array


@kernel
def _loss(
    posts: Posts, parts: Array, factors: Array, offset: float, slope: float, bias: float, slopes: Array, out: Array
) -> float:
    """`parts` are each score's positive and negative part, and its band. Adds the loss's `slopes` against them."""
    total = 0.0
    for post in range(len(posts.bands)):
        up, down, band = 0.0, 0.0, posts.bands[post]
        for at in range(posts.offsets[post], posts.offsets[post + 1]):
            f, entry = factors[posts.rules[at]], posts.entries[at]
            up += parts[entry, 0] * f[0] + parts[entry, 1] * f[1]
            down += parts[entry, 0] * f[2] + parts[entry, 1] * f[3]
            band += parts[entry, 2] * f[4]
        low, high = slope * (down - offset * up) - bias, slope * (up - offset * down) + bias
        middle = slope * band
        top = max(low, middle, high)
        negative, neutral, positive = np.exp(low - top), np.exp(middle - top), np.exp(high - top)
        whole, shares = negative + neutral + positive, posts.shares[post]
        weight = shares[0] + shares[1] + shares[2]
        total += weight * (top + np.log(whole)) - shares[0] * low - shares[1] * middle - shares[2] * high
        negative, positive = negative / whole, positive / whole
        too_low, too_high = weight * negative - shares[0], weight * positive - shares[2]
        by_up, by_down = slope * (too_high - offset * too_low), slope * (too_low - offset * too_high)
        for at in range(posts.offsets[post], posts.offsets[post + 1]):
            f, entry = factors[posts.rules[at]], posts.entries[at]
            slopes[entry, 0] += by_up * f[0] + by_down * f[2]
            slopes[entry, 1] += by_up * f[1] + by_down * f[3]
            slopes[entry, 2] -= slope * (too_high + too_low) * f[4]
        out[post, 0], out[post, 1] = too_high - too_low, weight * (positive + negative - (positive - negative) ** 2)
    return total


def _factors() -> Array:
    """For each set of rules: what a score's two parts add to the positive sum, then to the negative; and the band's."""
    signed = rules.multipliers() * [1, -1]
    once = np.arange(len(signed)) & rules.REPEATED == 0
    return np.column_stack([np.maximum(signed, 0), np.maximum(-signed, 0), once])


def has_neutral(class_sizes: Array) -> bool:
    return bool(class_sizes[1] >= max(1, FEWEST_NEUTRAL * class_sizes.sum()))


def targets(labels: Array, lengths: Array, total_weight: float | None = None) -> tuple[Array, Array]:
    """Each post's band and class shares. The classes weigh alike, since each one's recall counts alike."""
    if has_neutral(np.bincount(classes_of(labels), minlength=3)):
        shares = np.stack([np.maximum(-labels, 0), 1 - np.abs(labels), np.maximum(labels, 0)], 1).astype(np.float64)
        bands = rules.plain_band(lengths)
    else:
        leaning = np.where(classes_of(labels) == 1, labels, np.sign(labels))
        shares, bands = np.stack([1 - leaning, 0 * labels, 1 + leaning], 1) / 2.0, np.full(len(labels), -1e6)
    totals = shares.sum(0, dtype=np.float64)
    balance = np.minimum(totals.sum() / np.count_nonzero(totals) / np.maximum(totals, 1e-9), 40)
    weights = shares @ balance
    return bands, shares * (weights * min(1, (total_weight or np.inf) / weights.sum()))[:, None]


def design(sample: Labelled, matcher: Matcher, vocabulary: Vocabulary, total_weight: float | None = None) -> Posts:
    matches = sample.block.matches(matcher, vocabulary)
    shown = ~sample.hidden()[matches.starts]
    offsets = offsets_of(shown)[matches.offsets]
    lengths = sample.block.posts["length"]
    return Posts(offsets, matches.entries[shown], matches.rules[shown], *targets(sample.labels, lengths, total_weight))


def fit(posts: Posts, prior: Prior, slope: float, *, with_bias: bool = False, earlier: Fit | None = None) -> Fit:
    """Scores of highest posterior probability. `with_bias` keeps the labels' overall mood out of them."""
    used = np.flatnonzero(np.bincount(posts.entries, minlength=len(prior.start)))
    places = np.zeros(len(prior.start), np.int32)
    places[used] = np.arange(len(used))
    posts = posts._replace(entries=places[posts.entries])
    movable = prior.features * (prior.spread[:, :1] > 0)
    start, spread, features, factors = prior.start[used], prior.spread[used], movable[used], _factors()
    # The solver works in units of each parameter's rough posterior width, and then needs few steps.
    weights = posts.shares.sum(1)
    seen = 0.4 * slope**2 * np.bincount(posts.entries, weights[owners(posts.offsets)], len(used))
    own = (1 + spread**2 * seen[:, None]) ** -0.5
    held = csr_array((np.ones(len(posts.entries), np.float32), posts.entries, posts.offsets), (len(weights), len(used)))
    sums = held[:: max(1, len(posts.entries) // 100_000)] @ features
    shared = (1 + 0.03 * slope**2 * weights.sum() * (sums**2).mean(0)[:, None] * prior.scales**2) ** -0.5
    widths = np.concatenate([own.ravel(), shared.ravel(), [with_bias / np.sqrt(weights.sum())]])
    by_post = np.empty((len(weights), 2))
    cuts = np.linspace(0, len(weights), 2 if len(posts.entries) < SHARED_FROM else 5).astype(int)
    pieces = [slice(*pair) for pair in pairwise(cuts)]

    def unpacked(point: Array) -> tuple[Array, Array, float]:
        values = point * widths
        return values[: own.size].reshape(-1, 2), values[own.size : -1].reshape(-1, 2), values[-1]

    def loss(point: Array) -> tuple[float, Array]:
        residuals, coefficients, bias = unpacked(point)
        scores, bands = (start + spread * residuals + features @ (coefficients * prior.scales).astype(np.float32)).T
        size = np.sqrt(scores**2 + SOFTNESS**2)
        parts = np.stack([(size + scores - SOFTNESS) / 2, (size - scores - SOFTNESS) / 2, bands], 1)

        def of_piece(rows: slice) -> tuple[float, Array]:
            piece = posts._replace(
                offsets=posts.offsets[rows.start :], bands=posts.bands[rows], shares=posts.shares[rows]
            )
            slopes = np.zeros_like(parts)
            return _loss(piece, parts, factors, rules.OFFSET, slope, float(bias), slopes, by_post[rows]), slopes

        total, slopes = (np.sum(each, axis=0) for each in zip(*parallel(of_piece, pieces), strict=True))
        by_score = (slopes[:, 0] * (scores / size + 1) + slopes[:, 1] * (scores / size - 1)) / 2
        by_value = np.stack([by_score, slopes[:, 2]], 1)
        by_coefficient = (by_value.T.astype(np.float32) @ features).T * prior.scales + coefficients
        gradient = [(spread * by_value + residuals).ravel(), by_coefficient.ravel(), [by_post[:, 0].sum()]]
        return total + ((residuals**2).sum() + (coefficients**2).sum()) / 2, np.concatenate(gradient) * widths

    steps = FIRST_STEPS if earlier is None else STEPS
    options = {"maxiter": steps, "maxfun": steps + 10, "maxcor": 10, "ftol": 1e-5}
    all_residuals, first = np.zeros_like(prior.start), np.zeros(len(widths))
    if earlier is not None:  # a fit of the first entries alone is a good place to start
        all_residuals[: len(earlier.residuals)] = earlier.residuals
        first[:-1] = np.concatenate([all_residuals[used].ravel(), earlier.coefficients.ravel()]) / widths[:-1]
    best = minimize(loss, first, jac=True, method="L-BFGS-B", options=options).x
    residuals, coefficients, _ = unpacked(best)
    values = prior.start + movable @ (coefficients * prior.scales).astype(np.float32)
    values[used] += spread * residuals
    all_residuals[used] = residuals
    rate = slope * (1 + rules.OFFSET) / 2
    return Fit(values, by_post[:, 0] * rate, by_post[:, 1] * rate**2, all_residuals, coefficients)


def slope_for(lengths: Array) -> float:
    """A long text's score strays further by chance, so each point of it says less."""
    return SHARPNESS * min(1.0, (1.5 * rules.BAND_TOKENS / lengths.mean()) ** 0.5)
