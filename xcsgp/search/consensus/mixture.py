"""Improve some polynomials as a mixture, in which a point tends to follow its neighbours.

Under noise a point may fit several, and one long polynomial may pass for two short ones. So they
are refitted by stochastic EM, and new ones are tried, while the likelihood pays for their terms.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from xcsgp.search.consensus.polynomials import Design, Fit, spread_of
from xcsgp.search.quantities import Floats

NEIGHBOURS, SMOOTHINGS = 8, 3
ALONE = 0.05  # the weight of a polynomial's share of all points, beside that of the neighbours
STRAY = 0.001  # the share of the points that are expected to fit none
PATCHES = 9, 12, 18, 30, 60  # the points that a new polynomial may begin with
STEPS, PATIENCE = 4, 8  # of EM after each trial; trials in a row that may fail
FORMULA_PRICE, FEWEST_ROWS = 12.0, 6  # in nats, beside its terms; that a polynomial must keep
SMOOTH = 0.5  # of the misses' spread: if neighbours' differ by less, they are no noise


class Mixture(NamedTuple):
    fits: list[Fit]
    sigma: float
    shares: Floats  # [fit, row]: the chance that the row follows the fit
    cost: float


class Mixer:
    def __init__(self, design: Design, rng: np.random.Generator) -> None:
        self.design, self.rng, self.rows = design, rng, np.arange(len(design.values))
        count = min(NEIGHBOURS, len(self.rows) // 16 + 1)
        nearest = KDTree(design.places).query(design.places, range(2, count + 2))[1]
        self.neighbours = nearest.clip(max=self.rows[-1])
        starts = np.arange(0, nearest.size + 1, count)
        links = np.full(nearest.size, 1 / count), self.neighbours.ravel(), starts
        self.averaging = csr_array(links, shape=(len(self.rows), len(self.rows)))
        self.stray = STRAY / max(float(np.ptp(design.values)), design.floor)

    def improved(self, fits: list[Fit], sigma: float, most: int) -> Mixture:
        """It gives up once there are more than `most` polynomials."""
        best, failures = self._weighed(fits, sigma), 0
        if self._is_hopeless(best):
            return best
        best = min(best, self._settled(best), key=lambda each: each.cost)
        while failures < PATIENCE and len(best.fits) <= most:
            trial = self._settled(self._weighed([*best.fits, self._proposed(best)], best.sigma))
            failures = 0 if trial.cost < best.cost - FORMULA_PRICE else failures + 1
            best = min(best, trial, key=lambda each: each.cost)
        return best

    def _is_hopeless(self, mixture: Mixture) -> bool:
        """Tell whether the misses are none, or those of a smooth function that has no pieces."""
        misses = self._misses(mixture.fits)[mixture.shares.argmax(axis=0), self.rows]
        if abs(misses).max() <= 4 * self.design.floor:
            return True
        roughness = spread_of(misses - misses[self.neighbours[:, 0]]) / 2**0.5
        return roughness + self.design.floor < SMOOTH * spread_of(misses)

    def _misses(self, fits: list[Fit]) -> Floats:
        return np.array(list(map(self.design.misses, fits)))

    def _weighed(self, fits: list[Fit], sigma: float) -> Mixture:
        densities = np.exp(-0.5 * (self._misses(fits) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))
        priors = np.full_like(densities, 1 / len(fits))
        for _ in range(SMOOTHINGS + 1):
            joint = priors * densities
            shares = joint / (likelihoods := joint.sum(axis=0) + self.stray)
            priors = np.array([self.averaging @ each + ALONE * each.mean() for each in shares])
            priors /= priors.sum(axis=0).clip(1e-300)
        prices = sum(FORMULA_PRICE + self.design.prices[list(fit.terms)].sum() for fit in fits)
        return Mixture(fits, sigma, shares, float(prices - np.log(likelihoods).sum()))

    def _settled(self, mixture: Mixture) -> Mixture:
        for _ in range(STEPS):
            mixture = self._refitted(mixture)
        while len(fits := mixture.fits) > 1:
            others = (fits[:k] + fits[k + 1 :] for k in range(len(fits)))
            fewer = min((self._weighed(x, mixture.sigma) for x in others), key=lambda x: x.cost)
            if fewer.cost > mixture.cost:
                break
            mixture = self._refitted(fewer)
        return mixture

    def _refitted(self, mixture: Mixture) -> Mixture:
        """Draw each row's polynomial by its shares, and fit each to its rows."""
        drawn = (mixture.shares.cumsum(axis=0) < self.rng.random(len(self.rows))).sum(axis=0)
        fits, squares, freedom = [], 0.0, 0
        for place, fit in enumerate(mixture.fits):
            if len(rows := np.flatnonzero(drawn == place)) >= FEWEST_ROWS:
                fits.append(fit := self.design.fitted(rows, fit.terms))
                free = len(rows) - len(fit.beta)
                squares, freedom = squares + free * fit.sigma**2, freedom + free
        return self._weighed(fits, (squares / freedom) ** 0.5) if fits else mixture

    def _proposed(self, mixture: Mixture) -> Fit:
        """Fit a patch around a stray point, or else one of a polynomial with many terms."""
        lengths = np.array([len(fit.beta) ** 2 for fit in mixture.fits])
        owned = lengths / lengths.sum() / mixture.shares.sum(axis=1).clip(1) @ mixture.shares
        strays = (1 - mixture.shares.sum(axis=0)).clip(0)
        weights = owned + strays / max(strays.sum(), FEWEST_ROWS) + 1e-300
        seed = self.rng.choice(self.rows, p=weights / weights.sum())
        rows = self.rows[strays > 0.5] if strays[seed] > 0.5 else self.rows
        return self.design.fitted(self.design.nearest(seed, rows)[: self.rng.choice(PATCHES)])
