"""Numbers that stand in for missing cells, without which a scorecard could give a row no points."""

import math
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import Table
from xcsgp.learners.tables.evidence import empty_rows
from xcsgp.search import prices
from xcsgp.search.objectives.likelihood import Likelihood
from xcsgp.search.sums import suits_arithmetic
from xcsgp.search.terms.rounding import usual_of


def with_idle_gaps(table: Table, likelihood: Likelihood) -> set[str]:
    """Name the columns of numbers in which it says nothing of the class that a cell is missing."""

    def bits(is_gap: NDArray[np.bool_]) -> float:
        _, costs = likelihood.tally(likelihood.cells(is_gap.astype(np.int32)), 2)
        return float(costs.sum())

    plain = bits(np.zeros(len(table), np.bool_)) - prices.RULE
    if bits(empty_rows(table)) < plain:  # filling any cell would hide those rows
        return set()
    enough = plain - math.log2(len(table.columns))
    numbers = {c.name: table.cells[c.name] for c in table.columns if c.holds_numbers}
    gaps = {name: np.isnan(x) for name, x in numbers.items() if suits_arithmetic(x)}
    return {name for name, is_gap in gaps.items() if is_gap.any() and bits(is_gap) > enough}


def stand_ins(table: Table, names: Collection[str]) -> dict[str, float]:
    cells = table.for_arithmetic().cells
    return {name: usual_of(cells[name]) for name in names}
