"""Propose one comparison for a rule: the best cut of a column, or of a newly fitted sum."""

import math
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.search import prices
from xcsgp.search.clock import Clock
from xcsgp.search.drafts import Conjunction, Draft
from xcsgp.search.kernels.scan import best_cut
from xcsgp.search.objectives.base import Objective, Places, Stakes, Totals
from xcsgp.search.quantities import COARSE, Cut, Flags, Floats, Quantity
from xcsgp.search.sums import Request, SumFitter

NEIGHBOURS = 3  # sums of the nearest rules, that one proposal tries
P_CURVED = 0.2  # that a fit changes between plain terms, and squares and products too
STRICTNESS, RIDGE = (0.1, 0.8), (0.05, 1.5)  # each fit draws its own
_LOG_RANGES = np.log([STRICTNESS, RIDGE]).tolist()
FEWEST_ROWS = 4  # on each side, that a sum is fitted to
TELLING = 0.05  # of the largest gain or loss, under which a row is left out of a fit

Proposal = tuple[float, Cut]  # with the bits that it saves
Source = Callable[[Stakes, Flags], Iterable[Quantity | None]]
"""Makes up quantities that suit the rows which a new rule could take."""


class Aim(NamedTuple):
    """A place in a list, and what a new rule would gain there."""

    beside: Draft  # whose columns and sums are paid for
    place: int
    stakes: Stakes

    @classmethod
    def at(cls, draft: Draft, place: int) -> "Aim":
        objective, totals = draft.objective, np.concatenate([draft.totals, 0 * draft.totals[:1]])
        rows = draft.deciding >= place, draft.cells, objective.statistics
        bonus = np.zeros(len(draft.totals) * objective.kinds)
        return cls(draft, place, Stakes(objective.terms, *rows, totals, bonus))

    def cells_within(self, rule: Conjunction) -> Places:
        """Return each row's cell, or one past the last if narrowing a rule cannot take it."""
        stakes = self.stakes
        return np.where(rule.rows & stakes.open_rows, stakes.cells, np.int32(len(stakes.bonus)))


class Proposer:
    def __init__(
        self,
        objective: Objective,
        quantities: list[Quantity],
        fitter: SumFitter | None,
        clock: Clock,
        rng: np.random.Generator,
    ) -> None:
        self.objective, self.quantities, self.fitter = objective, quantities, fitter
        self.clock, self.rng = clock, rng
        self.sources: list[Source] = []
        self.is_plain = False
        """Whether arithmetic is passed over for now."""
        self._orders = np.zeros((len(quantities), len(objective.everything)), np.uint16)
        self._stops = np.zeros((len(quantities), COARSE + 2), np.int32)
        self._prices = np.full(self._stops.shape, np.inf)
        for k, each in enumerate(quantities):
            cuts = each.coarse_cuts
            self._orders[k, : len(each.order)], self._stops[k] = each.order, len(each.order)
            self._stops[k, : len(cuts)] = each.stops[cuts]
            self._prices[k, : len(cuts)] = self._cut_prices(each)[cuts]
        self._arithmetic = np.array([each.is_arithmetic for each in quantities], np.bool_)
        self._places = {each: place for place, each in enumerate(quantities)}
        self._entries = lru_cache(maxsize=64)(self._new_entries)
        self._marks = np.zeros((3, len(objective.everything) + 2**16), np.int32)
        self._sums: dict[tuple[np.dtype, int], Totals] = {}

    def proposals(
        self, aim: Aim, within: Conjunction, also: Iterable[Quantity | None] = (), some: float = 1.0
    ) -> list[Proposal]:
        """Return the two best cuts to narrow a rule by, trying `some` share of the columns."""
        entries, places = self._entries(aim.beside.columns).copy(), self._places
        entries[[places[each] for each in aim.beside.quantities if each in places]] = 0
        luck = self.rng.random(len(self.quantities))
        passed = (luck > some) | self._arithmetic & self.is_plain
        entries = np.where(passed, np.inf, entries + prices.TIE * luck)
        self.clock.spend(some * (1.5 * self._orders.size + 2000 * len(entries)))
        cells = aim.cells_within(within)
        gain, best, *_ = self._scan(self._orders, self._stops, self._prices, entries, aim, cells)
        tried = [self.quantities[best] if gain > -np.inf else None, *self._neighbours(aim), *also]
        tried += [each for source in self.sources for each in source(aim.stakes, within.rows)]
        found = (self._best_cut(each, aim, cells) for each in dict.fromkeys(tried) if each)
        return sorted(filter(None, found), key=lambda proposal: -proposal[0])[:2]

    def best_cut_of(self, quantity: Quantity, aim: Aim, within: Conjunction) -> Proposal | None:
        return self._best_cut(quantity, aim, aim.cells_within(within))

    def fitted(
        self, gains: Floats, within: Flags, start: Quantity | None, beside: Draft, nodes: int
    ) -> Quantity | None:
        """Return a sum that parts the rows that gain from those that lose, if one does."""
        if self.fitter is None or self.is_plain or not within.any():
            return None
        rows = np.flatnonzero(within & (abs(gains) > TELLING * abs(gains[within]).max()))
        signed, weights = gains[rows], self.objective.weights[rows]
        if min(np.count_nonzero(signed > 0), np.count_nonzero(signed < 0)) < FEWEST_ROWS:
            return None
        signed = weights * signed * (weights @ abs(signed)) / (weights @ signed**2)
        was_curved = bool(start and any(len(term) > 1 for term in start.terms))
        offered = self.fitter.offered(was_curved != (self.rng.random() < P_CURVED))
        strictness, ridge = [math.exp(self.rng.uniform(*ends)) for ends in _LOG_RANGES]
        return self.fitter.fit(
            Request(rows, signed, beside, nodes, strictness, ridge), offered, start
        )

    def rules(
        self, aim: Aim, choices: Iterable[Iterable[Cut]], parent: Conjunction | None
    ) -> list[Conjunction]:
        """Join each choice of cuts into a rule, and charge the clock for trying it."""
        rules = [Conjunction.of(cuts, self.objective, parent) for cuts in choices]
        others = aim.beside
        self.clock.spend(len(rules) * (40_000 + 8 * len(others.cells) + 500 * len(others.cuts)))
        return rules

    def _best_cut(self, quantity: Quantity, aim: Aim, cells: Places) -> Proposal | None:
        arrays = quantity.order[None], quantity.stops[None], self._cut_prices(quantity)[None]
        entry = np.array([self._entry_price(quantity, aim.beside)])
        gain, _, place, above = self._scan(*arrays, entry, aim, cells)
        self.clock.spend(3 * len(quantity.order) + 10 * quantity.cuts)
        return (gain, Cut(quantity, place, above)) if gain > -np.inf else None

    def _scan(
        self,
        orders: NDArray[np.uint16],
        stops: Places,
        cut_prices: Floats,
        entries: Floats,
        aim: Aim,
        cells: Places,
    ) -> tuple[float, int, int, bool]:
        self.clock.spend(20_000)
        terms, _, _, statistics, totals, bonus = aim.stakes
        if (kind := (statistics.dtype, statistics.shape[1])) not in self._sums:
            self._sums[kind] = np.zeros((3, kind[1] * self._marks.shape[1]), kind[0])
        state = cells, statistics, totals, bonus, self._marks, self._sums[kind]
        return best_cut(terms, orders, stops, cut_prices, entries, *state)

    def _entry_price(self, quantity: Quantity, beside: Draft) -> float:
        return 0.0 if quantity in beside.quantities else self._price(quantity, beside.columns)

    def _new_entries(self, named: frozenset[str]) -> Floats:
        return np.array([self._price(each, named) for each in self.quantities])

    def _price(self, quantity: Quantity, named: frozenset[str]) -> float:
        """Return what a quantity adds to a list that already names some columns."""
        naming = self.objective.naming_bits(len(named), len(quantity.columns - named))
        return (quantity.bits + naming) * self.objective.inflation(quantity)

    def _cut_prices(self, quantity: Quantity) -> Floats:
        """What every comparison pays alike is left out, since it cannot change which is best."""
        inflation = self.objective.inflation(quantity)
        more = (inflation - 1) * (prices.COMPARISON + prices.RULE)
        more += self.objective.use_price(quantity)
        bits = inflation * quantity.prices + more if more else quantity.prices
        return self.objective.share * bits

    def _neighbours(self, aim: Aim) -> list[Quantity]:
        rules = aim.beside.rules[max(aim.place - 2, 0) : aim.place + 2]
        near = list({cut.quantity: 0 for rule in rules for cut in rule.cuts if cut.quantity.terms})
        return [near[k] for k in self.rng.permutation(len(near))[:NEIGHBOURS]] if near else []
