"""Notice where a sum of logarithms is a law, which holds beyond the training rows too."""

import math
from typing import NamedTuple

import numpy as np

from xcsgp.search import prices
from xcsgp.search.terms.factors import Factor, Shape, Term, product_of
from xcsgp.search.terms.fitting import Sum
from xcsgp.search.terms.pricing import Pricing
from xcsgp.search.terms.responses import Numbers

LEFT_BY_A_LAW = 0.01  # of the variance of the label's logarithm
HIGHEST_POWER = 6


class Product(NamedTuple):
    """Some columns, multiplied and divided, times a constant."""

    term: Term
    logarithm: float
    """Of the constant."""
    error: float
    """The standard error of that logarithm."""


def as_product(found: Sum, pricing: Pricing) -> Product | None:
    """Make each exponent whole and drop every other term, if that saves more bits than it loses."""
    are_powers = np.array([len(t) == 1 and t[0].shape is Shape.LOG for t in found.terms])
    powers = np.round(found.beta[:-1]) * are_powers
    if not 0 < abs(powers).max(initial=0) <= HIGHEST_POWER:
        return None
    errors = np.sqrt(found.covariance.diagonal())
    correlations = found.covariance / np.outer(errors, errors)
    moves, links = (powers - found.beta[:-1]) / errors[:-1], correlations[:-1, -1]
    slopes = np.linalg.lstsq(correlations[:-1, :-1], np.column_stack([moves, links]), rcond=0)[0]
    pairs = list(zip(found.terms, powers.astype(int).tolist(), strict=True))
    saved = sum(prices.COEFFICIENT + pricing.reading if k else pricing.own(t) for t, k in pairs)
    if moves @ slopes[:, 0] / (2 * math.log(2)) > saved:
        return None
    factors = (
        Factor(Shape.LINE if power > 0 else Shape.INVERSE, term[0].quantity)
        for term, power in pairs
        for _ in range(abs(power))
    )
    shift, explained = links @ slopes
    left = math.sqrt(max(1 - explained, 0))
    return Product(product_of(factors), found.beta[-1] + errors[-1] * shift, errors[-1] * left)


def may_run_away(found: Sum, logarithms: Numbers) -> bool:
    """Tell whether one mistyped cell could give any number at all, with no law to vouch for it.

    Powers of the columns grow no faster than the terms of any other formula.
    """
    if all(each.is_test or each.shape is Shape.LOG for term in found.terms for each in term):
        return False
    # Bends and products only mend a law, so what they explain counts as left over.
    mends = [len(t) > 1 or (t[0].has_constant and not t[0].is_test) for t in found.terms]
    left = logarithms.variance(found.scores) + found.spreads[mends].sum() ** 2
    return bool(left > LEFT_BY_A_LAW * logarithms.labels.var())
