"""A list whose rules part the rows into regimes, each with a formula of its own."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.sums import added
from xcsgp.language.syntax import Call, Expression, number, operate
from xcsgp.rules.rule_list import Rule, RuleList
from xcsgp.search import prices
from xcsgp.search.drafts import Conjunction, Draft
from xcsgp.search.judge import Judge
from xcsgp.search.numbers.laws import Product, as_product, may_run_away
from xcsgp.search.objectives.base import Objective
from xcsgp.search.objectives.least_loss import LeastLoss
from xcsgp.search.proposals import Proposer
from xcsgp.search.quantities import Floats, Quantity
from xcsgp.search.search import ListSearch
from xcsgp.search.terms.fitting import Sum
from xcsgp.search.terms.pricing import Pricing
from xcsgp.search.terms.reference import projected
from xcsgp.search.terms.responses import Numbers
from xcsgp.search.terms.rounding import round_within
from xcsgp.search.terms.search import TermSearch
from xcsgp.search.terms.shortlist import Shortlist

WORST = 12.0  # bits, that one row can cost under another regime's formula
REALIGNMENTS = 4
USUAL_SIZE = 24
ROUGHEST = 0.05  # of a product's constant, by which rounding may move it


@dataclass(frozen=True, eq=False)
class Scale:
    """The labels as formulas are fitted to them: as they are, or by their logarithms."""

    labels: Floats
    response: Numbers
    is_logged: bool
    pricing: Pricing

    def search(self, rows: NDArray[np.intp], is_smooth: bool = False) -> TermSearch:
        return TermSearch(self.pricing, self.response.at(rows), rows, is_smooth=is_smooth)

    def lift(self, scores: Floats, rows: NDArray[np.intp]) -> float:
        """Return what a fit of logarithms must add, for its predictions to have the right mean."""
        if not self.is_logged:
            return 0.0
        response = self.response.at(rows)
        fitted = response.weights * np.exp(scores - scores.max())
        return math.log(fitted @ np.exp(response.tamed(response.errors(scores))) / fitted.sum())

    def product(self, found: Sum) -> Product | None:
        return as_product(found, self.pricing) if self.is_logged else None

    def size(self, found: Sum) -> int:
        return 1 + (1 if self.product(found) else found.size)

    def formula(self, found: Sum, rows: NDArray[np.intp]) -> Expression:
        stock, beta = self.pricing.stock, found.beta.copy()
        beta[-1] += self.lift(found.scores, rows)
        if not found.terms:
            value = math.exp(beta[0]) if self.is_logged else max(beta[0], self.response.low)
            error = math.sqrt(found.covariance[0, 0]) * (value if self.is_logged else 1)
            return number(round_within(value, error / 10))
        if product := self.product(found):
            scores = product.logarithm + np.log(stock.values(product.term)[rows])
            value = math.exp(product.logarithm + self.lift(scores, rows))
            times = round_within(value, min(product.error, ROUGHEST) * value)
            return added([(times, stock.spelt(product.term))])
        values = found._replace(beta=beta).rounded(stock, self.pricing.slack, 1, None)
        total = added([(values.values[-1], ()), *found.addends(stock, values)])
        if self.is_logged and not may_run_away(found, self.response.at(rows)):
            return Call("exp", total)
        if self.is_logged:
            top = float(self.labels.max())
            return operate("min", Call("exp", total), number(round_within(1.1 * top, 0.1 * top)))
        if found.scores.min() < self.response.low:
            return operate("max", total, number(round_within(self.response.low, 0)))
        return total


@dataclass(frozen=True, eq=False)
class Regimes:
    scale: Scale
    draft: Draft
    sums: tuple[Sum, ...]
    """One for each rule, and last that of the final TRUE."""

    @cached_property
    def rows(self) -> list[NDArray[np.intp]]:
        return rows_of(self.draft)

    @cached_property
    def scores(self) -> Floats:
        scores = np.empty(len(self.draft.deciding))
        for rows, each in zip(self.rows, self.sums, strict=True):
            scores[rows] = each.scores
        return scores

    @property
    def predictions(self) -> Floats:
        pairs = zip(self.sums, self.rows, strict=True)
        lifts = np.array([self.scale.lift(each.scores, rows) for each, rows in pairs])
        scores = np.maximum(self.scores + lifts[self.draft.deciding], self.scale.response.low)
        return np.asarray(np.exp(scores) if self.scale.is_logged else scores)

    @property
    def squared_error(self) -> float:
        return float(
            self.scale.pricing.objective.weights @ (self.scale.labels - self.predictions) ** 2
        )

    @property
    def variance(self) -> float:
        return self.scale.response.variance(self.scores)

    @cached_property
    def cost(self) -> float:
        return self.scale.response.bits(self.scores)

    @property
    def price(self) -> float:
        pricing, draft = self.scale.pricing, self.draft
        formulas = sum(pricing.bits(each) for each in self.sums)
        return formulas + self.price_of_rules + pricing.reading * (draft.size + len(draft.rules))

    @cached_property
    def price_of_rules(self) -> float:
        draft = Draft(self.scale.pricing.objective, self.draft.rules, self.draft.deciding)
        inflation = max(map(draft.objective.inflation, draft.quantities), default=1.0)
        return inflation * (Judge().length(draft, 0) + prices.COEFFICIENT * len(draft.rules))

    @property
    def bits(self) -> float:
        return self.cost + self.price

    @cached_property
    def size(self) -> int:
        return self.draft.size + sum(map(self.scale.size, self.sums))

    @property
    def quantities(self) -> list[Quantity]:
        terms = (term for each in self.sums for term in each.terms)
        return [*self.draft.quantities, *(factor.quantity for term in terms for factor in term)]

    @cached_property
    def rule_list(self) -> RuleList:
        conditions = self.scale.pricing.stock.speller.conditions(self.draft)
        return RuleList(map(Rule, conditions, map(self.scale.formula, self.sums, self.rows)))

    def improved(self, rounds: int, is_smooth: bool = False) -> Iterator["Regimes"]:
        """Yield the list after each round that shortens one of its formulas."""
        sums = list(self.sums)
        for place, rows in enumerate(self.rows):
            for found in self.scale.search(rows, is_smooth).improved(self.sums[place], rounds):
                sums[place] = found
                yield replace(self, sums=tuple(sums))

    def polished(self) -> "Regimes":
        """The longer the list is, the more each number must earn."""
        pairs = zip(self.rows, self.sums, strict=True)
        reading = self.scale.pricing.reading * self.size / USUAL_SIZE
        sums = (projected(self.scale.search(rows), each, reading) for rows, each in pairs)
        return replace(self, sums=tuple(sums))

    def smaller(self, times: float) -> "Regimes":
        pairs = zip(self.rows, self.sums, strict=True)
        return replace(
            self, sums=tuple(self.scale.search(r).smaller(each, times) for r, each in pairs)
        )

    def redrawn(self, draft: Draft, starts: Sequence[Sum], is_smooth: bool) -> "Regimes":
        """Give other rules the terms of some sums, and improve those on their new rows."""
        stock, pairs = self.scale.pricing.stock, zip(rows_of(draft), starts, strict=True)
        sums = [self.scale.search(r).fitted(s.terms, s.everywhere(stock)[r]) for r, s in pairs]
        start = Regimes(self.scale, draft, tuple(sums))
        return [start, *start.improved(2 * stock.arithmetic, is_smooth)][-1]


def constant(scale: Scale) -> Regimes:
    rows = np.arange(len(scale.labels))
    start = np.full(len(rows), np.median(scale.response.labels))
    return Regimes(scale, Draft(scale.pricing.objective), (scale.search(rows).fitted((), start),))


def rows_of(draft: Draft) -> list[NDArray[np.intp]]:
    return [np.flatnonzero(draft.deciding == place) for place in range(len(draft.costs))]


def with_new_regime(regimes: Regimes, proposer: Proposer, judge: Judge) -> Regimes | None:
    """Split the regime whose formula fits least evenly. Then fit rules and formulas in turn."""
    scale, draft, splits = regimes.scale, regimes.draft, []
    slopes = scale.response.slopes(regimes.scores)
    for place, rows in enumerate(regimes.rows):
        shortlist = Shortlist(scale.pricing, rows, slopes.at(rows), is_smooth=False)
        if found := shortlist.split(scale.search(rows).design(regimes.sums[place].terms, rows)):
            splits.append((found[0], place, found[1].cut))
    if not splits:
        return None
    gain, place, cut = max(splits, key=lambda each: each[0])
    within = draft.rules[place].cuts if place < len(draft.rules) else ()
    rule = Conjunction.of([*within, cut], draft.objective)
    if gain < 3 * (scale.pricing.reading + prices.COEFFICIENT) or rule.nodes > judge.nodes:
        return None
    starts = [*regimes.sums[: place + 1], *regimes.sums[place:]]
    best = regimes.redrawn(draft.inserted(place, rule), starts, is_smooth=True)
    return realigned(best, proposer, judge, is_smooth=True)


def realigned(best: Regimes, proposer: Proposer, judge: Judge, is_smooth: bool) -> Regimes:
    """Let the list search find the rules under which the present formulas lose least."""
    scale, reading = best.scale, best.scale.pricing.reading
    response, first = scale.response, scale.pricing.objective
    for _ in range(REALIGNMENTS):
        scores = [each.everywhere(scale.pricing.stock) for each in best.sums]
        errors = np.column_stack(list(map(response.errors, scores)))
        bits = np.minimum(errors**2 / (2 * math.log(2) * best.variance), WORST)
        objective = FormulaErrors(response.weights[:, None] * bits, first, reading)
        objective.rule_price += min(map(scale.pricing.bits, best.sums))
        proposer = Proposer(
            objective, proposer.quantities, proposer.fitter, proposer.clock, proposer.rng
        )
        rules = tuple(Conjunction.of(rule.cuts, objective, rule) for rule in best.draft.rules)
        search = ListSearch(proposer, replace(judge, rules=len(rules)), effort=0)
        search.clock.allow(math.inf)
        draft = search.improved(Draft(objective, rules), search.judge)
        is_same = np.array_equal(draft.deciding, best.draft.deciding)
        if is_same or min(map(len, rows_of(draft))) < scale.pricing.stock.smallest_regime:
            break
        starts = [best.sums[head] for head in objective.heads(draft.totals)]
        if (trial := best.redrawn(draft, starts, is_smooth)).bits >= best.bits:
            break
        best = trial
    return best


class FormulaErrors(LeastLoss):
    """Like the formulas, the rules pay for each number that they show."""

    def __init__(self, bits: Floats, like: Objective, reading: float) -> None:
        super().__init__(bits, len(like.naming) - 2, like.correlation)
        self.weights, self.reading = like.weights, reading

    def use_price(self, quantity: Quantity) -> float:
        return self.reading * (quantity.size + (not quantity.is_test))
