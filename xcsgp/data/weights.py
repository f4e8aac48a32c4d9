"""Read the weights of rows, and their counts."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.column import Mark
from xcsgp.data.labels import MAX_CLASSES
from xcsgp.data.numbers import describe_numbers
from xcsgp.data.raw import RawColumn
from xcsgp.data.table import Table
from xcsgp.errors import TableError

MOST_UNFOLDED = 200_000  # rows, that a table of counts may stand for
_WIDEST = 1e100  # weights beyond this are scaled, since their squares must be floats


def read_weights(raw: RawColumn, mark: Mark) -> NDArray[np.float64]:
    if (described := describe_numbers(raw.holding(words=False), mark)) is None:
        raise TableError(f"the weights in '{raw.name}' must be numbers")
    return checked_weights(described[1].astype(float), raw.error)


def unfolded(table: Table, raw: RawColumn, mark: Mark, notes: list[str]) -> Table:
    """Repeat each row as often as a column of counts says."""
    counts = read_weights(raw, mark)
    if (odd := counts % 1 > 0).any():
        row = int(odd.argmax())
        raise raw.error(row, f"a count is a whole number, not {counts[row]:g}; use --weight")
    if (total := counts.sum()) > (most := max(MOST_UNFOLDED, len(table))):
        counts = _rounded(counts * (most / total), table.labels)
        notes.append(
            f"the counts add up to {total:,.0f}, and are scaled down to about {most:,}, "
            f"so what holds for under {total / most:,.0f} of them may get no rule"
        )
        table = replace(table, skipped=[*table.skipped, notes[-1]])
    return table.take(np.repeat(np.arange(len(table)), counts.astype(np.intp)))


def _rounded(counts: NDArray[np.float64], labels: NDArray[Any]) -> NDArray[np.float64]:
    """Round counts up or down by chance, so that each label keeps its share of the rows."""
    order = np.lexsort((np.random.default_rng(0).random(len(counts)), labels))
    whole = np.empty(len(counts))
    whole[order] = np.diff(counts[order].cumsum().round(), prepend=0)
    kinds, places = np.unique(labels, return_inverse=True)
    if len(kinds) <= MAX_CLASSES:  # each class keeps a row
        for kind in np.flatnonzero(np.bincount(places, whole) == 0):
            whole[np.argmax(counts * (places == kind))] += counts[places == kind].any()
    return whole


def checked_weights(
    weights: NDArray[np.float64], error: Callable[[int, str], TableError]
) -> NDArray[np.float64]:
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        row = int(bad.argmax())
        found = "missing" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise error(row, f"a weight must be 0 or more, and this one is {found}")
    if not weights.any():
        raise TableError("all the weights are zero")
    return weights if 1 / _WIDEST < weights.max() < _WIDEST else weights / weights.max()
