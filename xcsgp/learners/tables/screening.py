"""Choose the columns of a very wide table that the search is to see."""

from collections.abc import Container

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.column import Column
from xcsgp.data.correlation import agreement
from xcsgp.data.table import Table

MOST_COLUMNS, MOST_WIDTH = 2000, 4000  # where each category counts as a column of its own
KEPT_WIDTH = 1000
SLICES = 4  # of a column of numbers, by rank


def screened(table: Table, wanted: Container[str] = ()) -> Table:
    """Keep the `wanted` columns, and those that say most alone, if there are too many."""
    if not is_too_wide(table):
        return table
    labels, widths = table.signals, _widths(table)
    chances = [agreement(labels, _slices(column, table)).chance for column in table.columns]
    order = np.argsort(chances, kind="stable")
    kept = set(order[widths[order].cumsum() <= KEPT_WIDTH].tolist())
    return table.with_inputs(
        [each for place, each in enumerate(table.columns) if place in kept or each.name in wanted]
    )


def is_too_wide(table: Table) -> bool:
    return len(table.columns) > MOST_COLUMNS or bool(_widths(table).sum() > MOST_WIDTH)


def _widths(table: Table) -> NDArray[np.intp]:
    return np.array([1 if c.ordered else len(c.categories) or 1 for c in table.columns])


def _slices(column: Column, table: Table) -> NDArray[np.intp]:
    codes, values = pd.factorize(table.cells[column.name], sort=not column.holds_words)
    return np.asarray(codes if column.holds_words else codes * SLICES // max(len(values), 1))
