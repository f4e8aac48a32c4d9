"""Round a sum's coefficients one by one, and let the later ones make up for the earlier."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.search.kernels.constants import roundest
from xcsgp.search.quantities import Floats

FINEST = 1e-13  # of a number, that its float can be trusted to


class Rounded(NamedTuple):
    values: list[Fraction]
    bits: float
    """What the rows cost more than with the unrounded coefficients."""


def round_within(value: float, tolerance: float) -> Fraction:
    """
    >>> [float(round_within(*each)) for each in [(3.14159, 0.01), (-1234, 300), (0.2, 0.3)]]
    [3.14, -1000.0, 0.0]
    """
    if not (tolerance := max(tolerance, FINEST * abs(value))):
        return Fraction(0)
    power = max(math.floor(math.log10(tolerance)), -300)
    low, high = ((value + side * tolerance) / 10.0**power for side in (-1, 1))
    return roundest(math.ceil(low), math.floor(high)) * Fraction(10) ** power


def usual_of(cells: Floats) -> float:
    """Return a round number near the median of the cells that are not NaN."""
    low, middle, high = np.nanquantile(cells, [0.45, 0.5, 0.55], method="nearest").tolist()
    return float(round_within(middle, min(middle - low, high - middle)))


def rounded(
    beta: Floats, covariance: Floats, slack: float, signs: Floats, whole: NDArray[np.bool_]
) -> Rounded:
    """Move each coefficient by at most `slack` standard errors, or else to a whole number.

    The last is the constant. A coefficient that would end against its sign becomes 0.
    """
    errors = np.sqrt(covariance.diagonal())
    order = np.append(np.lexsort((-abs(beta / errors)[:-1], ~whole[:-1])), len(beta) - 1)
    correlations = (covariance / np.outer(errors, errors))[np.ix_(order, order)]
    shifts = errors[order, None] * np.linalg.cholesky(correlations + FINEST * np.eye(len(beta)))
    left, values, nats = beta[order], [Fraction(0)] * len(beta), 0.0
    for k, place in enumerate(order.tolist()):
        best, error = float(left[k]), float(shifts[k, k])
        value = Fraction(round(best)) if whole[place] else round_within(best, slack * error)
        values[place] = value if value * int(signs[place]) >= 0 else Fraction(0)
        step = (float(values[place]) - best) / error
        left, nats = left + step * shifts[:, k], nats + step**2 / 2
    return Rounded(values, nats / math.log(2))
