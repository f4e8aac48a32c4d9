"""How much evidence a table's rows hold. A count adds to it; a large weight or a copy does not."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.table import Table

BY_CHANCE = 0.05  # pairs of equal rows, that independent columns would be expected to give
MOST_UNFOLDED = 200_000  # rows, that a table of counts may stand for
MOST_COPIES = 5  # of a row on average; beyond that, equal rows are what the table is made of


def originals(table: Table) -> NDArray[np.intp]:
    """Return for each row the first that it is a copy of, or itself.

    Equal rows are copies only in a table so varied that no two would be equal by chance.
    """
    frame = _coded(table)
    kinds = _kinds(frame.assign(label=table.labels))
    firsts = np.unique(kinds, return_index=True)[1]
    pairs = _alike(frame.iloc[firsts]) * len(firsts) ** 2 / 2
    if len(table) > MOST_COPIES * len(firsts) or pairs > BY_CHANCE:
        return np.arange(len(table))
    return firsts[kinds]


def unfolded(table: Table) -> Table:
    """Repeat the rows of a table of counts, in which none comes twice as it would by chance."""
    if (weights := table.weights) is None or (weights % 1).any():
        return table
    inputs = _kinds(frame := _coded(table))
    is_folded = len(np.unique(_kinds(frame.assign(label=table.labels)))) == len(table)
    is_mixed = np.mean(np.bincount(inputs)[inputs] > 1) >= 0.25
    is_full = all(c.holds_words for c in table.columns) and len(table) * _alike(frame) >= 0.5
    if not (is_folded and (is_mixed or is_full)):
        return table
    counts = np.ceil(weights * min(1, MOST_UNFOLDED / weights.sum())).astype(np.intp)
    return replace(table.take(np.repeat(np.arange(len(table)), counts)), weights=None)


def weighed(table: Table) -> Table:
    """Drop rows of no weight, merge copies, and scale the weights to what the rows are worth."""
    table = table if table.row_weights.all() else table.take(np.flatnonzero(table.row_weights))
    weights = np.bincount(originals(table), table.row_weights / table.row_weights.max(), len(table))
    rows = np.flatnonzero(weights)
    table = table if len(rows) == len(table) else table.take(rows)
    return replace(table, weights=effective(weights[rows]))


def effective(weights: NDArray[Any]) -> NDArray[np.float64]:
    """Scale weights so that they add up to the effective sample size, after Kish."""
    weights = weights / weights.max()
    return np.asarray(weights * weights.sum() / (weights**2).sum())


def _alike(frame: pd.DataFrame) -> float:
    """Return the chance that two rows are equal, if the columns are independent."""
    return float(np.prod([((np.bincount(frame[k] + 1) / len(frame)) ** 2).sum() for k in frame]))


def _coded(table: Table) -> pd.DataFrame:
    return pd.DataFrame({k: pd.factorize(cells)[0] for k, cells in enumerate(table.cells.values())})


def _kinds(frame: pd.DataFrame) -> NDArray[np.intp]:
    """Give equal rows one number."""
    return np.asarray(frame.groupby(list(frame), sort=False).ngroup())
