"""A scorecard gives each class points, and the points are the logarithm of its odds."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import product

import numpy as np
from scipy.special import softmax

from xcsgp.language import to_text
from xcsgp.language.sums import added
from xcsgp.rules.odds import Odds
from xcsgp.rules.rule_list import RuleList
from xcsgp.search import prices
from xcsgp.search.classes.discriminant import discriminant
from xcsgp.search.drafts import Draft
from xcsgp.search.objectives.likelihood import Likelihood
from xcsgp.search.quantities import Floats, Quantity
from xcsgp.search.terms.factors import Shape, Term, columns_of
from xcsgp.search.terms.fitting import Sum, is_test
from xcsgp.search.terms.pricing import Pricing
from xcsgp.search.terms.reference import MOST_WORK, projected
from xcsgp.search.terms.responses import Chances
from xcsgp.search.terms.rounding import Rounded, round_within
from xcsgp.search.terms.search import WORTH, TermSearch

RIDGE = 0.4  # for two classes. More are fitted against each other, and each needs less.
STEEPEST = 0.3  # of that ridge
DOUBLINGS = 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8  # times a power of ten
MOST_POINTS = 30  # for the strongest test, or each unit of the strongest column
MOST_TRIED = 6  # sums, that are rounded in each way to choose the doubling
FEW_CLASSES, MANY_CLASSES = 4, 12
MOST_LINES = 24  # that each class may start with
SURE = 0.2  # of the labels' bits
USUAL_SIZE = 12
DIGIT = 1.0  # bits


@dataclass(frozen=True, eq=False)
class Scorecard:
    pricing: Pricing
    likelihood: Likelihood
    sums: Mapping[int, Sum]
    """By class. Of two classes only one has a score."""

    @classmethod
    def blank(cls, pricing: Pricing, likelihood: Likelihood) -> "Scorecard":
        totals = np.bincount(likelihood.labels, likelihood.weights, likelihood.kinds) + 0.5
        scored, base = list(range(likelihood.kinds)), totals.mean()
        if len(scored) == 2:
            scored = [int(2 * totals[0] > totals[1])]
            base = totals[1 - scored[0]]
        rows, logits = np.ones(len(likelihood.labels)), np.log(totals / base)
        sums = {
            k: Sum((), logits[k : k + 1], 1 / totals[k, None, None], logits[k] * rows, 0, rows[:0])
            for k in scored
        }
        return cls(pricing, likelihood, sums)

    @classmethod
    def start(cls, pricing: Pricing, likelihood: Likelihood) -> "Scorecard":
        """Return a card to be `improved`, which alone fits the coefficients of its terms.

        Against blank rivals, each of many classes would take terms to fence itself in, and need
        many rounds to shed them. So those start from a straight line in every column.
        """
        card, (factors, values) = cls.blank(pricing, likelihood), pricing.stock.screened
        lines = tuple((each,) for each in factors if each.shape is Shape.LINE)
        has_room = 0 < len(lines) <= MOST_LINES and pricing.has_room_for(lines)
        if likelihood.kinds <= MANY_CLASSES or not has_room:
            return card
        is_line = [each.shape is Shape.LINE for each in factors]
        scores = card.scores + discriminant(values[:, is_line].astype(float), likelihood)
        sums = {k: each._replace(terms=lines, scores=scores[k]) for k, each in card.sums.items()}
        return replace(card, sums=sums)

    @cached_property
    def scores(self) -> Floats:
        """`[class, row]`."""
        scores = np.zeros((self.likelihood.kinds, len(self.likelihood.labels)))
        scores[list(self.sums)] = [each.scores for each in self.sums.values()]
        return scores

    @cached_property
    def chances(self) -> Floats:
        return np.asarray(softmax(self.scores, axis=0).T)

    @cached_property
    def cost(self) -> float:
        own = self.chances[np.arange(len(self.chances)), self.likelihood.labels]
        return float(-self.likelihood.weights @ np.log2(own + 1e-300))

    @property
    def doubt(self) -> float:
        """The share of the labels' bits that it leaves."""
        return self.cost / Draft(self.likelihood).cost

    @property
    def is_sure(self) -> bool:
        """Tell whether it is mostly of tests, and they leave hardly any doubt."""
        return self.doubt < SURE and 2 * sum(map(is_test, self.terms)) > len(self.terms)

    @property
    def terms(self) -> list[Term]:
        return [term for each in self.sums.values() for term in each.terms]

    @property
    def mistakes(self) -> float:
        likelihood = self.likelihood
        is_wrong = (self.chances * likelihood.costs).argmax(axis=1) != likelihood.labels
        return float((likelihood.counts * likelihood.costs[likelihood.labels]) @ is_wrong)

    @property
    def price(self) -> float:
        return sum(self.pricing.bits(each) for each in self.sums.values())

    @property
    def bits(self) -> float:
        return self.cost + self.price

    @property
    def size(self) -> int:
        return sum(1 + each.size for each in self.sums.values())

    @property
    def quantities(self) -> list[Quantity]:
        return [f.quantity for term in self.terms for f in term]

    @property
    def is_a_list(self) -> bool:
        """Tell whether it only tests one column, which rules say more plainly."""
        terms = self.terms
        is_allowed = all(
            columns_of(term).isdisjoint(self.pricing.stock.directions) for term in terms
        )
        is_narrow = len(frozenset().union(*map(columns_of, terms))) <= 1 or len(terms) == 1
        return is_allowed and is_narrow and all(map(is_test, terms))

    def improved(self, rounds: int) -> Iterator["Scorecard"]:
        """Give each class a round against the others as they stand, and yield after each pass."""
        card, open_classes = self, set(self.sums)
        for _ in range(rounds):
            sums, before = dict(card.sums), card
            for label, search in card._searches(sums):
                start = sums[label] = search.fitted(sums[label].terms, sums[label].scores)
                if label in open_classes:
                    sums[label] = search.round(start)
                    gain = search.bits(start) - search.bits(sums[label])
                    open_classes -= {label} if gain <= WORTH * self.pricing.bits(start) else set()
            yield (card := replace(before, sums=sums))
            if not open_classes:
                return

    def extended(self) -> "Scorecard":
        """Go on at half the price, if the tests leave so little doubt that luck gains little."""
        if not self.is_sure:
            return self
        usual = self.pricing
        start = replace(
            self, pricing=Pricing(usual.stock, usual.reading, usual.nodes, usual.share / 2)
        )
        return replace([*start.improved(2)][-1], pricing=usual)

    def polished(self) -> "Scorecard":
        """A number must earn more where there is much to gain and to lose, and on a long card."""
        sums, gain = dict(self.sums), max(Draft(self.likelihood).cost - self.cost, 0)
        length = self.size / len(sums) / USUAL_SIZE
        reading = prices.POLISHED_READING * math.sqrt(gain * self.cost * length) / len(sums)
        # Where many classes lie well apart, a ridge fit of all the factors is not worth any work.
        sharers = int(MOST_WORK) if len(sums) > FEW_CLASSES and self.doubt < SURE else len(sums)
        for label, search in self._searches(sums):
            start = search.fitted(sums[label].terms, sums[label].scores)
            sums[label] = projected(search, start, reading, sharers)
        return replace(self, sums=sums)

    def smaller(self, times: float) -> "Scorecard":
        sums = dict(self.sums)
        for label, search in self._searches(sums):
            sums[label] = search.smaller(
                search.fitted(sums[label].terms, sums[label].scores), times
            )
        return replace(self, sums=sums)

    @cached_property
    def odds(self) -> Odds:
        """Choose the points that double the odds, so that the others are few and whole."""
        stock, costs = self.pricing.stock, self.likelihood.costs
        # A class's weight multiplies its odds, before the best class is taken.
        lone = next(iter(self.sums)) if len(self.sums) == 1 else None
        lifts = np.log2(costs / (costs.min() if lone is None else costs[1 - lone]))
        tried = list(self.sums)[:: math.ceil(len(self.sums) / MOST_TRIED)]
        doubling = min(self._doublings(), key=lambda each: self._bits_of_points(each, tried))
        shifts = [round_within(doubling * each, doubling / 50) for each in lifts.tolist()]
        scores = [""] * len(costs)
        for label in self.sums:
            values = self._points(label, doubling)
            constant, terms = (
                values.values[-1] + shifts[label],
                self.sums[label].addends(stock, values),
            )
            if lone is None:
                terms.append((constant, ()))
            else:
                scores[1 - lone] = to_text(added([(-constant, ())]))
            scores[label] = to_text(added(terms))
        return Odds(scores=scores, shifts=list(map(float, shifts)), doubling=doubling)

    @cached_property
    def rule_list(self) -> RuleList:
        return self.odds.rule_list(self.order)

    @property
    def order(self) -> list[int]:
        """The commonest class comes last, and so takes the rows that have no points."""
        totals = np.bincount(self.likelihood.labels, self.likelihood.weights, self.likelihood.kinds)
        return sorted(range(len(totals)), key=lambda k: (k not in self.sums, totals[k]))

    def _searches(self, sums: Mapping[int, Sum]) -> Iterator[tuple[int, TermSearch]]:
        """Yield a search for each class, against the scores that `sums` has by then."""
        likelihood, top = self.likelihood, self.scores.max(axis=0)
        odds, rows = np.exp(self.scores - top), np.arange(len(top))
        # Labels that leave little doubt call for steep odds.
        ridge = RIDGE / len(sums) * (STEEPEST + (1 - STEEPEST) * self.doubt)
        for label in sums:
            odds[label] = 0
            rivals = top + np.log(odds.sum(axis=0) + 1e-300)
            response = Chances(
                1.0 * (likelihood.labels == label), likelihood.weights, rivals, ridge
            )
            yield label, TermSearch(self.pricing, response, rows, direction=1 if label else -1)
            odds[label] = np.exp(np.minimum(sums[label].scores - top, 600))

    def _doublings(self) -> list[float]:
        sums = self.sums.values()
        tests = [abs(b) for each in sums for b in each.beta[:-1][each.are_tests]]
        strengths = [pair for each in sums for pair in zip(each.spreads, each.beta, strict=False)]
        anchor = max(tests) if tests else abs(max(strengths, default=(0, 1.0))[1])
        least = math.log(2) / (anchor or 1)
        powers = range(power := math.floor(math.log10(least)) - 1, power + 4)
        every = (float(f"{digits}e{each}") for each, digits in product(powers, DOUBLINGS))
        # These give the strongest columns a coefficient of 1.
        ones = (float(f"{math.log(2) / abs(b):.2g}") for _, b in sorted(strengths)[-3:] if b)
        return [each for each in (*every, *ones) if 0.85 * least <= each <= MOST_POINTS * least]

    def _points(self, label: int, doubling: float) -> Rounded:
        stock, slack, unit = self.pricing.stock, self.pricing.slack, math.log(2) / doubling
        return self.sums[label].rounded(stock, slack, 1 if label else -1, unit)

    def _bits_of_points(self, doubling: float, labels: list[int]) -> float:
        bits, price = math.log10(doubling) / 2, DIGIT * math.sqrt(1 + self.pricing.reading)
        for label in labels:
            values, lost = self._points(label, doubling)
            pairs = zip(values, self.sums[label].are_tests, strict=False)
            bits += lost + price * sum(_digits(*pair) for pair in pairs)
        return bits


def _digits(points: Fraction, is_test: bool) -> float:
    digits = str(abs(points.numerator * 10**20 // points.denominator)).strip("0")
    return math.log10(1 + abs(points)) if is_test else math.log10(1 + int(digits or 0))
