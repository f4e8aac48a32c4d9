"""Fit a short sum to the predictions of a long one, after Piironen and Vehtari (2017).

Where many columns each matter a little, a ridge fit of them all predicts better than the few that
stand out. Its predictions have less noise than the labels, so terms can be chosen at a lower price.
"""

import math
from dataclasses import replace

import numpy as np

from xcsgp.search.terms.factors import Term, columns_of, size_of_terms
from xcsgp.search.terms.fitting import Sum, fit_sum, is_test
from xcsgp.search.terms.pricing import Pricing
from xcsgp.search.terms.search import TermSearch

RIDGES = 1024, 256, 64, 16, 4, 1  # times the usual one
LUCK = 0.1  # of the price against luck, that is still paid
PICKING = 3  # times the price of naming the short sum's columns
MOST_WORK = 5e8  # rows times the square of the terms, in all sums. So many rows need no help.
ROUNDS = 3


def projected(search: TermSearch, found: Sum, reading: float, sums: int = 1) -> Sum:
    """Improve one of a model's `sums`, found at the full price. A number now costs `reading`."""
    pricing, stock = search.pricing, search.pricing.stock
    # Steps on a measured column help to fit odds, but only add noise to a fit of numbers.
    steps = not search.response.has_spread
    factors = (f for f in stock.screened.factors if not f.has_constant or (steps and f.is_test))
    plain: list[Term] = [(each,) for each in factors]
    if not found.terms:
        return found
    is_affordable = sums * len(search.rows) * (len(plain) + len(found.terms)) ** 2 < MOST_WORK
    # The sum's columns and shapes were picked to suit these labels, so they pay for that.
    shaped = [term for term in found.terms if term not in plain]
    shaping = sum(pricing.own(term) - pricing.reading * size_of_terms([term]) for term in shaped)
    naming = PICKING * pricing.naming[len(frozenset().union(*map(columns_of, found.terms)))]
    choices = [(list(found.terms), shaping + naming)]
    if is_affordable:
        choices += [([*shaped, *plain], shaping), *[(plain, 0.0)] * bool(shaped and plain)]
    fits = ((_best_ridge(search, terms, found), bits) for terms, bits in choices)
    reference, _ = min(fits, key=lambda pair: pair[0].cost + pair[1])
    copying = replace(
        search,
        pricing=Pricing(stock, reading, pricing.nodes, LUCK * pricing.share),
        response=search.response.as_predicted(reference.scores),
    )
    best = copying.fitted(found.terms, found.scores)
    best = copying.untangled([best, *copying.improved(best, ROUNDS)][-1])
    return best._replace(cost=search.response.bits(best.scores)) if best.terms else found


def _best_ridge(search: TermSearch, terms: list[Term], start: Sum) -> Sum:
    """Return the fit whose ridge makes the labels likeliest, with that evidence as its cost."""
    terms, design = search.varying(terms)
    are_tests, best, found = list(map(is_test, terms)), None, start
    scales = np.where(are_tests, 0.5, design.std(axis=1))
    for times in RIDGES:
        ridge = times * search.response.ridge
        found = fit_sum(design, search.response, found.scores, are_tests, ridge)
        kept = np.linalg.slogdet(ridge * found.covariance[:-1, :-1] * np.outer(scales, scales))[1]
        found = found._replace(cost=found.cost - kept / (2 * math.log(2)))
        if best and best.cost < found.cost:
            break
        best = found
    return best or found
