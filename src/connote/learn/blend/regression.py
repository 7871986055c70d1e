"""The entries' values of highest posterior probability, given the likelihood and the prior, by L-BFGS."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from connote.learn.blend.draft import SCORES
from connote.learn.blend.likelihood import Likelihood, PostDerivatives, TrainingPosts
from connote.learn.blend.score_prior import GaussianPrior
from connote.runtime.kernels import Array
from connote.runtime.runs import positions_of

FIRST_STEPS, LATER_STEPS = 30, 60  # a first fit only has to show where phrases are missing
SPARE_EVALUATIONS, TOLERANCE = 10, 1e-5  # for line searches; a relative gain that is not worth another step
# Rough second derivatives of the loss by a logit: for one entry, and for a feature's sum over a post.
ENTRY_CURVATURE, FEATURE_CURVATURE = 0.4, 0.03
SAMPLED_MATCHES = 100_000  # to estimate those sums


class Parameters(NamedTuple):
    """The first two are in units of their prior's standard deviations."""

    residuals: Array  # a row for each entry: the part of its values that is its own
    coefficients: Array  # a row for each feature
    bias: float

    def flat(self) -> Array:
        return np.concatenate([self.residuals.ravel(), self.coefficients.ravel(), [self.bias]])


@dataclass(frozen=True)
class Fit:
    values: Array
    parameters: Parameters
    post_derivatives: PostDerivatives


class Objective:
    """The negative log posterior. Its argument is the parameters, flat and divided by their `widths`."""

    def __init__(self, likelihood: Likelihood, entry_prior: GaussianPrior, *, with_bias: bool) -> None:
        self.likelihood, self.entry_prior = likelihood, entry_prior
        self.widths = self._posterior_widths(with_bias).flat()

    def _posterior_widths(self, with_bias: bool) -> Parameters:
        """Estimate each parameter's posterior width. In those units the solver needs few steps."""
        posts, entry_prior = self.likelihood.training, self.entry_prior
        weights, matched = posts.weights.astype(np.float32), np.ascontiguousarray(posts.terms["entry"])
        ones, shape = np.ones(len(matched), np.float32), (len(weights), len(entry_prior.means))
        matches = csr_array((ones, matched, posts.offsets.astype(np.int32)), shape)
        slope = self.likelihood.typical_slope((matches @ np.abs(entry_prior.means[:, SCORES], dtype=np.float32)).mean())
        entry_precision = ENTRY_CURVATURE * slope**2 * (weights @ matches)

        feature_sums = matches[:: max(1, len(matched) // SAMPLED_MATCHES)] @ entry_prior.features
        feature_precision = FEATURE_CURVATURE * slope**2 * weights.sum() * (feature_sums**2).mean(0)
        return Parameters(
            residuals=(1 + entry_prior.deviations**2 * entry_precision[:, None]) ** -0.5,
            coefficients=(1 + feature_precision[:, None] * entry_prior.coefficient_deviations**2) ** -0.5,
            bias=1 / np.sqrt(weights.sum()) if with_bias else 0,
        )

    def parameters(self, point: Array) -> Parameters:
        residuals, coefficients, (bias,) = np.split(point * self.widths, [self.entry_prior.means.size, -1])
        columns = self.entry_prior.means.shape[1]
        return Parameters(residuals.reshape(-1, columns), coefficients.reshape(-1, columns), bias)

    def point(self, parameters: Parameters) -> Array:
        return np.divide(parameters.flat(), self.widths, out=np.zeros_like(self.widths), where=self.widths > 0)

    def __call__(self, point: Array) -> tuple[float, Array]:
        """Its value and gradient."""
        entry_prior, (residuals, coefficients, bias) = self.entry_prior, self.parameters(point)
        values = entry_prior.means + entry_prior.deviations * residuals + _shared_part(entry_prior, coefficients)
        loss = self.likelihood.loss(values, bias)
        penalty = ((residuals**2).sum() + (coefficients**2).sum()) / 2
        d_features = (loss.d_values.T.astype(np.float32) @ entry_prior.features).T
        gradient = Parameters(
            residuals=entry_prior.deviations * loss.d_values + residuals,
            coefficients=d_features * entry_prior.coefficient_deviations + coefficients,
            bias=loss.d_bias,
        )
        return loss.total + penalty, gradient.flat() * self.widths


def _shared_part(entry_prior: GaussianPrior, coefficients: Array) -> Array:
    return entry_prior.features @ (coefficients * entry_prior.coefficient_deviations).astype(np.float32)


def fit_values(
    posts: TrainingPosts,
    entry_prior: GaussianPrior,
    *,
    with_bias: bool = False,
    earlier: Fit | None = None,
) -> Fit:
    """`with_bias` keeps the labels' overall mood out of the scores. `earlier` is a fit of the first entries alone."""
    # An entry that no post holds has no residual, so the solver need not see it.
    used = np.flatnonzero(np.bincount(posts.terms["entry"], minlength=len(entry_prior.means)))
    of_used = replace(
        entry_prior,
        means=entry_prior.means[used],
        deviations=entry_prior.deviations[used],
        features=entry_prior.features[used],
    )
    terms = posts.terms.copy()
    terms["entry"] = positions_of(used, len(entry_prior.means))[terms["entry"]]
    likelihood = Likelihood(posts._replace(terms=terms))
    objective = Objective(likelihood, of_used, with_bias=with_bias)

    residuals, coefficients = np.zeros_like(entry_prior.means), np.zeros_like(entry_prior.coefficient_deviations)
    if earlier is not None:
        residuals[: len(earlier.values)], coefficients = earlier.parameters.residuals, earlier.parameters.coefficients
    start = objective.point(Parameters(residuals[used], coefficients, bias=0))
    steps = FIRST_STEPS if earlier is None else LATER_STEPS
    limits = {"maxiter": steps, "maxfun": steps + SPARE_EVALUATIONS, "ftol": TOLERANCE}
    best = objective.parameters(minimize(objective, start, jac=True, method="L-BFGS-B", options=limits).x)

    residuals = np.zeros_like(entry_prior.means)
    residuals[used] = best.residuals
    values = entry_prior.means + _shared_part(entry_prior, best.coefficients) + entry_prior.deviations * residuals
    return Fit(values, best._replace(residuals=residuals), likelihood.post_derivatives())
