"""Logistic regression, on columns of unit spread."""

from typing import NamedTuple

import numpy as np

from xcsgp.search.kernels.logistic import Floats, derivatives

MOST_STEPS = 60
CONVERGED = 0.05  # twice the gain in log likelihood at which a step is the last
FAINT = 0.01  # a ridge that only keeps a coefficient finite
FARTHEST = 8.0  # a fit sees an outlier as if it lay this many spreads from the mean


class Regression(NamedTuple):
    """Fitted coefficients. The other figures may be from just before the last, short step."""

    beta: Floats
    covariance: Floats
    residuals: Floats  # [row]: its label less its fitted chance, times its weight
    steps: int  # the passes over the rows that the fit took
    loss: float  # the negated log likelihood, and the ridge's penalty


def regression(
    terms: Floats, signed: Floats, ridge: float, beta: Floats | None = None
) -> Regression:
    """Fit by Newton's method, from the coefficients `beta` if they are given.

    `terms` is [row, term], and the last term is the intercept's. `signed` has each row's weight,
    which is negative if the row is not of the class.
    """
    penalty = np.append(np.full(terms.shape[1] - 1, ridge), min(ridge, FAINT))
    flat = penalty[-1] / 100  # a row with less curvature is not worth adding to the Hessian

    def at(beta: Floats) -> tuple[float, Floats, Floats, Floats]:
        residuals, gradient, hessian = np.empty(len(terms)), -penalty * beta, np.diag(penalty)
        loss = derivatives(terms, signed, beta, flat, residuals, gradient, hessian)
        return loss + penalty @ beta**2 / 2, residuals, gradient, hessian

    beta = np.zeros(len(penalty)) if beta is None else beta.copy()
    loss, residuals, gradient, hessian = at(beta)
    step, steps = np.linalg.solve(hessian, gradient), 1
    while steps < MOST_STEPS and step @ gradient > CONVERGED:
        # A full step from afar can overshoot to where every row is flat.
        step /= max(1.0, abs(step).max() / (2 + abs(beta).max()))
        trial, steps = at(beta + step), steps + 1
        if trial[0] < loss:
            beta, (loss, residuals, gradient, hessian) = beta + step, trial
            step = np.linalg.solve(hessian, gradient)
        else:
            step /= 4
    if abs(step).max() < 1:  # a short last step needs no check
        beta += step
    return Regression(beta, np.asarray(np.linalg.inv(hessian), float), residuals, steps, loss)


def standardized(values: Floats) -> tuple[Floats, float]:
    """Return a column at mean 0 and spread 1, and its spread. A missing cell counts as the mean."""
    given = values[np.isfinite(values)]
    if not len(given) or not 1e-150 < abs(given).max() < 1e150:  # its square must be a float
        return np.zeros(len(values)), 1.0
    usual = np.clip(given, *np.quantile(given, [0.005, 0.995], method="nearest"))
    spread = float(usual.std() or given.std() or 1)
    return np.clip(np.nan_to_num((values - usual.mean()) / spread), -FARTHEST, FARTHEST), spread
