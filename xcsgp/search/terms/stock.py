"""The factors that a table offers: their values, which products are allowed, and their text."""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cache, cached_property, lru_cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.sums import added
from xcsgp.language.syntax import (
    Call,
    Comparison,
    Expression,
    Indicator,
    Input,
    Minus,
    Number,
    Power,
    is_among,
    is_missing,
    number,
    operate,
    words_of,
)
from xcsgp.search.drafts import Conjunction, Draft
from xcsgp.search.material import Material
from xcsgp.search.quantities import Floats, Quantity
from xcsgp.search.spelling import Speller
from xcsgp.search.subsets import Subsets, subsets_of
from xcsgp.search.sums import suits_arithmetic
from xcsgp.search.terms.factors import (
    FALLING,
    MOST_FACTORS,
    SMOOTH,
    Factor,
    Shape,
    Term,
    columns_of,
    product_of,
)
from xcsgp.search.terms.rounding import usual_of

KNOTS = 8  # of a column, that are screened
MOST_CELLS = 1.2e7  # of the screened matrix, beyond which columns get fewer knots
FEWEST_ROWS = 8  # on each side of a knot
THINNEST = 0.04  # of the rows, on each side of a bend, or of a test in a product
LOG_RANGE = 2.0  # the ratio of a column's ends, under which its logarithm is nearly a line


class Screened(NamedTuple):
    """The factors that every round looks through. Those without a constant come first."""

    factors: list[Factor]
    values: NDArray[np.float32]  # [row, factor], at mean 0 and spread 1


class Stock:
    def __init__(
        self, material: Material, directions: Mapping[str, int], arithmetic: bool, for_numbers: bool
    ) -> None:
        """A formula reads a usual number in each gap. A score needs a column without gaps."""
        table, self.objective = material.table, material.objective
        self.quantities, self.directions = material.quantities, directions
        self.clock, self.speller = material.proposer.clock, Speller(table)
        self.subsets, self.arithmetic = subsets_of(table), arithmetic
        self.numbers: dict[Quantity, Floats] = {}
        """The columns that may be calculated with."""
        self.positive: set[Quantity] = set()
        """Those of them that a formula may divide by, or take the logarithm of."""
        self._logged: set[Quantity] = set()
        plain = table.for_arithmetic().cells
        for each in self.quantities:
            cells = plain[name := min(each.columns)]
            is_flag = each.is_test and each.subject == ("=", Input(name), Number(1))
            is_flag = is_flag and bool(np.isin(cells, (0, 1)).all())
            is_column = isinstance(each.subject, Input) and each.numbers is not None
            if not ((is_flag or is_column) and suits_arithmetic(cells)):
                continue
            if for_numbers or not np.isnan(cells).any():
                filled = np.where(np.isnan(cells), usual_of(cells), cells)
                self.numbers[each], low = filled, filled.min()
                if for_numbers and name not in directions and low > 0 and each.cuts > 2:
                    self.positive.add(each)
                    self._logged |= {each} if low < filled.max() / LOG_RANGE else set()
        self._values = lru_cache(maxsize=512)(self._new_values)
        self._knot, self._spelt = cache(self._new_knot), cache(self._spell)
        self.knots = cache(self._new_knots)

    @cached_property
    def screened(self) -> Screened:
        rows, cut = len(self.objective.weights), sum(not q.is_test for q in self.quantities)
        most = int(np.clip(MOST_CELLS / (3 * rows * cut + 1), 1, KNOTS))
        factors = [Factor(shape, each) for each in self.numbers for shape in self.smooth(each)]
        for each in self.quantities:
            shapes = [Shape.ABOVE, *[Shape.CAP, Shape.EXCESS] * self.bends(each)]
            if not (each.is_test and each in self.numbers):
                factors += [Factor(s, each, k) for k in self.knots(each, most) for s in shapes]
        factors = [each for each in factors if self.allows((each,))]
        factors.sort(key=lambda each: (each.has_constant, each.shape is not Shape.LINE))
        values = np.empty((len(factors), rows), np.float32)
        for line, factor in zip(values, factors, strict=True):
            own = self._new_values(factor, roughly=True)
            own = own - own.sum() / rows
            line[:] = own * (rows / (own @ own or 1)) ** 0.5
        return Screened(factors, np.ascontiguousarray(values.T))

    @cached_property
    def without_constants(self) -> int:
        return sum(not each.has_constant for each in self.screened.factors)

    @property
    def smallest_regime(self) -> float:
        """A formula for fewer rows would be fitted to their accidents. A constant needs fewer."""
        return max(2 * FEWEST_ROWS, 2 * THINNEST * len(self.objective.weights) * self.arithmetic)

    def subsets_of(self, test: Quantity) -> Subsets | None:
        """Return the subsets of the column that a test names some categories of."""
        match test.subject:
            case Comparison("=", _, listed) if words_of(listed):
                return next((each for each in self.subsets if each.name in test.columns), None)
        return None

    def smooth(self, quantity: Quantity) -> tuple[Shape, ...]:
        return SMOOTH[: (quantity in self.numbers) + (quantity in self._logged)]

    def bends(self, quantity: Quantity) -> bool:
        return quantity in self.numbers and quantity.cuts > 1

    def values(self, term: Term) -> Floats:
        return reduce(np.multiply, map(self._values, term))

    def allows(self, term: Term) -> bool:
        """A column comes once in a product, or as a square. One with a direction must keep it."""
        if len(term) > (MOST_FACTORS if self.arithmetic else 1):
            return False
        if any(_is_thin(each, len(term) > 1) for each in term):
            return False
        if len(term) > 1 and len(columns_of(term)) < sum(len(f.quantity.columns) for f in term):
            is_square = len(term) == 2 and term[0] == term[1] and term[0].shape is Shape.LINE
            if not (is_square and self.bends(term[0].quantity)):
                return False
        return not self.directions or self.sign(term) is not None

    def sign(self, term: Term) -> int | None:
        """Return the sign that keeps the directions: 0 if either does, and None if neither."""
        bound = [f for f in term if not f.quantity.columns.isdisjoint(self.directions)]
        if not bound:
            return 0
        if len(bound) > 1 or not all(each.is_test for each in term if each is not bound[0]):
            return None
        shape, quantity, _ = bound[0]
        name = min(quantity.columns)
        sign = self.directions.get(name, 0) * (-1 if shape in FALLING else 1)
        if isinstance(quantity.subject, Input) or shape is Shape.LINE:
            return sign
        column = self.speller.columns[name]
        if quantity.subject == is_missing(name):
            return 0
        # Of two categories, the test is for the earlier.
        words = column.categories
        is_pair = len(words) == 2 and quantity.subject == is_among(name, words[:1])
        return -sign if is_pair else None

    def plainest(self, term: Term) -> Term:
        """Of the twins that a factor is when it stands alone, take the one that reads better."""
        if len(term) > 1:
            return term
        shape, quantity, _ = factor = term[0]
        if factor.is_test and len(quantity.order) == len(quantity.values):
            words = self.speller.columns[min(quantity.columns)].categories
            is_second = quantity.is_test and len(words) == 2
            return (factor._replace(shape=Shape.BELOW if is_second else Shape.ABOVE),)
        if shape in (Shape.CAP, Shape.SHORTFALL):
            is_low = 3 * quantity.stops[factor.place] < len(quantity.order)
            is_far = is_low and self.numbers[quantity][quantity.order[0]] != 0
            return (factor._replace(shape=Shape.SHORTFALL if is_far else Shape.CAP),)
        return term

    def spelt(self, term: Term) -> tuple[Expression, ...]:
        """A ratio is one factor, so that its coefficient stands apart."""
        above, under = list[Expression](), list[Expression]()
        for factor, power in Counter(term).items():
            base = self._spelt(factor)
            side = under if factor.shape is Shape.INVERSE else above
            side.append(Power(base, power) if power > 1 else base)
        if not under:
            return tuple(above)
        tests = sum(each.is_test for each in term)
        ratio = operate("/", added([(1, tuple(above[tests:]))]), added([(1, tuple(under))]))
        return (*above[:tests], ratio)

    def products(self, parent: Term, factor: Factor) -> Iterator[Term]:
        """Multiply a term by a factor, with the twins of either."""
        parents = [parent, *[(each.twin,) for each in parent if len(parent) == 1]]
        for each in dict.fromkeys(parents):
            yield from (product_of([*each, f]) for f in dict.fromkeys([factor, factor.twin]))

    def _new_knots(self, quantity: Quantity, most: int) -> list[int]:
        """Take the roundest cut in each slice of the rows. The slices at the ends are thinner."""
        below, rows = quantity.stops[:-1], len(quantity.order)
        if quantity.cuts <= most:
            return list(range(quantity.cuts))
        places = np.flatnonzero(np.minimum(below, rows - below) >= FEWEST_ROWS)
        shares = np.arccos(1 - 2 * below[places] / rows) / np.pi + below[places] / rows
        slices = np.floor(shares * most / 2)
        ranked = np.lexsort(
            (abs(shares * most / 2 - slices - 0.5), quantity.prices[places], slices)
        )
        return places[ranked[np.diff(slices[ranked], prepend=-1) > 0]].tolist()

    def _new_knot(self, quantity: Quantity, place: int) -> int | Fraction:
        bound = self.speller.ladder(quantity).between(place, place + 1).right
        assert isinstance(bound, Number)
        return bound.value

    def _new_values(self, factor: Factor, roughly: bool = False) -> Floats:
        shape, quantity, place = factor
        if factor.is_test:
            return factor.cut.rows.astype(float)
        x = self.numbers[quantity]
        if shape in SMOOTH:
            return x if shape is Shape.LINE else np.log(x) if shape is Shape.LOG else 1 / x
        below = quantity.order[quantity.stops[place] - 1]
        knot = x[below] if roughly else float(self._knot(quantity, place))
        bent = np.minimum(x, knot) if shape in (Shape.CAP, Shape.SHORTFALL) else np.maximum(x, knot)
        return bent if shape is Shape.CAP else abs(bent - knot)

    def _spell(self, factor: Factor) -> Expression:
        shape, quantity, place = factor
        if factor.is_test:
            alone = Draft(self.objective, (Conjunction.of([factor.cut], self.objective),))
            return Indicator(self.speller.conditions(alone)[0])
        x = Input(min(quantity.columns))
        if shape in SMOOTH:
            return Call("log", x) if shape is Shape.LOG else x
        knot = self._knot(quantity, place)
        if shape is Shape.SHORTFALL and knot:
            return operate("max", operate("-", number(knot), x), Number(0))
        if shape is Shape.SHORTFALL:
            return operate("max", Minus(x), Number(0))
        if shape is Shape.EXCESS and knot:
            excess = operate("-" if knot > 0 else "+", x, number(max(knot, -knot)))
            return operate("max", excess, Number(0))
        return operate("min" if shape is Shape.CAP else "max", x, number(knot))


def _is_thin(factor: Factor, in_product: bool) -> bool:
    """A slope that a few rows decide would be far off just beyond them.

    One that only two values lie on is a test in disguise.
    """
    shape, quantity, place = factor
    if shape in SMOOTH or (factor.is_test and not in_product):
        return False
    is_low = shape in (Shape.CAP, Shape.SHORTFALL)
    if not factor.is_test and (place if is_low else quantity.cuts - place) < 2:
        return True
    below, rows = quantity.stops[place - is_low], len(quantity.order)
    above = rows - quantity.stops[place]
    return bool(min(below, above) < max(FEWEST_ROWS, THINNEST * rows))
