"""Fit the coefficients of given formulas and points. Every term stays, even at 0."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from scipy.special import logsumexp

from xcsgp.data.table import Table
from xcsgp.errors import TableError
from xcsgp.language import to_text
from xcsgp.language.evaluator import approximate
from xcsgp.language.functions import Floats
from xcsgp.language.sums import Addend, added, addends
from xcsgp.language.syntax import Expression, Indicator
from xcsgp.rules.odds import Odds
from xcsgp.rules.terms import Terms
from xcsgp.search.classes.scorecards import RIDGE
from xcsgp.search.terms.fitting import FAINT, Sum, fit_sum
from xcsgp.search.terms.pricing import SLACK
from xcsgp.search.terms.responses import Chances, Numbers, Response
from xcsgp.search.terms.rounding import round_within, rounded

SPARE_ROWS = 3  # beyond its coefficients, that a formula needs to be fitted
MOST_PASSES, SETTLED = 30, 0.01  # over the classes, and the change of a score that ends them


class GivenSum:
    """The terms of a sum on some rows. One that does not vary there keeps its coefficient."""

    def __init__(self, terms: list[Addend], values: Callable[[Expression], Floats]) -> None:
        self.terms = terms
        every = np.array([values(added([(1, factors)])) for _, factors in terms])
        varies = np.ptp(every, axis=1) > FAINT * abs(every).max(axis=1)
        self.free = np.flatnonzero(varies).tolist()
        # A term is fitted in units of a power of ten, since the squares of 1e200 would overflow.
        powers = np.floor(np.log10(abs(every[varies]).max(axis=1))).clip(-300, 300)
        self.units = [Fraction(10) ** int(power) for power in powers]
        self.design = every[varies] / 10 ** powers[:, None]
        self.constant = next((k for k, (_, factors) in enumerate(terms) if not factors), None)
        kept = (k for k in np.flatnonzero(~varies) if k != self.constant)
        self.offset = sum(terms[k][0] * Fraction(repr(float(every[k, 0]))) for k in kept)
        self.are_tests = [all(type(f) is Indicator for f in terms[k][1]) for k in self.free]

    def fitted(self, response: Response, scores: Floats) -> Sum:
        return fit_sum(self.design, response, scores, self.are_tests, response.ridge)

    def rounded(self, found: Sum, unit: float | None = None) -> tuple[list[Addend], Fraction]:
        """Return the terms but the constant, and that. With a `unit`, tests get whole points."""
        whole = np.array([*self.are_tests, False]) & (unit is not None)
        beta, covariance = found.beta / (unit or 1), found.covariance / (unit or 1) ** 2
        *values, constant = rounded(beta, covariance, SLACK, 0 * beta, whole).values
        new = {k: v / u for k, v, u in zip(self.free, values, self.units, strict=True)}
        terms = [(new.get(k, old), factors) for k, (old, factors) in enumerate(self.terms)]
        return [term for k, term in enumerate(terms) if k != self.constant], constant - self.offset

    def with_constant(self, terms: list[Addend], constant: int | Fraction) -> Expression:
        """Put the constant where it stood. A sum that had none gets one unless that is 0."""
        place = len(terms) if self.constant is None else self.constant
        own = [(constant, ())] * bool(constant or self.constant is not None)
        return added([*terms[:place], *own, *terms[place:]], with_zeros=True)


def refitted_formula(
    formula: Expression, values: Callable[[Expression], Floats], labels: Floats, weights: Floats
) -> Expression:
    """Fit a formula to some rows, on which `values` gives any of its terms."""
    form = Terms.of(formula)
    if len(labels) < len(form.addends) + SPARE_ROWS:
        return formula
    if form.is_exponent and labels.min() <= 0:
        raise TableError(
            "exp(...) is refitted to the logarithm of the label, and some labels are 0 or less"
        )
    given = GivenSum(form.addends, values)
    low = float(form.floor.value) if form.floor else -math.inf
    response = Numbers.of(np.log(labels) if form.is_exponent else labels, weights, low)
    found = given.fitted(response, np.full(len(labels), np.median(response.labels)))
    if form.is_exponent:  # a fit of logarithms would predict too little on average
        found.beta[-1] += math.log(weights @ labels) - logsumexp(found.scores, b=weights)
    if given.constant is None:
        # The others make up for a constant of 0, as they do for any coefficient that is rounded.
        beta, covariance = found.beta, found.covariance
        slopes = covariance[-1] / covariance[-1, -1]
        covariance = covariance - (1 - FAINT) * np.outer(slopes, covariance[-1])
        beta = beta - slopes * (beta[-1] - float(given.offset))
        found = found._replace(beta=beta, covariance=covariance)
    terms, constant = given.rounded(found)
    total = given.with_constant(terms, 0 if given.constant is None else constant)
    return form.around(total)


def refitted_odds(odds: Odds, table: Table, costs: Floats) -> Odds:
    """Fit each class's points against the others in turn. The points that double the odds stay."""
    table = table.take(
        np.flatnonzero(np.isfinite(odds.points(table.exact, len(table))).all(axis=1))
    )
    if not len(table):
        raise TableError("no row gets any points, so they cannot be refitted")
    columns, rows, unit = table.exact, len(table), math.log(2) / odds.doubling
    sums = [GivenSum(addends(s), lambda term: approximate(term, columns, rows)) for s in odds.sums]
    # A class without terms is what the others are measured against.
    base = next((k for k, each in enumerate(sums) if not each.free), None)
    base = base if odds.lone is None else 1 - odds.lone
    scores, found = np.zeros((len(sums), rows)), dict[int, Sum]()
    for _ in range(MOST_PASSES):
        before = scores - scores.mean(axis=0)
        for k in (k for k in range(len(sums)) if k != base):
            rivals = logsumexp(np.delete(scores, k, axis=0), axis=0)
            response = Chances(1.0 * (table.labels == k), table.row_weights, rivals, RIDGE)
            found[k] = sums[k].fitted(response, scores[k])
            scores[k] = found[k].scores
        if abs(scores - scores.mean(axis=0) - before).max() < SETTLED:
            break
    shifts = [Fraction(repr(each)) for each in odds.shifts]
    if np.ptp(costs):
        lifts = odds.doubling * np.log2(costs / costs.min())
        shifts = [round_within(each, odds.doubling / 50) for each in lifts.tolist()]
    new = odds.sums
    # What the base shows in excess of its chance, every other class must show too.
    level = 0 if base is None else Fraction(repr(float(approximate(new[base], columns, rows)[0])))
    level -= 0 if base is None else shifts[base]
    for k, each in found.items():
        terms, constant = sums[k].rounded(each, unit)
        constant += shifts[k] + level
        if odds.lone is None:
            new[k] = sums[k].with_constant(terms, constant)
        else:  # the threshold moves, and any constant stays
            own = 0 if (place := sums[k].constant) is None else sums[k].terms[place][0]
            new[k] = sums[k].with_constant(terms, own)
            new[1 - k] = added([(level + shifts[1 - k] + own - constant, ())])
    texts = list(map(to_text, new))
    kept = odds.model_dump(include={"doubling", "first_wins"})
    return Odds(scores=texts, shifts=list(map(float, shifts)), **kept)
