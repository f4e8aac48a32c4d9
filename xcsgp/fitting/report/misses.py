"""Set a model's predictions, or its chances, against what the rows hold."""

from typing import NamedTuple

import numpy as np

from xcsgp.data.table import Table
from xcsgp.fitting.report.dots import Dots, Floats, bins_of, is_lone, neighbours, round_ends
from xcsgp.fitting.report.pictures import FEWEST_ROWS
from xcsgp.fitting.scores import wilson
from xcsgp.learners.tables.evidence import effective
from xcsgp.plain_text import round_numbers
from xcsgp.rules.models import ClassModel, NumberModel

MOST_DOTS = 400


class Misses(NamedTuple):
    """If `is_logged`, every number here is a logarithm, and so a residual is a ratio."""

    dots: Floats
    """`[predicted or true, dot]`"""
    rows_in_a_dot: int
    band: Floats
    """`[predicted or low or high, bin]`: the intervals."""
    edges: Floats
    shares: Floats
    """Of the rows, whose residuals lie between each two edges."""
    is_logged: bool


def estimates_of(model: NumberModel, table: Table) -> Floats:
    """Return each row's prediction, its label, and the two ends of its interval."""
    given = table.cells, len(table)
    return np.column_stack([model.predict(*given), table.labels, model.intervals(*given)])


def misses_of(estimates: Floats, is_relative: bool) -> Misses:
    is_logged = is_relative and bool((estimates > 0).all())
    values = np.log(estimates) if is_logged else estimates
    residuals = values[:, 1] - values[:, 0]
    values = values[~(is_lone(values[:, 0]) | is_lone(residuals))]
    predicted, fewest = values[:, 0], max(FEWEST_ROWS, len(values) // MOST_DOTS)
    parts = neighbours(np.column_stack([predicted, values[:, 1] - predicted]), fewest)
    dots = np.array([values[rows, :2].mean(axis=0) for rows in parts]).T
    # The outermost dots extend the band to the ends of the picture.
    bins = [*bins_of(predicted), parts[dots[0].argmin()], parts[dots[0].argmax()]]
    band = np.unique([values[rows][:, [0, 2, 3]].mean(axis=0) for rows in bins], axis=0).T
    low, high = round_ends(residuals)
    width = next(round_numbers((high - low) / min(40, 1.5 * len(values) ** 0.5)))
    edges = np.arange(np.floor(low / width), np.ceil(high / width) + 1) * width
    counts = np.histogram(residuals.clip(edges[0], edges[-1]), edges)[0]
    shares = np.where(counts < FEWEST_ROWS, 0, counts / len(residuals))
    return Misses(dots, fewest, band, edges, shares, is_logged)


def seen_shares(model: ClassModel, table: Table) -> Dots:
    """Return how often a class was seen: along its points if it alone has any, or else along the
    chances, of all classes together."""
    odds, weights = model.odds, table.row_weights
    assert odds is not None
    points = odds.points(table.exact, len(table))
    if odds.lone is not None:
        x, is_seen = points[:, odds.lone], table.labels == odds.lone
        bins = bins_of(x)
    else:
        x = odds.chances(points).ravel()
        is_seen = (table.labels[:, None] == np.arange(len(model.classes))).ravel()
        weights, tenths = np.repeat(weights, len(model.classes)), np.minimum(x * 10 // 1, 9)
        bins = [np.flatnonzero(tenths == k) for k in range(10)]
        bins = [b for b in bins if len(np.unique(b // len(model.classes))) >= FEWEST_ROWS]
    found = []
    for rows in bins:
        share = float(np.average(is_seen[rows], weights=weights[rows]))
        ends = wilson(share, effective(weights[rows]).sum())
        found.append([np.average(x[rows], weights=weights[rows]), share, *ends])
    return Dots(*np.array(found).reshape(-1, 4).T)
