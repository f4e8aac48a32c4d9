"""Count what the report's pictures show. No bar and no mark of an axis gives a single row away."""

import math
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import ExactColumns, Table
from xcsgp.fitting.report.marks import Marks, date_marks, number_marks
from xcsgp.language import input_names, matches
from xcsgp.language.evaluator import approximate
from xcsgp.language.syntax import (
    Comparison,
    Condition,
    Date,
    Expression,
    Indicator,
    Number,
    cell_test,
    operands_of,
    operate,
)
from xcsgp.learners.tables.evidence import originals
from xcsgp.plain_text import percent, round_numbers
from xcsgp.rules.models import ClassModel

FEWEST_ROWS = 5  # in a bar that is drawn
MOST_BARS, FEWEST_BARS = 30, 3
MOST_HIDDEN = 0.15  # of a picture's rows, that may be in bars too small to draw
TAIL = 0.01  # of the rows, that each outermost bar takes in
AXIS_LETTERS = 38  # that fit along an axis

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Places = NDArray[np.intp]


class Picture(NamedTuple):
    """A comparison, with one class's bars upward and the other rows' downward. A bar is 1 wide."""

    heights: Floats
    """`[up or down, bar]`, as shares of the tallest."""
    holds: Flags
    """Whether the comparison holds for each bar."""
    marks: Marks
    limits: tuple[float, float]
    totals: list[list[str]]
    """`[up or down, left or right]`: how many rows are on each side, be they drawn or not."""
    zooms: list[int]
    """How many times the upward and the downward bars are enlarged."""
    bound: int | None
    """The number of bars to the left of the threshold, if the bars lie along an axis."""
    axis: Expression | None
    """What the axis measures, if that is not the comparison's left side."""
    has_rows_off_axis: bool


class _Rows(NamedTuple):
    """The rows of one picture."""

    is_down: Flags
    shares: Floats
    """Of the whole table's weight."""
    is_original: Flags
    """Copies of a row would give it away as the row alone does."""

    def take(self, rows: Flags) -> "_Rows":
        return _Rows(self.is_down[rows], self.shares[rows], self.is_original[rows])

    def sums(self, places: Places, bars: int, amounts: Flags | Floats) -> Floats:
        """Return `[up or down, bar]`."""
        sums = np.bincount(self.is_down * bars + places, amounts, 2 * bars)
        return sums.reshape(2, bars).astype(float)


class _Bins(NamedTuple):
    places: Places
    """The bar of each row."""
    bars: int
    bound: int
    width: float
    zero: float
    """Where the threshold's own value lies. If each bar is one value, that is in its middle."""

    @property
    def limits(self) -> tuple[float, float]:
        """The ends of the axis, which leave room for a count on each side of the threshold."""
        return min(0, self.bound - self.bars / 4), max(self.bars, self.bound + self.bars / 4)


def pictures_of(model: ClassModel, table: Table, most_rules: int) -> list[list[Picture]]:
    """Count each comparison on the rows that reach its rule, and pass the rule's others."""
    columns = table.exact
    plain = ExactColumns(table.for_arithmetic().cells, table.columns)
    weights, reaching = table.row_weights, table.row_weights > 0
    shares, is_original = weights / weights.sum(), originals(table) == np.arange(len(table))
    pictures: list[list[Picture]] = []
    for rule, condition in zip(model.rules[:-1][:most_rules], model.conditions, strict=False):
        parts = operands_of(condition, "AND")
        holding = [matches(part, columns, len(table)) for part in parts]
        upward = rule.action if model.risk_class is None else model.risk_class
        rows = _Rows(table.labels != upward, shares, is_original)
        pictures.append([])
        for k, part in enumerate(map(_compared, parts)):
            shown = np.logical_and.reduce([reaching, *holding[:k], *holding[k + 1 :]])
            distances = _distances(part, plain, len(table))[shown]
            pictures[-1].append(
                _picture(
                    part, rows.take(shown), holding[k][shown], distances, table.weights is None
                )
            )
        reaching = reaching & ~np.logical_and.reduce(holding)
    return pictures


def _compared(part: Condition) -> Comparison:
    """A person's rule may have an OR or a NOT, which gets the two bars of an equality."""
    return part if isinstance(part, Comparison) else Comparison("=", Indicator(part), Number(1))


def _distances(part: Comparison, columns: ExactColumns, rows: int) -> Floats:
    """Return how far each row lies above the threshold, in days for a date. NaN is off the axis."""
    if (test := cell_test(part)) and isinstance(test[1], Date):
        later = columns.cells[test[0]] - np.datetime64(test[1].moment)
        return np.asarray(later / np.timedelta64(1, "D"))
    if not test and part.operator not in ("=", "!="):
        with suppress(OverflowError):  # a product that no float can hold
            return approximate(operate("-", part.left, part.right), columns, rows)
    return np.full(rows, np.nan)


def _picture(
    part: Comparison, rows: _Rows, holds: Flags, distances: Floats, is_unweighted: bool
) -> Picture:
    on_axis, holds_right = np.isfinite(distances), part.operator in (">", ">=")
    drawn, is_right = rows.take(on_axis), holds == holds_right
    bins = _binned(part, drawn, distances[on_axis], is_right[on_axis])
    if bins is None:
        sides, marks = (~holds).astype(np.intp), [(0.5, "holds"), (1.5, "does not hold")]
        drawn, places, holding = rows, sides, np.array([True, False])
    else:
        sides, marks = is_right.astype(np.intp), _marks(part, bins)
        places, holding = bins.places, (np.arange(bins.bars) >= bins.bound) == holds_right
    heights = drawn.sums(places, len(holding), drawn.shares)
    heights[drawn.sums(places, len(holding), drawn.is_original) < FEWEST_ROWS] = 0
    heights /= heights.max() or 1
    zooms = [_zoom(tallest) if bins else 1 for tallest in heights.max(axis=1)]
    is_difference = bins and input_names(part.right)
    return Picture(
        heights * np.array(zooms, float)[:, None],
        holding,
        marks,
        bins.limits if bins else (0, 2),
        _totals(rows, sides, is_unweighted),
        zooms,
        bins.bound if bins else None,
        operate("-", part.left, part.right) if is_difference else None,
        bool(bins and not on_axis.all()),
    )


def _totals(rows: _Rows, sides: Places, is_unweighted: bool) -> list[list[str]]:
    def total(size: float, different: float, share: float) -> str:
        if size and different < FEWEST_ROWS:
            return "few"
        return f"{size:,.0f}" if is_unweighted else percent(share)

    amounts = np.ones(len(sides)), rows.is_original, rows.shares
    sums = np.stack([rows.sums(sides, 2, each) for each in amounts], axis=-1)
    return [[total(*side) for side in half] for half in sums.tolist()]


def _zoom(height: float) -> int:
    """Enlarge the bars of a class that could hardly be seen."""
    return int(10 ** math.floor(-math.log10(height))) if height else 1


def _binned(part: Comparison, rows: _Rows, distances: Floats, is_right: Flags) -> _Bins | None:
    """Find the narrowest bars that hide few rows, with an edge on the threshold."""
    ordered = np.sort(distances[rows.is_original])
    if len(ordered) < FEWEST_BARS * FEWEST_ROWS or is_right.all() or not is_right.any():
        return None
    tail = max(FEWEST_ROWS, int(TAIL * len(ordered)))
    low, high = min(ordered[tail - 1], 0), max(ordered[-tail], 0)
    if not 0 < high - low < math.inf or len(gaps := np.diff(np.unique(ordered))) < 2:
        return None
    is_closed_above = part.operator in (">", "<=")
    # Bars that are narrower than the gaps between values would make a comb.
    for width in round_numbers(max((high - low) / MOST_BARS, 0.99 * gaps.min())):
        steps = (np.append(distances.clip(low, high), [low, high]) / width).round(9)
        floors, ceilings = np.floor(steps), np.ceil(steps) - 1
        own, is_stepped = ceilings if is_closed_above else floors, (steps == floors).all()
        first, last = map(int, own[-2:] if is_stepped else (floors[-2], ceilings[-1]))
        first, last = min(first, -1), max(last, 0)
        if (bars := last - first + 1) < FEWEST_BARS:
            break
        # The rule's own verdict settles the side of a row that rounding leaves in doubt.
        own = np.where(is_right, own[:-2].clip(0, last), own[:-2].clip(first, -1))
        if _hides_few(rows.sums(places := (own - first).astype(np.intp), bars, rows.is_original)):
            shift = is_stepped * (-0.5 if is_closed_above else 0.5)
            return _Bins(places, bars, -first, width, shift - first)
    return None


def _hides_few(sizes: Floats) -> bool:
    """Tell whether the bars that are too small to draw hold few of each half's rows."""
    hidden, totals = sizes.sum(axis=1, where=sizes < FEWEST_ROWS), sizes.sum(axis=1)
    allowed = np.maximum(MOST_HIDDEN * totals, 2 * FEWEST_ROWS)
    return bool((hidden <= allowed).all() and hidden.sum() <= MOST_HIDDEN * totals.sum())


def _marks(part: Comparison, bins: _Bins) -> Marks:
    """Mark round numbers or round dates, as many as there is room for."""
    low, high = -bins.zero * bins.width, (bins.bars - bins.zero) * bins.width
    if isinstance(part.right, Date):
        choices = date_marks(np.datetime64(part.right.moment, "s"), low, high)
    else:
        origin = 0 if input_names(part.right) else float(approximate(part.right, {}, 1)[0])
        choices = number_marks(origin, low, high)
    left, right = bins.limits
    letter = (right - left) / AXIS_LETTERS
    crowded: Marks = []
    for choice in choices:
        placed = [(bins.zero + distance / bins.width, text) for distance, text in choice]
        # A mark may stick out of the axis by a letter or two.
        marks = [(x, t) for x, t in placed if min(x - left, right - x) / letter >= len(t) / 2 - 2]
        if all(b - a >= letter * max(len(t) + 1.5, 5) for (a, _), (b, t) in pairwise(marks)):
            break
        crowded = marks
    return marks if len(marks) > 1 else crowded[::2] or marks
