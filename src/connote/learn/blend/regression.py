"""The entries' values of highest posterior probability, given the likelihood and the prior, by L-BFGS."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from connote.learn.blend.draft import SCORES
from connote.learn.blend.likelihood import Likelihood, Residuals, TrainingPosts
from connote.learn.blend.score_prior import GaussianPrior
from connote.lexicon.rules import Rules
from connote.runtime.kernels import Array, owners, positions_of

FIRST_STEPS, LATER_STEPS = 30, 60  # a first fit only has to show where phrases are missing
# Rough second derivatives of the loss by a logit: for one entry, and for a feature's sum over a post.
ENTRY_CURVATURE, FEATURE_CURVATURE = 0.4, 0.03
SAMPLED_MATCHES = 100_000  # to estimate those sums


class Parameters(NamedTuple):
    """The first two are in units of their prior's standard deviations."""

    residuals: Array  # a row for each entry
    coefficients: Array  # a row for each feature
    bias: float

    def flat(self) -> Array:
        return np.concatenate([self.residuals.ravel(), self.coefficients.ravel(), [self.bias]])


@dataclass(frozen=True)
class Fit:
    values: Array
    parameters: Parameters
    post_residuals: Residuals


class Objective:
    """The negative log posterior. Its argument is the parameters, flat and divided by their `widths`."""

    def __init__(self, likelihood: Likelihood, prior: GaussianPrior, *, with_bias: bool) -> None:
        self.likelihood, self.prior = likelihood, prior
        self.widths = self._posterior_widths(with_bias).flat()

    def _posterior_widths(self, with_bias: bool) -> Parameters:
        """Rough ones precondition the problem, and the solver then needs few steps."""
        posts, prior, slope = self.likelihood.posts, self.prior, self.likelihood.slope
        weights, entries = posts.targets.sum(1), len(prior.means)
        entry_weights = np.bincount(posts.entries, weights[owners(posts.offsets)], entries)
        entry_precision = ENTRY_CURVATURE * slope**2 * entry_weights

        ones = np.ones(len(posts.entries), np.float32)
        matches = csr_array((ones, posts.entries, posts.offsets), (len(weights), entries))
        feature_sums = matches[:: max(1, len(posts.entries) // SAMPLED_MATCHES)] @ prior.features
        feature_precision = FEATURE_CURVATURE * slope**2 * weights.sum() * (feature_sums**2).mean(0)
        return Parameters(
            residuals=(1 + prior.deviations**2 * entry_precision[:, None]) ** -0.5,
            coefficients=(1 + feature_precision[:, None] * prior.coefficient_deviations**2) ** -0.5,
            bias=1 / np.sqrt(weights.sum()) if with_bias else 0,
        )

    def parameters(self, point: Array) -> Parameters:
        residuals, coefficients, (bias,) = np.split(point * self.widths, [self.prior.means.size, -1])
        return Parameters(residuals.reshape(-1, 2), coefficients.reshape(-1, 2), bias)

    def point(self, parameters: Parameters) -> Array:
        return np.divide(parameters.flat(), self.widths, out=np.zeros_like(self.widths), where=self.widths > 0)

    def __call__(self, point: Array) -> tuple[float, Array]:
        """Its value and gradient."""
        prior, (residuals, coefficients, bias) = self.prior, self.parameters(point)
        values = prior.means + prior.deviations * residuals + _shared_part(prior, coefficients)
        loss = self.likelihood.loss(values, bias)
        penalty = ((residuals**2).sum() + (coefficients**2).sum()) / 2
        by_features = (loss.by_values.T.astype(np.float32) @ prior.features).T
        gradient = Parameters(
            residuals=prior.deviations * loss.by_values + residuals,
            coefficients=by_features * prior.coefficient_deviations + coefficients,
            bias=loss.by_bias,
        )
        return loss.total + penalty, gradient.flat() * self.widths


def _shared_part(prior: GaussianPrior, coefficients: Array) -> Array:
    return prior.features @ (coefficients * prior.coefficient_deviations).astype(np.float32)


def fit_values(
    posts: TrainingPosts,
    prior: GaussianPrior,
    rules: Rules,
    slope: float,
    *,
    with_bias: bool = False,
    earlier: Fit | None = None,
) -> Fit:
    """`with_bias` keeps the labels' overall mood out of the scores. `earlier` is a fit of the first entries alone."""
    is_movable = prior.deviations[:, [SCORES]] > 0
    prior = replace(prior, features=prior.features * is_movable)

    # An entry that no post holds has no residual, so the solver need not see it.
    used = np.flatnonzero(np.bincount(posts.entries, minlength=len(prior.means)))
    of_used = replace(prior, means=prior.means[used], deviations=prior.deviations[used], features=prior.features[used])
    likelihood = Likelihood(posts._replace(entries=positions_of(used, len(prior.means))[posts.entries]), rules, slope)
    objective = Objective(likelihood, of_used, with_bias=with_bias)

    residuals, coefficients = np.zeros_like(prior.means), np.zeros_like(prior.coefficient_deviations)
    if earlier is not None:
        residuals[: len(earlier.values)], coefficients = earlier.parameters.residuals, earlier.parameters.coefficients
    start = objective.point(Parameters(residuals[used], coefficients, bias=0))
    steps = FIRST_STEPS if earlier is None else LATER_STEPS
    limits = {"maxiter": steps, "maxfun": steps + 10, "ftol": 1e-5}
    best = objective.parameters(minimize(objective, start, jac=True, method="L-BFGS-B", options=limits).x)

    residuals = np.zeros_like(prior.means)
    residuals[used] = best.residuals
    values = prior.means + _shared_part(prior, best.coefficients) + prior.deviations * residuals
    return Fit(values, best._replace(residuals=residuals), likelihood.residuals())
