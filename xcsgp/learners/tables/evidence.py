"""How much evidence a table's rows hold. Neither a large weight nor a copy adds to it."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.correlation import agreement
from xcsgp.data.table import Table, missing_in

BEYOND_CHANCE = 3  # times as many equal rows as independent columns would give
FEW_CASES = 20  # fewer different rows, if each comes still more often, are cases that recur
SHARED_LABELS = 0.5  # the intraclass correlation, from which equal rows are one observation
MOST_BLOCKS = 3
NO_CHANCE = 1e-15
FEWEST_OF_A_CLASS = 50  # rows that a sample keeps, if the table has so many

# A fit asks for its weights, its folds, its scope and its pictures.
_ORIGINALS = WeakKeyDictionary[Table, NDArray[np.intp]]()


def originals(table: Table) -> NDArray[np.intp]:
    """Return for each row the first that it is a copy of, or itself.

    Equal rows are copies if there are far more of them than chance gives, and they share labels.
    """
    if table not in _ORIGINALS:
        _ORIGINALS[table] = _find_originals(table)
    return _ORIGINALS[table]


def _find_originals(table: Table) -> NDArray[np.intp]:
    own = np.arange(len(table))
    undated = [column for column in table.columns if column.kind != "date"]
    if table.dependence.is_denied or table.dependence.is_found or not undated:
        return own
    table = table.with_inputs(undated)  # a copy may have been loaded on another day
    rows = np.flatnonzero(~empty_rows(table))
    kinds = pd.factorize(table.fingerprints()[rows])[0]
    sizes = np.bincount(kinds)
    if not max(MOST_BLOCKS, min(FEW_CASES, np.sqrt(len(rows)))) < len(sizes) < len(rows):
        return own
    # The few rows that are far commoner than any other, such as one of all zeros, will come again.
    most = np.sort(sizes)[-1 - MOST_BLOCKS]
    usual = sizes[kinds] <= most
    if np.mean(sizes > 1) <= BEYOND_CHANCE * len(sizes) * _chance_of_equality(table, len(sizes)):
        return own
    if agreement(table.signals[rows[usual]], kinds[usual]).share < SHARED_LABELS:
        return own
    batches = pd.Series(rows).groupby(kinds).cumcount() // most
    own[rows] = pd.Series(rows).groupby([kinds, batches]).transform("first")
    return own


def shared_rows(test: Table, training: Table) -> tuple[NDArray[np.bool_], bool]:
    """Mark the test rows with the inputs of a training row. Also tell whether that may be chance.

    A new row is as likely to equal a training row as one training row is to equal another.
    """
    ours, theirs = test.fingerprints(), training.fingerprints()
    shared = np.isin(ours, theirs) & ~empty_rows(test)
    rate = np.mean(pd.Series(theirs).duplicated(keep=False) & ~empty_rows(training))
    spread = np.sqrt(rate * (1 - rate) * (1 / len(test) + 2 / len(training)))
    is_chance = shared.mean() <= rate + BEYOND_CHANCE * spread + 1 / len(test)
    is_same_table = np.array_equal(
        np.sort(ours ^ pd.util.hash_array(test.labels)),
        np.sort(theirs ^ pd.util.hash_array(training.labels)),
    )
    return shared, bool(is_chance) and not is_same_table


def empty_rows(table: Table) -> NDArray[np.bool_]:
    """Mark the rows in which every input is missing or a sentinel, apart from their time."""
    columns = [column for column in table.columns if column.name != table.dependence.time]
    empty = np.full(len(table), len(columns) > 1)  # one missing cell is for the search to weigh
    for column in columns:
        if empty.any():
            cells = table.cells[column.name]
            sentinels = np.isin(cells, column.sentinels) if column.sentinels else False
            empty &= missing_in(cells) | sentinels
    return empty & ~empty.all()


def weighed(table: Table) -> Table:
    """Drop rows of no weight, count copies once, and scale the weights to the rows' worth."""
    table = table.take(np.flatnonzero(table.row_weights))
    firsts = originals(table)
    weights = table.row_weights / table.row_weights.max() / np.bincount(firsts)[firsts]
    totals = np.bincount(firsts, weights)
    cases = firsts * len(table) + np.unique(table.labels, return_inverse=True)[1]
    _, rows, cases = np.unique(cases, return_index=True, return_inverse=True)
    table = table if len(rows) == len(table) else table.take(rows)
    return replace(table, weights=np.bincount(cases, weights) * totals.sum() / (totals @ totals))


def effective(weights: NDArray[Any]) -> NDArray[np.float64]:
    """Scale weights so that they add up to the effective sample size, after Kish."""
    weights = weights / weights.max()
    return np.asarray(weights * weights.sum() / (weights**2).sum())


def _chance_of_equality(table: Table, different_rows: int) -> float:
    """Return the chance that two rows are equal, if the columns are independent.

    A column that follows from another, as a state does from its city, is passed over.
    """
    columns = sorted((pd.factorize(x)[0] + 1 for x in table.cells.values()), key=np.max)
    chance, coarse = 1.0, list[NDArray[np.intp]]()
    for codes in reversed(columns):
        if chance < NO_CHANCE:
            break
        if not any(_follows(codes, other) for other in coarse):
            shares = np.bincount(codes) / len(table)
            chance *= float(shares @ shares)
            # Every column follows from one that has a value for each different row.
            coarse += [codes] * bool(2 * codes.max() <= different_rows)
    return chance


def _follows(codes: NDArray[np.intp], other: NDArray[np.intp]) -> bool:
    last = np.zeros(other.max() + 1, np.intp)
    last[other] = codes
    return bool((last[other] == codes).all())


def sampled(labels: NDArray[np.int64], most: int, seed: int) -> NDArray[np.intp]:
    """Choose some rows at random, without losing a rare class."""
    order = np.random.default_rng(seed).permutation(len(labels))
    reserved = np.zeros(len(labels), np.bool_)
    for label in np.unique(labels):
        reserved[np.flatnonzero(labels[order] == label)[:FEWEST_OF_A_CLASS]] = True
    return np.sort(order[np.argsort(~reserved, kind="stable")[:most]])
