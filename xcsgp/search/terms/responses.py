"""What a sum is fitted to: numbers, or the odds of one class against the others."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from xcsgp.search.quantities import Floats

WILD_SHARE, WILD_TIMES = 0.01, 2.0  # an error counts as at most so many times that largest share's
RIDGE = 4.0  # so a term is expected to move the label by half its spread
SUREST = 1e-6
FINEST = 3e-4  # of the labels' range, that an error must reach to count


class Slopes(NamedTuple):
    """The derivatives of the log likelihood by each row's score. The second is negated."""

    pulls: Floats
    curvatures: Floats

    def at(self, rows: NDArray[np.intp]) -> "Slopes":
        return Slopes(self.pulls[rows], self.curvatures[rows])


class Response(Protocol):
    @property
    def ridge(self) -> float:
        """The penalty on the coefficient of a term of unit spread."""

    @property
    def freedom(self) -> float:
        """How many rows the spread of the errors is learned from. Odds have none to learn."""

    @property
    def has_spread(self) -> bool: ...

    def bits(self, scores: Floats) -> float:
        """Return what the labels take to send, up to a constant."""

    def slopes(self, scores: Floats) -> Slopes: ...

    def as_predicted(self, scores: Floats) -> "Response":
        """Return the response whose labels are what some scores expect."""


@dataclass(frozen=True, eq=False)
class Numbers:
    """Normal errors of unknown spread, where a few wild labels count for less."""

    labels: Floats
    weights: Floats
    least_variance: float
    """Errors under this are not worth a term."""
    low: float = -math.inf
    """Where the labels pile up at their least, a score under it predicts that."""
    has_spread = True

    @classmethod
    def of(cls, labels: Floats, weights: Floats, low: float = -math.inf) -> "Numbers":
        spread = np.ptp(np.quantile(labels, [0.05, 0.95])) or labels.std() or abs(labels[0]) or 1
        # Labels that come in steps are known no better than that.
        step = min(np.diff(np.unique(labels)), default=0)
        return cls(labels, weights, float((FINEST * spread) ** 2 + step**2 / 12), low)

    def at(self, rows: NDArray[np.intp]) -> "Numbers":
        return replace(self, labels=self.labels[rows], weights=self.weights[rows])

    @cached_property
    def ridge(self) -> float:
        return RIDGE / float(self.labels.var() + 100 * self.least_variance)

    @cached_property
    def freedom(self) -> float:
        return float(self.weights.sum())

    def errors(self, scores: Floats) -> Floats:
        is_met = (self.labels <= self.low) & (scores < self.low)
        return np.where(is_met, 0, self.labels - scores)

    def variance(self, scores: Floats) -> float:
        return self._variance(self.tamed(self.errors(scores)))

    def bits(self, scores: Floats) -> float:
        return self.freedom / 2 * math.log2(self.variance(scores))

    def slopes(self, scores: Floats) -> Slopes:
        tamed = self.tamed(errors := self.errors(scores))
        shares = np.divide(tamed, errors, out=(scores >= self.low) + SUREST, where=errors != 0)
        precisions = self.weights / self._variance(tamed)
        return Slopes(precisions * tamed, precisions * shares)

    def as_predicted(self, scores: Floats) -> "Numbers":
        return Numbers(scores, self.weights, self.variance(scores))

    def tamed(self, errors: Floats) -> Floats:
        rank = max(len(errors) - 3 - int(WILD_SHARE * len(errors)), len(errors) * 3 // 4)
        bound = WILD_TIMES * np.partition(abs(errors), rank)[rank]
        bound = max(bound, 10 * math.sqrt(self.least_variance))
        return np.asarray(errors.clip(-bound, bound))

    def _variance(self, errors: Floats) -> float:
        return float(self.weights @ errors**2 / self.freedom + self.least_variance)


@dataclass(frozen=True, eq=False)
class Chances:
    wanted: Floats
    """1 for a row of the class and 0 for another, or else its chance."""
    weights: Floats
    rivals: Floats
    """The logarithm of the sum of the other classes' odds."""
    ridge: float
    freedom, has_spread = 1e9, False

    def bits(self, scores: Floats) -> float:
        margins = scores - self.rivals
        nats = np.log1p(np.exp(-abs(margins))) + np.maximum(margins, 0) - self.wanted * margins
        return float(self.weights @ nats) / math.log(2)

    def slopes(self, scores: Floats) -> Slopes:
        chances = expit(scores - self.rivals)
        curvatures = self.weights * (chances * (1 - chances) + SUREST)
        return Slopes(self.weights * (self.wanted - chances), curvatures)

    def as_predicted(self, scores: Floats) -> "Chances":
        return replace(self, wanted=expit(scores - self.rivals))
