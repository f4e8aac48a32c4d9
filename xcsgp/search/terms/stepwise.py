"""Add, drop and swap the terms of a weighted least-squares fit, while that saves bits.

The sweep operator (Goodnight, 1979) keeps the outcome of every such move in one matrix.
"""

import math
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.search.quantities import Floats

LEAST_NEW = 1e-3
LENIENCY = 0.5  # of the prices, in a shake
MOST_MOVES, WORTH = 60, 0.05  # bits


class Offers(NamedTuple):
    """What each candidate term costs."""

    bits: Floats
    columns: Floats  # [term, column]: 1 where it reads the column
    naming: Floats  # [count]: the price of naming so many columns
    signs: Floats
    against: Floats  # the further bits, if its coefficient goes against its sign
    nodes: Floats
    most_nodes: float
    overlap: float  # for each halving of what a term adds to the others
    least_new: Floats  # of its variance, that the chosen ones must leave unexplained


class Stepwise:
    def __init__(self, gram: Floats, chosen: int, offers: Offers, freedom: float) -> None:
        """`gram` is of terms of unit length and, last, the response. The first few are chosen."""
        self.swept, self.offers, self.freedom = gram.copy(), offers, freedom
        self.is_chosen, self._overlap = np.zeros(len(gram) - 1, np.bool_), 0.0
        for place in range(chosen):
            if self.swept[place, place] > LEAST_NEW**3:
                self.toggle(place)
        self._start = self.swept[-1, -1]

    @property
    def chosen(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.is_chosen)

    def toggle(self, place: int) -> None:
        line, pivot = self.swept[place].copy(), self.swept[place, place]
        self._overlap -= math.log2(abs(pivot))
        self.swept -= line[:, None] * (line / pivot)
        self.swept[place] = self.swept[:, place] = line / abs(pivot)
        self.swept[place, place], self.is_chosen[place] = -1 / pivot, pivot > 0

    def bits(self, times: float) -> float:
        offers, chosen = self.offers, self.chosen
        named = np.count_nonzero(offers.columns[chosen].any(axis=0))
        price = self._prices(self.swept[-1, :-1])[chosen].sum() + offers.naming[named]
        price += offers.overlap * self._overlap
        return float(self._cost(self.swept[-1, -1]) + times * price)

    def copy(self) -> "Stepwise":
        twin = copy(self)
        twin.swept, twin.is_chosen = self.swept.copy(), self.is_chosen.copy()
        return twin

    def shaken(self, thoroughly: bool) -> "Stepwise":
        """Leave a local best, by letting in terms that only pay together.

        A thorough shake also drops all the terms of each column that has several, and starts again.
        """
        best, reads = self, self.offers.columns
        is_shared = reads[self.chosen].sum(axis=0) > 1
        for column in [None, *np.flatnonzero(is_shared & thoroughly).tolist()]:
            trial = best.copy()
            if column is None:
                trial.descend(LENIENCY)
            for place in () if column is None else trial.chosen[reads[trial.chosen, column] > 0]:
                trial.toggle(place)
            trial.descend(1.0)
            best = trial if trial.bits(1.0) < best.bits(1.0) - WORTH else best
        return best

    def descend(self, times: float, moves: int = MOST_MOVES) -> None:
        """Make the best move, again and again, at some multiple of the prices."""
        is_barred, bits = np.zeros_like(self.is_chosen), self.bits(times)
        for _ in range(moves):
            if not (move := self._best_move(times, is_barred)):
                return
            for place in move:
                self.toggle(place)
            if (now := self.bits(times)) < bits or not self.is_chosen[move[-1]]:
                bits = now
                continue
            # The new term has turned another against its sign.
            is_barred[move[-1]] = True
            for place in reversed(move):
                self.toggle(place)

    def _best_move(self, times: float, is_barred: NDArray[np.bool_]) -> list[int]:
        """Weigh `[out, in]` for each pair. The last row drops nothing, and `drops` add nothing."""
        swept, offers, chosen = self.swept, self.offers, self.chosen
        pulls, sizes = swept[-1, :-1], swept.diagonal()[:-1]
        links = swept[np.append(chosen, -1), :-1]
        links[-1] = 0
        beta, variances = np.append(pulls[chosen], 0), np.append(-sizes[chosen], 1)
        left = swept[-1, -1] + beta**2 / variances
        new_pulls = pulls + links * (beta / variances)[:, None]
        new_sizes = sizes + links**2 / variances[:, None]

        reads = np.vstack([offers.columns[chosen], 0 * offers.columns[0]])
        unnamed = reads.sum(axis=0) - reads < 0.5
        named = unnamed.shape[1] - unnamed.sum(axis=1)
        saved = np.append(self._prices(pulls)[chosen], 0) + offers.overlap * np.log2(variances)
        drops = self._cost(left) + times * (offers.naming[named] - saved)

        naming = offers.naming[named[:, None] + (unnamed @ offers.columns.T).astype(np.intp)]
        is_known, new_sizes = new_sizes < offers.least_new, np.maximum(new_sizes, LEAST_NEW)
        swaps = self._cost(left[:, None] - new_pulls**2 / new_sizes)
        swaps -= times * offers.overlap * np.log2(new_sizes)
        swaps += times * (self._prices(new_pulls) + naming - saved[:, None])
        room = offers.most_nodes - offers.nodes[chosen].sum() + np.append(offers.nodes[chosen], 0)
        is_closed = is_known | (offers.nodes > room[:, None])
        swaps[is_closed | self.is_chosen | is_barred] = np.inf

        out, new = divmod(int(swaps.argmin()), swaps.shape[1])
        if min(drops.min(), swaps[out, new]) > drops[-1] - WORTH:
            return []
        if drops.min() < drops[-1] - WORTH or drops.min() <= swaps[out, new]:
            return [chosen[drops.argmin()]]
        return [*chosen[out : out + 1], new]

    def _prices(self, beta: Floats) -> Floats:
        return self.offers.bits + self.offers.against * (beta * self.offers.signs < 0)

    def _cost(self, left: Floats) -> Floats:
        shares = np.maximum((left - self._start) / self.freedom, -1 + 1e-12)
        return np.asarray(self.freedom / 2 / np.log(2) * np.log1p(shares))
