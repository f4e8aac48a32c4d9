"""What a term costs: bits against luck, as in a list, and bits for the numbers that it shows."""

import math
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from xcsgp.search import prices
from xcsgp.search.quantities import Floats
from xcsgp.search.terms.factors import SMOOTH, Factor, Shape, Term, columns_of, size_of_terms
from xcsgp.search.terms.fitting import Sum
from xcsgp.search.terms.stepwise import LEAST_NEW, Offers
from xcsgp.search.terms.stock import Stock

SLACK = 0.4
# A difference of two like columns may be a law. One of two like hinges is more often an accident.
LEAST_NEW_SHAPE = 0.02
FORBIDDEN = 1e9  # bits


class Pricing:
    def __init__(self, stock: Stock, reading: float, nodes: int, share: float = 1.0) -> None:
        """Each number that is shown costs `reading`. Of the bits against luck, `share` is paid."""
        self.stock, self.objective, self.reading = stock, stock.objective, reading
        self.nodes, self.share = nodes, share
        self.naming = share * prices.TERM_NAMING * self.objective.naming.cumsum()
        self._pairing = prices.PAIRING + math.log2(len(self.naming))
        self.slack = SLACK * math.sqrt(1 + reading)
        """How many standard errors a coefficient may move, to be rounder."""
        tangle = prices.TANGLE + reading
        self.overlap, self.contrary = prices.OVERLAP * tangle, prices.CONTRARY * tangle
        self.doubts: dict[Term, float] = {}
        """How many times its usual variance a coefficient has had, since a few rows decide it."""
        self._facts = cache(self._new_facts)

    @cached_property
    def screened(self) -> Floats:
        """Roughly what each screened factor costs."""
        factors = self.stock.screened.factors
        bits = self.share * (prices.COEFFICIENT + np.array(list(map(_bits, factors))))
        return bits + self.reading * np.array([1 + each.size for each in factors])

    def bits_as_parent(self, term: Term) -> float:
        bits = sum(map(_bits, term)) + len(term) * self._pairing
        return self.share * bits + self.reading * (
            size_of_terms([term]) - 1 + prices.CROSSING * len(term)
        )

    def bits(self, found: Sum) -> float:
        """Terms that cancel each other are hard to defend, and pay more."""
        named = len(frozenset().union(*map(columns_of, found.terms)))
        tangle = self.overlap * found.overlap + self.contrary * found.contrary
        return float(self.naming[named] + sum(map(self.own, found.terms)) + tangle)

    def full_bits(self, terms: Sequence[Term]) -> float:
        """Return the price with no discount, which must be earned before anything is claimed."""
        named = len(frozenset().union(*map(columns_of, terms)))
        naming = self.objective.naming[: named + 1].sum() / max(len(terms), 1)
        slope = prices.COMPARISON + math.log2(self.objective.weights.sum()) / 2
        return float(
            sum(
                self._facts(term)[1]
                * self.doubts.get(term, 1.0)
                * (naming + slope + self._pairing * (len(term) - 1) + sum(map(_full_bits, term)))
                for term in terms
            )
        )

    def offers(self, terms: Sequence[Term], direction: int, leanings: Floats) -> Offers:
        """`direction` is -1 where the sum is to fall as the prediction rises.

        `leanings` are the coefficients that the terms would have alone, or their signs.
        """
        places: dict[str, int] = {}
        facts = list(map(self._facts, terms))
        cells = [(k, places.setdefault(n, len(places))) for k, f in enumerate(facts) for n in f[3]]
        columns = np.zeros((len(terms), len(places)))
        columns[tuple(zip(*cells, strict=True))] = 1
        signs = np.zeros(len(terms))
        if self.stock.directions:
            signs = direction * np.array(list(map(self.stock.sign, terms)), float)
        bits, nodes = np.array(list(map(self.own, terms))), np.array([f[4] for f in facts])
        naming = np.pad(self.naming, (0, len(places)), "edge")
        against = np.where(signs, FORBIDDEN, self.contrary)
        signs = np.where(signs, signs, np.sign(leanings))
        is_plain = [len(term) == 1 and not term[0].has_constant for term in terms]
        least = np.where(is_plain, LEAST_NEW, LEAST_NEW_SHAPE)
        return Offers(
            bits, columns, naming, signs, against, nodes, self.nodes - 1, self.overlap, least
        )

    def has_room_for(self, terms: Sequence[Term]) -> bool:
        return sum(self._facts(term)[4] for term in terms) < self.nodes

    def own(self, term: Term) -> float:
        luck, _, reading, *_ = self._facts(term)
        return luck * math.sqrt(self.doubts.get(term, 1.0)) + reading

    def _new_facts(self, term: Term) -> tuple[float, float, float, list[str], int]:
        """Return the bits against luck, the design effect, the bits to read, columns and nodes."""
        inflation, columns = 1.0, sorted(columns_of(term))
        if self.objective.correlation:
            values = self.stock.values(term)
            inflation = self.objective.inflation_of(values - values.mean())
        pairing = prices.SQUARE if len(set(term)) < len(term) else self._pairing * (len(term) - 1)
        bits = prices.COEFFICIENT + pairing + sum(map(_bits, term))
        luck = self.share * bits + (inflation - 1) * (bits + self.objective.naming[1])
        reading = self.reading * (size_of_terms([term]) + prices.CROSSING * (len(term) - 1))
        return luck, inflation, reading, columns, 2 + sum(map(_nodes, term))


def _full_bits(factor: Factor) -> float:
    if factor.shape in SMOOTH:
        return prices.LOGARITHM * (factor.shape is not Shape.LINE)
    return float(factor.quantity.bits + factor.quantity.prices[factor.place] + factor.has_constant)


def _bits(factor: Factor) -> float:
    """Neighbouring constants say nearly the same, so each is less of a fresh chance."""
    is_negated = factor.shape is Shape.BELOW and factor.quantity.is_test
    return prices.KNOT * _full_bits(factor) + prices.NEGATION * is_negated


def _nodes(factor: Factor) -> int:
    shapes = {Shape.LINE: 1, Shape.LOG: 2, Shape.INVERSE: 3, Shape.CAP: 3}
    return 1 + (1 + factor.quantity.nodes if factor.is_test else shapes.get(factor.shape, 5))
