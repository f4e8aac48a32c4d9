"""Search for the sum of terms that takes fewest bits."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from xcsgp.search.quantities import Floats
from xcsgp.search.terms.factors import Factor, Shape, Term
from xcsgp.search.terms.fitting import FAINT, Sum, fit_sum, is_test
from xcsgp.search.terms.pricing import Pricing
from xcsgp.search.terms.responses import Response, Slopes
from xcsgp.search.terms.shortlist import Shortlist
from xcsgp.search.terms.stepwise import Stepwise
from xcsgp.search.terms.stock import FEWEST_ROWS

SETTLED = 0.2  # of a sum's price, that a round must save to go without a thorough shake
WORTH = 0.02  # of a sum's price, that a round must save for another to follow
ROWS_PER_TERM = 5
TELLING = 0.1  # the pull and curvature, under which a row of a class is only sampled
GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True, eq=False)
class TermSearch:
    pricing: Pricing
    response: Response
    rows: NDArray[np.intp]
    """Those of the table that the response is of."""
    direction: int = 1
    """-1 if the sum falls as the prediction rises."""
    is_smooth: bool = False

    def bits(self, found: Sum) -> float:
        return found.cost + self.pricing.bits(found)

    def design(self, terms: Iterable[Term], rows: NDArray[np.intp]) -> Floats:
        stock = self.pricing.stock
        values = map(stock.values, terms)
        is_all = len(rows) == len(stock.objective.weights)
        return np.array([each if is_all else each[rows] for each in values]).reshape(-1, len(rows))

    def varying(self, terms: Iterable[Term]) -> tuple[list[Term], Floats]:
        """Return the terms that are not flat on the rows, and their values."""
        design = self.design(terms := list(terms), self.rows)
        varies = np.ptp(design, axis=1) > FAINT * abs(design).max(axis=1, initial=0)
        return list(compress(terms, varies)), design[varies]

    def fitted(self, terms: Iterable[Term], scores: Floats) -> Sum:
        """Fit some terms from some scores, without those that are flat or go the wrong way."""
        (terms, design), response = self.varying(terms), self.response
        found = fit_sum(design, response, scores, list(map(is_test, terms)), response.ridge)
        found = found._replace(terms=tuple(terms))
        stock = self.pricing.stock
        if stock.directions:
            signs = self.direction * np.array(list(map(stock.sign, terms)), float)
            if (wrong := signs * np.sign(found.beta[:-1]) * found.spreads).min(initial=0) < 0:
                del terms[wrong.argmin()]
                return self.fitted(terms, scores)
        return found

    def improved(self, found: Sum, rounds: int) -> Iterator[Sum]:
        """Yield the sum after each round that shortens it."""
        for _ in range(rounds):
            trial = self.round(found)
            gain = self.bits(found) - self.bits(trial)
            if gain > 0:
                yield (found := trial)
            if gain <= WORTH * self.pricing.bits(found):
                return

    def round(self, found: Sum) -> Sum:
        """Shortlist terms, choose among them as if the loss were a parabola, and then fit."""
        places, slopes = self._telling(self.response.slopes(found.scores))
        stock, rows = self.pricing.stock, self.rows[places]
        if not stock.screened.factors:
            return found
        shortlist = Shortlist(self.pricing, rows, slopes, self.is_smooth)
        strongest = [found.terms[k] for k in np.argsort(-found.spreads, kind="stable")]
        tried = chain(
            *map(shortlist.variants, found.terms, found.beta.tolist()),
            shortlist.singles(self.design(found.terms, rows)),
            shortlist.products(strongest) if stock.arithmetic else (),
        )
        new = (each for each in dict.fromkeys(map(stock.plainest, tried)) if self._allows(each))
        terms = list(dict.fromkeys([*found.terms, *new]))
        stock.clock.spend(len(rows) * (shortlist.count + len(terms) ** 2 / 20) + 1e5 * len(terms))
        if not terms:
            return found
        stepwise = self._stepwise(terms, found, places, slopes)

        def outcome() -> Sum:
            chosen = [terms[place] for place in stepwise.chosen]
            return found if tuple(chosen) == found.terms else self.fitted(chosen, found.scores)

        bits = stepwise.bits(1.0)
        stepwise.descend(1.0)
        gain = bits - stepwise.bits(1.0)
        stepwise = stepwise.shaken(thoroughly=gain < SETTLED * self.pricing.bits(found))
        if self.bits(trial := self._trusted(outcome())) > self.bits(found):
            # The parabola has misled, and is better near its centre.
            stepwise = self._stepwise(terms, found, places, slopes)
            stepwise.descend(1.0, moves=2)
            trial = self._trusted(outcome())
        return min(found, trial, key=self.bits)

    def smaller(self, found: Sum, times: float) -> Sum:
        """Keep what is worth some multiple of the prices, of a sum's terms and plainer ones."""
        terms = [*dict.fromkeys([*found.terms, *self._parts(found)])]
        if not terms:
            return found
        stepwise = self._stepwise(terms, found, *self._telling(self.response.slopes(found.scores)))
        stepwise.descend(times)
        return self.fitted([terms[place] for place in stepwise.chosen], found.scores)

    def untangled(self, found: Sum) -> Sum:
        """Give each category one term at most, so that a reader can look its effect up."""
        terms = list(found.terms)
        for subsets in self.pricing.stock.subsets:
            own = [t for t in terms if len(t) == 1 and t[0].shape is Shape.ABOVE]
            own = [t for t in own if self.pricing.stock.subsets_of(t[0].quantity) is subsets]
            apart = subsets.apart([term[0].quantity for term in own])
            terms = [t for t in terms if t not in own] + [(Factor(Shape.ABOVE, q),) for q in apart]
        if set(terms) == set(found.terms) or not self.pricing.has_room_for(terms):
            return found
        return self.fitted(terms, found.scores)

    def alone(self, found: Sum) -> Iterator[Sum]:
        """Yield a sum of one term for each factor of a sum, and for each of their columns."""
        return (self._trusted(self.fitted([each], found.scores)) for each in self._parts(found))

    def _parts(self, found: Sum) -> list[Term]:
        stock = self.pricing.stock
        parts = [(each,) for term in found.terms for each in term]
        parts += [(Factor(s, f.quantity),) for (f,) in parts for s in stock.smooth(f.quantity)]
        return [*dict.fromkeys(filter(self._allows, map(stock.plainest, parts)))]

    def _allows(self, term: Term) -> bool:
        if self.is_smooth and any(f.has_constant or (f.is_test and len(term) > 1) for f in term):
            return False
        return self.pricing.stock.allows(term)

    def _telling(self, slopes: Slopes) -> tuple[NDArray[np.intp], Slopes]:
        """Thin out the rows whose class is beyond doubt, and let the rest stand for them."""
        if self.response.has_spread:
            return np.arange(len(self.rows)), slopes
        chances = np.minimum((abs(slopes.pulls) + slopes.curvatures) / TELLING, 1)
        chances = np.minimum(chances * max(1, 200 / chances.sum()), 1)
        places = np.flatnonzero(self.rows * GOLDEN % 1 < chances)
        return places, Slopes(*(each[places] / chances[places] for each in slopes))

    def _stepwise(
        self, terms: list[Term], found: Sum, places: NDArray[np.intp], slopes: Slopes
    ) -> Stepwise:
        (pulls, curvatures), count = slopes, len(found.terms)
        design = self.design(terms, self.rows[places])
        is_rare = np.count_nonzero(design, axis=1) < FEWEST_ROWS
        sizes = abs(design[:, 0])
        design -= (design @ curvatures / curvatures.sum())[:, None]
        design *= np.sqrt(curvatures)
        gram = np.empty((len(terms) + 1,) * 2)
        gram[:-1, :-1] = design @ design.T
        lengths = gram.diagonal()[:-1].copy()
        is_flat = lengths <= (FAINT * sizes) ** 2 * curvatures.sum()
        variances = np.where(list(map(is_test, terms)), 0.25, lengths / curvatures.sum())
        # The sum is taken to be at its best already, so its own terms feel no pull.
        gradient = design @ (pulls / np.sqrt(curvatures))
        gram[np.diag_indices(len(terms))] += self.response.ridge * variances
        gradient[:count] = 0
        gram[-1, :-1] = gram[:-1, -1] = gradient + gram[:-1, :count] @ found.beta[:-1]
        gram[-1, -1] = 0
        scales = np.append(np.where(is_flat, 0, (gram.diagonal()[:-1] + 1e-300) ** -0.5), 1)
        offers = self.pricing.offers(terms, self.direction, gram[-1, :-1])
        offers.nodes[count:][is_rare[count:]] += self.pricing.nodes
        offers.nodes[:] = np.maximum(
            offers.nodes, offers.most_nodes * ROWS_PER_TERM / len(self.rows)
        )
        freedom = max(self.response.freedom - 2 * count, 1)
        freedom = max(freedom, float(pulls @ (pulls / curvatures)) * self.response.has_spread)
        return Stepwise(gram * scales * scales[:, None], count, offers, freedom)

    def _trusted(self, found: Sum) -> Sum:
        """Raise the price of terms that rest on a few rows, and drop those that cannot pay it.

        The variances are those of MacKinnon and White (1985), which leave out each row in turn.
        """
        while found.terms and self.response.has_spread:
            pulls, curvatures = self.response.slopes(found.scores)
            design = np.vstack([self.design(found.terms, self.rows), np.ones(len(self.rows))])
            reach = found.covariance @ design
            leverages = np.minimum((reach * design).sum(axis=0) * curvatures, 0.99)
            variances = found.covariance.diagonal()[:-1]
            doubts = reach[:-1] ** 2 @ (pulls / (1 - leverages)) ** 2 / variances
            self.pricing.doubts.update(zip(found.terms, doubts.clip(1).tolist(), strict=True))
            saved = np.log2(1 + found.beta[:-1] ** 2 / variances / self.response.freedom)
            saved *= self.response.freedom / 2
            saved -= np.array(list(map(self.pricing.own, found.terms)))
            if saved.min() >= 0:
                break
            weakest = found.terms[saved.argmin()]
            found = self.fitted((each for each in found.terms if each != weakest), found.scores)
        return found
