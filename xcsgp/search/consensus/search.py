"""Grow each polynomial from a small patch of points, and let it claim every point that it fits.

This is sequential RANSAC (Fischler and Bolles 1981), with trimmed fits in place of random samples.
"""

from itertools import combinations

import numpy as np

from xcsgp.search.consensus.polynomials import Design, Fit, Rows, spread_of
from xcsgp.search.quantities import Floats

PATCH = 60  # points
KEPT, TRIMS = 0.7, 3  # the share of a patch that a trimmed fit keeps, and its rounds
SMALL_PATCHES = 12, 24
SEEDS = 6  # patches, of which the best is grown
WIDTH = 3.5  # standard deviations within which a polynomial fits a point
# The share of the points, and their number, that a polynomial must claim alone.
FEWEST, FEWEST_ROWS = 0.01, 8
SMALL = 0.08  # a mean share so small says that the function is no polynomial anywhere
MOST_FORMULAS = 12


def consensus(design: Design, rng: np.random.Generator) -> tuple[list[Fit], float]:
    """Return some polynomials, and the standard deviation of the noise around them."""
    fits: list[Fit] = []
    open_rows, sigma, failures = np.arange(len(design.values)), np.inf, 0
    while (
        len(open_rows) > max(FEWEST * len(design.values), FEWEST_ROWS - 1)
        and failures < 3
        and len(fits) < MOST_FORMULAS
    ):
        patches = [_patch(design, open_rows, rng) for _ in range(SEEDS)]
        fit, near = min(patches, key=lambda each: each[0].sigma * (1 + len(each[0].terms) / 20))
        fit = _grown(design, fit, near, min(sigma, 2 * fit.sigma), np.isinf(sigma))
        before = len(open_rows)
        fits, sigma = _settled(design, [*fits, fit], min(sigma, fit.sigma))
        open_rows = np.flatnonzero(
            _distances(design, fits).min(axis=0, initial=np.inf) > WIDTH * sigma
        )
        failures += len(open_rows) > 0.9 * before
        if len(open_rows) > (1 - SMALL * len(fits)) * len(design.values) and len(fits) > 1:
            break
    return _merged(design, fits, sigma), sigma


def _patch(design: Design, rows: Rows, rng: np.random.Generator) -> tuple[Fit, Rows]:
    """Fit the points around a random one, without the worst. Return all the rows, nearest first."""
    near = design.nearest(rng.choice(rows), rows)
    for size in SMALL_PATCHES:  # which can show a fit to be exact, but not how noisy it is
        if (fit := design.fitted(near[:size])).sigma <= design.floor:
            return fit, near
    patch = near[:PATCH]
    fit = design.fitted(patch)
    for _ in range(TRIMS * (fit.sigma > design.floor)):
        best = np.argsort(abs(design.misses(fit)[patch]), kind="stable")[: int(KEPT * len(patch))]
        fit = design.fitted(patch[best])
    return fit, near


def _grown(design: Design, fit: Fit, near: Rows, sigma: float, is_first: bool) -> Fit:
    """Widen the patch step by step, so that the fit is never far from what it has seen."""
    count = PATCH if fit.sigma > design.floor else len(near)
    while count < 2 * len(near):
        rows, count = near[:count], 2 * count
        if len(inside := rows[abs(design.misses(fit)[rows]) <= WIDTH * sigma]) > 3 * len(fit.beta):
            fit = design.fitted(inside, fit.terms)
            sigma = min(fit.sigma, 1.5 * sigma) if is_first else sigma
    return fit


def _settled(design: Design, fits: list[Fit], sigma: float) -> tuple[list[Fit], float]:
    """Refit each polynomial to the points that it alone fits, and drop one that has too few."""
    for _ in range(4):
        fitting = _distances(design, fits) <= WIDTH * sigma
        alone = fitting & (fitting.sum(axis=0) == 1)
        counts = alone.sum(axis=1)
        if len(fits) and counts.min() < max(FEWEST * alone.shape[1], FEWEST_ROWS):
            weakest = min(np.flatnonzero(counts == counts.min()), key=lambda k: -len(fits[k].terms))
            return _settled(design, fits[:weakest] + fits[weakest + 1 :], sigma)
        fits = [
            design.fitted(np.flatnonzero(rows), fit.terms)
            for fit, rows in zip(fits, alone, strict=True)
        ]
        if fits:
            nearest = _distances(design, fits).min(axis=0)
            sigma = max(spread_of(nearest[nearest <= WIDTH * sigma]), design.floor)
    return fits, sigma


def _merged(design: Design, fits: list[Fit], sigma: float) -> list[Fit]:
    """Join polynomials that one can replace, as lines on thin slices of a parabola."""
    distances = _distances(design, fits)
    claimed = (distances <= WIDTH * sigma) & (distances == distances.min(axis=0, initial=np.inf))
    for one, other in combinations(range(len(fits)), 2):
        both = design.fitted(np.flatnonzero(claimed[one] | claimed[other]))
        if (
            both.sigma <= 1.1 * sigma
            and len(both.terms) <= len(fits[one].terms + fits[other].terms) + 1
        ):
            return _merged(
                design, [*(f for k, f in enumerate(fits) if k not in (one, other)), both], sigma
            )
    return fits


def _distances(design: Design, fits: list[Fit]) -> Floats:
    return abs(np.array([design.misses(fit) for fit in fits])).reshape(
        len(fits), len(design.values)
    )
