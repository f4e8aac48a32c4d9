"""The straight line that formulas are set beside: a linear model on all the columns."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from xcsgp.data.column import Column
from xcsgp.data.table import Table, missing_in
from xcsgp.learners.tables.screening import screened

Floats = NDArray[np.float64]
Coding = Callable[[NDArray[Any]], NDArray[Any]]
"""It turns a column's cells into the numbers that one slope multiplies."""

MOST_ROWS = 16_384
MOST_SLOPES = 500  # with more columns and categories, those that say most alone are taken
PENALTIES = np.logspace(-4, 4, 17)


def line_predictions(training: Table, test: Table, seed: int) -> Floats:
    """A ridge penalty, chosen on the training rows, keeps it a fair rival on a wide table."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(training.row_weights))
    training = screened(training.take(np.sort(rows[:MOST_ROWS]))).for_arithmetic()
    weights, test = training.row_weights / training.row_weights.mean(), test.for_arithmetic()
    mean = np.average(training.labels, weights=weights)
    labels = training.labels - mean
    codings = [(c.name, code) for c in training.columns for code in _codings(c, training)]
    strengths = [abs(code(training.cells[name]) @ (weights * labels)) for name, code in codings]
    kept = [codings[k] for k in np.argsort(strengths, kind="stable")[-MOST_SLOPES:]]
    if not kept or not labels.any():
        return np.full(len(test), mean)

    def design(table: Table) -> Floats:
        return np.column_stack([code(table.cells[name]) for name, code in kept])

    from sklearn.linear_model import RidgeCV

    with threadpool_limits(1):
        line = RidgeCV(PENALTIES).fit(design(training), labels / abs(labels).max(), weights)
        return np.asarray(mean + abs(labels).max() * line.predict(design(test)))


def _codings(column: Column, table: Table) -> list[Coding]:
    """Give each category and the gaps a slope of their own. A gap in numbers is their mean."""
    cells = table.cells[column.name]

    def numbers(cells: NDArray[Any]) -> Floats:
        return np.where(missing_in(cells), np.nan, cells.astype(float))

    def is_word(word: str) -> Coding:
        return lambda cells: 1.0 * pd.Series(cells, dtype=object).isin([word]).to_numpy()

    plain: list[Coding] = [*map(is_word, column.categories)] if column.holds_words else [numbers]
    every = (_standardized(code, code(cells)) for code in [*plain, lambda x: 1.0 * missing_in(x)])
    return [code for code in every if code]


def _standardized(code: Coding, seen: NDArray[Any]) -> Coding | None:
    if not len(seen := seen[~np.isnan(seen)]) or seen.min() == seen.max():
        return None
    scale = abs(seen).max()  # the squares of the numbers themselves may be beyond floats
    centre, spread = np.mean(seen / scale), np.std(seen / scale)
    return lambda cells: np.nan_to_num((code(cells) / scale - centre) / spread)
