"""Put rows together as dots. A dot is the mean of several rows, so that it gives none away."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import Table
from xcsgp.fitting.report.pictures import FEWEST_ROWS, TAIL
from xcsgp.fitting.scores import TWO_SIDED
from xcsgp.learners.tables.evidence import originals
from xcsgp.plain_text import round_numbers

Floats = NDArray[np.float64]
Places = NDArray[np.intp]

MOST_BINS = 20
LONE = 3  # times the range of the other rows, that a lone one lies from its middle
FEWEST_TO_DRAW = 4 * FEWEST_ROWS


class Dots(NamedTuple):
    x: Floats
    y: Floats
    low: Floats
    high: Floats
    """The ends of each dot's 95% interval."""


def distinct_rows(table: Table) -> Table:
    """Leave out the rows of no weight, and copies, which would give a row away as it does alone."""
    is_original = originals(table) == np.arange(len(table))
    return table.take(np.flatnonzero(is_original & (table.row_weights > 0)))


def bins_of(x: Floats, cuts: Floats | None = None, most: int = MOST_BINS) -> list[Places]:
    """Split the rows along an axis into bins of much the same size, and at any cuts."""
    known = np.flatnonzero(np.isfinite(x))
    if not len(known):
        return []
    count = min(most, max(1, round(len(known) ** 0.5 / 2)))
    edges = np.quantile(x[known], np.arange(1, count) / count, method="lower")
    values = np.unique(x[known])
    edges = values if len(values) <= count + 2 else np.union1d(edges, [] if cuts is None else cuts)
    places = edges.searchsorted(x[known])
    bins = (known[places == place] for place in np.unique(places))
    return [rows for rows in bins if len(rows) >= FEWEST_ROWS]


def dots_of(bins: list[Places], x: Floats, y: Floats, misses: Floats, weights: Floats) -> Dots:
    """Average what a model gives, `y`, and add how far it misses on average."""

    def dot(rows: Places) -> list[float]:
        shares = weights[rows] / weights[rows].sum()
        mean, error = shares @ (y + misses)[rows], np.linalg.norm(shares * misses[rows])
        return [x[rows].mean(), mean, mean - TWO_SIDED * error, mean + TWO_SIDED * error]

    return Dots(*np.array(list(map(dot, bins))).reshape(-1, 4).T)


def neighbours(points: Floats, fewest: int) -> list[Places]:
    """Halve `[row, axis]` along its widest axis, until each part has just over `fewest` rows."""
    points, pending, parts = points / (points.std(axis=0) + 1e-300), [np.arange(len(points))], []
    while pending:
        if (count := len(rows := pending.pop()) // fewest) < 2:
            parts.append(rows)
        else:
            order = rows[points[rows, points[rows].std(axis=0).argmax()].argsort(kind="stable")]
            pending += np.split(order, [len(rows) * (count // 2) // count])
    return parts


def is_lone(values: Floats) -> NDArray[np.bool_]:
    """Mark the few values so far beyond the rest that a mean of five would give them away."""
    ordered = np.sort(values[np.isfinite(values)])
    if len(ordered) < FEWEST_TO_DRAW:
        return np.zeros(len(values), bool)
    low, high = ordered[FEWEST_ROWS - 1], ordered[-FEWEST_ROWS]
    return np.asarray(abs(values - (low + high) / 2) > LONE * (high - low))


def round_ends(values: Floats) -> tuple[float, float]:
    """Return round numbers around all but the outermost few values."""
    ordered = np.sort(values[np.isfinite(values)])
    if len(ordered) < 2 * FEWEST_ROWS:
        return 0, 1
    tail = max(FEWEST_ROWS, int(TAIL / 2 * len(ordered)))
    low, high = ordered[tail - 1], ordered[-tail]
    step = next(round_numbers((high - low or abs(high) or 1) / 50))
    low, high = np.floor(low / step) * step, np.ceil(high / step) * step
    return (low, high) if low < high else (low - step, high + step)
