"""Choose between one formula, a list of regimes, and a constant; on labels or their logarithms."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from xcsgp.data.correlation import Correlation
from xcsgp.search import prices
from xcsgp.search.history import Found, History
from xcsgp.search.judge import Judge
from xcsgp.search.numbers.regimes import Regimes, Scale, constant, realigned, with_new_regime
from xcsgp.search.objectives.least_loss import LeastLoss
from xcsgp.search.proposals import Proposer
from xcsgp.search.quantities import Floats
from xcsgp.search.terms.factors import SMOOTH, Factor, Shape
from xcsgp.search.terms.fitting import is_test
from xcsgp.search.terms.pricing import Pricing
from xcsgp.search.terms.responses import Numbers
from xcsgp.search.terms.stock import Stock

FIRST_ROUNDS, ROUNDS = 2, 8  # before the scale is chosen, and after it at an effort of 1
MOST_REGIMES, MOST_CONSTANTS = 6, 16
LAWFUL = 0.1  # of the variance: a formula that leaves less is always given a second split
PILE = 0.05  # of the labels, from which their least value is a floor
STRICTER = 2, 4, 10, 30, 100  # times the prices, for the smaller formulas of the front
CATCHING_UP = 0.2  # of the way to one formula's errors, that a split must go for another to follow


def high_or_low(
    labels: Floats, weights: Floats, columns: int, correlation: Correlation | None
) -> LeastLoss:
    """Return the objective of rules that end in a high or a low constant, to start from."""
    response = Numbers.of(labels, weights)
    errors = response.tamed(labels - np.median(labels))
    errors = (errors - errors.mean()) / math.sqrt(errors.var() + response.least_variance)
    bits = weights[:, None] * (errors[:, None] - [-0.5, 0.5]) ** 2 / (2 * math.log(2))
    objective = LeastLoss(bits, columns, correlation)
    objective.weights = weights
    return objective


class NumberSearch:
    def __init__(
        self, stock: Stock, labels: Floats, proposer: Proposer, judge: Judge, effort: float
    ) -> None:
        self.proposer, self.judge, self.history = proposer, judge, History[Regimes](stock.clock)
        weights, self.rounds = stock.objective.weights, max(round(ROUNDS * effort), 1)
        self.pricing = Pricing(stock, prices.FORMULA_READING * weights.sum(), judge.nodes)
        low = labels.min()
        is_floor = np.mean(labels == low) >= PILE and len(np.unique(labels)) > 1 / PILE
        response = Numbers.of(labels, weights, low if is_floor else -math.inf)
        self.scales = [Scale(labels, response, False, self.pricing)]
        self.is_skewed = labels.mean() > np.median(labels) and labels.max() > 2 * low
        if low > 0 and stock.arithmetic:
            # Errors are judged in the labels' own units, where the large ones matter more.
            logs = Numbers.of(np.log(labels), weights * _near_one(np.sqrt(labels), weights))
            pricing = Pricing(stock, self.pricing.reading, judge.nodes)
            self.scales.append(Scale(labels, logs, True, pricing))

    def found(self) -> Found[Regimes]:
        nothing = constant(self.scales[0])
        self.history.note([nothing])
        if not (self.pricing.stock.screened.factors and np.ptp(nothing.scale.labels)):
            return Found(nothing, [nothing])
        one = nothing
        if self.pricing.stock.arithmetic:
            scales = self.scales[: 1 + self.is_skewed]
            starts = [self._improved(constant(each), FIRST_ROUNDS) for each in scales]
            self.history.note([one := min(starts, key=self._plain_bits)])
            one = self._improved(one, self.rounds)
            self.history.note([one := min([one, *self._power_laws(one)], key=self._plain_bits)])
        several = self._regimes(one)
        chosen = min([one, *several], key=lambda each: each.bits)
        others = [one, *several]
        for start in dict.fromkeys([one, chosen]):
            for times in STRICTER:
                others.append(start := start.smaller(times))
        # One term that rests on a few rows can sink a formula whose other terms are sure.
        alone = one.scale.search(one.rows[0]).alone(one.sums[0])
        if not any(map(_is_beyond_luck, chain(others, (replace(one, sums=(s,)) for s in alone)))):
            return Found(nothing, [nothing])
        others.append(chosen := chosen.polished())
        front, errors = [nothing], {each: each.squared_error for each in (nothing, *others)}
        for each in sorted(others, key=lambda each: (each.size, each is not chosen, errors[each])):
            is_better = each.size > front[-1].size and errors[each] < errors[front[-1]]
            front += [each] * (is_better or each is chosen)
        return Found(chosen, list(dict.fromkeys(front)))

    def _improved(self, best: Regimes, rounds: int) -> Regimes:
        for best in best.improved(rounds):  # noqa: B020
            self.history.note([best])
        return best

    def _power_laws(self, one: Regimes) -> Iterator[Regimes]:
        """Try a product of powers of a formula's columns, with its tests of other columns.

        The search alone would miss it where a column's range is narrow, or the label is not skewed.
        """
        stock = self.pricing.stock
        powers = [Factor(Shape.LOG, each) for each in one.quantities if each in stock.positive]
        others = (f for term in one.sums[0].terms for f in term if f.quantity not in stock.positive)
        factors = [*powers, *(each for each in others if is_test((each,)))]
        terms = dict.fromkeys(stock.plainest((each,)) for each in factors)
        for scale in self.scales[1:] if powers else ():
            start = constant(scale)
            found = scale.search(start.rows[0]).fitted(terms, start.scores)
            yield replace(start, sums=(found,)).smaller(1)

    def _regimes(self, one: Regimes) -> list[Regimes]:
        """Split plain formulas, since a formula that may hold tests would hide the regimes."""
        arithmetic, found = self.pricing.stock.arithmetic, list[Regimes]()
        has_tests = any(f.shape not in SMOOTH and len(t) > 1 for t in one.sums[0].terms for f in t)
        if not self.proposer.quantities or (arithmetic and not has_tests):
            return []
        best = constant(one.scale)
        best = [best, *best.improved(FIRST_ROUNDS * arithmetic, is_smooth=True)][-1]
        for _ in range(min(self.judge.rules, MOST_REGIMES if arithmetic else MOST_CONSTANTS)):
            trial = with_new_regime(best, self.proposer, self.judge)
            if trial is None or trial.bits >= best.bits:
                break
            before, now, goal = (each.variance for each in (best, trial, one))
            found.append(best := trial)
            self.history.note(sorted([one, best], key=lambda each: each.bits))
            is_lawful = goal < LAWFUL * constant(one.scale).variance and len(found) == 1
            if before - now < CATCHING_UP * (before - goal) and not is_lawful:
                break
        if not arithmetic or not found or best.bits > one.bits + one.price:
            return [each for each in found if each.bits < one.bits]
        # Each formula was grown while its rows were changing, so a fresh start may do better.
        blank = constant(best.scale).sums * len(best.sums)
        best = min(best, best.redrawn(best.draft, blank, True), key=lambda each: each.bits)
        best = [best, *best.improved(self.rounds)][-1]
        return [realigned(best, self.proposer, self.judge, is_smooth=False)]

    def _plain_bits(self, regimes: Regimes) -> float:
        """Judge a list by its errors in the labels' own units."""
        return self.scales[0].response.bits(regimes.predictions) + regimes.price


def _is_beyond_luck(regimes: Regimes) -> bool:
    pricing, rows = regimes.scale.pricing, regimes.scale.response.freedom
    price = regimes.price_of_rules + len(regimes.draft.rules) * math.log2(rows) / 2
    price += sum(pricing.full_bits(each.terms) for each in regimes.sums)
    saved = constant(regimes.scale).cost - regimes.cost
    return regimes.size > 1 and saved * (1 - regimes.size / max(rows, regimes.size)) > price


def _near_one(factors: Floats, weights: Floats) -> Floats:
    factors = factors.clip(*np.quantile(factors, [0.02, 0.98]))
    return np.asarray(factors / np.average(factors, weights=weights))
